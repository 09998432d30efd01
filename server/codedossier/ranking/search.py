"""A whole ranking: with a query by relevance, and without one by a preset's signals alone."""

from collections.abc import Mapping

import numpy as np

from codedossier.ranking import exact_matches, order
from codedossier.ranking.evidence import MAX_MATCHES, Mode, Sources, gather
from codedossier.ranking.relevance import Scored, relevance
from codedossier.ranking.view import Rows, View
from codedossier.store.arrays import Mask

# A candidate with less than this share of the best one's relevance would only pad the page.
_LEAST_SHARE_OF_BEST = 0.2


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
) -> Scored:
    pointed = {
        "name": exact_matches.by_name(view, sources.code, query) if mode != "semantic" else {},
        "frame": exact_matches.by_frames(view, query),
        "route": exact_matches.by_route(view, query),
        "commit": exact_matches.by_commit(view, query),
    }
    is_pointed_at = allowed & view.symbol_table.with_keys(key for points in pointed.values() for key in points)
    evidence = gather(view, sources, query, allowed, mode, np.flatnonzero(is_pointed_at))
    scored = relevance(
        view, evidence, query, knows_all_scripts=bool(sources.vectors and sources.vectors.knows_all_scripts)
    )
    total = scored.total
    considered = scored.rows
    scored.keep((total > _LEAST_SHARE_OF_BEST * total.max(initial=0)) | is_pointed_at[scored.rows])
    order.discount_roles(view, scored)
    order.apply_weights(view, scored, weights, strength)
    order.discount_crowding(view, scored)
    keys = view.symbol_table.keys[scored.rows].tolist()
    for name, points in pointed.items():
        scored.parts[name] = np.array([points.get(key, 0) for key in keys], np.float32)
    if not evidence.is_weak:
        _add_further_matches(scored, evidence.matches, considered)
    elif len(scored.rows) and not is_pointed_at.any():
        scored.notes.append("These hits are weak: nothing here has much of the query's words or meaning.")
    return scored


def _add_further_matches(scored: Scored, matches: Rows, considered: Rows) -> None:
    """Behind the candidates, in the order in which they matched, so that all pages come from one ranking."""
    was_considered = np.isin(matches, considered)
    further, leading = matches[~was_considered], matches[: was_considered.cumprod().sum()]
    # Where a better match would only have padded the page, so would these.
    if not len(further) or not len(leading) or leading[-1] not in scored.rows:
        return
    points = np.linspace(max(scored.total.min(), 0), 0, len(further) + 2, dtype=np.float32)[1:-1]
    scored.parts = {name: np.pad(part, (0, len(further))) for name, part in scored.parts.items()}
    scored.parts["furtherMatch"] = np.pad(points, (len(scored.rows), 0))
    scored.rows, scored.is_cut = np.concatenate([scored.rows, further]), len(matches) == MAX_MATCHES
