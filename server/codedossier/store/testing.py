"""What the search for a symbol's tests reads, beside the edges."""

from collections.abc import Iterable
from itertools import starmap
from sqlite3 import Connection

from msgspec import Struct

from codedossier.model import Kind
from codedossier.store.database import LISTED, listed
from codedossier.store.graph import ImplicitUse


class Member(Struct, gc=False):
    key: int
    name: str
    kind: Kind
    is_test: bool
    # The definition around it, or the class that it belongs to though it is written outside.
    holder: int | None
    holder_kind: Kind | None
    implicit_use: ImplicitUse | None


def members(db: Connection, keys: Iterable[int]) -> list[Member]:
    query = f"""
        SELECT own.key, own.name, own.kind, own.is_test, holder.key, holder.kind,
               (SELECT min(reason) FROM implicit_uses WHERE symbol = own.key)
        FROM symbols AS own LEFT JOIN symbols AS holder ON holder.key = coalesce(own.parent, (
            SELECT key FROM symbols WHERE own.kind IN ('method', 'test') AND own.qualified_name != own.name
            AND file = own.file AND kind = 'class' AND own.qualified_name = qualified_name || '.' || own.name))
        WHERE own.key IN {LISTED}"""
    return list(starmap(Member, db.execute(query, [listed(keys)])))


def count_named(db: Connection, name: str) -> int:
    """Ignores case."""
    return int(db.execute("SELECT count(*) FROM symbols WHERE name = ? COLLATE NOCASE", [name]).fetchone()[0])


def edge_counts(db: Connection, targets: Iterable[int]) -> dict[int, int]:
    """A symbol to which no edge leads is left out."""
    return dict(
        db.execute(f"SELECT target, count(*) FROM edges WHERE target IN {LISTED} GROUP BY 1", [listed(targets)])
    )


def files_with_rivals(db: Connection, keys: Iterable[int]) -> list[int]:
    """Those with an ambiguous link that may lead to one of the symbols."""
    query = f"SELECT DISTINCT file FROM rivals WHERE target IN {LISTED} ORDER BY file"
    return [file for (file,) in db.execute(query, [listed(keys)])]


def files_by_commit(db: Connection, commit_ids: Iterable[int]) -> dict[int, set[int]]:
    files: dict[int, set[int]] = {}
    query = f"SELECT commit_id, file FROM changed_files WHERE commit_id IN {LISTED}"
    for commit, file in db.execute(query, [listed(commit_ids)]):
        files.setdefault(commit, set()).add(file)
    return files


def classes_with_tests(db: Connection) -> set[int]:
    query = "SELECT DISTINCT parent FROM symbols WHERE kind = 'test' AND parent NOTNULL"
    return {key for (key,) in db.execute(query)}
