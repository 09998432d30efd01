"""Which file an import names: by relative path, through tsconfig's `paths`, or as a package of the workspace."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

import json5

from codedossier.ir.rules import Linker, closest
from codedossier.ir.values import Unit

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_COMPILED = re.compile(r"(\.d\.[cm]?ts|\.[cm]?jsx?)$")
_BUILD_FOLDER = re.compile(r"^(\./)?(dist|build|lib|out)/((cjs|esm|es|types)/)?")


def find_module(linker: Linker, importer: str, specifier: str) -> Unit | None:
    folder = posixpath.dirname(importer)
    if specifier.startswith("."):
        return _source_at(linker, posixpath.join(folder, specifier))
    for path in (*_through_tsconfig(linker, folder, specifier), *_through_package(linker, importer, specifier)):
        if unit := _source_at(linker, path):
            return unit
    return None


def _source_at(linker: Linker, path: str) -> Unit | None:
    """TypeScript's sources are imported by the names of the files that they compile to."""
    path = posixpath.normpath(path)
    stems = (_COMPILED.sub("", path), posixpath.normpath(f"{path}/index"))
    for candidate in (path, *(stem + ending for stem in stems for ending in _ENDINGS)):
        if candidate.endswith(_ENDINGS) and (unit := linker.unit(candidate)):
            return unit
    return None


def _read_json(linker: Linker, path: str) -> dict[str, Any]:
    def parse() -> tuple[dict[str, Any]]:
        # A tsconfig may have comments. A manifest may not, and a workspace has too many for the slower parser.
        loads = json.loads if posixpath.basename(path) == "package.json" else json5.loads
        try:
            return (_table(loads(linker.text(path) or "")),)
        except (ValueError, RecursionError):
            return ({},)

    return linker.remember(("json", path), parse)[0]


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    """Every string in a piece of JSON."""
    if isinstance(value, dict | list):
        return [each for item in (value.values() if isinstance(value, dict) else value) for each in _strings(item)]
    return [value] if isinstance(value, str) else []


def _matching(patterns: dict[str, Any], specifier: str) -> Iterator[str]:
    """What a table of patterns with `*` maps the specifier to, the most specific first."""
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
        prefix, star, suffix = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(prefix) and specifier.endswith(suffix)):
            middle = specifier.removeprefix(prefix).removesuffix(suffix)
            yield from (target.replace("*", middle) for target in _strings(patterns[pattern]))


def _configs(linker: Linker, folder: str) -> tuple[str, ...]:
    """The nearest tsconfig, then those that it extends or refers to."""
    paths = [posixpath.join(folder, name) for name in ("tsconfig.json", "jsconfig.json")]
    paths = [path for path in paths if _read_json(linker, path)]
    if not paths:
        return _configs(linker, posixpath.dirname(folder)) if folder else ()
    for path in paths:
        config = _read_json(linker, path)
        for other in _strings([config.get("extends"), config.get("references")]):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), other.removesuffix(".json") + ".json"))
            if other not in paths and _read_json(linker, other):
                paths.append(other)
    return tuple(paths)


def _through_tsconfig(linker: Linker, folder: str, specifier: str) -> Iterator[str]:
    paths = linker.remember(("tsconfig", folder), lambda: _configs(linker, folder))
    options = {posixpath.join(path, ".."): _table(_read_json(linker, path).get("compilerOptions")) for path in paths}
    bases = [posixpath.join(home, base) for home, table in options.items() for base in _strings(table.get("baseUrl"))]
    for home, table in options.items():
        for target in _matching(_table(table.get("paths")), specifier):
            yield posixpath.join(bases[0] if bases else home, target)
    if bases:
        yield posixpath.join(bases[0], specifier)


def _through_package(linker: Linker, importer: str, specifier: str) -> Iterator[str]:
    manifests = linker.paths_named("package.json")
    if specifier.startswith(("#", "$lib", "@/", "~/")):
        for manifest in [path for path in manifests if importer.startswith(path.removesuffix("package.json"))]:
            targets = [*_matching(_table(_read_json(linker, manifest).get("imports")), specifier)]
            # What SvelteKit and the usual Vue set-ups declare in files that are generated or must be run.
            targets.append(re.sub(r"^\$lib", "src/lib", re.sub(r"^[@~]", "src", specifier)))
            yield from (posixpath.join(posixpath.dirname(manifest), target) for target in targets)
        return
    name = "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
    named = linker.remember(
        ("package", name), lambda: tuple(m for m in manifests if _read_json(linker, m).get("name") == name)
    )
    for path in closest(importer, named)[:1]:
        package, inner = _read_json(linker, path), "." + specifier.removeprefix(name)
        exports = package.get("exports")
        has_paths = any(key.startswith(".") for key in _table(exports))
        targets = [*_matching(_table(exports) if has_paths else {".": exports}, inner)]
        if inner == ".":
            targets += _strings([package.get(key) for key in ("source", "module", "main", "types")])
        for target in (*(_BUILD_FOLDER.sub("src/", each) for each in targets), *targets, f"src/{inner}", inner):
            yield posixpath.join(posixpath.dirname(path), target)
