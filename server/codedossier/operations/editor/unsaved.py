"""Where symbols stand in an editor's buffer. Unsaved text never enters the index, so lines go through a diff."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from pydantic import Field
from rapidfuzz.distance import Indel

from codedossier.operations.answers.declaration import Context, Parameters, Part
from codedossier.operations.answers.parts import ShortText
from codedossier.store.files import File, file_at
from codedossier.store.symbols import StoredSymbol, symbols_in_file
from codedossier.syntax.secrets import mask_file
from codedossier.syntax.source import split_lines, with_line_feeds

MAX_BUFFER_LENGTH = 20_000_000


class BufferParameters(Parameters):
    path: ShortText
    # None where the file is not open.
    text: str | None = Field(None, max_length=MAX_BUFFER_LENGTH)

    def open_file(self) -> str | None:
        return None if self.text is None else self.path


class NameRange(Part):
    """Columns count characters from 0."""

    line: int
    start_column: int
    end_column: int
    # The line up to the name's end, which a frontend needs to count columns its own way.
    line_text: str

    @classmethod
    def of(cls, lines: Sequence[str], line: int, column: int, name: str) -> "NameRange":
        text = "".join(lines[line - 1 : line])[: column + len(name)]
        return cls(line=line, start_column=min(column, len(text)), end_column=len(text), line_text=text)


class LineMap:
    def __init__(self, indexed: Sequence[str], buffer: Sequence[str]) -> None:
        self._indexed, self._buffer = indexed, buffer
        runs = [(0, 0, len(indexed))] if indexed == buffer else Indel.editops(indexed, buffer).as_matching_blocks()
        # The unchanged lines, by their number in the index.
        self._moved = {old + step: new + step for old, new, size in runs for step in range(1, size + 1)}
        self._unchanged = list(self._moved)

    def indexed_line(self, buffer_line: int) -> int | None:
        return next((old for old, new in self._moved.items() if new == buffer_line), None)

    def nearest_indexed_line(self, buffer_line: int) -> int:
        """A line that was typed counts as the one that it replaced, or else as the one above it."""
        after = bisect_right(self._unchanged, buffer_line, key=self._moved.__getitem__)
        above = self._unchanged[after - 1] if after else 0
        below = self._unchanged[after] if after < len(self._unchanged) else len(self._indexed) + 1
        return min(above + buffer_line - self._moved.get(above, 0), below - 1)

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


class Buffer:
    """An indexed file as the editor has it."""

    def __init__(self, context: Context, file: File, text: str | None) -> None:
        indexed = context.lines(file.id)
        self.file = file
        self.symbols = symbols_in_file(context.db, file.id)
        self.lines = indexed
        if text is not None:
            self.lines = split_lines(mask_file(file.path, with_line_feeds(text.removeprefix("\ufeff"))))
        self.map = LineMap(indexed, self.lines)

    def name_range(self, symbol: StoredSymbol) -> NameRange | None:
        position = self.map.name_position(symbol)
        return NameRange.of(self.lines, *position, symbol.name) if position else None


def open_buffer(context: Context, asked: BufferParameters) -> Buffer | None:
    """None for a file that is not indexed, which an editor may well have open."""
    file = file_at(context.db, asked.path)
    return Buffer(context, file, asked.text) if file else None
