"""A server keeps up with the workspace, though nobody tells it of a change."""

import math
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import watchfiles

from codedossier.host import wait_policy, watcher
from codedossier.indexing.files.discovery import WorkTree
from codedossier.indexing.stages import graph_stage
from codedossier.store.database import snapshot
from codedossier.store.files import all_files
from project import AS_A_USER, DOSSIER, PATIENCE_SECONDS, eventually
from stores import everything


def function(name, body="pass"):
    return f"def {name}():\n    {body}\n"


def paths(server):
    with snapshot(server.database_file) as db:
        return {file.path for file in all_files(db)}


def build_of(server):
    return server.workspace._host._builds.answering


@pytest.fixture(autouse=True)
def no_scan_unasked(monkeypatch):
    """The scan that a request starts each minute would cover for a watcher that misses a change."""
    monkeypatch.setattr(wait_policy, "_SECONDS_BETWEEN_WHOLE_SCANS", math.inf)


@pytest.fixture
def batches(monkeypatch):
    """The file names in each batch that the watcher has dealt with."""
    handled, watch = [], watcher._watch

    def recording(root, stopped):
        for batch in watch(root, stopped):
            yield batch
            handled.append({path.name for _, path in batch})

    monkeypatch.setattr(watcher, "_watch", recording)
    return handled


def settled(server, batches):
    """Waits until the watcher has nothing to report, and every stage has answered every request."""
    batches.clear()
    eventually(lambda: set() in batches)
    eventually(lambda: not any(stage.is_behind for stage in build_of(server).pipeline.stages.values()))


def test_edits_commits_and_ignore_rules_arrive_by_themselves(new_project, monkeypatch):
    server = new_project(is_server=True)
    monkeypatch.setenv("DOSSIER_HOME", str(server.root / "indexes"))
    server.commit("Start", {"a.py": function("first"), ".gitignore": "indexes/\n"})
    server.ask("index")
    server.write({"deep/er/b.py": function("second")})
    eventually(lambda: server.found("second") == ["second"])
    server.commit("Add the second")
    eventually(lambda: server.ask("history", symbol="second")["commits"])
    server.write({"c.py": function("third")})
    eventually(lambda: server.found("third") == ["third"])
    server.write({".gitignore": "c.py\n"})
    eventually(lambda: server.found("third") == [])
    assert server.ask("index")["skipped"] == [{"path": "indexes", "reason": "Dossier's own indexes"}]


def test_after_each_switch_move_pull_and_rebase_it_equals_a_fresh_index(new_project, monkeypatch, tmp_path_factory):
    server, outside = new_project(is_server=True), new_project().write({"new/c.py": function("cee", "aye()")})
    server.commit("Start", {"a.py": function("aye"), "pkg/b.py": "from a import aye\n" + function("bee", "aye()")})
    server.git("switch", "-qc", "topic")
    server.commit("Fix it", {"a.py": function("aye", "return 1") + function("other")}, author="Ben")
    server.git("switch", "-q", "main")
    server.commit("Go on", {"d.py": function("dee")})
    server.ask("index")
    steps = [
        lambda: server.git("switch", "-q", "topic"),
        lambda: server.git("rebase", "-q", "main"),
        lambda: (server.git("switch", "-q", "main"), server.git("pull", "-q", ".", "topic")),
        lambda: server.git("switch", "-q", "--detach", "HEAD~2"),
        lambda: (
            (server.root / "pkg").rename(outside.root / "pkg"),
            (outside.root / "new").rename(server.root / "new"),
        ),
        lambda: server.write({".gitignore": "new/\n"}),
    ]
    for step in steps:
        step()
        with monkeypatch.context() as patch:
            patch.setenv("DOSSIER_HOME", str(tmp_path_factory.mktemp("fresh")))
            expected = everything(fresh := new_project(server.root), ["aye"])
            fresh.close()
        eventually(lambda expected=expected: everything(server, ["aye"], update=False) == expected)


