"""Risk hints on open files, and a review's findings on the uncommitted change. A file's go out together."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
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

# Keys come in quick succession, and one run serves them all.
_TYPING_PAUSE_SECONDS = 0.2
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}

ByUri = dict[str, list[types.Diagnostic]]


@dataclass
class _Review:
    """Of one root."""

    problems: list[Problem] = field(default_factory=list)
    # Those of them that `first_problems` found.
    first_keys: set[tuple[object, ...]] = field(default_factory=set)
    # What each of the two operations last answered for.
    states: dict[str, str] = field(default_factory=dict)
    generation: int | None = None
    is_due: bool = False

    def take_first(self, first: list[Problem]) -> None:
        """The others stay until they have been looked for again."""
        earlier, self.first_keys = self.first_keys, set(map(_key, first))
        known = earlier | self.first_keys
        self.problems = [*first, *(each for each in self.problems if _key(each) not in known)]


def _key(problem: Problem) -> tuple[object, ...]:
    """Not its message, whose count of uses may take in links."""
    return problem.rule, problem.path, problem.line


class Diagnostics:
    def __init__(self, server: DossierServer) -> None:
        self._server = server
        self._tasks: dict[tuple[str, object], asyncio.Task[None]] = {}
        # By what they come from, which is a file's risk or a root's review.
        self._shown: dict[object, ByUri] = {}
        self._reviews = defaultdict[Path, _Review](_Review)

    def after_event(self, root: Path, event: Event) -> None:
        if event.has_ended and event.stage in ("graph", "history"):
            review = self._reviews[root]
            is_new, review.generation = review.generation != event.generation, event.generation
            self._review(root, starts_over=is_new)

    def review_all(self) -> None:
        for root in {*self._server.roots, *self._reviews}:
            self._review(root, starts_over=True)

    def after_edit(self, uri: str) -> None:
        self.hints(uri)
        if not (found := locate_document(self._server, uri)) or not (review := self._reviews.get(found[0].root)):
            return
        if any(place.path == found[1] for place in _places(review.problems)):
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

    def _review(self, root: Path, starts_over: bool) -> None:
        """Stages also end when nothing has changed, and would keep a review that started over from finishing."""
        self._reviews[root].is_due = True
        if starts_over or not (running := self._tasks.get(("review", root))) or running.done():
            self._start(("review", root), self._review_while_due(root, self._reviews[root]))

    async def _review_while_due(self, root: Path, review: _Review) -> None:
        while review.is_due:
            review.is_due = False
            if (first := await self._ask(root, "first_problems", review.states)) is not None:
                review.take_first(first)
                self._start(("place", root), self._place_problems(root))
            if (every := await self._ask(root, "problems", review.states)) is not None:
                review.problems = every
                self._start(("place", root), self._place_problems(root))

    async def _ask(self, root: Path, operation: str, states: dict[str, str]) -> list[Problem] | None:
        """None if there is nothing new. Nobody asked, so a failure shows nothing: `review` itself will name it."""
        workspace, answer = self._server.roots.get(root), Problems(state="", problems=[])
        if workspace and self._server.settings.review_diagnostics:
            with suppress(DossierError):
                answer = Problems.model_validate(
                    await self._server.ask(workspace, operation, {"knownState": states.get(operation)})
                )
        states[operation] = "" if answer.pending else answer.state
        # With half a graph, uses would look lost.
        return None if "graph" in answer.pending else answer.problems

    async def _place_problems(self, root: Path, pause_seconds: float = 0) -> None:
        await asyncio.sleep(pause_seconds)
        problems, found = self._reviews[root].problems, defaultdict(list)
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
