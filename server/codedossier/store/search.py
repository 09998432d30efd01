"""What ranking asks of the tables."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.model import Kind
from codedossier.store.database import LISTED, listed


class Declared(NamedTuple):
    key: int
    file: int
    parent: int | None
    name: str
    qualified_name: str
    kind: Kind


_SELECT = f"SELECT {', '.join(Declared._fields)} FROM symbols"


def declared_by_key(db: Connection, keys: Iterable[int]) -> dict[int, Declared]:
    return {row[0]: Declared._make(row) for row in db.execute(f"{_SELECT} WHERE key IN {LISTED}", [listed(keys)])}


def declared_as(db: Connection, name: str, limit: int) -> list[Declared]:
    """Outside tests, in any case. A name that more than `limit` have points at none."""
    query = f"""{_SELECT} WHERE name = ? COLLATE NOCASE AND NOT is_test AND kind NOT IN ('block', 'section') LIMIT ?"""
    rows = db.execute(query, [name, limit + 1]).fetchall()
    return list(map(Declared._make, rows)) if len(rows) <= limit else []


def members_of(db: Connection, keys: Iterable[int]) -> list[tuple[int, int]]:
    """The key of each of these symbols, with that of each function in it."""
    query = f"""SELECT holder.key, member.key FROM symbols AS holder CROSS JOIN symbols AS member USING (file)
                WHERE holder.key IN {LISTED} AND member.parent = holder.key AND member.kind IN ('function', 'method')"""
    return db.execute(query, [listed(keys)]).fetchall()


def focused_commits(db: Connection, commit_ids: Iterable[int], most_files: int) -> dict[int, int]:
    """How many source files each modified, for those that count and modified a few."""
    query = f"""SELECT id, breadth FROM commits
                WHERE id IN {LISTED} AND discounted ISNULL AND NOT is_dropped AND breadth <= ?"""
    return dict(db.execute(query, [listed(commit_ids), most_files]))
