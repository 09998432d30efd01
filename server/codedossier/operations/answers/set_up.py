"""What runs before a test: the hooks that it inherits and the fixtures that it asks for."""

import posixpath
import re
from collections.abc import Iterator

from codedossier.languages import language_of
from codedossier.languages.language import SetUp
from codedossier.operations.answers.declaration import Context
from codedossier.store.files import files_matching
from codedossier.store.graph import CALLING, edges_from
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_in_file


def set_up_of(context: Context, test: StoredSymbol) -> list[StoredSymbol]:
    """The outermost first. Until the graph is built, it lacks base classes and fixtures."""
    language = language_of(test.path)
    if not language or not (rules := language.set_up):
        return []
    inherited = [each for each in _in_reach(context, test, rules) if _matches(context, rules.always, each)]
    found = {each.key: each for each in inherited}
    askers = [test.key, *found]
    while askers and rules.on_request:
        named = symbols_by_key(context.db, {edge.target for edge in edges_from(context.db, askers, CALLING)})
        askers = [key for key, each in named.items() if key not in found and _matches(context, rules.on_request, each)]
        found |= {key: named[key] for key in askers}
    return list(found.values())


def _matches(context: Context, pattern: str, symbol: StoredSymbol) -> bool:
    if symbol.kind in ("test", "class") or not symbol.is_test:
        return False
    header = context.lines(symbol.file)[symbol.start_line - 1 : symbol.line]
    return bool(re.search(pattern, "\n".join(header), re.MULTILINE))


def _in_reach(context: Context, test: StoredSymbol, rules: SetUp) -> Iterator[StoredSymbol]:
    """The members of everything that the test lies in or inherits from."""
    db = context.db
    for pattern in rules.files(test.path):
        for file, path in files_matching(db, pattern).items():
            if file != test.file and posixpath.dirname(path) == posixpath.dirname(pattern):
                yield from (each for each in symbols_in_file(db, file) if each.parent is None)
    in_file = {each.key: each for each in symbols_in_file(db, test.file)}
    yield from (each for each in in_file.values() if each.parent is None)
    holders: dict[int, StoredSymbol] = {}
    inner = test
    while inner.parent in in_file:
        inner = in_file[inner.parent]
        level = {inner.key: inner}
        while level := {key: each for key, each in level.items() if key not in holders}:
            holders |= level
            level = symbols_by_key(db, [edge.target for edge in edges_from(db, level, ["extends", "implements"])])
    for holder in reversed(holders.values()):
        yield from (each for each in symbols_in_file(db, holder.file) if each.parent == holder.key)
