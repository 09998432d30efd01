"""A file is skipped only for what it does to its parser, never for what happens to the machine."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from codedossier.indexing.stages.extraction import extract_all
from codedossier.model import DossierError
from codedossier.workers import crash_guard
from codedossier.workers.child import Child
from codedossier.workers.watchdog import Overrun, wait_limit
from project import eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


class Harmful(bytes):
    """Content that does its harm in the worker when it is decoded, as a grammar would when parsing it."""

    def startswith(self, *arguments):
        harm, counter, times = self.decode().split("\n")[0].removeprefix("# ").split("|")
        with Path(counter).open("a") as file:
            attempt = file.tell()
            file.write("x")
        if attempt < int(times):
            HARMS[harm]()
        return False


def lack_a_grammar():
    raise ImportError("no grammar")


HARMS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "crash": lambda: os.kill(os.getpid(), signal.SIGTERM),
    "spin": lambda: sum(range(10**12)),
    "starve": lambda: time.sleep(1.5),
    "raise": lambda: 1 / 0,
    "import": lack_a_grammar,
}


@pytest.fixture
def worker(monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(request.config.rootpath), *sys.path]))
    monkeypatch.setattr(crash_guard, "MAX_CPU_SECONDS", 0.5)
    with closing(Child()) as child:
        yield child


def outcomes(worker, harm, counter, times):
    harmful = Harmful(f"# {harm}|{counter}|{times}\ndef b(): ...\n".encode())
    found = extract_all(worker, [("a.py", b"def a(): ...\n"), ("b.py", harmful), ("c.py", b"def c(): ...\n")], "utf-8")
    return [each if isinstance(each, str) else each.symbols[-1].name for each in found]


@pytest.mark.parametrize(
    ("harm", "times", "outcome"),
    [
        ("kill", 3, "b"),
        ("kill", 99, "crashed its parser"),
        ("crash", 1, "b"),
        ("crash", 99, "crashed its parser"),
        ("spin", 1, "b"),
        ("spin", 99, "stalled its parser for 0.5 s of CPU"),
        ("starve", 2, "b"),
        ("raise", 99, "its parser failed: ZeroDivisionError('division by zero')"),
    ],
)
def test_only_a_file_that_keeps_failing_is_skipped(worker, tmp_path, harm, times, outcome):
    assert outcomes(worker, harm, tmp_path / "attempts", times) == ["a", outcome, "c"]


def test_a_broken_installation_is_not_blamed_on_the_file(worker, tmp_path):
    with pytest.raises(DossierError, match="no grammar"):
        outcomes(worker, "import", tmp_path / "attempts", 99)


def test_a_worker_that_cannot_start_fails_the_stage_with_its_error_and_skips_nothing(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nif sys.argv[-1] == 'symbols':\n    sys.modules['zstandard'] = None\n"
    )
    project.write({"a.py": "def a(): ...\n"})
    broken = project.run("index", "--json", env={"PYTHONPATH": str(tmp_path)})
    assert broken.returncode == 1
    assert "import of zstandard halted" in broken.stdout and '"skipped": []' in broken.stdout
    assert project.found("a") == ["a"]


def test_a_job_that_hangs_without_working_is_ended(worker):
    with pytest.raises(Overrun, match=r"did not answer in 0\.5 s"), wait_limit(worker, 0.5):
        worker.call(time.sleep, 600)
    assert worker.call(len, "again") == 5


def test_a_file_that_the_first_release_took_for_stalled_is_read_again(project):
    project.write({"a.py": "def first(): ...\n"})
    database = project.database_file
    with closing(sqlite3.connect(database)) as db:
        eventually(lambda: project.ask("status") and db.execute("SELECT stamp FROM files").fetchone()[0])
        project.close()
        db.executescript(
            """
            PRAGMA foreign_keys = ON;
            INSERT INTO skipped SELECT path, stamp, 'stalled its parser for 20 s' FROM files;
            DELETE FROM files;
            UPDATE meta SET value = 'of 0.1.0' WHERE key LIKE '%.rules';
            """
        )
    assert project.found("first") == ["first"]


def stage_priorities():
    return {each.nice() for each in psutil.Process().children() if each.cmdline()[-1:] == ["symbols"]}


@pytest.mark.parametrize("beside_a_server", [False, True])
def test_work_that_a_command_waits_for_has_the_commands_priority(new_project, monkeypatch, beside_a_server):
    monkeypatch.setenv("DOSSIER_POLL_SECONDS", "3600")
    owner, normal, seen = new_project(is_server=beside_a_server), psutil.Process().nice(), []
    owner.write({"a.py": "def first(): ...\n"}).ask("index")
    if beside_a_server:
        eventually(lambda: min(stage_priorities(), default=normal) > normal)
    owner.on_event = lambda event: event.stage == "symbols" and not event.has_ended and seen.append(stage_priorities())
    assert owner.write({"b.py": "def second(): ...\n"}).run_json("symbol", "second")["path"] == "b.py"
    assert normal in seen[0]


def test_a_listener_that_raises_stops_no_stage(project):
    project.on_event = lambda event: 1 / 0
    for name in ("first", "second"):
        status = project.write({f"{name}.py": f"def {name}(): ...\n"}).ask("index")
        assert {stage["state"] for stage in status["stages"].values()} == {"done"}
    assert status["files"] == 2


@pytest.mark.parametrize(
    ("module", "spared"),
    [
        ("indexing.stages.extraction", "git numpy psutil pydantic"),
        ("linking.relink", "git numpy psutil pydantic"),
        ("signals.refresh", "git psutil pydantic"),
        ("frontends.lsp.server", "networkx scipy"),
        ("host.owner", "networkx scipy codedossier.linking.relink"),
    ],
)
def test_a_process_imports_neither_every_language_nor_slow_libraries_that_it_can_do_without(module, spared):
    listing = f"import sys, codedossier.workers.child, codedossier.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout.split()
    assert {*spared.split(), "codedossier.languages.kotlin"}.intersection(loaded) == set()
