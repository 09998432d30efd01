"""How far an answer can be trusted."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from codedossier.ranking.evidence import Evidence
from codedossier.ranking.lexical import Lexicon, counted_terms
from codedossier.ranking.relevance import Confidence, length_shares
from codedossier.ranking.weights import SCORE_UNIT, Calibration, Logistic
from codedossier.signals.signal_table import Numbers

Measures = dict[str, float]

_RELATED_COSINE, _RELATED_COVERAGE = 0.25, 0.2
# Somebody who gives no more words than this wants to see what has them.
_WORDS_OF_A_LOOKUP = 3
_WEAK_HITS, _FOREIGN_HITS = 10, 5


class Verdict(NamedTuple):
    confidence: Confidence
    most_hits: int | None


def _known_share(text: str, *lexicons: Lexicon) -> float:
    """How much of a text's information lies in words that any of the indexes has."""
    rarities = {term: count * lexicons[0].rarity(term) for term, count in counted_terms(text).items()}
    known = sum(rarity for term, rarity in rarities.items() if any(each.frequency(term) for each in lexicons))
    return known / (sum(rarities.values()) or 1)


def _coverage(evidence: Evidence) -> float:
    """The most of the title's information that any one candidate has."""
    rarities = {term: evidence.code.rarity(term) for term in counted_terms(evidence.report.title)}
    found = [rarity * (evidence.by_term[term] > 0) for term, rarity in rarities.items() if term in evidence.by_term]
    return float(np.max(np.sum(found, axis=0)) / (sum(rarities.values()) or 1))


def measure_query(evidence: Evidence, messages: Lexicon) -> Measures:
    """What tells a query about this workspace from any other, whatever the order of the hits."""
    report, code = evidence.report, evidence.code
    _, is_sentence, is_report = length_shares(report)
    measures = {"isSentence": is_sentence, "isReport": is_report, "words": math.log1p(len(counted_terms(report.title)))}
    if evidence.scores:
        measures |= {
            "knownInTitle": _known_share(report.title, code, messages),
            "knownInCode": _known_share(f"{report.title}\n{report.prose}\n{report.code}", code),
            "coverage": _coverage(evidence),
            "phrases": math.log1p(evidence.scores["phrases.title"].max()),
            "named": max(evidence.clues["namedInTitle"].values(), default=0),
            "size": math.log(max(code.index.size(), 1)),
        }
    if evidence.cosines:
        measures["cosine"] = float(evidence.cosines["meaning.all"].max())
    return measures


def measure_lead(scores: Numbers) -> Measures:
    """The log odds that the answer is among the first five, if it is among the hits at all, and the best score."""
    odds = np.exp((np.sort(scores)[::-1] - scores.max()) / SCORE_UNIT)
    share = np.clip(odds[:5].sum() / odds.sum(), 0.02, 0.98)
    return {"lead": math.log(share / (1 - share)), "best": float(scores.max())}


def log_odds(model: Logistic, measures: Mapping[str, float]) -> float:
    return model.bias + sum(weight * measures[name] for name, weight in model.weights.items())


def is_unrelated(measures: Measures) -> bool:
    """Even the best candidate has nothing to do with the query. A cosine of 0 is that of a vector not yet made."""
    return 0 < measures.get("cosine", 1) < _RELATED_COSINE and measures.get("coverage", 0) < _RELATED_COVERAGE


def judge(calibration: Calibration, measures: Measures) -> Verdict:
    is_lookup = not measures["isReport"] and measures["words"] <= math.log1p(_WORDS_OF_A_LOOKUP)
    if is_lookup and measures.get("coverage", 0) > 0.99:
        return Verdict("strong", None)
    belongs, is_right = log_odds(calibration.belongs, measures), log_odds(calibration.is_right, measures)
    if belongs >= calibration.strong_belongs and is_right >= calibration.strong_is_right:
        return Verdict("strong", None)
    if belongs < calibration.foreign_below:
        return Verdict("weak", _FOREIGN_HITS)
    return Verdict("weak", None if is_lookup else _WEAK_HITS)
