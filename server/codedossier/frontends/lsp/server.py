"""Starts the language server, and follows the editor's folders, settings and saves."""

import asyncio
import logging
from pathlib import Path
from typing import BinaryIO, cast

from lsprotocol import types

from codedossier.frontends.lsp.annotations import COMMANDS, register_annotations
from codedossier.frontends.lsp.connection import DossierServer, local_path
from codedossier.frontends.lsp.editor_settings import read_plugin, read_settings
from codedossier.frontends.lsp.hover import register_hover
from codedossier.frontends.lsp.lens_command import register_lens_command
from codedossier.frontends.lsp.navigation import Navigation
from codedossier.frontends.lsp.plugins import register_plugin_requests
from codedossier.frontends.lsp.progress import ProgressReporter
from codedossier.frontends.lsp.requests import register_requests
from codedossier.host.location import guessed_root
from codedossier.model import DossierError
from codedossier.workers.child import take_standard_streams


def _wanted_roots(server: DossierServer) -> list[Path]:
    if server.fixed_root:
        return [server.fixed_root]
    roots, told, server.declined = [], server.declined, {}
    for folder in server.open_folders():
        try:
            roots.append(guessed_root(folder))
        except DossierError as error:
            server.declined[folder] = error
            if folder not in told:
                server.show_error(error)
    return list(dict.fromkeys(roots))


def _take_settings(server: DossierServer, options: object) -> bool:
    """Whether they have changed. Wrong ones are reported, and leave the earlier ones in force."""
    earlier = server.settings
    try:
        server.settings = read_settings(options) or earlier
    except DossierError as error:
        server.show_error(error)
    return server.settings != earlier


def _register_lifecycle(server: DossierServer) -> None:
    navigation = Navigation(server)

    async def follow_folders() -> None:
        server.follow_spellings()
        wanted = _wanted_roots(server)
        closing = [server.roots.pop(root) for root in list(server.roots) if root not in wanted]
        await asyncio.gather(*map(server.open_root, wanted), *(asyncio.to_thread(old.close) for old in closing))
        for listener in server.folder_listeners:
            listener()

    @server.feature(types.INITIALIZE)
    def initialize(parameters: types.InitializeParams) -> None:
        server.plugin = read_plugin(parameters.initialization_options)
        _take_settings(server, parameters.initialization_options)
        navigation.advertise()
        if not server.plugin:
            register_lens_command(server, COMMANDS["callers"])

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(parameters: types.DidChangeConfigurationParams) -> None:
        if _take_settings(server, parameters.settings):
            for listener in server.settings_listeners:
                listener()

    @server.feature(types.INITIALIZED)
    async def initialized(_: types.InitializedParams) -> None:
        navigation.follow_settings()
        await follow_folders()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    async def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        await follow_folders()

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(parameters: types.DidSaveTextDocumentParams) -> None:
        if (file := local_path(parameters.text_document.uri)) and (found := server.locate(file)):
            found[0].refresh_soon(found[1])


def serve(root: Path | None) -> int:
    incoming, outgoing = take_standard_streams()
    # pygls logs a traceback for every error response, though a mistyped name is no fault.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = DossierServer(root)
    _register_lifecycle(server)
    register_requests(server)
    register_plugin_requests(server)
    register_annotations(server)
    register_hover(server)
    server.event_listeners.append(ProgressReporter(server).update)
    try:
        server.start_io(cast(BinaryIO, incoming), cast(BinaryIO, outgoing))
    finally:
        server.close_roots()
    return 0
