"""The stored graph of commits, and which commit made a given version of a file."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from sqlite3 import Connection
from typing import NamedTuple

from msgspec import Struct

from codedossier.git.parsing import Blob
from codedossier.history.commits.messages import reverted_title, title
from codedossier.model import text_key
from codedossier.store.history.commits import commit_links, commit_node, earlier_blobs, version_makers
from codedossier.store.history.reading import commits_with_prefix

_COMMITS_REMEMBERED = 16
_LINKS_PER_READ = 256
# How far back a reverted commit is looked for by its subject.
_MAX_COMMITS_TO_REVERTED = 1000


class Node(Struct, frozen=True, order=True, gc=False):
    """Of two commits, the greater is never an ancestor of the other."""

    depth: int
    sha: bytes
    id: int
    # 0 for a parent that git lacks.
    parents: tuple[int, ...]
    title: str = ""
    commit_time: int = 0
    discounted: str | None = None
    author_time: int = 0
    email: str = ""
    picked_from: bytes | None = None
    reverts: str = ""


class Origin(NamedTuple):
    commit: Node
    # The blob that each parent has at the same path, or None.
    earlier: list[bytes | None]


class _Stretch(NamedTuple):
    """Commits with consecutive ids, each the only parent of the next. It is described by the first of them."""

    first_id: int
    depth: int
    parents: tuple[int, ...]


def version_key(repository: str, blob: Blob) -> int:
    return text_key(f"{repository}\0{blob.path}\0{blob.id.hex()}")


class Ancestry:
    def __init__(self, db: Connection, repository: str) -> None:
        self._db = db
        self._repository = repository
        self._nodes: dict[int, Node] = {}
        # A search through the graph passes thousands of commits, and needs no more of them than this.
        self._stretches: dict[int, _Stretch] = {}
        # For a commit, some that do not descend from it. That is slow to find out, and is asked again and again.
        self._strangers_to = lru_cache(_COMMITS_REMEMBERED)(lambda commit_id: {0})

    def node(self, commit_id: int) -> Node:
        if commit_id not in self._nodes:
            parents, depth, sha, subject, *facts = commit_node(self._db, commit_id)
            self._nodes[commit_id] = Node(depth, sha, commit_id, parents, title(subject), *facts)
        return self._nodes[commit_id]

    def origin(self, blob: Blob, seen_from: Node | None = None) -> Origin | None:
        """The commit that made this version, among `seen_from` (by default the head) and its ancestors."""
        made = earlier_blobs(self._db, version_key(self._repository, blob))
        makers = [maker for maker in map(self.node, made) if not seen_from or maker <= seen_from]
        if not makers:
            return None
        commit = makers[0] if len(makers) == 1 else self._choose(makers, seen_from)
        earlier, size = made[commit.id], len(blob.id)
        ids = [earlier[start : start + size] for start in range(0, len(earlier), size)]
        return Origin(commit, [blob_id if any(blob_id) else None for blob_id in ids])

    def count_versions(self, blob: Blob, is_known: Callable[[int], bool]) -> int:
        """This one and the earlier ones at its path, back to those that a known commit made."""
        waiting, seen, size = [blob.id], {blob.id, bytes(len(blob.id))}, len(blob.id)
        count = 0
        while waiting:
            made = earlier_blobs(self._db, version_key(self._repository, blob._replace(id=waiting.pop())))
            if not any(map(is_known, made)):
                count += 1
                earlier = {ids[at : at + size] for ids in made.values() for at in range(0, len(ids), size)}
                waiting += earlier - seen
                seen |= earlier
        return count

    def makers(self, blobs: Iterable[Blob]) -> dict[Blob, dict[int, str]]:
        """The id and name of every commit that made each of these versions."""
        by_key = {version_key(self._repository, blob): blob for blob in blobs}
        found: dict[Blob, dict[int, str]] = {}
        for key, commit_id, sha in version_makers(self._db, by_key):
            found.setdefault(by_key[key], {})[commit_id] = sha
        return found

    def reverted_by(self, commit: Node) -> list[Node]:
        """Its message names them. A rebase makes that stale and a squash drops it, which leaves the subject."""
        ids = (
            each.id for sha in commit.reverts.split() for each in commits_with_prefix(self._db, sha, self._repository)
        )
        named = [other for other in map(self.node, ids) if other < commit and self.descends(commit, other)]
        if named or not (wanted := reverted_title(commit.title)):
            return named
        waiting, seen = deque(commit.parents), {0}
        while waiting and len(seen) < _MAX_COMMITS_TO_REVERTED:
            if (commit_id := waiting.popleft()) not in seen:
                seen.add(commit_id)
                if (other := self.node(commit_id)).title == title(wanted):
                    return [other]
                waiting += other.parents
        return []

    def _choose(self, makers: list[Node], seen_from: Node | None) -> Node:
        """A revert makes a version again, and is the one that counts. So does a cherry-pick, and is not."""
        makers = sorted(makers, reverse=True)
        # One of them is an ancestor, so the last needs no test.
        while seen_from and len(makers) > 1 and not self.descends(seen_from, makers[0]):
            del makers[0]
        chosen = makers[0]
        for rival in makers[1:]:
            if self.descends(chosen, rival):
                break
            if rival.commit_time < chosen.commit_time and (not seen_from or self.descends(seen_from, rival)):
                chosen = rival
        return chosen

    def descends(self, commit: Node, ancestor: Node) -> bool:
        stack, seen, strangers = [commit.id], set(), self._strangers_to(ancestor.id)
        while stack:
            commit_id = stack.pop()
            if commit_id not in seen and commit_id not in strangers:
                seen.add(commit_id)
                first_id, depth, parents = self._stretches.get(commit_id) or self._read_stretch(commit_id)
                if first_id <= ancestor.id <= commit_id:
                    return True
                if depth > ancestor.depth:
                    stack += parents[::-1]
        strangers |= seen
        return False

    def _read_stretch(self, commit_id: int) -> _Stretch:
        links = commit_links(self._db, commit_id // _LINKS_PER_READ * _LINKS_PER_READ, _LINKS_PER_READ)
        for each, (depth, parents) in sorted(links.items()):
            earlier = self._stretches.get(each - 1) if parents == (each - 1,) else None
            self._stretches[each] = earlier or _Stretch(each, depth, parents)
        return self._stretches[commit_id]

    def merged_by(self, merge: Node) -> Iterator[int]:
        """The commits that a merge brought in, newest first."""
        is_mainline = {parent: position == 0 for position, parent in enumerate(merge.parents) if parent}
        queue = sorted((-self.node(parent).depth, parent) for parent in is_mainline)
        unsettled = sum(not flag for flag in is_mainline.values())
        while unsettled:
            _, commit_id = heapq.heappop(queue)
            flag = is_mainline[commit_id]
            if not flag:
                unsettled -= 1
                yield commit_id
            for parent in filter(None, self.node(commit_id).parents):
                if parent not in is_mainline:
                    is_mainline[parent] = flag
                    unsettled += not flag
                    heapq.heappush(queue, (-self.node(parent).depth, parent))
                elif flag and not is_mainline[parent]:
                    is_mainline[parent] = True
                    unsettled -= 1
