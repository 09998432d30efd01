"""Filters written inside a query, such as `retry preset:proven path:app/** -path:vendor lang:ruby is:hubs`.

Only a known key, standing as a word of its own with its value right after the colon, is a filter. So the colons,
quotes and brackets of a pasted ticket stay text, and a query of several lines has filters in its first and last only.
"""

import re
from collections.abc import Callable
from typing import Any

# Takes a filter as it is written, and its parameters.
Fits = Callable[[str, dict[str, Any]], bool]

_LISTS = {"path": "paths", "lang": "languages", "kind": "kinds", "role": "roles", "is": "filters"}
_SINGLES = {
    "preset": "preset",
    "level": "level",
    "mode": "mode",
    "tests": "tests",
    "docs": "documentation",
    "author": "author",
    "owner": "owner",
    "task": "taskId",
    "after": "modifiedAfter",
    "before": "modifiedBefore",
    "commit": "commit",
    "calls": "calls",
    "calledBy": "calledBy",
    "reachableFrom": "reachableFrom",
}
_BOUNDS = ("min", "max")
INLINE_KEYS = {**_LISTS, **_SINGLES, **{bound: bound for bound in _BOUNDS}}

_FILTER = re.compile(
    rf"""(?<!\S)
    (?: (?P<key>-path|{"|".join([*_LISTS, *_SINGLES])}) :
        (?: "(?P<quoted>[^"\n]+)" | (?P<value>[\w*./#!][^\s"'`()<>;]*) )
      | (?P<bound>min|max) : (?P<signal>[A-Za-z.]+) = (?P<number>-?\d+(?:\.\d+)?) )
    (?!\S)""",
    re.VERBOSE,
)


def split_query(query: str, fits: Fits = lambda written, parameters: True) -> tuple[str, dict[str, Any]]:
    """The text that is left, and the filters as a search's parameters."""
    found: dict[str, Any] = {}

    def take(match: re.Match[str]) -> str:
        if not fits(match[0], parameters := _parameters(match)):
            return match[0]
        found.update(combined(found, parameters))
        return ""

    lines = query.strip().split("\n")
    for position in dict.fromkeys((0, len(lines) - 1)):
        lines[position] = _FILTER.sub(take, lines[position])
    return "\n".join(lines).strip(), found


def combined(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Lists and tables add up, and of two single values the later holds."""
    both = earlier | later
    for name in earlier.keys() & later.keys():
        if isinstance(later[name], list):
            both[name] = [*earlier[name], *later[name]]
        elif isinstance(later[name], dict):
            both[name] = earlier[name] | later[name]
    return both


def _parameters(match: re.Match[str]) -> dict[str, Any]:
    key, value = match["key"], match["quoted"] or match["value"]
    if match["bound"]:
        return {match["bound"]: {match["signal"]: match["number"]}}
    if key in ("path", "-path"):
        return {"paths": [value if key == "path" else f"!{value}"]}
    return {_LISTS[key]: value.split(",")} if key in _LISTS else {_SINGLES[key]: value}
