"""Every name that users may rely on. Run it before a release, to add the new ones to those that are pinned."""

import argparse
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import msgspec
from pydantic import BaseModel

from codedossier.embedding.choice import DEFAULT_MODELS, api_key, embedding_settings
from codedossier.frontends import guidance
from codedossier.frontends.cli.main import build_parser
from codedossier.frontends.lsp.editor_settings import EditorSettings
from codedossier.operations.admin.glossary import CATALOGS
from codedossier.operations.catalog import public_operations
from codedossier.ranking.inline import INLINE_KEYS
from codedossier.ranking.presets import all_filters, all_presets
from codedossier.settings import Settings, poll_seconds
from codedossier.signals import all_signals
from codedossier.user_files import Tuning, home
from codedossier.vectors.shared_chroma import named_server

ROOT = Path(__file__).resolve().parent.parent
# Each line has a place, such as `search result.results`, then ` = ` and the names that stand there.
PINNED_FILE = ROOT / "tests/public_names.txt"

# A place, and one name in it.
Name = tuple[str, str]


def _schema_names(place: str, schema: dict[str, Any], definitions: dict[str, Any]) -> Iterator[Name]:
    """The fields and the fixed values, at any depth."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    yield from ((place, value) for value in [*schema.get("enum", ()), *filter(None, [schema.get("const")])])
    for name, field in schema.get("properties", {}).items():
        yield place, name
        yield from _schema_names(f"{place}.{name}", field, definitions)
    for inner in (*schema.get("anyOf", ()), *map(schema.get, ("items", "propertyNames", "additionalProperties"))):
        if isinstance(inner, dict):
            yield from _schema_names(place, inner, definitions)


def _model_names(place: str, model: type[BaseModel]) -> Iterator[Name]:
    schema = model.model_json_schema()
    return _schema_names(place, schema, schema.get("$defs", {}))


def _operations() -> Iterator[Name]:
    for operation in public_operations():
        yield "operations", operation.name
        yield from [("tools", operation.name)] if operation.is_tool else ()
        yield from _model_names(f"{operation.name} parameters", operation.parameters)
        yield from _model_names(f"{operation.name} result", operation.result)
    yield from (("skills", skill.name) for skill in guidance.skills())
    yield from (("resources", name) for name in CATALOGS)


def _commands(parser: argparse.ArgumentParser, place: str) -> Iterator[Name]:
    """A positional argument is known by its position, since no user writes its name."""
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        spellings = action.option_strings or [f"${positionals.index(action) + 1}"]
        yield from ((place, spelling) for spelling in spellings)
        yield from ((f"{place} {spellings[-1]}", choice) for choice in action.choices or ())
        for name, command in action.choices.items() if isinstance(action, argparse._SubParsersAction) else ():
            yield from _commands(command, f"{place} {name}")


def _rankings() -> Iterator[Name]:
    for name, signal in all_signals().items():
        yield from ((f"signals of a {level}", name) for level in signal.levels)
        yield from ((f"labels of {name}", band.label) for band in (*signal.bands, *signal.file_bands))
    yield from (("presets", name) for name in all_presets(Settings()))
    yield from (("named filters", name) for name in all_filters(Settings()))
    yield from (("inline filters", key) for key in INLINE_KEYS)


def _variables() -> list[str]:
    """Some are put together from parts, so they are found by watching the code that reads them."""
    # The other Chroma variables are read only where there is a URL. Nothing connects to it.
    with patch.object(os, "environ", wraps={"DOSSIER_CHROMA_URL": "http://localhost"}) as environment:
        for read in (home, poll_seconds, embedding_settings, api_key, named_server):
            read()
    return [call.args[0] for call in environment.get.call_args_list if call.args[0].startswith("DOSSIER_")]


def _settings() -> Iterator[Name]:
    yield from _model_names(".dossier.toml", Settings)
    yield from _model_names("editor settings", EditorSettings)
    yield from (("tuning.json", field.encode_name) for field in msgspec.structs.fields(Tuning))
    yield from (("environment", name) for name in _variables())
    yield from (("embedding providers", name) for name in DEFAULT_MODELS)


def _editors() -> Iterator[Name]:
    manifest = json.loads((ROOT / "package.json").read_text("utf-8"))["contributes"]
    yield from (("VS Code commands", each["command"]) for each in manifest["commands"])
    yield from (("VS Code settings", name) for name in manifest["configuration"]["properties"])
    yield from (("VS Code colours", each["id"]) for each in manifest["colors"])
    yield from (("VS Code views", each["id"]) for each in manifest["views"]["dossier"])
    for place, module, pattern in (
        ("Neovim options", "init", r"---@field (\w+)"),
        ("Neovim highlights", "init", r"(Dossier\w+) ="),
        ("Neovim commands", "command", r"(?m)^  (\w+) = function\(\)$"),
    ):
        source = (ROOT / f"extension/nvim/lua/dossier/{module}.lua").read_text("utf-8")
        yield from ((place, name) for name in re.findall(pattern, source))


def present_names() -> set[Name]:
    commands = _commands(build_parser(public_operations()), "dossier")
    return {*_operations(), *commands, *_rankings(), *_settings(), *_editors()}


def pinned_names() -> set[Name]:
    lines = (line.partition(" = ") for line in PINNED_FILE.read_text("utf-8").splitlines())
    return {(place, name) for place, _, names in lines for name in names.split(", ")}


def pin(names: set[Name]) -> None:
    by_place = defaultdict(list)
    for place, name in sorted(names):
        by_place[place].append(name)
    text = "".join(f"{place} = {', '.join(own)}\n" for place, own in by_place.items())
    PINNED_FILE.write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    pin(pinned_names() | present_names())
