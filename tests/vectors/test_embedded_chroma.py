import numpy as np
import pytest

from codedossier.store.best_vectors import BestVectors
from codedossier.store.vectors import open_vector_database, pack
from codedossier.vectors import embedded_chroma
from codedossier.vectors.embedded_chroma import CHROMA_FOLDER, EmbeddedChroma

GISTS = np.arange(1, 1501)


@pytest.fixture
def store(tmp_path, monkeypatch):
    """As a model's do, its vectors lie mostly along a few axes."""
    monkeypatch.setattr(embedded_chroma, "_MANY_VECTORS", 1000)
    chance, database = np.random.default_rng(0), open_vector_database(tmp_path)
    vectors = chance.normal(size=(len(GISTS), 20)) @ chance.normal(size=(20, 96)) + chance.normal(size=(len(GISTS), 96))
    store = BestVectors(database, "model")
    store.exact.save(GISTS, pack(vectors.astype(np.float32)))
    yield store
    database.close()


def recall_after_opening(folder, store, vector_keys):
    """The share of the true first ten that it has among its first fifty."""
    chroma = EmbeddedChroma(folder, store)
    try:
        chroma.sync(vector_keys, vector_keys[:0], "state", lambda done, total: None)
        found = [
            np.isin(vector_keys[np.argsort(-store.similarities(vector_keys, query))[:10]], chroma.nearest(query, 50)[0])
            for query in store.unit_vectors(GISTS[::100])
        ]
        return np.mean(found)
    finally:
        chroma.close()


def test_many_vectors_are_shortened_and_still_found(tmp_path, store):
    axes = tmp_path / CHROMA_FOLDER / "axes.npy"
    assert recall_after_opening(tmp_path, store, GISTS[:500]) > 0.95
    assert not axes.exists()

    assert recall_after_opening(tmp_path, store, GISTS) > 0.95
    assert np.load(axes).shape == (96, 32)

    made_at = axes.stat().st_mtime_ns
    assert recall_after_opening(tmp_path, store, GISTS[:900]) > 0.95
    assert axes.stat().st_mtime_ns == made_at

    axes.write_bytes(b"")
    assert recall_after_opening(tmp_path, store, GISTS) > 0.95
