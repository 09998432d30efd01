"""Signals from resolved calls and imports. A call that is merely possible counts for nothing here."""

from collections import Counter
from collections.abc import Collection
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from codedossier.graph.walk import caller_counts
from codedossier.model import Level, text_key
from codedossier.signals.signal import BOTH, FILES, SYMBOLS, Band, Measures, NoteChanges, Provider, Signal, usual_bands
from codedossier.store.arrays import Keys, Mask, as_keys, locate
from codedossier.store.files import count_files
from codedossier.store.graph import (
    CALLING,
    EXACT,
    USING,
    edges_from,
    pending_files,
    planned_generation,
)
from codedossier.store.graph_arrays import graph_checksum, read_edges, read_imports, read_members
from codedossier.store.measures import file_flags, import_counts, linked_keys, symbol_flags

if TYPE_CHECKING:
    from codedossier.signals.reach import Matrix

_HUB_PERCENTILE = 95
_HUB_FLOOR = 8
# The sketches of `reach` hold 128 nodes, and a symbol that counts itself takes one of those places.
_ESTIMATED_FROM = 127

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
        "Distinct callees that its own code names, without their overrides; for a file, the files that it imports.",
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
        f"Source that depends on it at any depth. Estimated from {_ESTIMATED_FROM} on.",
        (Band("local"), Band("regional", 75, 5), Band("systemic", 95, 25)),
        estimated_from=_ESTIMATED_FROM,
        is_workspace_wide=True,
    ),
    Signal(
        "testCount",
        SYMBOLS,
        f"Tests that reach it, or a member, through resolved calls. Estimated from {_ESTIMATED_FROM} on.",
        (Band("unreached"), Band("tested", floor=1)),
        estimated_from=_ESTIMATED_FROM,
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


def _measure_some_symbols(db: Connection, keys: Collection[int]) -> Measures:
    linked = linked_keys(db, keys)
    fan_in = Counter(caller_counts(db, keys))
    fan_out = Counter(source for source, _ in {(edge.source, edge.target) for edge in edges_from(db, keys, CALLING)})
    counts = {"fanIn": fan_in, "fanOut": fan_out}
    return Measures(linked, {name: as_keys(map(each.__getitem__, linked.tolist())) for name, each in counts.items()})


def _direct_dependants(db: Connection, keys: Keys) -> tuple["Matrix", dict[str, NDArray[Any]]]:
    """What depends on each symbol, and its fanIn and fanOut. A call to a method may run any override of it."""
    from codedossier.signals import reach  # scipy is slow to import, and only this process needs it.

    edges, size = read_edges(db, keys), len(keys)
    users, bases = reach.inbound(size, *edges.pairs(USING)), reach.inbound(size, *edges.pairs(["overrides"])[::-1])
    through_bases = reach.closure(bases) @ reach.inbound(size, *edges.pairs(set(USING) - set(EXACT)))
    callees = reach.inbound(size, *edges.pairs(CALLING)[::-1])
    return users + bases, {"fanIn": reach.degrees(users + through_bases), "fanOut": reach.degrees(callees)}


def _surroundings(callers: "Matrix", wholes: Keys, keys: Keys, flags: list[Mask]) -> Keys:
    """A checksum for each symbol, of its flags and of what depends directly on it or on its whole."""
    hashes = np.zeros(callers.shape[0], np.int64)
    hashes[wholes] = ~keys
    hashes[: len(keys)] = keys
    sums = np.asarray(callers @ hashes)
    checksums: Keys = sums[: len(keys)] + 2 * sums[wholes] + np.packbits(flags, axis=0)[0]
    return checksums


def _measure_moved_symbols(db: Connection, note_changes: NoteChanges) -> list[Measures]:
    """Counting all that reaches a symbol is dear, so that is done only in the part that an edit has affected."""
    from codedossier.signals import reach

    keys, flags = symbol_flags(db)
    is_source, is_test, is_linked = flags
    dependants, values = _direct_dependants(db, keys)
    values["pageRank"] = reach.page_ranks(dependants, is_source)
    wholes, dependants = reach.with_wholes(dependants, *read_members(db, keys))

    is_changed = np.zeros(dependants.shape[0], bool)
    changed = np.flatnonzero(note_changes(_surroundings(dependants, wholes, keys, flags)))
    is_changed[changed] = is_changed[wholes[changed]] = True
    part = reach.affected_part(dependants, is_changed)
    symbols = part[part < len(keys)]
    impact, tests = reach.dependants(dependants[part][:, part], keys[symbols], is_source[symbols], is_test[symbols])
    # Whatever is in the part has its own count there, but not always that of its whole.
    places, has_whole = locate(part, wholes)

    def known(rows: Keys | Mask | slice, **columns: NDArray[Any]) -> Measures:
        return Measures(keys[rows], {name: np.where(is_linked[rows], each, np.nan) for name, each in columns.items()})

    return [
        known(slice(None), **values),
        known(symbols, transitiveImpact=impact[: len(symbols)]),
        known(has_whole, testCount=tests[places[has_whole]]),
    ]


def _file_columns(fan_in: Keys, fan_out: Keys) -> dict[str, NDArray[Any]]:
    connections = fan_in + fan_out
    return {
        "fanIn": fan_in,
        "fanOut": fan_out,
        "instability": fan_out / np.where(connections, connections, np.nan),
        "connectionCount": connections,
        "isLeaf": fan_out == 0,
    }


def _measure_some_files(db: Connection, ids: Collection[int]) -> Measures:
    linked, fan_in, fan_out = import_counts(db, ids)
    return Measures(linked, _file_columns(fan_in, fan_out))


def _measure_all_files(db: Connection) -> Measures:
    from codedossier.signals import reach

    files = np.array(sorted((text_key(path), *rest) for path, *rest in file_flags(db)), np.int64).reshape(-1, 4)
    hashes, ids, is_source, is_linked = files[:, 0], files[:, 1], files[:, 2] > 0, files[:, 3] > 0
    importers = reach.inbound(len(ids), *read_imports(db, ids))
    fan_in, fan_out = reach.degrees(importers), reach.degrees(importers.T.tocsr())
    peers = fan_in[is_source & is_linked]
    usual = np.percentile(peers, _HUB_PERCENTILE, method="lower") if len(peers) else 0
    values = {
        **_file_columns(fan_in, fan_out),
        "transitiveImpact": reach.dependants(importers, hashes, is_source)[0],
        "isHub": fan_in >= max(usual + 1, _HUB_FLOOR),
    }
    return Measures(ids[is_linked], {name: column[is_linked] for name, column in values.items()})


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> list[Measures]:
    if level == "file":
        return [_measure_all_files(db) if keys is None else _measure_some_files(db, keys)]
    if keys is None:
        return _measure_moved_symbols(db, lambda numbers: np.ones(len(numbers), bool))
    return [_measure_some_symbols(db, keys)]


def _state(db: Connection) -> object:
    return planned_generation(db), len(pending_files(db))


def _bases(db: Connection) -> Keys:
    """One changed call can reach any file's signals, but many edits change no call."""
    return np.full(count_files(db), graph_checksum(db))


PROVIDER = Provider("graph", _SIGNALS, _measure, _state, _bases, _measure_moved_symbols)
