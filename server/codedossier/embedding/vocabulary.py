"""The workspace's own words, by meaning. They let "invoice" in a query find "bill" in the code."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_RELATED_WORDS = 6


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return unit


class Vocabulary:
    def __init__(self, words: Sequence[str], vectors: NDArray[np.float32]) -> None:
        self._words = words
        # All single words lie close together. What tells them apart is what is left without their mean.
        self._mean = vectors.mean(axis=0)
        self._vectors = _unit(vectors - self._mean)

    def related(self, vectors: NDArray[np.float32]) -> list[dict[str, float]]:
        """For each vector of a word, the nearest words and their cosines."""
        cosines = _unit(vectors - self._mean) @ self._vectors.T
        nearest = np.argpartition(-cosines, min(_RELATED_WORDS, len(self._words) - 1), axis=1)[:, :_RELATED_WORDS]
        return [{self._words[at]: float(row[at]) for at in near} for row, near in zip(cosines, nearest, strict=True)]
