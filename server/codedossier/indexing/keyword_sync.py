"""Keeps the two BM25 indexes in line with SQLite: the words of the code, and those of its commits' subjects."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from sqlite3 import Connection

from codedossier.indexing.extraction import across_workers
from codedossier.indexing.passages import searchable_words
from codedossier.indexing.stage import StageRun
from codedossier.store.database import get_meta, snapshot
from codedossier.store.files import File, all_files, files_by_id, files_changed_since, generation, read_text
from codedossier.store.history import files_revised_since, revision, symbol_histories
from codedossier.store.keywords import Entry, KeywordIndex
from codedossier.store.symbols import symbols_in_file
from codedossier.syntax.source import split_lines
from codedossier.syntax.words import split_words

_FILES_PER_BATCH = 200

Entries = Callable[[Connection, File], list[Entry]]


def _code_entries(db: Connection, file: File) -> list[Entry]:
    passages = list(searchable_words(file.path, symbols_in_file(db, file.id), split_lines(read_text(db, file.id))))
    entries = [Entry(key, file.id, " ".join(words)) for key, words in passages]
    if entries and file.role == "source":
        spelt = {word.lower() for word in set().union(*(words for _, words in passages))}
        worth_listing = (word for word in spelt if 3 <= len(word) <= 20 and word.isascii() and word.isalpha())
        entries[0] = entries[0]._replace(vocabulary=" ".join(worth_listing))
    return entries


@lru_cache(4096)
def _subject_words(subject: str) -> str:
    return " ".join(split_words(subject))


def _subject_entries(db: Connection, file: File) -> list[Entry]:
    entries = []
    for key, history in symbol_histories(db, [symbol.key for symbol in symbols_in_file(db, file.id)]):
        if words := " ".join(_subject_words(change.commit.subject) for change in history.changes if change.counted):
            entries.append(Entry(key, file.id, words))
    return entries


def _make_entries(database: Path, entries: Entries, file_ids: Sequence[int]) -> list[Entry]:
    with snapshot(database) as db:
        return [entry for file in files_by_id(db, file_ids).values() for entry in entries(db, file)]


def _sync(
    run: StageRun,
    keywords: KeywordIndex,
    entries: Entries,
    version: Callable[[Connection], int],
    changed_since: Callable[[Connection, int], Collection[int]],
) -> None:
    with run.database.read() as db:
        identity, current = get_meta(db, "identity"), version(db)
        stamped_identity, _, stamped = keywords.stamp.partition(" ")
        reflected = int(stamped) if stamped_identity == identity and stamped.isdigit() else -1
        if reflected == current:
            return
        stale = sorted(changed_since(db, reflected if reflected < current else -1))
        kept = {file.id for file in all_files(db)}.difference(stale) if 0 <= reflected < current else set()
    batches = [stale[start : start + _FILES_PER_BATCH] for start in range(0, len(stale), _FILES_PER_BATCH)]
    made = across_workers(
        run.child, lambda worker, batch: worker.call(_make_entries, run.database.path, entries, batch), batches
    )
    keywords.replace(kept, chain.from_iterable(made), f"{identity} {current}")


def sync_code(run: StageRun, keywords: KeywordIndex) -> None:
    _sync(run, keywords, _code_entries, generation, files_changed_since)


def sync_subjects(run: StageRun, keywords: KeywordIndex) -> None:
    _sync(run, keywords, _subject_entries, revision, files_revised_since)
