"""Notices edits, commits and branch switches. It only says where something changed: the scan finds out what."""

import logging
import os
import re
import threading
from collections import defaultdict
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import psutil
import watchfiles
from watchfiles import Change

from codedossier.git.commands import CommandError, open_git
from codedossier.git.objects import Objects
from codedossier.indexing.builds import Builds
from codedossier.indexing.files.discovery import NEVER_SOURCE
from codedossier.settings import poll_seconds
from codedossier.user_files import home

log = logging.getLogger(__name__)

POLL_SECONDS = 5
_SECONDS_BEFORE_WATCHING_AGAIN = 1
# A batch ends when the files have been quiet for the first, and at the latest after the second.
_QUIET_MS, _LONGEST_BATCH_MS = 50, 1000
# The system drops events without a word when too many come at once, so a batch this large may not be all.
_FLOOD = 4000
_SILENT_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "ceph", "lustre", "fuse.sshfs", "fuse.rclone"),
    *("9p", "drvfs", "vboxsf", "prl_fs", "fuse.vmhgfs-fuse"),
}
# What git writes that changes the head, or the list of files.
_TELLING_IN_GIT = re.compile(
    r"(^|/)(HEAD|index|config|packed-refs|shallow|tables\.list|info/exclude|refs/heads/.*)(?<!\.lock)$"
)


def _outer_git_folder(root: Path) -> Path | None:
    """A linked work tree, and a root below the top of its repository, have their head elsewhere."""
    try:
        folder = Path(open_git(root).rev_parse("--absolute-git-dir"))
    except CommandError:
        return None
    return None if folder.is_relative_to(root) else folder


def _watch(root: Path, stopped: threading.Event) -> Generator[set[tuple[Change, Path]]]:
    """Batches of changes, and an empty one each second that has none. Raises OSError or RuntimeError."""
    git_folder = _outer_git_folder(root)
    mounts = [mount for mount in psutil.disk_partitions(all=True) if root.is_relative_to(mount.mountpoint)]
    if mounts and (kind := max(mounts[::-1], key=lambda mount: len(mount.mountpoint)).fstype) in _SILENT_FILE_SYSTEMS:
        raise OSError(f"{kind} does not report what other machines change")
    batches = watchfiles.watch(
        root,
        *([git_folder] if git_folder else []),
        watch_filter=None,
        step=_QUIET_MS,
        debounce=_LONGEST_BATCH_MS,
        stop_event=stopped,
        rust_timeout=_LONGEST_BATCH_MS,
        yield_on_timeout=True,
        # Its own polling, which it would choose on WSL, goes through every ignored file three times a second.
        force_polling=False,
        # With this on, it would pass over every error in setting up, and leave folders unwatched without a word.
        ignore_permission_denied=False,
    )
    return ({(change, Path(path)) for change, path in batch} for batch in batches)


def watching_trouble(root: Path) -> str | None:
    """Why files cannot be watched, found out by trying."""
    try:
        next(_watch(root, threading.Event()))
    except (OSError, RuntimeError) as error:
        return str(error)
    return None


def _not_ignored(root: Path, files: Collection[Path]) -> Iterator[Path]:
    """A build or a log would otherwise keep the scan running."""
    repositories = {
        folder: next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
        for folder in {file.parent for file in files}
    }
    by_repository = defaultdict(list)
    for file in files:
        by_repository[repositories[file.parent]].append(file)
    yield from (file for file in by_repository.pop(None, ()) if NEVER_SOURCE.isdisjoint(file.relative_to(root).parts))
    for repository, own in by_repository.items():
        assert repository
        names = {os.fsencode(file.relative_to(repository).as_posix()).decode(errors="replace"): file for file in own}
        ignored, question = b"", [*names, *([] if repository.is_relative_to(root) else [str(root)])]
        with suppress(CommandError), closing(Objects(repository)) as git:
            ignored, _ = git.output("check_ignore", "--stdin", lines=question)
        answers = set(ignored.decode(errors="replace").split("\n"))
        # A root that its repository ignores was asked for all the same.
        yield from (file for name, file in names.items() if name not in answers or str(root) in answers)


class Watcher:
    def __init__(self, builds: Builds) -> None:
        self._builds = builds
        self._poll_seconds = poll_seconds()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        if self._poll_seconds:
            self._poll(self._poll_seconds, "DOSSIER_POLL_SECONDS is set")
            return
        try:
            while not self._stopped.is_set():
                # The root or a folder in it went while the watches were being set up.
                with suppress(FileNotFoundError):
                    self._follow_until_replaced()
                if not self._stopped.wait(_SECONDS_BEFORE_WATCHING_AGAIN) and self._builds.root.is_dir():
                    self._builds.refresh()
        except (OSError, RuntimeError) as error:
            log.warning("Cannot watch %s: %s", self._builds.root, error)
            self._poll(POLL_SECONDS, f"Files cannot be watched ({error})")

    def _follow_until_replaced(self) -> None:
        """Watches belong to a folder and not to its path, so a new clone in the root's place has none."""
        root = self._builds.root
        watched = root.stat()
        with closing(_watch(root, self._stopped)) as batches:
            for number, batch in enumerate(batches):
                # A new folder may get the inode of the one just deleted, which only the event tells.
                if (Change.deleted, root) in batch or not os.path.samestat(watched, root.stat()):
                    return
                # What changed while the watches were being set up is in no batch.
                changed = self._changed_files({path for _, path in batch}) if number and len(batch) < _FLOOD else None
                if changed is None or changed:
                    self._builds.refresh(changed)

    def _poll(self, seconds: float, cause: str) -> None:
        self._builds.watching_note = f"{cause}, so the workspace is looked over every {seconds:g} s."
        while not self._stopped.wait(seconds):
            self._builds.refresh()

    def _changed_files(self, paths: Collection[Path]) -> list[str] | None:
        """None where git has changed something, which may concern any file."""
        root, indexes, files = self._builds.root, home().resolve(), []
        for path in paths:
            if path.is_relative_to(root) and ".git" not in path.relative_to(root).parts[:-1]:
                if not path.is_relative_to(indexes) and path != root:
                    files.append(path)
            elif _TELLING_IN_GIT.search(path.as_posix()):
                return None
        # Git is mostly told to ignore a coverage report.
        reports = {root / path for path in self._builds.answering.inputs.settings.coverage}.intersection(files)
        return [file.relative_to(root).as_posix() for file in (*_not_ignored(root, files), *reports)]
