"""The server's state: its workspace folders, and the way from the event loop to their indexes."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cattrs
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, default_converter
from pygls.uris import to_fs_path

from codedossier.frontends.lsp.editor_settings import EditorSettings, Plugin
from codedossier.frontends.threads import in_thread
from codedossier.host.messages import Event
from codedossier.host.workspace import Workspace
from codedossier.model import DossierError, UsageError

log = logging.getLogger(__name__)


def _converter() -> cattrs.Converter:
    """Leaves the parameters of our own requests as plain JSON. pygls would drop a request that it cannot convert."""
    converter: cattrs.Converter = default_converter()  # type: ignore[no-untyped-call]
    for message in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(message, lambda fields, kind: kind(**{"params": None, **fields}))
    return converter


def local_path(uri: str) -> Path | None:
    """None for an untitled buffer, a diff view and the like."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


def as_response_error(error: DossierError) -> JsonRpcException:
    code = types.ErrorCodes.InvalidParams if isinstance(error, UsageError) else types.LSPErrorCodes.RequestFailed
    return JsonRpcException(str(error), code, error.data or None)


class DossierServer(LanguageServer):
    def __init__(self, fixed_root: Path | None) -> None:
        # With incremental changes, pygls loses its place after a form feed.
        super().__init__(
            "dossier",
            version("codedossier"),
            converter_factory=_converter,
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
        )
        self.fixed_root = fixed_root
        self.roots: dict[Path, Workspace] = {}
        # Why each of the editor's other folders is not indexed.
        self.declined: dict[Path, DossierError] = {}
        self.plugin: Plugin | None = None
        self.settings = EditorSettings()
        self._spellings: dict[Path, Path] = {}
        # Called on the event loop.
        self.event_listeners: list[Callable[[Path, Event], None]] = []
        self.settings_listeners: list[Callable[[], None]] = []
        self.folder_listeners: list[Callable[[], None]] = []

    def report_server_error(self, error: Exception, source: object) -> None:
        """The client has the error in its response. pygls would also pop it up."""
        if not isinstance(error, JsonRpcException):
            log.error("%s", error)

    def open_folders(self) -> list[Path]:
        """As the editor spells them."""
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri]
        return [folder for uri in uris if uri and (folder := local_path(uri)) and folder.is_dir()]

    def follow_spellings(self) -> None:
        around = [each for folder in self.open_folders() for each in (folder, *folder.parents)]
        # Of two spellings of one folder, that which is open wins.
        self._spellings = {each.resolve(): each for each in (*reversed(around), *reversed(self.open_folders()))}

    def spelled(self, path: Path) -> Path:
        """An index resolves links. To an editor that came through one, the resolved path is another document."""
        known = next((each for each in (path, *path.parents) if each in self._spellings), None)
        return self._spellings[known] / path.relative_to(known) if known else path

    def uri_of(self, file: Path) -> str:
        return self.spelled(file).as_uri()

    def own_spelling(self, uri: str) -> str:
        """Editors escape a URI each in their own way."""
        return self.uri_of(file.resolve()) if (file := local_path(uri)) else uri

    async def open_root(self, root: Path) -> None:
        if root in self.roots:
            return
        loop = asyncio.get_running_loop()

        def forward(event: Event) -> None:
            # Stages go on ending for a moment after the loop has closed.
            with suppress(RuntimeError):
                for listener in self.event_listeners:
                    loop.call_soon_threadsafe(listener, root, event)

        try:
            self.roots[root] = Workspace(root, forward, is_server=True)
            await asyncio.to_thread(self.roots[root].catch_up)
        except DossierError as error:
            self.show_error(error)

    def show_error(self, error: DossierError) -> None:
        self.window_show_message(types.ShowMessageParams(type=types.MessageType.Error, message=f"Dossier: {error}"))

    def close_roots(self) -> None:
        while self.roots:
            self.roots.popitem()[1].close()

    def locate(self, file: Path) -> tuple[Workspace, str] | None:
        """The innermost workspace that holds a file, and the file's path in it."""
        file = file.resolve()
        roots = [root for root in self.roots if file.is_relative_to(root)]
        if not roots:
            return None
        root = max(roots, key=lambda root: len(root.parts))
        return self.roots[root], file.relative_to(root).as_posix()

    async def ask(self, workspace: Workspace, operation: str, arguments: object) -> dict[str, Any]:
        return await in_thread(partial(workspace.ask, operation, arguments))
