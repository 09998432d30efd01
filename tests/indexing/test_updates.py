"""However an index came to be, it holds what a fresh one does."""

import random
import shutil

import pytest

from codedossier.store.database import snapshot
from codedossier.store.files import all_files
from stores import chroma_ids, everything

WORDS = ["invoice", "parcel", "ledger", "ticket", "harbour", "violin"]
SUBJECTS = ["overflow", "timezone", "rounding"]
SHOP = {"cart.py": "def total():\n    return 1\n", "tax.py": "def rate():\n    return 2\n"}


def generations(project):
    with snapshot(project.database_file) as db:
        return {file.path: file.generation for file in all_files(db)}


def test_a_second_run_touches_only_what_changed(project):
    project.commit("Start", SHOP)
    assert generations(project) == {"cart.py": 1, "tax.py": 1}
    project.write({"cart.py": SHOP["cart.py"]})
    assert generations(project) == {"cart.py": 1, "tax.py": 1}
    project.write({"tax.py": "def rate():\n    return 3\n"})
    assert generations(project) == {"cart.py": 1, "tax.py": 2}
    assert project.git("status", "--porcelain", "--ignored") == "M tax.py"


def _module(chance):
    def view(name):
        return f"@app.get('/{name}')\ndef {name}():\n    {chance.choice(WORDS)}(url_for('{chance.choice(WORDS)}'))\n\n"

    top = f"from flask import Flask, url_for\nfrom m{chance.randrange(5)} import *\napp = Flask(__name__)\n"
    return top + "".join(map(view, chance.sample(WORDS, 3)))


def _act(project, chance, action):
    victim, other = chance.choice(sorted(project.root.glob("*.py"))), f"m{chance.randrange(5)}.py"
    elsewhere = {"main": "topic", "topic": "main"}[project.git("branch", "--show-current")]
    if action in ("edit", "commit", "switch", "merge"):
        project.write({other: _module(chance)})
    if action in ("commit", "switch", "merge"):
        project.commit(f"Fix the {chance.choice(SUBJECTS)}", author=chance.choice(["Ada", "Ben"]))
    match action:
        case "move":
            victim.replace(project.root / other)
        case "delete":
            victim.unlink()
        case "switch":
            project.git("switch", "-q", elsewhere)
        case "merge":
            project.git("merge", "--no-ff", "--no-commit", "-Xours", elsewhere, check=False)
            project.commit(f"Merge branch '{elsewhere}'")


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_commits_merges_and_switches_the_index_equals_a_fresh_one(
    project, embedding, monkeypatch, tmp_path, seed
):
    chance = random.Random(seed)
    project.commit("Start", {f"m{number}.py": _module(chance) for number in range(5)})
    project.git("branch", "topic")
    for action in chance.sample(["edit", "move", "delete", "commit", "switch", "merge"] * 2 + ["switch"], 13):
        project.ask("index")
        _act(project, chance, action)
    updated = everything(project, WORDS + SUBJECTS) | {"chroma": chroma_ids(project)}
    monkeypatch.setenv("DOSSIER_HOME", str(tmp_path))
    assert everything(project, WORDS + SUBJECTS) | {"chroma": chroma_ids(project)} == updated
    assert all(updated.values())


def test_a_deleted_keyword_index_comes_back(project):
    folder = project.write(SHOP).database_file.parent
    project.close()
    shutil.rmtree(folder / "keywords")
    assert project.found("tax") == ["rate"]
