"""Whatever happens to an index's files, it answers rightly, and keeps every vector that is still there."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from codedossier.store.vectors import VECTORS_FILE
from project import eventually
from stores import chroma_ids, vector_blocks

SHOP = {"cart.py": "from tax import rate\n\ndef total():\n    return rate()\n", "tax.py": "def rate():\n    return 2\n"}


def is_right(project):
    callers = project.ask("callers", symbol="rate")["callers"]
    return [each["name"] for each in callers] == ["total"] and project.found("levy", mode="semantic")[:1] == ["rate"]


def test_stores_that_were_damaged_while_closed_are_made_again(project, embedding):
    project.write(SHOP).ask("index")
    folder, vectors, held = project.workspace.folder, vector_blocks(project), chroma_ids(project)
    for pattern in ("*/index.db", "*/keywords/*.idx", "chroma/chroma.sqlite3", "chroma/*/data_level0.bin"):
        (file, *_) = folder.glob(pattern)
        os.truncate(file, file.stat().st_size // 2)
        assert {stage["state"] for stage in project.ask("index")["stages"].values()} == {"done"}
        assert is_right(project)
        assert (vector_blocks(project), chroma_ids(project)) == (vectors, held)
    (folder / VECTORS_FILE).unlink()
    assert is_right(project)


def test_a_packed_value_with_a_changed_byte_is_made_again(project):
    database = project.write(SHOP).database_file
    project.close()
    with closing(sqlite3.connect(database)) as db, db:
        for file, packed in db.execute("SELECT file, text FROM contents").fetchall():
            db.execute("UPDATE contents SET text = ? WHERE file = ?", [packed.replace(b"return", b"retire"), file])
    assert project.ask("symbol", symbol="rate")["code"] == "def rate():\n    return 2"


def test_chroma_without_its_stamp_is_not_believed(project, embedding):
    project.write(SHOP).ask("index")
    folder, held = project.workspace.folder / "chroma", chroma_ids(project)
    (folder / "stamp").unlink()
    (folder / "left-by-a-crash").touch()
    project.ask("index")
    assert chroma_ids(project) == held
    assert not (folder / "left-by-a-crash").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows deletes no file that is open")
def test_a_server_outlives_the_loss_of_its_files(new_project, embedding, own_home):
    server = new_project(is_server=True).write(SHOP)
    folder = server.workspace.folder
    for number, pattern in enumerate(["*/index.db", "*/index.db-wal", VECTORS_FILE, "."]):
        server.ask("index")
        shutil.rmtree(own_home) if pattern == "." else next(folder.glob(pattern)).unlink()
        server.write({"new.py": f"def added{number}():\n    pass\n"})
        eventually(lambda number=number: server.found("added", mode="keyword") == [f"added{number}"])
        assert {stage["state"] for stage in server.ask("index")["stages"].values()} == {"done"}
        assert is_right(server)
