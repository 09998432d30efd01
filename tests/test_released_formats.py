"""What release 0.1.0 stored for its users. These are spelt out, so that a change to the code cannot change them too."""

import json
import sqlite3
import struct
from contextlib import closing
from zipfile import ZipFile

from codedossier.model import text_key
from codedossier.store.arrays import as_keys
from codedossier.store.vectors import VectorStore, open_vector_database
from codedossier.user_files import Tuning, tuning

MODEL, MODEL_KEY = "onnx:Xenova/all-MiniLM-L6-v2", 3816235135625542309
GIST, GIST_KEY = "total cart", 1265327972979186242
VECTOR = bytes([127, *[0] * 383])
VECTORS_SCHEMA = """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE blocks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        model INTEGER NOT NULL, gists BLOB NOT NULL, lengths BLOB NOT NULL, vectors BLOB NOT NULL
    );
    PRAGMA user_version = 1419814067;
"""
SETTINGS = r"""
encoding = "gbk"
history = { fixPatterns = ['^\[BUG\]'], foldBurstsMinutes = 30 }

[presets.billingRisk]
question = "What is dear to get wrong?"
weights = { lines = 1, testCount = -0.5 }
shows = ["owner"]
strength = 0.5
level = "symbol"
filter = { filters = ["billing"] }

[filters.billing]
description = "Ours."
paths = ["billing/**"]
kinds = ["function"]
min = { lines = 1 }
"""
CODE = {"billing/cart.py": "def total():\n    pass\n", "stock.py": "def count():\n    pass\n"}


def stored_vector(project):
    folder = project.workspace.folder
    project.close()
    with closing(open_vector_database(folder)) as database:
        return VectorStore(database, MODEL).fetch(as_keys([text_key(GIST)]))[1].tobytes()


def test_an_index_keeps_its_vectors_and_its_embedder(project, own_home, monkeypatch):
    monkeypatch.delenv("DOSSIER_EMBEDDING_PROVIDER")
    project.write(CODE)
    project.workspace.folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(project.workspace.folder / "vectors.db")) as db, db:
        db.executescript(VECTORS_SCHEMA)
        db.execute("""INSERT INTO meta VALUES ('embedder', '["none", "", ""]')""")
        block = [MODEL_KEY, struct.pack("<q", GIST_KEY), struct.pack("<f", 127), VECTOR]
        db.execute("INSERT INTO blocks VALUES (1, ?, ?, ?, ?)", block)
    assert "set to none" in project.ask("index")["stages"]["vectors"]["note"]
    assert stored_vector(project) == VECTOR


def test_a_snapshot_gives_its_vectors(project, own_home, embedding, tmp_path):
    project.write(CODE)
    with ZipFile(file := tmp_path / "main.dossier", "w") as archive:
        manifest = {"format": 1, "release": "0.1.0", "rules": "0123456789abcdef", "model": MODEL}
        archive.writestr("dossier-snapshot.json", json.dumps(manifest))
        archive.writestr("paths", "\0".join(CODE))
        archive.writestr("gists", struct.pack("<q", GIST_KEY))
        archive.writestr("vectors", VECTOR)
    project.ask("load_snapshot", file=str(file))
    assert stored_vector(project) == VECTOR


def test_settings_names_and_tuning_are_read(project, own_home):
    project.write(CODE | {".dossier.toml": SETTINGS})
    (own_home / "projects.json").write_text(json.dumps({"shop": str(project.root)}))
    (own_home / "tuning.json").write_text('{"workers": 3, "threads": 5, "batchSize": 8}')
    found = project.run_json("search", "--preset", "billingRisk", "--root", "shop")
    assert [hit["name"] for hit in found["results"]] == ["total"]
    assert tuning() == Tuning(workers=3, threads=5, batch_size=8)