def test_a_scan_of_the_changed_paths_lists_what_a_whole_scan_does(project):
    project.commit("Start", {"a.py": "a", "b.py": "b", "pkg/c.py": "c", "big.txt": "x" * 2_000_000, ".gitignore": ""})
    tree = WorkTree(project.root)
    tree.scan()

    def check(*changed):
        narrow, whole = tree.scan(changed), WorkTree(project.root).scan()
        assert [entry.path for entry in narrow.entries] == [entry.path for entry in whole.entries]
        assert (narrow.skipped, narrow.heads) == (whole.skipped, whole.heads)

    for files in (
        {"new.py": "n"},
        {"big.txt": None},
        {"a.py": None},
        {".gitignore": "new.py"},
        {"b.py": "x" * 2_000_000},
    ):
        project.write(files)
        check(*files, "b.py~")
    (project.root / "pkg").rename(project.root.parent / f"{project.root.name}-pkg")
    check("pkg")
    project.write({"untold.py": "u"})
    assert "untold.py" not in {entry.path for entry in tree.scan(["4913"]).entries}


def test_open_files_are_written_before_the_rest_of_a_large_change_is_read(new_project):
    project = new_project().write({f"m{number:03}.py": function(f"old{number}") for number in range(300)})
    project.ask("lenses", path="m299.py", text="", parts=["callers"])
    database, seen = project.database_file, []

    def look(event):
        if event.stage == "symbols" and not event.has_ended:
            with snapshot(database) as db:
                seen.append([file.path for file in all_files(db) if file.generation > opened_at])

    with snapshot(database) as db:
        opened_at = max(file.generation for file in all_files(db))
    project.on_event = look
    project.write({f"m{number:03}.py": function(f"new{number}") for number in range(300)}).ask("status")
    assert seen[0] == ["m299.py"]


@pytest.mark.parametrize("cause", ["setting", "failure"])
def test_where_files_cannot_be_watched_it_polls_and_says_so(new_project, monkeypatch, cause):
    def fail(*_, **__):
        raise OSError("OS file watch limit reached")

    # Really using up the system's watches would break every other test that is running.
    monkeypatch.setattr(watchfiles, "watch", fail)
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.3)
    if cause == "setting":
        monkeypatch.setenv("DOSSIER_POLL_SECONDS", "0.3")
    server = new_project(is_server=True).write({"a.py": function("first")})
    server.ask("index")
    server.write({"b.py": function("second")})
    eventually(lambda: server.found("second") == ["second"])
    said = (
        "DOSSIER_POLL_SECONDS is set" if cause == "setting" else "Files cannot be watched (OS file watch limit reached)"
    )
    assert server.ask("status")["notes"] == [f"{said}, so the workspace is looked over every 0.3 s."]


def test_a_change_that_nothing_reported_is_found_by_a_later_request(new_project, monkeypatch):
    monkeypatch.setenv("DOSSIER_POLL_SECONDS", "3600")
    server = new_project(is_server=True).write({"a.py": function("first")})
    server.ask("index")
    assert server.write({"b.py": function("second")}).found("second") == []
    monkeypatch.setattr(wait_policy, "_SECONDS_BETWEEN_WHOLE_SCANS", 0.5)
    eventually(lambda: server.found("second") == ["second"])


def test_a_new_clone_in_the_roots_place_is_watched(new_project, batches):
    server, origin = new_project(is_server=True), new_project()
    origin.commit("Start", {"a.py": function("first")})
    for number, take_away in enumerate([os.rmdir, shutil.rmtree, lambda root: root.rename(f"{root}-old")]):
        server.ask("index")
        take_away(server.root)
        origin.git("clone", "-q", ".", str(server.root))
        eventually(lambda: paths(server) == {"a.py"})
        settled(server, batches)
        server.write({f"new{number}.py": function("second")})
        eventually(lambda number=number: paths(server) == {"a.py", f"new{number}.py"})


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's permissions")
def test_an_unreadable_folder_is_a_reason_to_poll(project):
    project.write({"locked/a.py": "", "open/b.py": ""})
    (project.root / "locked").chmod(0)
    try:
        report = subprocess.run([*AS_A_USER, *DOSSIER, "doctor"], cwd=project.root, capture_output=True, text=True)
    finally:
        (project.root / "locked").chmod(0o700)
    assert "a server has to poll: Permission denied" in report.stdout


