import random
import shutil
import sqlite3

import pytest

from codedossier.indexing.child import Child
from codedossier.store import chroma
from codedossier.store.database import DATABASE_FILE, snapshot
from codedossier.store.files import all_files

WORDS = ["invoice", "parcel", "ledger", "ticket", "harbour", "violin"]
SHOP = {"cart.py": "def total():\n    return 1\n", "tax.py": "def rate():\n    return 2\n"}


def generations(project):
    project.ask("index")
    with snapshot(project.workspace.folder / DATABASE_FILE) as db:
        return {file.path: file.generation for file in all_files(db)}


def test_a_second_run_touches_only_what_changed(project):
    project.commit("Start", SHOP)
    assert generations(project) == {"cart.py": 1, "tax.py": 1}
    project.write({"cart.py": SHOP["cart.py"]})
    assert generations(project) == {"cart.py": 1, "tax.py": 1}
    project.write({"tax.py": "def rate():\n    return 3\n"})
    assert generations(project) == {"cart.py": 1, "tax.py": 2}
    project.ask("index", force=True)
    assert generations(project) == {"cart.py": 3, "tax.py": 3}
    assert project.git("status", "--porcelain", "--ignored") == "M tax.py"


def chroma_ids(project):
    """Only one process may have Chroma open, so this closes the project."""
    folder, reader = project.workspace.folder / "chroma", Child()
    project.close()
    held = reader.call(chroma.open_collection, folder, "")
    reader.close()
    return sorted(held.tolist())


def everything(project):
    project.ask("index")
    hits = {
        word: sorted(hit["id"] for hit in project.ask("search", query=word, mode="keyword", limit=500)["results"])
        for word in WORDS
    }
    ranked = project.ask("search", preset="dangerous", limit=500)["results"]
    return project.export("symbols"), project.export("calls"), hits, ranked, chroma_ids(project)


def _module(chance):
    names = chance.sample(WORDS, 3)
    imports = f"from m{chance.randrange(5)} import *\n"
    return imports + "".join(f"def {name}():\n    {chance.choice(WORDS)}()\n\n" for name in names)


def test_after_any_edits_the_index_equals_a_fresh_one(project, embedding, monkeypatch, tmp_path):
    chance = random.Random(7)
    project.commit("Start", {f"m{number}.py": _module(chance) for number in range(4)})
    for _ in range(10):
        project.ask("index")
        victim, other = chance.choice(sorted(project.root.glob("*.py"))), f"m{chance.randrange(5)}.py"
        match chance.choice(["edit", "edit", "move", "delete", "commit"]):
            case "edit":
                project.write({other: _module(chance)})
            case "move":
                victim.replace(project.root / other)
            case "delete":
                victim.unlink()
            case "commit":
                project.commit(f"Fix the {chance.choice(WORDS)}")
    updated = everything(project)
    monkeypatch.setenv("DOSSIER_HOME", str(tmp_path))
    assert everything(project) == updated
    assert all(updated)


@pytest.mark.parametrize("damaged", ["keywords/meta.json", "chroma/chroma.sqlite3", DATABASE_FILE])
def test_a_damaged_store_is_rebuilt_with_no_new_embedding(project, embedding, damaged):
    project.write(SHOP).ask("index")
    folder, held = project.workspace.folder, chroma_ids(project)
    with sqlite3.connect(folder / "vectors.db") as db:
        vectors = db.execute("SELECT rowid, * FROM vectors").fetchall()
    (folder / damaged).write_bytes(b"not what it was" * 100)
    project.write({"copy.txt": ""})

    assert {stage["state"] for stage in project.ask("index")["stages"].values()} == {"done"}
    assert project.ask("search", query="tax rate", mode="keyword")["results"][0]["name"] == "rate"
    assert chroma_ids(project) == held
    with sqlite3.connect(folder / "vectors.db") as db:
        assert db.execute("SELECT rowid, * FROM vectors").fetchall() == vectors


def test_chroma_without_its_stamp_is_not_believed(project, embedding):
    project.write(SHOP).ask("index")
    folder, held = project.workspace.folder / "chroma", chroma_ids(project)
    chroma.remove_stamp(folder)
    (folder / "left-by-a-crash").touch()
    project.ask("index")
    assert chroma_ids(project) == held
    assert not (folder / "left-by-a-crash").exists()


def test_a_deleted_keyword_index_comes_back(project):
    project.write(SHOP).ask("index")
    folder = project.workspace.folder
    project.close()
    shutil.rmtree(folder / "keywords")
    assert project.ask("search", query="tax")["results"][0]["name"] == "rate"
