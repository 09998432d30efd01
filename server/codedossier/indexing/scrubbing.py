"""Clearing an index of what an earlier release left unmasked.

Such a build never answers, not even until its successor is complete. Its vectors stay, but for those whose text is
gone once the workspace has been read again.
"""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from codedossier.model import text_key
from codedossier.store.arrays import Keys, as_keys
from codedossier.store.best_vectors import BestVectors
from codedossier.store.database import (
    DATABASE_FILE,
    Damaged,
    Database,
    delete_meta,
    get_meta,
    set_meta,
    set_meta_once,
    snapshot,
)
from codedossier.store.files import all_vector_keys
from codedossier.store.vectors import all_listed_words, drop_listed_words
from codedossier.syntax.secrets import MASKING_EDITION
from codedossier.vectors.embeddings import Embeddings

MASKING_KEY = "masking"
# In the vectors' database: the keys of texts that may have held a secret.
_DOUBTFUL_KEY = "doubtful"


def has_present_masking(db: Connection) -> bool:
    return bool(get_meta(db, MASKING_KEY, 0) >= MASKING_EDITION)


def stamp_masking(db: Connection) -> None:
    set_meta_once(db, MASKING_KEY, MASKING_EDITION)


def _doubtful(db: Connection) -> Keys:
    return np.frombuffer(get_meta(db, _DOUBTFUL_KEY, b""), "<i8")


def doubt_vectors(vectors: Database, vector_keys: Keys) -> None:
    with vectors.write() as db:
        set_meta(db, _DOUBTFUL_KEY, np.union1d(_doubtful(db), vector_keys).astype("<i8").tobytes())


def _forget_words(vectors: Database, vector_keys: list[int]) -> None:
    with vectors.read() as db:
        words = all_listed_words(db)
    doubt_vectors(vectors, as_keys([*vector_keys, *map(text_key, words)]))
    with vectors.write() as db:
        drop_listed_words(db)
        has_held_words = len(_doubtful(db)) > 0
    if has_held_words:
        vectors.erase_deleted()


def scrub(builds: list[Path], embeddings: Embeddings) -> list[Path]:
    """Forgets the words that were listed with less masking. Returns the builds that are to be deleted."""
    unmasked, vector_keys = [], list[int]()
    for build in builds:
        # One that cannot be read is started afresh anyway.
        with suppress(Damaged, sqlite3.Error), snapshot(build / DATABASE_FILE) as db:
            if not has_present_masking(db):
                unmasked.append(build)
                vector_keys += all_vector_keys(db)
    with embeddings.database.read() as db:
        if has_present_masking(db) and not unmasked:
            return []
    try:
        _forget_words(embeddings.database, vector_keys)
    except Damaged:
        embeddings.start_afresh()
    with embeddings.database.write() as db:
        set_meta(db, MASKING_KEY, MASKING_EDITION)
    return unmasked


def drop_doubtful_vectors(vectors: Database, store: BestVectors, in_use: Callable[[], Keys]) -> None:
    """For when every file has been read with the present masking."""
    with vectors.read() as db:
        doubtful = _doubtful(db)
    if len(doubtful):
        store.remove(np.setdiff1d(doubtful, in_use()))
        with vectors.write() as db:
            delete_meta(db, _DOUBTFUL_KEY)
