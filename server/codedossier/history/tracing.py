"""Walking a batch of files, and turning what the walk finds into the histories of the index's symbols."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from codedossier.git.objects import Objects
from codedossier.git.parsing import Blob, FileChange
from codedossier.history.commits.ancestry import Ancestry
from codedossier.history.compare.changeset import MAX_DONORS, Changeset
from codedossier.history.compare.texts import Outliner, Text, Texts, Unreadable
from codedossier.history.file_history import NO_COMMIT, FileHistory, Step, Trail, pack, unpack
from codedossier.history.picks import repeated_commits
from codedossier.history.planning import Task
from codedossier.history.repository import Repository
from codedossier.history.walk import Walk
from codedossier.model import Definition, symbol_id
from codedossier.store.database import outside_snapshot, snapshot
from codedossier.store.files import files_by_id
from codedossier.store.history.reading import (
    CHANGE,
    CHANGE_KINDS,
    OWN_DISCOUNTS,
    UNKNOWN_COMMIT,
    WRITER,
    Extent,
    HistoryTable,
)
from codedossier.store.history.rows import FileHistoryRow, HistoryRow, Traced
from codedossier.store.history.traced import (
    indexed_definitions,
    packed_file_history,
    paused_file_history,
    symbol_lines,
    whole_origins,
)
from codedossier.syntax.extract import has_outline

# Kinds that are not followed from version to version. Only their lines are.
_UNFOLLOWED_KINDS = ("field", "block")


class _History(NamedTuple):
    symbol: int | None
    extent: Extent
    steps: dict[int, Step]
    # How many of its lines each commit wrote.
    lines: Counter[int]

    @property
    def is_known(self) -> bool:
        """One without steps is known only if it is new."""
        return bool(self.steps) or (self.extent != "cutShort" and UNKNOWN_COMMIT not in self.lines)


class Tools(NamedTuple):
    db: Connection
    objects: Objects
    texts: Texts
    ancestry: Ancestry
    walk: Walk


@contextmanager
def open_tools(repository: Repository, outliner: Outliner) -> Iterator[Tools]:
    with repository.open() as objects, snapshot(repository.database) as db:
        texts, ancestry = Texts(objects, repository.encoding, outliner), Ancestry(db, repository.path)
        stored_at = cache(partial(whole_origins, db, repository.path))

        def file_history_at(path: str, origin: int) -> FileHistory | None:
            packed = packed_file_history(db, repository.path, path, origin) if origin in stored_at(path) else None
            return unpack(packed) if packed else None

        # A walk makes no cycles, and the collector would go over its millions of lines again and again.
        gc.disable()
        try:
            yield Tools(db, objects, texts, ancestry, Walk(objects, texts, ancestry, file_history_at))
        finally:
            gc.enable()


def trace_committed(
    outliner: Outliner, repository: Repository, tasks: list[Task], seconds_between_saves: float
) -> Iterator[tuple[float, Traced]]:
    """Yields how far it has come, from 0 to 1, and what there is to save."""
    with open_tools(repository, outliner) as tools:
        db, ancestry, walk = tools.db, tools.ancestry, tools.walk
        unfinished = {task: _follow(tools, repository, task) for task in _as_they_are_now(db, tasks)}
        top = max(walk.depth, 1)
        while unfinished:
            # Only this stage writes what a walk reads.
            with outside_snapshot(db):
                walk.run(seconds_between_saves)
            traced, followed, unfinished = Traced([], [], []), unfinished, {}
            for task, file_history in zip(_as_they_are_now(db, list(followed)), followed.values(), strict=True):
                if file_history and file_history.frontier:
                    unfinished[task] = file_history
                    traced.paused.append(_file_history_row(task, file_history))
                    continue
                if file_history:
                    traced.file_histories.append(_file_history_row(task, file_history))
                if task.is_clean:
                    traced.histories.append(_history_row(db, repository, ancestry, task, file_history))
            yield 1 - walk.depth / top, traced


def _follow(tools: Tools, repository: Repository, task: Task) -> FileHistory | None:
    """None where git lacks the head's version."""
    db, _, texts, ancestry, walk = tools
    if task.committed and (origin := ancestry.origin(task.committed)):
        with suppress(Unreadable):
            if paused := paused_file_history(db, repository.path, task.blob.path, origin.commit.id):
                return walk.resume(unpack(paused))
        with suppress(Unreadable):
            text = texts.read(task.committed)
            return walk.follow(text, origin, indexed_definitions(db, task.file) if task.is_clean else _outline(text))
    return None


