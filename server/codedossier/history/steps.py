"""Naming what a commit did to a file or a definition."""

from codedossier.history.diff import squeeze
from codedossier.history.edits import Edit, Predecessor, Span
from codedossier.history.lineage import Step
from codedossier.history.texts import Text
from codedossier.store.history import ChangeKind


def file_step(text: Text, edit: Edit | None) -> Step:
    path = text.blob.path
    if not edit:
        return Step("added", path, _count_written(text.lines), 0)
    added, deleted = edit.diff.count_edits(list(edit.diff.removed), list(edit.diff.added))
    kind: ChangeKind = "edited" if added or deleted else "reformatted"
    return Step(kind if edit.old.blob.path == path else "moved", path, added, deleted)


def definition_step(text: Text, span: Span, predecessor: Predecessor | None) -> Step | None:
    path = text.blob.path
    if not predecessor:
        return Step("added", path, _count_written(text.lines[span.start : span.end]), 0)
    old, old_span, is_same, added, deleted = predecessor
    if old_span.name != span.name:
        return Step("renamed", path, added, deleted)
    if old.blob.path != path:
        return Step("moved", path, added, deleted)
    return None if is_same else Step("edited" if added or deleted else "reformatted", path, added, deleted)


def _count_written(lines: list[str]) -> int:
    return sum(map(bool, squeeze(lines)))
