"""Lenses and hovers. An editor shows these beside those of the language's own server."""

from typing import Any

from lsprotocol import types

from codedossier.frontends.lsp.connection import DossierServer, local_path
from codedossier.frontends.lsp.markdown import hover_markdown
from codedossier.host.workspace import Workspace
from codedossier.model import DossierError
from codedossier.operations.editor import Hover, Lenses, NameRange
from codedossier.syntax.source import split_lines, with_line_feeds

# The client runs this when a lens is clicked, with one argument: the parameters of `dossier/callers`.
SHOW_CALLERS = "dossier.showCallers"


def _buffer(server: DossierServer, uri: str) -> tuple[Workspace, dict[str, Any]] | None:
    if not (file := local_path(uri)) or not (found := server.locate(file)):
        return None
    document = server.workspace.get_text_document(uri)
    # pygls makes up a document, with no version, for a file that is not open.
    return found[0], {"path": found[1], "text": document.source if document.version is not None else None}


def _range(server: DossierServer, place: NameRange) -> types.Range:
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


def register_buffer_features(server: DossierServer) -> None:
    async def ask(workspace: Workspace, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Nobody asked for a lens or a hover, so a failure draws nothing. Any request of theirs will name it."""
        try:
            return await server.ask(workspace, operation, arguments)
        except DossierError:
            return {}

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(parameters: types.CodeLensParams) -> list[types.CodeLens]:
        if not (found := _buffer(server, parameters.text_document.uri)):
            return []
        workspace, buffer = found
        return [
            types.CodeLens(
                range=_range(server, lens.range),
                command=types.Command(
                    title=lens.title, command=SHOW_CALLERS, arguments=[{"symbol": lens.id, "root": str(workspace.root)}]
                ),
            )
            for lens in Lenses.model_validate(await ask(workspace, "lenses", buffer)).lenses
        ]

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(parameters: types.HoverParams) -> types.Hover | None:
        if not (found := _buffer(server, parameters.text_document.uri)):
            return None
        workspace, buffer = found
        position = {
            "line": parameters.position.line + 1,
            "column": _column(server, buffer["text"], parameters.position),
        }
        answer = Hover.model_validate(await ask(workspace, "hover", buffer | position))
        if not answer.dossier or not answer.range:
            return None
        markdown = types.MarkupContent(
            kind=types.MarkupKind.Markdown, value=hover_markdown(answer.dossier, workspace.root)
        )
        return types.Hover(contents=markdown, range=_range(server, answer.range))
