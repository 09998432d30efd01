import base64
import json
import os
import random
import signal
import stat
import subprocess
import sys
import threading
from multiprocessing import AuthenticationError, connection
from pathlib import Path

import psutil
import pytest

from codedossier.host import relay
from codedossier.host.owner import Owner
from codedossier.host.workspace import Workspace
from codedossier.model import Cancelled, DossierError, UsageError
from project import DOSSIER, eventually

OWNER = """
import sys
from pathlib import Path
from codedossier.host.workspace import Workspace
with Workspace(Path(sys.argv[1]), lambda event: None, is_server=True) as workspace:
    workspace.ask("index", {})
    print("ready", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def owner(project):
    project.write({"a.py": "def first():\n    pass\n"})
    command = [sys.executable, "-c", OWNER, str(project.root)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def names(workspace, query):
    return [hit["name"] for hit in workspace.ask("search", {"query": query})["results"]]


def test_a_second_process_relays_questions_errors_and_events(project, owner):
    events = []
    with Workspace(project.root, events.append, is_server=False) as second:
        project.write({"b.py": "def second():\n    pass\n"})
        assert names(second, "second") == ["second"]
        with pytest.raises(UsageError, match="limit"):
            second.ask("search", {"limit": 0})
        with pytest.raises(DossierError) as error:
            second.ask("symbol", {"symbol": "secnod"})
    assert [candidate["id"] for candidate in error.value.data["candidates"]] == ["b.py::second"]
    assert any(event.stage == "symbols" and event.has_ended and event.generation == 2 for event in events)
    assert owner.poll() is None


@pytest.mark.parametrize("leave", [lambda owner: owner.stdin.close(), lambda owner: owner.kill()], ids=["exit", "kill"])
def test_a_server_takes_over_unasked_when_the_owner_leaves(project, owner, leave):
    events = []
    with Workspace(project.root, events.append, is_server=True) as heir:
        heir.ask("index", {})
        project.write({"b.py": "def second():\n    pass\n"})
        leave(owner)
        eventually(lambda: any(event.generation == 2 for event in events))
        assert names(heir, "second") == ["second"]
        assert project.run_json("symbol", "second")["path"] == "b.py"


def _is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_child_outlives_a_killed_owner(owner):
    children = [
        pid for task in Path(f"/proc/{owner.pid}/task").iterdir() for pid in (task / "children").read_text().split()
    ]
    assert children
    owner.kill()
    eventually(lambda: not any(map(_is_running, children)))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_question_to_an_owner_that_hangs_can_be_cancelled(project, owner):
    project.ask("status")
    cancelled = threading.Event()
    os.kill(owner.pid, signal.SIGSTOP)
    try:
        threading.Timer(0.1, cancelled.set).start()
        with pytest.raises(Cancelled):
            project.workspace.ask("index", {}, cancelled)
    finally:
        os.kill(owner.pid, signal.SIGCONT)
    assert project.ask("status")["files"] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("is_connected", [False, True])
def test_a_suspended_owner_is_named_and_answers_again_once_resumed(project, owner, monkeypatch, is_connected):
    if is_connected:
        project.ask("status")
    os.kill(owner.pid, signal.SIGSTOP)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(relay, "MAX_SILENT_SECONDS", 0.3)
            for _ in range(2):
                with pytest.raises(DossierError, match=f"process {owner.pid} has this index open and does not answer"):
                    project.ask("status")
    finally:
        os.kill(owner.pid, signal.SIGCONT)
    eventually(lambda: not relay._silent)
    assert project.ask("status")["files"] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
def test_only_the_user_can_reach_the_index_and_the_relay(project, owner):
    folder = project.workspace.folder
    address = json.loads((folder / "relay.json").read_text())["address"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, Path(address).parent)} == {0o700}
    with pytest.raises(AuthenticationError):
        connection.Client(address, authkey=b"a guess")
    assert project.ask("status")["files"] == 1


def test_two_workspaces_indexed_at_once_in_one_home_are_both_searchable_afterwards(new_project, embedding):
    projects = [new_project().write({"src/main.py": f"def {name}(): ...\n"}) for name in ("invoice", "violin")]
    runs = [subprocess.Popen([*DOSSIER, "index"], cwd=each.root, stdout=subprocess.DEVNULL) for each in projects]
    assert [run.wait() for run in runs] == [0, 0]
    assert projects[0].found("bill", mode="semantic") == ["invoice"]
    assert projects[1].found("cello", mode="semantic") == ["violin"]


def test_a_command_is_told_that_the_owners_embedder_is_in_force(project, owner):
    notes = project.run_json("status", env={"DOSSIER_EMBEDDING_PROVIDER": "onnx"})["notes"]
    assert notes == ["Another process has this index open with the embedder none. Close it to change that."]


def _mutations(chance, message):
    for _ in range(150):
        at = chance.randrange(len(message))
        junk = chance.choice([b"", b"null", b"[" * 5000, b"\xff", b'"\\ud800"', b"1e999", chance.randbytes(3)])
        yield message[:at] + junk + message[at + chance.choice([0, 1, 5, len(message)]) :]


def test_no_message_on_the_relay_stops_the_owner_or_goes_unanswered(project, owner):
    contact = json.loads((project.workspace.folder / "relay.json").read_text())
    ask = {"type": "Ask", "operation": "symbol", "arguments": {"symbol": "first"}, "is_command": False}
    outcomes = set()
    for message in _mutations(random.Random(0), json.dumps({"type": "_Call", "number": 1, "request": ask}).encode()):
        with connection.Client(contact["address"], authkey=base64.b64decode(contact["key"])) as link:
            link.send_bytes(message)
            outcome = "Event"
            while outcome == "Event":
                assert link.poll(60), message
                try:
                    outcome = (reply := json.loads(link.recv_bytes()))["type"]
                    assert "failed with" not in reply.get("message", ""), message
                except (EOFError, ConnectionError):
                    outcome = "hung up"
        outcomes.add(outcome)
    assert outcomes == {"_Result", "_Failure", "hung up"}
    assert project.ask("status")["files"] == 1 and owner.poll() is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX priorities")
def test_the_stages_run_at_a_lower_priority_than_the_owner(owner):
    process = psutil.Process(owner.pid)
    stages = [child for child in process.children() if child.cmdline()[-1:] in (["symbols"], ["graph"], ["history"])]
    eventually(lambda: stages and all(child.nice() > process.nice() for child in stages))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no file that is open")
def test_an_owner_can_be_reached_again_after_its_socket_contact_or_lock_is_deleted(project, owner):
    folder = project.workspace.folder
    socket = Path(json.loads((folder / "relay.json").read_text())["address"])
    for file in (socket, folder / "relay.json", folder / "owner.lock"):
        file.unlink()
        assert project.write({f"{file.stem}.py": f"def {file.stem}(): ...\n"}).found(file.stem)[0] == file.stem
        project.close()
    assert owner.poll() is None
    assert owner.communicate()[0] == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no file that is open")
def test_a_new_lock_in_the_place_of_the_old_makes_no_second_owner(new_project):
    first = new_project().write({"a.py": "def first():\n    pass\n"})
    first.ask("index")
    (new_lock := first.workspace.folder / "new.lock").touch()
    new_lock.replace(first.workspace.folder / "owner.lock")
    both = new_project(first.root), first
    assert [each.found("first") for each in both] == [["first"], ["first"]]
    assert sum(isinstance(each.workspace._host, Owner) for each in both) == 1
