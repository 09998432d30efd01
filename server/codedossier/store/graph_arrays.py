"""The call graph in bulk."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.model import text_key
from codedossier.store.arrays import Keys, locate, read_integers
from codedossier.store.database import LISTED, listed
from codedossier.store.graph import RELATIONS, Relation, has_relation
from codedossier.store.symbol_table import KIND_NUMBER

# Below 2**31, so that SQLite can multiply two remainders and add up billions.
_PRIMES = (2_147_483_647, 2_147_483_629, 2_147_483_587)
# On their way from SQLite, edges take ten times the memory that they end in.
_FILES_PER_READ = 1000


class Edges(NamedTuple):
    sources: NDArray[np.int32]
    # Positions in RELATIONS.
    relations: NDArray[np.int32]
    targets: NDArray[np.int32]

    def pairs(self, relations: Iterable[Relation]) -> tuple[Keys, Keys]:
        is_chosen = np.isin(RELATIONS, list(relations))[self.relations]
        return self.sources[is_chosen].astype(np.int64), self.targets[is_chosen].astype(np.int64)


def sources_of(db: Connection, keys: Iterable[int], relations: Iterable[Relation]) -> set[int]:
    edges = f"edges WHERE target IN {LISTED} AND {has_relation(relations)}"
    return set(read_integers(db, ["source"], edges, [listed(keys)])[0].tolist())


def targets_of(db: Connection, keys: Iterable[int], relations: Iterable[Relation]) -> set[int]:
    edges = f"""symbols CROSS JOIN edges ON edges.file = symbols.file AND source = key
                WHERE key IN {LISTED} AND {has_relation(relations)}"""
    return set(read_integers(db, ["target"], edges, [listed(keys)])[0].tolist())


def overrides_in_file(db: Connection, file_id: int) -> set[int]:
    query = f"""SELECT source FROM edges WHERE file = ?1 AND {has_relation(["overrides"])}
                UNION SELECT symbol FROM implicit_uses WHERE file = ?1 AND reason = 'override'"""
    return {key for (key,) in db.execute(query, [file_id])}


def calls_outside_tests(db: Connection) -> Keys:
    """A row of source and target for each. Tests make most calls, and nothing calls them back."""
    edges = f"files CROSS JOIN edges ON file = id WHERE role != 'test' AND {has_relation(['calls', 'calls exactly'])}"
    return np.column_stack(read_integers(db, ["source", "target"], edges))


def imports_at_load(db: Connection) -> Keys:
    """A row for each, with the ids of the importing and the imported file."""
    source = "imports JOIN files ON path = target WHERE NOT is_deferred"
    return np.column_stack(read_integers(db, ["file", "id"], source))


def read_edges(db: Connection, keys: Keys) -> Edges:
    """Their ends are positions among the ordered keys. One to a symbol that has just gone is left out."""
    (last_file,) = db.execute("SELECT coalesce(max(file), 0) FROM edges").fetchone()
    parts = []
    for first in range(0, last_file + 1, _FILES_PER_READ):
        among = "edges WHERE file >= ? AND file < ?", [first, first + _FILES_PER_READ]
        sources, relations, targets = read_integers(db, ["source", "relation", "target"], *among)
        (sources, has_source), (targets, has_target) = locate(keys, sources), locate(keys, targets)
        parts.append(np.array([sources, relations, targets], np.int32)[:, has_source & has_target])
    return Edges._make(np.concatenate(parts, axis=1))


def read_imports(db: Connection, file_ids: Keys) -> tuple[Keys, Keys]:
    """The importing and the imported files, as positions among the ids of all files."""
    source = "imports JOIN files ON path = target WHERE file IN (SELECT id FROM files)"
    importing, imported = read_integers(db, ["file", "id"], source)
    places = np.zeros(file_ids.max(initial=0) + 1, np.int64)
    places[file_ids] = np.arange(len(file_ids))
    return places[importing], places[imported]


def _sum_of_products(left: str, right: str) -> str:
    return f"count(*), sum(({left}) % {_PRIMES[0]} * (({right}) % {_PRIMES[1]}) % {_PRIMES[2]})"


def graph_checksum(db: Connection) -> int:
    """Of the symbols and all edges between them, but not of their lines. It costs a fraction of reading them."""
    kind = f"2 * {KIND_NUMBER} + is_test + 1"
    queries = (
        f"SELECT {_sum_of_products('source', 'target / 16 + relation')} FROM edges",
        f"SELECT {_sum_of_products('key', f'coalesce(parent, 0) / 16 + {kind}')} FROM symbols",
        "SELECT group_concat(target || files) FROM (SELECT target, sum(file * file) AS files FROM imports GROUP BY 1)",
        "SELECT group_concat(id || role), (SELECT count(*) FROM linked) FROM files",
    )
    return text_key(" ".join(str(value) for query in queries for value in db.execute(query).fetchone()))


def read_members(db: Connection, keys: Keys) -> tuple[Keys, Keys]:
    """Each class and each of its members, as positions among `keys`. A method may be written outside its class."""
    (classes,) = read_integers(db, ["key"], "symbols WHERE kind = 'class'")
    # Looking up each parent in SQL takes four times as long.
    inside = np.array(read_integers(db, ["parent", "key"], "symbols WHERE parent NOTNULL"))
    outside = """symbols AS member CROSS JOIN symbols AS holder USING (file)
                 WHERE member.parent ISNULL AND member.kind = 'method' AND holder.kind = 'class'
                 AND member.qualified_name = holder.qualified_name || '.' || member.name"""
    pairs = [inside[:, np.isin(inside[0], classes)], np.array(read_integers(db, ["holder.key", "member.key"], outside))]
    holders, members = np.searchsorted(keys, np.concatenate(pairs, axis=1))
    return holders, members


def inner_functions(db: Connection) -> list[Keys]:
    """The keys of functions, and of what is defined in them, which runs with them though no call may name it."""
    source = """symbols AS inside, symbols AS around
                WHERE around.key = inside.parent AND around.kind NOT IN ('class', 'section')"""
    return read_integers(db, ["around.key", "inside.key"], source)
