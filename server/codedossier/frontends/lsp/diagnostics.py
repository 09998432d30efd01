"""Risk hints on open files, and a review's findings on the uncommitted change. A file's go out together."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, locate_document, to_range
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.places import locations, place_of
from codedossier.host.messages import Event
from codedossier.model import DossierError
from codedossier.operations.answers.text import printable
from codedossier.operations.editor.findings import Problem, Problems
from codedossier.operations.editor.lenses import RiskMarks
from codedossier.operations.editor.places import Place

# Keys come in quick succession, as do the stages after a save, and one run serves them all.
_TYPING_PAUSE_SECONDS = 0.2
_STAGE_PAUSE_SECONDS = 0.05
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}

ByUri = dict[str, list[types.Diagnostic]]


class Diagnostics:
    def __init__(self, server: DossierServer) -> None:
        self._server = server
        self._tasks: dict[tuple[str, object], asyncio.Task[None]] = {}
        # By what they come from, which is a file's risk or a root's review.
        self._shown: dict[object, ByUri] = {}
        self._reviews: dict[Path, Problems] = {}
        self._is_due: set[Path] = set()

    def after_event(self, root: Path, event: Event) -> None:
        if event.has_ended and event.stage in ("graph", "history"):
            self._review(root)

    def review_all(self) -> None:
        for root in {*self._server.roots, *self._reviews}:
            self._review(root)

    def after_edit(self, uri: str) -> None:
        self.hints(uri)
        if not (found := locate_document(self._server, uri)) or not (review := self._reviews.get(found[0].root)):
            return
        if any(place.path == found[1] for place in _places(review.problems or [])):
            self._start(("place", found[0].root), self._place_problems(found[0].root, _TYPING_PAUSE_SECONDS))

    def hints(self, uri: str) -> None:
        self._start(("hints", uri), self._find_hints(uri))

    def _start(self, key: tuple[str, object], work: Coroutine[Any, Any, None]) -> None:
        """In the place of the same work, if that is still under way."""
        if earlier := self._tasks.get(key):
            earlier.cancel()
        task = self._tasks[key] = asyncio.create_task(work)
        # One that is cancelled before it starts is never awaited.
        task.add_done_callback(lambda _: work.close())

    async def _find_hints(self, uri: str) -> None:
        marks = []
        if self._server.settings.risk_diagnostics and self._server.workspace.get_text_document(uri).version is not None:
            await asyncio.sleep(_TYPING_PAUSE_SECONDS)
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
        self._show(uri, {self._server.own_spelling(uri): hints} if hints else {})

    def _review(self, root: Path) -> None:
        """One that is under way goes on. Stages also end when nothing has changed, and would keep it from finishing."""
        self._is_due.add(root)
        if not (running := self._tasks.get(("review", root))) or running.done():
            self._start(("review", root), self._review_while_due(root))

    async def _review_while_due(self, root: Path) -> None:
        while root in self._is_due:
            await asyncio.sleep(_STAGE_PAUSE_SECONDS)
            self._is_due.discard(root)
            review = await self._ask_for_review(root)
            if review is None or review.problems is not None:
                self._reviews[root] = review or Problems(state="", problems=[])
                self._start(("place", root), self._place_problems(root))

    async def _ask_for_review(self, root: Path) -> Problems | None:
        """Nobody asked for it, so a failure shows nothing. The Changes view and `review` name it."""
        if not self._server.settings.review_diagnostics or root not in self._server.roots:
            return None
        known = self._reviews.get(root)
        try:
            result = await self._server.ask(self._server.roots[root], "problems", {"knownState": known and known.state})
        except DossierError:
            return None
        review = Problems.model_validate(result)
        # Half a graph would have uses look lost. Without history some findings are lacking, so it is asked for again.
        problems = None if "graph" in review.pending else review.problems
        return Problems(state="" if review.pending else review.state, problems=problems)

    async def _place_problems(self, root: Path, pause_seconds: float = 0) -> None:
        await asyncio.sleep(pause_seconds)
        problems, found = self._reviews[root].problems or [], defaultdict(list)
        try:
            located = iter(await locations(self._server, root, _places(problems)))
        except DossierError:
            return
        for problem in problems:
            here, *related = (next(located) for _ in (problem, *problem.related))
            found[here.uri].append(_diagnostic(problem, here.range, related))
        self._show(root, found)

    def _show(self, origin: object, diagnostics: ByUri) -> None:
        earlier = self._shown.pop(origin, {})
        if diagnostics:
            self._shown[origin] = diagnostics
        for uri in earlier.keys() | diagnostics.keys():
            every = [each for shown in self._shown.values() for each in shown.get(uri, ())]
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=every))


def _places(problems: list[Problem]) -> list[Place]:
    return [place_of(place) for problem in problems for place in (problem, *problem.related)]


def _diagnostic(problem: Problem, where: types.Range, related: list[types.Location]) -> types.Diagnostic:
    return types.Diagnostic(
        range=where,
        message=printable(problem.message),
        severity=_SEVERITIES[problem.severity],
        code=problem.rule,
        source="dossier",
        related_information=[
            types.DiagnosticRelatedInformation(location, printable(place.text))
            for location, place in zip(related, problem.related, strict=True)
        ],
    )
