"""Code that nothing uses, and how sure that is."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from sqlite3 import Connection

import numpy as np

from codedossier.frameworks.joining.urls import segments
from codedossier.ir.wiring import HOLE
from codedossier.languages import is_stub, language_of
from codedossier.linking.quoted import COMPUTED, word_key
from codedossier.model import Level, text_key
from codedossier.signals.signal import SYMBOLS, Band, Measures, Provider, Signal
from codedossier.store.arrays import Keys
from codedossier.store.files import count_files, read_text
from codedossier.store.graph import pending_files, planned_generation
from codedossier.store.links import all_routes, links_by_file
from codedossier.store.measures import symbol_flags
from codedossier.store.unused import (
    Candidate,
    quoted_state,
    quoted_words,
    requested_handlers,
    templates,
    uncalled_classes,
    unreferenced_symbols,
)
from codedossier.syntax.source import has_whole_word

_POSSIBLE, _LIKELY, _SURE = 1, 2, 3

_SIGNALS = (
    Signal(
        "isUnused",
        SYMBOLS,
        "Whether nothing uses it, names it or exposes it. Of a route's handler, whether nothing requests it.",
        form="flag",
        is_workspace_wide=True,
    ),
    Signal(
        "unusedConfidence",
        SYMBOLS,
        "How sure isUnused is, from 1 to 3.",
        (Band("used"), Band("possible", floor=_POSSIBLE), Band("likely", floor=_LIKELY), Band("sure", floor=_SURE)),
        is_workspace_wide=True,
    ),
)

_JOINT = re.compile("(?<=[^_])_")
_ACCESSOR = re.compile(r"(?:get|set|is)(?=[A-Z])")
# Frameworks look for these without being told.
_RENDERED_UNASKED = re.compile(
    r"(?:^|/)(?:[45]\w\d\w*|error|layouts/application|\w+_(?:list|detail|form|confirm_delete))\.[^/]*$"
    r"|(?:templates|views)/(?:admin|registration|account|rest_framework|devise|kaminari)/"
)
# Browsers, crawlers, monitors, other services and the framework's own error handling ask for these.
_REQUESTED_UNASKED = re.compile(
    r"[45]\d\d|robots|sitemap\w*|favicon|manifest|health\w*|ready\w*|live\w*|up|ping|metrics"
    r"|[\w-]*(?:callback|webhook)s?"
)


class _Words:
    """Which files quote a word."""

    def __init__(self, db: Connection) -> None:
        files, packed = zip(*quoted_words(db), (0, b""), strict=True)
        keys = np.frombuffer(b"".join(packed), np.uint32)
        order = np.argsort(keys, kind="stable")
        # For one word at a time, `bisect` in a view is several times quicker than numpy.
        self._keys = keys[order].data
        self._files = np.repeat(np.array(files, np.int32), [len(each) // keys.itemsize for each in packed])[order].data

    def has(self, word: str, but_in: Collection[int] = ()) -> bool:
        key = word_key(word)
        first = bisect_left(self._keys, key)
        last = bisect_right(self._keys, key, first, min(first + len(but_in) + 1, len(self._keys)))
        return first < last and any(file not in but_in for file in self._files[first:last])

    def spells(self, name: str, but_in: Collection[int] = ()) -> bool:
        """Whole, or with its start or its end computed."""
        joints = [found.start() for found in _JOINT.finditer(name)]
        forms = [name, *(form for at in joints for form in (name[:at] + COMPUTED, COMPUTED + name[at:]))]
        return any(self.has(form, but_in) for form in forms)


def _of_code(db: Connection, words: _Words) -> Iterator[tuple[int, int]]:
    """A name that its own file writes elsewhere may be used in a way that the graph did not follow."""
    unnamed = [(each, level) for each in unreferenced_symbols(db) if (level := _confidence(each, words))]
    # A class that is named but never called is handed to a library, which calls its members.
    owners = uncalled_classes(db, {each.parent for each, _ in unnamed if each.parent})
    handed_over = {key for key, names, is_used in owners if is_used or any(map(words.has, names.split()))}
    unnamed = [(each, level) for each, level in unnamed if each.parent not in handed_over or level == _SURE]
    for file, symbols in groupby(sorted(unnamed, key=lambda each: each[0].file), lambda each: each[0].file):
        lines = read_text(db, file).split("\n")
        for symbol, level in symbols:
            if not has_whole_word("\n".join(lines[: symbol.first_line - 1] + lines[symbol.last_line :]), symbol.name):
                yield symbol.key, level


def _is_constructor(symbol: Candidate) -> bool:
    language = language_of(symbol.path)
    return bool(language and language.rules and symbol.name == language.rules.constructor)


def _confidence(symbol: Candidate, words: _Words) -> int:
    name = symbol.name.rstrip("?!=")
    accessor = _ACCESSOR.match(name)
    if is_stub(symbol.path) or words.spells(name) or (accessor and words.has(name[accessor.end() :])):
        return 0
    # A decorated function is mostly registered by its decorator. A constructor lives and dies with its class.
    if (symbol.kind == "function" and symbol.is_decorated) or _is_constructor(symbol):
        return 0
    # Serializers read fields and accessors by reflection, a decorator may register a method too, and classes are
    # loaded by their names.
    if symbol.kind in ("field", "class") or accessor or symbol.is_decorated:
        return _POSSIBLE
    return _SURE if symbol.kind == "function" or name.startswith(("_", "#")) else _LIKELY


def _of_templates(db: Connection, words: _Words) -> Iterator[tuple[int, int]]:
    """One in a folder of which nothing is rendered takes the place of a library's, or is chosen at run time."""
    known = templates(db)
    own_folders = {posixpath.dirname(each.path) for each, is_unused in known if not is_unused}
    computed = _computed_names(db) if own_folders else []
    for template in (each for each, is_unused in known if is_unused):
        stem = template.name.partition(".")[0].lstrip("_")
        is_named = words.spells(stem, [template.file]) or any(each.search(template.path) for each in computed)
        if posixpath.dirname(template.path) in own_folders and not is_named:
            yield from () if _RENDERED_UNASKED.search(template.path) else [(template.key, _LIKELY)]


