"""Lenses and diagnostics, kept up to date as the text, the index and the settings change."""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, to_range
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.diagnostics import Diagnostics
from codedossier.host.messages import Event
from codedossier.operations.editor.lenses import Lens, Lenses, LensPart

# The client runs these, each with one argument: `{symbol, root}`.
COMMANDS: dict[LensPart, str] = {
    "route": "dossier.showFlow",
    "clients": "dossier.showClients",
    "risk": "dossier.showSymbol",
    "commits": "dossier.showHistory",
    "fixes": "dossier.showFixes",
    "age": "dossier.showHistory",
    "owner": "dossier.showSymbol",
    "callers": "dossier.showCallers",
    "tests": "dossier.showTests",
}
# Stages end in quick succession after a save, as keys do, and one redrawing serves them all.
_PAUSE_SECONDS = 0.2
_SECONDS_BETWEEN_DRAWINGS = 10


def _code_lenses(server: DossierServer, root: str, lens: Lens) -> Iterator[types.CodeLens]:
    """A plugin gets a lens for each part, to open what it counts. Any other client could open nothing, and gets one."""
    parts = [(title, COMMANDS[part]) for part, title in lens.titles.items()]
    place = name = to_range(server, lens.range)
    arguments = [{"symbol": lens.id, "root": root}]
    parts = parts if server.plugin else [(" · ".join(lens.titles.values()), COMMANDS["callers"])]
    for number, (title, command) in enumerate(parts):
        if server.plugin == "neovim":
            # It sorts a line's lenses by column, and shuffles those that tie.
            start = types.Position(name.start.line, name.start.character + number)
            place = types.Range(start, start)
        # VS Code would draw `$(zap)` in an author's name as an icon.
        inert = title.replace("$(", "$\u200b(")
        yield types.CodeLens(range=place, command=types.Command(title=inert, command=command, arguments=arguments))


class _Redrawing:
    def __init__(self, server: DossierServer, diagnostics: Diagnostics) -> None:
        self._server, self._diagnostics = server, diagnostics
        self._lens_timer: asyncio.TimerHandle | None = None
        self._drawn_at = 0.0

    def after_event(self, _: Path, event: Event) -> None:
        # A long run does the open files first, which is of no use unless they are drawn before it ends.
        is_due = event.has_ended or time.monotonic() > self._drawn_at + _SECONDS_BETWEEN_DRAWINGS
        if is_due and event.stage in ("graph", "history", "signals"):
            self._drawn_at = time.monotonic()
            self.everything()

    def everything(self) -> None:
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            if self._lens_timer:
                self._lens_timer.cancel()
            refresh = self._server.workspace_code_lens_refresh
            self._lens_timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, refresh, None)
        for document in self._server.workspace.text_documents.values():
            self._diagnostics.hints(document.uri)


def register_annotations(server: DossierServer) -> None:
    diagnostics = Diagnostics(server)
    redrawing = _Redrawing(server, diagnostics)
    server.event_listeners += [redrawing.after_event, diagnostics.after_event]
    server.settings_listeners += [redrawing.everything, diagnostics.review_all]
    server.folder_listeners.append(diagnostics.review_all)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(parameters: types.CodeLensParams) -> list[types.CodeLens]:
        if not server.settings.lenses:
            return []
        root, result = await ask_about(server, "lenses", parameters.text_document.uri, parts=server.settings.lenses)
        return [each for lens in Lenses.model_validate(result).lenses for each in _code_lenses(server, root, lens)]

    for change in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
        server.feature(change)(lambda parameters: diagnostics.after_edit(parameters.text_document.uri))
