"""Fits the weights of the risk score, and tests each fit on the repository that it left out.

Each repository is scored halfway along its first-parent history, against the fixes of the next three years. The
model is a logistic regression with no negative weight, in which every repository has the same say, and within each the
fixed functions as much as the rest.
"""

import argparse
import pickle
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from codedossier.git.objects import Objects
from codedossier.history.commits.period import first_parent_line
from codedossier.indexing.past import past_build
from codedossier.indexing.snapshot import take_snapshot
from codedossier.operations.risk.backtest import later_commits
from codedossier.ranking.backtest_metrics import Outcomes
from codedossier.ranking.risk import WEIGHTS, risk_levels
from codedossier.ranking.view import View
from codedossier.signals import find_numeric_signal

HORIZON_SECONDS = 3 * 365 * 86_400
PENALTY = 0.002


class Sample(NamedTuple):
    name: str
    period: str
    outcomes: Outcomes
    columns: dict[str, np.ndarray]
    # By the weights that the code had when it was taken.
    levels: np.ndarray

    @property
    def features(self) -> np.ndarray:
        return np.log1p(np.nan_to_num(np.stack([self.columns[name] for name in WEIGHTS], axis=1, dtype=float)))


def take_sample(clone: Path) -> Sample:
    line = first_parent_line(Objects(clone), "HEAD")
    start, start_time = line[len(line) // 2]
    until = next(sha for sha, time in line if time <= start_time + HORIZON_SECONDS)
    with past_build(clone, start) as build, take_snapshot(build) as past:
        db = past.db
        view = View(db, past.symbol_table, past.signal_table)
        outcomes = Outcomes(view, later_commits(past, until))
        signals = {name: find_numeric_signal(name) for name in WEIGHTS}
        columns = {name: view.column(level, signal.name, outcomes.rows) for name, (signal, level) in signals.items()}
        levels = risk_levels(view, outcomes.rows)
    return Sample(clone.name, f"{start[:10]}..{until[:10]}", outcomes, columns, levels)


def kept_sample(clone: Path, folder: Path | None) -> Sample:
    if not folder:
        return take_sample(clone)
    file = folder / f"{clone.name}.pickle"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(tuple(take_sample(clone))))
    return Sample(*pickle.loads(file.read_bytes()))


def fit(samples: Sequence[Sample]) -> np.ndarray:
    data = [(sample.features, sample.outcomes.is_fixed) for sample in samples]

    def loss(parameters: np.ndarray) -> float:
        weights, intercepts = np.split(parameters, [len(WEIGHTS)])
        losses = []
        for (features, is_fixed), intercept in zip(data, intercepts, strict=True):
            odds = features @ weights + intercept
            losses += [np.logaddexp(0, -odds[is_fixed]).mean(), np.logaddexp(0, odds[~is_fixed]).mean()]
        return np.mean(losses) + PENALTY * weights @ weights

    bounds = [(0, None)] * len(WEIGHTS) + [(None, None)] * len(samples)
    return minimize(loss, np.zeros(len(bounds)), bounds=bounds).x[: len(WEIGHTS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, help="full clones; they are only read")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the samples between runs")
    options = parser.parse_args()
    samples = [kept_sample(clone.resolve(), options.keep) for clone in options.clones]
    print("| Repository | Period | Functions | Fixed | AUC: risk, length, churn | Top tenth: risk, length, churn |")
    print("|---|---|---|---|---|---|")
    rows = []
    for sample in samples:
        outcomes, risk = sample.outcomes, sample.features @ fit([each for each in samples if each is not sample])
        rankings = risk, sample.columns["lines"], np.nan_to_num(sample.columns["recentChurn"])
        rows.append([*map(outcomes.auc, rankings), *map(outcomes.share_in_top_tenth, rankings)])
        counts = f"{len(outcomes.rows):,} | {outcomes.is_fixed.sum():,}"
        print(f"| {sample.name} | `{sample.period}` | {counts} | {figures(rows[-1], 2)} |")
    print(f"| Mean | | | | {figures(list(map(mean, zip(*rows, strict=True))), 3)} |")
    print("Fitted on all:", dict(zip(WEIGHTS, fit(samples).round(2).tolist(), strict=True)))
    levels = np.concatenate([sample.levels for sample in samples])
    is_fixed = np.concatenate([sample.outcomes.is_fixed for sample in samples])
    for level in np.unique(levels):
        is_at = levels == level
        print(f"{level}: {is_at.mean():.1%} of {len(levels):,} functions, {is_fixed[is_at].mean():.1%} later fixed")


def figures(row: Sequence[float], digits: int) -> str:
    return ", ".join(f"{auc:.{digits}f}" for auc in row[:3]) + " | " + ", ".join(f"{share:.0%}" for share in row[3:])


if __name__ == "__main__":
    main()
