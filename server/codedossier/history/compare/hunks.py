"""Narrowing two texts down to the lines in which they differ, without looking at each line.

A commit changes a few lines of a long file. Comparing bytes in bulk finds them many times faster than
decoding the whole of each version and splitting it into lines would.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

# In bytes. A difference that is wider than the first is split where the second matches in its middle.
_WIDE = 3000
_ANCHOR = 400


class Hunk(NamedTuple):
    """Lines that took the place of others. Either side may be empty."""

    old_start: int
    new_start: int
    old_lines: list[str]
    new_lines: list[str]


def differing_hunks(old: bytes, new: bytes) -> list[Hunk]:
    """In order. Every line of both texts ends in a line feed."""
    hunks = []
    offset = row = growth = 0
    for start, before, after in _differences(old, new, 0):
        row += new.count(b"\n", offset, start)
        old_lines, new_lines = lines_of(before), lines_of(after)
        hunks.append(Hunk(row - growth, row, old_lines, new_lines))
        growth += len(new_lines) - len(old_lines)
        offset, row = start + len(after), row + len(new_lines)
    return hunks


def lines_of(content: bytes) -> list[str]:
    lines = content.decode(errors="replace").split("\n")
    lines.pop()
    return lines


def _differences(old: bytes, new: bytes, offset: int) -> Iterator[tuple[int, bytes, bytes]]:
    """Where each starts in the new text, its old lines and its new lines."""
    head = new.rfind(b"\n", 0, Prefix.similarity(old, new)) + 1
    old, new = old[head:], new[head:]
    tail = Postfix.similarity(old, new)
    if not (_starts_line(old, len(old) - tail) and _starts_line(new, len(new) - tail)):
        tail = len(new) - new.index(b"\n", len(new) - tail) - 1
    old, new, offset = old[: len(old) - tail], new[: len(new) - tail], offset + head
    if min(len(old), len(new)) > _WIDE and (anchor := _anchor(old, new)):
        old_cut, cut = anchor
        yield from _differences(old[:old_cut], new[:cut], offset)
        yield from _differences(old[old_cut:], new[cut:], offset + cut)
    elif old or new:
        yield offset, old, new


def _starts_line(text: bytes, offset: int) -> bool:
    return offset == 0 or text.startswith(b"\n", offset - 1)


def _anchor(old: bytes, new: bytes) -> tuple[int, int] | None:
    """The start of a line in each text, from which they are the same for a long way and like nowhere else."""
    for middle in (len(new) // 2, len(new) // 4, len(new) * 3 // 4):
        cut = new.find(b"\n", middle)
        sample = new[cut : cut + _ANCHOR]
        # A match far from its expected place is code that moved, and would make all that it passed look changed.
        least, most = sorted((0, len(old) - len(new)))
        old_cut = old.find(sample, max(cut + least - _ANCHOR, 0), cut + most + 2 * _ANCHOR)
        if len(sample) == _ANCHOR and old_cut >= 0 and old.count(sample) == new.count(sample) == 1:
            return old_cut + 1, cut + 1
    return None


def rebuild_old_lines(new: list[str], hunks: list[Hunk]) -> list[str]:
    """The lines that did not change are shared, which also makes them quick to compare."""
    lines = new.copy()
    for _, start, old_lines, new_lines in reversed(hunks):
        lines[start : start + len(new_lines)] = old_lines
    return lines
