"""Keeps the BM25 index in line with SQLite."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from codedossier.indexing.extraction import across_workers
from codedossier.indexing.passages import code_fields
from codedossier.indexing.stage import StageRun
from codedossier.store.database import get_meta, snapshot
from codedossier.store.files import File, all_files, generation, read_text
from codedossier.store.keywords import Entry, KeywordIndex
from codedossier.store.symbols import symbols_in_file
from codedossier.syntax.source import split_lines

_FILES_PER_BATCH = 100


def _code_entries(database: Path, files: Sequence[File]) -> list[Entry]:
    entries = []
    with snapshot(database) as db:
        for file in files:
            symbols = symbols_in_file(db, file.id)
            fields = code_fields(file.path, symbols, split_lines(read_text(db, file.id)))
            entries += [(symbol.key, file.id, words) for symbol, words in zip(symbols, fields, strict=True)]
    return entries


def _stamped_generation(keywords: KeywordIndex, identity: str) -> int:
    """0 where the index was derived from another database, or from none."""
    stamped_identity, _, number = keywords.stamp.partition(" ")
    return int(number) if stamped_identity == identity and number.isdigit() else 0


def sync_code(run: StageRun, keywords: KeywordIndex) -> None:
    with run.database.read() as db:
        identity, current = get_meta(db, "identity"), generation(db)
        reflected = _stamped_generation(keywords, identity)
        if reflected == current:
            return
        files = all_files(db)
    kept = {file.id for file in files if file.generation <= reflected < current}
    stale = [file for file in files if file.id not in kept]
    batches = [stale[start : start + _FILES_PER_BATCH] for start in range(0, len(stale), _FILES_PER_BATCH)]
    entries = across_workers(
        run.child, lambda worker, batch: worker.call(_code_entries, run.database.path, batch), batches
    )
    keywords.replace(kept, chain.from_iterable(entries), f"{identity} {current}")
