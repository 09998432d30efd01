"""The files of a commit, as the pipeline reads them."""

import threading
from collections.abc import Collection
from pathlib import Path

from codedossier.git.objects import Objects
from codedossier.indexing.files.discovery import Entry, Listing
from codedossier.languages import language_of
from codedossier.model import DossierError
from codedossier.syntax.source import most_bytes


class CommitTree:
    """The root's repository as of one commit, without its submodules."""

    def __init__(self, root: Path, commit: str) -> None:
        self._objects = Objects(root)
        self._commit = commit
        self._reading = threading.Lock()

    def close(self) -> None:
        self._objects.close()

    def read(self, entry: Entry) -> bytes:
        with self._reading:
            content = self._objects.read(entry.stamp, most_bytes(entry.path))
        if content is not None:
            return content
        if not language_of(entry.path):
            raise OSError(0, "git does not have its content")
        raise DossierError(
            f"this clone lacks {entry.path} as of {self._commit[:10]}, as a partial clone does, and Dossier fetches "
            f"nothing. `git diff --stat {self._commit[:10]}` fetches all of that commit that the checkout lacks"
        )

    def scan(self, changed: Collection[str] | None = None) -> Listing:
        """No sizes are asked for, since git would need every blob to give them."""
        listing = Listing(heads={"": self._commit})
        for path, (mode, blob) in self._objects.tree(self._commit).items():
            if mode.startswith("100"):
                listing.add(Entry(path, "", blob), 0)
            else:
                listing.skip(path, "a symbolic link" if mode == "120000" else "a submodule")
        return listing
