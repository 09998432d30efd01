"""A rebuild fills a new build beside the old one, and makes no vector again."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.model_files import find_model
from codedossier.indexing.builds import Builds, build_folders
from codedossier.store.database import Damaged, snapshot
from codedossier.store.files import all_files
from project import DOSSIER, eventually, word
from stores import embedded, everything, vector_blocks

SHOP = {
    "cart.py": "from tax import rate\n\ndef total():\n    return rate()\n",
    "tax.py": "def rate():\n    return 2\n",
    "billing.py": "def send_invoice():\n    pass\n",
}


def builds(project):
    return [folder.name for folder in build_folders(project.workspace.folder)]


def callers(project):
    return [caller["name"] for caller in project.ask("callers", symbol="rate")["callers"]]


def test_the_old_build_answers_and_follows_edits_until_the_new_one_is_complete(project, embedding):
    project.commit("Start", SHOP)
    project.ask("index")
    vectors = vector_blocks(project)
    with ThreadPoolExecutor() as pool, project.held_at("history") as has_arrived:
        rebuilt = pool.submit(project.ask, "index", force=True)
        assert has_arrived.wait(60)
        assert builds(project) == ["build-1", "build-2"]
        assert project.found("bill", mode="semantic")[0] == "send_invoice"
        assert [commit["subject"] for commit in project.ask("history", symbol="rate")["commits"]] == ["Start"]
        status = project.ask("status")
        assert status["stages"]["history"]["state"] == "running" and "a rebuild" in status["notes"][0]
        assert vector_blocks(project) == vectors
        project.write({"refund.py": "from tax import rate\n\ndef refund():\n    rate()\n"})
        assert callers(project) == ["total", "refund"]
    assert {stage["state"] for stage in rebuilt.result()["stages"].values()} == {"done"}
    assert builds(project) == ["build-2"]
    assert callers(project) == ["total", "refund"]


def test_a_forced_rebuild_that_meets_damage_is_not_started_twice(project, monkeypatch):
    project.commit("Start", SHOP)
    project.ask("index")
    finish = Builds.finish

    def finish_and_find_damage(self, cancelled):
        monkeypatch.undo()
        finish(self, cancelled)
        raise Damaged(self.embeddings.database.path)

    monkeypatch.setattr(Builds, "finish", finish_and_find_damage)
    assert {stage["state"] for stage in project.ask("index", force=True)["stages"].values()} == {"done"}
    assert builds(project) == ["build-2"]


@pytest.mark.parametrize(
    "change", ["UPDATE meta SET value = 'earlier' WHERE key LIKE '%.rules'", "PRAGMA user_version = 1"]
)
def test_an_index_of_an_earlier_release_is_rebuilt_unasked_with_its_vectors(project, embedding, change):
    project.commit("Start", SHOP)
    project.ask("index")
    vectors, database = vector_blocks(project), project.database_file
    project.close()
    with closing(sqlite3.connect(database)) as db:
        db.executescript(f"{change}; UPDATE symbols SET name = 'as_it_was_once_read'")
    assert project.found("bill")[0] == "send_invoice"
    assert len(builds(project)) == 1
    assert vector_blocks(project) == vectors


def test_during_an_upgrade_a_command_takes_the_new_stages_or_says_that_they_are_old(project, monkeypatch):
    project.commit("Start", SHOP)
    database = project.ask("index") and project.database_file
    project.close()
    with closing(sqlite3.connect(database)) as db:
        db.executescript("UPDATE meta SET value = 'earlier' WHERE key LIKE '%.rules'")
    monkeypatch.setattr("codedossier.host.wait_policy.COMMAND_WAIT_SECONDS", 0)
    with project.held_at("history") as has_arrived:
        assert "other rules" in project.ask("history", symbol="rate")["notes"][-1]
        assert has_arrived.wait(60)
        eventually(lambda: project.ask("callers", symbol="rate")["notes"] == [])
        assert len(builds(project)) == 2


def test_a_rebuild_that_is_killed_leaves_the_old_build_answering_and_is_finished_later(new_project):
    project = new_project()
    project.commit("Start", SHOP)
    before, folder = everything(project), project.workspace.folder
    project.close()
    with subprocess.Popen([*DOSSIER, "index", "--force"], cwd=project.root) as rebuilding:
        eventually(lambda: len(build_folders(folder)) == 2)
        rebuilding.kill()
    server = new_project(project.root, is_server=True)
    with server.held_at("history"):
        assert callers(server) == ["total"]
    eventually(lambda: builds(server) == ["build-2"])
    server.close()
    assert everything(project) == before


def on_a_small_disk(project, *words):
    """A cap on the size of files makes writes fail as a full disk does. An empty index fits, and LARGE does not."""
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    return subprocess.run([*DOSSIER, *words], cwd=project.root, capture_output=True, text=True, preexec_fn=limit)


LARGE = SHOP | {"many.py": "".join(f"def {word(number)}():\n    pass\n" for number in range(5000))}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_rebuild_that_fills_the_disk_is_removed_and_the_old_build_answers(project):
    project.write(LARGE).ask("index")
    folder = project.workspace.folder
    project.close()
    forced = on_a_small_disk(project, "index", "--force")
    assert forced.returncode == 1 and "A rebuild ran out of disk" in forced.stderr
    assert [each.name for each in folder.iterdir() if each.is_dir() and each.name != "chroma"] == ["build-1"]
    assert callers(project) == ["total"]
    assert "A rebuild ran out of disk" in project.ask("status")["notes"][0]
    assert project.ask("index", force=True)["notes"] == []
    assert builds(project) == ["build-2"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("way_out", ["index", "room"])
def test_an_upgrade_that_fills_the_disk_is_not_started_again_unasked(project, monkeypatch, way_out):
    database = project.write(LARGE).ask("index") and project.database_file
    project.close()
    with closing(sqlite3.connect(database)) as db:
        db.executescript("UPDATE meta SET value = 'earlier' WHERE key LIKE '%.rules'")
    asked = on_a_small_disk(project, "callers", "rate")
    assert asked.returncode == 0 and "total" in asked.stdout
    free = int((database.parent.parent / "no-room").read_text().split()[0])
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free))
    assert (callers(project), builds(project)) == (["total"], ["build-1"])
    assert "A rebuild ran out of disk" in project.ask("status")["notes"][0]
    if way_out == "index":
        project.ask("index")
    else:
        free += 10**9
    eventually(lambda: project.ask("status")["notes"] == [])
    assert (callers(project), builds(project)) == (["total"], ["build-2"])


def test_the_old_model_answers_until_the_new_one_has_every_vector(new_project, embedding, monkeypatch, tmp_path):
    project = new_project().write(SHOP)
    project.ask("index")
    project.close()
    monkeypatch.setenv("DOSSIER_EMBEDDING_MODEL", str(tmp_path / "e5-copy"))
    shutil.copytree(find_model(EmbedderChoice().model, True)[0], tmp_path / "e5-copy")
    server = new_project(project.root, is_server=True)
    with server.held_at("vectors") as has_arrived:
        server.workspace.catch_up()
        assert has_arrived.wait(60)
        assert server.found("bill", mode="semantic")[0] == "send_invoice"
        assert f"onnx:{EmbedderChoice().model} answers" in server.ask("status")["notes"][0]
    assert server.ask("index")["notes"] == []
    assert server.found("bill", mode="semantic")[0] == "send_invoice"


def test_a_second_work_tree_starts_from_the_first_and_each_sees_its_own_code(new_project, embedding, own_home):
    first = new_project()
    first.commit("Start", SHOP | {f"m{number}.py": f"def {word(number)}():\n    pass\n" for number in range(30)})
    first.ask("index")
    assert embedded(first) > 30
    first.git("worktree", "add", "-q", ".wt/x")
    second = new_project(first.root / ".wt/x").write({"billing.py": "def mail_invoice():\n    pass\n"})
    second.ask("index")
    # The function, and the word that is new in its name.
    assert embedded(second) == 2
    with snapshot(second.database_file) as db:
        assert [file.path for file in all_files(db) if file.generation > 1] == ["billing.py"]
    assert [each.found("bill", mode="semantic")[0] for each in (first, second)] == ["send_invoice", "mail_invoice"]
    seeded = everything(second, ["invoice", "start"])
    second.ask("index", force=True)
    assert everything(second, ["invoice", "start"]) == seeded

    second.commit("Mail it")
    first.git("merge", "x")
    first.ask("index")
    assert embedded(first) == 0
    assert first.found("bill", mode="semantic")[0] == "mail_invoice"
