"""Telling a change that cannot alter what the code does: one to comments, docstrings, annotations or casts alone."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from codedossier.history.commits.messages import is_for_type_checker
from codedossier.history.compare.edits import Edit
from codedossier.history.compare.texts import Text
from codedossier.languages import language_of
from codedossier.languages.language import Language
from codedossier.syntax.behaviour import Behaviour

# A regular expression may take long over a minified line.
_MAX_LINE_LENGTH = 400
# What a line stands in mostly opens no further above it, and a file may have thousands.
_NEARBY_LINES = 100
# Brackets and commas come and go with casts and with wrapping.
_TOKEN = re.compile(r"\w+|[^\w\s(),;]")
_LITERAL_OR_TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|\w+|[^\w\s(),;.]""")


class Side(NamedTuple):
    """A definition or a whole file, before or after a commit."""

    text: Text
    start: int
    end: int
    # Those that the other side does not have.
    changed_rows: Sequence[int]


def is_cosmetic(old: Side, new: Side, edit: Edit | None, subject: str) -> bool:
    """`edit` is given if both sides lie in it. Raises Unreadable."""
    if not (language := _language(old, new)):
        return False
    # To please a type checker, people also use another alias or split an assignment.
    is_for_checker = bool(language.type_start) and is_for_type_checker(subject)
    if not is_for_checker and (_has_own_code(language, new, old) or _has_own_code(language, old, new)):
        return False
    if not language.type_start and not (_touches_comment(language, old) or _touches_comment(language, new)):
        return False
    before, after = _behaviours(old, new, edit)
    old_lines, new_lines = before.lines[old.start : old.end], after.lines[new.start : new.end]
    if _have_same_code(old_lines, new_lines) and _depths(before, old) == _depths(after, new):
        return True
    return is_for_checker and _differ_in_names_alone(old_lines, new_lines, language.keywords)


def is_regrouped(old: Side, new: Side, edit: Edit | None) -> bool:
    """Whether a change of whitespace alone took a statement into a block, or out of one. Raises Unreadable."""
    language = _language(old, new)
    if not language or not language.indents_blocks:
        return False
    old_margins, margins = _margins(old), _margins(new)
    if old_margins == margins or _levels(old_margins) == _levels(margins):
        return False
    before, after = _behaviours(old, new, edit)
    return _depths(before, old) != _depths(after, new)


def _language(old: Side, new: Side) -> Language | None:
    languages = language_of(old.text.blob.path), language_of(new.text.blob.path)
    return languages[1] if all(each and not each.is_template for each in languages) else None


def _behaviours(old: Side, new: Side, edit: Edit | None) -> tuple[Behaviour, Behaviour]:
    cuts = edit.cuts if edit else []
    before = old.text.behaviour_outside(tuple((cut.old_start, cut.size) for cut in cuts))
    after = new.text.behaviour_outside(tuple((cut.new_start, cut.size) for cut in cuts))
    return before, after


def _has_own_code(language: Language, side: Side, other: Side) -> bool:
    """Whether a line that is plainly code has something that the other side's changes lack. It spares most parses."""
    lines = side.text.lines
    others = "\n".join(map(other.text.lines.__getitem__, other.changed_rows))
    known: set[str] = set()
    is_type = _is_type_declaration(language, side)
    doubt = _start_of_doubt(language, with_types=not is_type)
    # The last row that was found to lie in a comment.
    commented: int | None = None
    for row in side.changed_rows:
        if commented is not None and not _closes_comment(language, "\n".join(lines[commented:row])):
            commented = row
            continue
        code = doubt.split(lines[row], maxsplit=1)[0] if len(lines[row]) <= _MAX_LINE_LENGTH else ""
        tokens, commented = set(_TOKEN.findall(code)) - known, None
        # The first line mostly settles it, and a search is quicker than splitting all that the other side changed.
        if tokens and not known and all(token in others for token in tokens):
            known = set(_TOKEN.findall(others))
        if not tokens <= known:
            if not _is_in_comment(language, side, row):
                return True
            commented = row
    return False


