"""Following files, their definitions and their lines back through the commits that changed them.

Everything that is followed waits at a version of a file. The newest version is taken, compared with what each parent
of its commit had, and what waited there moves on to those older versions, or is found to have been born. What happens
to one thing never depends on what else is followed. So files can be walked in any batches, and a walk that comes to
a version whose file history is stored takes the rest from there, and one that paused can go on with any others.
"""

import heapq
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from codedossier.git.objects import Objects
from codedossier.git.parsing import Blob
from codedossier.history.commits.ancestry import Ancestry, Node, Origin
from codedossier.history.commits.reverts import Reverts
from codedossier.history.compare.changeset import Changeset
from codedossier.history.compare.diff import NOWHERE, Positions
from codedossier.history.compare.edits import Edit, Predecessor, Span, span_of
from codedossier.history.compare.extractions import find_extraction
from codedossier.history.compare.moves import look_through, moved_lines
from codedossier.history.compare.texts import Text, Texts, Unreadable
from codedossier.history.file_history import NO_COMMIT, DefinitionTrail, FileHistory, Step, Trail
from codedossier.history.steps import definition_step, extraction_step, file_step, whole_step
from codedossier.history.waiting import NO_ROWS, Followed, Waiting, frontiers
from codedossier.model import Definition
from codedossier.store.history.reading import UNKNOWN_COMMIT

# Takes a path and the commit that made its version.
StoredFileHistories = Callable[[str, int], FileHistory | None]

_WORK_TREE = Node(depth=2**62, sha=b"", id=NO_COMMIT, parents=())
_OWN_NO_LINES = ("ignored", "bot")


@dataclass(slots=True)
class Parent:
    """One parent's side of a version."""

    # None for the head, when it is the work tree's parent.
    commit: Node | None
    changeset: Changeset
    # None where the parent has no such file.
    edit: Edit | None
    destinations: dict[Blob, Waiting] = field(default_factory=dict)


