"""What nothing in the graph uses, and the words that may stand for it elsewhere."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.model import Kind
from codedossier.store.database import LISTED, listed
from codedossier.store.graph import Relation, has_relation

# A file's id, its generation, and the packed keys of its words.
QuotedRow = tuple[int, int, bytes]

_UNQUOTED = """FROM files JOIN graph_files ON graph_files.file = id LEFT JOIN quoted ON quoted.file = id
               WHERE role != 'documentation' AND quoted.generation IS NOT files.generation"""
_IS_NO_TARGET = f"""NOT EXISTS (SELECT 1 FROM edges WHERE target = key AND source != key
                                AND NOT {has_relation(["overrides"])})
                    AND key NOT IN (SELECT target FROM rivals)"""
_COLUMNS = """key, symbol.file, path, symbol.name, kind, comment_line, end_line, start_line < symbol.line, parent"""
_IN_SOURCE = "FROM symbols AS symbol JOIN files ON id = symbol.file WHERE role = 'source' AND NOT symbol.is_test"
_HOLDS_SETTINGS = "owner.name LIKE '%config' OR owner.name LIKE '%settings'"
_ENTRY_POINTS = "SELECT implicit_uses.symbol FROM implicit_uses WHERE reason = 'entry point'"


class Candidate(NamedTuple):
    key: int
    file: int
    path: str
    name: str
    kind: Kind
    first_line: int
    last_line: int
    is_decorated: bool
    parent: int | None


def _has_edge(relation: Relation) -> str:
    return f"EXISTS (SELECT 1 FROM edges WHERE file = id AND source = key AND {has_relation([relation])})"


def has_files_to_quote(db: Connection) -> bool:
    return bool(db.execute(f"SELECT 1 {_UNQUOTED} LIMIT 1").fetchone())


def files_to_quote(db: Connection) -> list[tuple[int, int, str]]:
    """Each file's id, generation and path."""
    return db.execute(f"SELECT id, files.generation, files.path {_UNQUOTED}").fetchall()


def write_quoted(db: Connection, rows: Iterable[QuotedRow]) -> None:
    db.executemany("INSERT OR REPLACE INTO quoted VALUES (?, ?, ?)", rows)


def quoted_words(db: Connection) -> Iterator[tuple[int, bytes]]:
    return db.execute("SELECT file, words FROM quoted ORDER BY file")


def quoted_state(db: Connection) -> tuple[int, int]:
    count, generations = db.execute("SELECT count(*), total(generation) FROM quoted").fetchone()
    return count, int(generations)


def unreferenced_symbols(db: Connection) -> list[Candidate]:
    """Functions, classes and fields that nothing else uses or may use, and that are not exposed in any way.

    A class that holds a test or an entry point is in use, and so are the fields of an inner class of options.
    A subclass whose body calls something may register itself.
    The members of an object that is written out are left to whoever is given it, and so are the constants of a class of
    settings.
    """
    query = f"""SELECT {_COLUMNS} {_IN_SOURCE} AND kind IN ('function', 'method', 'class', 'field') AND {_IS_NO_TARGET}
        AND id IN (SELECT file FROM linked)
        AND NOT EXISTS (SELECT 1 FROM loose_names WHERE name = rtrim(symbol.name, '='))
        AND key NOT IN (SELECT handler FROM routes UNION SELECT implicit_uses.symbol FROM implicit_uses)
        AND key NOT IN (SELECT parent FROM symbols WHERE kind = 'test' AND parent IS NOT NULL)
        AND key NOT IN (SELECT parent FROM symbols WHERE key IN ({_ENTRY_POINTS}) AND parent IS NOT NULL)
        AND NOT (kind = 'field' AND coalesce(parent, 0) IN
                 (SELECT key FROM symbols WHERE key IN ({_ENTRY_POINTS}) AND parent IS NOT NULL))
        AND NOT (kind = 'class' AND {_has_edge("extends")} AND {_has_edge("calls")})
        AND (kind IN ('function', 'class') OR (parent IS NULL AND (kind = 'field' OR qualified_name != symbol.name))
             OR EXISTS (SELECT 1 FROM symbols AS owner WHERE owner.key = symbol.parent AND owner.kind = 'class'
                        AND NOT (symbol.name = upper(symbol.name) AND ({_HOLDS_SETTINGS}))))"""
    return list(map(Candidate._make, db.execute(query)))


def uncalled_classes(db: Connection, keys: Iterable[int]) -> list[tuple[int, str, bool]]:
    """Those of which no constructor or method is known to be called, by code or by a framework.

    Each with its own name and its heirs', and whether anything but an heir refers to it.
    """
    heirs = f"SELECT source FROM edges WHERE target = owner.key AND {has_relation(['extends'])}"
    query = f"""
        SELECT key, (SELECT group_concat(name, ' ') FROM symbols WHERE key = owner.key OR key IN ({heirs})),
               EXISTS (SELECT 1 FROM edges WHERE target = owner.key AND source NOT IN ({heirs}))
        FROM symbols AS owner WHERE key IN {LISTED} AND kind = 'class' AND NOT EXISTS (
            SELECT 1 FROM symbols AS part WHERE part.file = owner.file AND owner.key IN (part.key, part.parent)
            AND (EXISTS (SELECT 1 FROM edges WHERE target = part.key AND {has_relation(["calls", "route"])})
                 OR EXISTS (SELECT 1 FROM implicit_uses WHERE symbol = part.key)))"""
    return db.execute(query, [listed(keys)]).fetchall()


def templates(db: Connection) -> list[tuple[Candidate, bool]]:
    """Each with whether nothing renders it."""
    query = f"SELECT {_COLUMNS}, {_IS_NO_TARGET} {_IN_SOURCE} AND kind = 'template'"
    return [(Candidate._make(row), bool(is_unused)) for *row, is_unused in db.execute(query)]


def requested_handlers(db: Connection) -> set[int]:
    """Those that a request or a call reaches, or may reach."""
    query = f"""SELECT handler FROM routes WHERE handler IN (SELECT target FROM rivals) OR EXISTS
                (SELECT 1 FROM edges WHERE target = handler AND {has_relation(["request", "calls"])})"""
    return {key for (key,) in db.execute(query)}
