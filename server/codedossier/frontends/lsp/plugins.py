"""Requests for the editors' plugins that are more than one operation's result."""

from functools import partial
from typing import Any

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, locate_document
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.hover import card_markdown
from codedossier.frontends.lsp.places import locations
from codedossier.frontends.lsp.requests import (
    answer_operation,
    parse_parameters,
    register_request,
)
from codedossier.frontends.lsp.rows import rows
from codedossier.frontends.lsp.search_documents import search_document
from codedossier.frontends.parameters import command_name, is_positional, parameter_schemas
from codedossier.frontends.treemap import treemap_page
from codedossier.model import DossierError
from codedossier.operations.catalog import public_operations
from codedossier.operations.editor.cursor import Card
from codedossier.operations.editor.places import Place
from codedossier.settings import Table


class _Document(Table):
    uri: str


class _Cursor(_Document):
    # Counts from 1.
    line: int


class _Selection(_Cursor):
    end_line: int


class _Places(Table):
    root: str
    places: list[Place]


async def _symbol_around(server: DossierServer, parameters: object) -> dict[str, Any]:
    """`path` is null for a buffer that is not indexed."""
    cursor = parse_parameters(_Cursor, parameters)
    position = types.Position(line=max(cursor.line - 1, 0), character=0)
    root, result = await ask_about(server, "symbol_around", cursor.uri, position)
    found = locate_document(server, cursor.uri) if result.get("isIndexed") else None
    around = {name: result.get(name) for name in ("symbol", "isNew")}
    return {"root": root, "path": found[1] if found else None, **around}


async def _saved_place(server: DossierServer, parameters: object) -> dict[str, Any]:
    """Lines of a buffer as the `path:first-last` that operations take."""
    asked = parse_parameters(_Selection, parameters)
    root, result = await ask_about(server, "saved_lines", asked.uri, first=asked.line, last=asked.end_line)
    if not result.get("isIndexed") or not (found := locate_document(server, asked.uri)):
        raise DossierError("this file is not indexed")
    if not (lines := result["lines"]):
        raise DossierError("this is new code, which no commit has written yet")
    return {"root": root, "place": f"{found[1]}:{lines[0]}-{lines[1]}"}


async def _locations(server: DossierServer, parameters: object) -> dict[str, Any]:
    asked = parse_parameters(_Places, parameters)
    return {"locations": await locations(server, asked.root, asked.places)}


async def _risk_marks(server: DossierServer, parameters: object) -> dict[str, Any]:
    root, result = await ask_about(server, "risk_marks", parse_parameters(_Document, parameters).uri)
    return {"root": root, "marks": [], **result}


async def _card(server: DossierServer, parameters: object) -> dict[str, Any]:
    result = await answer_operation(server, "card", parameters)
    return {"markdown": await card_markdown(Card.model_validate(result), result["root"], server)}


async def _treemap_page(server: DossierServer, parameters: object) -> dict[str, Any]:
    result = await answer_operation(server, "treemap", parameters)
    return {"root": result.pop("root"), "html": treemap_page(result)}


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
    for answer in (
        _symbol_around,
        _locations,
        search_document,
        _risk_marks,
        _card,
        _treemap_page,
        rows,
        _saved_place,
        _operations,
    ):
        register_request(server, answer.__name__.removeprefix("_"), partial(answer, server))
