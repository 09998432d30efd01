"""Where symbols stand in an editor's buffer. Unsaved text never enters the index, so lines go through a diff."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from pydantic import Field
from rapidfuzz.distance import Indel

from codedossier.languages import language_of
from codedossier.operations.answers.declaration import Context, Parameters, Part
from codedossier.operations.answers.parts import ShortText
from codedossier.store.files import File, file_at
from codedossier.store.symbols import StoredSymbol, symbol_at, symbols_in_file
from codedossier.syntax.secrets import mask_file
from codedossier.syntax.source import split_lines, whole_words, with_line_feeds

MAX_BUFFER_LENGTH = 20_000_000
# A line that starts something, as against one that closes or continues the function above it.
_OPENING = re.compile(r"\s*(?!(?:end|rescue|ensure|else)\b)[\w@]")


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

    @property
    def text(self) -> str:
        return self.line_text[self.start_column :]

    def holds(self, column: int) -> bool:
        return self.start_column <= column <= self.end_column


class LineMap:
    """Which lines of the index stand unchanged in a buffer, and where."""

    def __init__(self, indexed: Sequence[str], buffer: Sequence[str]) -> None:
        self._indexed, self._buffer = indexed, buffer
        runs = [(0, 0, len(indexed))] if indexed == buffer else Indel.editops(indexed, buffer).as_matching_blocks()
        self.moved = {old + step: new + step for old, new, size in runs for step in range(1, size + 1)}
        self._unchanged = list(self.moved)

    def indexed_line(self, buffer_line: int) -> int | None:
        old = self.unchanged_above(buffer_line)
        return old if self.moved.get(old) == buffer_line else None

    def unchanged_above(self, buffer_line: int) -> int:
        """The last indexed line that stands at or above one of the buffer, or 0."""
        after = bisect_right(self._unchanged, buffer_line, key=self.moved.__getitem__)
        return self._unchanged[after - 1] if after else 0

    def nearest_indexed_line(self, buffer_line: int) -> int:
        """A line that was typed counts as the one that it replaced, or else as the one above it."""
        above = self.unchanged_above(buffer_line)
        after = bisect_right(self._unchanged, above)
        below = self._unchanged[after] if after < len(self._unchanged) else len(self._indexed) + 1
        return min(above + buffer_line - self.moved.get(above, 0), below - 1)

    def replacement_of(self, line: int) -> range:
        """What was typed in the place of a changed line and of those changed with it."""
        after = bisect_left(self._unchanged, line)
        first = self.moved[self._unchanged[after - 1]] + 1 if after else 1
        return range(first, self.moved[self._unchanged[after]] if self._unchanged[after:] else len(self._buffer) + 1)

    def pasted_at(self, line: int) -> int | None:
        """Where a line went that was cut and pasted, which a diff shows as deleted."""
        text = "".join(self._indexed[line - 1 : line]).strip()
        typed = self._typed_by_text.get(text, [])
        return typed[0] if len(typed) == 1 and any(map(str.isalpha, text)) else None

    def buffer_line(self, line: int) -> int:
        """A changed line goes to the likest of those typed in its place, and a deleted one to where it was."""
        if found := self.moved.get(line) or self.pasted_at(line):
            return found
        typed, text = self.replacement_of(line), "".join(self._indexed[line - 1 : line])
        likest = max(typed, key=lambda each: Indel.normalized_similarity(self._buffer[each - 1], text), default=None)
        return likest or max(min(typed.start, len(self._buffer)), 1)

    @cached_property
    def _typed_by_text(self) -> dict[str, list[int]]:
        found, kept = defaultdict(list), set(self.moved.values())
        for number, text in enumerate(self._buffer, 1):
            if number not in kept:
                found[text.strip()].append(number)
        return found


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


class Buffer:
    """An indexed file as the editor has it."""

    def __init__(self, context: Context, file: File, text: str | None) -> None:
        self._db = context.db
        self.file = file
        self.lines = self.indexed = context.lines(file.id)
        if text is not None:
            self.lines = split_lines(mask_file(file.path, with_line_feeds(text.removeprefix("\ufeff"))))
        self.map = LineMap(self.indexed, self.lines)

    @cached_property
    def symbols(self) -> list[StoredSymbol]:
        return symbols_in_file(self._db, self.file.id)

    def name_range(self, symbol: StoredSymbol) -> NameRange | None:
        """None where its definition has been deleted, or has another name."""
        if line := self.map.moved.get(symbol.line):
            return NameRange.of(self.lines, line, symbol.column, symbol.name)
        was, pasted = "".join(self.indexed[symbol.line - 1 : symbol.line]), self.map.pasted_at(symbol.line)
        uses = [
            (Indel.normalized_similarity(self.lines[line - 1], was), line, use.start())
            for line in ([pasted] if pasted else self.map.replacement_of(symbol.line))
            for use in whole_words(symbol.name).finditer(self.lines[line - 1])
            if self._defines(symbol, was, use)
        ]
        return NameRange.of(self.lines, *max(uses)[1:], symbol.name) if uses else None

    def _defines(self, symbol: StoredSymbol, was: str, use: re.Match[str]) -> bool:
        """A definition is edited on one side of its name at a time. A call or a remark differs on both."""
        before, after = use.string[: use.start()], use.string[use.end() :]
        was_before, was_after = was[: symbol.column], was[symbol.column + len(symbol.name) :]
        language = language_of(self.file.path)
        if language and before.lstrip().startswith(language.comments):
            return False
        if not was_before.strip():
            return before == was_before or after == was_after
        return before.split()[-1:] == was_before.split()[-1:] or (after == was_after and bool(after.strip()))

    def symbol_around(self, line: int) -> StoredSymbol | None:
        """The innermost one. Loose statements are none, and neither is code that the index does not have."""
        symbols = [symbol for symbol in self.symbols if symbol.kind != "block"]
        if old := self.map.indexed_line(line):
            found = symbol_at(symbols, old)
            return found if found and self.name_range(found) else None
        places = ((place.line, symbol) for symbol in symbols if (place := self.name_range(symbol)))
        above = sorted((each for each in places if each[0] <= line), key=lambda each: -each[0])
        return next((symbol for named_at, symbol in above if self._holds_typed(symbol, named_at, line)), None)

    def is_new(self, line: int) -> bool:
        """Whether a line belongs to code that was typed, or whose definition was."""
        if old := self.map.indexed_line(line):
            found = symbol_at([symbol for symbol in self.symbols if symbol.kind != "block"], old)
            return bool(found and not self.name_range(found))
        return bool("".join(self.lines[line - 1 : line]).strip()) and not self.symbol_around(line)

    def _holds_typed(self, symbol: StoredSymbol, named_at: int, line: int) -> bool:
        """Unsaved text is not parsed, so its indentation tells where a function ends."""
        if line == named_at or symbol.kind in ("template", "section"):
            return line == named_at or self.map.nearest_indexed_line(line) <= symbol.end_line
        if symbol.kind in ("class", "field"):
            return False
        depth = _indent(self.lines[named_at - 1])
        body = (self.map.moved.get(old) for old in range(symbol.line + 1, symbol.end_line + 1))
        kept = [each for each in body if each and self.lines[each - 1].strip()]
        last = max((each for each in kept if _indent(self.lines[each - 1]) > depth), default=named_at)
        return not any(_indent(text) <= depth and _OPENING.match(text) for text in self.lines[last:line])


def open_buffer(context: Context, asked: BufferParameters) -> Buffer | None:
    """None for a file that is not indexed, which an editor may well have open."""
    file = file_at(context.db, asked.path)
    return Buffer(context, file, asked.text) if file else None
