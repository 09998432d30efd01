"""How well each candidate answers a query, as parts that add up to its score."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from codedossier.model import DossierError
from codedossier.ranking.lexical import CODE_BOOSTS, LexicalQuery, query_terms
from codedossier.ranking.semantic import VectorSearch, VectorSource, cosines, nearest_rows
from codedossier.ranking.view import Rows, View
from codedossier.signals.standings import Numbers
from codedossier.store.keywords import KeywordIndex
from codedossier.store.roster import Mask

Mode = Literal["hybrid", "semantic", "keyword"]

_CANDIDATES = 150
# Below this cosine two texts have nothing to do with each other.
_UNRELATED = 0.2
_COMMITS_WEIGHT = 0.25


@dataclass(frozen=True)
class Sources:
    code: KeywordIndex
    subjects: KeywordIndex
    vectors: VectorSearch | None


@dataclass
class Scored:
    rows: Rows
    parts: dict[str, Numbers] = field(default_factory=dict)
    vector_source: VectorSource | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> Numbers:
        return sum(self.parts.values(), np.zeros(len(self.rows), np.float32))


def _share_of_best(scores: Numbers) -> Numbers:
    return scores / max(scores.max(initial=0), np.float32(1e-9))


def relevance(view: View, sources: Sources, query: str, allowed: Mask, mode: Mode, named: Rows, depth: int) -> Scored:
    """`named` are rows that the query points at by other means. They are scored whether or not they match."""
    limit, terms, scored = max(_CANDIDATES, depth), query_terms(query), Scored(named)
    vector = None
    if sources.vectors and mode != "keyword":
        try:
            vector = sources.vectors.embed_query(query)
            near, scored.vector_source = nearest_rows(view, sources.vectors, vector, allowed, limit)
            scored.rows = np.union1d(scored.rows, near)
        except DossierError as error:
            scored.notes.append(f"Searched by keywords alone: {error}.")
    coverage = 0.0
    if mode != "semantic" or vector is None:
        code = LexicalQuery(sources.code, terms, CODE_BOOSTS)
        subjects = LexicalQuery(sources.subjects, terms, {"subjects": 1.0})
        best = code.best(view, allowed, limit)
        scored.rows = np.union1d(scored.rows, np.concatenate([best, subjects.best(view, allowed, limit // 3)]))
        keys = view.roster.keys[scored.rows].tolist()
        coverage = code.coverage(int(view.roster.keys[best[0]])) if len(best) else 0
        weight = 0.15 + 0.85 * coverage if vector is not None else 1
        scored.parts["keywords"] = weight * _share_of_best(code.scores(keys))
        scored.parts["commits"] = _COMMITS_WEIGHT * _share_of_best(subjects.scores(keys))
    if sources.vectors and vector is not None:
        nearness = np.nan_to_num(cosines(view, sources.vectors, vector, scored.rows) - _UNRELATED).clip(min=0)
        scored.parts["meaning"] = _share_of_best(nearness) * 0.7
    return scored
