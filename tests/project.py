"""A workspace on disk for a test, with real git and the real index behind it."""

import json
import os
import re
import subprocess
import sys
import textwrap
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from codedossier.host.workspace import Workspace
from codedossier.operations.admin.export import export_rows
from codedossier.operations.answers.text import plain_lines
from codedossier.operations.catalog import find_operation

DOSSIER = [sys.executable, "-P", "-m", "codedossier"]
# Root reads anything, unless it gives that power up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.name != "nt" and not os.geteuid() else []
# Only a failing test waits this long.
PATIENCE_SECONDS = int(os.environ.get("DOSSIER_TEST_PATIENCE", 90))


def split_files(text):
    """Several files in one string, each starting at a line such as `#- src/cart.py`."""
    _, *parts = re.split(r"(?m)^#- (.+)\n", textwrap.dedent(text))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def eventually(look, holds=bool, seconds=PATIENCE_SECONDS):
    """What `look` returns, as soon as `holds` is true of it."""
    deadline = time.monotonic() + seconds
    while not holds(seen := look()):
        assert time.monotonic() < deadline, f"still {seen!r}"
        time.sleep(0.05)
    return seen


def word(number):
    """A word of its own for each number. Search passes over digits, so `step1` and `step2` would embed as one."""
    return "x" + "".join("bcdfghjklm"[int(digit)] for digit in str(number))


class Project:
    def __init__(self, root, is_server=False):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        self.clock = datetime(2024, 1, 1, tzinfo=UTC)
        self.events = []
        # Called with each event too, in the thread of its stage.
        self.on_event = lambda event: None
        self._is_server = is_server
        self._workspace = None

    def write(self, files):
        """Takes a string for `split_files`, or a dict of path to text, bytes or None (delete)."""
        for path, content in (split_files(files) if isinstance(files, str) else files).items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def git(self, *arguments, author="Ada", check=True):
        identity = {"NAME": author, "EMAIL": f"{author.lower().replace(' ', '.')}@example.com"}
        identity["DATE"] = self.clock.isoformat()
        variables = {f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in identity.items()}
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, env=os.environ | variables, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def commit(self, subject, files=None, author="Ada", after=timedelta(days=1)):
        """Commits everything, creating the repository if need be. Returns the commit's id."""
        if not (self.root / ".git").exists():
            self.git("init", "-qb", "main")
        self.write(files or {})
        self.clock += after
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject, author=author)
        return self.git("rev-parse", "HEAD")

    @property
    def workspace(self):
        self._workspace = self._workspace or Workspace(self.root, self._hear, self._is_server)
        return self._workspace

    def _hear(self, event):
        self.events.append(event)
        self.on_event(event)

    @contextmanager
    def held_at(self, stage):
        """Holds a stage still at its first report of progress. Yields an event that is set once it is there."""
        has_arrived, may_go_on = threading.Event(), threading.Event()

        def hold(event):
            if event.stage == stage and not event.has_ended and not has_arrived.is_set():
                has_arrived.set()
                may_go_on.wait()

        self.on_event = hold
        try:
            yield has_arrived
        finally:
            may_go_on.set()

    def ask(self, operation, **arguments):
        """The operation's JSON, as a command would get it. Raises DossierError."""
        return self.workspace.ask(operation, arguments)

    def found(self, query, **more):
        """The names of a search's hits."""
        return [hit["name"] for hit in self.ask("search", query=query, **more)["results"]]

    def text(self, operation, **arguments):
        return "\n".join(plain_lines(find_operation(operation).text(self.ask(operation, **arguments))))

    def export(self, what):
        assert not self.ask("prepare_export", what=what)["notes"]
        return list(export_rows(self.database_file, what))

    @property
    def database_file(self):
        """The SQLite file that answers, beside its keyword indexes."""
        return Path(self.ask("prepare_export", what="symbols")["database"])

    def run(self, *words, env=None, cwd=None, stdout=subprocess.PIPE):
        """The command line, in a process of its own."""
        return subprocess.run(
            [*DOSSIER, *words],
            cwd=cwd or self.root,
            env=os.environ | (env or {}),
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run_json(self, *words, env=None):
        done = self.run(*words, "--json", env=env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def close(self):
        """The next question opens the index again, with new processes."""
        if self._workspace:
            self._workspace.close()
        self._workspace = None
