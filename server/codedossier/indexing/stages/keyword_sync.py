"""Keeps the two BM25 indexes in line with SQLite: the words of the code, and those of the commits' messages."""

import uuid
from collections.abc import Iterable, Mapping
from itertools import chain, starmap
from typing import NamedTuple

from codedossier.indexing.stages.keyword_entries import message_entries, pack_stored_entries, unpack_entries
from codedossier.indexing.stages.stage import StageRun
from codedossier.store.database import get_meta, set_meta
from codedossier.store.files import all_file_ids, files_changed_since, generation
from codedossier.store.history.commit_search import log_state, message_groups
from codedossier.workers.batching import even_batches

_FILES_PER_BATCH = 200
_STAMP_KEY = "symbols.keywords.stamp"


class _Backlog(NamedTuple):
    generation: int
    # The ids of the files whose entries are missing or outdated, and of those whose entries hold.
    stale: list[int]
    kept: set[int]


def _backlog(run: StageRun) -> _Backlog | None:
    """A stamp is a generation and a random word, and holds only while SQLite has it too.

    SQLite may lose its last transactions in a crash, and then come to the same generation again with other content.
    """
    stamp = run.stores.keywords.checked_stamp()
    with run.database.read() as db:
        current = generation(db)
        reflected = int(stamp.partition(" ")[0]) if stamp == get_meta(db, _STAMP_KEY) else -1
        if reflected == current:
            return None
        stale = sorted(files_changed_since(db, reflected))
        return _Backlog(current, stale, all_file_ids(db).difference(stale) if reflected >= 0 else set())


def _catch_up(run: StageRun, backlog: _Backlog, packed: Iterable[tuple[int, bytes]]) -> None:
    stamp = f"{backlog.generation} {uuid.uuid4().hex}"
    run.stores.keywords.replace(
        backlog.kept, backlog.stale, chain.from_iterable(starmap(unpack_entries, packed)), stamp
    )
    with run.database.write() as db:
        set_meta(db, _STAMP_KEY, stamp)


def add_written(run: StageRun, packed: Mapping[int, bytes]) -> None:
    """Takes the entries that extraction made, by file. An index that lacks more than these is left to `sync_code`."""
    if (backlog := _backlog(run)) and packed.keys() == set(backlog.stale):
        _catch_up(run, backlog, packed.items())


def sync_code(run: StageRun) -> None:
    """Makes from the stored text whatever is missing, as after a crash or damage."""
    if backlog := _backlog(run):
        batches, database = even_batches(backlog.stale, _FILES_PER_BATCH), run.database.path
        made = run.workers.map(lambda worker, batch: worker.call(pack_stored_entries, database, batch), batches)
        _catch_up(run, backlog, chain.from_iterable(made))


def sync_messages(run: StageRun) -> None:
    messages = run.stores.messages
    with run.database.read() as db:
        if (state := log_state(db)) == messages.checked_stamp():
            return
        groups = message_groups(db)
    kept = messages.file_ids().intersection(groups)
    added = [group for group in groups if group not in kept]
    made = (run.workers.main.call(message_entries, run.database.path, group, groups[group]) for group in added)
    messages.replace(kept, added, chain.from_iterable(made), state)
