"""Vectors by model and text. They have a SQLite file of their own, so they outlive any rebuild of the index."""

import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.model import DossierError, text_key
from codedossier.store.arrays import Keys, Mask, as_keys, locate
from codedossier.store.database import Database, get_meta, set_meta

Vectors = NDArray[np.float32]
Packed = NDArray[np.int8]

VECTORS_FILE = "vectors.db"
# Every release has to read this as it is: a file with another schema is emptied, and these are dear to make.
# A row holds many vectors, since a command that searches reads them all.
SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model INTEGER NOT NULL,
    gists BLOB NOT NULL,
    lengths BLOB NOT NULL,
    vectors BLOB NOT NULL
);
"""
# As floats, this many still fit the processor's cache.
_ROWS_PER_SCAN = 256
_SMALL_BLOCK = 64


def open_vector_database(folder: Path) -> Database:
    return Database(folder / VECTORS_FILE, SCHEMA)


def pack(vectors: Vectors) -> Packed:
    """A byte for each dimension. Only direction matters, so each vector uses the full range."""
    packed: Packed = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9))).astype(np.int8)
    return packed


def _lengths(packed: Packed) -> Vectors:
    lengths: Vectors = np.linalg.norm(packed.astype(np.float32), axis=1).clip(1e-9)
    return lengths


def _listing(db: Connection, model: int) -> list[tuple[int, Keys]]:
    rows = db.execute("SELECT id, gists FROM blocks WHERE model = ? ORDER BY id", [model])
    return [(block, np.frombuffer(vector_keys, "<i8")) for block, vector_keys in rows]


def _block(db: Connection, block: int) -> tuple[Vectors, Packed]:
    lengths, vectors = db.execute("SELECT lengths, vectors FROM blocks WHERE id = ?", [block]).fetchone()
    return np.frombuffer(lengths, "<f4"), np.frombuffer(vectors, np.int8).reshape(len(lengths) // 4, -1)


def _append(db: Connection, model: int, vector_keys: Keys, packed: Packed) -> None:
    """A small last block is taken into the new one, or each edit would leave a block behind."""
    query = """DELETE FROM blocks WHERE id = (SELECT id FROM blocks WHERE model = ? ORDER BY id DESC LIMIT 1)
               AND length(gists) < ? RETURNING gists, lengths, vectors"""
    earlier = db.execute(query, [model, 8 * _SMALL_BLOCK]).fetchone() or (b"", b"", b"")
    columns = (vector_keys.astype("<i8"), _lengths(packed).astype("<f4"), packed)
    row = [old + new.tobytes() for old, new in zip(earlier, columns, strict=True)]
    db.execute("INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?)", [model, *row])


def read_vectors(db: Connection, model: str, vector_keys: Keys) -> Iterator[tuple[Keys, Packed]]:
    """Those of some ordered keys that another index's file has."""
    for block, keys in _listing(db, text_key(model)):
        if (is_wanted := locate(vector_keys, keys)[1]).any():
            yield keys[is_wanted], _block(db, block)[1][is_wanted]


def listed_words(db: Connection, model: str) -> list[str]:
    """The words of the workspace that have vectors of their own."""
    return str(get_meta(db, f"words {model}", "")).split()


def list_words(db: Connection, model: str, words: Iterable[str]) -> None:
    set_meta(db, f"words {model}", " ".join(sorted(words)))


def all_listed_words(db: Connection) -> list[str]:
    """For any model."""
    rows = db.execute("SELECT value FROM meta WHERE key LIKE 'words %'")
    return [word for (words,) in rows for word in words.split()]


def drop_listed_words(db: Connection) -> None:
    db.execute("DELETE FROM meta WHERE key LIKE 'words %'")


def rename_model(database: Database, old: str, new: str) -> None:
    """Unless the new name has vectors already, since a key must not get two."""
    with database.read() as db:
        present = {model for (model,) in db.execute("SELECT DISTINCT model FROM blocks")}
    if text_key(old) in present and text_key(new) not in present:
        with database.write() as db:
            db.execute("UPDATE blocks SET model = ? WHERE model = ?", [text_key(new), text_key(old)])


def _prune(db: Connection, model: int, used: Keys, spare: int) -> None:
    survivors = []
    for block, keys in reversed(_listing(db, model)):
        is_used = locate(used, keys)[1]
        spare -= int(np.count_nonzero(~is_used))
        if spare < 0 and not is_used.all():
            survivors.append((keys[is_used], _block(db, block)[1][is_used]))
            db.execute("DELETE FROM blocks WHERE id = ?", [block])
    for vector_keys, packed in survivors:
        if len(vector_keys):
            _append(db, model, vector_keys, packed)


