"""Notices edits, commits and branch switches. It only says that something changed: the scan finds out what."""

import logging
import os
import re
import threading
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path

import watchfiles

from codedossier.history.git import CommandError, open_git
from codedossier.history.objects import Objects
from codedossier.settings import home

log = logging.getLogger(__name__)

POLL_SECONDS = 5
# A batch ends when the files have been quiet for the first, and at the latest after the second.
_QUIET_MS, _LONGEST_BATCH_MS = 50, 1000
# What git writes that changes the head, or the list of files.
_TELLING_IN_GIT = re.compile(
    r"(^|/)(HEAD|index|packed-refs|shallow|tables\.list|info/exclude|refs/heads/.*)(?<!\.lock)$"
)


class Watcher:
    def __init__(self, root: Path, on_change: Callable[[], object]) -> None:
        # Why it polls, if it does.
        self.trouble: str | None = None
        self._root = root
        self._on_change = on_change
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            self._watch()
        except (OSError, RuntimeError) as error:
            log.warning("Cannot watch %s: %s", self._root, error)
            self.trouble = f"Files cannot be watched ({error}), so they are looked over every {POLL_SECONDS} s."
            while not self._stopped.wait(POLL_SECONDS):
                self._on_change()

    def _watch(self) -> None:
        git_folder = self._outer_git_folder()
        batches = watchfiles.watch(
            self._root,
            *([git_folder] if git_folder else []),
            watch_filter=None,
            step=_QUIET_MS,
            debounce=_LONGEST_BATCH_MS,
            stop_event=self._stopped,
            rust_timeout=_LONGEST_BATCH_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            # What changed while the watches were being set up is in no batch.
            if number == 0 or self._matters({Path(path) for _, path in batch}):
                self._on_change()

    def _outer_git_folder(self) -> Path | None:
        """A linked work tree, and a root below the top of its repository, have their head elsewhere."""
        try:
            folder = Path(open_git(self._root).rev_parse("--absolute-git-dir"))
        except CommandError:
            return None
        return None if folder.is_relative_to(self._root) else folder

    def _matters(self, paths: Collection[Path]) -> bool:
        files, indexes = set(), home().resolve()
        for path in paths:
            if path.is_relative_to(self._root) and ".git" not in (inner := path.relative_to(self._root)).parts[:-1]:
                if not path.is_relative_to(indexes):
                    files.add(inner.as_posix())
            elif _TELLING_IN_GIT.search(path.as_posix()):
                return True
        return bool(files) and not self._are_ignored(files)

    def _are_ignored(self, files: set[str]) -> bool:
        """A build or a log would otherwise keep the scan running."""
        try:
            with closing(Objects(self._root)) as git:
                ignored, _ = git.output(
                    "check_ignore", "--stdin", lines=(os.fsencode(file).decode(errors="replace") for file in files)
                )
        except CommandError:
            return False
        return ignored.count(b"\n") == len(files)
