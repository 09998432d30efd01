"""An answer as text. An operation renders rows and code once; a terminal paints them, and a tool gets them plain."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from codedossier.wording import counted

Style = Literal["plain", "heading", "place", "name", "faint", "good", "warning", "danger"]

DEFAULT_TOKEN_BUDGET = 4000
_CHARACTERS_PER_TOKEN = 4
_MAX_LINE_LENGTH = 400
# A repository's text must not move a terminal's cursor, nor pose as a row of the answer.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Span(NamedTuple):
    text: str
    style: Style = "plain"


class Row(NamedTuple):
    spans: tuple[Span, ...]


class Code(NamedTuple):
    lines: tuple[str, ...]
    language: str
    first_line: int


Text = Iterator[Row | Code]


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def row(*parts: str | Span) -> Row:
    """One line. With no parts, a blank one."""
    spans = (Span(part) if isinstance(part, str) else part for part in parts)
    return Row(tuple(Span(printable(text), style) for text, style in spans))


def heading(text: str) -> Row:
    return row(Span(text, "heading"))


def faint(text: str) -> Span:
    return Span(text, "faint")


def place(path: str, line: int) -> Span:
    return Span(f"{path}:{line}", "place")


def code(text: str, language: str, first_line: int) -> Code:
    lines = (printable(line) for line in text.split("\n"))
    shortened = (line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]}…" for line in lines)
    return Code(tuple(shortened), language, first_line)


def plain_lines(text: Iterable[Row | Code]) -> Iterator[str]:
    for block in text:
        if isinstance(block, Row):
            yield "".join(span.text for span in block.spans).rstrip()
        else:
            width = len(str(block.first_line + len(block.lines) - 1))
            for number, line in enumerate(block.lines, block.first_line):
                yield f"  {number:>{width}} │ {line}".rstrip()


def within_budget(lines: Iterable[str], tokens: int) -> str:
    kept, room, cut = [], tokens * _CHARACTERS_PER_TOKEN, 0
    for line in lines:
        room -= len(line) + 1
        if room >= 0:
            kept.append(line)
        else:
            cut += 1
    if cut:
        kept.append(f"[{counted(cut, 'more line')} cut to fit {tokens:,} tokens. Ask for less, or a larger budget.]")
    return "\n".join(kept)
