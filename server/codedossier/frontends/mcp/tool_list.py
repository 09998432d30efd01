"""The tools as an agent gets them. It reads the whole list in every request, so each byte has to earn its place."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from mcp import types

# Generated, so that a client has its tools without waiting for every operation to be imported.
_TOOLS_FILE = Path(__file__).with_name("tools.json")
# Still accepted. They serve an editor's controls, or another parameter does their job.
_UNLISTED = {
    "search": {"refine", "mode", "offset", "roles", "documentation"},
    "similar": {"kinds"},
    "trace_path": {"maxDepth"},
}
# Their names say as much.
_UNDESCRIBED = {
    *("budget", "level", "detail", "kinds", "relations", "direction", "path"),
    *("author", "owner", "calls", "calledBy", "reachableFrom"),
}
_DESCRIPTIONS = {
    "symbol": "A name, path:line or URL.",
    "modifiedAfter": "YYYY-MM-DD",
    "modifiedBefore": "YYYY-MM-DD",
}


def _shortened(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    left_out = {"description"} if name in _UNDESCRIBED else set()
    # A cut answer says which limit to raise.
    left_out |= {"default"} if name in ("limit", "maxPaths") else set()
    shortened = {key: value for key, value in schema.items() if key not in left_out}
    if "items" in schema:
        shortened["items"] = {key: value for key, value in schema["items"].items() if key != "description"}
    if name in _DESCRIPTIONS:
        shortened["description"] = _DESCRIPTIONS[name]
    return shortened


def _listed(tool: dict[str, Any]) -> types.Tool:
    schema, unlisted = tool["inputSchema"], _UNLISTED.get(tool["name"], ())
    properties = {name: _shortened(name, each) for name, each in schema["properties"].items() if name not in unlisted}
    return types.Tool.model_validate(tool | {"inputSchema": schema | {"properties": properties}})


@cache
def tools() -> dict[str, types.Tool]:
    return {tool["name"]: _listed(tool) for tool in json.loads(_TOOLS_FILE.read_bytes())}
