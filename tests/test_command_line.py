import json
import os
import shutil
import sys

import pytest

SHOP = """
    #- shop/tax.py
    def rate(country):
        # Value added tax differs by country.
        return 20 if country == "uk" else 19
    #- shop/cart.py
    from shop.tax import rate

    class Cart:
        def total(self):
            return 100 + rate("uk")

    class Wishlist:
        def total(self):
            return 0

    def checkout():
        return Cart().total()
    #- pickle.py
    raise SystemExit("a module of the repository was imported")
"""


@pytest.fixture(scope="module")
def shop(shared_project):
    shared_project.commit("Open the shop", SHOP)
    shared_project.commit(
        "Fix \x1b[2Jthe rate", {"shop/tax.py": "def rate(country):\n    return 21  # Value added tax.\n"}
    )
    return shared_project


def test_index_reports_progress_on_stderr_and_ends_with_its_counts(shop):
    done = shop.run("index", "--force", str(shop.root), cwd=shop.root.parent)
    assert done.returncode == 0
    assert "Reading files" in done.stderr
    assert "3 files · 15 lines" in done.stdout
    assert shop.git("status", "--porcelain", "--ignored") == ""


def test_status_knows_what_an_earlier_command_finished_and_what_has_changed_since(project):
    def states():
        return {name: stage["state"] for name, stage in project.run_json("status")["stages"].items()}

    project.write(SHOP).run("index")
    assert set(states().values()) == {"done"}
    project.write({"new.py": "x = 1\n"})
    assert [name for name, state in states().items() if state == "done"] == ["symbols"]


def test_search_prints_places_and_code(shop):
    printed = shop.run("search", "value", "added", "tax", "--kinds", "function,method", "--limit", "1").stdout
    assert "1. shop/tax.py:1  rate" in printed
    assert "2 │     return 21  # Value added tax." in printed


def test_json_is_the_answer_that_the_owner_gives(shop):
    assert shop.run_json("trace-path", "checkout", "rate", "--max-depth", "3") == shop.ask(
        "trace_path", source="checkout", target="rate", maxDepth=3
    )


def test_a_command_finds_its_root_and_takes_paths_from_the_current_folder(shop):
    done = shop.run("risk-overlay", "cart.py", "--json", cwd=shop.root / "shop")
    assert json.loads(done.stdout)["path"] == "shop/cart.py"


def test_exports_are_one_object_a_line(shop):
    symbols = [json.loads(line) for line in shop.run("export", "symbols").stdout.splitlines()]
    assert {
        "id": "shop/cart.py::Cart.total",
        "name": "total",
        "qualifiedName": "Cart.total",
        "kind": "method",
        "path": "shop/cart.py",
        "line": 4,
        "startLine": 4,
        "endLine": 5,
    } in symbols
    calls = [json.loads(line) for line in shop.run("export", "calls").stdout.splitlines()]
    ((target,),) = [call["targets"] for call in calls if call["name"] == "rate"]
    assert (target["path"], target["line"]) == ("shop/tax.py", 1)


def test_a_commit_subject_cannot_drive_the_terminal(shop):
    printed = shop.run("history", "rate").stdout
    assert "the rate" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["callers", "chekout"], 1, "shop/cart.py::checkout"),
        (["callers", "total"], 1, "shop/cart.py::Wishlist.total"),
        (["risk-overlay", "shop/cart.rb"], 1, "shop/cart.py"),
        (["risk-overlay", "../elsewhere.py"], 2, "outside the workspace"),
        (["search", "x", "--tests", "maybe"], 2, "tests: should be 'include', 'exclude' or 'only'"),
        (["search", "x", "--limit", "many"], 2, "limit: should be a valid integer"),
        (["search", "--preset", "hotspot"], 2, "did you mean hotspots"),
        (["search", "--weights", "fanIn"], 2, "NAME=VALUE"),
        (["trace_path", "a", "b"], 2, "did you mean trace-path"),
        (["projects", "prune", "--dry"], 2, "unrecognized arguments: --dry"),
        (["serch", "x"], 2, "did you mean search"),
        (["status", "--root", "nowhere"], 2, "nowhere does not exist"),
    ],
)
def test_bad_input_gets_its_cause_and_no_traceback(shop, words, status, message):
    done = shop.run(*words)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_with_json_an_error_has_its_candidates(shop):
    done = shop.run("symbol", "total", "--json")
    assert [found["qualifiedName"] for found in json.loads(done.stdout)["candidates"]] == [
        "Cart.total",
        "Wishlist.total",
    ]


def test_without_git_search_and_graph_work_and_history_says_why(project, tmp_path):
    project.commit("Open the shop", SHOP)
    no_git = {"PATH": str(tmp_path)}
    assert not shutil.which("git", path=no_git["PATH"])
    assert project.run_json("search", "value added tax", env=no_git)["results"][0]["name"] == "rate"
    assert project.run_json("callers", "rate", env=no_git)["callers"][0]["name"] == "total"
    history = project.run_json("history", "rate", env=no_git)
    assert history["commits"] == []
    assert "git" in history["notes"][0]


def test_without_a_model_keyword_search_works_and_status_says_why(project, tmp_path):
    offline = {"DOSSIER_EMBEDDING_PROVIDER": "onnx", "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    found = project.write(SHOP).run_json("search", "value added tax", env=offline)
    assert found["results"][0]["name"] == "rate"
    assert "keywords alone" in found["notes"][0]
    vectors = project.run_json("status", env=offline)["stages"]["vectors"]
    assert vectors["state"] == "failed"
    assert "could not be downloaded" in vectors["note"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour(shop, monkeypatch):
    import pty

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    ours, theirs = pty.openpty()
    assert shop.run("search", "rate", "--limit", "1", stdout=theirs).returncode == 0
    painted = os.read(ours, 100_000).decode()
    assert "\x1b[36mshop/tax.py:1\x1b[0m" in painted
    assert "mreturn\x1b[0m" in painted
