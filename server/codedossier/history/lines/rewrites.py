"""The old lines that a commit made its new ones from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from codedossier.history.compare.diff import NOWHERE
from codedossier.history.compare.edits import Edit
from codedossier.history.compare.texts import Text

# Formatters add and drop quotes, commas, semicolons and continuations, so those are no tokens.
_TOKEN = re.compile(r"""\w+|[^\w\s'"`,;\\]""")
_BRACKETS = frozenset("(){}")
# Of the characters in tokens, a line must keep this share to be the same line, edited.
_LEAST_KEPT = 0.55
# Away from its place, it takes a long line that is nearly the same.
_LEAST_LIKENESS_ELSEWHERE, _LEAST_LENGTH_ELSEWHERE = 82, 25
_MAX_TOKEN_PAIRS = 200_000_000


class Rewrite(NamedTuple):
    old: Text
    old_rows: list[int]
    # Only its layout changed.
    is_reformatted: bool


def _tokens(text: Text, rows: Iterable[int], left_out: frozenset[str]) -> tuple[list[str], list[int]]:
    """With the row of each."""
    found = [(token, row) for row in rows for token in _TOKEN.findall(text.lines[row]) if token not in left_out]
    return [token for token, _ in found], [row for _, row in found]


def changed_block(edit: Edit, row: int) -> tuple[range, range]:
    """The old and new rows between the nearest lines that stayed. A blank line or a brace stays by chance."""
    sources, lines = edit.sources, edit.new.lines
    stayed = [each for each in np.flatnonzero(sources != NOWHERE).tolist() if any(map(str.isalnum, lines[each]))]
    above, below = max((n for n in stayed if n < row), default=-1), min((n for n in stayed if n > row), default=None)
    old_start = sources.item(above) + 1 if above >= 0 else 0
    if below is None:
        return range(old_start, len(edit.old.lines)), range(above + 1, len(lines))
    return range(old_start, sources.item(below)), range(above + 1, below)


def _rewrites_in_block(edit: Edit, old_rows: range, rows: range) -> Iterator[tuple[int, Rewrite]]:
    # Brackets come and go where lines are wrapped or joined.
    left_out = _BRACKETS if len(old_rows) != len(rows) else frozenset()
    (old, old_row_of), (new, row_of) = _tokens(edit.old, old_rows, left_out), _tokens(edit.new, rows, left_out)
    if len(old) * len(new) > _MAX_TOKEN_PAIRS:
        return
    old_sizes, sizes, old_kept = Counter[int](), Counter[int](), Counter[int]()
    for counts, tokens, token_rows in ((old_sizes, old, old_row_of), (sizes, new, row_of)):
        for token, row in zip(tokens, token_rows, strict=True):
            counts[row] += len(token)
    shared = defaultdict[int, Counter[int]](Counter)
    for run in LCSseq.editops(old, new).as_matching_blocks():
        for old_at, at in zip(range(run.a, run.a + run.size), range(run.b, run.b + run.size), strict=True):
            shared[row_of[at]][old_row_of[old_at]] += len(new[at])
            old_kept[old_row_of[old_at]] += len(new[at])
    for row, by_old_row in shared.items():
        # In rewritten code, common words line up by chance, a few from each of many lines.
        sources = [each for each in by_old_row if old_kept[each] >= _LEAST_KEPT * old_sizes[each]]
        if (kept := sum(by_old_row[each] for each in sources)) >= _LEAST_KEPT * sizes[row]:
            is_whole = kept == sizes[row] and all(old_kept[each] == old_sizes[each] for each in sources)
            yield row, Rewrite(edit.old, sources, is_whole)


def rewrites_in_place(edit: Edit, rows: Iterable[int]) -> dict[int, Rewrite]:
    """For those of the added rows that are made from the lines which they replace."""
    waiting, found = set(rows), dict[int, Rewrite]()
    while waiting:
        old_rows, block = changed_block(edit, min(waiting))
        found |= {row: rewrite for row, rewrite in _rewrites_in_block(edit, old_rows, block) if row in waiting}
        waiting -= set(block)
    return found


def rewrites_from_elsewhere(new: Text, rows: Iterable[int], donors: Iterable[Edit]) -> dict[int, Rewrite]:
    """For lines that were moved and adapted, as when a function is extracted. The nearest donor comes first."""
    waiting = {row: line for row in rows if len(line := "".join(new.lines[row].split())) >= _LEAST_LENGTH_ELSEWHERE}
    found: dict[int, Rewrite] = {}
    for donor in donors if waiting else ():
        for row in waiting.keys() - found.keys():
            if best := process.extractOne(
                waiting[row], donor.diff.removed, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS_ELSEWHERE
            ):
                is_same = _TOKEN.findall(best[0]) == _TOKEN.findall(waiting[row])
                found[row] = Rewrite(donor.old, [best[2]], is_same)
        if len(found) == len(waiting):
            break
    return found
