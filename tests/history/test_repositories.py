"""Repositories that are missing, incomplete, nested or oddly configured."""

import os
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from codedossier.git.parsing import Blob
from codedossier.indexing.files.commit_tree import CommitTree
from codedossier.indexing.stages import parser_guard
from codedossier.syntax.extract import outline
from codedossier.syntax.source import MAX_FILE_BYTES
from codedossier.workers.child import Child

WHOLE = ["added: 1", "edited: 2", "edited: 3"]


def version(number, path="a.py"):
    return {path: f"def rate():\n    base = load_the_base_rate()\n    return base * {number}\n"}


def three_commits(repo, path="a.py"):
    return [repo.commit(str(number), version(number, path)) for number in (1, 2, 3)]


def clone(repo, folder, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, repo.root.as_uri(), str(folder))
    return folder


def test_no_repository_then_no_commit_then_no_repository_again(repo):
    assert "not in a git repository" in repo.write(version(1)).update()
    repo.git("init", "-q")
    assert "no commits yet" in repo.update()
    assert repo.history("a.py::rate") is None
    repo.commit("1")
    assert (repo.update(), repo.story("a.py::rate")) == (None, ["added: 1"])
    (repo.root / ".git").rename(repo.root.with_name(f"{repo.root.name}.git"))
    assert repo.history("a.py::rate") is None


def test_a_shallow_clone_says_so_until_it_is_deepened(repo, trace, tmp_path):
    three_commits(repo)
    shallow = trace(clone(repo, tmp_path, "--depth=2"))
    assert "shallow" in shallow.update()
    assert shallow.story("a.py::rate") == ["added: 2 [boundary]", "edited: 3"]
    assert (shallow.history("a.py::rate").extent, shallow.owners("a.py::rate")) == ("cutShort", {"Ada": 0.33})
    shallow.git("fetch", "-q", "--unshallow")
    assert (shallow.update(), shallow.story("a.py::rate")) == (None, WHOLE)


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(repo, trace, tmp_path, omitted):
    three_commits(repo)
    partial = trace(clone(repo, tmp_path, f"--filter={omitted}"))
    objects = partial.git("count-objects", "-v")
    assert "lacks some old objects" in partial.update()
    assert partial.history("a.py::rate") is None
    assert omitted == "tree:0" or partial.story("a.py") == WHOLE
    assert partial.git("count-objects", "-v") == objects
    partial.git("fetch", "-q", "--refetch", "--no-filter", "--no-auto-maintenance")
    assert (partial.update(), partial.story("a.py::rate")) == (None, WHOLE)


@pytest.mark.parametrize("lost", [":a.py", "^{tree}", ""], ids=["blob", "tree", "commit"])
def test_a_missing_object_costs_only_what_lies_behind_it(repo, lost):
    first, *_ = three_commits(repo)
    repo.commit("4", version(4))
    name = repo.git("rev-parse", first + lost)
    (repo.root / ".git/objects" / name[:2] / name[2:]).unlink()
    assert "lacks some old objects" in repo.update()
    assert (repo.history("a.py::rate").extent, repo.story("a.py::rate")[-1]) == ("cutShort", "edited: 4")


def test_a_version_that_is_too_large_cuts_only_its_own_file_short(repo):
    repo.commit("0", {"big.py": version(0)["a.py"] + "#\n" * MAX_FILE_BYTES})
    repo.commit("Shrink", version(1, "big.py"))
    repo.commit("Edit", version(2, "big.py"))
    three_commits(repo)
    assert (repo.history("big.py::rate").extent, repo.story("big.py::rate")) == ("cutShort", ["edited: Edit"])
    assert repo.story("a.py::rate") == WHOLE


def test_a_version_that_crashes_the_parser_costs_nothing_else(repo):
    nest = "".join(f"{' ' * depth}if x:\n" for depth in range(1, 700)) + f"{' ' * 700}'a'\n"
    repo.commit("Write", version(1, "deep.py"))
    repo.commit("Nest", {"deep.py": version(1)["a.py"] + f"def deep():\n{nest}"})
    repo.commit("Flatten", version(2, "deep.py"))
    three_commits(repo)
    assert repo.story("deep.py::rate") == ["added: Write", "edited: Flatten"]
    assert repo.story("a.py::rate") == WHOLE