class _Table(NamedTuple):
    """The vectors in the order of their making. Rows past the last key's are room to grow, and cost no memory yet."""

    packed: Packed
    lengths: Vectors
    # In order, and the row of each.
    vector_keys: Keys
    rows: NDArray[np.intp]

    @classmethod
    def with_room(cls, rows: int, width: int) -> "_Table":
        return cls(np.empty((rows, width), np.int8), np.empty(rows, np.float32), as_keys(()), np.empty(0, np.intp))

    def fill(self, start: int, lengths: Vectors, packed: Packed) -> None:
        self.lengths[start : start + len(packed)], self.packed[start : start + len(packed)] = lengths, packed

    def extended(self, vector_keys: Keys, packed: Packed) -> "_Table":
        size, table = len(self.vector_keys), self
        if size + len(vector_keys) > len(self.packed):
            table = _Table.with_room(2 * (size + len(vector_keys)), packed.shape[1])
            if size:
                table.fill(0, self.lengths[:size], self.packed[:size])
        table.fill(size, _lengths(packed), packed)
        order = np.argsort(vector_keys)
        places = np.searchsorted(self.vector_keys, vector_keys[order])
        return table._replace(
            vector_keys=np.insert(self.vector_keys, places, vector_keys[order]),
            rows=np.insert(self.rows, places, size + order),
        )

    def products(self, rows: NDArray[np.intp], query: Vectors) -> Vectors:
        is_touched = np.bincount(rows // _ROWS_PER_SCAN) > 0
        # Picking rows out costs three times as much as going through them where they lie.
        if 3 * len(rows) < _ROWS_PER_SCAN * np.count_nonzero(is_touched):
            parts = np.array_split(rows, 1 + len(rows) // _ROWS_PER_SCAN)
            return np.concatenate([self.packed[part].astype(np.float32) @ query for part in parts])
        products = np.empty(len(self.packed), np.float32)
        for start in (np.flatnonzero(is_touched) * _ROWS_PER_SCAN).tolist():
            part = slice(start, start + _ROWS_PER_SCAN)
            products[part] = self.packed[part].astype(np.float32) @ query
        return products[rows]


def _load(db: Connection, model: int) -> _Table:
    listing = _listing(db, model)
    if not listing:
        return _Table.with_room(0, 0)
    vector_keys = np.concatenate([keys for _, keys in listing])
    table, start = _Table.with_room(2 * len(vector_keys), _block(db, listing[0][0])[1].shape[1]), 0
    for block, keys in listing:
        table.fill(start, *_block(db, block))
        start += len(keys)
    order = np.argsort(vector_keys)
    return table._replace(vector_keys=vector_keys[order], rows=order)


class VectorStore:
    """One model's vectors. They are read into memory when first needed."""

    def __init__(self, database: Database, model: str) -> None:
        self.model = model
        self._database = database
        self._key = text_key(model)
        self._changing = threading.RLock()
        self._loaded: _Table | None = None

    def _table(self) -> _Table:
        if loaded := self._loaded:
            return loaded
        with self._changing, self._database.read() as db:
            self._loaded = self._loaded or _load(db, self._key)
            return self._loaded

    def forget(self) -> None:
        """After the file was changed by other means."""
        with self._changing:
            self._loaded = None

    def state(self) -> str:
        """Changes with what is stored, and reads none of it."""
        with self._database.read() as db:
            return repr(db.execute("SELECT count(), max(id) FROM blocks WHERE model = ?", [self._key]).fetchone())

    def vector_keys(self) -> Keys:
        """In order."""
        return self._table().vector_keys

    def has(self, vector_keys: Keys) -> Mask:
        return locate(self.vector_keys(), vector_keys)[1]

    def check_width(self, dimensions: int) -> None:
        """A service can put another model behind the same name. Its vectors must not mix with the old ones."""
        if (stored := self._table().packed.shape[1]) and stored != dimensions:
            raise DossierError(
                f"the model now gives {dimensions} dimensions, and its stored vectors have {stored}."
                " Give the new model a name of its own"
            )

    def save(self, vector_keys: Keys, packed: Packed) -> None:
        """A key that has a vector keeps it."""
        with self._changing:
            self.check_width(packed.shape[1])
            vector_keys, firsts = np.unique(vector_keys, return_index=True)
            is_new = ~self.has(vector_keys)
            if is_new.any():
                vector_keys, packed = vector_keys[is_new], packed[firsts[is_new]]
                with self._database.write() as db:
                    _append(db, self._key, vector_keys, packed)
                self._loaded = self._table().extended(vector_keys, packed)

    def prune(self, used: Keys, spare: int) -> None:
        """Of the vectors that are not `used`, keeps each model's newest `spare`."""
        with self._changing, self._database.write() as db:
            for (model,) in db.execute("SELECT DISTINCT model FROM blocks").fetchall():
                _prune(db, model, used, spare)
            self._loaded = None

    def keep_only(self, wanted: Keys) -> None:
        """Of this model's vectors, those of some ordered keys."""
        with self._changing, self._database.write() as db:
            _prune(db, self._key, wanted, 0)
            self._loaded = None

    def remove(self, unwanted: Keys) -> None:
        """Every model's vectors of some ordered keys."""
        with self._changing, self._database.write() as db:
            for (model,) in db.execute("SELECT DISTINCT model FROM blocks").fetchall():
                _prune(db, model, np.setdiff1d(np.concatenate([keys for _, keys in _listing(db, model)]), unwanted), 0)
            self._loaded = None

    def fetch(self, vector_keys: Keys) -> tuple[Keys, Packed]:
        """Those of the keys that have a vector, and their vectors."""
        table = self._table()
        positions, is_there = locate(table.vector_keys, vector_keys)
        return vector_keys[is_there], table.packed[table.rows[positions[is_there]]]

    def unit_vectors(self, vector_keys: Keys) -> Vectors:
        """A row for each key. One that has no vector yet gets zeros."""
        table = self._table()
        positions, is_there = locate(table.vector_keys, vector_keys)
        rows, vectors = table.rows[positions[is_there]], np.zeros((len(vector_keys), table.packed.shape[1]), np.float32)
        vectors[is_there] = table.packed[rows] / table.lengths[rows, None]
        return vectors

    def similarities(self, vector_keys: Keys, query: Vectors) -> Vectors:
        """An exact scan: each key's cosine to a unit vector, or NaN where it has no vector yet."""
        table, cosines = self._table(), np.full(len(vector_keys), np.nan, np.float32)
        positions, is_there = locate(table.vector_keys, vector_keys)
        if len(rows := table.rows[positions[is_there]]):
            cosines[is_there] = table.products(rows, query) / table.lengths[rows]
        return cosines
