"""One spelling for the URLs of all frameworks, and which routes a URL fits.

A parameter is `{name}`, or `{name:kind}` where it takes only an `int` or a `uuid`, any number of segments (`path`), or
may be left out (`optional`).
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, TypeVar

from codedossier.ir.wiring import HOLE

T = TypeVar("T")

ANY = "ANY"
VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT", "WEBSOCKET")

_WRITTEN_PARAMETER = re.compile(
    r"""<(?:(?P<converter>\w+)(?:\([^>]*\))?:)?(?P<angled>\w+)>
    | \{(?P<star>\*{0,2})(?P<braced>\w+)(?P<dots>\.\.\.)?\s*(?::\s*(?P<constraint>(?:[^{}]|\{[^{}]*\})*))?
        (?:<(?P<requirement>[^>]*)>)?(?:(?P<default>[?=])[^{}]*)?\}
    | :(?P<colon>[A-Za-z_]\w*)(?:\((?P<round>[^)]*)\)|\{(?P<curly>(?:[^{}]|\{[^{}]*\})*)\})?(?P<mark>[?*+]?)
    | \*+(?P<wildcard>\w*)""",
    re.VERBOSE,
)
_PARAMETER = re.compile(r"\{(\w*)(?::(\w+))?\}")
_KINDS = {"int": "int", "uuid": "uuid", "path": "path", "optional": "optional", "?": "optional", "=": "optional"}
_KINDS |= dict.fromkeys((r"\d+", "[0-9]+"), "int") | dict.fromkeys((".*", ".+", "*", "+"), "path")
_TAKEN = {"int": re.compile(r"-?\d+"), "uuid": re.compile(r"[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}")}
_ABSOLUTE = re.compile(r"(?:\w+:)?//")
_ORIGIN = re.compile(rf"(?:(?:\w+|{HOLE}):)?//(?P<host>[^/?#]*)|{HOLE}(?=/)")
# A name without a dot is this machine, or a service beside it.
_OWN_HOST = re.compile(rf"(?:[\w-]+|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|[^:]*{HOLE})(?::[\d{HOLE}]*)?")
# No route is deeper, and matching takes a frame for each.
_MAX_SEGMENTS = 64

# How closely a segment is matched. The lower wins.
_LITERAL, _MIXED, _CONSTRAINED, _FREE, _REST = range(5)


@lru_cache(maxsize=4096)
def canonical(written: str) -> str:
    """Knows `<int:id>`, `{id:[0-9]+}`, `{id<[0-9]+>}`, `{id?}`, `{id=1}`, `:id` and `*rest`."""

    def parameter(found: re.Match[str]) -> str:
        name = found["angled"] or found["braced"] or found["colon"] or found["wildcard"] or "rest"
        if found["wildcard"] is not None or found["star"] or found["dots"]:
            return f"{{{name}:path}}"
        said = (found[each] for each in ("mark", "default", "converter", "constraint", "requirement", "round", "curly"))
        kind = next((_KINDS[each] for each in said if each in _KINDS), "")
        return f"{{{name}:{kind}}}" if kind else f"{{{name}}}"

    return _WRITTEN_PARAMETER.sub(parameter, written)


def joined(prefix: str, url: str) -> str:
    """With one slash between the two."""
    return f"{prefix.rstrip('/')}/{url.lstrip('/')}" if url else prefix


def under_base(base: str, url: str) -> str:
    """What is computed may be a whole URL, so the root alone is not put before it."""
    is_whole = _ABSOLUTE.match(url) or (base == "/" and url.startswith(HOLE))
    return joined(base, url) if base and not is_whole else url


@lru_cache(maxsize=4096)
def shown(url: str) -> str:
    return _PARAMETER.sub(r"{\1}", url).replace(HOLE, "…")


def segments(url: str) -> list[str]:
    return [each for each in url.split("/") if each]


def is_external(url: str) -> bool:
    origin = _ORIGIN.match(url)
    return bool(origin and origin["host"] and not _OWN_HOST.fullmatch(origin["host"]))


def path_of(url: str) -> str | None:
    """Without its host and query, and with a hole for each field in braces. None if it is relative."""
    origin = _ORIGIN.match(url)
    path = re.split("[?#]", url[origin.end() if origin else 0 :], maxsplit=1)[0]
    if not path.startswith("/") and (path or not origin or url.endswith(HOLE)):
        return None
    return re.sub(r"\{[^{}/]*\}", HOLE, path) or "/"


def takes_verb(route: str, request: str) -> bool:
    return ANY in (route, request) or route == request or (route, request) == ("GET", "HEAD")


@dataclass
class UrlTree(Generic[T]):
    """Finds what is filed under the patterns that a path fits."""

    here: list[T] = field(default_factory=list)
    literals: dict[str, "UrlTree[T]"] = field(default_factory=dict)
    patterns: dict[str, "UrlTree[T]"] = field(default_factory=dict)

    def add(self, pattern: str, value: T) -> None:
        node = self
        for segment in segments(pattern):
            if segment.endswith((":optional}", ":path}")) and _PARAMETER.fullmatch(segment):
                node.here.append(value)
            if _PARAMETER.search(segment):
                node = node.patterns.setdefault(_PARAMETER.sub(r"{:\2}", segment).replace("{:}", "{}"), UrlTree())
            else:
                node = node.literals.setdefault(segment, UrlTree())
        node.here.append(value)

    def fitting(self, path: str) -> Iterable[tuple[tuple[int, ...], T]]:
        """Each with how closely it fits. A hole fits a parameter alone."""
        asked = segments(path)
        return self._fitting(asked, ()) if len(asked) <= _MAX_SEGMENTS else ()

    def _fitting(self, asked: list[str], closeness: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], T]]:
        if not asked:
            yield from ((closeness, value) for value in self.here)
            return
        if node := self.literals.get(asked[0]):
            yield from node._fitting(asked[1:], (*closeness, _LITERAL))
        for pattern, node in self.patterns.items():
            if pattern == "{:path}":
                for taken in range(1, len(asked) + 1) if node.literals else [len(asked)]:
                    yield from node._fitting(asked[taken:], (*closeness, *[_REST] * taken))
            elif (fit := _fit(pattern, asked[0])) is not None:
                yield from node._fitting(asked[1:], (*closeness, fit))


def _fit(pattern: str, segment: str) -> int | None:
    if not (whole := _PARAMETER.fullmatch(pattern)):
        return _MIXED if _mixed(pattern).fullmatch(segment) else None
    if HOLE in segment or whole[2] not in _TAKEN:
        return _FREE
    return _CONSTRAINED if _TAKEN[whole[2]].fullmatch(segment) else None


@lru_cache(maxsize=4096)
def _mixed(pattern: str) -> re.Pattern[str]:
    """For a segment such as `{name}.svg`. Atomic groups keep many parameters from taking long."""
    first, *middle, last = map(re.escape, _PARAMETER.split(pattern)[::3])
    return re.compile(first + "".join(f"(?>.+?{each})" for each in middle) + f".+{last}")
