"""Nearness in meaning."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np

from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Keys, Mask, as_keys, spans
from codedossier.store.best_vectors import BestVectors
from codedossier.store.symbol_table import SymbolTable
from codedossier.store.vectors import Vectors

VectorSource = Literal["chroma", "scan"]

# Chroma's order is approximate. Fetching this many and scoring them exactly finds 95-99% of the true first 20.
_CHROMA_FETCH = 400
# A filter that keeps less than this share of Chroma's content would leave too few of its hits.
_NARROW_SHARE = 0.2
# Room for the later parts of long functions.
_PASSAGES_PER_ROW = 4


class VectorSearch(Protocol):
    store: BestVectors
    # Embedding costs neither money nor a round trip.
    is_local: bool
    # Its cosines are those that confidence was calibrated on.
    is_default: bool
    knows_all_scripts: bool

    def embed_query(self, text: str) -> Vectors: ...

    def nearest(self, query: Vectors, limit: int) -> tuple[Keys, Keys] | None: ...

    def related_words(self, words: Sequence[str]) -> list[dict[str, float]]: ...


def _passage_cosines(view: View, vectors: VectorSearch, query: Vectors, chosen: Mask) -> tuple[Rows, Numbers]:
    """The row and the cosine of each chosen passage that has a vector."""
    passages = np.flatnonzero(chosen)
    found = vectors.store.similarities(view.symbol_table.vector_keys[passages], query)
    return view.symbol_table.passage_rows[passages[~np.isnan(found)]], found[~np.isnan(found)]


def cosines(view: View, vectors: VectorSearch, query: Vectors, rows: Rows) -> Numbers:
    """That of each row's best passage, or NaN where it has no vector."""
    is_wanted, best = (
        np.zeros(len(view.symbol_table.rows), bool),
        np.full(len(view.symbol_table.rows), np.nan, np.float32),
    )
    is_wanted[rows] = True
    np.fmax.at(best, *_passage_cosines(view, vectors, query, is_wanted[view.symbol_table.passage_rows]))
    return best[rows]


def _left_to_scan(symbol_table: SymbolTable, near: Keys, held: Keys) -> Mask:
    """The passages that Chroma does not hold, and its hits."""
    is_left = ~symbol_table.has_vector_among(held)
    first = np.searchsorted(symbol_table.vector_keys, near)
    is_left[spans(first, np.searchsorted(symbol_table.vector_keys, near, "right") - first)] = True
    return is_left


def nearest_rows(
    view: View, vectors: VectorSearch, query: Vectors, allowed: Mask, limit: int
) -> tuple[Rows, VectorSource]:
    symbol_table, chosen = view.symbol_table, allowed[view.symbol_table.passage_rows]
    in_source = ~symbol_table.passages["is_test"]
    is_broad = np.count_nonzero(chosen & in_source) >= _NARROW_SHARE * np.count_nonzero(in_source)
    if answer := is_broad and vectors.nearest(query, max(_CHROMA_FETCH, limit)):
        chosen &= _left_to_scan(symbol_table, *answer)
    rows, found = _passage_cosines(view, vectors, query, chosen)
    if len(rows) > (room := _PASSAGES_PER_ROW * limit):
        is_near = found >= np.partition(found, -room)[-room]
        rows, found = rows[is_near], found[is_near]
    ranked = dict.fromkeys(rows[np.lexsort((rows, -found))].tolist())
    return as_keys(ranked)[:limit], "chroma" if answer else "scan"
