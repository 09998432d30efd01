"""The first stage: files and their symbols. A file is written whole or not at all, and an ordinary change at once."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from hashlib import sha1
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.file_types import globs
from codedossier.indexing.files.discovery import Entry, Tree, unreadable
from codedossier.indexing.stages import extraction, keyword_sync
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.settings import SETTINGS_FILE
from codedossier.store import writing
from codedossier.store.database import set_meta
from codedossier.store.file_types import file_types_of, save_scripts
from codedossier.store.files import generation, read_gaps, repository_heads, save_gaps
from codedossier.store.writing import Extracted, Version
from codedossier.workers.batching import even_batches, open_first
from codedossier.workers.child import Child

_FILES_PER_BATCH = 24
# Bounds the work that a crash loses, the size of SQLite's log, and how long the other stages wait to write.
_BATCHES_PER_TRANSACTION = 80
# In a change of more files than this, the open ones are written before the rest is read.
_MANY_FILES = 200


class _Read(NamedTuple):
    path: str
    version: Version
    # Rows, a reason to skip the file, or None where the stored rows still hold.
    outcome: Extracted | str | None


def _read_batch(
    tree: Tree, known: Mapping[str, Version], encoding: str, worker: Child, entries: Sequence[Entry]
) -> list[_Read]:
    reads, changed = [], []
    for entry in entries:
        try:
            data = tree.read(entry)
        except OSError as error:
            reads.append(_Read(entry.path, Version(entry.repository, "", ""), unreadable(error)))
            continue
        blob = sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
        version, stored = Version(entry.repository, entry.stamp, blob), known.get(entry.path)
        if stored and stored._replace(stamp=entry.stamp) == version:
            reads.append(_Read(entry.path, version, None))
        else:
            changed.append((entry.path, version, data))
    outcomes = extraction.extract_all(worker, [(path, data) for path, _, data in changed], encoding)
    return reads + [_Read(path, version, found) for (path, version, _), found in zip(changed, outcomes, strict=True)]


def _read_all(run: StageRun, entries: list[Entry]) -> Iterator[list[_Read]]:
    """In groups that are each to be written at once. The last may be empty."""
    first, rest = open_first(entries, lambda entry: entry.path in run.open_files, len(entries) > _MANY_FILES)
    batches = [first, *even_batches(rest, _FILES_PER_BATCH)]
    with run.database.read() as db:
        stored = writing.stored_versions(db, (entry.path for entry in entries))
    read_batch = partial(_read_batch, run.inputs.tree, stored, run.settings.encoding)
    group: list[_Read] = []
    done, has_changed = 0, False
    for number, reads in enumerate(run.workers.map(read_batch, batches)):
        group += reads
        if number % _BATCHES_PER_TRANSACTION == 0 and len(entries) > _MANY_FILES:
            yield group
            group = []
        done += len(reads)
        if has_changed := has_changed or _changes_files(reads, ()):
            run.report(done, len(entries))
    yield group


def _changes_files(reads: Sequence[_Read], gone: Collection[str]) -> bool:
    return bool(gone) or any(isinstance(read.outcome, Extracted) for read in reads)


def _save(db: Connection, reads: Sequence[_Read], gone: Collection[str]) -> dict[int, bytes]:
    """Returns the packed entries of the files that it wrote, by their ids."""
    next_generation, entries = generation(db) + 1, {}
    writing.remove_files(db, gone)
    for path, version, outcome in reads:
        if isinstance(outcome, Extracted):
            entries[writing.save_file(db, path, version, next_generation, outcome)] = outcome.packed_entries
        elif outcome is None:
            writing.restamp_file(db, path, version.stamp)
    if _changes_files(reads, gone):
        scripts = {path: outcome.script for path, _, outcome in reads if isinstance(outcome, Extracted)}
        save_scripts(db, dict.fromkeys(gone, "") | scripts)
        set_meta(db, "generation", next_generation)
    return entries


def _excluded_part(exclude: tuple[str, ...], path: str) -> str:
    """The outermost folder that is left out, or else the file. Empty for one that is not left out."""
    if not globs(exclude).match_file(path):
        return ""
    folders = (path[: at + 1] for at, letter in enumerate(path) if letter == "/")
    return next((each.rstrip("/") for each in folders if globs(exclude).match_file(each)), path)


def update_files(
    run: StageRun,
    changed: Collection[str] | None = None,
    on_written: Callable[[Mapping[int, bytes]], None] = lambda entries: None,
) -> bool:
    """Returns whether a file or a head has changed. `on_written` gets the packed entries of each transaction."""
    listing = run.inputs.tree.scan(changed)
    with run.database.read() as db:
        stored, stored_skips, heads = writing.stored_stamps(db), writing.stored_skips(db), repository_heads(db)
        gaps = read_gaps(db)
    skips = {path: ("", reason) for path, reason in listing.skipped.items()}
    to_read, gone = [], set(stored)
    for entry in listing.entries:
        if run.settings.exclude and (part := _excluded_part(run.settings.exclude, entry.path)):
            skips[part] = "", f"excluded in {SETTINGS_FILE}"
            continue
        if entry.stamp and (skip := stored_skips.get(entry.path)) and skip[0] == entry.stamp:
            skips[entry.path] = skip
            continue
        gone.discard(entry.path)
        if not entry.stamp or stored.get(entry.path) != (entry.repository, entry.stamp):
            to_read.append(entry)

    has_changed = listing.heads != heads
    for reads in _read_all(run, to_read):
        refused = {path: (version.stamp, outcome) for path, version, outcome in reads if isinstance(outcome, str)}
        skips |= refused
        gone.update(path for path in refused if path in stored)
        if reads or gone:
            changes_files = _changes_files(reads, gone)
            with run.inputs.files_lock.held_first() if changes_files else nullcontext(), run.database.write() as db:
                entries = _save(db, reads, gone)
            on_written(entries)
            has_changed |= changes_files
            gone.clear()
    if (skips, listing.heads, listing.gaps) != (stored_skips, heads, gaps):
        with run.database.write() as db:
            writing.save_skips(db, skips)
            writing.save_heads(db, listing.heads)
            save_gaps(db, listing.gaps)
    return has_changed


def _update(run: StageRun) -> None:
    run = replace(run, settings=run.inputs.reload_settings(run.database))
    changed, told_at = run.inputs.take_changed()
    with file_types_of(run.database):
        if update_files(run, changed, partial(keyword_sync.add_written, run)):
            run.inputs.changed_at = told_at
    keyword_sync.sync_code(run)


STAGE = Stage(
    name="symbols",
    update=_update,
    schema="files.sql",
    rules=(
        *(
            "/model.py",
            "/file_types.py",
            "/ir/links.py",
            "/languages/**",
            "!/languages/**/*rules.py",
            "!/languages/*/prelude.*",
        ),
        *("/syntax/**", "!/syntax/behaviour.py", "!/languages/*/types.scm"),
        *("/store/schema/files.sql", "/store/packing.py", "/store/writing.py", "/store/keywords.py"),
        *("/indexing/stages/symbols_stage.py", "/indexing/stages/extraction.py", "/indexing/stages/keyword_*.py"),
    ),
    libraries=("tree-sitter-language-pack", "inflection"),
    niceness=3,
    warm_up=extraction.__name__,
)
