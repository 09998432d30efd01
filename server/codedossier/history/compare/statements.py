"""Finding by their layout the runs of statements that a commit left alone, at every depth of a file.

A statement starts after a blank line, or after a whole statement at the same margin. Two such starts with no shallower
line between them are siblings, so the text parses the same without what lies between. A string or odd indentation can
mislead that, so the cuts are only a guess, which the parser has to confirm.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from codedossier.history.compare.diff import Diff, Run
from codedossier.languages.language import Language
from codedossier.syntax.source import indentation, previous_written_row

# Fewer lines are parsed as quickly as they are cut.
_LEAST_LINES = 4
# These go on with the statement above them.
_CONTINUATIONS = r"(?:end|else|elif|elsif|when|case|default|catch|except|rescue|ensure|finally|where)\b"
_CLOSERS = "end", "}", ")", "]"
_MAX_OUTDENTED_LINES = 40
_WHOLE_STATEMENT = r"""(?:\w.*[\w)\]};'"]|\}(?:\)?;)?)"""
_DECORATOR = re.compile(r"@[\w.]+(?:\(|$)|#?\[\w.*\]$")
# Not that of a call on one line, nor that of a test, whose title follows.
_DECLARED_NAME = re.compile(r"""(?:\w++ )*+([\w$]++)\??(?=.*(?::|[(<,{]$))[(<](?!['"`])""")


class _Patterns(NamedTuple):
    """A match of a start ends where that statement's line begins."""

    first_start: re.Pattern[str]
    last_start: re.Pattern[str]
    shallower_line: re.Pattern[str]


def _start_pattern(comments: tuple[str, ...], margin: str, same_margin: str) -> str:
    """Matches the line above a statement. `margin` is met first, so `same_margin` may refer back to it."""
    comment = "(?:" + "|".join(map(re.escape, comments)) + ")"
    opening = rf"(?={margin}(?!{_CONTINUATIONS})(?:[\w@]|{comment}))"
    after_statement = rf"{same_margin}{_WHOLE_STATEMENT}\n"
    among_comments = rf"{same_margin}{comment}.*+\n(?={same_margin}{comment})"
    # Code that is commented out may stand at any margin, so the code below a comment has to agree.
    agrees = rf"(?=(?:[ \t]*+(?:{comment}.*+|\*.*+)?\n)*+(?:{same_margin}(?!{_CONTINUATIONS})\S|\Z))"
    return rf"\n(?=.*+\n{opening})(?:[ \t]*+\n|{after_statement}|{among_comments}){agrees}"


@lru_cache(256)
def _patterns(comments: tuple[str, ...], margin: str) -> _Patterns:
    return _Patterns(
        re.compile(_start_pattern(comments, r"(?P<margin>[ \t]*+)", "(?P=margin)")),
        re.compile("(?s:.*)" + _start_pattern(comments, margin, margin)),
        re.compile(rf"\n[ \t]{{0,{len(margin) - 1}}}+\S" if margin else "(?!)"),
    )


def guess_cuts(language: Language, old: list[str], new: list[str], diff: Diff) -> list[Run]:
    """In order, and none inside another."""
    cuts = []
    for old_start, start, size in _equal_runs(old, new, diff):
        if size > _LEAST_LINES:
            text = "\n".join(new[start : start + size]) + "\n"
            runs = _sibling_runs(language, text, partial(_is_uncuttable, language, new, start))
            cuts += [Run(old_start + row, start + row, length) for row, length in runs if length >= _LEAST_LINES]
    return cuts


def _equal_runs(old: list[str], new: list[str], diff: Diff) -> Iterator[Run]:
    """Those that the diff kept, less the lines that differ in whitespace."""
    for old_start, start, size in diff.kept_runs(len(new)):
        before, after = old[old_start : old_start + size], new[start : start + size]
        first = 0
        for end in (*(compress(count(), map(ne, before, after)) if before != after else ()), size):
            yield Run(old_start + first, start + first, end - first)
            first = end + 1


def _sibling_runs(language: Language, text: str, is_uncuttable: Callable[[int], bool]) -> Iterator[tuple[int, int]]:
    """The first row and the size of each. A run ends at the last start of its block, and the next lies inside that."""
    quotes = [opener for opener, closer in language.block_comments if opener == closer]
    first_start = _patterns(language.comments, "").first_start
    offset = row = 0
    while found := first_start.search(text, max(offset - 1, 0)):
        offset, row, margin = found.end(), row + text.count("\n", offset, found.end()), found["margin"]
        if is_uncuttable(row):
            continue
        _, last_start, shallower_line = _patterns(language.comments, margin)
        shallower = shallower_line.search(text, offset) if margin else None
        limit = shallower.start() + 1 if shallower else len(text)
        while last := last_start.match(text, offset - 1, limit):
            end, size = last.end(), text.count("\n", offset, last.end())
            if unpaired := [text.find(quote, offset) for quote in quotes if text.count(quote, offset, end) % 2]:
                limit = min(unpaired)
            elif is_uncuttable(row + size):
                limit = end
            else:
                yield row, size
                offset, row = end, row + size
                break


def _is_uncuttable(language: Language, lines: list[str], start: int, offset: int) -> bool:
    row = start + offset
    margin = indentation(lines[row])
    if _follows_decorator(language, lines, row) or (not language.indents_blocks and _is_outdented(lines, row, margin)):
        return True
    # Where types are only checked, a function and the signatures above it are one definition.
    name = language.type_start and _first_name(lines, range(row, len(lines)), margin)
    return bool(name) and name == _first_name(lines, range(row - 1, -1, -1), margin)


def _follows_decorator(language: Language, lines: list[str], row: int) -> bool:
    """Blank lines and comments may stand between a definition's decorators."""
    for above in range(row - 1, -1, -1):
        line = lines[above].strip()
        if _DECORATOR.match(line):
            return True
        if line and not line.startswith(language.comments):
            break
    return False


def _is_outdented(lines: list[str], row: int, margin: int) -> bool:
    """Whether no line has closed the deeper block above it, as for a label, or for a string's text at the left edge."""
    for _ in range(1 if margin else _MAX_OUTDENTED_LINES):
        above = previous_written_row(lines, row)
        # The end of a comment stands a column further in than its start.
        if above < 0 or lines[above].endswith("*/"):
            break
        if indentation(lines[above]) > margin:
            return not lines[row].lstrip().startswith(_CLOSERS)
        row = above
    return False


def _first_name(lines: list[str], rows: range, margin: int) -> str | None:
    """What the first of these rows that starts a statement at this margin may declare."""
    for row in rows:
        if lines[row][margin : margin + 1].isidentifier():
            return found[1] if (found := _DECLARED_NAME.match(lines[row], margin)) else None
    return None
