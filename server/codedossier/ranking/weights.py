"""The numbers that `bench/fit_search.py` fits."""

from functools import cache
from pathlib import Path

from msgspec import Struct, toml

WEIGHTS_FILE = Path(__file__).with_suffix(".toml")
# A score of this much more makes a hit e times as likely to be the answer.
SCORE_UNIT = 0.1

# For a few words, for a sentence, and for a report with a body.
ByLength = tuple[float, float, float]


class Logistic(Struct, frozen=True):
    weights: dict[str, float]
    bias: float


class Calibration(Struct, frozen=True, rename="camel"):
    # The log odds that a query is about this workspace, and that the first five hits then have its answer.
    belongs: Logistic
    is_right: Logistic
    # Below this, `belongs` takes a query for another workspace's.
    foreign_below: float
    # A strong answer reaches both.
    strong_belongs: float
    strong_is_right: float


class Weights(Struct, frozen=True):
    features: dict[str, ByLength]
    rerank: ByLength
    # By mode.
    confidence: dict[str, Calibration]


@cache
def fitted_weights() -> Weights:
    return toml.decode(WEIGHTS_FILE.read_bytes(), type=Weights)
