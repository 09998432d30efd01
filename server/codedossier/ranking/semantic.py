"""Nearness in meaning."""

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

    def embed_query(self, text: str) -> Vectors: ...

    def nearest(self, query: Vectors, limit: int) -> tuple[Keys, Keys] | None: ...


def cosines(view: View, vectors: VectorSearch, query: Vectors, rows: Rows) -> Numbers:
    """NaN for a row with no vector."""
    return vectors.store.similarities(view.roster.rows["gist"][rows], query)


def nearest_rows(
    view: View, vectors: VectorSearch, query: Vectors, allowed: Mask, limit: int
) -> tuple[Rows, VectorSource]:
    gists = view.roster.rows["gist"]
    rows, source = np.flatnonzero(allowed & (gists != 0)), "scan"
    is_broad = (~view.roster.rows["is_test"][rows]).sum() >= _NARROW_SHARE * (
        ~view.roster.rows["is_test"] & (gists != 0)
    ).sum()
    if is_broad and (answer := vectors.nearest(query, max(_CHROMA_FETCH, 2 * limit))):
        near, held = answer
        # What Chroma does not hold is left to the exact scan, along with its hits.
        rows, source = rows[np.isin(gists[rows], near) | ~locate(held, gists[rows])[1]], "chroma"
    found = cosines(view, vectors, query, rows)
    best = np.argsort(-found, kind="stable")[: min(limit, np.count_nonzero(~np.isnan(found)))]
    return rows[best], "chroma" if source == "chroma" else "scan"
