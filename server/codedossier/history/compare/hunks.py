"""Narrowing two texts down to the lines in which they differ, without looking at each line.

A commit changes a few lines of a long file. Comparing characters in bulk finds them many times faster than
splitting the whole of each version into lines would.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

# In characters. A difference that is wider than the first is split where the second matches in its middle.
_WIDE = 3000
_ANCHOR = 400


class Hunk(NamedTuple):
    """Lines that took the place of others. Either side may be empty."""

    old_start: int
    new_start: int
    new_end: int
    old_lines: list[str]


def differing_hunks(old: str, new: str) -> list[Hunk]:
    """In order. Every line of both texts ends in a line feed."""
    hunks = []
    offset = row = growth = 0
    for start, before, after in _differences(old, new, 0):
        row += new.count("\n", offset, start)
        end, old_lines = row + after.count("\n"), before.split("\n")[:-1]
        hunks.append(Hunk(row - growth, row, end, old_lines))
        growth += end - row - len(old_lines)
        offset, row = start + len(after), end
    return hunks


def _differences(old: str, new: str, offset: int) -> Iterator[tuple[int, str, str]]:
    """Where each starts in the new text, its old lines and its new lines."""
    head = new.rfind("\n", 0, Prefix.similarity(old, new)) + 1
    old, new = old[head:], new[head:]
    tail = Postfix.similarity(old, new)
    if not (_starts_line(old, len(old) - tail) and _starts_line(new, len(new) - tail)):
        tail = len(new) - new.index("\n", len(new) - tail) - 1
    old, new, offset = old[: len(old) - tail], new[: len(new) - tail], offset + head
    if min(len(old), len(new)) > _WIDE and (anchor := _anchor(old, new)):
        old_cut, cut = anchor
        yield from _differences(old[:old_cut], new[:cut], offset)
        yield from _differences(old[old_cut:], new[cut:], offset + cut)
    elif old or new:
        yield offset, old, new


def _starts_line(text: str, offset: int) -> bool:
    return offset == 0 or text[offset - 1] == "\n"


def _anchor(old: str, new: str) -> tuple[int, int] | None:
    """The start of a line in each text, from which they are the same for a long way and like nowhere else."""
    for middle in (len(new) // 2, len(new) // 4, len(new) * 3 // 4):
        cut = new.find("\n", middle)
        sample = new[cut : cut + _ANCHOR]
        # A match far from its expected place is code that moved, and would make all that it passed look changed.
        least, most = sorted((0, len(old) - len(new)))
        old_cut = old.find(sample, max(cut + least - _ANCHOR, 0), cut + most + 2 * _ANCHOR)
        if len(sample) == _ANCHOR and old_cut >= 0 and old.count(sample) == new.count(sample) == 1:
            return old_cut + 1, cut + 1
    return None


def rebuild_old_lines(new_lines: list[str], hunks: list[Hunk]) -> list[str]:
    """The lines that did not change are shared, which also makes them quick to compare."""
    lines = new_lines.copy()
    for _, start, end, old_lines in reversed(hunks):
        lines[start:end] = old_lines
    return lines
