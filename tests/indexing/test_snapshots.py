import json
import random
import sqlite3
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from codedossier.indexing.builds import build_folders
from codedossier.model import DossierError
from codedossier.store.database import snapshot
from codedossier.store.files import all_files
from stores import embedded, everything, vector_blocks

CODE = {
    "billing.py": "def send_invoice():\n    pass\n",
    **{f"m{number}.py": f"from billing import *\ndef step{number}():\n    send_invoice()\n" for number in range(8)},
}
MANIFEST = "dossier-snapshot.json"


@pytest.fixture(scope="module")
def saved(shared_project, tmp_path_factory):
    """As CI would save it, on a machine of its own."""
    shared_project.commit("Start", CODE)
    shared_project.commit("Fix the bill", {"billing.py": "def send_invoice():\n    return 1\n"}, author="Ben")
    file = tmp_path_factory.mktemp("artifacts") / "main.dossier"
    machine = {"DOSSIER_HOME": str(tmp_path_factory.mktemp("ci")), "DOSSIER_EMBEDDING_PROVIDER": "onnx"}
    assert shared_project.run_json("snapshot", "save", str(file), env=machine)["bytes"] == file.stat().st_size
    return file


@pytest.fixture
def laptop(shared_project, saved, project, embedding, own_home):
    project.git("clone", "-q", str(shared_project.root), ".")
    return project


def altered(saved, target, **members):
    """A copy of a snapshot with some members changed by a function, or added."""
    with ZipFile(saved) as source, ZipFile(target, "w", ZIP_DEFLATED) as copy:
        for name in dict.fromkeys([*source.namelist(), *members]):
            content = source.read(name) if name in source.namelist() else b""
            copy.writestr(name, members.get(name, bytes)(content))
    return target


def manifest_with(**fields):
    return {MANIFEST: lambda text: json.dumps(json.loads(text) | fields)}


def test_it_holds_no_path_of_its_machine(saved, shared_project):
    with ZipFile(saved) as archive:
        assert not any(str(shared_project.root.parent).encode() in archive.read(name) for name in archive.namelist())


def test_after_loading_only_the_difference_is_indexed(laptop, saved):
    laptop.commit("Count", {"m1.py": "def invoice_step():\n    return 1\n"})
    assert laptop.ask("load_snapshot", file=str(saved))["notes"] == []
    assert embedded(laptop) == 1
    with snapshot(laptop.database_file) as db:
        assert [file.path for file in all_files(db) if file.generation > 1] == ["m1.py"]
    loaded = everything(laptop, ["invoice", "bill"])
    assert laptop.found("mail a bill", mode="semantic")[0] == "send_invoice"
    laptop.ask("index", force=True)
    assert everything(laptop, ["invoice", "bill"]) == loaded


def test_the_documented_job_loads_it_and_reviews_a_branch(laptop, saved):
    laptop.git("switch", "-qc", "topic")
    laptop.commit("Name the customer", {"billing.py": "def send_invoice(customer):\n    return 1\n"})
    assert "9 files" in laptop.run("snapshot", "load", str(saved)).stdout
    done = laptop.run("review", "--base", "origin/main", "--format", "sarif", "--fail-on", "error")
    assert done.returncode == 1 and json.loads(done.stdout)["runs"][0]["results"]


def test_one_from_an_earlier_release_gives_its_vectors(laptop, saved, tmp_path):
    earlier = altered(saved, tmp_path / "old", **manifest_with(release="0.0.1", rules="other"), **{"index.db": repr})
    assert "Only its vectors fit" in laptop.ask("load_snapshot", file=str(earlier))["notes"][0]
    assert embedded(laptop) == 0
    assert laptop.found("mail a bill", mode="semantic")[0] == "send_invoice"


def test_a_bad_one_is_refused_with_its_cause_and_changes_nothing(laptop, saved, tmp_path, own_home):
    def written(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    def with_a_trigger(content):
        with closing(sqlite3.connect(file := written("edited.db", content))) as db:
            db.execute("CREATE TRIGGER t AFTER INSERT ON meta BEGIN DELETE FROM files; END")
        return file.read_bytes()

    def changed(**members):
        return altered(saved, tmp_path / f"{len(list(tmp_path.iterdir()))}.zip", **members)

    whole = saved.read_bytes()
    with ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("readme.txt", "hello")
    refusals = {
        tmp_path / "missing": "No such file",
        tmp_path: "could not be loaded",
        written("empty", b""): "is no snapshot",
        written("half", whole[: len(whole) // 2]): "cut short",
        written("flipped", whole[:2000] + b"\0" * 8 + whole[2008:]): "is damaged",
        tmp_path / "other.zip": "no snapshot of Dossier's",
        changed(**manifest_with(format=2, rules=7)): "Upgrade",
        changed(**manifest_with(release="99.0.0")): "made by Dossier '99.0.0'",
        changed(**{MANIFEST: lambda _: b"{"}): "is damaged",
        changed(paths=lambda _: b"src/main.rs\0Cargo.toml"): "another project",
        changed(vectors=lambda content: content[:-1]): "is damaged",
        changed(**{"index.db": with_a_trigger}): "not one that Dossier wrote",
        changed(**{"index.db": lambda content: content[:-4096]}): "not one that Dossier wrote",
        changed(**{"index.db": lambda _: bytes(50_000_000)}): "100 times its size",
    }
    before, vectors = everything(laptop), vector_blocks(laptop)
    builds, files = build_folders(laptop.workspace.folder), set(tmp_path.iterdir())
    for file, cause in refusals.items():
        with pytest.raises(DossierError, match=cause):
            laptop.ask("load_snapshot", file=str(file))
    assert (everything(laptop), vector_blocks(laptop)) == (before, vectors)
    assert (build_folders(laptop.workspace.folder), set(tmp_path.iterdir())) == (builds, files)

    chance = random.Random(0)
    for _ in range(30):
        at = chance.choice([chance.randrange(len(whole)), len(whole) - chance.randrange(1, 300)])
        try:
            laptop.ask("load_snapshot", file=str(written("fuzzed", whole[:at] + b"\xff" + whole[at + 1 :])))
        except DossierError as error:
            assert "failed with" not in str(error)
    laptop.ask("load_snapshot", file=str(changed(**{"../../escaped": bytes})))
    assert not list(own_home.parent.rglob("escaped"))
    assert everything(laptop) == before
