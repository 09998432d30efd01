"""Reading symbols."""

import re
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.model import CALLABLE_KINDS, Kind, symbol_id
from codedossier.store.database import LISTED, listed

_BY_LIKENESS = r"""
    SELECT key FROM symbols WHERE kind NOT IN ('block', 'section') AND qualified_name LIKE :scattered ESCAPE '\'
    ORDER BY name != :name COLLATE NOCASE, qualified_name NOT LIKE '%' || :whole || '%' ESCAPE '\', is_test,
             name NOT LIKE :whole || '%' ESCAPE '\', length(name), qualified_name, key
    LIMIT :limit"""


class StoredSymbol(NamedTuple):
    key: int
    file: int
    path: str
    language: str
    parent: int | None
    local_id: str
    name: str
    qualified_name: str
    kind: Kind
    line: int
    column: int
    start_line: int
    end_line: int
    comment_line: int
    docstring_line: int
    docstring_lines: int
    is_test: bool
    # The first route that it handles.
    route: str | None = None

    @property
    def id(self) -> str:
        return symbol_id(self.path, self.local_id)

    @property
    def docstring(self) -> range:
        """The numbers of its lines."""
        return range(self.docstring_line, self.docstring_line + self.docstring_lines)


def _select(
    db: Connection, condition: str, parameters: Sequence[object], order: str = "path, ordinal"
) -> list[StoredSymbol]:
    columns = ", ".join([*StoredSymbol._fields[:-1], "(SELECT title FROM routes WHERE handler = key ORDER BY rowid)"])
    query = f"SELECT {columns} FROM symbols JOIN files ON files.id = file WHERE {condition} ORDER BY {order}"
    return list(map(StoredSymbol._make, db.execute(query, parameters)))


def symbols_by_key(db: Connection, keys: Iterable[int]) -> dict[int, StoredSymbol]:
    """Keys that no symbol has any more are left out."""
    return {symbol.key: symbol for symbol in _select(db, f"key IN {LISTED}", [listed(keys)])}


def first_symbols(db: Connection, keys: Iterable[int], limit: int) -> list[StoredSymbol]:
    """Source before tests."""
    return _select(db, f"key IN {LISTED}", [listed(keys), limit], "is_test, path, ordinal LIMIT ?")


def symbols_in_file(db: Connection, file_id: int) -> list[StoredSymbol]:
    """In the order of the file's definitions."""
    return _select(db, "file = ?", [file_id])


def symbols_named(db: Connection, name: str) -> list[StoredSymbol]:
    """Ignores case."""
    return _select(db, "name = ? COLLATE NOCASE", [name])


def names_by_key(db: Connection, keys: Iterable[int]) -> dict[int, tuple[str, str]]:
    """Each symbol's name, and its qualified name."""
    rows = db.execute(f"SELECT key, name, qualified_name FROM symbols WHERE key IN {LISTED}", [listed(keys)])
    return {key: (name, qualified_name) for key, name, qualified_name in rows}


def beside(db: Connection, symbol: StoredSymbol) -> list[tuple[str, int]]:
    """The name and line of the definitions just before and after it, among those with its parent."""
    peers = "SELECT name, line FROM symbols WHERE file = ? AND parent IS ? AND kind NOT IN ('block', 'field')"
    sides = (f"{peers} AND line < ? ORDER BY ordinal DESC LIMIT 1", f"{peers} AND line > ? ORDER BY ordinal LIMIT 1")
    return [row for side in sides for row in db.execute(side, [symbol.file, symbol.parent, symbol.line])]


def names_starting_with(db: Connection, start: str) -> list[str]:
    """Ignores case."""
    query = """SELECT DISTINCT name COLLATE NOCASE FROM symbols
               WHERE name COLLATE NOCASE BETWEEN ?1 AND ?1 || char(0x10FFFF)"""
    return [name for (name,) in db.execute(query, [start])]


def keys_named_like(db: Connection, name: str, limit: int) -> list[int]:
    """Those whose qualified names hold its letters in order: the same name first, then its letters in one piece."""
    letters = [re.sub(r"[\\%_]", r"\\\g<0>", letter) for letter in name]
    patterns = {"name": name, "whole": "".join(letters), "scattered": f"%{'%'.join(letters)}%", "limit": limit}
    return [key for (key,) in db.execute(_BY_LIKENESS, patterns)]


def count_symbols(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM symbols").fetchone()[0])


def symbol_at(symbols: Sequence[StoredSymbol], line: int) -> StoredSymbol | None:
    """The symbol that is named on the line, else the innermost one around it."""
    if named := [symbol for symbol in symbols if symbol.line == line and symbol.kind != "block"]:
        return min(named, key=lambda symbol: symbol.kind not in CALLABLE_KINDS)
    around = [symbol for symbol in symbols if symbol.comment_line <= line <= symbol.end_line]
    return min(around, key=lambda symbol: symbol.end_line - symbol.comment_line, default=None)
