"""The columns that signals are worked out from. Where keys or ids are None, all symbols or files are meant."""

from collections.abc import Collection, Iterator
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from codedossier.model import Level, Role
from codedossier.store.arrays import Keys, Mask, as_keys, read_integers
from codedossier.store.database import among

_HEAD_TIMES = "files LEFT JOIN traced_repositories AS traced ON traced.path = repository"
# The table, and the key, file and length of a row in it.
_LENGTHS = {
    "symbol": ("symbols", ["key", "file", "end_line - start_line + 1"]),
    "file": ("files", ["id", "id", "lines"]),
}


class SymbolShapes(NamedTuple):
    keys: Keys
    is_function: Keys
    is_class: Keys
    lines: Keys
    complexity: Keys
    nesting: Keys
    characters: Keys
    is_documented: Keys


def symbol_shapes(db: Connection, keys: Collection[int] | None) -> SymbolShapes:
    condition, parameters = among("key", keys)
    columns = ["key", "kind IN ('function', 'method', 'test')", "kind = 'class'", "end_line - start_line + 1"]
    columns += ["complexity", "nesting", "characters", "comment_line < start_line OR docstring_lines"]
    return SymbolShapes._make(read_integers(db, columns, f"symbols WHERE {condition}", parameters))


def member_parents(db: Connection, keys: Collection[int] | None) -> Keys:
    """In order, the parent of every symbol in the files of the classes among these."""
    condition, parameters = among("key", keys)
    of_classes = f"AND file IN (SELECT file FROM symbols WHERE {condition} AND kind = 'class')" if parameters else ""
    (parents,) = read_integers(db, ["parent"], f"symbols WHERE parent NOTNULL {of_classes}", parameters)
    return np.sort(parents)


def file_shapes(db: Connection, ids: Collection[int] | None) -> list[tuple[int, str, Role, int, int, float]]:
    """Each file's id, path, role and lines, then the number of its functions and their total complexity."""
    condition, parameters = among("id", ids)
    query = f"""SELECT id, path, role, lines, count(key), total(complexity) FROM files
                LEFT JOIN symbols ON file = id AND kind IN ('function', 'method') WHERE {condition} GROUP BY id"""
    return db.execute(query, parameters).fetchall()


def file_generations(db: Connection) -> Keys:
    """In the order of the files' ids."""
    return as_keys(number for (number,) in db.execute("SELECT generation FROM files ORDER BY id"))


def linked_keys(db: Connection, keys: Collection[int]) -> Keys:
    """Those whose files have been linked."""
    condition, parameters = among("key", keys)
    return read_integers(db, ["key"], f"symbols JOIN linked USING (file) WHERE {condition}", parameters)[0]


def symbol_flags(db: Connection) -> tuple[Keys, list[Mask]]:
    """All keys in order, and whether each is source, is a test, and has been linked."""
    columns = ["key", "NOT is_test", "kind = 'test'", "file IN (SELECT +file FROM linked)"]
    keys, *flags = read_integers(db, columns, "symbols")
    order = np.argsort(keys)
    return keys[order], [flag[order] > 0 for flag in flags]


def file_flags(db: Connection) -> Iterator[tuple[str, int, bool, bool]]:
    """Each file's path and id, whether it is source, and whether it has been linked."""
    return db.execute("SELECT path, id, role != 'test', id IN (SELECT +file FROM linked) FROM files")


def import_counts(db: Connection, ids: Collection[int]) -> list[Keys]:
    """The ids of those that have been linked, how many files import each, and how many each imports."""
    condition, parameters = among("id", ids)
    counts = ["(SELECT count(*) FROM imports WHERE target = path)", "(SELECT count(*) FROM imports WHERE file = id)"]
    return read_integers(db, ["id", *counts], f"files JOIN linked ON linked.file = id WHERE {condition}", parameters)


def lengths(db: Connection, level: Level, keys: Collection[int] | None) -> Keys:
    """Three rows: the keys in order, the file of each, and its lines."""
    table, columns = _LENGTHS[level]
    condition, parameters = among(columns[0], keys)
    rows = np.array(read_integers(db, columns, f"{table} WHERE {condition}", parameters))
    return rows[:, np.argsort(rows[0])]


def head_times_by_file(db: Connection, ids: Collection[int]) -> dict[int, int]:
    """0 for a file whose repository has no head."""
    condition, parameters = among("id", ids)
    return dict(db.execute(f"SELECT id, coalesce(head_time, 0) FROM {_HEAD_TIMES} WHERE {condition}", parameters))


def history_versions(db: Connection) -> Iterator[tuple[int, int, int]]:
    """In the order of their ids, each file's generation, the revision of its histories, and its head's time."""
    return db.execute(
        f"""SELECT files.generation, coalesce(revision, 0), coalesce(head_time, 0)
            FROM {_HEAD_TIMES} LEFT JOIN traced_files ON file = id ORDER BY id"""
    )
