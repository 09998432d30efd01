"""The functions by which to find one's way: where the program is entered, and what it leans on."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from codedossier.model import CALLABLE_KINDS, KINDS
from codedossier.store.arrays import Keys, Mask, distinct, locate, spans
from codedossier.store.graph import CALLING
from codedossier.store.graph_arrays import inner_functions, read_edges
from codedossier.store.symbol_table import SymbolTable

# Each is walked from, so they are first narrowed by what they call in two steps.
_CANDIDATES = 100
_DEPTH = 5
# More than any list shows, since the overview takes one from each file.
_ENTRY_POINTS = 20
_HUBS = 200


class Landmarks(NamedTuple):
    """Each list has keys with a number, the first the most telling."""

    # With how many functions each leads to.
    entry_points: list[tuple[int, int]]
    # With their callers in production code, and in tests.
    hubs: list[tuple[int, int]]
    tested: list[tuple[int, int]]


def _distinct_pairs(sources: Keys, targets: Keys, size: int) -> tuple[Keys, Keys]:
    """Ordered by source, and without loops."""
    return np.divmod(distinct((sources * size + targets)[sources != targets]), size)


def _entry_points(sources: Keys, targets: Keys, size: int, is_handler: Mask) -> Iterator[tuple[int, int]]:
    """Each leads to the most that those before it do not, so ten wrappers of one function take one place."""
    counts = np.bincount(sources, minlength=size)
    starts, promise = counts.cumsum() - counts, np.bincount(sources, 1 + counts[targets], size)
    # An application is entered by its routes, and a library by whatever nothing in it calls.
    promise[~is_handler if is_handler.any() else targets] = 0

    def walk(start: int) -> Keys:
        is_reached, frontier = np.zeros(size, bool), np.array([start])
        for _ in range(_DEPTH):
            following = targets[spans(starts[frontier], counts[frontier])]
            frontier = distinct(following[~is_reached[following]])
            is_reached[frontier] = True
        return np.flatnonzero(is_reached)

    leads, is_new = {row: walk(row) for row, _ in _largest(promise, _CANDIDATES)}, np.ones(size, bool)
    for _ in range(min(_ENTRY_POINTS, len(leads))):
        best = max(leads, key=lambda row: is_new[leads[row]].sum())
        if not is_new[leads[best]].any():
            return
        is_new[leads[best]] = False
        yield best, len(leads.pop(best))


def _largest(numbers: Keys, count: int) -> list[tuple[int, int]]:
    return [(row, int(numbers[row])) for row in np.argsort(-numbers, kind="stable")[:count].tolist() if numbers[row]]


def find_landmarks(db: Connection, symbol_table: SymbolTable, handlers: set[int]) -> Landmarks:
    size, edges = len(symbol_table.keys), read_edges(db, symbol_table.keys)
    can_run = np.isin(symbol_table.rows["kind"], [KINDS.index(kind) for kind in (*CALLABLE_KINDS, "block", "template")])
    is_production = symbol_table.is_source & can_run
    callers, callees = _distinct_pairs(*edges.pairs(set(CALLING) - {"hook", "route", "request"}), size)

    def calls_from(is_caller: Mask) -> Keys:
        return np.bincount(callees[is_caller[callers] & is_production[callees]], minlength=size)

    in_production, (methods, bases) = calls_from(is_production), edges.pairs(["overrides"])
    around, inside = (locate(symbol_table.keys, keys)[0] for keys in inner_functions(db))
    is_called = in_production[bases] > 0
    sources = np.concatenate([callers, bases[is_called], around])
    targets = np.concatenate([callees, methods[is_called], inside])
    is_kept = is_production[sources] & is_production[targets]
    ranked = (
        _entry_points(
            *_distinct_pairs(sources[is_kept], targets[is_kept], size), size, symbol_table.with_keys(handlers)
        ),
        _largest(in_production, _HUBS),
        _largest(calls_from(symbol_table.rows["is_test"]), _HUBS),
    )
    return Landmarks._make([(int(symbol_table.keys[row]), number) for row, number in rows] for rows in ranked)
