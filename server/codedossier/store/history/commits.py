"""Reading the stored commits of a repository, and the versions of files that they made."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

from msgspec import json

from codedossier.store.database import LISTED, listed
from codedossier.store.history.reading import Discount, split_people

_UNCLASSIFIED = "FROM commits WHERE repository = ? AND NOT is_classified AND NOT is_dropped"
_links_decoder = json.Decoder(dict[int, tuple[int, tuple[int, ...]]])


class Unclassified(NamedTuple):
    id: int
    sha: bytes
    depth: int
    name: str
    email: str
    co_authors: str
    subject: str
    breadth: int
    # As it was last classified.
    discounted: Discount | None
    is_from_fix_branch: bool


class StoredDates(NamedTuple):
    id: int
    parents: list[int]
    author_time: int
    commit_time: int
    time: int
    order_time: int


def last_commit_id(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM commits").fetchone()[0])


def commit_shas(db: Connection, repository: str) -> Iterator[tuple[int, bytes]]:
    """The id and sha of each ancestor of the head."""
    return db.execute("SELECT id, sha FROM commits WHERE repository = ? AND NOT is_dropped", [repository])


def id_and_depth(db: Connection, repository: str, sha: str) -> tuple[int, int] | None:
    """It finds a dropped commit too."""
    query = "SELECT id, depth FROM commits WHERE sha = ? AND +repository = ?"
    row: tuple[int, int] | None = db.execute(query, [bytes.fromhex(sha), repository]).fetchone()
    return row


def commit_node(db: Connection, commit_id: int) -> tuple[Any, ...]:
    """What a walk over the graph of commits needs of one. Its parents come first."""
    query = """SELECT parents, depth, sha, subject, commit_time, discounted, author_time, email, picked_from, reverts
               FROM commits WHERE id = ?"""
    parents, *columns = db.execute(query, [commit_id]).fetchone()
    return tuple(json.decode(parents)), *columns


def commit_links(db: Connection, first_id: int, count: int) -> dict[int, tuple[int, tuple[int, ...]]]:
    """The depth and the parents of each in a range of ids."""
    query = """SELECT json_group_object(id, json_array(depth, json(parents))) FROM commits WHERE id >= ? AND id < ?"""
    return _links_decoder.decode(db.execute(query, [first_id, first_id + count]).fetchone()[0])


def commit_dates(db: Connection, repository: str) -> list[StoredDates]:
    """Parents come before their children."""
    query = (
        f"SELECT {', '.join(StoredDates._fields)} FROM commits WHERE repository = ? AND NOT is_dropped ORDER BY depth"
    )
    return [StoredDates(id, json.decode(parents), *times) for id, parents, *times in db.execute(query, [repository])]


def commit_people(db: Connection) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    """The sha, time and people of each commit in the workspace."""
    for sha, time, people in db.execute("SELECT sha, time, people FROM commits WHERE NOT is_dropped"):
        yield sha.hex(), time, split_people(people)


def unclassified_commits(db: Connection, repository: str, also: Iterable[int]) -> Iterator[Unclassified]:
    query = f"""SELECT {", ".join(Unclassified._fields[:-1])}, id IN (SELECT commit_id FROM fix_branches)
                FROM commits WHERE id IN (SELECT id {_UNCLASSIFIED}) OR id IN {LISTED}"""
    return map(Unclassified._make, db.execute(query, [repository, listed(also)]))


def unclassified_merges(db: Connection, repository: str) -> Iterator[tuple[int, str]]:
    """The id and subject of each."""
    return db.execute(f"SELECT id, subject {_UNCLASSIFIED} AND json_array_length(parents) > 1", [repository])


def has_boundary_commit(db: Connection, repository: str) -> bool:
    query = "SELECT 1 FROM commits WHERE repository = ? AND discounted = 'boundary' AND NOT is_dropped"
    return bool(db.execute(query, [repository]).fetchone())


def earlier_blobs(db: Connection, version_key: int) -> dict[int, bytes]:
    """For each commit that made a version, the blobs that its parents had at that path, end to end."""
    return dict(db.execute("SELECT commit_id, earlier FROM versions WHERE key = ?", [version_key]))


def version_makers(db: Connection, version_keys: Iterable[int]) -> Iterator[tuple[int, int, str]]:
    """A version's key, with the id and sha of a commit that made it."""
    query = f"SELECT key, id, hex(sha) FROM versions JOIN commits ON id = commit_id WHERE key IN {LISTED}"
    return db.execute(query, [listed(version_keys)])
