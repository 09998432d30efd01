"""The symbols and history stages alone, on real git, with one worker process for all tests."""

import textwrap
from dataclasses import replace
from types import SimpleNamespace

import pytest

from codedossier.history import scheduling
from codedossier.indexing.files.discovery import WorkTree
from codedossier.indexing.inputs import Inputs
from codedossier.indexing.stages import history_backlog, history_stage, symbols_stage
from codedossier.indexing.stages.stage import StageRun
from codedossier.model import symbol_id, text_key
from codedossier.settings import Settings
from codedossier.store.database import Database, index_schema
from codedossier.store.files import all_files, file_at
from codedossier.store.history.reading import file_histories, symbol_histories
from codedossier.store.symbols import symbols_by_key
from codedossier.workers.child import Child
from codedossier.workers.pool import WorkerPool
from project import Project


class Traced(Project):
    def __init__(self, root, folder, workers):
        super().__init__(root)
        self.settings = Settings()
        self.inputs = Inputs(self.root, WorkTree(self.root))
        self.workers = workers
        self.database = Database(folder / "index.sqlite", index_schema())

    def write(self, files):
        if isinstance(files, dict):
            files = {path: dedented(text) for path, text in files.items()}
        return super().write(files)

    def update(self, report=lambda done, total: None, open_files=frozenset()):
        """Returns the stage's note."""
        run = StageRun(self.inputs, SimpleNamespace(database=self.database), self.workers, max, self.settings)
        symbols_stage.update_files(run)
        return history_stage.trace_histories(replace(run, report=report, open_files=open_files))

    def history(self, name):
        """Of a symbol's id or a path. None if it is unknown."""
        self.update()
        with self.database.read() as db:
            if file := file_at(db, name):
                return dict(file_histories(db, [file.id])).get(file.id)
            assert symbols_by_key(db, [text_key(name)]), f"no symbol is {name}"
            return dict(symbol_histories(db, [text_key(name)])).get(text_key(name))

    def story(self, name):
        """Oldest first, as `edited: Subject`, with the reason in brackets for a commit that does not count."""
        return [
            f"{change.kind}: {change.commit.subject}" + (f" [{change.discounted}]" if change.discounted else "")
            for change in reversed(self.history(name).changes)
        ]

    def owners(self, name):
        return {owner: round(share, 2) for owner, share in self.history(name).owners}

    def everything(self):
        """All histories, in a form that is the same in every index."""
        self.update()
        with self.database.read() as db:
            paths = {file.id: file.path for file in all_files(db)}
            found = {paths[file]: history for file, history in file_histories(db)}
            histories = dict(symbol_histories(db))
            symbols = symbols_by_key(db, histories)
            found |= {symbol_id(each.path, each.local_id): histories[key] for key, each in symbols.items()}
        return {name: (each.extent, each.owners, list(map(plain, each.changes))) for name, each in found.items()}

    def merge(self, branch, subject=None, files=None):
        """`files` settles any conflict."""
        self.git("merge", "--no-ff", "--no-commit", branch, check=False)
        return self.commit(subject or f"Merge branch '{branch}'", files, author="Merger")

    def close(self):
        self.database.close()


def dedented(text):
    return textwrap.dedent(text).removeprefix("\n") if isinstance(text, str) and text.startswith("\n") else text


def plain(change):
    commit = change.commit
    facts = change.kind, change.path, change.added, change.deleted, change.discounted
    return commit.subject, commit.sha, commit.author, commit.is_fix, *facts


@pytest.fixture(scope="session")
def worker():
    workers = WorkerPool()
    yield workers
    workers.close()


@pytest.fixture
def trace(tmp_path_factory, worker):
    """Makes a new index, of a new folder or of the one given."""
    made = []

    def make(root=None):
        made.append(Traced(root or tmp_path_factory.mktemp("repository"), tmp_path_factory.mktemp("index"), worker))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def make_runs_long(monkeypatch):
    """From its call on, a few files are scheduled as thousands are."""
    call = Child.call

    def schedule_in_this_process(child, function, *args):
        return function(*args) if function is scheduling.in_order_of_need else call(child, function, *args)

    def make():
        monkeypatch.setattr(history_backlog, "_LONG_RUN_LINES", 0)
        monkeypatch.setattr(history_backlog, "_LEAST_SECONDS_TO_PUBLISH", 0)
        monkeypatch.setattr(scheduling, "_LEAST_SECONDS_TO_SHARE", 0)
        monkeypatch.setattr(Child, "call", schedule_in_this_process)

    return make


@pytest.fixture
def repo(trace):
    return trace()
