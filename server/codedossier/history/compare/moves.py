"""Finding where added lines came from, so that moving a line does not take it from its author."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from codedossier.history.compare.changeset import Changeset
from codedossier.history.compare.diff import NOWHERE, Positions, squeeze
from codedossier.history.compare.edits import Edit
from codedossier.history.compare.texts import Text
from codedossier.syntax.extract import has_outline

# Letters and digits that a run needs to be taken for moved, not written again. The first is `git blame -M`'s.
_LEAST_IN_ONE_LINE = 20
_LEAST_IN_SEVERAL = 10
# A line such as `end` may have been removed in hundreds of places.
_MAX_STARTS = 8

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class _Move(NamedTuple):
    source: Text
    old_row: int
    new_row: int
    size: int


def moved_lines(new: Text, edit: Edit | None, changeset: Changeset) -> dict[Text, Positions]:
    """For each old text that lines were moved from, the row that each new row had there."""
    added = dict(edit.diff.added if edit else ((row, line) for row, line in enumerate(squeeze(new.lines)) if line))
    donors: Iterable[Edit] = [edit] if edit else []
    # Reading the commit's other files is spared where single lines only took the place of others.
    has_grown = not edit or len(added) > len(edit.diff.removed) or any(row + 1 in added for row in added)
    if has_grown and has_outline(new.blob.path):
        donors = chain(donors, changeset.donors(new.blob))
    sources: dict[Text, Positions] = {}
    for source, old_row, new_row, size in _find_moves(new, added, donors):
        if source not in sources:
            sources[source] = np.full(len(new.lines), NOWHERE, np.intp)
        sources[source][new_row : new_row + size] = np.arange(old_row, old_row + size)
    return sources


def _find_moves(new: Text, added: dict[int, str], donors: Iterable[Edit]) -> Iterator[_Move]:
    """Runs of `added` rows that one of the donors removed. `added` loses the rows that are accounted for."""
    telling = {line for line in added.values() if len(line) > 3}
    for donor in donors if telling else ():
        removed_rows = donor.removed_rows
        if not (shared := telling.intersection(removed_rows)):
            continue
        for row in [row for row, line in added.items() if line in shared]:
            if row not in added:
                continue
            runs = (_run_through(donor.old, start, new, row) for start in removed_rows[added[row]][:_MAX_STARTS])
            move = max(runs, key=lambda run: run.size)
            rows = range(move.new_row, move.new_row + move.size)
            lines = [added[each] for each in rows if each in added]
            least = _LEAST_IN_SEVERAL if len(lines) > 1 else _LEAST_IN_ONE_LINE
            if len(_NOT_ALPHANUMERIC.sub("", "".join(lines))) >= least:
                for each in rows:
                    added.pop(each, None)
                yield move
        if not added:
            return


def _run_through(old: Text, old_row: int, new: Text, new_row: int) -> _Move:
    def is_same(offset: int) -> bool:
        if not (0 <= old_row + offset < len(old.lines) and 0 <= new_row + offset < len(new.lines)):
            return False
        before, after = squeeze([old.lines[old_row + offset], new.lines[new_row + offset]])
        return before == after

    first, end = 0, 1
    while is_same(first - 1):
        first -= 1
    while is_same(end):
        end += 1
    return _Move(old, old_row + first, new_row + first, end - first)


def look_through(edit: Edit) -> Positions:
    """The diff's sources, with each added line taken for one that it replaced: for commits that only reformat."""
    sources = edit.sources.copy()
    for row in edit.diff.added:
        above = int(sources[row - 1]) if row else NOWHERE
        if above + 1 in edit.diff.removed:
            sources[row] = above + 1
        elif above in edit.diff.removed:
            sources[row] = above
    return sources
