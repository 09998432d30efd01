"""Signals from resolved calls and imports. A call that is merely possible counts for nothing here."""

from collections import Counter
from collections.abc import Collection, Iterable
from sqlite3 import Connection

from codedossier.graph.walk import caller_counts
from codedossier.model import text_key
from codedossier.settings import Level
from codedossier.signals.signal import BOTH, FILES, SYMBOLS, Band, Measures, Provider, Signal, Value, usual_bands
from codedossier.store.database import LISTED, listed
from codedossier.store.files import all_files
from codedossier.store.graph import (
    CALLING,
    USING,
    edge_pairs,
    edges_from,
    import_pairs,
    pending_files,
    surveyed_generation,
    unreferenced_symbols,
)

_HUB_PERCENTILE = 95
_HUB_FLOOR = 8

_SIGNALS = (
    Signal(
        "fanIn",
        BOTH,
        "Distinct callers; for a file, the files that import it.",
        (Band("unused"), Band("typical", floor=1), Band("popular", 75, 4), Band("hub", _HUB_PERCENTILE, _HUB_FLOOR)),
    ),
    Signal(
        "fanOut",
        BOTH,
        "Distinct callees; for a file, the files that it imports.",
        (Band("leaf"), Band("typical", floor=1), Band("orchestrator", 75, 5), Band("god-method", 95, 12)),
        file_bands=(Band("leaf"), Band("typical", floor=1), Band("orchestrator", 75, 8)),
    ),
    Signal(
        "pageRank",
        SYMBOLS,
        "Centrality among source, where what nothing calls has 1.",
        usual_bands(2, 5),
        is_workspace_wide=True,
    ),
    Signal(
        "transitiveImpact",
        BOTH,
        "Source that depends on it at any depth. Estimated above 128.",
        (Band("local"), Band("regional", 75, 5), Band("systemic", 95, 25)),
        is_workspace_wide=True,
    ),
    Signal(
        "testCount",
        SYMBOLS,
        "Tests that reach it through resolved calls. Estimated above 128.",
        (Band("unreached"), Band("tested", floor=1)),
        is_workspace_wide=True,
    ),
    Signal(
        "isUnused",
        SYMBOLS,
        "Whether nothing uses it or may use it, and it is not exposed in any way.",
        form="flag",
        is_workspace_wide=True,
    ),
    Signal(
        "instability",
        FILES,
        "fanOut over the sum of fanIn and fanOut.",
        (Band("stable"), Band("balanced", floor=0.3), Band("unstable", floor=0.7)),
    ),
    Signal("connectionCount", FILES, "The sum of fanIn and fanOut.", usual_bands(8, 20)),
    Signal(
        "isHub",
        FILES,
        "Whether its fanIn is above the 95th percentile of source files.",
        form="flag",
        is_workspace_wide=True,
    ),
    Signal("isLeaf", FILES, "Whether it imports nothing of the workspace.", form="flag"),
)


def _linked_symbols(db: Connection, keys: Collection[int] | None) -> list[tuple[int, str, bool]]:
    query = "SELECT key, kind, is_test FROM symbols JOIN linked USING (file)"
    rows = db.execute(query) if keys is None else db.execute(f"{query} WHERE key IN {LISTED}", [listed(keys)])
    return rows.fetchall()


def _degrees(pairs: Iterable[tuple[int, int]], end: int) -> Counter[int]:
    return Counter(pair[end] for pair in set(pairs))


def _measure_some_symbols(db: Connection, keys: Collection[int]) -> Measures:
    fan_in = caller_counts(db, keys)
    fan_out = _degrees(((edge.source, edge.target) for edge in edges_from(db, keys, CALLING)), 0)
    return [(key, {"fanIn": fan_in.get(key, 0), "fanOut": fan_out[key]}) for key, _, _ in _linked_symbols(db, keys)]


def _measure_all_symbols(db: Connection) -> Measures:
    from codedossier.signals.reach import Digraph  # scipy is slow to import, and only this process needs it.

    symbols = _linked_symbols(db, None)
    source = {key for key, _, is_test in symbols if not is_test}
    uses = set(edge_pairs(db, USING))
    fan_out = _degrees(edge_pairs(db, CALLING), 0)
    # A call to a method may run any override of it.
    overriding = list(edge_pairs(db, ["overrides"]))
    fan_in = {**_degrees(uses, 1), **caller_counts(db, {override for override, _ in overriding})}
    uses.update((base, override) for override, base in overriding)
    ranks = Digraph([pair for pair in uses if pair[0] in source and pair[0] != pair[1]]).page_ranks()
    impact, tests = Digraph(uses).dependants(source, {key for key, kind, _ in symbols if kind == "test"})
    unused = unreferenced_symbols(db)
    for key, _, _ in symbols:
        yield (
            key,
            {
                "fanIn": fan_in.get(key, 0),
                "fanOut": fan_out[key],
                "pageRank": ranks.get(key, 1),
                "transitiveImpact": impact.get(key, 0),
                "testCount": tests.get(key, 0),
                "isUnused": key in unused,
            },
        )


def _file_values(fan_in: int, fan_out: int) -> dict[str, Value]:
    return {
        "fanIn": fan_in,
        "fanOut": fan_out,
        "instability": fan_out / (fan_in + fan_out) if fan_in + fan_out else None,
        "connectionCount": fan_in + fan_out,
        "isLeaf": not fan_out,
    }


def _measure_some_files(db: Connection, ids: Collection[int]) -> Measures:
    rows = db.execute(
        "SELECT id, (SELECT count(*) FROM imports WHERE target = path), (SELECT count(*) FROM imports WHERE file = id)"
        f" FROM files JOIN linked ON linked.file = id WHERE id IN {LISTED}",
        [listed(ids)],
    )
    return [(file_id, _file_values(fan_in, fan_out)) for file_id, fan_in, fan_out in rows]


def _measure_all_files(db: Connection) -> Measures:
    from codedossier.signals.reach import Digraph

    files, imports = all_files(db), list(import_pairs(db))
    hashes = {file.id: text_key(file.path) for file in files}
    source = {hashes[file.id] for file in files if file.role != "test"}
    (impact,) = Digraph([(hashes[importer], hashes[imported]) for importer, imported in imports]).dependants(source)
    linked = [file_id for (file_id,) in db.execute("SELECT file FROM linked") if file_id in hashes]
    fan_in, fan_out = _degrees(imports, 1), _degrees(imports, 0)
    peers = sorted(fan_in[file_id] for file_id in linked if hashes[file_id] in source) or [0]
    least_for_hub = max(peers[_HUB_PERCENTILE * (len(peers) - 1) // 100] + 1, _HUB_FLOOR)
    for file_id in linked:
        wide = {"transitiveImpact": impact.get(hashes[file_id], 0), "isHub": fan_in[file_id] >= least_for_hub}
        yield file_id, {**_file_values(fan_in[file_id], fan_out[file_id]), **wide}


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> Measures:
    if level == "symbol":
        return _measure_all_symbols(db) if keys is None else _measure_some_symbols(db, keys)
    return _measure_all_files(db) if keys is None else _measure_some_files(db, keys)


def _state(db: Connection) -> object:
    return surveyed_generation(db), len(pending_files(db))


PROVIDER = Provider("graph", _SIGNALS, _measure, _state)
