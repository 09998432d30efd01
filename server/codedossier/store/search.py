"""What ranking asks of the tables."""

from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.model import Kind
from codedossier.store.database import LISTED, listed
from codedossier.store.history.reading import changed_by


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
    # Most hold nothing, and the definition after them shows that without a look at the whole file.
    query = f"""SELECT holder.key, member.key FROM symbols AS holder
                CROSS JOIN symbols AS next ON next.file = holder.file AND next.ordinal = holder.ordinal + 1
                CROSS JOIN symbols AS member ON member.file = holder.file AND member.ordinal > holder.ordinal
                WHERE holder.key IN {LISTED} AND next.parent = holder.key AND member.parent = holder.key
                AND member.kind IN ('function', 'method')"""
    return db.execute(query, [listed(keys)]).fetchall()


def focused_commits(db: Connection, commit_ids: Iterable[int], most_modified: int, most_files: int) -> list[int]:
    """Those that count, that modified a few source files at most, and that did not add or move very many."""
    query = f"""SELECT id FROM commits WHERE id IN {LISTED} AND discounted ISNULL AND NOT is_dropped AND breadth <= ?
                AND NOT EXISTS (SELECT 1 FROM changed_files WHERE commit_id = id LIMIT 1 OFFSET ?)"""
    return [commit for (commit,) in db.execute(query, [listed(commit_ids), most_modified, most_files])]


def source_changed_by(db: Connection, commit_ids: Collection[int]) -> list[tuple[int, int, int | None]]:
    """As `changed_by`, which spends most of its time on tests, change logs and translations."""
    query = f"""SELECT DISTINCT +file FROM changed_files CROSS JOIN files ON id = file
                WHERE commit_id IN {LISTED} AND role = 'source'"""
    return changed_by(db, commit_ids, [file for (file,) in db.execute(query, [listed(commit_ids)])])