class Walk:
    def __init__(self, objects: Objects, texts: Texts, ancestry: Ancestry, stored: StoredFileHistories) -> None:
        self._objects, self._texts, self._ancestry, self._stored = objects, texts, ancestry, stored
        self._reverts = Reverts(objects, ancestry)
        self._waiting: dict[tuple[int, str], Waiting] = {}
        self._queue: list[tuple[int, int, str]] = []
        self._changesets: dict[int, list[Changeset]] = {}
        self._work_tree: Changeset | None = None
        self._unfinished: list[Followed] = []
        self._line_count = 0
        self._writers = NO_ROWS
        self._lacking: set[Trail] = set()

    def follow(self, text: Text, origin: Origin, definitions: list[Definition]) -> FileHistory:
        """Returns a file history that `run` fills in."""
        file_history = self.follow_lines(text, origin, np.flatnonzero(list(map(bool, map(str.strip, text.lines)))))
        waiting = self._wait_at(text, origin)
        waiting.files.add(file_history.file)
        for definition in text.learn(definitions):
            # A template is its whole file.
            trail = file_history.file if definition.kind == "template" else Trail()
            file_history.definitions.append(
                DefinitionTrail(definition.local_id, definition.name, definition.line - 1, trail)
            )
            if trail is not file_history.file:
                waiting.definitions.append((trail, span_of(definition)))
        return file_history

    def follow_lines(self, text: Text, origin: Origin, rows: Positions) -> FileHistory:
        """`run` fills in only the writers of these rows, and goes no further back than those."""
        file_history = FileHistory(Trail(), [], [NO_COMMIT] * len(text.lines))
        self._wait_at(text, origin).lines.append((rows, rows + self._add(file_history).first_place))
        return file_history

    def resume(self, paused: FileHistory) -> FileHistory:
        """Raises Unreadable, and then follows nothing of it."""
        texts = [self._texts.read(waypoint.blob) for waypoint in paused.frontier]
        followed = self._add(paused)
        for text, waypoint in zip(texts, paused.frontier, strict=True):
            origin = Origin(self._ancestry.node(waypoint.commit_id), waypoint.earlier)
            self._wait_at(text, origin).take_up(waypoint, followed)
        return paused

    def follow_uncommitted(self, text: Text, work_tree: Changeset, definitions: list[Definition]) -> FileHistory:
        return self.follow(text, self.work_tree_origin(work_tree), definitions)

    def work_tree_origin(self, work_tree: Changeset) -> Origin:
        self._work_tree = work_tree
        return Origin(_WORK_TREE, [])

    @property
    def depth(self) -> int:
        """That of the commit which comes next, and 0 at the end."""
        return -self._queue[0][0] if self._queue else 0

    def run(self, seconds: float = math.inf) -> None:
        """After that time it pauses. The file histories that are unfinished then have a frontier."""
        pause_at, self._writers = time.monotonic() + seconds, np.zeros(self._line_count, np.intp)
        for followed in self._unfinished:
            self._writers[followed.places] = followed.file_history.writers
        while self._queue:
            self._take_newest()
            if time.monotonic() >= pause_at:
                break
        pairs = zip(self._unfinished, frontiers(self._waiting.values(), self._unfinished), strict=True)
        for followed, frontier in pairs:
            file_history = followed.file_history
            file_history.writers, file_history.frontier = self._writers[followed.places].tolist(), frontier
            file_history.is_whole &= self._lacking.isdisjoint(file_history.trails())
        self._unfinished = [each for each in self._unfinished if each.file_history.frontier]

    def _add(self, file_history: FileHistory) -> Followed:
        self._unfinished.append(Followed(file_history, self._line_count))
        self._line_count += len(file_history.writers)
        return self._unfinished[-1]

    def _take_newest(self) -> None:
        _, commit_id, path = heapq.heappop(self._queue)
        waiting = self._waiting.pop((commit_id, path))
        waiting.files = {trail for trail in waiting.files if not waiting.is_passed_by(trail)}
        if stored := self._stored(path, commit_id):
            self._take_from(stored, waiting)
        elif waiting.files or waiting.definitions or waiting.lines:
            self._step_back(waiting)

    def _wait_at(self, text: Text, origin: Origin) -> Waiting:
        key = origin.commit.id, text.blob.path
        if key not in self._waiting:
            self._waiting[key] = Waiting(text, origin)
            heapq.heappush(self._queue, (-origin.commit.depth, *key))
        return self._waiting[key]

    def _wait_before(self, parent: Parent, text: Text) -> Waiting:
        """Raises Unreadable."""
        if text.blob not in parent.destinations:
            if not (origin := self._ancestry.origin(text.blob, parent.commit)):
                raise Unreadable(is_missing=True)
            waiting = parent.destinations[text.blob] = self._wait_at(text, origin)
            waiting.arrivals += 1
        return parent.destinations[text.blob]

    def _take_from(self, stored: FileHistory, waiting: Waiting) -> None:
        for trail in waiting.files:
            trail.extend(stored.file)
        trails = {(each.name, each.name_row): each.trail for each in stored.definitions}
        unmatched = []
        for trail, span in waiting.definitions:
            if earlier := trails.get((span.name, span.name_row)):
                trail.extend(earlier)
            else:
                unmatched.append((trail, span))
        rows, places = waiting.all_lines()
        self._writers[places] = stored.writer_array()[rows]
        if unmatched:
            self._step_back(Waiting(waiting.text, waiting.origin, definitions=unmatched))

    def _step_back(self, waiting: Waiting) -> None:
        if waiting.origin.commit.discounted == "boundary":
            self._step_files(waiting, [], [])
            self._step_definitions(waiting, [], [])
            self._cut_short(waiting, is_missing=False)
            return
        try:
            parents = self._parents(waiting)
            restored = self._restored(waiting) if len(parents) == 1 else []
        except Unreadable as error:
            self._follow_files_unread(waiting)
            self._cut_short(waiting, is_missing=error.is_missing)
        else:
            self._step_files(waiting, parents, restored)
            self._step_definitions(waiting, parents, restored)
            self._step_lines(waiting, parents, restored)

    def _follow_files_unread(self, waiting: Waiting) -> None:
        """Without a file's old texts, as in a partial clone, it is still known which commits changed it."""
        path, origins, seen = waiting.text.blob.path, [waiting.origin], set()
        while origins and waiting.files:
            commit, earlier = origins.pop()
            if commit.id not in seen and commit is not _WORK_TREE:
                seen.add(commit.id)
                for trail in waiting.files:
                    _record(commit, trail, Step("edited" if any(earlier) else "added", path, 0, 0))
                sides = [(parent, old) for parent, old in zip(commit.parents, earlier, strict=False) if parent and old]
                found = (self._ancestry.origin(Blob(path, old), self._ancestry.node(parent)) for parent, old in sides)
                origins += filter(None, found)

    def _cut_short(self, waiting: Waiting, *, is_missing: bool) -> None:
        for trail in (*waiting.files, *(trail for trail, _ in waiting.definitions)):
            self._cut_trail(trail, is_missing=is_missing)
        self._writers[waiting.all_lines()[1]] = UNKNOWN_COMMIT

    def _cut_trail(self, trail: Trail, *, is_missing: bool) -> None:
        trail.is_cut_short = True
        if is_missing:
            self._lacking.add(trail)

    def _parents(self, waiting: Waiting) -> list[Parent]:
        """Raises Unreadable."""
        blob, (commit, earlier) = waiting.text.blob, waiting.origin
        if commit is _WORK_TREE:
            assert self._work_tree
            return [self._parent(None, self._work_tree, blob, None)]
        if not all(commit.parents):
            raise Unreadable(is_missing=True)
        nodes = [self._ancestry.node(parent) for parent in commit.parents]
        # A commit's files are taken one after another, so only its own changesets are kept.
        if commit.id not in self._changesets:
            listings = (partial(self._objects.changes, commit.sha.hex(), node.sha.hex()) for node in nodes)
            self._changesets = {commit.id: [Changeset(self._texts, listing) for listing in listings]}
        olds = [Blob(blob.path, old_id) if old_id else None for old_id in earlier]
        sides = zip(nodes, self._changesets[commit.id], olds, strict=False)
        return [self._parent(node, changeset, blob, old) for node, changeset, old in sides]

    def _parent(self, commit: Node | None, changeset: Changeset, blob: Blob, old: Blob | None) -> Parent:
        old = old or changeset.earlier_version(blob)
        parent = Parent(commit, changeset, changeset.edit(old, blob) if old else None)
        if parent.edit:
            self._wait_before(parent, parent.edit.old)
        return parent

    def _restored(self, waiting: Waiting) -> list[Parent]:
        """For a revert, the versions that it goes back to. What its parent lacks comes from them. Raises Unreadable."""
        blob, nothing_else = waiting.text.blob, Changeset(self._texts, list)
        versions = self._reverts.restored_versions(waiting.origin.commit, blob.path)
        return [self._parent(commit, nothing_else, blob, old) for commit, old in versions]

    def _step_files(self, waiting: Waiting, parents: list[Parent], restored: list[Parent]) -> None:
        if not waiting.files:
            return
        step = None
        if restored and not parents[0].edit:
            step, parents = whole_step("restored", waiting.text), restored[:1]
        elif _is_listed(waiting.origin.commit):
            step = file_step(waiting.text, parents[0].edit if parents else None, _subject(waiting.origin.commit))
        for trail in waiting.files:
            _record(waiting.origin.commit, trail, step)
        for parent in parents:
            if parent.edit:
                self._wait_before(parent, parent.edit.old).files |= waiting.files

    def _step_definitions(self, waiting: Waiting, parents: list[Parent], restored: list[Parent]) -> None:
        # What was edited on both sides of a merge comes to their common past twice.
        pending = list(dict.fromkeys(waiting.definitions)) if waiting.arrivals > 1 else waiting.definitions
        # At a merge a definition follows the first parent that has it unchanged.
        for parent in parents:
            if parent.edit and pending:
                untouched, pending = parent.edit.split_untouched(pending)
                self._wait_before(parent, parent.edit.old).definitions += untouched
                if parent.edit.old.blob.path != waiting.text.blob.path:
                    for trail, _ in untouched:
                        _record(waiting.origin.commit, trail, Step("moved", waiting.text.blob.path, 0, 0))
        for trail, span in [each for each in pending if not waiting.is_passed_by(each[0])]:
            try:
                step, earlier = _look_back(waiting, span, parents, restored)
                for parent, text, old_span in earlier:
                    self._wait_before(parent, text).definitions.append((trail, old_span))
            except Unreadable as error:
                self._cut_trail(trail, is_missing=error.is_missing)
            else:
                _record(waiting.origin.commit, trail, step)

    def _step_lines(self, waiting: Waiting, parents: list[Parent], restored: list[Parent]) -> None:
        commit = waiting.origin.commit
        rows, places = waiting.all_lines()
        for parent in (*parents, *restored):
            if parent.edit and len(rows):
                is_mechanical = commit.discounted in _OWN_NO_LINES and not restored
                sources = look_through(parent.edit) if is_mechanical else parent.edit.sources
                rows, places = self._pass_lines(parent, parent.edit.old, sources, rows, places)
        if len(rows) and len(parents) == 1:
            for source, sources in moved_lines(waiting.text, parents[0].edit, parents[0].changeset).items():
                with suppress(Unreadable):
                    rows, places = self._pass_lines(parents[0], source, sources, rows, places)
        self._settle_lines(waiting, parents, rows, places)

    def _settle_lines(self, waiting: Waiting, parents: list[Parent], rows: Positions, places: Positions) -> None:
        """For those that no parent has."""
        self._writers[places] = waiting.origin.commit.id

    def _pass_lines(
        self, parent: Parent, old: Text, sources: Positions, rows: Positions, places: Positions
    ) -> tuple[Positions, Positions]:
        """Returns those that the old text does not have."""
        old_rows = sources[rows]
        is_new = old_rows == NOWHERE
        new_rows = rows[is_new]
        if not len(new_rows):
            self._wait_before(parent, old).lines.append((old_rows, places))
            return NO_ROWS, NO_ROWS
        if len(new_rows) < len(rows):
            is_old = ~is_new
            self._wait_before(parent, old).lines.append((old_rows[is_old], places[is_old]))
        return new_rows, places[is_new]


