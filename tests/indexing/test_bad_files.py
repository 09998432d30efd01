import json
import subprocess

import pytest

from codedossier.indexing.files.discovery import WorkTree
from codedossier.model import DossierError
from project import AS_A_USER, DOSSIER

CALLER = "from greeting import greet\n# {word}\n\x0c\ndef {name}():\n    greet()\n"


def skipped(status):
    return {file["path"]: file["reason"] for file in status["skipped"]}


def test_files_that_cannot_be_indexed_are_skipped_with_their_reasons(project):
    project.write(
        {
            "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0",
            "app.js": "var a=1;" * 2000,
            "huge.py": "x = [\n" + "1,\n" * 700_000 + "]\n",
            "deep.py": "".join(f"{' ' * depth}if x:\n" for depth in range(600)) + " " * 600 + "y = 'a'\n",
            "quotes.md": ">" * 300 + " deep\n",
            "broken.py": "def half(:\n\ndef whole():\n    pass\n",
        }
    )
    reasons = skipped(project.ask("index"))
    assert reasons.pop("logo.png") == "binary"
    assert reasons.pop("app.js").startswith("minified")
    assert reasons.pop("huge.py").startswith("too large")
    assert reasons in ({}, {"deep.py": "crashed its parser"})
    assert project.ask("symbol", symbol="whole")["path"] == "broken.py"
    with pytest.raises(DossierError, match=r"app\.js is not indexed: minified"):
        project.ask("risk_overlay", path="app.js")


def test_files_are_read_as_people_save_them(project):
    def caller(name, word="größe"):
        return CALLER.format(name=name, word=word)

    project.write(
        {
            "greeting.py": "def greet(): ...\n",
            "plain.py": caller("plain"),
            "bom.py": caller("bom").encode("utf-8-sig"),
            "wide.py": caller("wide").encode("utf-16"),
            "crlf.py": caller("crlf").replace("\n", "\r\n"),
            "latin.py": caller("latin").encode("latin-1"),
            "chinese.py": caller("chinese", "计算余弦相似度").encode("gbk"),
        }
    )
    callers = project.ask("callers", symbol="greet")["callers"]
    assert {(found["name"], found["line"], found["sites"][0]["line"]) for found in callers} == {
        (name, 4, 5) for name in ("plain", "bom", "wide", "crlf", "latin", "chinese")
    }
    status = project.ask("index")
    assert status["undecoded"] == ["chinese.py", "latin.py"]
    assert "`encoding`" in status["notes"][0]
    assert not project.ask("search", query="相似度")["results"]

    project.write({".dossier.toml": 'encoding = "gbk"\n'})
    assert project.ask("search", query="相似度")["results"][0]["path"] == "chinese.py"


def test_an_unreadable_folder_and_file_are_listed(project):
    project.commit("Start", {"a.py": "def a(): ...\n", "tracked/b.py": "def b(): ...\n", "locked.py": "x = 1\n"})
    project.write({"untracked/c.py": "def c(): ...\n"})
    locked = [project.root / name for name in ("tracked", "untracked", "locked.py")]
    for path in locked:
        path.chmod(0)
    try:
        done = subprocess.run([*AS_A_USER, *DOSSIER, "index", "--json"], cwd=project.root, capture_output=True)
    finally:
        for path in locked:
            path.chmod(0o700)
    status = json.loads(done.stdout)
    assert (done.returncode, status["files"]) == (0, 1)
    assert skipped(status) == dict.fromkeys(
        ["locked.py", "tracked", "tracked/b.py", "untracked"], "unreadable: Permission denied"
    )
    assert project.ask("status")["files"] == 4


def test_a_file_deleted_during_the_scan_is_listed(project, monkeypatch):
    def scan_then_delete(tree, changed):
        listing = scan(tree, changed)
        (project.root / "brief.py").unlink(missing_ok=True)
        return listing

    scan = WorkTree.scan
    monkeypatch.setattr(WorkTree, "scan", scan_then_delete)
    status = project.write({"a.py": "def a(): ...\n", "brief.py": "def b(): ...\n"}).ask("status")
    assert (status["files"], skipped(status)) == (1, {"brief.py": "deleted during the scan"})
    assert skipped(project.ask("status")) == {}
