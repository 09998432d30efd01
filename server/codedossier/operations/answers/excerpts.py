"""A symbol's code in an answer: a function whole with its comment, a class as its skeleton."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.text import Code, numbered_code
from codedossier.ranking.fingerprints import Fingerprint, make_fingerprint
from codedossier.store.keywords import to_terms
from codedossier.store.symbols import StoredSymbol, symbols_in_file
from codedossier.syntax.words import split_words

Ranges = list[tuple[int, int]]

_EXCERPT_LINES = 12


def as_ranges(numbers: Iterable[int]) -> Ranges:
    runs = (list(run) for _, run in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]))
    return [(run[0][1], run[-1][1]) for run in runs]


def line_numbers(ranges: Ranges) -> list[int]:
    return [number for first, last in ranges for number in range(first, last + 1)]


def code_ranges(context: Context, symbol: StoredSymbol) -> Ranges:
    if symbol.kind != "class":
        return [(symbol.comment_line, symbol.end_line)]
    lines, shown = context.lines(symbol.file), set(range(symbol.comment_line, symbol.end_line + 1))
    for member in symbols_in_file(context.db, symbol.file):
        if member.parent == symbol.key and member.kind != "field" and member.comment_line > symbol.line:
            shown -= set(range(member.comment_line, member.end_line + 1)) - {member.line}
    return as_ranges(number for number in shown if lines[number - 1].strip())


def prose_ranges(symbol: StoredSymbol) -> Ranges:
    return as_ranges({*range(symbol.comment_line, symbol.start_line), *symbol.docstring} - {symbol.line})


def code_of(context: Context, file_id: int, ranges: Ranges) -> str:
    lines = context.lines(file_id)
    return "\n".join(line for first, last in ranges for line in lines[first - 1 : last])


def matching_lines(code: str, ranges: Ranges, stems: Collection[str]) -> dict[int, set[str]]:
    """The query's stems that each line has, for the lines that have any."""
    lines = zip(line_numbers(ranges), code.split("\n"), strict=False) if stems else ()
    found = ((number, set(filter(stems.__contains__, to_terms(split_words(line))))) for number, line in lines)
    return {number: shared for number, shared in found if shared}


def whole(code: str, ranges: Ranges, language: str) -> Code:
    return numbered_code(dict(zip(line_numbers(ranges), code.split("\n"), strict=False)), language)


def by_worth(numbers: Sequence[int], wanted: Sequence[int], prose: Ranges) -> list[int]:
    """The first few lines `wanted`, and then what follows each. Prose comes last, but for one line that is wanted."""
    in_prose = set(line_numbers(prose))
    telling = [number for number in wanted if number in in_prose and number in numbers][:1]
    code = [number for number in numbers if number not in in_prose]
    anchors = [bisect_left(code, number) for number in wanted if number not in in_prose][: _EXCERPT_LINES // 3]
    near = [code[at + step] for step in range(len(code)) for at in anchors if at + step < len(code)]
    return list(dict.fromkeys([*near[:1], *telling, *near, *code, *numbers]))


def abridged(code: str, ranges: Ranges, language: str, wanted: Sequence[int], prose: Ranges) -> Code:
    lines = dict(zip(line_numbers(ranges), code.split("\n"), strict=False))
    if len(lines) <= _EXCERPT_LINES:
        return numbered_code(lines, language)
    # Prose gets one line at most.
    count = min(_EXCERPT_LINES, len(lines.keys() - line_numbers(prose)) + 1)
    chosen = by_worth(list(lines), wanted, prose)[:count]
    return numbered_code({number: lines[number] for number in sorted(chosen)}, language)


def fingerprint_of(context: Context, symbol: StoredSymbol) -> Fingerprint:
    lines, docstring = context.lines(symbol.file), symbol.docstring
    kept = (lines[number - 1] for number in range(symbol.line, symbol.end_line + 1) if number not in docstring)
    return make_fingerprint(kept, symbol.language, symbol.name)
