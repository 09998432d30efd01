"""Which files a workspace has."""

import os
import re
import stat
import time
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from pathspec import GitIgnoreSpec

from codedossier.indexing.files.git_listing import GitListing, Refusal, excluded_patterns, is_git_folder, list_files
from codedossier.store.files import Gaps
from codedossier.syntax.source import decode, size_refusal
from codedossier.user_files import home

# A second write this soon after the first may leave a file's times as they were.
_CLOCK_GRAIN_NS = 2 * 10**9
_FEW_CHANGES = 100
# Outside git nobody has had a reason to write these into an ignore file.
NEVER_SOURCE = {".git", ".hg", ".svn", ".venv", "__pycache__", "node_modules"}


class Entry(NamedTuple):
    path: str
    repository: str | None
    # Differs whenever the content may differ. Empty where only reading the file can tell.
    stamp: str


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    # Each repository's folder, and its commit.
    heads: dict[str, str | None] = field(default_factory=dict)
    # Paths that need not be read to be ruled out, and why.
    skipped: dict[str, str] = field(default_factory=dict)
    gaps: Gaps = field(default_factory=Gaps)

    def add(self, entry: Entry, size_bytes: int) -> None:
        if not entry.path.isascii() and (printable := _printable(entry.path)) != entry.path:
            self.skipped[printable] = "its name is not UTF-8"
        elif entry.path.endswith(".dossier-search"):
            self.skipped[entry.path] = "a saved search, which only quotes other files"
        elif refusal := size_refusal(size_bytes, entry.path):
            self.skipped[entry.path] = refusal
        else:
            self.entries.append(entry)

    def skip(self, path: str, reason: str) -> None:
        self.skipped[_printable(path)] = reason


class Tree(Protocol):
    def scan(self, changed: Collection[str] | None = None) -> Listing:
        """`changed` has every path that may differ from the last scan, where that is known."""

    def read(self, entry: Entry) -> bytes:
        """Raises OSError."""


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def unreadable(error: OSError) -> str:
    return "deleted during the scan" if isinstance(error, FileNotFoundError) else f"unreadable: {error.strerror}"


