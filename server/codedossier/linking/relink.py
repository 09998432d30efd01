"""The two passes that bring the graph up to date. Both only read, and yield what the owner is to write."""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from codedossier.frameworks.wiring import facts_in_text, is_wired_text
from codedossier.ir.links import Links, decode_links
from codedossier.ir.wiring import encode_facts
from codedossier.languages import language_of
from codedossier.linking.binding import link_file
from codedossier.linking.changes import Changes, index_entries, text_dependency
from codedossier.linking.linker import Linker
from codedossier.store import graph
from codedossier.store.database import outside_snapshot, snapshot
from codedossier.store.files import read_links, read_text
from codedossier.store.graph import LinkedFile, LinkedRows, PendingFile, RelinkPlan, StaleFile
from codedossier.store.symbols import StoredSymbol, symbol_at, symbols_in_file
from codedossier.workers.memory import collection_put_off

# Past this many objects, about 400 MB, linking goes on with empty caches.
_MAX_OBJECTS = 4_500_000
_FILES_BETWEEN_COUNTS = 50
# Each batch is a transaction, which rewrites most pages of the index of edges.
_BATCH_SITES = 50_000
# A save waits for the batch of an update that is under way.
_BATCH_SITES_OF_AN_UPDATE = 8000


def plan_relinking(database: Path) -> RelinkPlan:
    """Finds what changed files declare now, and which other files that can affect."""
    found, changes = RelinkPlan([], [], [], [], []), Changes()
    # The namespaces and files in which each key came or went.
    moved: defaultdict[str, list[tuple[str, StaleFile]]] = defaultdict(list)
    with snapshot(database) as db:
        has_readers, has_other_files = graph.has_dependencies(db), False

        def compare(file: StaleFile, links: bytes) -> None:
            before, after = decoded(graph.superseded_links(db, file.id)), decoded(links)
            old, new = entries_of(file.path, before), entries_of(file.path, after)
            found.lost.extend((*entry, file.id) for entry in old - new)
            found.gained.extend((*entry, file.id) for entry in new - old)
            if has_readers:
                for key, namespace in old ^ new:
                    moved[key].append((namespace, file))
                changes.add_declarations(file.path, before, after)
                if not after or _is_manifest(file.path):
                    changes.add(text_dependency(file.path))

        for file in graph.removed_files(db):
            found.removed.append(file.id)
            changes.add_path(file.path)
            compare(file, b"")
        for file in graph.changed_files(db):
            links = read_links(db, file.id)
            found.changed.append((file.id, file.path, file.generation, bool(links) or is_wired_text(file.path)))
            has_other_files |= file.is_new or not links
            if file.is_new:
                changes.add_path(file.path)
            compare(file, links)
        for key, places in moved.items():
            lasting = graph.places_declaring(db, key) - {(namespace, file.id) for namespace, file in places}
            for namespace, file in places:
                changes.add_entry(key, namespace, file.path, lasting)
        if changes:
            found.affected.extend(changes.readers(graph.dependencies_by_file(db)))
    found.gained.sort()
    return found._replace(has_other_files=has_other_files or bool(found.removed))


def _is_manifest(path: str) -> bool:
    """One that is code too, as `setup.py` is."""
    language = language_of(path)
    return bool(language and path.rpartition("/")[2] in language.manifests)


def decoded(links: bytes) -> Links | None:
    return decode_links(links) if links else None


def entries_of(path: str, links: Links | None) -> set[tuple[str, str]]:
    language = language_of(path)
    return index_entries(language.rules, links) if links and language and language.rules else set()


def link_files(database: Path, files: list[PendingFile], is_update: bool) -> Iterator[list[LinkedRows]]:
    # Nothing that linking reads changes meanwhile.
    with snapshot(database) as db, outside_snapshot(db), collection_put_off():
        yield from _link_in_batches(db, files, _BATCH_SITES_OF_AN_UPDATE if is_update else _BATCH_SITES)


def _link_in_batches(db: Connection, files: list[PendingFile], batch_sites: int) -> Iterator[list[LinkedRows]]:
    linker = Linker(db)
    batch: list[LinkedRows] = []
    sites = 0
    for done, file in enumerate(files, 1):
        if not done % _FILES_BETWEEN_COUNTS and sys.getallocatedblocks() > _MAX_OBJECTS:
            linker = Linker(db)
            gc.collect()
        unit = linker.unit(file.path)
        linked = link_file(linker, file.id, unit) if unit else _link_stored_text(db, file)
        batch.append(graph.rows_of(linked))
        sites += len(linked.sites)
        if sites > batch_sites or done == len(files):
            yield batch
            batch, sites = [], 0


def _link_stored_text(db: Connection, file: PendingFile) -> LinkedFile:
    symbols = symbols_in_file(db, file.id) if is_wired_text(file.path) else []
    return link_text(file.id, file.path, read_text(db, file.id) if symbols else "", symbols)


def link_text(file_id: int, path: str, text: str, symbols: list[StoredSymbol]) -> LinkedFile:
    facts = facts_in_text(path, text, lambda line: (symbol_at(symbols, line) or symbols[0]).key) if symbols else []
    return LinkedFile(file_id, wiring=encode_facts(facts) if facts else b"")
