"""What a review answers, and its text."""

from typing import Literal, get_args

from pydantic import Field

from codedossier.operations.answers.declaration import Answer, Part
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import Span, Style, Text, faint, heading, place, row, section
from codedossier.operations.review.tests_section import TestsSection, render_tests
from codedossier.ranking.risk import RiskLevel
from codedossier.wording import counted

ChangeKind = Literal["added", "edited", "renamed", "moved", "removed"]
Rule = Literal["leftBehind", "unguarded", "undoesFix", "duplicate", "cycle", "layers", "companion"]
Severity = Literal["error", "warning", "note"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
# What each means, and what to do about it.
RULES: dict[Rule, tuple[str, str]] = {
    "leftBehind": (
        "Code still uses something that was removed, or calls it as its old signature allowed.",
        "Update each use that is listed, or keep the old name or parameters working.",
    ),
    "unguarded": (
        "A route no longer passes through a check of who is asking.",
        "Put the guard back, unless the route is meant to be open.",
    ),
    "undoesFix": (
        "The change takes back what an earlier fix did.",
        "Read that commit, and check that its fault does not return.",
    ),
    "duplicate": (
        "A new function does what an existing one does.",
        "Call the existing function, or have one serve both.",
    ),
    "cycle": (
        "Files now import each other, or functions now call each other.",
        "Move what both need into a place of its own, or pass it in.",
    ),
    "layers": (
        "A file now depends on one that .dossier.toml puts in a higher layer.",
        "Move what it needs down to its own layer or below, or have the higher layer pass it in.",
    ),
    "companion": (
        "What nearly always changes along with this code did not.",
        "Check whether it needs the same change.",
    ),
}
_SEVERITY_STYLES: dict[Severity, Style] = {"error": "danger", "warning": "warning", "note": "faint"}
_LISTED = 8


class Location(Part):
    path: str
    line: int
    # The line's code, or the name of what stands there.
    text: str


class Finding(Part):
    rule: Rule
    severity: Severity
    message: str
    # Where to act.
    path: str
    line: int
    related: list[Location] = []
    # The line of the change that brought it about. None where that file is gone.
    cause: Location | None = None
    # The fix that is undone.
    commit: str | None = Field(None, exclude_if=lambda commit: commit is None)


class ChangedSymbol(Symbol):
    """One that was removed has the place that it had in the base."""

    change: ChangeKind
    # Its id in the base, where that differs.
    was: str | None
    lines_added: int
    lines_deleted: int
    level: RiskLevel
    # Why it deserves a close reading.
    reasons: list[str]

    def extent(self) -> str:
        return f"{self.change} +{self.lines_added} -{self.lines_deleted}"


class ChangedFile(Part):
    path: str
    change: Literal["added", "edited", "removed"]


class AffectedRoute(Part):
    # Its verb and URL.
    route: str
    handler: Symbol
    # How many calls lie between its handler and the change.
    distance: int


class Reviewer(Part):
    name: str
    # Of the earlier work on the changed code, the recent weighing more. From 0 to 1.
    share: float


class Review(Answer, TestsSection):
    # None before the first commit.
    base: str | None
    # None for the working tree.
    commit: str | None
    files: list[ChangedFile] = []
    # In the order in which to read them.
    changes: list[ChangedSymbol] = []
    # The most severe first.
    findings: list[Finding] = []
    # What runs the changed code, the nearest first.
    routes: list[AffectedRoute] = []
    jobs: list[Symbol] = []
    reviewers: list[Reviewer] = []
    # What could not be examined, though a finding might lie in it. The notes have these sentences too.
    unseen: list[str] = []
    # How many entries of each list the text shows.
    limit: int = _LISTED

    def note_failure(self, sentence: str) -> None:
        super().note_failure(sentence)
        self.unseen.append(sentence)

    def other_files(self) -> list[ChangedFile]:
        """Those in which no symbol changed."""
        paths = {each.path for each in self.changes}
        return [file for file in self.files if file.path not in paths]

    def title(self) -> str:
        sides = f"{(self.commit or '')[:10] or 'The working tree'} against {(self.base or '')[:10] or 'nothing'}"
        counts = [(len(self.files), "file"), (len(self.changes), "symbol"), (len(self.findings), "finding")]
        return f"{sides}: {', '.join(counted(*each) for each in counts) if self.files or self.unseen else 'no change'}"


def _render_finding(finding: Finding, limit: int) -> Text:
    severity = Span(f"  {finding.severity:<8}", _SEVERITY_STYLES[finding.severity])
    yield row(severity, place(finding.path, finding.line), "  ", finding.message)
    for location in finding.related[:limit]:
        yield row(" " * 12, place(location.path, location.line), faint(" │ "), location.text)
    if len(finding.related) > limit:
        yield row(faint(f"{'':12}and {len(finding.related) - limit:,} more"))


def render(review: Review) -> Text:
    limit = review.limit
    yield heading(review.title())
    yield from section("Findings", review.findings, None)
    for finding in review.findings:
        yield from _render_finding(finding, limit)
    yield from section("Read first", review.changes, limit)
    for change in review.changes[:limit]:
        yield row("  ", *change.title(), faint(f"  {change.extent()}"))
        if change.reasons:
            yield row(" " * 6, " ".join(change.reasons))
    yield from section("Other changed files", others := review.other_files(), limit)
    yield from (row("  ", Span(file.path, "place"), faint(f"  {file.change}")) for file in others[:limit])
    yield from section("Routes that run it", review.routes, limit)
    for each in review.routes[:limit]:
        yield row(f"  {each.route}  ", place(each.handler.path, each.handler.line))
    yield from section("Jobs and listeners that run it", review.jobs, limit)
    yield from (row("  ", *job.title()) for job in review.jobs[:limit])
    yield from render_tests(review, limit)
    yield from section("Who knows this code", review.reviewers, None)
    if review.reviewers:
        yield row("  ", ", ".join(f"{each.name} {each.share:.0%}" for each in review.reviewers))
    if any(
        each[limit:] for each in (review.changes, others, review.routes, review.jobs, review.tests, review.untested)
    ):
        yield row()
        yield row(faint("Raise `limit` to list more."))
