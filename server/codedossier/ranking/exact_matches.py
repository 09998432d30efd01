"""What a query points at outright: a name, a URL, the frames of a stack trace, or a commit."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from codedossier.frameworks.asking import routes_for
from codedossier.model import CALLABLE_KINDS
from codedossier.ranking.filters import changed_rows
from codedossier.ranking.report import Report
from codedossier.ranking.view import Points, View
from codedossier.store.files import File
from codedossier.store.history.reading import commits_with_prefix
from codedossier.store.keywords import KeywordIndex, to_terms
from codedossier.store.names import squeezed, symbols_fitting
from codedossier.store.symbols import StoredSymbol, names_starting_with, symbol_at, symbols_in_file, symbols_named

# Relevance stays below 3, and a preset at most doubles it.
_EXACT_NAME, _NAME_IN_OTHER_CASE, _MISSPELT_NAME = 20.0, 14.0, 8.0
POINTED_AT = 8.0
# A longer line is prose, in which URLs have to be looked for.
_MAX_LOG_LINE = 600
_MAX_FRAMES = 60
_MAX_URLS = 2
# With its verb, if it has one. Links to a tracker and its pictures are none of the application's.
_URL = re.compile(
    r"""(?:\b[A-Z]{3,7} +"?|(?<![^\s`"'(]))(?:https?://(?!github\.com|\S*usercontent)|/(?=[a-z]))[^\s`"')]*"""
)
_NAME = re.compile(r"[\w$.:#]+[?!=]?(\(\))?")
# A link to a file names the commit that its author happened to look at.
_SHA = re.compile(r"(?<!blob/)(?<!tree/)\b(?=\d*[a-f])[0-9a-f]{7,40}\b")
# `File "a/b.py", line 12`, `a/b.rb:12:in`, `(B.java:12)`, `a/b.ts:12:3`, `B.cs:line 12` and a link to `a/b.go#L12`.
_FRAME_PLACE = re.compile(
    r"(?<![\w./\\@~-])([\w./\\@~-]{1,400}\.\w{1,6})(?:(?:\", line |:line |:|\(|#L)(\d{1,7})\b| in \w+\()"
)
_INNERMOST_LAST = "most recent call last"


def _is_code(symbol: StoredSymbol) -> bool:
    return symbol.kind not in ("section", "block")


def by_name(view: View, code: KeywordIndex, query: str) -> Points:
    if not _NAME.fullmatch(query):
        return {}
    if fitting := list(filter(_is_code, symbols_fitting(view.db, query))):
        written = query.removesuffix("()")
        return {found.key: _EXACT_NAME if written.endswith(found.name) else _NAME_IN_OTHER_CASE for found in fitting}
    last = re.split(r"[.:#]", query.removesuffix("()"))[-1]
    # A plain word that the code uses is meant as that word, though a name may be one letter away.
    if len(last) < 5 or (last.isalpha() and last.islower() and all(map(code.frequency, to_terms([last])))):
        return {}
    # Reading every name would take longer than the rest of a large workspace's search, and a slip seldom comes first.
    names = [name for start in sorted({"_", *squeezed(last)[:2]}) for name in names_starting_with(view.db, start)]
    near = process.extract(
        last, names, scorer=OSA.distance, processor=squeezed, score_cutoff=1 + (len(last) > 9), limit=3
    )
    closest = [name for name, distance, _ in near if distance == near[0][1]]
    return {found.key: _MISSPELT_NAME for name in closest for found in symbols_named(view.db, name) if _is_code(found)}


def _shared_ending(written: list[str], file: File) -> int:
    """How many folders of a frame's path agree with a file's. -1 where one contradicts the other."""
    pairs = list(zip(reversed(written), reversed(file.path.split("/")), strict=False))
    agreeing = next((number for number, (left, right) in enumerate(pairs) if left != right), len(pairs))
    # An installed copy has other folders above its package, so two names in common are enough.
    return agreeing if agreeing >= min(len(pairs), 2) else -1


def _file_of(written: str, files_by_name: Mapping[str, list[File]]) -> File | None:
    parts = [
        part
        for part in re.split(r"[/\\]", written.removesuffix("c") if written.endswith(".pyc") else written)
        if part not in ("", ".")
    ]
    file = max(files_by_name[parts[-1]], key=lambda file: _shared_ending(parts, file), default=None)
    return file if file and _shared_ending(parts, file) >= 0 else None


def _frame_symbol(symbols: list[StoredSymbol], line: int, text: str) -> StoredSymbol | None:
    at_line, words = symbol_at(symbols, line), set(re.findall(r"\w+[?!]?", text))
    # The trace may be from an older version, whose line numbers have drifted.
    named = [symbol for symbol in symbols if symbol.name in words and symbol.kind in CALLABLE_KINDS]
    return at_line if at_line in named or not named else min(named, key=lambda symbol: abs(symbol.line - line))


def by_frames(view: View, query: str) -> Points:
    """The innermost frame that lies in the workspace gets 1, the next a half, and so on."""
    frames = [(found, line) for line in dict.fromkeys(query.split("\n")) for found in _FRAME_PLACE.finditer(line)]
    if not frames:
        return {}
    if _INNERMOST_LAST in query:
        frames.reverse()
    files = defaultdict(list)
    for each in view.symbol_table.files.values():
        files[each.path.rpartition("/")[2]].append(each)
    own = ((file, found, line) for found, line in frames if (file := _file_of(found[1], files)))
    symbols_in = cache(partial(symbols_in_file, view.db))
    points: Points = {}
    for file, found, line in islice(own, _MAX_FRAMES):
        if symbol := _frame_symbol(symbols_in(file.id), int(found[2] or 0), line.replace(found[1], "")):
            points.setdefault(symbol.key, 1 / (1 + len(points)))
    return points


def by_route(view: View, report: Report) -> Points:
    """The handlers of the URLs in it, each with 1."""
    is_one_line = "\n" not in report.text and len(report.text) <= _MAX_LOG_LINE
    asked = [report.text] if is_one_line else list(dict.fromkeys(_URL.findall(report.text)))[:_MAX_URLS]
    return {route.handler: 1 for text in asked for route in routes_for(view.db, text)}


def by_commit(view: View, query: str) -> Points:
    """What the commits that it names changed, each with 1."""
    commits = [found for sha in _SHA.findall(query)[:5] for found in commits_with_prefix(view.db, sha)]
    if not commits:
        return {}
    is_changed = changed_rows(view, [commit.id for commit in commits])
    return dict.fromkeys(view.symbol_table.keys[is_changed].tolist(), 1)
