"""The first stage: files and their symbols. It is one transaction, so a crash leaves the last index whole."""

from collections.abc import Mapping, Sequence
from functools import partial
from hashlib import sha1
from typing import NamedTuple

from codedossier.indexing.child import Child
from codedossier.indexing.discovery import Entry, Tree, unreadable
from codedossier.indexing.extraction import across_workers, extract_all
from codedossier.indexing.stage import StageRun
from codedossier.store import writing
from codedossier.store.database import set_meta
from codedossier.store.files import generation, repository_heads
from codedossier.store.writing import Extracted, Version

_FILES_PER_BATCH = 24


class _Read(NamedTuple):
    path: str
    version: Version
    # Rows, a reason to skip the file, or None where the stored rows still hold.
    outcome: Extracted | str | None


def _read_batch(
    tree: Tree, trusted: Mapping[str, Version], encoding: str, worker: Child, entries: Sequence[Entry]
) -> list[_Read]:
    reads, changed = [], []
    for entry in entries:
        try:
            data = tree.read(entry)
        except OSError as error:
            reads.append(_Read(entry.path, Version(entry.repository, "", ""), unreadable(error)))
            continue
        blob = sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
        version, stored = Version(entry.repository, entry.stamp, blob), trusted.get(entry.path)
        if stored and stored._replace(stamp=entry.stamp) == version:
            reads.append(_Read(entry.path, version, None))
        else:
            changed.append((entry.path, version, data))
    outcomes = extract_all(worker, [(path, data) for path, _, data in changed], encoding)
    return reads + [_Read(path, version, found) for (path, version, _), found in zip(changed, outcomes, strict=True)]


def update(run: StageRun, tree: Tree) -> None:
    listing = tree.scan()
    with run.database.write() as db:
        stored, stored_skips = writing.stored_versions(db), writing.stored_skips(db)
        trusted, trusted_skips = ({}, {}) if run.rebuild else (stored, stored_skips)
        skips = {path: ("", reason) for path, reason in listing.skipped.items()}
        to_read = []
        for entry in listing.entries:
            if entry.stamp and (skip := trusted_skips.get(entry.path)) and skip[0] == entry.stamp:
                skips[entry.path] = skip
            elif not entry.stamp or trusted.get(entry.path, ())[:2] != (entry.repository, entry.stamp):
                to_read.append(entry)

        next_generation, done, has_changed = generation(db) + 1, 0, False
        batches = [to_read[start : start + _FILES_PER_BATCH] for start in range(0, len(to_read), _FILES_PER_BATCH)]
        for reads in across_workers(run.child, partial(_read_batch, tree, trusted, run.settings.encoding), batches):
            for path, version, outcome in reads:
                if outcome is None:
                    writing.restamp_file(db, path, version.stamp)
                elif isinstance(outcome, str):
                    skips[path] = (version.stamp, outcome)
                else:
                    writing.save_file(db, path, version, next_generation, outcome)
                    has_changed = True
            done += len(reads)
            if has_changed:
                run.report(done, len(to_read))

        gone = stored.keys() - ({entry.path for entry in listing.entries} - skips.keys())
        writing.remove_files(db, gone)
        if has_changed or gone:
            set_meta(db, "generation", next_generation)
        if skips != stored_skips:
            writing.save_skips(db, skips)
        if listing.heads != repository_heads(db):
            writing.save_heads(db, listing.heads)