def _computed_names(db: Connection) -> list[re.Pattern[str]]:
    """Of templates, such as `mails/….html`."""
    links = (link for _, own in links_by_file(db) for link in own if link.channel == "template")
    names = {link.name for link in links if "…" in link.name and link.name.strip("…")}
    return [re.compile(".*".join(map(re.escape, name.split("…")))) for name in names]


def _of_routes(db: Connection, words: _Words) -> Iterator[tuple[int, int]]:
    """Where most routes have no client, the clients are elsewhere."""
    requested, routes = requested_handlers(db), defaultdict(list)
    # A page that takes any URL is reached by people.
    for route in (each for each in all_routes(db) if not each.is_test and not each.url.endswith(":path}")):
        routes[route.handler].append(route)
    for handler in routes.keys() - requested if 2 * len(requested & routes.keys()) > len(routes) else ():
        endings = [(_last_literal(route.url), route.file) for route in routes[handler]]
        # Without its whole URL, no request could have been matched to it.
        is_partial = any(HOLE in route.url for route in routes[handler])
        if is_partial or any(_REQUESTED_UNASKED.fullmatch(ending) for ending, _ in endings):
            continue
        if all(ending and not words.has(f"/{ending}", [file]) for ending, file in endings):
            yield handler, _POSSIBLE


def _last_literal(url: str) -> str:
    return next((each.partition(".")[0] for each in reversed(segments(url)) if "{" not in each), "")


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> list[Measures]:
    if level != "symbol" or keys is not None:
        return []
    words = _Words(db)
    found = dict([*_of_code(db, words), *_of_templates(db, words), *_of_routes(db, words)])
    every, (_, _, is_linked) = symbol_flags(db)
    confidence = np.zeros(len(every), np.float32)
    confidence[np.searchsorted(every, list(found))] = list(found.values())
    is_known = is_linked | (confidence > 0)
    return [Measures(every[is_known], {"isUnused": confidence[is_known] > 0, "unusedConfidence": confidence[is_known]})]


def _state(db: Connection) -> object:
    return planned_generation(db), len(pending_files(db)), quoted_state(db)


def _bases(db: Connection) -> Keys:
    """Any edit can add or take away the last use of anything."""
    return np.full(count_files(db), text_key(repr(_state(db))))


PROVIDER = Provider("graph", _SIGNALS, _measure, _state, _bases)
