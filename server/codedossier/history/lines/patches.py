"""The part of a commit's diff that lies around some lines."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from codedossier.history.compare.diff import NOWHERE
from codedossier.history.compare.edits import Edit
from codedossier.history.compare.texts import Text
from codedossier.syntax.secrets import mask_file
from codedossier.syntax.source import split_lines

_CONTEXT = 3
# Lines that the commit changed are shown this far from those that were asked about.
_REACH = 6
_MAX_LINES = 60


class _Line(NamedTuple):
    sign: str
    # The rows that it has, or would have, on each side.
    old_row: int
    row: int


def _diff_lines(new: Text, edit: Edit | None) -> Iterator[_Line]:
    sources = [*edit.sources.tolist(), len(edit.old.lines)] if edit else [*[NOWHERE] * len(new.lines), 0]
    old_row = first_added = 0
    for row, source in enumerate(sources):
        if source != NOWHERE:
            yield from (_Line("-", each, first_added) for each in range(old_row, source))
            yield from (_Line("+", source, each) for each in range(first_added, row))
            if row < len(new.lines):
                yield _Line(" ", source, row)
            old_row, first_added = source + 1, row + 1


def _near(positions: Collection[int], distance: int) -> set[int]:
    return {at + step for at in positions for step in range(-distance, distance + 1)}


def _masked_lines(text: Text | None) -> list[str]:
    return split_lines(mask_file(text.blob.path, text.content.decode(errors="replace"))) if text else []


def patch_around(new: Text, edit: Edit | None, rows: Collection[int], old_rows: Collection[int]) -> str:
    """In unified form, with secrets masked. A line that changed only in whitespace counts as unchanged."""
    lines = list(_diff_lines(new, edit))
    asked = [
        at for at, line in enumerate(lines) if (line.old_row in old_rows if line.sign == "-" else line.row in rows)
    ]
    changed = {at for at in _near(asked, _REACH) if 0 <= at < len(lines) and lines[at].sign != " "}
    wanted = (at for at in _near(asked, _CONTEXT) | changed | _near(changed, 1) if 0 <= at < len(lines))
    shown = sorted(sorted(wanted, key=lambda at: (min(abs(at - each) for each in asked), at))[:_MAX_LINES])
    before, after, patch = _masked_lines(edit.old if edit else None), _masked_lines(new), []
    for _, run in groupby(enumerate(shown), lambda pair: pair[1] - pair[0]):
        hunk = [lines[at] for _, at in run]
        old_count, count = (sum(line.sign != other for line in hunk) for other in "+-")
        # A side without lines is named by the line before it.
        patch.append(f"@@ -{hunk[0].old_row + bool(old_count)},{old_count} +{hunk[0].row + bool(count)},{count} @@")
        patch += (line.sign + (before[line.old_row] if line.sign == "-" else after[line.row]) for line in hunk)
    return "\n".join(patch)
