"""Starts the language server, and follows the editor's folders and saves."""

import asyncio
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, cast

from lsprotocol import types

from codedossier.frontends.lsp.buffers import register_buffer_features
from codedossier.frontends.lsp.connection import DossierServer, local_path
from codedossier.frontends.lsp.requests import register_requests
from codedossier.host.location import enclosing_root
from codedossier.indexing.child import take_standard_streams


def _wanted_roots(server: DossierServer) -> list[Path]:
    if server.fixed_root:
        return [server.fixed_root]
    uris: Iterable[str | None] = list(server.workspace.folders) or [server.workspace.root_uri]
    folders = [folder for uri in uris if uri and (folder := local_path(uri)) and folder.is_dir()]
    return list(dict.fromkeys(map(enclosing_root, folders)))


def _register_lifecycle(server: DossierServer) -> None:
    async def follow_folders() -> None:
        wanted = _wanted_roots(server)
        closing = [server.roots.pop(root) for root in list(server.roots) if root not in wanted]
        await asyncio.gather(*map(server.open_root, wanted), *(asyncio.to_thread(old.close) for old in closing))

    @server.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        await follow_folders()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    async def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        await follow_folders()

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(parameters: types.DidSaveTextDocumentParams) -> None:
        if (file := local_path(parameters.text_document.uri)) and (found := server.locate(file)):
            found[0].refresh_soon()


def serve(root: Path | None) -> int:
    incoming, outgoing = take_standard_streams()
    # pygls logs a traceback for every error response, though a mistyped name is no fault.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = DossierServer(root)
    _register_lifecycle(server)
    register_requests(server)
    register_buffer_features(server)
    try:
        server.start_io(cast(BinaryIO, incoming), cast(BinaryIO, outgoing))
    finally:
        server.close_roots()
    return 0
