"""Which bracket or block was left open. Counting tells that one was, and indentation tells which."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
END = b"end"
_MOST_HEADER_LINES = 12
_MOST_RECONSIDERED = 20
# These stand at the margin of the block that they are in.
_MIDDLE = re.compile(rb"(?:else|elsif|when|in|rescue|ensure)\b|(?:case\b.*|default):|(?:private|protected)$")


@dataclass
class Bracket:
    closer: bytes
    row: int
    column: int
    # That of the statement that it is in.
    margin: int
    # The last row with code before the indentation went back to the margin.
    last_row: int = 0


def margin_of(line: bytes) -> int:
    return len(line) - len(line.lstrip())


class Brackets:
    def __init__(self, lines: list[bytes], block_keywords: str) -> None:
        """`lines` have neither comments nor strings, and no space at their ends."""
        keywords = rf"|(?P<opens>{block_keywords})|(?<![\w.:@$])end\b(?![:?])" if block_keywords else ""
        token = re.compile(rf"[()\[\]{{}}]{keywords}".encode())
        self._lines = lines
        self._tokens = {row: list(token.finditer(line)) for row, line in enumerate(lines) if line}
        # By closer: how many more were opened than closed.
        self._surplus: Counter[bytes] = Counter()
        for found in (found for tokens in self._tokens.values() for found in tokens):
            self._surplus.update({closer: 1} if (closer := _closer_for(found)) else {found[0]: -1})
        self._open: list[Bracket] = []
        self._left_open: list[Bracket] = []
        self._stray: list[Bracket] = []
        if any(self._surplus.values()):
            self._read()

    def unclosed(self) -> list[Bracket]:
        """In the order in which they should have been closed."""
        return [each for each in self._left_open if self._surplus[each.closer] > 0]

    def lacks_a_brace(self) -> bool:
        return self._surplus[b"}"] < 0

    def stray(self) -> Iterator[Bracket]:
        return (each for each in self._stray if self._surplus[each.closer] < 0)

    def _read(self) -> None:
        rows = list(self._tokens)
        for position, row in enumerate(rows):
            line, tokens = self._lines[row], self._tokens[row]
            margin = margin_of(line)
            leads = bool(tokens) and tokens[0].start() == margin and not _closer_for(tokens[0])
            self._leave(margin + bool(leads or _MIDDLE.match(line, margin)), rows[position - 1])
            for found in tokens:
                if closer := _closer_for(found):
                    self._open.append(Bracket(closer, row, found.start(), margin))
                else:
                    bracket = Bracket(found[0], row, found.start(), margin)
                    margin = min(margin, self._close(bracket, leads and found is tokens[0]))
            if self._open and self._open[-1].row == row and line.endswith(b"{"):
                self._open[-1].margin = self._header_margin(rows, position, margin)
        self._leave(0, rows[-1])

    def _header_margin(self, rows: list[int], position: int, margin: int) -> int:
        """The last line of a wrapped header is indented as far as its body, or further."""
        body_margin = margin_of(self._lines[rows[min(position + 1, len(rows) - 1)]])
        for row in reversed(rows[max(position - _MOST_HEADER_LINES, 0) : position]) if body_margin <= margin else ():
            if self._lines[row].endswith((b"{", b"}", b":", b";")):
                break
            if margin_of(self._lines[row]) < body_margin:
                return margin_of(self._lines[row])
        return margin

    def _leave(self, margin: int, last_row: int) -> None:
        while self._open and self._open[-1].margin >= margin:
            self._open[-1].last_row = last_row
            self._left_open.append(self._open.pop())

    def _close(self, found: Bracket, leads: bool) -> int:
        """Returns the margin of what it closes."""
        top = self._open[-1] if self._open and self._open[-1].closer == found.closer else None
        is_deeper = leads and top is not None and top.margin < found.margin
        if top and not is_deeper:
            return self._open.pop().margin
        # What seemed left open was only indented in another way.
        latest = range(len(self._left_open))[-_MOST_RECONSIDERED:]
        given_up = [at for at in latest if self._left_open[at].closer == found.closer]
        aligned = [at for at in given_up if self._left_open[at].margin == found.margin]
        if closed := (aligned if top else aligned or given_up):
            del self._left_open[closed[-1]]
        elif top and self._surplus[found.closer] >= 0:
            return self._open.pop().margin
        elif len(self._open) > 1 and self._open[-2].closer == found.closer and self._surplus[self._open[-1].closer] > 0:
            self._open[-1].last_row = found.row
            self._left_open.append(self._open.pop())
            return self._open.pop().margin
        else:
            self._stray.append(found)
        return found.margin


def _closer_for(token: re.Match[bytes]) -> bytes | None:
    return END if token.lastgroup == "opens" else _CLOSERS.get(token[0])
