"""Reading the histories of symbols and files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from codedossier.store.database import LISTED, among, get_meta, listed
from codedossier.store.packing import compress, decompress

ChangeKind = Literal["added", "edited", "renamed", "moved", "reformatted", "restored"]
# Why the signals leave a change out.
Discount = Literal["whitespace", "move", "cosmetic", "picked", "ignored", "bot", "sweeping", "boundary", "burst"]
# `cutShort` lacks its oldest commits. `lines` has only the commits that wrote the present lines: fields, blocks of
# text and the like are not followed further.
Extent = Literal["whole", "cutShort", "lines"]

CHANGE_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
# Those that follow from what a commit did to one symbol or file, and not from the commit as a whole.
OWN_DISCOUNTS: tuple[Discount | None, ...] = (None, "whitespace", "move", "cosmetic", "picked")

# The records of a `HistoryTable`. `kind` and `discount` are positions in the tuples above, and `history`, `path` and
# `source` in the table's lists.
CHANGE = np.dtype(
    [(field, "<i4") for field in ("history", "commit", "kind", "path", "added", "deleted", "discount", "source")]
)
WRITER = np.dtype([(field, "<i4") for field in ("history", "commit", "lines")])

# The writer of a line that is older than the history that git has.
UNKNOWN_COMMIT = -1

REVISION_KEY = "history.revision"
BURST_KEY = "history.burst_minutes"


class Commit(Struct, frozen=True, gc=False):
    id: int
    sha: str
    depth: int
    # When it was authored, in seconds since 1970.
    time: int
    # With `depth`, it sorts every commit above its parents.
    order_time: int
    author: str
    # The author and the co-authors, bots aside.
    people: tuple[str, ...]
    subject: str
    tickets: tuple[str, ...]
    is_fix: bool
    discounted: Discount | None


class Change(Struct, gc=False):
    commit: Commit
    kind: ChangeKind
    # Where the symbol or file stood after the commit.
    path: str
    # Lines, whitespace aside.
    added: int
    deleted: int
    discounted: Discount | None
    # The function that the commit took its code out of, as `path::name`.
    source: str | None = None

    @property
    def counted(self) -> bool:
        return self.discounted is None


class Owner(NamedTuple):
    name: str
    # Of the lines that people committed, blank ones aside, from 0 to 1. They add up to less if history is cut short.
    share: float


class History(Struct, gc=False):
    # Newest first. Empty for what was never committed.
    changes: list[Change]
    # Largest first.
    owners: list[Owner]
    extent: Extent


class HistoryTable(NamedTuple):
    """The histories of one file and of its symbols. One that is unknown is not listed."""

    # Keys, and None for the file itself.
    symbols: list[int | None]
    extents: list[Extent]
    # Where things stood in the workspace. The first is empty, and means where the file stands now.
    paths: list[str]
    # The functions that code was taken out of. The first is None.
    sources: list[str | None]
    # Both are sorted by history. What was never committed has no records.
    changes: NDArray[np.void]
    # How many of its present lines each commit wrote.
    writers: NDArray[np.void]

    def pack(self) -> bytes:
        lists = self.symbols, self.extents, self.paths, self.sources
        return compress(msgpack.encode((*lists, self.changes.tobytes(), self.writers.tobytes())))


def _unpack(packed: bytes) -> HistoryTable:
    symbols, extents, paths, sources, changes, writers = msgpack.decode(decompress(packed))
    return HistoryTable(
        symbols, extents, paths, sources, np.frombuffer(changes, CHANGE), np.frombuffer(writers, WRITER)
    )


def revision(db: Connection) -> int:
    """Rises whenever any history changes."""
    return int(get_meta(db, REVISION_KEY, 0))


def files_revised_since(db: Connection, earlier_revision: int) -> list[int]:
    """The files in which a symbol's history may have changed."""
    return [file for (file,) in db.execute("SELECT file FROM traced_files WHERE revision > ?", [earlier_revision])]


def head_times(db: Connection) -> dict[str, int]:
    """When each repository's head was committed, in seconds since 1970."""
    return dict(db.execute("SELECT path, head_time FROM traced_repositories WHERE head_time IS NOT NULL"))


def caveats(db: Connection) -> dict[str, str]:
    """Why history is missing or cut short, for each repository where it is."""
    return dict(db.execute("SELECT path, caveat FROM traced_repositories WHERE caveat IS NOT NULL ORDER BY path"))


def history_tables(db: Connection, file_ids: Iterable[int] | None = None) -> Iterator[tuple[int, HistoryTable]]:
    """By file id, for all files if `file_ids` is None."""
    condition, parameters = among("file", file_ids)
    for file, packed in db.execute(f"SELECT file, packed FROM histories WHERE {condition}", parameters):
        yield file, _unpack(packed)


def symbol_histories(db: Connection, keys: Iterable[int] | None = None) -> Iterator[tuple[int, History]]:
    """By symbol key, for all symbols if `keys` is None. A symbol whose history is unknown is left out."""
    condition, parameters = among("key", keys)
    files = dict(db.execute(f"SELECT key, file FROM symbols WHERE {condition}", parameters))
    reader = _Reader(db)
    for file, table in history_tables(db, set(files.values())):
        for position, key in enumerate(table.symbols):
            if key and key in files:
                yield key, reader.history(file, table, position)


