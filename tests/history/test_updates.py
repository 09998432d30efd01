"""However an index came to be, its histories are those of a fresh one."""

import random
import re
from contextlib import suppress

import pytest

from codedossier.history.compare.hunks import differing_hunks, rebuild_old_lines
from codedossier.indexing.stages import history_backlog
from codedossier.model import Cancelled
from codedossier.settings import Settings
from codedossier.store.files import file_at
from codedossier.store.history.reading import (
    changed_by,
    commits_with_prefix,
    files_revised_since,
    revision,
)
from codedossier.store.symbols import symbols_by_key
from codedossier.workers.pool import WorkerPool


class Developer:
    """Does random things to a repository of small functions."""

    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.branches = ["main"]
        repo.commit("Start", {f"{name}.py": "".join(self.function() for _ in range(5)) for name in "abc"})

    def word(self):
        return "".join(self.random.choices("abcdefghijklmnop", k=8))

    def line(self):
        return f"    {self.word()} = {self.word()}({self.word()})\n"

    def function(self):
        return f"def {self.word()}():\n{''.join(self.line() for _ in range(4))}    return None\n\n\n"

    def edit(self):
        files = {file.name: re.split(r"(?m)^(?=def )", file.read_text())[1:] for file in self.repo.root.glob("*.py")}
        path, other = self.random.choices(sorted(files), k=2)
        functions = files[path] = files[path] or [self.function()]
        at = self.random.randrange(len(functions))
        lines = functions[at].splitlines(keepends=True)
        match self.random.choice(["line", "line", "line", "add", "delete", "rename", "move", "indent", "file"]):
            case "line":
                lines[self.random.randint(1, 4)] = self.line()
                functions[at] = "".join(lines)
            case "add":
                functions.insert(at, self.function())
            case "delete":
                del functions[at]
            case "rename":
                functions[at] = "".join([f"def {self.word()}():\n", *lines[1:]])
            case "move":
                files[other].append(functions.pop(at))
            case "indent":
                functions[at] = functions[at].replace(" = ", "  = ")
            case "file":
                files[f"{self.word()}.py"], files[path] = functions, None
        self.repo.write({path: None if each is None else "".join(each) for path, each in files.items()})

    def commit(self):
        self.edit()
        self.repo.commit(f"{self.random.choice(['Fix', 'Change'])} {self.word()}", author=self.random.choice("ABC"))

    def act(self):
        git, other = self.repo.git, self.random.choice(self.branches)
        action = self.random.choice(
            ["commit"] * 6
            + ["edit", "branch", "switch", "switch", "merge", "merge", "rebase", "reset", "pick", "revert"]
        )
        if action in ("commit", "edit"):
            return getattr(self, action)()
        self.repo.commit("Save", author="D")
        if action == "branch":
            self.branches.append(f"{self.random.choice(['fix', 'topic'])}/{self.word()}")
        command = {
            "branch": ["switch", "-c", self.branches[-1]],
            "switch": ["switch", other],
            "merge": ["merge", "--no-ff", "--no-edit", "-Xours", other],
            "rebase": ["rebase", "-Xours", other],
            "reset": ["reset", self.random.choice(["--hard", "--mixed"]), "HEAD~3"],
            "pick": ["cherry-pick", f"{other}~"],
            "revert": ["revert", "--no-edit", "HEAD~"],
        }[action]
        git(*command, check=False)
        return git(command[0], "--abort", check=False)


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_changes_ends_equal_to_a_fresh_index(repo, trace, seed):
    developer = Developer(repo, seed)
    for _ in range(12):
        for _ in range(developer.random.randint(1, 5)):
            developer.act()
        assert repo.everything() == trace(repo.root).everything()


