"""Lenses and risk hints, kept up to date as the text, the index and the settings change."""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, to_range
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.host.messages import Event
from codedossier.operations.answers.text import printable
from codedossier.operations.editor.lenses import Lens, Lenses, LensPart, RiskMarks

# The client runs these, each with one argument: `{symbol, root}`.
COMMANDS: dict[LensPart, str] = {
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
    place, arguments = to_range(server, lens.range), [{"symbol": lens.id, "root": root}]
    for title, command in parts if server.plugin else [(" · ".join(lens.titles.values()), COMMANDS["callers"])]:
        # VS Code would draw `$(zap)` in an author's name as an icon.
        inert = title.replace("$(", "$\u200b(")
        yield types.CodeLens(range=place, command=types.Command(title=inert, command=command, arguments=arguments))


class _Redrawing:
    def __init__(self, server: DossierServer) -> None:
        self._server = server
        self._lens_timer: asyncio.TimerHandle | None = None
        self._hint_tasks: dict[str, asyncio.Task[None]] = {}
        self._hinted: set[str] = set()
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
            self.hints(document.uri)

    def hints(self, uri: str) -> None:
        if self._server.settings.risk_diagnostics:
            self._cancel(uri)
            self._hint_tasks[uri] = asyncio.create_task(self._publish_hints(uri))
        else:
            self.clear_hints(uri)

    def clear_hints(self, uri: str) -> None:
        self._cancel(uri)
        self._publish(uri, [])

    def _cancel(self, uri: str) -> None:
        if task := self._hint_tasks.pop(uri, None):
            task.cancel()

    async def _publish_hints(self, uri: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        marks = RiskMarks.model_validate((await ask_about(self._server, "risk_marks", uri)).result).marks
        hints = [
            types.Diagnostic(
                range=to_range(self._server, mark.range),
                message=printable(" ".join([f"{mark.level.capitalize()} risk.", *mark.reasons])),
                severity=types.DiagnosticSeverity.Hint,
                source="dossier",
            )
            for mark in marks
        ]
        self._publish(uri, hints)

    def _publish(self, uri: str, hints: list[types.Diagnostic]) -> None:
        if hints or uri in self._hinted:
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=hints))
        self._hinted = self._hinted | {uri} if hints else self._hinted - {uri}


def register_annotations(server: DossierServer) -> None:
    redrawing = _Redrawing(server)
    server.event_listeners.append(redrawing.after_event)
    server.settings_listeners.append(redrawing.everything)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(parameters: types.CodeLensParams) -> list[types.CodeLens]:
        if not server.settings.lenses:
            return []
        root, result = await ask_about(server, "lenses", parameters.text_document.uri, parts=server.settings.lenses)
        return [each for lens in Lenses.model_validate(result).lenses for each in _code_lenses(server, root, lens)]

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(parameters: types.DidOpenTextDocumentParams) -> None:
        redrawing.hints(parameters.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(parameters: types.DidChangeTextDocumentParams) -> None:
        redrawing.hints(parameters.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(parameters: types.DidCloseTextDocumentParams) -> None:
        redrawing.clear_hints(parameters.text_document.uri)
