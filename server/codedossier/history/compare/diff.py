"""Comparing two versions of a file line by line, whitespace aside."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, LCSseq

from codedossier.history.compare.hunks import Hunk

Positions = NDArray[np.intp]

NOWHERE = -1
# Aligning takes a bit of memory for each pair of lines, so longer hunks are first cut in two.
_MAX_LINE_PAIRS = 200_000_000


def squeeze(lines: list[str]) -> list[str]:
    # Deleting bytes is twice as quick as replacing characters.
    return "\n".join(lines).encode().translate(None, b" \t").decode().split("\n") if lines else []


def count_edits(old: list[str], new: list[str]) -> tuple[int, int]:
    """Lines added and deleted. Both are 0 where only whitespace and line breaks differ."""
    old, new = list(filter(None, squeeze(old))), list(filter(None, squeeze(new)))
    if "".join(old) == "".join(new):
        return 0, 0
    if len(old) * len(new) > _MAX_LINE_PAIRS:
        kept = sum(size for _, _, size in _matching_runs(old, new))
    else:
        kept = LCSseq.similarity(old, new)
    return len(new) - kept, len(old) - kept


def _matching_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """Where each starts in `old` and in `new`, and its size."""
    if len(old) * len(new) <= _MAX_LINE_PAIRS:
        yield from Indel.editops(old, new).as_matching_blocks()  # type: ignore[misc]
        return
    rows = {line: row for row, line in enumerate(old)}
    middle = len(new) // 2
    # The longest line near the middle is the likeliest to occur once.
    cut = max(range(middle, min(middle + 200, len(new))), key=lambda row: len(new[row]) * (new[row] in rows))
    old_cut = rows.get(new[cut], len(old) // 2)
    yield from _matching_runs(old[:old_cut], new[:cut])
    for old_row, new_row, size in _matching_runs(old[old_cut:], new[cut:]):
        yield old_cut + old_row, cut + new_row, size


class Run(NamedTuple):
    """Lines that both versions have."""

    old_start: int
    new_start: int
    size: int


class Diff:
    """Rows count from 0, and a range excludes its end."""

    def __init__(self, hunks: list[Hunk]) -> None:
        self.hunks = hunks
        # The rows that only one side has, blank ones aside, with their squeezed text.
        self.added: dict[int, str] = {}
        self.removed: dict[int, str] = {}
        # Each stretch of those, blank ones too: where it starts in the new text, and where it ends in both.
        self._changes: list[tuple[int, int, int]] = []
        for old_start, start, old_lines, new_lines in hunks:
            self._align(squeeze(old_lines), old_start, squeeze(new_lines), start)
        self._added_rows, self._removed_rows = list(self.added), list(self.removed)

    def _align(self, old: list[str], old_start: int, new: list[str], start: int) -> None:
        old_row = new_row = 0
        # Most hunks are one line, or have only one side.
        runs = _matching_runs(old, new) if not set(old).isdisjoint(new) else ()
        for old_next, new_next, size in (*runs, (len(old), len(new), 0)):
            if removed := old[old_row:old_next]:
                self.removed.update(compress(enumerate(removed, old_start + old_row), removed))
            if added := new[new_row:new_next]:
                self.added.update(compress(enumerate(added, start + new_row), added))
            if removed or added:
                self._changes.append((start + new_row, old_start + old_next, start + new_next))
            old_row, new_row = old_next + size, new_next + size

    def kept_runs(self, new_length: int) -> Iterator[Run]:
        """In order. Their lines may differ in whitespace."""
        old_row = row = 0
        for start, old_end, end in self._changes:
            yield Run(old_row, row, start - row)
            old_row, row = old_end, end
        yield Run(old_row, row, new_length - row)

    def sources(self, new_length: int) -> Positions:
        """For each new row, the old row that it was."""
        sources, shift = np.arange(new_length), 0
        for start, old_end, end in self._changes:
            sources[start:end] = NOWHERE
            if old_end - end != shift:
                sources[end:] += old_end - end - shift
                shift = old_end - end
        return sources

    def added_between(self, start: int, end: int) -> list[int]:
        return self._added_rows[bisect_left(self._added_rows, start) : bisect_left(self._added_rows, end)]

    def removed_between(self, start: int, end: int) -> list[int]:
        return self._removed_rows[bisect_left(self._removed_rows, start) : bisect_left(self._removed_rows, end)]

    def count_edits(self, removed_rows: list[int], added_rows: list[int]) -> tuple[int, int]:
        if "".join(map(self.removed.__getitem__, removed_rows)) == "".join(map(self.added.__getitem__, added_rows)):
            return 0, 0
        return len(added_rows), len(removed_rows)