def test_a_workspace_below_the_top_follows_code_that_came_from_outside(repo, trace):
    three_commits(repo)
    repo.commit("Move", {"a.py": None, ".mailmap": "Lovelace <ada@example.com>\n", **version(3, "sub/b.py")})
    below = trace(repo.root / "sub")
    assert below.story("b.py::rate") == [*WHOLE, "moved: Move [move]"]
    assert [change.path for change in below.history("b.py::rate").changes[:2]] == ["b.py", "../a.py"]
    assert below.owners("b.py::rate") == {"Lovelace": 1}


def test_a_submodule_has_its_own_history(repo, trace):
    three_commits(library := trace())
    repo.commit("Outer", version(1))
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root.as_uri(), "lib")
    repo.commit("Add the library")
    assert (repo.story("a.py::rate"), repo.story("lib/a.py::rate")) == (["added: Outer"], WHOLE)


def test_an_index_of_a_past_commit_uses_nothing_later(repo):
    _, second, _ = three_commits(repo)
    repo.commit("Later", {".mailmap": "Later <ada@example.com>\n", ".git-blame-ignore-revs": second})
    repo.inputs.tree = CommitTree(repo.root, second)
    assert (repo.story("a.py::rate"), repo.owners("a.py::rate")) == (WHOLE[:2], {"Ada": 1})


def test_a_rebase_under_way(repo):
    first, *_ = three_commits(repo)
    repo.git("switch", "-qc", "side", first)
    repo.commit("Side", version(9))
    repo.git("rebase", "main", check=False)
    assert "<<<<" in (repo.root / "a.py").read_text()
    assert repo.story("a.py::rate") == WHOLE


def test_sha256_object_names(repo):
    repo.git("init", "-q", "--object-format=sha256")
    three_commits(repo)
    assert repo.story("a.py::rate") == WHOLE


def test_configuration_changes_nothing_and_starts_no_program(repo, trace, tmp_path):
    first, second, _ = three_commits(repo)
    repo.commit("Déplacer", {"a.py": None, **version(3, "é/b.py")})
    expected = repo.everything()
    program = f"touch {tmp_path / 'ran'} #"
    (tmp_path / "mailmap").write_text("Other <ada@example.com>\n")
    (repo.root / ".git/info/attributes").write_text("* diff=odd filter=odd\né/* -diff\n")
    repo.git("replace", second, first)
    settings = {
        **dict.fromkeys(["diff.external", "diff.odd.command", "diff.odd.textconv", "filter.odd.smudge"], program),
        **dict.fromkeys(["gpg.program", "core.pager", "core.fsmonitor"], program),
        **dict.fromkeys(["log.showSignature", "diff.noprefix", "diff.relative", "log.follow"], "true"),
        "diff.renames": "false",
        "diff.renameLimit": "1",
        "log.showRoot": "false",
        "color.ui": "always",
        "i18n.logOutputEncoding": "UTF-16",
        "format.pretty": "oneline",
        "core.abbrev": "5",
        "mailmap.file": str(tmp_path / "mailmap"),
    }
    for name, value in settings.items():
        repo.git("config", name, value)
    assert trace(repo.root).everything() == expected
    assert not (tmp_path / "ran").exists()


def test_a_copy_of_the_index_names_no_folder_and_goes_on_in_any_clone(repo, trace, tmp_path):
    three_commits(repo)
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = trace(tmp_path / "linked")
    linked.update()
    with linked.database.read() as db:
        assert tmp_path.parent.as_posix().encode() not in db.serialize()
        for number, depth in enumerate(["--depth=9", "--depth=2"]):
            copy = trace(clone(repo, tmp_path / str(number), depth))
            with closing(sqlite3.connect(copy.database.path)) as target:
                db.backup(target)
            copy.commit("4", version(4))
            assert copy.everything() == trace(copy.root).everything()


def outline_while_being_killed(outliner, deaths, times):
    def die(path, text):
        deaths.write_text(deaths.read_text() + "x")
        os.kill(os.getpid(), signal.SIGKILL)

    read = die if len(deaths.read_text()) < times else outline
    found = outliner(Blob("a.py", bytes(20)), "def rate(): ...", read)
    return found and found[0].name


@pytest.mark.skipif(sys.platform == "win32", reason="only a signal tells a kill from a crash")
@pytest.mark.parametrize(("times", "outcome"), [(2, "rate"), (99, None)])
def test_only_a_version_that_always_gets_its_parser_killed_is_passed_over(monkeypatch, tmp_path, times, outcome):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    (deaths := tmp_path / "deaths").touch()
    with closing(Child()) as child:
        assert parser_guard.call_with_parser(child, outline_while_being_killed, deaths, times) == outcome
