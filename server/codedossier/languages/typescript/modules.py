"""Which file an import names: by relative path, through a tsconfig or an alias, or as a package of the workspace."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain

from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.languages.typescript.aliases import through_aliases
from codedossier.languages.typescript.manifests import (
    folders_above,
    manifest_of_package,
    matching,
    package_name,
    read_json,
    strings,
    table,
)
from codedossier.languages.typescript.tsconfig import through_tsconfig

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte", ".astro")
_COMPILED = re.compile(r"(\.d\.[cm]?ts|\.[cm]?jsx?)$")
_BUILD_FOLDER = re.compile(r"^(\./)?(dist|build|lib|out)/((cjs|esm|es|types)/)?")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def find_module(linker: Linker, importer: str, specifier: str) -> Unit | None:
    if specifier.startswith("."):
        return _source_at(linker, posixpath.join(posixpath.dirname(importer), specifier))
    ways = (through_tsconfig, through_aliases, _through_package)
    for path in chain.from_iterable(way(linker, importer, specifier) for way in ways):
        if unit := _source_at(linker, path):
            return unit
    return None


def is_dependency(linker: Linker, importer: str, name: str) -> bool:
    """Whether a manifest above the file lists a package that the qualified name starts with."""
    manifests = (read_json(linker, posixpath.join(folder, "package.json")) for folder in folders_above(importer))
    packages = (package for manifest in manifests for kind in _DEPENDENCIES for package in table(manifest.get(kind)))
    return any(name.startswith(each) and name[len(each) :][:1] in ("", ".", "/", "(") for each in packages)


def _source_at(linker: Linker, path: str) -> Unit | None:
    """TypeScript's sources are imported by the names of the files that they compile to."""
    path = posixpath.normpath(path)
    stems = (_COMPILED.sub("", path), posixpath.normpath(f"{path}/index"))
    for candidate in (path, *(stem + ending for stem in stems for ending in _ENDINGS)):
        if candidate.endswith(_ENDINGS) and (unit := linker.unit(candidate)):
            return unit
    return None


def _through_package(linker: Linker, importer: str, specifier: str) -> Iterator[str]:
    if specifier.startswith(("#", "$lib", "@/", "~/")):
        manifests = linker.paths_named("package.json")
        for manifest in [path for path in manifests if importer.startswith(path.removesuffix("package.json"))]:
            targets = [*matching(table(read_json(linker, manifest).get("imports")), specifier)]
            # What SvelteKit, Nuxt and the usual Vue set-ups declare in files that are generated.
            targets += [
                re.sub(r"^\$lib", "src/lib", re.sub(r"^[@~]", "src", specifier)),
                re.sub(r"^[@~]", ".", specifier),
            ]
            yield from (posixpath.join(posixpath.dirname(manifest), target) for target in targets)
    elif path := manifest_of_package(linker, importer, name := package_name(specifier)):
        package, inner = read_json(linker, path), "." + specifier.removeprefix(name)
        exports = package.get("exports")
        has_paths = any(key.startswith(".") for key in table(exports))
        targets = [*matching(table(exports) if has_paths else {".": exports}, inner)]
        if inner == ".":
            targets += strings([package.get(key) for key in ("source", "module", "main", "types")])
        for target in (*(_BUILD_FOLDER.sub("src/", each) for each in targets), *targets, f"src/{inner}", inner):
            yield posixpath.join(posixpath.dirname(path), target)