def file_histories(db: Connection, ids: Iterable[int] | None = None) -> Iterator[tuple[int, History]]:
    """By file id, for all files if `ids` is None. A file whose history is unknown is left out."""
    reader = _Reader(db)
    for file, table in history_tables(db, ids):
        if None in table.symbols:
            yield file, reader.history(file, table, table.symbols.index(None))


def commits_with_prefix(db: Connection, sha_prefix: str, repository: str | None = None) -> list[Commit]:
    """The prefix is hexadecimal."""
    lowest, highest = (bytes.fromhex(sha_prefix.ljust(66, digit)) for digit in "0f")
    query = f"{_SELECT_COMMITS} WHERE sha BETWEEN ? AND ? AND NOT is_dropped AND coalesce(repository = ?, 1)"
    return list(map(_commit, db.execute(query, [lowest.rstrip(b"\0"), highest, repository])))


def changed_by(
    db: Connection, commit_ids: Iterable[int], file_ids: Iterable[int] | None = None
) -> list[tuple[int, int, int | None]]:
    """Commit id, file id and symbol key of everything that the commits changed. The key is None for a file itself."""
    ids = list(commit_ids)
    is_wanted = np.zeros(max(ids, default=0) + 2, bool)
    is_wanted[ids] = True
    found: list[tuple[int, int, int | None]] = []
    for file, table in history_tables(db, files_changed_by(db, ids) if file_ids is None else file_ids):
        changes = table.changes[is_wanted.take(table.changes["commit"], mode="clip")]
        found += ((commit_id, file, table.symbols[position]) for position, commit_id, *_ in changes.tolist())
    return found


def files_changed_by(db: Connection, commit_ids: Iterable[int]) -> list[int]:
    query = f"SELECT DISTINCT +file FROM changed_files WHERE commit_id IN {LISTED}"
    return [file for (file,) in db.execute(query, [listed(commit_ids)])]


_SELECT_COMMITS = f"SELECT {', '.join(Commit.__struct_fields__)} FROM commits"


def split_people(people: str) -> tuple[str, ...]:
    return tuple(people.split("\n")) if people else ()


def _commit(row: tuple[Any, ...]) -> Commit:
    id, sha, depth, time, order_time, author, people, subject, tickets, is_fix, discounted = row
    people, tickets = split_people(people), tuple(tickets.split())
    return Commit(id, sha.hex(), depth, time, order_time, author, people, subject, tickets, bool(is_fix), discounted)


class _Commits(dict[int, Commit]):
    """Reads each commit once, when it is first asked for."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def __missing__(self, commit_id: int) -> Commit:
        self[commit_id] = _commit(self._db.execute(f"{_SELECT_COMMITS} WHERE id = ?", [commit_id]).fetchone())
        return self[commit_id]


class _Reader:
    def __init__(self, db: Connection) -> None:
        self._commits = _Commits(db)
        self._burst_seconds = 60 * get_meta(db, BURST_KEY, 0)
        self._path_of = cache(lambda file: db.execute("SELECT path FROM files WHERE id = ?", [file]).fetchone()[0])

    def history(self, file: int, table: HistoryTable, position: int) -> History:
        changes = []
        for _, commit_id, kind_code, path_code, added, deleted, own, source in _records_of(table.changes, position):
            commit, kind = self._commits[commit_id], CHANGE_KINDS[kind_code]
            discounted = _discount(commit, kind, OWN_DISCOUNTS[own])
            path = table.paths[path_code] or self._path_of(file)
            changes.append(Change(commit, kind, path, added, deleted, discounted, table.sources[source]))
        changes.sort(
            key=lambda change: (change.commit.order_time, change.commit.depth, change.commit.sha), reverse=True
        )
        if self._burst_seconds:
            _fold_bursts(changes, self._burst_seconds)
        lines = {commit_id: count for _, commit_id, count in _records_of(table.writers, position)}
        return History(changes, _owners(lines, self._commits), table.extents[position])


def _records_of(records: NDArray[np.void], position: int) -> list[tuple[int, ...]]:
    start, end = records["history"].searchsorted((position, position + 1))
    found: list[tuple[int, ...]] = records[start:end].tolist()
    return found


def _discount(commit: Commit, kind: ChangeKind, own: Discount | None) -> Discount | None:
    if own in ("whitespace", "move"):
        return own
    # However wide a commit is, writing something new is not mechanical.
    return own if kind == "added" and commit.discounted == "sweeping" else commit.discounted or own


def _fold_bursts(changes: list[Change], burst_seconds: int) -> None:
    """The first commit of a burst stands for it: repairing what one wrote a minute ago is no fix."""
    counted = [change for change in changes if change.counted]
    counted.sort(key=lambda change: (change.commit.time, change.commit.depth, change.commit.sha), reverse=True)
    for later, earlier in pairwise(counted):
        if later.commit.author == earlier.commit.author and later.commit.time - earlier.commit.time <= burst_seconds:
            later.discounted = "burst"


def _owners(lines_by_commit: dict[int, int], commits: _Commits) -> list[Owner]:
    lines: Counter[str] = Counter()
    for commit_id, count in lines_by_commit.items():
        if commit_id != UNKNOWN_COMMIT and (people := commits[commit_id].people):
            lines[people[0]] += count
    total = lines.total() + lines_by_commit.get(UNKNOWN_COMMIT, 0)
    return [Owner(name, count / total) for name, count in sorted(lines.items(), key=lambda item: (-item[1], item[0]))]