def test_while_the_graph_is_linked_a_scan_goes_on_and_only_a_change_waits(new_project, monkeypatch):
    monkeypatch.setenv("DOSSIER_POLL_SECONDS", "3600")
    server = new_project(is_server=True).write({"a.py": function("first")})
    server.ask("index")
    with server.held_at("graph") as has_arrived:
        server.write({"b.py": function("second", "first()")}).workspace.refresh_soon()
        assert has_arrived.wait(60)
        # The change is an hour old, and its wait is over. One counted from the request would take 50 minutes.
        build_of(server).inputs.changed_at -= 3600
        build_of(server).pipeline.stages["graph"].awaited_since -= 3600
        monkeypatch.setattr(wait_policy, "CATCH_UP_SECONDS", 3000)
        server.workspace.refresh_soon()
        assert server.ask("callers", symbol="first")["pending"] == ["graph"]
        server.write({"c.py": function("third")}).workspace.refresh_soon()
        monkeypatch.setattr(wait_policy, "CATCH_UP_SECONDS", 0.5)
        assert "symbols" in server.ask("search", query="third")["pending"]
    eventually(lambda: server.found("third") == ["third"])


def test_a_signature_that_many_files_use_holds_up_neither_requests_nor_the_next_save(new_project, monkeypatch):
    monkeypatch.setenv("DOSSIER_POLL_SECONDS", "3600")
    monkeypatch.setattr(wait_policy, "CATCH_UP_SECONDS", 3000)
    monkeypatch.setattr(graph_stage, "_LONG_RUN_BYTES", 1000)
    # Each is a batch of its own.
    users = {f"user{number}.py": "from tax import rate\n" + "rate().bill()\n" * 4100 for number in range(4)}
    tax = "class Rate:\n    def bill(self): ...\nclass Fee(Rate):\n    def bill(self): ...\ndef rate() -> Rate: ...\n"
    server = new_project(is_server=True).write({"tax.py": tax, **users})
    server.ask("index")
    has_arrived, may_go_on, reports = threading.Event(), threading.Event(), []

    def hold_at_the_first_dependant(event):
        if event.stage == "graph" and not event.has_ended:
            reports.append((event.done, event.total))
            if reports[-1] == (2, 5):
                has_arrived.set()
                may_go_on.wait()

    server.on_event = hold_at_the_first_dependant
    try:
        server.write({"tax.py": tax.replace("-> Rate", "-> Fee") + function("added", "rate()")})
        server.workspace.refresh_soon("tax.py")
        assert has_arrived.wait(60)
        references = ThreadPoolExecutor().submit(server.ask, "references", symbol="Fee.bill")
        answer = server.ask("callees", symbol="added")
        assert ([each["name"] for each in answer["callees"]], answer["pending"]) == (["rate"], ["graph"])
        server.write({"next.py": function("later")}).workspace.refresh_soon()
        eventually(lambda: build_of(server).inputs.files_lock.is_wanted)
    finally:
        may_go_on.set()
    server.ask("index")
    assert reports[:3] == [(1, 5), (2, 5), (1, 4)]
    assert references.result()["pending"] == []
    sites = [site for site in server.export("calls") if site["name"] == "bill"]
    assert len(sites) == 4 * 4100 and {site["targets"][0]["id"] for site in sites} == {"tax.py::Fee.bill"}


def test_what_a_clone_ignores_starts_no_scan(new_project, batches):
    server = new_project(is_server=True)
    new_project(server.root / "clone").commit("Start", {"a.py": function("first"), ".gitignore": "out/\n"})
    (server.root / "clone/out").mkdir()
    server.ask("index")
    settled(server, batches)
    server.events.clear()
    server.write({"node_modules/x/index.js": "x", "clone/out/build.log": "line"})
    eventually(lambda: any("build.log" in batch for batch in batches))
    settled(server, batches)
    assert server.events == []
    server.write({"clone/b.py": function("second")})
    eventually(lambda: "clone/b.py" in paths(server))


