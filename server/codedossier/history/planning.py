"""Finding which of a repository's files have a stale history, and how the work tree differs from the head."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.git.checkout import converted_paths, is_legible
from codedossier.git.parsing import Blob, FileChange
from codedossier.history.commits.ancestry import Ancestry
from codedossier.history.compare.changeset import MAX_DONORS, nearness
from codedossier.history.compare.diff import squeeze
from codedossier.history.compare.texts import Texts, Unreadable
from codedossier.history.repository import Repository
from codedossier.model import text_key
from codedossier.store.database import snapshot
from codedossier.store.files import read_text
from codedossier.store.history.traced import stored_file_histories, traced_files
from codedossier.syntax.source import split_lines

# The share of their lines that two files must have in common to be one file renamed, as in git.
_RENAMED = 0.5


class Task(NamedTuple):
    file: int
    generation: int
    lines: int
    # As it was indexed.
    blob: Blob
    # As the head has it, under the same path.
    committed: Blob | None
    # The commit that made that version, if git has it.
    origin: int | None
    # Its text is the head's.
    is_clean: bool
    basis: str = ""


class Plan(NamedTuple):
    # For these the head's version is traced, which for a clean file is all that there is to do.
    committed: list[Task]
    uncommitted: list[Task]
    # The work tree against the head, and the indexed file behind each new version.
    changes: list[FileChange]
    changed_files: dict[Blob, int]
    # Files that have a stored history, and that the head does not have.
    obsolete_paths: list[str]


class _File(NamedTuple):
    id: int
    generation: int
    lines: int
    # As git names it.
    path: str
    blob_id: str
    # The generation and basis of its stored histories.
    traced: tuple[int | None, str | None]


def make_plan(repository: Repository) -> Plan:
    with repository.open() as objects, snapshot(repository.database) as db:
        texts = Texts(objects, repository.encoding, lambda blob, text, read: None)
        head = {blob.path: blob for blob in objects.files(repository.head)}
        stored = stored_file_histories(db, repository.path)
        files = _indexed_files(db, repository)
        traced = {file.id: file.traced for file in files}
        tasks = _without_scrambled(db, repository, texts, list(_tasks(db, repository, texts, head, files, stored)))
        dirty = [task for task in tasks if not task.is_clean]
        absent = head.keys() - {file.path for file in files} if dirty else set()
        gone = [head[path] for path in sorted(absent) if not _exists(repository, path)]
        changes = _work_tree_changes(db, texts, dirty, gone)
        ancestry = Ancestry(db, repository.path)
        made_by = {old: origin.commit.sha for old, _ in changes if old and (origin := ancestry.origin(old))}

    # Code may have come from any changed file, unless there are too many to search.
    donors = [(change, made_by.get(change.old)) for change in changes if change.old]
    shared = text_key(repr(donors)) if len(changes) <= MAX_DONORS else None
    sources = {new: made_by.get(old) if old else None for old, new in changes}
    dirty = [task._replace(basis=f"{text_key(repr((sources[task.blob], shared)))} uncommitted") for task in dirty]

    def is_stale(task: Task) -> bool:
        return traced[task.file] != (task.generation, task.basis)

    def lacks_file_history(task: Task) -> bool:
        return task.origin is not None and (task.blob.path, task.origin) not in stored

    committed = [task for task in tasks if lacks_file_history(task) or (task.is_clean and is_stale(task))]
    changed_files = {task.blob: task.file for task in dirty}
    obsolete_paths = [path for path, _ in stored if path not in head]
    return Plan(committed, list(filter(is_stale, dirty)), changes, changed_files, obsolete_paths)


def _indexed_files(db: Connection, repository: Repository) -> list[_File]:
    return [
        _File(file, generation, lines, repository.git_path(path), blob_id, (traced_generation, basis))
        for file, generation, lines, path, blob_id, traced_generation, basis in traced_files(db, repository.path)
    ]


def _tasks(
    db: Connection,
    repository: Repository,
    texts: Texts,
    head: dict[str, Blob],
    files: list[_File],
    stored: set[tuple[str, int]],
) -> Iterator[Task]:
    """In the order of their paths. Most of the files that need no work are left out."""
    ancestry = Ancestry(db, repository.path)
    makers = ancestry.makers(head.values())
    for file in sorted(files, key=lambda file: file.path):
        committed = head.get(file.path)
        # Which of them is the origin depends on nothing else, and can take long to find out.
        made_by = makers.get(committed, {}) if committed else {}
        basis = " ".join(sorted(made_by.values())) or "unknown"
        is_current = committed is not None and file.traced == (file.generation, basis)
        if is_current and any((file.path, commit_id) in stored for commit_id in made_by):
            continue
        blob = Blob(file.path, bytes.fromhex(file.blob_id))
        # Bytes may differ where the text does not, as with `core.autocrlf`.
        is_clean = committed is not None and (
            is_current or committed == blob or _has_text(texts, committed, repository.written_text(db, file.id))
        )
        origin = ancestry.origin(committed) if committed else None
        origin_id = origin.commit.id if origin else None
        yield Task(file.id, file.generation, file.lines, blob, committed, origin_id, is_clean, basis)


def _without_scrambled(db: Connection, repository: Repository, texts: Texts, tasks: list[Task]) -> list[Task]:
    """A file that git stores encrypted, or as a pointer, has no version to trace. Its history is unknown."""

    def is_scrambled(task: Task) -> bool:
        with suppress(Unreadable):
            assert task.committed
            return not is_legible(texts.read(task.committed).lines, split_lines(read_text(db, task.file)))
        return True

    differing = {
        task.blob.path.removeprefix(repository.prefix): task
        for task in tasks
        if task.committed not in (None, task.blob)
    }
    scrambled = set(filter(is_scrambled, map(differing.__getitem__, converted_paths(repository.folder, differing))))
    return [task._replace(committed=None, origin=None, is_clean=True) if task in scrambled else task for task in tasks]


def _has_text(texts: Texts, blob: Blob, text: str) -> bool:
    with suppress(Unreadable):
        return texts.read(blob).lines == split_lines(text)
    return False


def _exists(repository: Repository, git_path: str) -> bool:
    """A file may be left out of the index and still be there."""
    return os.path.lexists(repository.root / repository.workspace_path(git_path))


def _work_tree_changes(db: Connection, texts: Texts, dirty: list[Task], gone: list[Blob]) -> list[FileChange]:
    new = [task for task in dirty if not task.committed]
    renames = dict(_renames(db, texts, new, gone))
    changes = [FileChange(task.committed or renames.get(task.blob), task.blob) for task in dirty]
    taken = set(renames.values())
    return changes + [FileChange(blob, None) for blob in gone if blob not in taken]


def _renames(db: Connection, texts: Texts, new: list[Task], gone: list[Blob]) -> Iterator[tuple[Blob, Blob]]:
    """Each new file that takes the place of one that is gone, with that one."""
    namesakes: defaultdict[bytes | str, list[Blob]] = defaultdict(list)
    for blob in gone:
        namesakes[blob.id].append(blob)
        namesakes[posixpath.basename(blob.path)].append(blob)

    @cache
    def old_lines(blob: Blob) -> Counter[str]:
        with suppress(Unreadable):
            return _written(texts.read(blob).lines)
        return Counter()

    scored, is_small = [], max(len(new), len(gone)) <= MAX_DONORS
    for task in new:
        same_name = namesakes[posixpath.basename(task.blob.path)]
        if candidates := namesakes[task.blob.id] or (gone if is_small else same_name[:MAX_DONORS]):
            lines = _written(split_lines(read_text(db, task.file)))
            for blob in candidates:
                common = (lines & old_lines(blob)).total() / max(lines.total(), old_lines(blob).total(), 1)
                if common >= _RENAMED:
                    scored.append((-common, blob not in same_name, -nearness(blob, task.blob), task.blob, blob))
    paired: set[Blob] = set()
    for *_, after, before in sorted(scored):
        if paired.isdisjoint((after, before)):
            paired.update((after, before))
            yield after, before


def _written(lines: list[str]) -> Counter[str]:
    return Counter(filter(None, squeeze(lines)))
