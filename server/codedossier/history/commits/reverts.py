"""The text that a file had before a commit that a later one reverts."""

from collections.abc import Iterator
from functools import lru_cache
from posixpath import basename

from codedossier.git.objects import Objects
from codedossier.git.parsing import Blob
from codedossier.history.commits.ancestry import Ancestry, Node
from codedossier.history.compare.texts import Unreadable


class Reverts:
    def __init__(self, objects: Objects, ancestry: Ancestry) -> None:
        self._objects, self._ancestry = objects, ancestry
        # A commit's files are taken one after another.
        self._undone_by = lru_cache(1)(lambda commit: list(self._read(commit)))

    def restored_versions(self, commit: Node, path: str) -> list[tuple[Node, Blob]]:
        """Each with a commit that has it. Raises Unreadable."""
        found = ((before, blobs.get(path) or _namesake(blobs, path)) for before, blobs in self._undone_by(commit))
        return [(before, blob) for before, blob in found if blob]

    def _read(self, commit: Node) -> Iterator[tuple[Node, dict[str, Blob]]]:
        for reverted in sorted(self._ancestry.reverted_by(commit), reverse=True):
            if reverted.parents and reverted.parents[0]:
                before = self._ancestry.node(reverted.parents[0])
                if (changes := self._objects.changes(reverted.sha.hex(), before.sha.hex())) is None:
                    raise Unreadable(is_missing=True)
                yield before, {old.path: old for old, _ in changes if old}


def _namesake(blobs: dict[str, Blob], path: str) -> Blob | None:
    """The file may have moved to another folder since."""
    found = [blob for blob in blobs.values() if basename(blob.path) == basename(path)]
    return found[0] if len(found) == 1 else None
