"""What one commit did to one file, and where each definition stood before it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec import Struct

from codedossier.history.compare.diff import NOWHERE, Positions, Run, count_edits, squeeze
from codedossier.history.compare.landmarks import find_cuts
from codedossier.history.compare.matching import Outline, could_be_renamed, family, likeness, pair_definitions
from codedossier.history.compare.statements import guess_cuts
from codedossier.history.compare.texts import Text, Unreadable, words
from codedossier.languages import language_of
from codedossier.model import Definition, Kind
from codedossier.syntax.source import indentation, previous_written_row

T = TypeVar("T")

_WORD_CHARACTER = re.compile(r"[\w?!]")


class Span(Struct, frozen=True, gc=False):
    """A definition in one version of a file. Rows count from 0, and `end` is the first row after it."""

    name: str
    family: Kind
    start: int
    name_row: int
    end: int

    def shifted(self, rows: int) -> "Span":
        return Span(self.name, self.family, self.start + rows, self.name_row + rows, self.end + rows)


def span_of(definition: Definition) -> Span:
    first, name_line, last = definition.start_line, definition.line, definition.end_line
    return Span(definition.name, family(definition.kind), first - 1, name_line - 1, last)


class Predecessor(NamedTuple):
    """A definition as it was before a commit, and how the commit changed it."""

    text: Text
    span: Span
    is_same: bool
    added: int = 0
    deleted: int = 0


def compare(old: Text, old_span: Span, new: Text, span: Span) -> Predecessor:
    before, after = old.lines[old_span.start : old_span.end], new.lines[span.start : span.end]
    if before == after:
        return Predecessor(old, old_span, True)
    return Predecessor(old, old_span, False, *count_edits(before, after))


class Edit:
    def __init__(self, old: Text, new: Text) -> None:
        self.old = old
        self.new = new
        self.diff = old.diff_to(new)

    @cached_property
    def sources(self) -> Positions:
        """For each new row, the old row that it was."""
        return self.diff.sources(len(self.new.lines))

    @cached_property
    def removed_rows(self) -> dict[str, list[int]]:
        """Where each line that the commit removed stood, by its squeezed text."""
        rows = defaultdict(list)
        for row, line in self.diff.removed.items():
            rows[line].append(row)
        return dict(rows)

    @cached_property
    def lost_definitions(self) -> list[tuple[Definition, float]]:
        """Those whose name the new text no longer has, each with its likeness to what took its place, if anything."""
        successors = {old: self.new_definitions[new] for new, old in self._pairs.items()}
        lost = []
        for position, definition in enumerate(self._old_definitions):
            if not (successor := successors.get(position)):
                lost.append((definition, 0.0))
            elif successor.name != definition.name:
                lost.append((definition, likeness(self.old.words_of(definition), self.new.words_of(successor))))
        return lost

    @cached_property
    def edited_functions(self) -> list[tuple[Definition, Definition]]:
        """Each function whose lines the commit changed, before and after."""
        pairs = ((self._old_definitions[old], self.new_definitions[new]) for new, old in sorted(self._pairs.items()))
        return [
            (old, new)
            for old, new in pairs
            if old.kind in ("function", "method") and self.old.lines_of(old) != self.new.lines_of(new)
        ]

    @cached_property
    def added_text(self) -> str:
        return "\n".join(self.diff.added.values())

    @cached_property
    def _pairs(self) -> dict[int, int]:
        return pair_definitions(Outline(self.old, self._old_definitions), Outline(self.new, self.new_definitions))

    @cached_property
    def cuts(self) -> list[Run]:
        """Unchanged lines without which both texts parse the same. Parsing is most of what history costs."""
        language = language_of(self.new.blob.path)
        # A grammar that comes with ways to mend a text is one that reads sound code without an error.
        if language and language.delimiters and not language.markup and language is language_of(self.old.blob.path):
            cuts = guess_cuts(language, self.old.lines, self.new.lines, self.diff)
            if cuts and self.old.is_sound_outside([(cut.old_start, cut.size) for cut in cuts]):
                return cuts
        return find_cuts(self.old.lines, self.new.lines, self.sources, self.new.landmarks)

    @cached_property
    def _old_definitions(self) -> list[Definition]:
        return self.old.definitions_outside([(cut.old_start, cut.size) for cut in self.cuts])

    @cached_property
    def new_definitions(self) -> list[Definition]:
        return self.new.definitions_outside([(cut.new_start, cut.size) for cut in self.cuts])

    def split_untouched(self, spans: list[tuple[T, Span]]) -> tuple[list[tuple[T, Span]], list[tuple[T, Span]]]:
        """Those that the commit plainly left alone, at their old rows, and the others."""
        lines, passed, others = self.new.lines, [], []
        # Between one hunk and the next: the first row to have the same line before it, the last to have the same
        # line after it, and how far the rows have moved.
        firsts, lasts, shifts = [0], [], [0]
        for old_start, start, old_lines, new_lines in self.diff.hunks:
            end = start + len(new_lines)
            lasts.append(previous_written_row(lines, start))
            firsts.append(end + 1)
            shifts.append(old_start + len(old_lines) - end)
        lasts.append(len(lines))
        for each in spans:
            tag, span = each
            gap = bisect_right(firsts, span.start) - 1
            if span.end <= lasts[gap]:
                passed.append((tag, span.shifted(shifts[gap])) if shifts[gap] else each)
            elif old_span := self._find_untouched(span):
                passed.append((tag, old_span))
            else:
                others.append(each)
        return passed, others

    def find(self, span: Span) -> Predecessor | None:
        """Parses only where the lines themselves leave a doubt. Raises Unreadable."""
        name_line = self.new.lines[span.name_row]
        old_row = self.sources.item(span.name_row)
        if old_row == NOWHERE:
            if name_line in self.old.lines and not self._is_wholly_new(span):
                return self._find_by_pairing(span)
            return self._find_under_edited_heading(span) or self._find_under_new_heading(span)
        if self.new.lines.count(name_line) > 1:
            return self._find_among_namesakes(span, old_row) or self._find_by_pairing(span)
        if old_span := self._span_if_edited_inside(span, old_row):
            removed = self.diff.removed_between(old_span.start, old_span.end)
            edits = self.diff.count_edits(removed, self.diff.added_between(span.start, span.end))
            return Predecessor(self.old, old_span, False, *edits)
        with suppress(Unreadable):
            if (position := _position_of(self._old_definitions, span, old_row)) is not None:
                return compare(self.old, span_of(self._old_definitions[position]), self.new, span)
        # The old text is broken, and only the lines can tell.
        kept = [row for row in self.sources[span.start : span.end].tolist() if row != NOWHERE]
        return compare(self.old, Span(span.name, span.family, kept[0], old_row, kept[-1] + 1), self.new, span)

    def _is_wholly_new(self, span: Span) -> bool:
        """Then it is none of the definitions that stood under the same heading, which all stand there still."""
        lines = squeeze(self.new.lines[span.start : span.end])
        is_all_added = len(self.diff.added_between(span.start, span.end)) == sum(map(bool, lines))
        return is_all_added and lines[span.name_row - span.start] not in self.removed_rows

    def _find_among_namesakes(self, span: Span, old_row: int) -> Predecessor | None:
        """Lines that occur several times are aligned rightly if the commit touched none of them, nor any scope."""
        name_line = self.new.lines[span.name_row]
        (squeezed,) = squeeze([name_line])
        is_heading_touched = squeezed in self.removed_rows or squeezed in self.diff.added.values()
        if is_heading_touched or self._least_changed_indentation < indentation(name_line):
            return None
        old_span = self._span_if_edited_inside(span, old_row)
        return compare(self.old, old_span, self.new, span) if old_span else None

    @cached_property
    def _least_changed_indentation(self) -> int:
        return min(map(indentation, self._changed_lines(self.diff.removed, self.diff.added)), default=0)

    def _changed_lines(self, removed: Iterable[int], added: Iterable[int]) -> list[str]:
        return [*map(self.old.lines.__getitem__, removed), *map(self.new.lines.__getitem__, added)]

    def _find_under_edited_heading(self, span: Span) -> Predecessor | None:
        """For a signature that was changed where it stood."""
        diff = self.diff
        above = self.sources.item(span.name_row - 1) if span.name_row else NOWHERE
        if above == NOWHERE or (old_row := above + 1) not in diff.removed:
            return None
        if not _declare_alike(self.old.lines[old_row], self.new.lines[span.name_row], span.name):
            return None
        if any(sum(span.name in line for line in side.values()) != 1 for side in (diff.removed, diff.added)):
            return None
        old_span = self._span_if_edited_inside(span, old_row, is_heading_edited=True)
        return compare(self.old, old_span, self.new, span) if old_span else None

    def _find_under_new_heading(self, span: Span) -> Predecessor | None:
        """For a definition whose name stands on an added line. Most of them are simply new."""
        removed, added = self.diff.removed, self.diff.added
        name = "".join(span.name.split())
        is_name_removed = any(name in line for line in removed.values())
        if not removed or not (is_name_removed or self._may_be_renamed(span)):
            return None
        candidates = [each for each in self._old_definitions if each.line - 1 in removed]
        namesakes = [each for each in candidates if each.name == span.name and family(each.kind) == span.family]
        if len(namesakes) == 1 and sum(name in line for line in added.values()) == 1:
            old_span = span_of(namesakes[0])
            # Its neighbours are the same, so its scope is too.
            if span.name_row and self.sources.item(span.name_row - 1) == old_span.name_row - 1:
                return compare(self.old, old_span, self.new, span)
        return self._find_by_pairing(span) if candidates else None

    def _may_be_renamed(self, span: Span) -> bool:
        """Whether the lines that it kept and all that the file lost have enough of its words."""
        lines, added = self.new.lines, self.diff.added_between(span.start, span.end)
        unaccounted = sum(word not in self.removed_words for word in words([lines[row] for row in added]))
        return could_be_renamed(len(words(lines[span.start : span.end])), unaccounted)

    @cached_property
    def removed_words(self) -> set[str]:
        return set(words(list(map(self.old.lines.__getitem__, self.diff.removed))))

    def _find_untouched(self, span: Span) -> Span | None:
        old_row = self.sources.item(span.name_row)
        old_span = span.shifted(old_row - span.name_row)
        if old_row == NOWHERE or self.old.lines[old_span.start : old_span.end] != self.new.lines[span.start : span.end]:
            return None
        return old_span if self._has_same_edges(old_span, span) else None

    def _span_if_edited_inside(self, span: Span, old_row: int, is_heading_edited: bool = False) -> Span | None:
        """Lines that are indented deeper than a definition's name neither start nor end it."""
        old, new, diff = self.old.lines, self.new.lines, self.diff
        start, margin = span.start + old_row - span.name_row, indentation(new[span.name_row])
        if span.family == "section" or old[start:old_row] != new[span.start : span.name_row]:
            return None
        if not is_heading_edited and old[old_row] != new[span.name_row]:
            return None
        last = self.sources.item(span.end - 1)
        if last == NOWHERE and indentation(new[span.end - 1]) > margin:
            # No line closes it, so it ended where what follows it began.
            below = _next_written_row(new, span.end)
            last = previous_written_row(old, self.sources.item(below) if below < len(new) else len(old))
        elif last == NOWHERE or old[last] != new[span.end - 1]:
            return None
        if last < old_row:
            return None
        old_span = Span(span.name, span.family, start, old_row, last + 1)
        removed, added = diff.removed_between(start, last + 1), diff.added_between(span.start, span.end)
        if is_heading_edited:
            removed, added = [row for row in removed if row != old_row], [row for row in added if row != span.name_row]
        is_inside = all(indentation(line) > margin for line in self._changed_lines(removed, added))
        return old_span if is_inside and self._has_same_edges(old_span, span) else None

    def _has_same_edges(self, old_span: Span, span: Span) -> bool:
        """False if the definition may have had a decorator before these lines, or more of its body after them."""
        old, new = self.old.lines, self.new.lines
        above = old[old_span.start - 1] if old_span.start else ""
        if above.strip() and span.family != "section" and not (span.start and above == new[span.start - 1]):
            return False
        below = _next_written(old, old_span.end)
        if not below or below == _next_written(new, span.end):
            return True
        return span.family != "section" and indentation(below) <= indentation(old[old_span.name_row])

    def _find_by_pairing(self, span: Span) -> Predecessor | None:
        for old_start, new_start, size in self.cuts:
            if new_start <= span.name_row < new_start + size:
                return compare(self.old, span.shifted(old_start - new_start), self.new, span)
        position = _position_of(self.new_definitions, span, span.name_row)
        if position is None or position not in self._pairs:
            return None
        return compare(self.old, span_of(self._old_definitions[self._pairs[position]]), self.new, span)


