"""The code that writes a message which a report quotes, through the holes of a format and through locale files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from codedossier.ranking.lexical import Lexicon, terms_of
from codedossier.ranking.view import Points, View
from codedossier.store.files import read_text
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.source import split_lines

_SYMBOLS_READ = 12
_USES_OF_A_KEY = 8
_MAX_LINE = 400
# This many of a message's words, in order, leave no doubt.
_SURE_WORDS = 5
_STRING = re.compile(r""""((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|`([^`]+)`|>([^<>]+)<""")
_HOLE = re.compile(r"%(?:\(\w+\)|\d\$)?[-+#\d.]*[a-zA-Z]|[#$%]?\{+[^{}]*\}+|<%.*?%>|\$\w+|(?<!\S):\w+|\\[nt]")
# An entry of YAML, JSON, Java properties, a PHP array or a .NET resource.
_ENTRY = re.compile(r"""\s*(?:<data name=)?["']?([\w.-]+)["']?\s*(?:=>|[:=]|[^>]*><value>)\s*(.+)""")
_ORIGINAL = re.compile(r'msgid "(.+)"')
_LOCALE_PATH = re.compile(r"locale|i18n|l10n|translation|messages|\blang|\.(?:po|properties|resx)$", re.IGNORECASE)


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


def by_quotes(view: View, code: Lexicon, messages: Sequence[str]) -> Points:
    table, spaced = view.symbol_table, list(map(_spaced, messages))
    lines_of = cache(lambda file: split_lines(read_text(view.db, file)))
    is_searched = ~(table.is_test | table.with_roles(["documentation"]) | table.with_kinds(["class"]))

    def having(runs: Iterator[Sequence[str]], limit: int) -> Iterator[StoredSymbol]:
        rows, _ = code.best(view, code.phrases(runs), is_searched, limit)
        return iter(symbols_by_key(view.db, table.keys[rows].tolist()).values())

    points: Points = {}
    keys: dict[str, float] = {}
    for symbol in having((pair for message in spaced for pair in pairwise(message.split())), _SYMBOLS_READ):
        for literal, key in _strings(symbol, lines_of(symbol.file)):
            if fit := _fit(literal, spaced):
                points[symbol.key] = max(points.get(symbol.key, 0), fit / 2 if key else fit)
                keys |= {key: fit} if key else {}
    is_searched &= ~table.in_files(file.id for file in table.files.values() if keys and file.role != "source")
    for key, fit in Counter(keys).most_common(3):
        for symbol in having(iter([terms_of(key)]), _USES_OF_A_KEY):
            used = "\n".join(lines_of(symbol.file)[symbol.start_line - 1 : symbol.end_line])
            if re.search(rf"(?<!\w){re.escape(key)}(?!\w)", used) and not _LOCALE_PATH.search(symbol.path):
                points[symbol.key] = max(points.get(symbol.key, 0), fit)
    return points
