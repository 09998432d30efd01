"""Reading a repository's objects. Only plumbing is run, which the user's configuration does not reshape."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from threading import Thread
from typing import IO, Any

from codedossier.git import parsing
from codedossier.git.commands import open_git
from codedossier.git.parsing import Blob, FileChange, Message, NewBlobs
from codedossier.model import DossierError, Interrupted

_RAW_DIFF = ["--stdin", "-z", "-r", "--raw", "--always", "--ignore-submodules=all"]
# diff-tree echoes a line that names no object, which shows where an answer ends. No path starts with a slash.
_END = b"/end\n"
# A clone without trees fails at every commit, and each failure costs a process.
_MAX_FAILURES = 10


class Objects:
    """What git lacks comes back as None or is left out, and nothing is fetched."""

    def __init__(self, folder: Path) -> None:
        self._git = open_git(folder)
        # The commands that stay running. GitPython ends one when its handle is dropped.
        self._servers: dict[str, Any] = {}

    def close(self) -> None:
        self._servers.clear()

    def output(self, command: str, *arguments: str, lines: Iterable[str] = (), end: str = "\n") -> tuple[bytes, bool]:
        """What a command printed, and whether it succeeded. Git may fail after valid output."""
        handle = getattr(self._git, command)(*arguments, istream=PIPE, as_process=True)
        output, _ = handle.proc.communicate("".join(f"{line}{end}" for line in lines).encode())
        return output, _has_succeeded(handle.proc.returncode)

    def parents(self, *revisions: str) -> tuple[dict[str, list[str]], bool]:
        """Each commit's parents, and whether git had every commit."""
        output, is_whole = self.output("rev_list", "--parents", *revisions, "--")
        return parsing.parents(output), is_whole

    def messages(self, shas: list[str]) -> dict[str, Message]:
        options = "--no-walk", "--stdin", "--encoding=UTF-8", f"--format={parsing.MESSAGE_FORMAT}"
        return parsing.messages(self.output("rev_list", *options, lines=shas)[0])

    def new_blobs(self, shas: list[str]) -> NewBlobs:
        found: NewBlobs = {}
        for _ in range(_MAX_FAILURES):
            output, succeeded = self.output("diff_tree", *_RAW_DIFF, "-c", "--root", "--no-renames", lines=shas)
            listed = parsing.new_blobs(output)
            if not succeeded and len(listed) == len(shas):
                # It cannot have failed at a later commit, so the last one's list may be cut short.
                listed.popitem()
            found |= listed
            shas = shas[len(listed) + 1 :]
            if succeeded or not shas:
                break
        return found

    def files(self, sha: str) -> list[Blob]:
        """Those of a commit that lie in or below the folder."""
        return parsing.tree_files(self.output("ls_tree", "-rz", "--full-name", sha)[0])

    def tree(self, sha: str) -> dict[str, tuple[str, str]]:
        """The mode and id of all that a commit has below the folder, by its path from there."""
        output, is_whole = self.output("ls_tree", "-rz", sha)
        if not is_whole:
            raise DossierError(f"this clone lacks folders of {sha[:10]}. `git ls-tree -r {sha[:10]}` fetches them")
        rows = (row.partition("\t") for row in os.fsdecode(output).split("\0") if row)
        return {path: (fields.partition(" ")[0], fields.rpartition(" ")[2]) for fields, _, path in rows}

    def changes(self, sha: str, parent_sha: str) -> list[FileChange] | None:
        """What a commit changed against one parent, with renames paired."""
        answer = self._ask("diff_tree", [*_RAW_DIFF, "-M", "-l3000"], f"{sha} {parent_sha}\n".encode() + _END)
        output = bytearray()
        while not output.endswith(b"\0" + _END):
            if not (line := answer.readline()):
                self._bury("diff_tree")
                return None
            output += line
            if output == _END:
                # It passes over a commit that it lacks.
                return None
        return list(parsing.file_changes(bytes(output)))

    def read(self, name: str, max_bytes: int) -> bytes | None:
        """A blob's content. One that is too large is cut one byte past the limit."""
        content, is_in_step = parsing.read_object(self._ask("cat_file", ["--batch"], f"{name}\n".encode()), max_bytes)
        if not is_in_step and content is None:
            self._bury("cat_file")
        elif not is_in_step:
            del self._servers["cat_file"]
        return content

    def _bury(self, command: str) -> None:
        """For a server whose answer broke off."""
        handle = self._servers.pop(command)
        with suppress(OSError):
            handle.proc.stdin.close()
        handle.proc.stdout.read()
        _has_succeeded(handle.proc.wait())

    def _ask(self, command: str, arguments: list[str], question: bytes) -> IO[bytes]:
        if command not in self._servers:
            self._servers[command] = getattr(self._git, command)(*arguments, istream=PIPE, as_process=True)
            # Unread warnings would fill their pipe and stop it. Python aborts at exit on a buffer that is locked.
            Thread(target=_discard, args=[self._servers[command].proc.stderr.raw], daemon=True).start()
        process = self._servers[command].proc
        # If it has died, its answer is empty.
        with suppress(OSError):
            process.stdin.write(question)
            process.stdin.flush()
        answer: IO[bytes] = process.stdout
        return answer


def _discard(pipe: IO[bytes]) -> None:
    """The pipe of a server that is dropped may be closed while this waits on it."""
    with suppress(OSError, ValueError):
        pipe.read()


def _has_succeeded(status: int) -> bool:
    """A git that was killed says nothing about what the repository holds, so that raises Interrupted."""
    if status < 0:
        raise Interrupted(f"git was ended by signal {-status}")
    return status == 0
