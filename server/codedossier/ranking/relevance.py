"""How well each candidate answers a query, as the parts of its score."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from codedossier.ranking.lexical import count_stop_words
from codedossier.ranking.report import Report
from codedossier.ranking.semantic import VectorSource
from codedossier.ranking.view import Rows
from codedossier.ranking.weights import SCORE_UNIT, ByLength
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask

Confidence = Literal["strong", "weak", "none"]

# A few words are mostly the code's own. A sentence, which its stop words give away, is mostly somebody else's.
_STOP_WORDS_OF_A_SENTENCE = (2, 6)
_WORDS_OF_A_BODY = (0, 15)
# Words that stand in for meaning have its weight.
STAND_INS = {"words.forMeaning": ("meaning.title", "meaning.all")}


@dataclass
class Scored:
    rows: Rows
    parts: dict[str, Numbers] = field(default_factory=dict)
    vector_source: VectorSource | None = None
    notes: list[str] = field(default_factory=list)
    # More matches than the ranking has room for.
    is_cut: bool = False
    # None for a ranking without a query.
    confidence: Confidence | None = None
    # How many of its hits are worth showing, where not all are.
    most_hits: int | None = None
    is_reranked: bool = False

    @property
    def total(self) -> Numbers:
        return sum(self.parts.values(), np.zeros(len(self.rows), np.float32))

    def keep(self, is_kept: Mask) -> None:
        self.rows, self.parts = self.rows[is_kept], {name: part[is_kept] for name, part in self.parts.items()}


def length_shares(report: Report) -> ByLength:
    """How far a query is a few words, a sentence and a report. They add up to 1."""
    body = len(f"{report.prose} {report.code}".split())
    is_report = 1 if report.is_trace else float(np.interp(body, _WORDS_OF_A_BODY, (0, 1)))
    is_sentence = float(np.interp(count_stop_words(report.title), _STOP_WORDS_OF_A_SENTENCE, (0, 1)))
    return (1 - is_report) * (1 - is_sentence), (1 - is_report) * is_sentence, is_report


def weight_for(report: Report, weights: ByLength) -> np.float32:
    return np.float32(SCORE_UNIT * np.dot(length_shares(report), weights))


def relevance(report: Report, features: Mapping[str, Numbers], weights: Mapping[str, ByLength]) -> dict[str, Numbers]:
    shares, parts = SCORE_UNIT * np.array(length_shares(report)), dict[str, Numbers]()
    for name, values in features.items():
        weight, part = sum(shares @ weights[each] for each in STAND_INS.get(name, [name])), name.partition(".")[0]
        parts[part] = parts.get(part, 0) + values * np.float32(weight)
    return parts
