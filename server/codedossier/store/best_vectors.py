"""A model's own vector of each text that has one, and for the others its estimate."""

import numpy as np

from codedossier.store.arrays import Keys, Mask
from codedossier.store.database import Database
from codedossier.store.vectors import Packed, Vectors, VectorStore


class BestVectors:
    """Its methods are those of a `VectorStore`."""

    def __init__(self, database: Database, model: str) -> None:
        self.model = model
        self.exact, self.estimated = VectorStore(database, model), VectorStore(database, f"{model} estimated")

    def forget(self) -> None:
        self.exact.forget()
        self.estimated.forget()

    def state(self) -> str:
        return f"{self.exact.state()} {self.estimated.state()}"

    def count(self) -> int:
        return len(self.exact.vector_keys()) + len(self.estimated.vector_keys())

    def has(self, vector_keys: Keys) -> Mask:
        return self.exact.has(vector_keys) | self.estimated.has(vector_keys)

    def has_only_estimate(self, vector_keys: Keys) -> Mask:
        return ~self.exact.has(vector_keys) & self.estimated.has(vector_keys)

    def prune(self, used: Keys, spare: int) -> None:
        self.exact.prune(used, spare)
        self.estimated.forget()

    def remove(self, unwanted: Keys) -> None:
        self.exact.remove(unwanted)
        self.estimated.forget()

    def drop_replaced_estimates(self) -> None:
        estimated = self.estimated.vector_keys()
        if (is_replaced := self.exact.has(estimated)).any():
            self.estimated.keep_only(estimated[~is_replaced])

    def fetch(self, vector_keys: Keys) -> tuple[Keys, Packed]:
        """The model's own come first."""
        exact = self.exact.fetch(vector_keys)
        estimated = self.estimated.fetch(vector_keys[self.has_only_estimate(vector_keys)])
        if not (len(exact[0]) and len(estimated[0])):
            return exact if len(exact[0]) else estimated
        return np.concatenate([exact[0], estimated[0]]), np.concatenate([exact[1], estimated[1]])

    def unit_vectors(self, vector_keys: Keys) -> Vectors:
        vectors = self.exact.unit_vectors(vector_keys)
        if (is_estimated := self.has_only_estimate(vector_keys)).any():
            vectors[is_estimated] = self.estimated.unit_vectors(vector_keys[is_estimated])
        return vectors

    def similarities(self, vector_keys: Keys, query: Vectors) -> Vectors:
        cosines = self.exact.similarities(vector_keys, query)
        is_missing = np.isnan(cosines)
        cosines[is_missing] = self.estimated.similarities(vector_keys[is_missing], query)
        return cosines
