"""An answer as text. An operation renders rows and code once; a terminal paints them, and a tool gets them plain."""

import math
import re
import textwrap
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from codedossier.wording import counted

Style = Literal["plain", "heading", "place", "name", "faint", "good", "warning", "danger"]

DEFAULT_TOKEN_BUDGET = 4000
LEAST_TOKEN_BUDGET = 100
# Of UTF-8, which makes it hold for other scripts too. Prose has about four, but paths and line numbers have fewer.
_BYTES_PER_TOKEN = 3.5
_MAX_LINE_LENGTH = 400
# A repository's text must not move a terminal's cursor, nor pose as a row of the answer.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Span(NamedTuple):
    text: str
    style: Style = "plain"


class Row(NamedTuple):
    spans: tuple[Span, ...]


class Code(NamedTuple):
    # By line number. There may be gaps.
    lines: dict[int, str]
    language: str

    def gutters(self) -> Iterator[str]:
        """What stands before each line. A dotted bar follows a gap."""
        width, previous = len(str(max(self.lines, default=0))), None
        for number in self.lines:
            yield f"   {number:>{width}} {'│' if previous in (None, number - 1) else '┆'} "
            previous = number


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


def listed_places(paths: Iterable[str]) -> list[Span]:
    return [span for path in paths for span in (Span(", "), Span(path, "place"))][1:]


def numbered_code(lines: Mapping[int, str], language: str) -> Code:
    """Takes away the indentation that all the lines share."""
    shown = textwrap.dedent("\n".join(map(printable, lines.values()))).split("\n")
    shortened = (line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]}…" for line in shown)
    return Code(dict(zip(lines, shortened, strict=False)), language)


def plain_lines(text: Iterable[Row | Code]) -> Iterator[str]:
    for block in text:
        if isinstance(block, Row):
            yield "".join(span.text for span in block.spans).rstrip()
        else:
            yield from (
                f"{gutter}{line}".rstrip() for gutter, line in zip(block.gutters(), block.lines.values(), strict=True)
            )


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode(errors="replace")) + 1 for line in lines)


def tokens_in(text: Iterable[Row | Code]) -> float:
    return _size(plain_lines(text)) / _BYTES_PER_TOKEN


def _first_within(lines: Sequence[str], room: float) -> Sequence[str]:
    return lines[: bisect_right(list(accumulate(_size([line]) for line in lines)), room)]


def within_budget(text: Iterable[Row | Code], tokens: int, notes: Iterable[Row | Code] = ()) -> str:
    """Cuts the end off the text. The notes are an answer's blind spots, so they are kept."""
    lines, ending, room = list(plain_lines(text)), list(plain_lines(notes)), tokens * _BYTES_PER_TOKEN
    if (size := _size([*lines, *ending])) <= room:
        return "\n".join([*lines, *ending])

    def notice(cut: int) -> str:
        advice = f"Ask for less, or set `budget` to {math.ceil(size / _BYTES_PER_TOKEN)} for all of it"
        return f"[{counted(cut, 'more line')} cut to fit {tokens:,} tokens. {advice}.]"

    total = len(lines) + len(ending)
    kept_ending = _first_within(ending, room / 2)
    kept = _first_within(lines, room - _size([notice(total), *kept_ending]))
    return "\n".join([*kept, notice(total - len(kept) - len(kept_ending)), *kept_ending])


def section(title: str, entries: Sequence[object], limit: int | None) -> Text:
    if entries:
        yield row()
        is_cut = limit is not None and len(entries) > limit
        yield row(Span(title, "heading"), faint(f"  {limit} of {len(entries):,}" if is_cut else ""))