def _is_listed(commit: Node) -> bool:
    """A merge is no change of its own, and neither is what has not been committed."""
    return len(commit.parents) <= 1 and commit is not _WORK_TREE


def _subject(commit: Node) -> str | None:
    return None if commit.discounted else commit.title


def _record(commit: Node, trail: Trail, step: Step | None) -> None:
    if step and _is_listed(commit):
        trail.steps[commit.id] = step


def _look_back(
    waiting: Waiting, span: Span, parents: list[Parent], restored: list[Parent]
) -> tuple[Step | None, list[tuple[Parent, Text, Span]]]:
    """What the commit did to a definition, and where that goes on. Raises Unreadable."""
    text, commit = waiting.text, waiting.origin.commit
    if found := _predecessors(text, span, parents):
        step = (
            definition_step(text, span, found[0][1], found[0][0].edit, _subject(commit)) if _is_listed(commit) else None
        )
        return step, [(parent, each.text, each.span) for parent, each in found]
    for parent, each in _predecessors(text, span, restored):
        return whole_step("restored", text, span), [(parent, each.text, each.span)]
    if len(parents) == 1 and (taken := find_extraction(text, span, parents[0].edit, parents[0].changeset)):
        earlier = [(parents[0], taken.text, span_of(taken.source))] if taken.is_whole else []
        return extraction_step(text, span, taken), earlier
    return whole_step("added", text, span), []


def _predecessors(text: Text, span: Span, parents: list[Parent]) -> list[tuple[Parent, Predecessor]]:
    """One for each parent that has the definition, or only the first that has it unchanged."""
    found = [(parent, parent.edit.find(span) if parent.edit else None) for parent in parents]
    if not any(predecessor and predecessor.is_same for _, predecessor in found):
        found = [(parent, predecessor or parent.changeset.find_moved(text, span)) for parent, predecessor in found]
    present = [(parent, predecessor) for parent, predecessor in found if predecessor]
    return [each for each in present if each[1].is_same][:1] or present
