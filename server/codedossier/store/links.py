"""The tables of what frameworks tie together."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from msgspec import Struct, msgpack

from codedossier.model import Channel
from codedossier.store.database import LISTED, get_meta, listed, set_meta
from codedossier.store.graph import JOIN_DUE_KEY, LINKING, RELATIONS, LinkedSite, Status, has_relation

_COUNTS_KEY = "graph.linkCounts"


class Link(Struct, array_like=True, frozen=True):
    source: int
    line: int
    channel: Channel
    name: str
    status: Status
    basis: str
    # Its candidates, where it is ambiguous.
    targets: tuple[int, ...]
    framework: str
    # Written on no line: it leads from a handler to a hook that covers its route.
    is_implied: bool = False
    # Where each target offers its key. A stretch of text may define many.
    lines: tuple[int, ...] = ()
    # The titles of the routes that a request reaches, since one handler may have many.
    routes: tuple[str, ...] = ()

    def as_site(self) -> LinkedSite:
        return LinkedSite(self.source, self.line, self.name, self.channel, self.status, self.basis, self.targets)


class StoredRoute(NamedTuple):
    # As `frameworks.joining.urls` writes it.
    url: str
    verb: str
    handler: int
    name: str
    # The verb and the URL, as people read them.
    title: str
    # Where it is registered.
    file: int
    line: int
    is_test: bool
    # Those that run before the handler, in that order, and those that run after it.
    hooks: tuple[int, ...]
    later_hooks: tuple[int, ...]


class WiredFile(NamedTuple):
    id: int
    path: str
    is_test: bool
    facts: bytes


class Joined(NamedTuple):
    """What a join changes."""

    # All links of each file in which any differs.
    links: dict[int, list[Link]]
    # None if they are as they were.
    routes: list[StoredRoute] | None
    # By framework.
    counts: dict[str, dict[Status, int]]


_decode_links = msgpack.Decoder(list[Link]).decode
_decode_hooks = msgpack.Decoder(tuple[tuple[int, ...], tuple[int, ...]]).decode
_decode_counts = msgpack.Decoder(dict[str, dict[Status, int]]).decode


def is_join_due(db: Connection) -> bool:
    return bool(get_meta(db, JOIN_DUE_KEY))


def wired_files(db: Connection) -> list[WiredFile]:
    query = "SELECT id, path, role = 'test', facts FROM wiring JOIN files ON id = file ORDER BY path"
    return list(map(WiredFile._make, db.execute(query)))


def write_joined(db: Connection, joined: Joined) -> None:
    for file, links in joined.links.items():
        _write_links(db, file, links)
    if joined.routes is not None:
        db.execute("DELETE FROM routes")
        rows = [(*route[:-2], msgpack.encode(route[-2:])) for route in joined.routes]
        db.executemany("INSERT INTO routes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    set_meta(db, _COUNTS_KEY, msgpack.encode(joined.counts))
    set_meta(db, JOIN_DUE_KEY, 0)


def _write_links(db: Connection, file: int, links: list[Link]) -> None:
    db.execute("DELETE FROM links WHERE file = ?", [file])
    db.execute(f"DELETE FROM edges WHERE file = ? AND {has_relation(LINKING)}", [file])
    if not links:
        return
    db.execute("INSERT INTO links VALUES (?, ?)", [file, msgpack.encode(links)])
    edges = {
        (file, link.source, RELATIONS.index(link.channel), target)
        for link in links
        for target in link.targets
        # A decorator registers the very function that it is written on.
        if link.status == "resolved" and target != link.source
    }
    db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?)", sorted(edges))
    rivals = {(file, target) for link in links if link.status == "ambiguous" for target in link.targets}
    db.executemany("INSERT INTO rivals VALUES (?, ?)", sorted(rivals))


def links_in_file(db: Connection, file_id: int) -> list[Link]:
    row = db.execute("SELECT links FROM links WHERE file = ?", [file_id]).fetchone()
    return _decode_links(row[0]) if row else []


def links_by_file(db: Connection) -> Iterator[tuple[int, list[Link]]]:
    return ((file, _decode_links(links)) for file, links in db.execute("SELECT file, links FROM links"))


def ambiguous_links_to(db: Connection, key: int) -> list[tuple[int, Link]]:
    """Each with its file."""
    files = [file for (file,) in db.execute("SELECT file FROM rivals WHERE target = ? ORDER BY file", [key])]
    found = ((file, link) for file in files for link in links_in_file(db, file))
    return [(file, link) for file, link in found if link.status == "ambiguous" and key in link.targets]


def links_named(db: Connection, channel: Channel, name: str) -> list[Link]:
    """It searches every file's links, so it is for what no symbol is named."""
    query = "SELECT links FROM links JOIN files ON id = file WHERE instr(links, ?) ORDER BY path"
    found = (link for (packed,) in db.execute(query, [name.encode()]) for link in _decode_links(packed))
    return [link for link in found if (link.channel, link.name) == (channel, name)]


def _routes(rows: Iterable[tuple[str, str, int, str, str, int, int, int, bytes]]) -> list[StoredRoute]:
    return [StoredRoute(*row[:7], bool(row[7]), *_decode_hooks(row[8])) for row in rows]


def all_routes(db: Connection) -> list[StoredRoute]:
    return _routes(db.execute("SELECT * FROM routes ORDER BY rowid"))


def routes_of(db: Connection, handlers: Iterable[int]) -> list[StoredRoute]:
    return _routes(db.execute(f"SELECT * FROM routes WHERE handler IN {LISTED} ORDER BY rowid", [listed(handlers)]))


def link_counts(db: Connection) -> dict[str, dict[Status, int]]:
    """By framework."""
    packed = get_meta(db, _COUNTS_KEY)
    return _decode_counts(packed) if packed else {}


def first_symbols_at(db: Connection, paths: Iterable[str]) -> dict[str, int]:
    """The symbol that stands for each file as a whole."""
    query = f"SELECT path, key FROM files JOIN symbols ON file = id AND ordinal = 0 WHERE path IN {LISTED}"
    return dict(db.execute(query, [listed(paths)]))
