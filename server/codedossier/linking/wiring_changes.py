"""The links and routes that a change alters. The facts of all files are joined twice: as they were, and as they are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from msgspec.structs import replace

from codedossier.frameworks.joining.links import Join
from codedossier.frameworks.joining.routes import WholeRoute
from codedossier.ir.wiring import AnyFact, Mount, Offer, Route, Use, decode_facts
from codedossier.linking.changes import Changes, text_dependency
from codedossier.linking.earlier import EarlierFiles, link_earlier
from codedossier.linking.relink import decoded, entries_of
from codedossier.model import Channel
from codedossier.store import graph
from codedossier.store.database import snapshot
from codedossier.store.files import file_at, read_links
from codedossier.store.links import Link, WiredFile, first_symbols_at, wired_files
from codedossier.syntax.roles import is_test_path

# Each has to be linked again, as it was.
MAX_DEPENDANTS = 100

FirstSymbols = Callable[[Iterable[str]], Mapping[str, int]]


class JoinedRoute(NamedTuple):
    title: str
    name: str
    # Where it is registered.
    path: str
    line: int
    handlers: tuple[int, ...]
    # The name and the targets of each that runs before the handler.
    hooks: tuple[tuple[str, tuple[int, ...]], ...]


class Wiring(NamedTuple):
    """One side of a change."""

    # Of the files in which any differs. An event that nothing listens to is an unresolved link here.
    links: dict[str, list[Link]]
    # Those of the changed files.
    offers: dict[str, list[Offer]]
    # The channel and name of every link that leads somewhere.
    used: set[tuple[Channel, str]]
    # None of them a test's.
    routes: list[JoinedRoute]


def compare_wiring(database: Path, earlier: EarlierFiles, suspects: Collection[str]) -> tuple[Wiring, Wiring] | None:
    """Before and after; None if no fact differs. `suspects` are unchanged files that name something which is gone."""
    with snapshot(database) as db:
        present, paths = {file.path: file for file in wired_files(db)}, graph.all_paths(db)
        dependants = sorted(_dependants(db, earlier, present.values(), suspects), key=lambda path: path not in suspects)
        linked = link_earlier(database, earlier, [*earlier, *dependants[:MAX_DEPENDANTS]])
        former = {path: file for path, file in present.items() if path not in earlier and path not in linked}
        former |= {
            path: WiredFile(-number, path, is_test_path(path), file.wiring)
            for number, (path, file) in enumerate(linked.items(), 1)
            if file.wiring
        }
        former_paths = {path for path in (*paths, *earlier) if earlier.get(path, True)}
        is_same = all(_gist(former.get(path)) == _gist(present.get(path)) for path in (*earlier, *linked))
        if not former or (is_same and former_paths.issubset(paths)):
            return None
        before = _joined(former, sorted(former_paths), earlier, partial(_former_first_symbols, db, earlier))
        after = _joined(present, paths, earlier, partial(first_symbols_at, db))
    for path in [path for path, links in before.links.items() if links == after.links.get(path)]:
        if path not in earlier:
            del before.links[path], after.links[path]
    return before, after


def _dependants(
    db: Connection, earlier: EarlierFiles, wired: Iterable[WiredFile], suspects: Collection[str]
) -> Iterator[str]:
    """The unchanged files whose facts may have been others. Tests are many, and declare no route or setting."""
    changes = Changes()
    for path, old in earlier.items():
        new = file_at(db, path)
        before, after = decoded(old.links if old else b""), decoded(read_links(db, new.id) if new else b"")
        changes.add_declarations(path, before, after)
        changes.add(text_dependency(path))
        if not (old and new):
            changes.add_path(path)
        for key, namespace in entries_of(path, before) ^ entries_of(path, after):
            changes.add_entry(key, namespace, path, set())
    paths = {file.id: file.path for file in wired if not file.is_test or file.path in suspects}
    readers = changes.readers(each for each in graph.dependencies_by_file(db) if each[0] in paths)
    return (paths[file] for file in readers if paths[file] not in earlier)


def _gist(file: WiredFile | None) -> list[AnyFact]:
    """Its facts without their lines."""
    facts = [replace(fact, line=0) for fact in decode_facts(file.facts)] if file else []
    return [
        replace(fact, hooks=tuple(replace(hook, line=0) for hook in fact.hooks))
        if isinstance(fact, Route | Mount)
        else fact
        for fact in facts
    ]


def _former_first_symbols(db: Connection, earlier: EarlierFiles, paths: Iterable[str]) -> dict[str, int]:
    paths = list(paths)
    changed = {path: file.symbols[0].key for path in paths if (file := earlier.get(path)) and file.symbols}
    return first_symbols_at(db, paths) | changed


def _joined(
    files: Mapping[str, WiredFile], paths: Sequence[str], changed: Collection[str], first_symbols: FirstSymbols
) -> Wiring:
    join = Join(sorted(files.values(), key=lambda file: file.path), paths, first_symbols)
    path_of = {file.id: file.path for file in files.values()}
    links: defaultdict[str, list[Link]] = defaultdict(list)
    for file, link in join.links():
        links[path_of[file]].append(replace(link, lines=()))
    used = {(link.channel, link.name) for own in links.values() for link in own if link.targets}
    offers: defaultdict[str, list[Offer]] = defaultdict(list)
    for path in files.keys() & changed:
        for fact in decode_facts(files[path].facts):
            if isinstance(fact, Offer):
                offers[path].append(fact)
            elif isinstance(fact, Use) and fact.channel == "event" and ("event", fact.name or fact.key) not in used:
                name = fact.name or fact.key
                links[path].append(Link(fact.source, fact.line, "event", name, "unresolved", "", (), fact.framework))
    return Wiring(dict(links), dict(offers), used, [_described(each) for each in join.routes if not each.file.is_test])


def _described(route: WholeRoute) -> JoinedRoute:
    hooks = tuple((hook.name, hook.targets) for hook in route.hooks if not hook.is_after)
    return JoinedRoute(route.title, route.name, route.file.path, route.fact.line, route.fact.handlers, hooks)
