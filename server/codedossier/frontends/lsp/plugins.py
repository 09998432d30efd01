"""Requests for the editors' plugins that are more than one operation's result."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, locate_document
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.hover import card_markdown
from codedossier.frontends.lsp.requests import (
    Question,
    answer_for_reading,
    answer_operation,
    parse_parameters,
    register_request,
)
from codedossier.frontends.parameters import command_name, is_positional, parameter_schemas
from codedossier.frontends.treemap import treemap_page
from codedossier.operations.answers.text import Code, Row, Span, plain_lines
from codedossier.operations.catalog import find_operation, public_operations
from codedossier.operations.editor.cursor import Card
from codedossier.settings import Table

_PLACE = re.compile(r"(.+):(\d+)")


class _Document(Table):
    uri: str


class _Cursor(_Document):
    # Counts from 1.
    line: int


async def _symbol_around(server: DossierServer, parameters: object) -> dict[str, Any]:
    """`path` is null for a buffer that is not indexed."""
    cursor = parse_parameters(_Cursor, parameters)
    position = types.Position(line=max(cursor.line - 1, 0), character=0)
    root, result = await ask_about(server, "symbol_around", cursor.uri, position)
    found = locate_document(server, cursor.uri) if result.get("isIndexed") else None
    return {"root": root, "path": found[1] if found else None, "symbol": result.get("symbol")}


async def _risk_marks(server: DossierServer, parameters: object) -> dict[str, Any]:
    root, result = await ask_about(server, "risk_marks", parse_parameters(_Document, parameters).uri)
    return {"root": root, "marks": [], **result}


async def _card(server: DossierServer, parameters: object) -> dict[str, Any]:
    result = await answer_operation(server, "card", parameters)
    return {"markdown": card_markdown(Card.model_validate(result), result["root"], server)}


async def _treemap_page(server: DossierServer, parameters: object) -> dict[str, Any]:
    result = await answer_operation(server, "treemap", parameters)
    return {"root": result.pop("root"), "html": treemap_page(result)}


def _as_rows(server: DossierServer, block: Row | Code) -> list[dict[str, Any]]:
    if isinstance(block, Code):
        return [{"spans": [Span(line)]} for line in plain_lines([block])]
    places = (_PLACE.fullmatch(span.text) for span in block.spans if span.style == "place")
    if not (place := next(filter(None, places), None)):
        return [{"spans": block.spans}]
    if not (found := Path(place[1]).is_absolute() and server.locate(Path(place[1]))):
        return [{"spans": block.spans, "path": place[1], "line": int(place[2])}]
    root, path = found[0].root, found[1]
    shortened = Span(f"{root.name}/{path}:{place[2]}", "place")
    spans = [shortened if span.text == place[0] else span for span in block.spans]
    return [{"spans": spans, "root": str(root), "path": path, "line": int(place[2])}]


async def _rows(server: DossierServer, parameters: object) -> dict[str, Any]:
    """Any operation's text, as rows of `[text, style]` spans.

    A row that names a place has its `path` and `line`, and its own `root` where several folders were asked.
    """
    asked = parse_parameters(Question, parameters)
    result = await answer_for_reading(server, asked)
    rows = [row for block in find_operation(asked.operation).text(result) for row in _as_rows(server, block)]
    return {"root": result["root"], "rows": rows}


async def _operations(server: DossierServer, parameters: object) -> dict[str, Any]:
    """Every operation with its parameters' schemas, for a plugin to build its commands from."""
    operations = [
        {
            "name": operation.name,
            "command": command_name(operation.name),
            "summary": operation.summary,
            "parameters": [
                {**schema, "name": name, "isPositional": is_positional(name, schema)}
                for name, schema in parameter_schemas(operation).items()
            ],
        }
        for operation in public_operations()
    ]
    return {"operations": operations}


def register_plugin_requests(server: DossierServer) -> None:
    for answer in (_symbol_around, _risk_marks, _card, _treemap_page, _rows, _operations):
        register_request(server, answer.__name__.removeprefix("_"), partial(answer, server))
