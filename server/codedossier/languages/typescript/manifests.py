"""Reads the JSON of manifests and configuration files, whatever shape it has."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any

import json5

from codedossier.ir.rules import Linker, closest


def read_json(linker: Linker, path: str) -> dict[str, Any]:
    """Empty for a file that is missing or wrong. `status` names those that are wrong."""

    def parse() -> tuple[dict[str, Any]]:
        # A tsconfig may have comments. A manifest may not, and a workspace has too many for the slower parser.
        loads = json.loads if posixpath.basename(path) == "package.json" else json5.loads
        try:
            return (table(loads(linker.text(path) or "{}")),)
        except (ValueError, RecursionError):
            return ({},)

    return linker.remember(("json", path), parse)[0]


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """Every string in a piece of JSON."""
    if isinstance(value, dict | list):
        return [each for item in (value.values() if isinstance(value, dict) else value) for each in strings(item)]
    return [value] if isinstance(value, str) else []


def matching(patterns: dict[str, Any], specifier: str) -> Iterator[str]:
    """What a table of patterns with `*` maps the specifier to, the most specific first."""
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
        prefix, star, suffix = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(prefix) and specifier.endswith(suffix)):
            middle = specifier.removeprefix(prefix).removesuffix(suffix)
            yield from (target.replace("*", middle) for target in strings(patterns[pattern]))


def package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def manifest_of_package(linker: Linker, importer: str, name: str) -> str | None:
    """The workspace's own package of that name."""
    manifests = linker.paths_named("package.json")
    named = linker.remember(
        ("package", name), lambda: tuple(each for each in manifests if read_json(linker, each).get("name") == name)
    )
    return next(iter(closest(importer, named)), None)


def folders_above(path: str) -> list[str]:
    """The nearest first, and the root last."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def at(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