class WorkTree:
    def __init__(self, root: Path) -> None:
        self.root = root
        # Joining paths with pathlib would be half of a scan.
        self._prefix = f"{root}/"
        # Where the indexes lie in the workspace, each run would index the one before.
        indexes = home().resolve()
        self._indexes = f"{indexes.relative_to(root).as_posix()}/" if indexes.is_relative_to(root) else "/"
        self._last: Listing | None = None
        self._asked_ahead: dict[str, Future[GitListing | Refusal | None]] = {}

    def read(self, entry: Entry) -> bytes:
        return (self.root / entry.path).read_bytes()

    def scan(self, changed: Collection[str] | None = None) -> Listing:
        last, self._last = self._last, None
        self._last = (self._amended(last, changed) if last and changed is not None else None) or self._whole()
        return self._last

    def _whole(self) -> Listing:
        markers = [] if (self.root / ".git").exists() else sorted(self.root.glob("*/.git"))
        listing, clones = Listing(), [marker.parent for marker in markers if not marker.parent.is_symlink()]
        # In a folder of clones, git lists the next one while the files of this one are looked at.
        with ThreadPoolExecutor(1) as ahead:
            self._asked_ahead = {clone.name: ahead.submit(list_files, clone) for clone in clones}
            if not self._list_repository(listing, ""):
                self._walk(listing, "", [])
            ahead.shutdown(cancel_futures=True)
        return listing

    def _amended(self, last: Listing, changed: Collection[str]) -> Listing | None:
        """The last listing with some files looked at again. None where files may have come or gone."""
        listing, others = Listing([], last.heads, dict(last.skipped), last.gaps), set(changed)
        if len(others) > _FEW_CHANGES or any(path.rpartition("/")[2] == ".gitignore" for path in others):
            return None
        for entry in last.entries:
            if entry.stamp and entry.path not in others:
                listing.entries.append(entry)
            else:
                others.discard(entry.path)
                self._list_path(listing, entry.path, entry.repository)
        # Editors save through temporary files, which are gone by now.
        paths = [*last.skipped, *(entry.path for entry in last.entries)] if others else []
        folders = tuple(f"{path}/" for path in others)
        if any(os.path.lexists(self.root / path) for path in others) or any(
            f"{path}/".startswith(folders) for path in paths
        ):
            return None
        return listing if len(listing.entries) == len(last.entries) else None

    def _list_repository(self, listing: Listing, folder: str) -> bool:
        """False where git is missing, or has nothing to say about this folder."""
        asked = self._asked_ahead.pop(folder, None)
        listed = asked.result() if asked else list_files(self.root / folder)
        if isinstance(listed, Refusal):
            listing.gaps.refusals[_printable(folder)] = listed.reason
        if not isinstance(listed, GitListing):
            return False
        if not listed.tags and not (self.root / folder / ".git").exists():
            # The enclosing repository ignores the whole folder, yet the user asked for it.
            return False
        listing.heads[folder] = listed.head
        for name, cause in listed.unreadable_folders:
            listing.skip(_join(folder, name), f"unreadable: {cause}")
        with_heads = (_join(folder, name.removesuffix("HEAD")) for name in listed.tags if name.endswith("/HEAD"))
        git_folders = tuple(path for path in with_heads if is_git_folder(self.root / path))
        for path in git_folders:
            listing.skip(path.removesuffix("/"), "kept by a tool")

        @cache
        def is_linked(parent: str) -> bool:
            return bool(parent) and (os.path.islink(self._prefix + parent) or is_linked(parent.rpartition("/")[0]))  # noqa: PTH114

        for name, tag in listed.tags.items():
            path = _join(folder, name.removesuffix("/"))
            if path.startswith(git_folders):
                continue
            if tag == "S" and not os.path.lexists(self._prefix + path):
                listing.gaps.left_out += 1
            elif is_linked(path.rpartition("/")[0]):
                listing.skip(path, "behind a symbolic link")
            elif self._list_path(listing, path, folder):
                if (self.root / path / ".git").exists():
                    self._list_folder(listing, path, [])
                elif not any((self.root / path).glob("*")):
                    listing.skip(path, "a submodule that is not checked out")
        return True

    def _list_folder(self, listing: Listing, folder: str, rules: list[tuple[str, GitIgnoreSpec]]) -> None:
        marker = self.root / folder / ".git"
        if "" in listing.heads and marker.is_file() and re.search(rb"/worktrees/[^/]+\s*$", marker.read_bytes()):
            listing.skip(folder, "a linked work tree, which has its own index")
        elif not (marker.exists() and self._list_repository(listing, folder)):
            self._walk(listing, folder, rules)

    def _walk(self, listing: Listing, folder: str, rules: list[tuple[str, GitIgnoreSpec]]) -> None:
        try:
            children = sorted(os.scandir(self.root / folder), key=lambda child: child.name)
            if _printable(folder) in listing.gaps.refusals:
                rules = [(_join(folder, ""), GitIgnoreSpec.from_lines(excluded_patterns(self.root / folder)))]
            if (ignore_file := self.root / folder / ".gitignore").is_file():
                patterns = decode(ignore_file.read_bytes(), "utf-8").split("\n")
                rules = [(_join(folder, ""), GitIgnoreSpec.from_lines(patterns)), *rules]
        except OSError as error:
            listing.skip(folder or ".", unreadable(error))
            return
        for child in children:
            path = _join(folder, child.name)
            if _is_ignored(f"{path}/" if child.is_dir(follow_symlinks=False) else path, rules):
                continue
            if child.name in NEVER_SOURCE or (child.is_dir(follow_symlinks=False) and is_git_folder(Path(child))):
                listing.skip(path, "kept by a tool")
            elif self._list_path(listing, path, None):
                self._list_folder(listing, path, rules)

    def _list_path(self, listing: Listing, path: str, repository: str | None) -> bool:
        """Lists a file. Returns True for a folder, which is left to the caller."""
        if f"{path}/".startswith(self._indexes):
            listing.skip(self._indexes.removesuffix("/"), "Dossier's own indexes")
            return False
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            listing.skip(path, unreadable(error))
            return False
        if stat.S_ISREG(status.st_mode):
            is_settled = time.time_ns() - status.st_ctime_ns > _CLOCK_GRAIN_NS
            stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" if is_settled else ""
            listing.add(Entry(path, repository, stamp), status.st_size)
        elif not stat.S_ISDIR(status.st_mode):
            listing.skip(path, "a symbolic link" if stat.S_ISLNK(status.st_mode) else "not a regular file")
        return stat.S_ISDIR(status.st_mode)


def _is_ignored(path: str, rules: list[tuple[str, GitIgnoreSpec]]) -> bool:
    """The nearest ignore file that has a word to say decides."""
    for prefix, spec in rules:
        if (verdict := spec.check_file(path.removeprefix(prefix)).include) is not None:
            return verdict
    return False
