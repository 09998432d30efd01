"""A whole ranking: with a query by relevance, and without one by a preset's signals alone."""

from collections.abc import Mapping

import numpy as np

from codedossier.model import DossierError
from codedossier.ranking import order
from codedossier.ranking.confidence import is_unrelated, judge, measure_lead
from codedossier.ranking.evidence import MAX_MATCHES, Mode, Sources
from codedossier.ranking.exact_matches import POINTED_AT
from codedossier.ranking.features import latin_share
from codedossier.ranking.findings import Findings, find
from codedossier.ranking.relevance import Scored, relevance, weight_for
from codedossier.ranking.rerank import RERANKED, Reranking, second_look
from codedossier.ranking.view import Rows, View
from codedossier.ranking.weights import Weights, fitted_weights
from codedossier.settings import Preset
from codedossier.store.arrays import Mask

# A candidate with less than this share of the best one's relevance would only pad the page.
_LEAST_SHARE_OF_BEST = 0.2
_RELEVANCE_ALONE = Preset()


def rank_by_signals(view: View, allowed: Mask, weights: Mapping[str, float]) -> Scored:
    rows = np.flatnonzero(allowed)
    notes = [] if weights else ["With no query and no weights, hits stand in the order of their paths."]
    return Scored(rows, view.weigh(weights, rows), notes=notes)


def rank_by_query(
    view: View,
    sources: Sources,
    query: str,
    allowed: Mask,
    mode: Mode = "hybrid",
    preset: Preset = _RELEVANCE_ALONE,
    reranking: Reranking | None = None,
) -> Scored:
    """The way in for any text. `order.best_first` puts the result in order."""
    return rank_findings(view, find(view, sources, query, allowed, mode), fitted_weights(), preset, reranking)


def first_scores(view: View, found: Findings, weights: Weights) -> Scored:
    """The relevance of those candidates that are worth listing."""
    parts = relevance(found.report, found.features, weights.features)
    scored = Scored(found.rows, parts, found.vector_source, [*found.notes])
    is_pointed_at = view.symbol_table.with_keys(key for points in found.pointed.values() for key in points)[found.rows]
    is_relevant = found.is_near | (scored.total > _LEAST_SHARE_OF_BEST * scored.total.max(initial=0))
    scored.keep(is_pointed_at if is_unrelated(found.measures) else is_pointed_at | is_relevant)
    return scored


def rank_findings(view: View, found: Findings, weights: Weights, preset: Preset, reranking: Reranking | None) -> Scored:
    scored = first_scores(view, found, weights)
    if not len(scored.rows):
        scored.confidence = "none"
        return scored
    # From the first scores, so that a second look changes the order of the hits and nothing else.
    lead = measure_lead(scored.total * (1 - order.role_discounts(view, scored.rows)))
    scored.confidence, scored.most_hits = judge(weights.confidence[found.mode], found.measures | lead)
    # Whoever gives a bare name is not kept waiting.
    if reranking and not found.pointed["name"]:
        _rerank(view, scored, found, weights, reranking)
    order.discount_roles(view, scored)
    order.apply_weights(view, scored, preset.weights, preset.strength)
    order.discount_crowding(view, scored)
    keys = view.symbol_table.keys[scored.rows].tolist()
    for name, points in found.pointed.items():
        if (added := np.array([points.get(key, 0) for key in keys], np.float32)).any():
            scored.parts[name] = scored.parts.get(name, 0) + added
            if added.max() >= POINTED_AT:
                scored.confidence, scored.most_hits = "strong", None
    # As they are shown, so that the order is that of the scores shown.
    scored.parts = {name: part.round(4) for name, part in scored.parts.items()}
    if not scored.most_hits:
        _add_further_matches(scored, found.matches, found.rows)
    return scored


def _rerank(view: View, scored: Scored, found: Findings, weights: Weights, reranking: Reranking) -> None:
    if not reranking.model.knows_all_scripts and latin_share(found.report.title) < 0.5:
        scored.notes.append("The hits were not reranked: that takes a multilingual DOSSIER_RERANK_MODEL.")
        return
    try:
        positions, nearness = second_look(view, scored, found.report, reranking)
    except DossierError as error:
        scored.notes.append(f"The hits were not reranked: {error}.")
        return
    scored.parts["rerank"] = np.zeros(len(scored.rows), np.float32)
    scored.parts["rerank"][positions] = nearness * weight_for(found.report, weights.rerank)
    scored.is_reranked = len(positions) == (wanted := min(len(scored.rows), RERANKED))
    if not scored.is_reranked:
        scored.notes.append(f"There was time to rerank {len(positions)} of {wanted} hits. Ask again for the rest.")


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
