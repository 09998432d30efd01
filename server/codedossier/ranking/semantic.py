"""Nearness in meaning."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np

from codedossier.ranking.view import Rows, View
from codedossier.signals.standings import Numbers
from codedossier.store.roster import Keys, Mask, locate
from codedossier.store.vectors import Vectors, VectorStore

VectorSource = Literal["chroma", "scan"]

# Chroma's order is approximate. Fetching this many and scoring them exactly finds 95-99% of the true first 20.
_CHROMA_FETCH = 400
# A filter that keeps less than this share of Chroma's content would leave too few of its hits.
_NARROW_SHARE = 0.2


class VectorSearch(Protocol):
    store: VectorStore
    # Embedding costs neither money nor a round trip.
    is_local: bool
    knows_all_scripts: bool

    def embed_query(self, text: str) -> Vectors: ...

    def nearest(self, query: Vectors, limit: int) -> tuple[Keys, Keys] | None: ...

    def related_words(self, words: Sequence[str]) -> list[dict[str, float]]: ...


def _best_cosines(view: View, vectors: VectorSearch, query: Vectors, chosen: Mask) -> Numbers:
    """For every row, that of the best of its chosen passages; NaN where it has none."""
    roster, best = view.roster, np.full(len(view.roster.rows), np.nan, np.float32)
    np.fmax.at(best, roster.passage_rows[chosen], vectors.store.similarities(roster.passages["gist"][chosen], query))
    return best


def cosines(view: View, vectors: VectorSearch, query: Vectors, rows: Rows) -> Numbers:
    """NaN for a row with no vector."""
    is_wanted = np.zeros(len(view.roster.rows), bool)
    is_wanted[rows] = True
    return _best_cosines(view, vectors, query, is_wanted[view.roster.passage_rows])[rows]


def nearest_rows(
    view: View, vectors: VectorSearch, query: Vectors, allowed: Mask, limit: int
) -> tuple[Rows, VectorSource]:
    passages, chosen = view.roster.passages, allowed[view.roster.passage_rows]
    is_broad = np.count_nonzero(chosen & ~passages["is_test"]) >= _NARROW_SHARE * np.count_nonzero(~passages["is_test"])
    if answer := is_broad and vectors.nearest(query, max(_CHROMA_FETCH, limit)):
        near, held = answer
        # What Chroma does not hold is left to the exact scan, along with its hits.
        chosen &= locate(np.sort(near), passages["gist"])[1] | ~locate(held, passages["gist"])[1]
    found = _best_cosines(view, vectors, query, chosen)
    rows = np.flatnonzero(~np.isnan(found))
    return rows[np.argsort(-found[rows], kind="stable")[:limit]], "chroma" if answer else "scan"
