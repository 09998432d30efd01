"""A whole ranking: with a query by relevance, and without one by a preset's signals alone."""

from collections.abc import Mapping

import numpy as np

from codedossier.ranking import order, pointers
from codedossier.ranking.lexical import query_terms
from codedossier.ranking.relevance import Mode, Scored, Sources, relevance
from codedossier.ranking.view import View
from codedossier.store.roster import Mask


def rank_by_signals(view: View, allowed: Mask, weights: Mapping[str, float]) -> Scored:
    rows = np.flatnonzero(allowed)
    notes = [] if weights else ["With no query and no weights, hits stand in the order of their paths."]
    return Scored(rows, view.weigh(weights, rows), notes=notes)


def rank_by_query(
    view: View,
    sources: Sources,
    query: str,
    allowed: Mask,
    mode: Mode,
    weights: Mapping[str, float],
    strength: float,
    depth: int,
) -> Scored:
    has_unknown_word = any(not sources.code.frequency("body", stem) for stem in query_terms(query[:200]).words)
    pointed = {
        "name": pointers.by_name(view, query, has_unknown_word) if mode != "semantic" else {},
        "frame": pointers.by_frames(view, query),
        "commit": pointers.by_commit(view, query),
    }
    named = np.flatnonzero(allowed & view.roster.with_keys(key for points in pointed.values() for key in points))
    scored = relevance(view, sources, query, allowed, mode, named, depth)
    order.discount_roles(view, scored)
    order.apply_weights(view, scored, weights, strength)
    order.discount_crowding(view, scored)
    keys = view.roster.keys[scored.rows].tolist()
    for name, points in pointed.items():
        scored.parts[name] = np.array([points.get(key, 0) for key in keys], np.float32)
    is_relevant = scored.total > 0
    scored.rows, scored.parts = (
        scored.rows[is_relevant],
        {name: part[is_relevant] for name, part in scored.parts.items()},
    )
    return scored