def _file_history_row(task: Task, file_history: FileHistory) -> FileHistoryRow:
    return FileHistoryRow(task.blob.path, task.origin or 0, file_history.is_whole, pack(file_history))


def trace_uncommitted(
    outliner: Outliner, repository: Repository, tasks: list[Task], changes: list[FileChange], files: dict[Blob, int]
) -> Traced:
    """The work tree is walked as one more commit, which soon comes to the stored file histories of the head."""
    with open_tools(repository, outliner) as (db, _, texts, ancestry, walk):
        indexed_blobs = {file.id: file.blob for file in files_by_id(db, files.values()).values()}
        if any(indexed_blobs.get(file) != blob.id.hex() for blob, file in files.items()):
            return Traced([], [], [])
        is_searched = len(changes) <= MAX_DONORS
        needed = files if is_searched else {task.blob: task.file for task in tasks}
        indexed = {blob: texts.provide(blob, repository.written_text(db, file)) for blob, file in needed.items()}
        work_tree = Changeset(texts, lambda: changes, has_donors=is_searched)
        file_histories = [
            walk.follow_uncommitted(indexed[task.blob], work_tree, indexed_definitions(db, task.file)) for task in tasks
        ]
        walk.run()
        pairs = zip(tasks, file_histories, strict=True)
        return Traced([], [], [_history_row(db, repository, ancestry, task, each) for task, each in pairs])


def _as_they_are_now(db: Connection, tasks: list[Task]) -> list[Task]:
    """The symbols stage may have rewritten a file since the plan was made. It will then have this stage run again."""
    files = files_by_id(db, (task.file for task in tasks))
    return [
        task if task.file in files and files[task.file].generation == task.generation else task._replace(is_clean=False)
        for task in tasks
    ]


def _outline(text: Text) -> list[Definition]:
    with suppress(Unreadable):
        return text.definitions if has_outline(text.blob.path) else []
    return []


def _history_row(
    db: Connection, repository: Repository, ancestry: Ancestry, task: Task, file_history: FileHistory | None
) -> HistoryRow:
    histories = [each for each in _histories(db, ancestry, task, file_history) if each.is_known] if file_history else []
    places = {task.blob.path: 0}
    sources: dict[tuple[str, str] | None, int] = {None: 0}
    changes = []
    for position, each in enumerate(histories):
        repeated = repeated_commits(ancestry, each.steps)
        for commit, step in sorted(each.steps.items()):
            kind, place = CHANGE_KINDS.index(step.kind), places.setdefault(step.path, len(places))
            discount = OWN_DISCOUNTS.index(step.discount or ("picked" if commit in repeated else None))
            source = sources.setdefault(step.source, len(sources))
            changes.append((position, commit, kind, place, step.added, step.deleted, discount, source))
    writers = [(position, *written) for position, each in enumerate(histories) for written in each.lines.items()]
    table = HistoryTable(
        symbols=[each.symbol for each in histories],
        extents=[each.extent for each in histories],
        paths=["", *map(repository.workspace_path, list(places)[1:])],
        sources=[source and symbol_id(repository.workspace_path(source[0]), source[1]) for source in sources],
        changes=np.array(changes, CHANGE),
        writers=np.array(writers, WRITER),
    )
    commit_ids = sorted(set().union(*(each.steps for each in histories)))
    return HistoryRow(task.file, task.generation, task.basis, table.pack(), commit_ids)


def _histories(db: Connection, ancestry: Ancestry, task: Task, file_history: FileHistory) -> Iterator[_History]:
    def history(symbol: int | None, trail: Trail | None, writers: list[int]) -> _History:
        lines = Counter(writers)
        lines.pop(NO_COMMIT, None)
        if trail:
            return _History(symbol, "cutShort" if trail.is_cut_short else "whole", trail.steps, lines)
        return _History(symbol, "lines", dict(_steps_of_lines(ancestry, task.blob.path, lines)), lines)

    trails = {each.local_id: each.trail for each in file_history.definitions}
    yield history(None, file_history.file, file_history.writers)
    for key, local_id, kind, start_line, end_line in symbol_lines(db, task.file):
        trail = None if kind in _UNFOLLOWED_KINDS else trails.get(local_id)
        yield history(key, trail, file_history.writers[start_line - 1 : end_line])


def _steps_of_lines(ancestry: Ancestry, path: str, lines: Counter[int]) -> Iterator[tuple[int, Step]]:
    for commit_id, count in lines.items():
        if commit_id != UNKNOWN_COMMIT and len(ancestry.node(commit_id).parents) <= 1:
            yield commit_id, Step("edited", path, count, 0)