def _closes_comment(language: Language, text: str) -> bool:
    return any(closer in text for _, closer in language.block_comments)


def _touches_comment(language: Language, side: Side) -> bool:
    """Whether a changed line may have one, or lie in one."""
    doubt, rows = _start_of_doubt(language, with_types=False), set(side.changed_rows)
    if any(doubt.search(side.text.lines[row]) for row in rows):
        return True
    return any(_is_in_comment(language, side, row) for row in rows if row - 1 not in rows)


def _is_type_declaration(language: Language, side: Side) -> bool:
    """Whether all its changes lie in one."""
    if not language.type_declarations or not side.changed_rows:
        return False
    lines, first, last = side.text.lines, side.changed_rows[0], side.changed_rows[-1]

    def is_top_level(row: int) -> bool:
        return lines[row][:1].isalpha() or lines[row][:1] == "@"

    row = next(filter(is_top_level, range(first, max(first - _NEARBY_LINES, -1), -1)), None)
    if row is None or not lines[row].startswith(language.type_declarations):
        return False
    return not any(map(is_top_level, range(first + 1, last + 1)))


@cache
def _start_of_doubt(language: Language, *, with_types: bool) -> re.Pattern[str]:
    """Finds where a comment or a type may start."""
    openers = *language.comments, *(opener for opener, _ in language.block_comments)
    starts = [*(re.escape(opener.strip()) for opener in openers), language.type_start if with_types else ""]
    return re.compile("|".join(filter(None, starts)), re.VERBOSE)


def _is_in_comment(language: Language, side: Side, row: int) -> bool:
    nearby = "\n".join(side.text.lines[max(row - _NEARBY_LINES, side.start) : row])
    for opener, closer in language.block_comments:
        if opener != closer and closer in nearby:
            before = nearby
        elif opener in nearby or side.text.has(opener):
            before = "\n".join(side.text.lines[side.start : row])
        else:
            continue
        if before.count(opener) % 2 if opener == closer else _opening(opener).search(before, before.rfind(closer) + 1):
            return True
    return False


@cache
def _opening(opener: str) -> re.Pattern[str]:
    """The end of a string such as `"/api/*"` opens nothing."""
    return re.compile(rf"""{re.escape(opener)}(?:(?!["'`])|(?<![\w/"'`]{re.escape(opener)}))""")


def _margins(side: Side) -> list[int]:
    return [len(line) - len(code) for line in side.text.lines[side.start : side.end] if (code := line.lstrip())]


def _differ_in_names_alone(old_lines: list[str], new_lines: list[str], keywords: frozenset[str]) -> bool:
    """Whether the lines that differ have the same keywords, operators, numbers and strings."""

    def fixed_tokens(lines: Counter[str]) -> set[str]:
        tokens = _LITERAL_OR_TOKEN.findall("\n".join(lines))
        return {token for token in tokens if token in keywords or not token.isidentifier()}

    old, new = Counter(old_lines), Counter(new_lines)
    before, after = (
        Counter(" ".join(_LITERAL_OR_TOKEN.findall(line)) for line in lines.elements())
        for lines in (old - new, new - old)
    )
    return fixed_tokens(before - after) == fixed_tokens(after - before)


def _have_same_code(old_lines: list[str], new_lines: list[str]) -> bool:
    old, new = ("".join(lines).encode().translate(None, b" \t") for lines in (old_lines, new_lines))
    return old == new


def _depths(found: Behaviour, side: Side) -> list[int]:
    """Of its statements, where indentation has a meaning."""
    return _levels([column for row, column in sorted(found.margins.items()) if side.start <= row < side.end])


def _levels(margins: list[int]) -> list[int]:
    """How deep each is, whatever the width of a level."""
    levels, open_margins = [], list[int]()
    for margin in margins:
        while open_margins and open_margins[-1] >= margin:
            open_margins.pop()
        levels.append(len(open_margins))
        open_margins.append(margin)
    return levels
