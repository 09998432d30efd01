"""The answer of `context`, and its text."""

from typing import Self

from codedossier.operations.answers import excerpts
from codedossier.operations.answers.co_changes import CoChange
from codedossier.operations.answers.declaration import Answer, Part
from codedossier.operations.answers.likely_tests import TestFile
from codedossier.operations.answers.measures import Signals, signal_spans
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import Span, Text, faint, heading, place, row, section
from codedossier.operations.testing.commands import Command
from codedossier.ranking.relevance import Confidence


class Listing(Symbol):
    language: str
    # The lines of `code_ranges`, end to end: all of it, or those that bear most on the query.
    code: str = ""
    code_ranges: excerpts.Ranges = []

    def with_lines(self, lines: dict[int, str]) -> Self:
        code = "\n".join(line for _, line in sorted(lines.items()))
        return self.model_copy(update={"code": code, "code_ranges": excerpts.as_ranges(lines)})

    def rows(self, *more: Span) -> Text:
        is_cut = not any(first <= self.start_line and self.end_line <= last for first, last in self.code_ranges)
        yield row(*self.title(), faint(f"  to line {self.end_line}" if is_cut else ""), *more)
        yield excerpts.whole(self.code, self.code_ranges, self.language)


class Example(Listing):
    # The id of the listed symbol that it is like.
    like: str
    signals: Signals


class Path(Part):
    # The verb and URL that lead to the first step, if it starts at a route.
    route: str | None
    # Each leads to the next.
    steps: list[Symbol]


class Precedent(Part):
    sha: str
    author: str
    date: str
    subject: str
    # Its start.
    body: str
    is_fix: bool
    # The names of the listed symbols that it changed.
    changed: list[str]


class Companion(CoChange):
    # The name of the listed symbol that it changes with.
    of: str


class Brief(Answer):
    confidence: Confidence
    # The best first.
    code: list[Listing] = []
    paths: list[Path] = []
    tests: list[TestFile] = []
    commands: list[Command] = []
    commits: list[Precedent] = []
    co_changes: list[Companion] = []
    example: Example | None = None

    def is_empty(self) -> bool:
        return not self.code


def _render_path(path: Path, listed: set[str]) -> Text:
    """What is listed has its place there."""
    spans = [Span(" → "), Span(path.route)] if path.route else []
    for step in path.steps:
        spans += [Span(" → "), Span(step.qualified_name)]
        spans += [] if step.id in listed else [Span(" ("), place(step.path, step.line), Span(")")]
    yield row("  ", *spans[1:])


def _render_commit(commit: Precedent) -> Text:
    changed = faint(f"  {'fixed' if commit.is_fix else 'changed'} {', '.join(commit.changed)}")
    yield row(faint(f"  {commit.sha[:10]}  {commit.date[:10]}"), changed, faint(" │ "), commit.subject)
    if commit.body:
        yield row(faint("    │ "), commit.body)


def render(brief: Brief) -> Text:
    if not brief.code:
        yield row("Nothing relevant was found.")
        return
    yield heading("Code, the likeliest first")
    for listing in brief.code:
        yield from listing.rows()
    yield from section("How it is reached", brief.paths, None)
    for path in brief.paths:
        yield from _render_path(path, {each.id for each in brief.code})
    yield from section("Tests", brief.tests, None)
    yield from (file.row() for file in brief.tests)
    yield from (row(faint("  $ "), each.command) for each in brief.commands)
    yield from section("Commits", brief.commits, None)
    for commit in brief.commits:
        yield from _render_commit(commit)
    yield from section("Usually changes too", brief.co_changes, None)
    yield from (row("  ", *each.title(), faint(f"  {each.commits} times with {each.of}")) for each in brief.co_changes)
    if example := brief.example:
        like = next(each.qualified_name for each in brief.code if each.id == example.like)
        yield row()
        yield heading(f"Proven code like {like}")
        yield from example.rows(Span("  "), *signal_spans(example.signals))
