"""The values that a Spring Boot application gives its settings when no profile is active."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from codedossier.ir.rules import Linker
from codedossier.ir.wiring import HOLE

if TYPE_CHECKING:
    import yaml  # Every command loads this module, and only a Spring Boot application needs that one.

PLACEHOLDER = re.compile(r"\$\{(?P<key>[^${}:]+)(?::(?P<default>[^{}]*))?\}")

_FILES = ("application.properties", "application.yml", "application.yaml")
_PROPERTY = re.compile(r"(?m)^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(.*?)\s*?$")
_MAX_DEPTH = 4


def context_path(linker: Linker, path: str) -> str:
    """What every URL of the application starts with."""
    return expanded(linker, path, "${server.servlet.context-path:${server.context-path:}}").rstrip("/")


def expanded(linker: Linker, path: str, text: str) -> str:
    """With the settings of the module that the file at `path` is in. One that has no value is a hole."""

    def value(found: re.Match[str]) -> str:
        known = _value(linker, path, found["key"])
        return next(each for each in (known, found["default"], HOLE) if each is not None)

    for _ in range(_MAX_DEPTH):
        text = PLACEHOLDER.sub(value, text)
    return re.sub(r"[$#]\{.*\}", HOLE, text)


def _value(linker: Linker, path: str, key: str) -> str | None:
    folder = f"{f'/{path}'.rpartition('/src/')[0]}/src/main/resources/".lstrip("/")

    def find() -> tuple[str, ...]:
        present = (folder + name for name in _FILES if folder + name in linker.paths_named(name))
        return tuple(value for each in present for value in _values(each, linker.text(each) or "", key))

    return next(iter(linker.remember(("boot setting", folder, key), find)), None)


def _values(path: str, text: str, key: str) -> Iterator[str]:
    if path.endswith(".properties"):
        yield from (value for name, value in reversed(_PROPERTY.findall(text)) if _relaxed(name) == _relaxed(key))
        return
    import yaml

    # Later documents are those of profiles.
    with suppress(yaml.YAMLError, RecursionError):
        yield from _nested_values(next(yaml.compose_all(text, yaml.BaseLoader), None), _relaxed(key))


def _nested_values(node: "yaml.Node | None", key: str) -> Iterator[str]:
    import yaml

    if isinstance(node, yaml.ScalarNode) and not key:
        yield node.value
    for name, inner in node.value if isinstance(node, yaml.MappingNode) and key else ():
        if isinstance(name, yaml.ScalarNode) and key.startswith(start := _relaxed(name.value)):
            yield from _nested_values(inner, key.removeprefix(start))


def _relaxed(key: str) -> str:
    """`contextPath` and `context-path` are one name. Each part ends in a dot."""
    return re.sub("[-_]", "", key).lower() + "."
