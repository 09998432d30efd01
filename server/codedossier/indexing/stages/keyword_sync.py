"""Keeps the two BM25 indexes in line with SQLite: the words of the code, and those of the commits' messages."""

import uuid
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from sqlite3 import Connection

from codedossier.indexing.stages.stage import StageRun
from codedossier.store.database import get_meta, set_meta, snapshot
from codedossier.store.files import File, all_file_ids, files_by_id, files_changed_since, generation, read_text
from codedossier.store.history.commit_search import log_state, message_groups, messages_in_group
from codedossier.store.keywords import Entry, to_terms
from codedossier.store.symbols import symbols_in_file
from codedossier.syntax.passages import searchable_words
from codedossier.syntax.source import split_lines
from codedossier.syntax.words import split_words
from codedossier.workers.batching import even_batches

_FILES_PER_BATCH = 200
_STAMP_KEY = "symbols.keywords.stamp"


def _entries_of_file(db: Connection, file: File) -> Iterator[Entry]:
    passages = list(searchable_words(file.path, symbols_in_file(db, file.id), split_lines(read_text(db, file.id))))
    spelt = set(map(str.lower, set().union(*(words for _, words in passages)))) if file.role == "source" else ()
    vocabulary = " ".join(word for word in spelt if 3 <= len(word) <= 20 and word.isascii() and word.isalpha())
    for number, (key, words) in enumerate(passages):
        yield Entry(key, file.id, " ".join(to_terms(words)), "" if number else vocabulary)


def _code_entries(database: Path, file_ids: Sequence[int]) -> list[Entry]:
    with snapshot(database) as db:
        return [entry for file in files_by_id(db, file_ids).values() for entry in _entries_of_file(db, file)]


def _message_entries(database: Path, group: int, number: int) -> list[Entry]:
    """The subject counts twice."""
    with snapshot(database) as db:
        return [
            Entry(commit, group, " ".join(to_terms(split_words(f"{subject} {subject} {body}"))))
            for commit, subject, body in messages_in_group(db, number)
        ]


def sync_code(run: StageRun) -> None:
    """A stamp is a generation and a random word, and holds only while SQLite has it too.

    SQLite may lose its last transactions in a crash, and then come to the same generation again with other content.
    """
    keywords = run.stores.keywords
    stamp = keywords.checked_stamp()
    with run.database.read() as db:
        current = generation(db)
        reflected = int(stamp.partition(" ")[0]) if stamp == get_meta(db, _STAMP_KEY) else -1
        if reflected == current:
            return
        stale = sorted(files_changed_since(db, reflected))
        kept = all_file_ids(db).difference(stale) if reflected >= 0 else set()
    batches = even_batches(stale, _FILES_PER_BATCH)
    made = run.workers.map(lambda worker, batch: worker.call(_code_entries, run.database.path, batch), batches)
    keywords.replace(kept, stale, chain.from_iterable(made), stamp := f"{current} {uuid.uuid4().hex}")
    with run.database.write() as db:
        set_meta(db, _STAMP_KEY, stamp)


def sync_messages(run: StageRun) -> None:
    messages = run.stores.messages
    with run.database.read() as db:
        if (state := log_state(db)) == messages.checked_stamp():
            return
        groups = message_groups(db)
    kept = messages.file_ids().intersection(groups)
    added = [group for group in groups if group not in kept]
    made = (run.workers.main.call(_message_entries, run.database.path, group, groups[group]) for group in added)
    messages.replace(kept, added, chain.from_iterable(made), state)
