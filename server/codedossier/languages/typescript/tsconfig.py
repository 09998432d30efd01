"""The `paths` and `baseUrl` of the TypeScript project that a file belongs to."""

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from codedossier.ir.rules import Linker
from codedossier.languages.typescript.manifests import (
    at,
    folders_above,
    manifest_of_package,
    matching,
    package_name,
    read_json,
    strings,
    table,
)

_NAMES = ("tsconfig.json", "jsconfig.json")
_OWN_FOLDER = "${configDir}"
_MAX_CONFIGS = 64


class _Setting(NamedTuple):
    value: Any
    # Of the file that states it, which its paths are relative to.
    folder: str


class _Project(NamedTuple):
    folder: str
    # Its compiler options, and its `files`, `include` and `exclude`.
    settings: dict[str, _Setting]

    def place(self, written: str, folder: str) -> str:
        """`${configDir}` is the project's folder, in whichever file it is written."""
        if written.startswith(_OWN_FOLDER):
            return at(self.folder, "." + written.removeprefix(_OWN_FOLDER))
        return at(folder, written)

    def places(self, name: str) -> list[str]:
        value, folder = self.settings.get(name, (None, ""))
        return [self.place(each, folder) for each in strings(value)]


def through_tsconfig(linker: Linker, importer: str, specifier: str) -> Iterator[str]:
    for project in linker.remember(("tsconfig of", importer), lambda: _project_of(linker, importer)):
        bases = project.places("baseUrl")
        paths, folder = project.settings.get("paths", ({}, ""))
        yield from (project.place(each, bases[0] if bases else folder) for each in matching(table(paths), specifier))
        yield from (at(base, specifier) for base in bases)


def _project_of(linker: Linker, importer: str) -> tuple[_Project, ...]:
    """The nearest that includes the file. Where none does, tools still go by the nearest that has paths."""
    paths = (posixpath.join(folder, name) for folder in folders_above(importer) for name in _NAMES)
    projects = [each for path in paths if read_json(linker, path) for each in _with_references(linker, path)]
    mapping = [each for each in projects if "paths" in each.settings or "baseUrl" in each.settings]
    return tuple([each for each in projects if _includes(each, importer)][:1] or mapping[:1])


def _with_references(linker: Linker, path: str) -> tuple[_Project, ...]:
    """Those that it refers to come first, since a file that one of them includes is theirs."""

    def find() -> tuple[_Project, ...]:
        paths = [path]
        for each in paths:
            for other in strings(read_json(linker, each).get("references")):
                other = at(posixpath.dirname(each), other if other.endswith(".json") else f"{other}/tsconfig.json")
                paths += [other] if other not in paths and len(paths) < _MAX_CONFIGS else []
        ordered = (each for each in (*paths[1:], path) if read_json(linker, each))
        return tuple(_Project(posixpath.dirname(each), dict(_settings(linker, each))) for each in ordered)

    return linker.remember(("tsconfig projects", path), find)


def _settings(linker: Linker, path: str) -> tuple[tuple[str, _Setting], ...]:
    """What it inherits comes first, so that its own take their place."""

    def find() -> tuple[tuple[str, _Setting], ...]:
        config, folder = read_json(linker, path), posixpath.dirname(path)
        bases = (base for written in strings(config.get("extends")) for base in _extended(linker, path, written))
        inherited = dict(each for base in bases for each in _settings(linker, base))
        own = table(config.get("compilerOptions")) | {
            name: config[name] for name in ("files", "include", "exclude") if name in config
        }
        return tuple((inherited | {name: _Setting(value, folder) for name, value in own.items()}).items())

    return linker.remember(("tsconfig settings", path), find)


def _extended(linker: Linker, path: str, written: str) -> list[str]:
    """A file, or one in a package of the workspace."""
    name = package_name(written)
    if written.startswith("."):
        places = [at(posixpath.dirname(path), written)]
    elif manifest := manifest_of_package(linker, path, name):
        package, inner = read_json(linker, manifest), "." + written.removeprefix(name)
        stated = [
            *matching(table(package.get("exports")), inner),
            *strings(package.get("tsconfig") if inner == "." else []),
        ]
        places = [at(posixpath.dirname(manifest), each) for each in (*stated, inner)]
    else:
        return []
    files = (place + ending for place in places for ending in ("", ".json", "/tsconfig.json"))
    return [each for each in files if each.endswith(".json") and read_json(linker, each)][:1]


def _includes(project: _Project, path: str) -> bool:
    if path in project.places("files"):
        return True
    is_listed = "include" in project.settings or "files" in project.settings
    included = project.places("include") if is_listed else [project.folder or "."]
    return _fits(included, path) and not _fits(project.places("exclude"), path)


def _fits(patterns: list[str], path: str) -> bool:
    """With a slash before it, a pattern means in an ignore file what it does here."""
    inside = ["/*" if each == "." else f"/{each}" for each in patterns if not each.startswith("..")]
    return GitIgnoreSpec.from_lines(inside).match_file(path)