def _declare_alike(old: str, new: str, name: str) -> bool:
    """Whether two lines have the name after the same word, such as a keyword or a type, and at the same margin."""
    before, after = (line.partition(name) for line in (old, new))
    word = before[0].split()[-1:]
    if not (before[1] and word) or word != after[0].split()[-1:] or indentation(old) != indentation(new):
        return False
    if before[0][-1].isspace():
        return after[0][-1].isspace() and not _WORD_CHARACTER.match(before[2])
    # A name in quotes may have had more words.
    return before[0] == after[0] and before[2][:1] == after[2][:1] and not before[2][:1].isalnum()


def _position_of(definitions: list[Definition], span: Span, name_row: int) -> int | None:
    """A function with overloads has its name on several rows, and a commit may change which of them is the last."""
    around = [
        (abs(each.line - 1 - name_row), position)
        for position, each in enumerate(definitions)
        if each.name == span.name and each.start_line <= name_row + 1 <= each.end_line
    ]
    return min(around)[1] if around else None


def _next_written_row(lines: list[str], row: int) -> int:
    while row < len(lines) and not lines[row].strip():
        row += 1
    return row


def _next_written(lines: list[str], row: int) -> str:
    row = _next_written_row(lines, row)
    return lines[row] if row < len(lines) else ""
