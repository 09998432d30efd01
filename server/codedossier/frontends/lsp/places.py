"""From places in the index to locations in the editor. Nothing else makes a location, so none misses unsaved text."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types

from codedossier.frontends.lsp.buffers import locate_document, to_range
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.editor_settings import Plugin
from codedossier.host.workspace import Workspace
from codedossier.operations.editor.places import Place, Ranges


def _open_texts(server: DossierServer, workspace: Workspace, paths: set[str]) -> dict[str, str]:
    documents = server.workspace.text_documents.values()
    found = ((locate_document(server, document.uri), document) for document in documents)
    return {at[1]: document.source for at, document in found if at and at[0] is workspace and at[1] in paths}


def place_of(found: Any) -> Place:
    """Of a Symbol, or of anything else that has a path and a line."""
    return Place.model_validate(found, from_attributes=True)


async def locations(server: DossierServer, root: str | Path, places: Sequence[Place]) -> list[types.Location]:
    """In the same order. A path may be absolute, and lie in another folder."""
    uris, found = [server.uri_of(Path(root, place.path)) for place in places], {}
    by_workspace = defaultdict[Workspace, dict[int, Place]](dict)
    holders = {path: server.locate(Path(root, path)) for path in {place.path for place in places}}
    for number, place in enumerate(places):
        start = types.Position(line=max(place.line - 1, 0), character=0)
        found[number] = types.Range(start, start)
        if holder := holders[place.path]:
            by_workspace[holder[0]][number] = place.model_copy(update={"path": holder[1]})
    for workspace, own in by_workspace.items():
        texts = _open_texts(server, workspace, {place.path for place in own.values()})
        result = await server.ask(
            workspace, "places", {"places": [p.model_dump() for p in own.values()], "texts": texts}
        )
        found |= {
            at: to_range(server, each) for at, each in zip(own, Ranges.model_validate(result).ranges, strict=True)
        }
    return [types.Location(uri, found[number]) for number, uri in enumerate(uris)]


def file_link(label: str, location: types.Location, plugin: Plugin | None) -> str:
    """In Markdown. Neovim follows none, and would show it."""
    start = location.range.start
    column = f",{start.character + 1}" if plugin == "vscode" else ""
    return label if plugin == "neovim" else f"[{label}]({location.uri}#L{start.line + 1}{column})"
