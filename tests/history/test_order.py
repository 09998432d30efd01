"""A long run does first what people wait for, and keeps what it has done."""

import threading
from itertools import count, pairwise

import pytest

from codedossier.history import scheduling
from codedossier.indexing.outcomes import read_outcome
from codedossier.model import Cancelled
from codedossier.store.database import snapshot
from codedossier.store.files import files_by_id
from codedossier.store.history.reading import file_histories
from codedossier.workers.pool import WorkerPool
from project import eventually
from stores import everything

SOURCE = {"a.py", "b.py", "c.py", "d.py"}


def function(name, number):
    return f"def {name}(x):\n    if x > {number}:\n        return {number}\n"


def fill(repo):
    """`d.py` has most of the history."""
    files = {path: function(path[0], 0) for path in SOURCE}
    repo.commit("Start", files | {"README.md": "# Shop\n", "tests/test_a.py": function("test_a", 0)})
    for number in range(1, 12):
        repo.commit("Fix a crash", {"d.py": function("d", number)})
    return repo


def traced_paths(database_file):
    with snapshot(database_file) as db:
        return {file.path for file in files_by_id(db, dict(file_histories(db))).values()}


def written_in_turn(repo, on_report=lambda: None, **options):
    """The files that came to have a history between one report and the next."""
    states = [set()]

    def report(done=0, total=0):
        states.append(traced_paths(repo.database.path))
        on_report()

    repo.update(report, **options)
    report()
    return [after - before for before, after in pairwise(states) if after != before]


@pytest.fixture
def one_worker(monkeypatch, make_runs_long):
    make_runs_long()
    monkeypatch.setattr(WorkerPool, "size", 1)


@pytest.fixture
def short_batches(monkeypatch, one_worker):
    monkeypatch.setattr(scheduling, "_MOST_SECONDS_PER_BATCH", 0.006)


def test_source_goes_before_tests_and_documents(repo, one_worker):
    assert written_in_turn(fill(repo)) == [SOURCE, {"README.md", "tests/test_a.py"}]


def test_batches_are_weighed_by_their_versions_and_lately_changed_source_leads(repo, short_batches):
    assert written_in_turn(fill(repo))[:2] == [{"d.py"}, {"a.py", "b.py", "c.py"}]


def test_open_files_go_first_with_their_uncommitted_edits(repo, trace, one_worker):
    fill(repo).write({"b.py": function("b", 0) + function("other", 1)})
    assert written_in_turn(repo, open_files={"b.py", "README.md"})[0] == {"b.py", "README.md"}
    assert repo.everything() == trace(repo.root).everything()


def test_a_file_that_is_opened_during_the_run_is_next(repo, short_batches):
    reports = count()

    def open_during_the_first_batch():
        # The first two reports are of the log.
        if next(reports) == 2:
            repo.inputs.note_open("README.md")

    first, second, *_, last = written_in_turn(fill(repo), open_during_the_first_batch)
    assert (first, second, last) == ({"d.py"}, {"README.md"}, {"tests/test_a.py"})


def test_an_interrupted_run_goes_on_after_its_last_batch(repo, trace, short_batches):
    def interrupt(done, total):
        if traced_paths(repo.database.path):
            raise Cancelled

    with pytest.raises(Cancelled):
        fill(repo).update(interrupt)
    assert traced_paths(repo.database.path) == {"d.py"}
    assert repo.everything() == trace(repo.root).everything()


def test_an_open_file_has_its_lens_while_the_graph_is_first_made(new_project):
    server, may_go_on = fill(new_project(is_server=True)), threading.Event()

    def lenses():
        return server.ask("lenses", path="d.py", text=function("d", 11), parts=["commits"])

    def hold_the_graph(event):
        if event.stage == "graph":
            may_go_on.wait()

    server.on_event = hold_the_graph
    try:
        answer = eventually(lenses, lambda answer: answer["lenses"])
        assert answer["lenses"][0]["titles"] == {"commits": "12 commits"}
        assert answer["pending"] == ["graph", "history"]
        assert traced_paths(server.database_file) == {"d.py"}
    finally:
        may_go_on.set()


def test_risk_for_source_does_not_wait_for_the_history_of_tests(new_project, one_worker):
    server, may_go_on = fill(new_project(is_server=True)), threading.Event()
    server.write({"c.py": function("c", 1)})

    def hold_after_the_source(event):
        if event.stage == "history" and traced_paths(server.database_file) >= SOURCE:
            may_go_on.wait()

    def risk():
        answer = server.ask("risk_overlay", path="d.py")
        return answer["pending"], answer["symbols"]

    server.on_event = hold_after_the_source
    try:
        server.ask("status")
        eventually(lambda: any(event.stage == "signals" and event.has_ended for event in server.events))
        pending, early = risk()
        assert pending == ["history", "signals"]
        assert traced_paths(server.database_file) == SOURCE
        assert server.ask("symbol", symbol="test_a")["signals"]["commitCount"]["value"] is None
        with snapshot(server.database_file) as db:
            assert not read_outcome(db, "signals").basis
    finally:
        may_go_on.set()
    server.ask("index")
    assert risk() == ([], early)
    finished = everything(server)
    server.ask("index", force=True)
    assert everything(server) == finished
