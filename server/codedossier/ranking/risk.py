"""How risky a function is to edit: a score that orders functions, and a level that needs several signals to agree."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.model import CALLABLE_KINDS
from codedossier.ranking.view import Rows, View
from codedossier.signals import find_numeric_signal
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask

RiskLevel = Literal["low", "medium", "high", "unknown"]
Concern = Literal["size", "churn", "fixes", "reach", "silo", "coverage"]

# Each weighs log(1 + value), as the odds of a later fix grow. bench/risk_weights.py fits them.
WEIGHTS: Mapping[str, float] = {
    "lines": 0.84,
    "recentChurn": 0.54,
    "fixCount": 0.35,
    "file.recentChurn": 0.15,
    "fanIn": 0.14,
}
# A concern is raised by any one of its signals having one of these labels.
CONCERNS: Mapping[Concern, Mapping[str, tuple[str, ...]]] = {
    "size": {"lines": ("large", "decomposition-candidate"), "complexity": ("high", "extreme")},
    "churn": {"recentChurn": ("high", "extreme")},
    "fixes": {"fixCount": ("high", "extreme"), "bugFixRate": ("critical",)},
    "reach": {"fanIn": ("hub",)},
    "silo": {"ownerShare": ("silo",)},
    "coverage": {"coverage": ("low",)},
}
_HIGH_PERCENTILE, _MEDIUM_PERCENTILE = 97, 85


class Risk(NamedTuple):
    level: RiskLevel
    # The share (0-100) of the workspace's source functions that score lower. None where history is unknown.
    percentile: float | None
    concerns: list[Concern]


def source_functions(view: View) -> Mask:
    return view.symbol_table.is_source & view.symbol_table.with_kinds(CALLABLE_KINDS)


def score_parts(view: View, rows: Rows) -> dict[str, Numbers]:
    def part(name: str) -> Numbers:
        signal, level = find_numeric_signal(name)
        return np.float32(WEIGHTS[name]) * np.log1p(np.nan_to_num(view.column(level, signal.name, rows)))

    return {name: part(name) for name in WEIGHTS}


def scores(view: View, rows: Rows) -> Numbers:
    return sum(score_parts(view, rows).values(), np.zeros(len(rows), np.float32))


def _raised(view: View, rows: Rows) -> dict[Concern, Mask]:
    raised = {
        concern: np.any([view.has_label(name, labels, rows) for name, labels in tests.items()], axis=0)
        for concern, tests in CONCERNS.items()
    }
    # Where one person wrote everything, that says nothing about any one function.
    raised["silo"] &= len(view.signal_table.scale(view.db, "symbol", "owner").names) > 1
    return raised


def _percentiles(view: View, rows: Rows) -> NDArray[np.float64]:
    peers = view.remember("risk scores", lambda: np.sort(scores(view, np.flatnonzero(source_functions(view)))))
    lower = 100 * np.searchsorted(peers, scores(view, rows), "left") / max(len(peers) - 1, 1)
    return lower.clip(max=100).round(1)


def risk_levels(view: View, rows: Rows) -> NDArray[np.str_]:
    raised, percentiles = _raised(view, rows), _percentiles(view, rows)
    concerns = np.sum(list(raised.values()), axis=0)
    is_unknown = np.isnan(view.column("symbol", "commitCount", rows))
    is_high = (percentiles >= _HIGH_PERCENTILE) & (concerns >= 2) & (raised["churn"] | raised["fixes"])
    is_medium = concerns >= np.where(percentiles >= _MEDIUM_PERCENTILE, 2, 3)
    return np.select([is_unknown, is_high, is_medium], ["unknown", "high", "medium"], "low")


def assess(view: View, rows: Rows) -> list[Risk]:
    raised = {concern: mask.tolist() for concern, mask in _raised(view, rows).items()}
    found = zip(risk_levels(view, rows).tolist(), _percentiles(view, rows).tolist(), strict=True)
    return [
        Risk(level, None if level == "unknown" else percentile, [concern for concern in raised if raised[concern][at]])
        for at, (level, percentile) in enumerate(found)
    ]
