"""Vectors by model and text. They have a SQLite file of their own, so they outlive any rebuild of the index."""

import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codedossier.model import DossierError, text_key
from codedossier.store.database import LISTED, Database, listed
from codedossier.store.roster import Keys, as_keys, locate

Vectors = NDArray[np.float32]
Packed = NDArray[np.int8]

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE vectors (model INTEGER NOT NULL, gist INTEGER NOT NULL, vector BLOB NOT NULL, UNIQUE (model, gist));
"""
_ROWS_PER_SCAN = 2048
# Holding more vectors copies those already held. Past this many, a few are read from SQLite each time instead.
_ROWS_WORTH_COPYING = 25_000


def open_vector_database(folder: Path) -> Database:
    return Database(folder / "vectors.db", SCHEMA)


def pack(vectors: Vectors) -> Packed:
    """A byte for each dimension. Only direction matters, so each vector uses the full range."""
    packed: Packed = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9))).astype(np.int8)
    return packed


def _cosines(packed: Packed, query: Vectors) -> Vectors:
    block = packed.astype(np.float32)
    cosines: Vectors = np.einsum("ij,j->i", block, query) / np.sqrt(np.einsum("ij,ij->i", block, block)).clip(1e-9)
    return cosines


class VectorStore:
    """One model's vectors."""

    def __init__(self, database: Database, model: str) -> None:
        self._database = database
        self._model = text_key(model)
        self._loading = threading.Lock()
        # What exact scans have needed so far: gists in order, and their vectors.
        self._held: tuple[Keys, Packed] | None = None

    def gists(self) -> Keys:
        with self._database.read() as db:
            return as_keys(gist for (gist,) in db.execute("SELECT gist FROM vectors WHERE model = ?", [self._model]))

    def check_width(self, dimensions: int) -> None:
        """A service can put another model behind the same name. Its vectors must not mix with the old ones."""
        with self._database.read() as db:
            row = db.execute("SELECT length(vector) FROM vectors WHERE model = ? LIMIT 1", [self._model]).fetchone()
        if row and row[0] != dimensions:
            raise DossierError(
                f"the model now gives {dimensions} dimensions, and its stored vectors have {row[0]}."
                " Give the new model a name of its own"
            )

    def save(self, gists: Keys, packed: Packed) -> None:
        self.check_width(packed.shape[1])
        rows = [(self._model, gist, vector.tobytes()) for gist, vector in zip(gists.tolist(), packed, strict=True)]
        with self._database.write() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def fetch(self, gists: Keys) -> tuple[Keys, Packed]:
        """Those of the gists that have a vector, in order, and their vectors."""
        query = f"SELECT gist, vector FROM vectors WHERE model = ? AND gist IN {LISTED} ORDER BY gist"
        found, data = [], bytearray()
        with self._database.read() as db:
            for gist, vector in db.execute(query, [self._model, listed(gists.tolist())]):
                found.append(gist)
                data += vector
        return as_keys(found), np.frombuffer(data, np.int8).reshape(len(found), -1 if found else 0)

    def unit_vectors(self, gists: Keys) -> Vectors:
        """A row for each gist. One that has no vector yet gets zeros."""
        held, packed = self.fetch(gists)
        positions, is_there = locate(held, gists)
        vectors = np.zeros((len(gists), packed.shape[1]), np.float32)
        vectors[is_there] = packed[positions[is_there]]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return vectors

    def similarities(self, gists: Keys, query: Vectors) -> Vectors:
        """An exact scan: each gist's cosine to a unit vector, or NaN where it has no vector yet."""
        is_cheap_to_hold = not self._held or len(self._held[0]) < _ROWS_WORTH_COPYING
        held, packed = self._hold(gists) if is_cheap_to_hold or len(gists) > _ROWS_PER_SCAN else self.fetch(gists)
        positions, is_there = locate(held, gists)
        cosines = np.full(len(gists), np.nan, np.float32)
        wanted = np.flatnonzero(is_there)
        for start in range(0, len(wanted), _ROWS_PER_SCAN):
            rows = wanted[start : start + _ROWS_PER_SCAN]
            cosines[rows] = _cosines(packed[positions[rows]], query)
        return cosines

    def _hold(self, gists: Keys) -> tuple[Keys, Packed]:
        with self._loading:
            if not self._held or not len(self._held[0]):
                self._held = self.fetch(gists)
            elif len(missing := gists[~locate(self._held[0], gists)[1]]) and len((more := self.fetch(missing))[0]):
                places = np.searchsorted(self._held[0], more[0])
                self._held = np.insert(self._held[0], places, more[0]), np.insert(self._held[1], places, more[1], 0)
            return self._held
