"""Reading the histories of symbols and files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from sqlite3 import Connection
from typing import Literal, NamedTuple

from msgspec import Struct, msgpack

from codedossier.store.database import LISTED, get_meta, listed

ChangeKind = Literal["added", "edited", "renamed", "moved", "reformatted"]
# Why the signals leave a change out.
Discount = Literal["whitespace", "move", "ignored", "bot", "sweeping", "boundary", "burst"]
# `cutShort` lacks its oldest commits. `lines` has only the commits that wrote the present lines: fields, blocks of
# text and the like are not followed further.
Extent = Literal["whole", "cutShort", "lines"]

# The writer of a line that is older than the history that git has.
UNKNOWN_COMMIT = -1

REVISION_KEY = "history_revision"
BURST_KEY = "history_burst_minutes"


class Commit(Struct, frozen=True, gc=False):
    id: int
    sha: str
    depth: int
    # When it was authored, in seconds since 1970.
    time: int
    author: str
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

    @property
    def counted(self) -> bool:
        return self.discounted is None


class Owner(NamedTuple):
    name: str
    # Of the committed lines that are not blank, from 0 to 1. Shares fall short of 1 where history is cut short.
    share: float


class History(Struct, gc=False):
    # Newest first. Empty for what was never committed.
    changes: list[Change]
    # Largest first.
    owners: list[Owner]
    extent: Extent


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


def symbol_histories(db: Connection, keys: Iterable[int] | None = None) -> Iterator[tuple[int, History]]:
    """By symbol key, for all symbols if `keys` is None. A symbol whose history is unknown is left out."""
    if keys is None:
        return _histories(db, "symbol", "symbol IS NOT NULL", [])
    return _histories(db, "symbol", f"symbol IN {LISTED}", [listed(keys)])


def file_histories(db: Connection, ids: Iterable[int] | None = None) -> Iterator[tuple[int, History]]:
    """By file id, for all files if `ids` is None. A file whose history is unknown is left out."""
    if ids is None:
        return _histories(db, "file", "symbol IS NULL", [])
    return _histories(db, "file", f"+symbol IS NULL AND file IN {LISTED}", [listed(ids)])


def commits_with_prefix(db: Connection, sha_prefix: str) -> list[Commit]:
    """The prefix is hexadecimal."""
    lowest, highest = (bytes.fromhex(sha_prefix.ljust(66, digit)) for digit in "0f")
    rows = db.execute(
        f"{_SELECT_COMMITS} WHERE sha BETWEEN ? AND ? AND NOT is_dropped", [lowest.rstrip(b"\0"), highest]
    )
    return [_commit(*row) for row in rows]


def changed_by(db: Connection, commit_ids: Iterable[int]) -> list[tuple[int, int, int | None]]:
    """Commit id, file id and symbol key of everything that the commits changed. The key is None for a file itself."""
    query = f"SELECT commit_id, file, symbol FROM changes JOIN histories ON id = history WHERE commit_id IN {LISTED}"
    return db.execute(query, [listed(commit_ids)]).fetchall()


_SELECT_COMMITS = f"SELECT {', '.join(Commit.__struct_fields__)} FROM commits"


def _commit(
    id: int, sha: bytes, depth: int, time: int, author: str, subject: str, tickets: str, is_fix: int, why: Discount
) -> Commit:
    return Commit(id, sha.hex(), depth, time, author, subject, tuple(tickets.split()), bool(is_fix), why)


class _Commits(dict[int, Commit]):
    """Reads each commit once, when it is first asked for."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def __missing__(self, commit_id: int) -> Commit:
        self[commit_id] = _commit(*self._db.execute(f"{_SELECT_COMMITS} WHERE id = ?", [commit_id]).fetchone())
        return self[commit_id]


def _histories(db: Connection, key: str, condition: str, parameters: Sequence[str]) -> Iterator[tuple[int, History]]:
    commits, burst_seconds = _Commits(db), 60 * get_meta(db, BURST_KEY, 0)
    columns = f"{key}, histories.id, path, extent, histories.lines"
    rows = db.execute(f"SELECT {columns} FROM histories JOIN files ON files.id = file WHERE {condition}", parameters)
    for found, history_id, present_path, extent, lines in rows:
        changes = [
            Change(commit := commits[commit_id], kind, path or present_path, added, deleted, _discount(commit, kind))
            for commit_id, kind, path, added, deleted in db.execute(
                "SELECT commit_id, kind, path, added, deleted FROM changes WHERE history = ?", [history_id]
            )
        ]
        changes.sort(key=lambda change: (change.commit.time, change.commit.depth, change.commit.sha), reverse=True)
        for change in changes:
            if change.kind == "moved" and not change.added and not change.deleted:
                change.discounted = "move"
        if burst_seconds:
            _fold_bursts(changes, burst_seconds)
        yield found, History(changes, _owners(msgpack.decode(lines), commits), extent)


def _discount(commit: Commit, kind: ChangeKind) -> Discount | None:
    if kind == "reformatted":
        return "whitespace"
    # However wide a commit is, writing something new is not mechanical.
    return None if kind == "added" and commit.discounted == "sweeping" else commit.discounted


def _fold_bursts(changes: list[Change], burst_seconds: int) -> None:
    """The first commit of a burst stands for it: mending what one wrote a minute ago is no fix."""
    counted = [change for change in changes if change.counted]
    for later, earlier in pairwise(counted):
        if later.commit.author == earlier.commit.author and later.commit.time - earlier.commit.time <= burst_seconds:
            later.discounted = "burst"


def _owners(lines_by_commit: dict[int, int], commits: _Commits) -> list[Owner]:
    lines: Counter[str] = Counter()
    for commit_id, count in lines_by_commit.items():
        if commit_id != UNKNOWN_COMMIT:
            lines[commits[commit_id].author] += count
    total = sum(lines_by_commit.values())
    return [Owner(name, count / total) for name, count in sorted(lines.items(), key=lambda item: (-item[1], item[0]))]
