"""An answer says what was not looked at, and a review passes none of it."""

import sys

import pytest

from codedossier.model import DossierError

TAX = "def levy(amount):\n    return amount\n"
RENAMED = TAX.replace("levy", "charge")
USE = "from core.tax import levy\n\ndef total():\n    levy(1)\n"
PADDING = "# padding\n" * 160_000


def failure(project, operation, **arguments):
    with pytest.raises(DossierError) as error:
        project.ask(operation, **arguments)
    return str(error.value)


def unseen(project, **arguments):
    return project.ask("review", **arguments)["unseen"]


def test_a_sparse_checkout(project):
    project.commit("Start", {"core/tax.py": TAX, "shop/cart.py": USE, "shop/old.py": "x = 1\n"})
    project.git("sparse-checkout", "set", "core")
    said = "This is a sparse checkout: 2 tracked files could not be looked at."
    assert said in project.ask("callers", symbol="levy")["notes"]
    assert said in failure(project, "symbol", symbol="total")
    assert unseen(project.write({"core/tax.py": TAX.replace("return ", "return 2 * ")})) == []
    project.write({"core/tax.py": RENAMED})
    assert unseen(project) == ["These may use what changed, and their calls are not read: shop/cart.py."]
    statuses = [project.run("review", *flags).returncode for flags in ([], ["--fail-on", "error"])]
    assert statuses == [0, 1] and project.run("review", "--fail-on", "error", "--allow-unseen").returncode == 0

    project.git("sparse-checkout", "disable")
    project.commit("Edit", {"core/tax.py": TAX, "shop/old.py": "x = 2\n"})
    assert project.ask("callers", symbol="levy")["notes"] == []
    project.git("sparse-checkout", "set", "core")
    assert unseen(project, base="HEAD~") == ["These changed, and the sparse checkout leaves them out: shop/old.py."]


def test_a_language_that_is_not_read_and_a_file_that_is_skipped(project):
    files = {"core/tax.py": TAX, "Job.scala": "object Job { levy(1) }\n", "big.py": USE + PADDING, "a.css": "a {}\n"}
    project.commit("Start", files)
    skipped, unread = project.ask("callers", symbol="levy")["notes"]
    assert "big.py (too large)" in skipped and "read from 1 .scala file." in unread
    assert unread in failure(project, "symbol", symbol="Job")
    assert unread in project.ask("risk_overlay", path="Job.scala")["notes"]
    assert project.ask("search", query="nowhere")["notes"] == [skipped]
    assert project.ask("search", query="levy")["notes"] == []

    assert unseen(project.write({"a.css": "b {}\n"})) == []
    project.write({"core/tax.py": RENAMED})
    assert unseen(project) == ["These may use what changed, and their calls are not read: Job.scala, big.py."]
    project.write({"core/tax.py": TAX, "Job.scala": "object Job {}\n", "big.py": PADDING})
    expected = [
        "These changed, and are in a language that is not read: Job.scala.",
        "These changed, and the index skips them: big.py.",
    ]
    assert unseen(project) == expected == unseen(project, commit=project.commit("Edit"))


def test_a_repository_that_git_refuses(project, monkeypatch):
    project.commit("Start", {"core/tax.py": TAX})
    project.write({".git/info/exclude": "private.txt\n", "private.txt": "quokka\n"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for said in (project.text("history", symbol="levy"), failure(project, "review"), failure(project, "backtest")):
        assert "dubious ownership" in said and "safe.directory" in said and "not in a git repository" not in said
    assert project.found("quokka") == []
    monkeypatch.delenv("GIT_TEST_ASSUME_DIFFERENT_OWNER")
    project.close()
    history = project.ask("history", symbol="levy")
    assert (len(history["commits"]), history["notes"]) == (1, [])


def test_a_submodule(project, new_project):
    library = new_project()
    library.commit("Start", {"tax.py": TAX})
    project.commit("Start", {"a.py": "def first(): ...\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "core")
    project.commit("Add the library")
    assert unseen(project) == []
    changed = ["These nested repositories changed, and are not reviewed: core."]
    assert unseen(project.write({"core/tax.py": RENAMED})) == changed
    project.git("-C", "core", "commit", "-qam", "Rename")
    assert unseen(project) == changed
    project.git("submodule", "deinit", "--force", "core")
    assert "core (a submodule that is not checked out)" in project.ask("callers", symbol="first")["notes"][0]
    assert unseen(project) == []


@pytest.mark.skipif(sys.platform == "win32", reason="the filter is tr")
def test_a_file_that_git_stores_through_a_filter(project):
    project.commit("Start", {".gitattributes": "vault/* filter=scramble\n"})
    for direction in ("clean", "smudge"):
        project.git("config", f"filter.scramble.{direction}", "tr a-z n-za-m")
    project.commit("Add", {"vault/tax.py": TAX, "vault/keys.txt": "one\n"})
    project.git("config", "filter.scramble.clean", "touch ran; cat")
    review = project.ask("review")
    assert (review["files"], review["unseen"]) == ([], [])
    for _ in range(2):
        history = project.ask("history", symbol="levy")
        assert (history["isKnown"], history["notes"]) == (False, ["Its history is not known."])
        project.write({"other.py": "x = 1\n"})
    project.write({"other.py": None})
    review = project.write({"vault/tax.py": RENAMED, "vault/keys.txt": "three\n"}).ask("review")
    assert review["unseen"] == ["These changed, and git stores them through a filter: vault/tax.py."]
    assert not review["changes"] and "vault/keys.txt" in review["notes"][-1]
    assert not (project.root / "ran").exists()


def test_a_repository_with_sha256_ids(project):
    project.git("init", "-qb", "main", "--object-format=sha256")
    project.commit("Start", {"core/tax.py": TAX, "cart.py": USE})
    assert not project.ask("review")["files"]
    uncommitted = project.write({"core/tax.py": RENAMED}).ask("review")
    for review in (uncommitted, project.ask("review", commit=project.commit("Rename"))):
        assert [(each["rule"], each["path"]) for each in review["findings"]] == [("leftBehind", "cart.py")]
    assert [commit["subject"] for commit in project.ask("history", symbol="charge")["commits"]] == ["Rename", "Start"]


def test_a_blobless_clone_says_what_to_fetch(project, new_project):
    start = project.commit("Start", {"core/tax.py": TAX, "shop/cart.py": USE})
    project.commit("Rename", {"core/tax.py": RENAMED})
    project.git("config", "uploadpack.allowFilter", "true")
    clone = new_project()
    clone.git("clone", "-q", "--filter=blob:none", "--sparse", project.root.as_uri(), ".")
    clone.git("sparse-checkout", "set", "core")
    assert not clone.ask("review")["files"]
    assert f"`git diff --stat {start[:10]}`" in failure(clone, "review", base=start)
    clone.git("diff", "--stat", start[:10])
    review = clone.ask("review", base=start)
    assert [each["change"] for each in review["changes"]] == ["renamed"]
    assert review["unseen"] == ["These may use what changed, and their calls are not read: shop/cart.py."]


def test_a_stage_that_failed(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os, sys\nif sys.argv[-1] == 'graph':\n    os._exit(3)\n")
    project.commit("Start", {"core/tax.py": TAX, "cart.py": USE})
    done = project.run("review", "--fail-on", "error", env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1 and "The graph stage failed" in done.stdout
