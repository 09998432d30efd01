"""Finding the definitions that a commit left alone, in a text where the parser cannot confirm a guess.

The lines from the start of one definition to the start of its sibling hold whole statements in any language, so the
text parses the same without them. Where definitions start is known from earlier parses, since most of their first
lines stay the same through many versions.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress, count, repeat

from codedossier.history.compare.diff import NOWHERE, Positions, Run
from codedossier.model import Definition


class Landmarks:
    """How the definitions that have been seen so far begin."""

    def __init__(self) -> None:
        # By the line that has the name: how many rows earlier the definition starts.
        self._openings: defaultdict[str, set[int]] = defaultdict(set)
        # Hashes of the lines from just above a definition down to its name.
        self._seen: set[int] = set()

    def learn(self, lines: list[str], definitions: Iterable[Definition]) -> None:
        for definition in definitions:
            if definition.start_line > 1:
                self._openings[lines[definition.line - 1]].add(definition.line - definition.start_line)
                self._seen.add(hash(tuple(lines[definition.start_line - 2 : definition.line])))

    def find(self, lines: list[str]) -> Iterator[tuple[int, int]]:
        """The first row of each, and the row of its name."""
        for name_row in compress(count(), map(self._openings.__contains__, lines)):
            for rows_before in self._openings[lines[name_row]]:
                start = name_row - rows_before
                if start > 0 and hash(tuple(lines[start - 1 : name_row + 1])) in self._seen:
                    yield start, name_row
                    break


def find_cuts(old: list[str], new: list[str], sources: Positions, landmarks: Landmarks) -> list[Run]:
    """In order, and none inside another."""
    cuts: list[Run] = []
    # The latest landmark at each margin that is still open, from the outside in.
    enclosing: list[tuple[str, int]] = []
    for start, name_row in landmarks.find(new):
        line = new[start]
        margin = line[: len(line) - len(line.lstrip())]
        while enclosing and len(enclosing[-1][0]) > len(margin):
            enclosing.pop()
        if enclosing and enclosing[-1][0] == margin:
            first = enclosing.pop()[1]
            old_first, size = sources.item(first), start - first
            if (
                size > 0
                and old_first != NOWHERE
                and sources.item(start) == old_first + size
                and old[old_first - 1 : old_first + name_row - first + 1] == new[first - 1 : name_row + 1]
                and (not margin or all(map(str.startswith, filter(str.strip, new[first:start]), repeat(margin))))
            ):
                while cuts and cuts[-1].new_start >= first:
                    cuts.pop()
                cuts.append(Run(old_first, first, size))
        enclosing.append((margin, start))
    return cuts
