"""The call graph's tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Literal, NamedTuple, get_args

from msgspec import Struct, msgpack

from codedossier.model import Channel
from codedossier.store.database import LISTED, get_meta, listed, set_meta
from codedossier.store.packing import compress, decompress

# To name a function without calling it is to pass it, and to name a class is to use it.
# A call through `super` is exact: it runs no override of its target.
Relation = Literal[
    "calls", "calls exactly", "passes", "reads", "writes", "uses", "extends", "implements", "overrides", Channel
]
Status = Literal["resolved", "ambiguous", "external", "unresolved"]
ImplicitUse = Literal["entry point", "export", "override", "possible override", "kept"]

PLANNED_KEY = "graph.generation"
_OWN_RULES_KEY = "graph.ownRules"
JOIN_DUE_KEY = "graph.isJoinDue"
# In the place of a symbol, for what a file does as a whole.
WHOLE_FILE = 0
RELATIONS: tuple[Relation, ...] = get_args(Relation)
STATUSES: tuple[Status, ...] = get_args(Status)
_CALLS: tuple[Relation, ...] = ("calls", "calls exactly")
LINKING: tuple[Relation, ...] = get_args(Channel)
# These run no override of their target. A framework is given the very class that it is to use.
EXACT: tuple[Relation, ...] = ("calls exactly", *LINKING)
# What makes a callee, and what makes a caller of anything, classes and fields too.
CALLING: tuple[Relation, ...] = (*_CALLS, "passes", *LINKING)
USING: tuple[Relation, ...] = (*CALLING, "reads", "writes", "uses")
_RELATION_CODES = {relation: code for code, relation in enumerate(RELATIONS)}


class LinkedSite(Struct, array_like=True, gc=False):
    source: int
    line: int
    name: str
    relation: Relation
    status: Status
    # How it was resolved.
    basis: str
    # What it binds to, or else its candidates. An ambiguous site without any may be any member of its name.
    targets: tuple[int, ...]

    @property
    def is_call(self) -> bool:
        return self.relation in _CALLS


class LinkedFile(Struct):
    file: int
    sites: list[LinkedSite] = []
    # Those between declarations, which have no site.
    relations: list[tuple[int, Relation, int]] = []
    # Whether each is deferred, by path.
    imports: dict[str, bool] = {}
    implicit_uses: dict[int, ImplicitUse] = {}
    # What is outside the workspace: the symbol, whether it `extends` or `imports` that, and its qualified name.
    libraries: set[tuple[int, str, str]] = set()
    # Encoded facts of `ir.wiring`.
    wiring: bytes = b""
    dependencies: bytes = b""


class LinkedRows(NamedTuple):
    """A `LinkedFile` as the tables hold it. A worker makes these, so that the owner has only to insert them."""

    file: int
    # Of calls, in the order of STATUSES.
    counts: list[int]
    packed_sites: bytes
    edges: list[tuple[int, int, int]]
    loose_names: list[str]
    imports: dict[str, bool]
    implicit_uses: dict[int, ImplicitUse]
    libraries: list[tuple[int, str, str]]
    wiring: bytes
    dependencies: bytes


class StaleFile(NamedTuple):
    id: int
    path: str
    generation: int
    # The graph has not seen it before.
    is_new: bool


class PendingFile(NamedTuple):
    id: int
    path: str
    # Of its packed links.
    size_bytes: int


class RelinkPlan(NamedTuple):
    removed: list[int]
    # Id, path, generation, and whether it has anything to link.
    changed: list[tuple[int, str, int, bool]]
    # Rows of `declared`.
    gained: list[tuple[str, str, int]]
    lost: list[tuple[str, str, int]]
    affected: list[int]
    # A file came or went, or one changed that is not code. It may be a template or a manifest.
    has_other_files: bool = False


class Edge(Struct, frozen=True, gc=False):
    source: int
    relation: Relation
    target: int
    # The source's.
    file: int


_decode_sites = msgpack.Decoder(list[LinkedSite]).decode


# Keeping the graph up to date


def planned_generation(db: Connection) -> int | None:
    """The newest generation whose changes the graph has taken note of."""
    found: int | None = get_meta(db, PLANNED_KEY)
    return found


def own_rules(db: Connection) -> str:
    return str(get_meta(db, _OWN_RULES_KEY, "{}"))


def set_own_rules(db: Connection, rules: str) -> None:
    set_meta(db, _OWN_RULES_KEY, rules)
    db.execute("UPDATE graph_files SET is_pending = 1 WHERE file IN (SELECT file FROM linked)")


def changed_files(db: Connection) -> list[StaleFile]:
    query = """SELECT id, files.path, files.generation, file IS NULL FROM files LEFT JOIN graph_files ON file = id
               WHERE graph_files.generation IS NOT files.generation"""
    return list(map(StaleFile._make, db.execute(query)))


def removed_files(db: Connection) -> list[StaleFile]:
    query = """SELECT file, path, generation, 0 FROM superseded CROSS JOIN graph_files USING (file)
               WHERE file NOT IN (SELECT id FROM files)"""
    return list(map(StaleFile._make, db.execute(query)))


def superseded_links(db: Connection, file_id: int) -> bytes:
    row = db.execute("SELECT links FROM superseded WHERE file = ?", [file_id]).fetchone()
    return decompress(row[0]) if row else b""


def pending_files(db: Connection) -> list[PendingFile]:
    query = """SELECT file, path, coalesce(length(links), 0) FROM graph_files LEFT JOIN contents USING (file)
               WHERE is_pending ORDER BY path"""
    return list(map(PendingFile._make, db.execute(query)))


def has_dependencies(db: Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM dependencies").fetchone())


def dependencies_by_file(db: Connection) -> Iterator[tuple[int, bytes]]:
    return db.execute("SELECT file, hashes FROM dependencies")


def paths_declaring(db: Connection, name: str) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    query = "SELECT namespace, path FROM declared JOIN graph_files USING (file) WHERE name = ? ORDER BY 1, 2"
    for namespace, path in db.execute(query, [name]):
        paths.setdefault(namespace, []).append(path)
    return paths


def places_declaring(db: Connection, name: str) -> set[tuple[str, int]]:
    return set(db.execute("SELECT namespace, file FROM declared WHERE name = ?", [name]))


def all_paths(db: Connection) -> list[str]:
    return [path for (path,) in db.execute("SELECT path FROM files ORDER BY path")]


def links_at(db: Connection, path: str) -> bytes:
    row = db.execute("SELECT links FROM files JOIN contents ON file = id WHERE path = ?", [path]).fetchone()
    return decompress(row[0]) if row else b""


def write_plan(db: Connection, plan: RelinkPlan) -> None:
    db.execute("DELETE FROM superseded")
    if plan.has_other_files and db.execute("SELECT 1 FROM wiring").fetchone():
        set_meta(db, JOIN_DUE_KEY, 1)
    db.execute(f"DELETE FROM graph_files WHERE file IN {LISTED}", [listed(plan.removed)])
    db.execute(f"UPDATE graph_files SET is_pending = 1 WHERE file IN {LISTED}", [listed(plan.affected)])
    db.executemany(
        """INSERT INTO graph_files VALUES (?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET generation = excluded.generation, is_pending = excluded.is_pending""",
        plan.changed,
    )
    db.executemany("DELETE FROM declared WHERE name = ? AND namespace = ? AND file = ?", plan.lost)
    db.executemany("INSERT INTO declared VALUES (?, ?, ?)", plan.gained)


def rows_of(linked: LinkedFile) -> LinkedRows:
    sites = linked.sites
    counts = Counter([site.status for site in sites if site.relation in _CALLS])
    edges = {(s.source, s.relation, target) for s in sites if s.status == "resolved" for target in s.targets}
    edges.update(linked.relations)
    return LinkedRows(
        file=linked.file,
        counts=[counts[status] for status in STATUSES],
        packed_sites=compress(msgpack.encode(sites)),
        edges=sorted([(source, _RELATION_CODES[relation], target) for source, relation, target in edges]),
        loose_names=sorted({site.name for site in sites if site.status in ("ambiguous", "unresolved")}),
        imports=linked.imports,
        implicit_uses=linked.implicit_uses,
        libraries=sorted(linked.libraries),
        wiring=linked.wiring,
        dependencies=linked.dependencies,
    )


def write_linked(db: Connection, rows: LinkedRows) -> None:
    file = rows.file
    was_wired = "SELECT 1 FROM wiring WHERE file = ?1 UNION ALL SELECT 1 FROM links WHERE file = ?1"
    if rows.wiring or db.execute(was_wired, [file]).fetchone():
        set_meta(db, JOIN_DUE_KEY, 1)
    db.execute("DELETE FROM linked WHERE file = ?", [file])
    db.execute("UPDATE graph_files SET is_pending = 0 WHERE file = ?", [file])
    # A text that says nothing is no part of the graph, so its signals stay unknown.
    if not rows.dependencies and not rows.wiring:
        return
    db.execute("INSERT INTO linked VALUES (?, ?, ?, ?, ?, ?)", [file, *rows.counts, rows.packed_sites])
    db.execute("INSERT INTO dependencies VALUES (?, ?)", [file, rows.dependencies])
    db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?)", [(file, *edge) for edge in rows.edges])
    db.executemany("INSERT INTO libraries VALUES (?, ?, ?, ?)", [(file, *each) for each in rows.libraries])
    db.executemany("INSERT INTO loose_names VALUES (?, ?)", [(file, name) for name in rows.loose_names])
    db.executemany("INSERT INTO imports VALUES (?, ?, ?)", [(file, *each) for each in rows.imports.items()])
    db.executemany("INSERT INTO implicit_uses VALUES (?, ?, ?)", [(file, *each) for each in rows.implicit_uses.items()])
    if rows.wiring:
        db.execute("INSERT INTO wiring VALUES (?, ?)", [file, rows.wiring])


# Reading around a symbol


def sites_in_file(db: Connection, file_id: int) -> list[LinkedSite]:
    row = db.execute("SELECT sites FROM linked WHERE file = ?", [file_id]).fetchone()
    return _decode_sites(decompress(row[0])) if row else []


def has_relation(relations: Iterable[Relation]) -> str:
    """A condition on `edges`. The plus keeps SQLite from searching an index once for each relation."""
    return f"+relation IN ({', '.join(str(_RELATION_CODES[relation]) for relation in relations)})"


def _edges(rows: Iterable[tuple[int, int, int, int]]) -> list[Edge]:
    return [Edge(source, RELATIONS[relation], target, file) for source, relation, target, file in rows]


def edges_from(db: Connection, keys: Iterable[int], relations: Iterable[Relation]) -> list[Edge]:
    query = f"""SELECT source, relation, target, edges.file FROM symbols
                CROSS JOIN edges ON edges.file = symbols.file AND source = key
                WHERE key IN {LISTED} AND {has_relation(relations)}"""
    return _edges(db.execute(query, [listed(keys)]))


def edges_to(db: Connection, keys: Iterable[int], relations: Iterable[Relation]) -> list[Edge]:
    query = f"""SELECT source, relation, target, file FROM edges
                WHERE target IN {LISTED} AND {has_relation(relations)}"""
    return _edges(db.execute(query, [listed(keys)]))


def files_with_loose_name(db: Connection, names: Iterable[str]) -> list[int]:
    query = f"SELECT DISTINCT file FROM loose_names WHERE name IN {LISTED} ORDER BY file"
    return [file for (file,) in db.execute(query, [listed(names)])]


def imported_paths(db: Connection, file_id: int) -> list[str]:
    return [path for (path,) in db.execute("SELECT target FROM imports WHERE file = ?", [file_id])]


def library_names(db: Connection, file_id: int, source: int, relation: str) -> list[str]:
    query = "SELECT name FROM libraries WHERE file = ? AND source = ? AND relation = ?"
    return [name for (name,) in db.execute(query, [file_id, source, relation])]


def importing_paths(db: Connection, path: str) -> list[str]:
    query = "SELECT path FROM imports JOIN files ON id = file WHERE target = ? ORDER BY role = 'test', path"
    return [importer for (importer,) in db.execute(query, [path])]


def implicit_use_of(db: Connection, key: int) -> ImplicitUse | None:
    row = db.execute("SELECT reason FROM implicit_uses WHERE symbol = ? ORDER BY reason", [key]).fetchone()
    return row[0] if row else None


# Reading in bulk


def call_counts(db: Connection) -> dict[str, dict[Status, int]]:
    """By language."""
    sums = ", ".join(f"SUM({status})" for status in STATUSES)
    code = "linked JOIN dependencies USING (file) JOIN files ON id = file WHERE length(hashes)"
    rows = db.execute(f"SELECT language, {sums} FROM {code} GROUP BY language")
    return {language: dict(zip(STATUSES, counts, strict=True)) for language, *counts in rows}