@pytest.mark.parametrize("reports", [0, 1, 2])
def test_an_interrupted_run_keeps_the_old_histories_and_is_finished_later(repo, reports):
    developer = Developer(repo, 0)
    for _ in range(5):
        developer.commit()
    before, left = repo.everything(), iter(range(reports))

    def report(done, total):
        if next(left, None) is None:
            raise Cancelled

    # Another encoding has everything traced again.
    repo.settings = Settings(encoding="latin1")
    with pytest.raises(Cancelled):
        repo.update(report)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repo, "update", lambda: None)
        assert repo.everything() == before
    assert repo.everything() == before


@pytest.mark.parametrize("workers", [1, 4])
def test_a_long_run_in_any_batches_equals_a_short_one(repo, trace, monkeypatch, make_runs_long, workers):
    developer = Developer(repo, 1)
    for number in range(8):
        developer.commit()
        repo.commit("Test", {"tests/test_it.py": developer.function(), "README.md": f"# Step {number}\n"})
    expected = trace(repo.root).everything()
    make_runs_long()
    monkeypatch.setattr(WorkerPool, "size", workers)
    assert repo.everything() == expected


@pytest.mark.parametrize("seed", range(2))
def test_a_walk_that_is_ended_again_and_again_goes_on_where_it_was(repo, trace, monkeypatch, seed):
    developer = Developer(repo, seed)
    for number in range(40):
        developer.act()
        if not number % 10:
            repo.commit("Draw", {"page.html.erb": f"<h1><%= title %></h1>\n<p>{number}</p>\n"})
    expected, pauses = trace(repo.root).everything(), []

    def save_then_end(backlog, repository, traced):
        save(backlog, repository, traced)
        pauses.append(traced.paused)
        if traced.paused and len(pauses) % 4 == 0:
            raise Cancelled

    save = history_backlog.Backlog._save
    monkeypatch.setattr(history_backlog.Backlog, "_save", save_then_end)
    monkeypatch.setattr(history_backlog, "_SECONDS_BETWEEN_SAVES", 0)
    # A walk that started afresh each time would never get past its fourth version.
    for _ in range(10):
        with suppress(Cancelled):
            repo.update()
    assert len(pauses) > 8
    assert repo.everything() == expected
    with repo.database.read() as db:
        assert not db.execute("SELECT 1 FROM paused_histories").fetchall()


def test_a_run_with_nothing_stale_needs_no_process(repo):
    repo.commit("Write", {"a.py": "def a(): pass\n"})
    repo.write({"b.py": "def b(): pass\n"}).update()
    with repo.database.read() as db:
        before = revision(db)
    repo.child = None
    assert repo.update() is None
    with repo.database.read() as db:
        assert revision(db) == before


def test_a_new_commit_revises_only_its_own_files(repo):
    repo.commit("Write", {"a.py": "def a(): pass\ndef other(): pass\n", "b.py": "def b(): pass\n"})
    repo.update()
    with repo.database.read() as db:
        before = revision(db)
    sha = repo.commit("Edit", {"a.py": "def a(): return 1\ndef other(): pass\n"})
    repo.update()
    with repo.database.read() as db:
        assert files_revised_since(db, before) == [file_at(db, "a.py").id]
        (commit,) = commits_with_prefix(db, sha[:7])
        keys = [key for _, _, key in changed_by(db, [commit.id]) if key]
        assert [symbol.name for symbol in symbols_by_key(db, keys).values()] == ["a"]


@pytest.mark.parametrize("seed", range(20))
def test_stretches_lead_back_to_the_old_text(seed):
    chance = random.Random(seed)
    old = [chance.choice(["", "end", "x" * chance.randrange(9), f"é{chance.random()}"]) for _ in range(seed**3)]
    new = old.copy()
    for _ in range(chance.randrange(6)):
        at = chance.randint(0, len(new))
        new[at : at + chance.randrange(3)] = chance.choices(["", "end", "xx", "new"], k=chance.randrange(3))
    hunks = differing_hunks(*("".join(f"{line}\n" for line in lines).encode() for lines in (old, new)))
    assert rebuild_old_lines(new, hunks) == old
    assert all(old[each.old_start :][: len(each.old_lines)] == each.old_lines for each in hunks)
