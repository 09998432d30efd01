"""Churn leaves nothing behind for good."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from codedossier.indexing.stages import vectors_stage
from codedossier.store.vectors import VectorStore, open_vector_database
from codedossier.vectors import embedded_chroma
from project import PATIENCE_SECONDS, word
from stores import embedded, vector_blocks


def test_pruning_keeps_what_is_used_and_the_newest_of_the_rest(tmp_path):
    chance, database = np.random.default_rng(0), open_vector_database(tmp_path)
    store, vector_keys = VectorStore(database, "model"), chance.permutation(3000).astype(np.int64)
    packed = chance.integers(-127, 128, (3000, 8), np.int8)
    for part in np.split(np.arange(3000), np.sort(chance.choice(np.arange(1, 3000), 200, replace=False))):
        store.save(vector_keys[part], packed[part])
    store.prune(np.sort(vector_keys[::10]), spare=500)
    kept = np.isin(vector_keys, store.vector_keys())
    assert kept[::10].all() and kept[-400:].all() and 700 <= kept.sum() <= 800
    assert np.array_equal(store.fetch(vector_keys)[1], packed[kept])

    query = np.ones(8, np.float32) / np.sqrt(8)
    cosines = np.where(kept, packed @ query / np.linalg.norm(packed, axis=1), np.nan)
    for asked in (slice(None), slice(None, None, 70)):
        assert np.allclose(store.similarities(vector_keys[asked], query), cosines[asked], atol=1e-5, equal_nan=True)
    database.close()


def test_waiting_for_an_index_does_not_keep_its_writes_in_the_log(project):
    project.write({"a.py": "def a(): ...\n"})
    with ThreadPoolExecutor() as threads, project.held_at("graph") as has_arrived:
        threads.submit(project.ask, "index")
        assert has_arrived.wait(PATIENCE_SECONDS)
        (file,) = project.workspace.folder.glob("*/index.db")
        with closing(sqlite3.connect(file, timeout=PATIENCE_SECONDS)) as db:
            is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    assert not is_busy


def test_vectors_and_chroma_stop_growing_and_a_recent_branch_is_not_embedded_again(
    project, embedding, own_home, monkeypatch
):
    monkeypatch.setattr(vectors_stage, "_LEAST_SPARE_ESTIMATES", 200)
    monkeypatch.setattr(vectors_stage, "_VOCABULARY_SIZE", 1)
    monkeypatch.setattr(embedded_chroma, "_DELETIONS_WORTH_A_REBUILD", 300)

    def index(version):
        project.write({"a.py": "".join(f"def {word(100 * version + number)}(): ...\n" for number in range(60))}).ask(
            "index"
        )
        return sum(len(vector_keys) // 8 for _, _, vector_keys, *_ in vector_blocks(project))

    segments, counts = set(), []
    for version in range(12):
        counts.append(index(version))
        segments |= {file.parent.name for file in project.workspace.folder.glob("chroma/*/*")}
    assert max(counts) < 550 and counts[-1] < max(counts)
    assert len(segments) == 2 and len(list(project.workspace.folder.glob("chroma/*/"))) == 1
    assert embedded(project) >= 60
    index(10)
    assert embedded(project) == 0
