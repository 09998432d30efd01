"""The code that writes a message which a report quotes, through the holes of a format and through locale files."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from codedossier.ranking.lexical import Lexicon, terms_of
from codedossier.ranking.view import Points, View
from codedossier.store.files import read_text
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.source import split_lines

_SYMBOLS_READ = 12
_KEYS_FOLLOWED, _USES_OF_A_KEY = 3, 8
_MAX_LINE = 400
# This many of a message's words, in order, leave no doubt.
_SURE_WORDS = 5
_STRING = re.compile(r""""((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|`([^`]+)`|>([^<>]+)<""")
_HOLE = re.compile(r"%(?:\(\w+\)|\d\$)?[-+#\d.]*[a-zA-Z]|[#$%]?\{+[^{}]*\}+|<%.*?%>|\$\w+|(?<!\S):\w+|\\[nt]")
# An entry of YAML, JSON, Java properties, a PHP array or a .NET resource.
_ENTRY = re.compile(r"""\s*(?:<data name=)?["']?([\w.-]+)["']?\s*(?:=>|[:=]|[^>]*><value>)\s*(.+)""")
_ORIGINAL = re.compile(r'msgid "(.+)"')
_LOCALE_PATH = re.compile(
    r"(?:locale|i18n|l10n|translation).*\.(?:ya?ml|json|php|[jt]s)$|\blangs?/.*\.(?:json|php)$|\.(?:po|properties|resx)$",
    re.IGNORECASE,
)

# The symbols that have some runs of terms, up to a limit, each with the lines of its file.
_Search = Callable[[Iterable[Sequence[str]], int], Iterator[tuple[StoredSymbol, list[str]]]]


def _spaced(text: str) -> str:
    return f" {' '.join(terms_of(text))} "


def _fit(literal: str, messages: Sequence[str]) -> float:
    """From 0 to 1: how surely a string made one of the messages. A message may also be quoted in part."""
    pieces = [piece for piece in map(_spaced, _HOLE.split(literal)) if piece.strip()]
    words, best = sum(piece.count(" ") - 1 for piece in pieces), 0.0
    for message in messages if words > 1 else ():
        quoted = message.count(" ") - 1
        if all(piece in message for piece in pieces):
            best = max(best, words / min(quoted, _SURE_WORDS) if words > 2 or words == quoted else 0)
        elif any(message in piece for piece in pieces):
            best = max(best, (quoted - 1) / _SURE_WORDS)
    return min(best, 1)


def _strings(symbol: StoredSymbol, lines: list[str]) -> Iterator[tuple[str, str | None]]:
    """Each string in it. One in a locale file comes with the key that code knows it by."""
    is_locale, original = bool(_LOCALE_PATH.search(symbol.path)), None
    for number in range(symbol.start_line, symbol.end_line + 1):
        if number in symbol.docstring:
            continue
        line = lines[number - 1][:_MAX_LINE]
        if is_locale and (entry := _ENTRY.match(line)):
            yield entry[2].removesuffix("</value></data>"), entry[1]
            continue
        original = found[1] if is_locale and (found := _ORIGINAL.match(line)) else original
        yield from (("".join(groups), original) for groups in _STRING.findall(line))
        if symbol.kind == "template":
            yield line, None


def _uses_of_key(search: _Search, key: str) -> Iterator[int]:
    written = re.compile(rf"(?<!\w){re.escape(key)}(?!\w)")
    for symbol, lines in search([terms_of(key)], _USES_OF_A_KEY):
        if any(map(written.search, lines[symbol.start_line - 1 : symbol.end_line])):
            yield symbol.key


def by_quotes(view: View, code: Lexicon, messages: Sequence[str]) -> Points:
    """A string in a locale file gets half, since what is wanted is the code that shows it."""
    table, spaced = view.symbol_table, list(map(_spaced, messages))
    pairs = dict.fromkeys(pair for message in spaced for pair in pairwise(message.split()))
    lines_of = cache(lambda file: split_lines(read_text(view.db, file)))
    is_searched = ~(table.is_test | table.with_roles(["documentation"]) | table.with_kinds(["class"]))

    def search(runs: Iterable[Sequence[str]], limit: int) -> Iterator[tuple[StoredSymbol, list[str]]]:
        rows, _ = code.best(view, code.phrases(runs), is_searched, limit)
        return ((each, lines_of(each.file)) for each in symbols_by_key(view.db, table.keys[rows].tolist()).values())

    fits: list[tuple[float, int]] = []
    keys: dict[str, float] = {}
    for symbol, lines in search(pairs, _SYMBOLS_READ):
        for literal, key in _strings(symbol, lines):
            if any(map(pairs.__contains__, pairwise(terms_of(literal)))) and (fit := _fit(literal, spaced)):
                fits.append((fit / 2 if key else fit, symbol.key))
                keys |= {key: max(fit, keys.get(key, 0))} if key else {}
    if keys:
        is_searched &= ~table.in_files(file.id for file in table.files.values() if _LOCALE_PATH.search(file.path))
    for key, fit in Counter(keys).most_common(_KEYS_FOLLOWED):
        fits += ((fit, use) for use in _uses_of_key(search, key))
    return {symbol: fit for fit, symbol in sorted(fits)}
