"""Naming what a commit did to a file or a definition.

`subject` is None for a commit that does not count anyway, which spares asking whether it is cosmetic.
"""

from collections import Counter
from contextlib import suppress

from codedossier.history.compare.cosmetic import Side, is_cosmetic, is_regrouped
from codedossier.history.compare.diff import squeeze
from codedossier.history.compare.edits import Edit, Predecessor, Span, compare, span_of
from codedossier.history.compare.extractions import Extraction
from codedossier.history.compare.texts import Text, Unreadable
from codedossier.history.file_history import Step
from codedossier.store.history.reading import ChangeKind


def whole_step(kind: ChangeKind, text: Text, span: Span | None = None) -> Step:
    """For a commit that brought all of a file, or of a definition in it."""
    lines = text.lines[span.start : span.end] if span else text.lines
    return Step(kind, text.blob.path, sum(map(bool, squeeze(lines))), 0)


def file_step(text: Text, edit: Edit | None, subject: str | None) -> Step:
    if not edit:
        return whole_step("added", text)
    old = Side(edit.old, 0, len(edit.old.lines), list(edit.diff.removed))
    new = Side(text, 0, len(text.lines), list(edit.diff.added))
    return _edit_step(old, new, edit, subject, *edit.diff.count_edits(list(edit.diff.removed), list(edit.diff.added)))


def definition_step(
    text: Text, span: Span, predecessor: Predecessor, edit: Edit | None, subject: str | None
) -> Step | None:
    """`edit` is that of its file."""
    old, old_span, is_same, added, deleted = predecessor
    if old_span.name != span.name:
        return Step("renamed", text.blob.path, added, deleted)
    if is_same:
        return Step("moved", text.blob.path, 0, 0) if old.blob.path != text.blob.path else None
    if not edit or edit.old is not old:
        before, after = _side(old, old_span, text, span), _side(text, span, old, old_span)
        return _edit_step(before, after, None, subject, added, deleted)
    before = Side(old, old_span.start, old_span.end, edit.diff.removed_between(old_span.start, old_span.end))
    after = Side(text, span.start, span.end, edit.diff.added_between(span.start, span.end))
    if len(before.changed_rows) > deleted or len(after.changed_rows) > added:
        # It changed places in its file.
        before, after = _side(old, old_span, text, span), _side(text, span, old, old_span)
    return _edit_step(before, after, edit, subject, added, deleted)


def extraction_step(text: Text, span: Span, taken: Extraction) -> Step:
    step = whole_step("added", text, span)
    if taken.is_whole:
        _, _, _, added, deleted = compare(taken.text, span_of(taken.source), text, span)
        step = Step("moved", text.blob.path, added, deleted)
    step.source = taken.text.blob.path, taken.source.qualified_name
    return step


def _side(text: Text, span: Span, other: Text, other_span: Span) -> Side:
    lines, others = text.lines[span.start : span.end], other.lines[other_span.start : other_span.end]
    changed = set(Counter(lines) - Counter(others))
    return Side(text, span.start, span.end, [row for row, line in enumerate(lines, span.start) if line in changed])


def _edit_step(old: Side, new: Side, edit: Edit | None, subject: str | None, added: int, deleted: int) -> Step:
    is_harmless = False
    with suppress(Unreadable):
        if added or deleted:
            is_harmless = subject is not None and is_cosmetic(old, new, edit, subject)
        elif is_regrouped(old, new, edit):
            before, after = (side.text.lines[side.start : side.end] for side in (old, new))
            added = deleted = (Counter(after) - Counter(before)).total()
    kind: ChangeKind = "edited" if added or deleted else "reformatted"
    path = new.text.blob.path
    return Step(kind if old.text.blob.path == path else "moved", path, added, deleted, is_harmless)
