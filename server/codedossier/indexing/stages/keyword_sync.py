"""Keeps the two BM25 indexes in line with SQLite: the words of the code, and those of its commits' subjects."""

import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from codedossier.indexing.stages.stage import StageRun
from codedossier.store.database import get_meta, set_meta, snapshot
from codedossier.store.files import all_file_ids, files_by_id, files_changed_since, generation, read_text
from codedossier.store.history.arrays import read_history_arrays
from codedossier.store.history.commits import commit_subjects
from codedossier.store.history.reading import files_revised_since, revision
from codedossier.store.keywords import Entry, KeywordIndex, to_terms
from codedossier.store.symbols import keys_in_files, symbols_in_file
from codedossier.syntax.passages import searchable_words
from codedossier.syntax.source import split_lines
from codedossier.syntax.words import split_words
from codedossier.workers.batching import even_batches

_FILES_PER_BATCH = 200

Entries = Callable[[Connection, Sequence[int]], Iterator[Entry]]


def _code_entries(db: Connection, file_ids: Sequence[int]) -> Iterator[Entry]:
    for file in files_by_id(db, file_ids).values():
        lines = split_lines(read_text(db, file.id))
        passages = list(searchable_words(file.path, symbols_in_file(db, file.id), lines))
        spelt = set(map(str.lower, set().union(*(words for _, words in passages)))) if file.role == "source" else ()
        vocabulary = " ".join(word for word in spelt if 3 <= len(word) <= 20 and word.isascii() and word.isalpha())
        for number, (key, words) in enumerate(passages):
            yield Entry(key, file.id, " ".join(to_terms(words)), "" if number else vocabulary)


def _subject_entries(db: Connection, file_ids: Sequence[int]) -> Iterator[Entry]:
    histories = read_history_arrays(db, file_ids, keys_in_files(db, file_ids))
    counted = histories.counted.where(histories.symbols[histories.counted.history] != 0)
    rows = commit_subjects(db, set(counted.commit.tolist()))
    terms = {commit: " ".join(to_terms(split_words(subject))) for commit, subject in rows}
    texts, bounds = list(map(terms.__getitem__, counted.commit.tolist())), np.arange(len(histories.symbols) + 1)
    ranges = pairwise(np.searchsorted(counted.history, bounds).tolist())
    for key, file, (start, end) in zip(histories.symbols.tolist(), histories.files.tolist(), ranges, strict=True):
        if text := " ".join(texts[start:end]):
            yield Entry(key, file, text)


def _make_entries(database: Path, entries: Entries, file_ids: Sequence[int]) -> list[Entry]:
    with snapshot(database) as db:
        return list(entries(db, file_ids))


def _sync(
    run: StageRun,
    keywords: KeywordIndex,
    stamp_key: str,
    entries: Entries,
    version: Callable[[Connection], int],
    changed_since: Callable[[Connection, int], Collection[int]],
) -> None:
    """A stamp is a version and a random word, and holds only while SQLite has it too.

    SQLite may lose its last transactions in a crash, and then come to the same version again with other content.
    """
    stamp = keywords.checked_stamp()
    with run.database.read() as db:
        current = version(db)
        reflected = int(stamp.partition(" ")[0]) if stamp == get_meta(db, stamp_key) else -1
        if reflected == current:
            return
        stale = sorted(changed_since(db, reflected))
        kept = all_file_ids(db).difference(stale) if reflected >= 0 else set()
    batches = even_batches(stale, _FILES_PER_BATCH)
    made = run.workers.map(lambda worker, batch: worker.call(_make_entries, run.database.path, entries, batch), batches)
    keywords.replace(kept, stale, chain.from_iterable(made), stamp := f"{current} {uuid.uuid4().hex}")
    with run.database.write() as db:
        set_meta(db, stamp_key, stamp)


def sync_code(run: StageRun) -> None:
    _sync(run, run.stores.keywords, "symbols.keywords.stamp", _code_entries, generation, files_changed_since)


def sync_subjects(run: StageRun) -> None:
    _sync(run, run.stores.subjects, "history.subjects.stamp", _subject_entries, revision, files_revised_since)
