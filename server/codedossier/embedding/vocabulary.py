"""The workspace's own words, by meaning. They let "invoice" in a query find "bill" in the code."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

_RELATED_WORDS = 6


def normalized(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return unit


class Vocabulary:
    def __init__(self, words: Sequence[str], vectors: NDArray[np.float32]) -> None:
        self._words = words
        self._positions = {word: position for position, word in enumerate(words)}
        # All single words lie close together. What tells them apart is what is left without their mean.
        self._mean = vectors.mean(axis=0)
        # A column for each word, which halves the time of a product.
        self._columns = np.ascontiguousarray(normalized(vectors - self._mean).T)

    def related(
        self, words: Sequence[str], embed: Callable[[list[str]], NDArray[np.float32]]
    ) -> list[dict[str, float]]:
        """For each word, the nearest words and their cosines."""
        unknown = [word for word in words if word not in self._positions]
        embedded = dict(zip(unknown, normalized(embed(unknown) - self._mean), strict=True)) if unknown else {}
        vectors = [embedded[word] if word in embedded else self._columns[:, self._positions[word]] for word in words]
        cosines = np.reshape(vectors, (-1, len(self._mean))) @ self._columns
        nearest = np.argpartition(-cosines, min(_RELATED_WORDS, len(self._words) - 1), axis=1)[:, :_RELATED_WORDS]
        return [{self._words[at]: float(row[at]) for at in near} for row, near in zip(cosines, nearest, strict=True)]
