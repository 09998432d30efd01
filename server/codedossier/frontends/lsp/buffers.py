"""Between the protocol's documents and positions, and the operations' paths, lines and columns."""

from typing import Any, NamedTuple

from lsprotocol import types

from codedossier.frontends.lsp.connection import DossierServer, local_path
from codedossier.host.workspace import Workspace
from codedossier.model import DossierError
from codedossier.operations.editor.unsaved import NameRange
from codedossier.syntax.source import split_lines, with_line_feeds


class Reply(NamedTuple):
    # Empty for a buffer that belongs to no workspace, as is the result.
    root: str
    result: dict[str, Any]


def to_range(server: DossierServer, place: NameRange) -> types.Range:
    units = server.workspace.position_codec.client_num_units
    start, end = (
        types.Position(line=place.line - 1, character=units(place.line_text[:column]))
        for column in (place.start_column, place.end_column)
    )
    return types.Range(start=start, end=end)


def _column(server: DossierServer, text: str | None, position: types.Position) -> int:
    lines = split_lines(with_line_feeds(text or ""))
    if position.line >= len(lines):
        return position.character
    at_start = types.Position(line=0, character=position.character)
    return server.workspace.position_codec.position_from_client_units([lines[position.line]], at_start).character


def locate_document(server: DossierServer, uri: str) -> tuple[Workspace, str] | None:
    file = local_path(uri)
    return server.locate(file) if file else None


async def ask_about(
    server: DossierServer, operation: str, uri: str, position: types.Position | None = None, **more: object
) -> Reply:
    """Nobody asked for a lens or a hover, so a failure draws nothing. Any request of theirs will name it."""
    if not (found := locate_document(server, uri)):
        return Reply("", {})
    (workspace, path), document = found, server.workspace.get_text_document(uri)
    # pygls makes up a document, with no version, for a file that is not open.
    text = document.source if document.version is not None else None
    if position:
        more |= {"line": position.line + 1, "column": _column(server, text, position)}
    try:
        return Reply(str(workspace.root), await server.ask(workspace, operation, {"path": path, "text": text, **more}))
    except DossierError:
        return Reply(str(workspace.root), {})
