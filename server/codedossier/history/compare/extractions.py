"""Finding the function that a new one was taken out of, which stays behind and calls it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from codedossier.history.compare.changeset import Changeset
from codedossier.history.compare.diff import NOWHERE, squeeze
from codedossier.history.compare.edits import Edit, Span, span_of
from codedossier.history.compare.matching import MAX_CANDIDATES
from codedossier.history.compare.texts import Text, Unreadable, words
from codedossier.languages import language_of
from codedossier.model import Definition

# Of the new function's words, the share that the source must have lost, and how many at least.
_LEAST_SHARE_TAKEN = 0.5
_LEAST_WORDS_TAKEN = 5
# A namesake is the likelier heir, and may have been reworked further.
_LEAST_SHARE_FOR_NAMESAKE = 0.3
# Of a wrapper's former words, the share that went to this one function. A namesake need only be that long.
_LEAST_SHARE_GIVEN = 0.6
# A longer function is a closure around a whole library.
_MAX_SOURCE_LINES = 3000
# A wrapper has room for a warning and a long call, and keeps at most this share of its former text.
_MAX_WRAPPER_LINES = 10
_MOST_KEPT_BY_WRAPPER = 0.15


class Extraction(NamedTuple):
    # As they were before the commit.
    text: Text
    source: Definition
    # The body went, and only a wrapper stayed.
    is_whole: bool


def find_extraction(text: Text, span: Span, edit: Edit | None, changeset: Changeset) -> Extraction | None:
    """For a function that has no predecessor. `edit` is that of its own file."""
    if span.family != "function" or not span.name.strip("#?!").isidentifier():
        return None
    lines = text.lines[span.start : span.end]
    found: list[tuple[int, Extraction]] = []
    for donor in chain([edit] if edit else [], changeset.donors(text.blob)):
        with suppress(Unreadable):
            if _may_have_given(donor, span, lines, is_own=donor is edit):
                found += _sources(donor, text, span)
    return max(found, key=lambda each: each[0])[1] if found else None


def _may_have_given(donor: Edit, span: Span, lines: list[str], *, is_own: bool) -> bool:
    """Whether the file came to name the function elsewhere, and lost enough of its words."""
    if span.name not in donor.added_text:
        return False
    word_count = len(words(lines))
    if is_own:
        rows = (row for row, line in donor.diff.added.items() if span.name in line)
        if all(span.start <= row < span.end for row in rows):
            return False
        # The body may have stayed on its lines, with a new heading put above it.
        lines = [line for row, line in enumerate(lines, span.start) if donor.sources.item(row) == NOWHERE]
    known = word_count - sum(word not in donor.removed_words for word in words(lines))
    return known >= max(_LEAST_WORDS_TAKEN, _LEAST_SHARE_FOR_NAMESAKE * word_count)


def _sources(donor: Edit, text: Text, span: Span) -> Iterator[tuple[int, Extraction]]:
    """Each with the number of words that it gave."""
    body = words(_body(text, span))
    namesakes = [each for each in donor.new_definitions if each.name == span.name]
    is_imported = any(span.name in line and "(" not in line for line in donor.diff.added.values())
    for old, new in donor.edited_functions[:MAX_CANDIDATES]:
        is_around = donor.new is text and new.start_line <= span.name_row + 1 <= new.end_line
        if is_around or old.end_line - old.start_line > _MAX_SOURCE_LINES:
            continue
        is_namesake = old.name.strip("_") == span.name.strip("_")
        if not is_namesake and span.name not in "\n".join(donor.new.lines_of(new)):
            continue
        before, after = _body(donor.old, span_of(old)), _body(donor.new, span_of(new))
        siblings = {each.line - 1 for each in namesakes if each.parent == new.parent and each is not new}
        is_sibling = donor.new is text and span.name_row in siblings
        # A sibling of that name is the one that it calls. An import may have given the function another name.
        is_called = any(span.name in line for line in after) and (is_sibling or not siblings)
        if not is_called and not (is_namesake and is_imported):
            continue
        if donor.old.words_of(old) == donor.new.words_of(new):
            continue
        old_words = words(before)
        least = max(_LEAST_WORDS_TAKEN, len(body) * (_LEAST_SHARE_FOR_NAMESAKE if is_namesake else _LEAST_SHARE_TAKEN))
        given, bulk = LCSseq.similarity(old_words, body), _LEAST_SHARE_GIVEN * len(old_words)
        is_heir = given >= least and (len(body) if is_namesake else given) >= bulk
        if is_heir and _is_wrapper(before, after):
            # To its callers a function that gains an overload is the same one still, and the overload is new.
            yield given, Extraction(donor.old, old, not (is_sibling and old.name == span.name))
        elif (taken := ((Counter(old_words) - Counter(words(after))) & Counter(body)).total()) >= least:
            yield taken, Extraction(donor.old, old, False)


def _is_wrapper(before: list[str], after: list[str]) -> bool:
    lines, staying = squeeze(before), list(filter(None, squeeze(after)))
    if len(staying) > _MAX_WRAPPER_LINES or len(words(after)) >= len(words(before)):
        return False
    return sum(len(line) for line in lines if line in staying) <= _MOST_KEPT_BY_WRAPPER * sum(map(len, lines))


def _body(text: Text, span: Span) -> list[str]:
    """Its lines below the signature, less those of comments and of a docstring, which a wrapper often keeps."""
    row, depth = span.name_row, 0
    while row < span.end - 1:
        line, row = text.lines[row], row + 1
        depth += line.count("(") - line.count(")")
        if depth <= 0 or line.rstrip().endswith("{"):
            break
    language = language_of(text.blob.path)
    body = "\n".join(text.lines[row : span.end])
    for opener, closer in language.block_comments if language else ():
        if body.lstrip().startswith(opener):
            body = body.partition(opener)[2].partition(closer)[2]
    return [line for line in body.split("\n") if not (language and line.lstrip().startswith(language.comments))]
