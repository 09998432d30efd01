"""The `review` operation."""

from pydantic import Field

from codedossier.operations.answers.blind_spots import is_own_code
from codedossier.operations.answers.declaration import Context, Parameters, operation
from codedossier.operations.answers.parts import GitRevision
from codedossier.operations.answers.text import printable
from codedossier.operations.review.affected import affected_jobs, affected_routes, distances_from_change
from codedossier.operations.review.companions import find_companions
from codedossier.operations.review.comparison import Comparison, compared
from codedossier.operations.review.contracts.guards import find_unguarded
from codedossier.operations.review.contracts.left_behind import find_left_behind
from codedossier.operations.review.copies import find_copies
from codedossier.operations.review.cycles import find_cycles
from codedossier.operations.review.layers import find_layer_violations
from codedossier.operations.review.reach import add_tests
from codedossier.operations.review.reading import reading_order
from codedossier.operations.review.report import SEVERITIES, ChangedFile, Finding, Review, render
from codedossier.operations.review.reviewers import find_reviewers
from codedossier.operations.review.undone import find_undone
from codedossier.operations.review.unseen import find_unseen
from codedossier.store.files import all_files, skipped_files
from codedossier.store.history.reading import caveats
from codedossier.wording import first_few


class ReviewParameters(Parameters):
    base: GitRevision | None = Field(None, description="Review all since forking from this branch or commit.")
    commit: GitRevision | None = Field(None, description="A past commit or A..B, in place of the working tree.")
    limit: int = Field(8, ge=1, le=10_000, description="How many entries each list shows.")


def _named_files(comparison: Comparison) -> list[ChangedFile]:
    """Also those whose text is not compared, such as images and lock files."""
    sides = comparison.sides
    presence = {path: (bool(old), bool(new)) for path, (old, new) in comparison.files.items()}
    indexed = {file.path for file in all_files(comparison.context.db)} - set(comparison.converted)
    unindexed = {*sides.base_ids, *skipped_files(comparison.context.db)} - indexed - presence.keys() - sides.submodules
    presence |= {
        path: (path in sides.base_ids, bool(sides.id_after(path))) for path in unindexed if sides.differ_at(path)
    }
    return [
        ChangedFile(path=path, change="edited" if was and is_now else "added" if is_now else "removed")
        for path, (was, is_now) in sorted(presence.items())
    ]


def find_all(comparison: Comparison, notes: list[str], unseen: list[str]) -> list[Finding]:
    """The most severe first."""
    findings = [
        *find_left_behind(comparison, unseen),
        *find_unguarded(comparison),
        *find_undone(comparison, notes),
        *find_copies(comparison, notes),
        *find_cycles(comparison),
        *find_layer_violations(comparison),
        *find_companions(comparison),
    ]
    for finding in findings:
        finding.cause = finding.cause or comparison.changed_line(finding.path, finding.line)
    return sorted(findings, key=lambda each: (SEVERITIES.index(each.severity), each.path, each.line))


def _examine(comparison: Comparison, answer: Review) -> None:
    notes = answer.notes
    answer.findings = find_all(comparison, notes, answer.unseen)
    answer.changes = reading_order(comparison)
    distances = distances_from_change(comparison)
    answer.routes, answer.jobs = affected_routes(comparison, distances), affected_jobs(comparison, distances)
    add_tests(comparison, answer, notes)
    answer.reviewers = find_reviewers(comparison)
    if caveat := caveats(comparison.context.db).get(""):
        notes.append(caveat)


@operation(needs=["graph", "history"], uses=["signals"], render=render, needs_dependants=True)
def review(context: Context, asked: ReviewParameters) -> Review:
    """Review uncommitted changes, a branch or a commit: broken callers, duplicates, new cycles, tests to run.

    Use it after editing and before calling work done. It runs no tests and does not judge logic.
    """
    with compared(context, asked.base, asked.commit) as comparison:
        sides, converted = comparison.sides, comparison.converted
        answer = Review(base=sides.base, commit=sides.commit, limit=asked.limit, files=_named_files(comparison))
        if comparison.files:
            _examine(comparison, answer)
        answer.unseen += find_unseen(comparison, converted)
    answer.notes += answer.unseen
    if others := [path for path in converted if not is_own_code(path)]:
        answer.notes.append(f"Not compared, since git stores them through a filter: {printable(first_few(others, 5))}.")
    if not (answer.files or answer.unseen or asked.base or asked.commit):
        answer.notes.append("For committed work, give `base` (such as main) or `commit`.")
    return answer
