"""Filters written inside a query, such as `retry preset:proven path:app/** -path:vendor lang:ruby is:hubs`.

Only a known key, standing as a word of its own with its value right after the colon, is a filter. So the colons,
quotes and brackets of a pasted ticket stay text, and a query of several lines has filters in its first and last only.
"""

import re
from typing import Any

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


def split_query(query: str) -> tuple[str, dict[str, Any]]:
    """The text that is left, and the filters as a search's parameters."""
    found: dict[str, Any] = {}

    def take(match: re.Match[str]) -> str:
        key, value = match["key"], match["quoted"] or match["value"]
        if match["bound"]:
            found.setdefault(match["bound"], {})[match["signal"]] = match["number"]
        elif key == "-path":
            found.setdefault("paths", []).append(f"!{value}")
        elif key in _LISTS:
            found.setdefault(_LISTS[key], []).extend([value] if key == "path" else value.split(","))
        else:
            found[_SINGLES[key]] = value
        return ""

    lines = query.strip().split("\n")
    for position in dict.fromkeys((0, len(lines) - 1)):
        lines[position] = _FILTER.sub(take, lines[position])
    return "\n".join(lines).strip(), found
