"""Estimates of a model's vectors, at a small part of their cost.

An embedding text is little more than a list of words, so its vector is nearly a linear function of theirs. The model
embeds each word once and a sample of the texts, and a ridge regression on that sample gives the function. An estimate
lies in the model's own space, so it answers the same queries and stands beside the model's vectors.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from codedossier.embedding.embedder import Embedder
from codedossier.embedding.vocabulary import normalized
from codedossier.store.arrays import spans
from codedossier.store.vectors import Vectors
from codedossier.syntax.words import telling_words

# A text starts with its name, which says most. A word counts as 1 / sqrt(its position + this).
_POSITION_OFFSET = 4
# Along the axes on which the sample tells little, the function stays near this multiple of the identity.
_PRIOR, _RIDGE = 0.7, 1.5


def _words_of(text: str) -> list[str]:
    return list(telling_words(text)) or [text]


class WordVectors:
    """Embeds each word once."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: dict[str, NDArray[np.float16]] = {}

    def of(self, words: Sequence[str]) -> Vectors:
        if new := [word for word in words if word not in self._known]:
            self._known.update(zip(new, self._embedder.embed_passages(new).astype(np.float16), strict=True))
        return np.array([self._known[word] for word in words]).astype(np.float32)


class Estimator:
    def __init__(self, words: WordVectors, sample: Sequence[str], vectors: Vectors) -> None:
        """`vectors` are the model's, of the sample."""
        self._words = words
        # All single words lie close together. What tells them apart is what is left without their mean.
        self._mean_word = words.of(list(dict.fromkeys(chain.from_iterable(map(_words_of, sample))))).mean(axis=0)
        pooled, identity = self._pool(sample), np.eye(vectors.shape[1], dtype=np.float32)
        inputs, outputs = pooled - pooled.mean(axis=0), vectors - vectors.mean(axis=0)
        correction = np.linalg.solve(inputs.T @ inputs + _RIDGE * identity, inputs.T @ (outputs - _PRIOR * inputs))
        self._slopes = _PRIOR * identity + correction
        self._intercept = vectors.mean(axis=0) - pooled.mean(axis=0) @ self._slopes

    def estimate(self, texts: Sequence[str]) -> Vectors:
        return normalized(self._pool(texts) @ self._slopes + self._intercept)

    def _pool(self, texts: Sequence[str]) -> Vectors:
        """The weighted sum of each text's words."""
        lists, columns = list(map(_words_of, texts)), dict[str, int]()
        indices = [columns.setdefault(word, len(columns)) for word in chain.from_iterable(lists)]
        lengths = np.array(list(map(len, lists)))
        weights = (spans(np.zeros_like(lengths), lengths) + _POSITION_OFFSET).astype(np.float32) ** -0.5
        matrix = csr_array((weights, indices, np.append(0, lengths.cumsum())))
        return normalized(matrix @ (self._words.of(list(columns)) - self._mean_word))
