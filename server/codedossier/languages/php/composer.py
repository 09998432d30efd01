"""Where Composer's autoloader looks for a class."""

import json
import posixpath
from collections.abc import Iterator
from functools import lru_cache

from codedossier.ir.rules import Linker

MANIFEST = "composer.json"


def autoloaded(linker: Linker, user: str, name: str, paths: list[str]) -> list[str]:
    """Of the files that declare a class, those that the manifest nearest to its user leads to."""
    folders = [posixpath.dirname(each) for each in linker.paths_named(MANIFEST)]
    for folder in sorted((each for each in folders if not each or user.startswith(f"{each}/")), key=len, reverse=True):
        places = _places(linker.text(posixpath.join(folder, MANIFEST)) or "", name.replace(".", "/"))
        for place in (posixpath.normpath(posixpath.join(folder, each)).lower() for each in places):
            if found := [path for path in paths if f"{path.lower()}/".startswith(f"{place}/")]:
                return found
    return []


def _places(manifest: str, name: str) -> Iterator[str]:
    for standard, prefix, place in _autoloads(manifest):
        if standard in ("classmap", "files"):
            yield place
        elif name.lower().startswith(prefix.lower()):
            rest = name[len(prefix) :].lstrip("/") if standard == "psr-4" else name.replace("_", "/")
            yield posixpath.join(place, f"{rest}.php")


@lru_cache(64)
def _autoloads(manifest: str) -> list[tuple[str, str, str]]:
    """The standard, the start of the names and the place of each rule. `status` reports a broken manifest."""
    try:
        return read_manifest(manifest)
    except ValueError:
        return []


def read_manifest(text: str) -> list[tuple[str, str, str]]:
    manifest = json.loads(text)
    try:
        return [
            (standard, prefix.replace("\\", "/"), place.rstrip("/"))
            for section in ("autoload", "autoload-dev")
            for standard, rules in (manifest.get(section) or {}).items()
            if standard != "exclude-from-classmap"
            for prefix, places in (rules.items() if isinstance(rules, dict) else [("", rules)])
            for place in ([places] if isinstance(places, str) else places)
        ]
    except (AttributeError, TypeError) as error:
        raise ValueError("its `autoload` must map namespaces to folders") from error
