"""The models that `fit_search.py` fits: a softmax over a query's candidates, and logistic ones for confidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from codedossier.ranking.confidence import Measures, log_odds
from codedossier.ranking.weights import ByLength, Calibration, Logistic

Array = NDArray[np.floating]

# They pull each weight towards 0, and a feature's three weights towards each other.
SHRINKAGE, TIE = 0.002 / 3, 0.005
# With a margin, since the thresholds are to hold for other repositories too.
STRONG_PRECISION, STRONG_FOREIGN = 0.83, 0.05
OWN_TAKEN_FOR_FOREIGN = 0.04


class Example(NamedTuple):
    # A row for each candidate.
    features: Array
    is_answer: NDArray[np.bool_]
    length_shares: ByLength
    weight: float


class Judged(NamedTuple):
    measures: Measures
    # None for a query of another repository.
    is_right: bool | None


def fit_softmax(examples: Sequence[Example], least: Sequence[float], start: Array | None = None) -> Array:
    """A row of weights for each length of query, none below its `least`.

    The loss is halfway between that of finding any answer and that of finding each.
    """
    examples = [example for example in examples if example.is_answer.any()]
    sizes = np.array([len(example.is_answer) for example in examples])
    starts, query = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
    features = np.concatenate([example.features for example in examples], dtype=np.float32)
    shares = np.array([example.length_shares for example in examples], np.float32)[query]
    counts = np.array([example.weight for example in examples]) / sum(example.weight for example in examples)
    is_answer = np.concatenate([example.is_answer for example in examples], dtype=float)
    each_answer = is_answer / np.add.reduceat(is_answer, starts)[query]

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(3, -1)
        scores = ((features @ weights.T.astype(np.float32)) * shares).sum(axis=1, dtype=float)
        scores -= np.maximum.reduceat(scores, starts)[query]
        odds, apart = np.exp(scores), weights - weights.mean(axis=0)
        total, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_answer, starts)
        losses = np.log(total) - (np.log(right) + np.add.reduceat(scores * each_answer, starts)) / 2
        slopes = counts[query] * (odds / total[query] - (odds * is_answer / right[query] + each_answer) / 2)
        gradient = (shares * slopes[:, None].astype(np.float32)).T @ features + 2 * (SHRINKAGE * weights + TIE * apart)
        return counts @ losses + SHRINKAGE * (weights**2).sum() + TIE * (apart**2).sum(), gradient.ravel()

    first = np.ones(3 * len(least)) if start is None else start.ravel()
    bounds = [(bound, None) for bound in [*least] * 3]
    return minimize(loss_and_gradient, first, jac=True, bounds=bounds, options={"ftol": 1e-6}).x.reshape(3, -1)


def _fit_logistic(rows: Sequence[Measures], labels: Sequence[bool], names: Sequence[str]) -> Logistic:
    values, truth = np.array([[row[name] for name in names] for row in rows]), np.array(labels, float)
    centre, scale = values.mean(axis=0), values.std(axis=0).clip(1e-6)
    scaled = np.column_stack([(values - centre) / scale, np.ones(len(rows))])

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        odds = scaled @ weights
        loss = (np.logaddexp(0, odds) - truth * odds).sum() + weights @ weights
        return loss, scaled.T @ (expit(odds) - truth) + 2 * weights

    *weights, bias = minimize(loss_and_gradient, np.zeros(len(names) + 1), jac=True).x
    unscaled = np.array(weights) / scale
    return Logistic(
        dict(zip(names, unscaled.round(2).tolist(), strict=True)), round(float(bias - unscaled @ centre), 2)
    )


def calibrate(judged: Sequence[Judged], names: Sequence[str]) -> Calibration:
    """Its thresholds call as many answers strong as they can."""
    own, foreign = ([each for each in judged if (each.is_right is None) == wanted] for wanted in (False, True))
    is_right = np.array([each.is_right for each in own])
    belongs = _fit_logistic([each.measures for each in judged], [each.is_right is not None for each in judged], names)
    right = _fit_logistic([each.measures for each in own], is_right.tolist(), names)
    (own_belongs, own_right), (foreign_belongs, foreign_right) = (
        np.array([[log_odds(model, each.measures) for each in group] for model in (belongs, right)])
        for group in (own, foreign)
    )

    def strong_answers(thresholds: tuple[float, float]) -> int:
        is_strong = (own_belongs >= thresholds[0]) & (own_right >= thresholds[1])
        fooled = ((foreign_belongs >= thresholds[0]) & (foreign_right >= thresholds[1])).mean()
        is_met = is_right[is_strong].sum() >= STRONG_PRECISION * is_strong.sum() and fooled <= STRONG_FOREIGN
        return int(is_strong.sum()) if is_met else -1

    steps = np.arange(-3, 6, 0.1).round(1).tolist()
    strong = max(((first, second) for first in steps for second in steps), key=strong_answers)
    return Calibration(belongs, right, round(float(np.quantile(own_belongs, OWN_TAKEN_FOR_FOREIGN)), 1), *strong)
