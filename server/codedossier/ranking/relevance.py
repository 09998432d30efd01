"""How well each candidate answers a query, as the parts of its score. docs/evaluation.md has what each adds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from codedossier.model import CALLABLE_KINDS, KINDS
from codedossier.ranking.evidence import Evidence
from codedossier.ranking.semantic import VectorSource
from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask

# For a short query, which mostly has the code's own words, and for a long one, which mostly has somebody else's.
WEIGHTS: Mapping[str, tuple[float, float]] = {
    "words": (0.33, 0.17),
    "synonyms": (0.25, 0.39),
    "phrases": (0.09, 0.09),
    "meaning": (0.48, 1.15),
    "commits": (0.10, 0.10),
    "mention": (0.18, 0.18),
    "scope": (0.14, 0.14),
    "nameWords": (0.08, 0.0),
    "callers": (0.25, 0.33),
    "file": (0.11, 0.11),
}
# The most that a function gains, as a share of its score, for being long and for branching.
SIZE_WEIGHTS = {"lines": 0.41, "complexity": 0.22}

_SHORT_WORDS, _LONG_WORDS = 8, 14
_FULL_SIZES = {"lines": 150, "complexity": 30}
# Any two texts have about this cosine.
_BASELINE_COSINE = 0.1
# What a candidate passes on to its file and to what it calls.
_MATCH = {"words": 0.5, "synonyms": 0.5, "meaning": 1.5}
_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f]+")
_OTHER_SCRIPT = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_\u0000-\u024f]+")


@dataclass
class Scored:
    rows: Rows
    parts: dict[str, Numbers] = field(default_factory=dict)
    vector_source: VectorSource | None = None
    notes: list[str] = field(default_factory=list)
    # More matches than the ranking has room for.
    is_cut: bool = False

    @property
    def total(self) -> Numbers:
        return sum(self.parts.values(), np.zeros(len(self.rows), np.float32))

    def keep(self, is_kept: Mask) -> None:
        self.rows, self.parts = self.rows[is_kept], {name: part[is_kept] for name, part in self.parts.items()}


def latin_share(query: str) -> float:
    latin, other = len(_LATIN.findall(query)), len(_OTHER_SCRIPT.findall(query))
    return latin / (latin + other) if other else 1


def _best_of_group(values: Numbers, groups: Rows) -> Numbers:
    best = np.zeros(groups.max(initial=0) + 1, np.float32)
    np.maximum.at(best, groups, values)
    return best[groups]


def _lift(match: Numbers, callers: Rows, callees: Rows) -> Numbers:
    """How far each candidate falls short of the best of the leading candidates that call it."""
    best = match.copy()
    np.maximum.at(best, callees, match[callers])
    return best - match


def features(view: View, evidence: Evidence, trust_in_meaning: float) -> dict[str, Numbers]:
    """Each measure on a scale of about 0 to 1, and what follows from a candidate's links to the others."""
    found, nothing = dict(evidence.measures), np.zeros(len(evidence.rows), np.float32)
    if "words" in found:
        best_by_words = max((found["words"] + found["synonyms"]).max(), 1e-9)
        found |= {name: found[name] / best_by_words for name in ("words", "synonyms")}
        found |= {name: found[name] / max(found[name].max(), 1e-9) for name in ("phrases", "commits")}
    if "meaning" in found:
        found["meaning"] = (found["meaning"] - _BASELINE_COSINE).clip(min=0) * np.float32(trust_in_meaning)
    match = sum((np.float32(weight) * found[name] for name, weight in _MATCH.items() if name in found), nothing)
    files = view.symbol_table.file_ids[evidence.rows]
    found["callers"] = _lift(match, evidence.callers, evidence.callees)
    found["file"] = _best_of_group(match, files) + _best_of_group(found.get("commits", nothing), files)
    return found


def sizes(view: View, rows: Rows) -> dict[str, Numbers]:
    """From 0 to 1. What people look for is more often in a function that does something than in an accessor."""
    chosen = view.symbol_table.rows[rows]
    is_function = np.isin(chosen["kind"], [KINDS.index(kind) for kind in CALLABLE_KINDS])
    return {
        name: (is_function * np.log(chosen[name].clip(1, full)) / np.log(full)).astype(np.float32)
        for name, full in _FULL_SIZES.items()
    }


def relevance(view: View, evidence: Evidence, query: str, knows_all_scripts: bool) -> Scored:
    scored = Scored(evidence.rows, vector_source=evidence.vector_source, notes=evidence.notes)
    if evidence.is_unrelated:
        return scored
    length = np.interp(len(query.split()), (_SHORT_WORDS, _LONG_WORDS), (0, 1))
    trust = 1 if knows_all_scripts or "words" not in evidence.measures else latin_share(query)
    for name, values in features(view, evidence, trust).items():
        scored.parts[name] = values * np.float32(np.interp(length, (0, 1), WEIGHTS[name]))
    match = scored.total
    scored.parts["size"] = sum(
        (match * size * np.float32(SIZE_WEIGHTS[name]) for name, size in sizes(view, scored.rows).items()), 0 * match
    )
    return scored
