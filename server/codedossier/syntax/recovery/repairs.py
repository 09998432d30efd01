"""Guesses at what would make a half-typed file parse, the likeliest first."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from tree_sitter import Node

from codedossier.languages.language import Language, blank
from codedossier.syntax.recovery.brackets import END, Bracket, Brackets, margin_of

# The new text of some lines, by row.
Repair = dict[int, bytes]

# A line that ends in an operator, or has a keyword that needs a body.
_BREAKS_OFF = re.compile(
    rb"(?:[-+.=&|%!]|\S[ ][*/<>?]|::|\b(?:and|or|not|new|in))$"
    rb"|^\s*+(?:\w+ )?(?:if|elif|unless|for|while|with|match|switch|def|fn|func|function|class|void)\b(?:.*\w)?$"
)
_MOST_SUSPECTS = 4
_LONGEST_TYPED = 200


@cache
def _lexer(language: Language) -> re.Pattern[bytes]:
    assert language.delimiters
    comments = (
        r"/\*.*?(?:\*/|\Z)" if marker == "/*" else rf"{re.escape(marker)}[^\n]*" for marker in language.comments
    )
    literals = "|".join(language.delimiters.literals)
    return re.compile(
        rf"""(?P<comment>{"|".join(comments)})|{literals}|(?P<quote>(?:"|(?<!\w\w)')[^\n]*)""".encode(), re.DOTALL
    )


class Skeleton:
    """A file's lines, and the same without comments and with zeros for strings."""

    def __init__(self, language: Language, source: bytes) -> None:
        assert language.delimiters
        self._delimiters = language.delimiters
        self._source, self._lines = source, source.split(b"\n")
        # Where a string or comment starts that seems to have no end of its own.
        self._runaways: list[int] = []
        self._code = [line.rstrip() for line in _lexer(language).sub(self._hide, source).split(b"\n")]

    def _hide(self, found: re.Match[bytes]) -> bytes:
        text, is_comment = found[0], found.lastgroup == "comment"
        if len(self._runaways) < _MOST_SUSPECTS and (found.lastgroup == "quote" or self._runs_away(found)):
            self._runaways.append(found.start())
        if is_comment:
            return blank(text)
        first, line_feed, rest = text.partition(b"\n")
        code = found["code"] if found.lastgroup == "code" else b""
        hidden, last = blank(rest), rest.rpartition(b"\n")[2]
        # Code may go on after the string, and its line has the margin that it is written with.
        if last.strip() and found.lastgroup != "code" and margin_of(last) >= self._margin_at(found.start()):
            hidden = hidden[: -len(last.lstrip())] + b"0" * len(last.lstrip())
        return code.rjust(len(first), b"0") + line_feed + hidden

    def _margin_at(self, byte: int) -> int:
        return margin_of(self._source[self._source.rfind(b"\n", 0, byte) + 1 : byte + 1])

    def _runs_away(self, found: re.Match[bytes]) -> bool:
        """It ends with the file, or at what is the start of the next one."""
        text, after = found[0], self._source[found.end() : found.end() + 200]
        if b"\n" not in text or found.lastgroup == "code":
            return False
        if found.lastgroup == "comment":
            return not text.endswith(b"*/") or b"\n" in text[: text.rfind(b"/*")]
        margin = self._margin_at(found.start())
        has_left_its_block = any(margin_of(line) < margin for line in text.split(b"\n")[1:] if line.strip())
        ends_well = after and re.match(rb"[ \t]*(?:[)\]},;.%+#]|\n\s*(?:\n|[)\]}]|\Z))", after)
        return not after or (not ends_well and (has_left_its_block or not after.startswith(b"\n")))

    def repaired(self, repair: Repair) -> bytes:
        return b"\n".join(repair.get(row, line) for row, line in enumerate(self._lines))

    def is_half_typed(self, repair: Repair) -> bool:
        """Whether it mends only lines that no valid code would have."""
        return all(self._breaks_off(row) for row in repair)

    def _breaks_off(self, row: int) -> bool:
        code = self._code[row]
        return len(code) < _LONGEST_TYPED and bool(_BREAKS_OFF.search(code)) and not self._has_body(row)

    def _blanked(self, row: int) -> Repair:
        return {row: blank(self._lines[row])}

    def _extended(self, row: int, more: bytes) -> Repair:
        line, end = self._lines[row], len(self._code[row])
        return {row: line[:end] + more + line[end:]}

    def _next_row(self, row: int, step: int = 1) -> int | None:
        rows = range(row + step, len(self._code) if step > 0 else -1, step)
        return next((other for other in rows if self._code[other]), None)

    def _has_body(self, row: int) -> bool:
        below = self._next_row(row)
        return below is not None and margin_of(self._code[below]) > margin_of(self._code[row])

    def closing_repairs(self) -> Iterator[Repair]:
        """For strings, comments, brackets and blocks."""
        for start in self._runaways[:1]:
            yield from self._for_runaway(start)
        brackets = Brackets(self._code, self._delimiters.block_keywords)
        groups = [list(group) for _, group in groupby(brackets.unclosed(), key=lambda each: each.last_row)]
        for group in groups[:_MOST_SUSPECTS] if brackets.lacks_a_brace() else ():
            yield from self._as_header(group[0].row, b"".join(each.closer for each in group))
        if len(groups) > 1:
            yield {row: line for group in groups for row, line in next(self._for_unclosed(group)).items()}
        for group in groups[:_MOST_SUSPECTS]:
            yield from self._for_unclosed(group)
        for stray in brackets.stray():
            yield from self._for_stray(stray)
        for start in self._runaways[1:]:
            yield from self._for_runaway(start)

    def _for_runaway(self, start: int) -> Iterator[Repair]:
        row, column = self._source.count(b"\n", 0, start), start - self._source.rfind(b"\n", 0, start) - 1
        line = self._lines[row]
        if line[:column].strip() and self._has_body(row):
            yield {row: line[:column] + b"0"}
        yield self._blanked(row)

    def _for_unclosed(self, brackets: list[Bracket]) -> Iterator[Repair]:
        row, last_row = brackets[0].row, brackets[0].last_row
        closers = b"".join(b";end" if each.closer == END else each.closer for each in brackets)
        is_block = brackets[0].closer == END or self._code[row].endswith(b"{")
        if row == last_row and all(each.row == row for each in brackets):
            yield self._blanked(row)
        elif not is_block and not self._code[row].endswith((b"(", b"[", b",")):
            own = b"".join(each.closer for each in brackets if each.row == row and each.closer != END)
            yield from self._as_header(row, own)
        yield self._extended(last_row, closers)
        if " {" in self._delimiters.block_starts:
            yield self._extended(last_row, closers + b";")
        if row != last_row:
            yield self._extended(row, brackets[0].closer)
            yield from self._as_header(row, brackets[0].closer)
            yield self._blanked(row)

    def _as_header(self, row: int, closers: bytes) -> Iterator[Repair]:
        """The header of a function that is being edited keeps its body from becoming that of the one above."""
        kept = self._lines[row][: len(self._code[row].rstrip(b" ,{:"))]
        for start in self._delimiters.block_starts:
            yield {row: kept + closers + start.encode()}

    def _for_stray(self, stray: Bracket) -> Iterator[Repair]:
        line, end = self._lines[stray.row], stray.column + len(stray.closer)
        if stray.column == stray.margin:
            rows = range(stray.row - 1, -1, -1)
            header = next((row for row in rows if self._code[row] and margin_of(self._code[row]) <= stray.margin), 0)
            if self._has_body(header):
                yield from self._as_header(header, b"")
        yield {stray.row: line[: stray.column] + blank(stray.closer) + line[end:]}
        yield self._blanked(stray.row)

    def line_repairs(self, errors: list[Node]) -> Iterator[Repair]:
        """For a statement that breaks off, where all brackets match."""
        for row in dict.fromkeys(self._suspect_rows(errors)):
            if row is not None and row < len(self._code) and self._code[row]:
                if self._has_body(row):
                    yield from self._as_header(row, b"")
                yield self._blanked(row)

    def _suspect_rows(self, errors: list[Node]) -> Iterator[int | None]:
        edges = [point[0] for error in errors for point in (error.start_point, error.end_point)]
        broken_off = filter(self._breaks_off, range(len(self._code)))
        yield from sorted(broken_off, key=lambda row: min(abs(row - edge) for edge in edges))[:2]
        for error in sorted(errors, key=lambda each: each.end_byte - each.start_byte):
            first, last = error.start_point[0], error.end_point[0]
            yield from (first, self._next_row(min(first, len(self._code)), -1), last)
            # The parser takes up again after each token that it has skipped.
            yield from [each.start_point[0] for each in error.children if not each.is_named][:-4:-1]
