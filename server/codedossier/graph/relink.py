"""The two passes that bring the graph up to date. Both only read, and yield what the owner is to write."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

from msgspec import msgpack

from codedossier.graph.binding import link_file
from codedossier.graph.changes import Changes, file_fact, fingerprints, index_entries, index_fact, text_fact
from codedossier.graph.linker import Linker
from codedossier.languages import language_of
from codedossier.languages.links import decode_links
from codedossier.store import graph
from codedossier.store.database import snapshot
from codedossier.store.files import read_links
from codedossier.store.graph import DeclaredFile, LinkedFile, StaleFile, Survey

# Past this many objects, about 500 MB, linking goes on with empty caches.
_MAX_OBJECTS = 5_000_000
_FILES_BETWEEN_COUNTS = 20
_BATCH_SITES = 20_000


def survey(database: Path) -> Survey:
    """Finds what changed files declare now, and which other files that can affect."""
    with snapshot(database) as db:
        changes = Changes()
        removed = graph.removed_files(db)
        for file in removed:
            changes.add_path(file.path)
            changes.add(text_fact(file.path))
            _note_differences(db, file, DeclaredFile(file.id, file.path, file.generation), changes)
        declared = [_declare(db, file, changes) for file in graph.changed_files(db)]
        affected = [file for file, facts in graph.facts_by_file(db) if changes.affect(facts)] if changes else []
        return Survey([file.id for file in removed], declared, affected)


def _declare(db: Connection, file: StaleFile, changes: Changes) -> DeclaredFile:
    declared = DeclaredFile(file.id, file.path, file.generation)
    language = language_of(file.path)
    if file.fingerprints is None:
        changes.add_path(file.path)
    if language and language.rules and (packed := read_links(db, file.id)):
        links = decode_links(packed)
        declared.is_source = True
        declared.entries = index_entries(language.rules.family, links)
        with suppress(RecursionError):
            declared.fingerprints = msgpack.encode(fingerprints(links))
        if not declared.fingerprints:
            changes.add(file_fact(file.path))
    else:
        changes.add(text_fact(file.path))
    _note_differences(db, file, declared, changes)
    return declared


def _note_differences(db: Connection, before: StaleFile, after: DeclaredFile, changes: Changes) -> None:
    changes.add_declarations(before.path, before.fingerprints or b"", after.fingerprints)
    for key, _ in after.entries ^ graph.index_entries_of(db, before.id):
        changes.add(index_fact(key))


def link_pending(database: Path) -> Iterator[list[LinkedFile]]:
    with snapshot(database) as db, _collection_paused():
        linker = Linker(db)
        batch: list[LinkedFile] = []
        sites = 0
        for done, (file_id, path) in enumerate(graph.pending_files(db), 1):
            if not done % _FILES_BETWEEN_COUNTS and sys.getallocatedblocks() > _MAX_OBJECTS:
                linker = Linker(db)
                gc.collect()
            unit = linker.unit(path)
            batch.append(link_file(linker, file_id, unit) if unit else LinkedFile(file_id))
            sites += len(batch[-1].sites)
            if sites > _BATCH_SITES:
                yield batch
                batch, sites = [], 0
        yield batch


@contextmanager
def _collection_paused() -> Iterator[None]:
    """Nearly all that linking allocates stays in use, so the collector would search it again and again for nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
