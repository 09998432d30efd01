"""Where symbols stand in an editor's buffer. Unsaved text never enters the index, so lines go through a diff."""

from bisect import bisect_left
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from codedossier.store.symbols import StoredSymbol


class LineMap:
    def __init__(self, indexed: Sequence[str], buffer: Sequence[str]) -> None:
        self._indexed, self._buffer = indexed, buffer
        runs = [(0, 0, len(indexed))] if indexed == buffer else Indel.editops(indexed, buffer).as_matching_blocks()
        # The unchanged lines, by their number in the index.
        self._moved = {old + step: new + step for old, new, size in runs for step in range(1, size + 1)}
        self._unchanged = list(self._moved)

    def indexed_line(self, buffer_line: int) -> int | None:
        return next((old for old, new in self._moved.items() if new == buffer_line), None)

    def name_position(self, symbol: StoredSymbol) -> tuple[int, int] | None:
        """The line and column of its name, unless that has been deleted."""
        if symbol.line in self._moved:
            return self._moved[symbol.line], symbol.column
        after = bisect_left(self._unchanged, symbol.line)
        first = self._moved[self._unchanged[after - 1]] + 1 if after else 1
        end = self._moved[self._unchanged[after]] if after < len(self._unchanged) else len(self._buffer) + 1
        holding = [line for line in range(first, end) if symbol.name in self._buffer[line - 1]]
        if not holding:
            return None
        line = max(
            holding,
            key=lambda line: Indel.normalized_similarity(self._buffer[line - 1], self._indexed[symbol.line - 1]),
        )
        text = self._buffer[line - 1]
        return line, symbol.column if text.startswith(symbol.name, symbol.column) else text.index(symbol.name)
