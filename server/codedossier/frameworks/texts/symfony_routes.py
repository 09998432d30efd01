"""Symfony's routes in YAML, and the prefixes under which it imports those of controllers."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import yaml

from codedossier.frameworks.joining.urls import ANY
from codedossier.frameworks.places import Place
from codedossier.ir.wiring import APPLICATION, Mount, Route

_PATHS = re.compile(r"(?:^|/)config/(?:rout(?:es|ing)[\w.-]*|rout(?:es|ing)/.*)\.ya?ml$")
_LIBRARIES = ("Symfony\\", "FrameworkBundle:")


def reads(path: str) -> bool:
    return bool(_PATHS.search(path))


def action_key(controller: str) -> str:
    """For `App\\Controller\\Cart::show`. The method is offered under this name."""
    return (controller if "::" in controller else f"{controller}::__invoke").lstrip("\\")


@lru_cache(64)
def definitions(text: str) -> list[tuple[int, str, dict[str, Any]]]:
    """The line, the name and the options of each route or import."""
    try:
        loaded = yaml.load(re.sub(r"\*{3,}", "masked", text), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return []
    lines = {line.partition(":")[0].strip("'\""): number for number, line in enumerate(text.split("\n"), 1)}
    entries = loaded.items() if isinstance(loaded, dict) else ()
    return [(lines.get(name, 1), name, options) for name, options in entries if isinstance(options, dict)]


def option(options: dict[str, Any], *keys: str) -> list[str]:
    """It may be a list, or have a value for each locale."""
    value: object = next((options[key] for key in keys if key in options), [])
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]


def imported_path(path: str, options: dict[str, Any]) -> str:
    resource = next(iter(option(options, "resource")), "")
    return resource and posixpath.normpath(posixpath.join(posixpath.dirname(path), resource))


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> Iterator[Route | Mount]:
    for line, name, options in definitions(text):
        at = Place(framework="symfony", line=line, source=symbol_at(line))
        if reads(imported := imported_path(path, options)):
            for prefix in option(options, "prefix") or [""]:
                names = "".join(option(options, "name_prefix"))
                yield Mount(**at, parent=APPLICATION + path, child=APPLICATION + imported, url=prefix, name=names)
        if urls := option(options, "path", "pattern"):
            yield from _routes(at, path, name, urls, options)


def _routes(at: Place, path: str, name: str, urls: list[str], options: dict[str, Any]) -> Iterator[Route | Mount]:
    defaults = options["defaults"] if isinstance(options.get("defaults"), dict) else {}
    controller = "".join(option(options, "controller") or option(defaults, "_controller"))
    router, is_external = f"{action_key(controller)} {name} in {path}", controller.startswith(_LIBRARIES)
    yield Mount(**at, parent=APPLICATION + path, child=router)
    for verb in re.findall(r"\w+", " ".join(option(options, "methods")).upper()) or [ANY]:
        for url in urls:
            yield Route(**at, router=router, verb=verb, url=url, handlers=(), is_external=is_external, name=name)
