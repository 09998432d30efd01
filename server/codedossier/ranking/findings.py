"""All that the index says about a query, before any fitted weight is applied."""

import math
from dataclasses import dataclass

import numpy as np

from codedossier.ranking.confidence import Measures, measure_query
from codedossier.ranking.evidence import Evidence, Mode, Sources, gather
from codedossier.ranking.exact_matches import POINTED_AT, by_name
from codedossier.ranking.features import Features, features, latin_share
from codedossier.ranking.lexical import Lexicon, counted_terms
from codedossier.ranking.report import Report, read_report
from codedossier.ranking.semantic import VectorSource
from codedossier.ranking.view import Points, Rows, View
from codedossier.store.arrays import Mask

_NAMED_COMMIT = 0.3
_NEAR_SHARE = 0.6
_SURE_QUOTE = 0.8
# A message that more places write is no pointer to any of them.
_MOST_PLACES_OF_A_QUOTE = 3


@dataclass(frozen=True)
class Findings:
    report: Report
    # The candidates, and a number for each by each feature.
    rows: Rows
    features: Features
    # It has every word of the query, or is about as near in meaning as the best, however the others stand out.
    is_near: Mask
    # What the query points at outright, by the part of the score.
    pointed: dict[str, Points]
    # All that matches, the best first.
    matches: Rows
    measures: Measures
    # The one whose calibration fits the measures.
    mode: Mode
    vector_source: VectorSource | None
    notes: list[str]


def _decisive_clues(evidence: Evidence) -> dict[str, Points]:
    """In a report they are evidence among the rest. A query that has little else means them."""
    report, clues, pointed = evidence.report, evidence.clues, dict[str, Points]()
    # Too few cases name a commit for a fit. Whoever does has mostly bisected.
    pointed["commit"] = {key: _NAMED_COMMIT / math.sqrt(len(clues["commit"])) for key in clues["commit"]}
    if report.is_trace or report.is_one_line:
        pointed["frame"] = {key: POINTED_AT * (1 + share) for key, share in clues["frame"].items()}
    if report.is_one_line:
        quoted = [key for key, fit in clues.get("quote", {}).items() if fit >= _SURE_QUOTE]
        pointed |= {name: dict.fromkeys(clues[name], POINTED_AT) for name in ("route", "commit")}
        pointed["quote"] = dict.fromkeys(quoted if len(quoted) <= _MOST_PLACES_OF_A_QUOTE else [], POINTED_AT)
        pointed["mention"] = dict.fromkeys(clues.get("meant", ()), POINTED_AT / 2)
    return pointed


def _has_every_word(evidence: Evidence) -> Mask:
    report, nowhere = evidence.report, np.zeros(len(evidence.rows), bool)
    if not report.is_one_line or not (terms := counted_terms(report.title)):
        return nowhere
    has_all: Mask = np.all([evidence.by_term.get(term, nowhere) > 0 for term in terms], axis=0)
    return has_all


def find(view: View, sources: Sources, query: str, allowed: Mask, mode: Mode) -> Findings:
    named = by_name(view, sources.code, query) if mode != "semantic" else {}
    named_rows = np.flatnonzero(allowed & view.symbol_table.with_keys(named))
    evidence = gather(view, sources, report := read_report(query), allowed, mode, named_rows)
    vectors = sources.vectors
    # An English model makes noise of other scripts.
    trust = 1 if not evidence.scores or (vectors and vectors.knows_all_scripts) else latin_share(report.title)
    measures = measure_query(evidence, Lexicon(sources.messages)) if len(evidence.rows) else {}
    has_usual_cosines = vectors and vectors.is_default and measures.get("cosine") and trust > 0.5
    cosines = evidence.cosines.get("meaning.all", np.zeros(len(evidence.rows))) * (trust > 0.5)
    return Findings(
        report=report,
        rows=evidence.rows,
        features=features(view, evidence, trust),
        is_near=_has_every_word(evidence) | (cosines > _NEAR_SHARE * cosines.max(initial=0)),
        pointed={"name": named} | _decisive_clues(evidence),
        matches=evidence.matches,
        measures=measures,
        mode="semantic" if not evidence.scores else "hybrid" if has_usual_cosines else "keyword",
        vector_source=evidence.vector_source,
        notes=evidence.notes,
    )