def test_beside_twenty_thousand_generated_files_lenses_come_and_the_server_falls_idle(new_project, batches):
    server, others = new_project(is_server=True), psutil.Process().children()
    generated = {f"gen/{number % 100}/{number}.txt": f"Generated. DO NOT EDIT. {number}\n" for number in range(20_000)}
    server.write({**generated, "app.js": "a();" * 1_250_000, "a.py": function("first", "first()")})
    status = server.ask("index")
    assert status["files"] == 20_001
    assert status["skipped"] == [
        {"path": "app.js", "reason": "too large: 5,000,000 bytes, over the limit of 1,500,000"}
    ]
    assert [lens["id"] for lens in server.ask("lenses", path="a.py", parts=["callers"])["lenses"]] == ["a.py::first"]

    def work_done():
        """The requests to the pipeline, and the time that the server's own processes have used."""
        settled(server, batches)
        processes = psutil.process_iter(["ppid", "cpu_times"])
        own = [each for each in processes if each.info["ppid"] == os.getpid() and each not in others]
        assert own
        return build_of(server).pipeline.newest_request, [each.info["cpu_times"] for each in own]

    eventually(lambda: work_done() == work_done())


def test_a_branch_that_is_moved_with_no_other_trace_is_noticed(new_project, batches):
    server = new_project(is_server=True)
    server.git("init", "-qb", "main")
    server.git("config", "core.logAllRefUpdates", "false")
    server.commit("Start", {"a.py": function("first")})
    reworded = server.git("commit-tree", "-m", "Begin", "HEAD^{tree}")
    server.ask("index")
    settled(server, batches)
    server.git("update-ref", "refs/heads/main", reworded)
    eventually(lambda: [each["subject"] for each in server.ask("history", symbol="first")["commits"]] == ["Begin"])


def test_a_question_never_overtakes_the_news_of_a_save(new_project, monkeypatch):
    monkeypatch.setenv("DOSSIER_POLL_SECONDS", "3600")
    server = new_project(is_server=True).write({"a.py": function("first")})
    server.ask("index")
    # As if the thread that carries the news had yet to be scheduled.
    monkeypatch.setattr(server.workspace, "_catch_up_quietly", lambda: None)
    monkeypatch.setattr(wait_policy, "CATCH_UP_SECONDS", PATIENCE_SECONDS)
    server.write({"b.py": function("second")}).workspace.refresh_soon("b.py")
    assert server.found("second") == ["second"]


def test_in_a_large_workspace_a_search_does_not_wait_for_the_signals_of_a_save(new_project, monkeypatch):
    monkeypatch.setenv("DOSSIER_POLL_SECONDS", "3600")
    monkeypatch.setattr("codedossier.indexing.stores._MANY_FILES", 0)
    server = new_project(is_server=True).write({"a.py": function("first")})
    server.ask("index")
    assert server.found("first") == ["first"]
    with server.held_at("signals") as has_arrived:
        server.write({"b.py": function("second")}).workspace.refresh_soon()
        assert has_arrived.wait(60)
        monkeypatch.setattr(wait_policy, "_LARGE_WORKSPACE_WAIT_SECONDS", 3000)
        assert server.ask("search", query="second")["pending"] == ["signals"]


def test_in_a_large_workspace_no_request_waits_for_a_graph_that_has_long_been_under_way(new_project, monkeypatch):
    monkeypatch.setattr("codedossier.indexing.stores._MANY_FILES", -1)
    monkeypatch.setattr(wait_policy, "CATCH_UP_SECONDS", 0)
    monkeypatch.setattr(wait_policy, "SERVER_WAIT_SECONDS", 3000)
    server = new_project(is_server=True).write({"a.py": function("first")})
    with server.held_at("graph") as has_arrived:
        server.ask("status")
        assert has_arrived.wait(60)
        assert "graph" in server.ask("callers", symbol="first")["pending"]
