"""An index as one file that fits any checkout of the same code: a zip of a manifest, the database and the vectors.

A snapshot may come from anywhere. Its members are read by their names alone, its database may hold nothing but
Dossier's own tables, and it has no say in which embedder is used.
"""

import re
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import msgspec
import numpy as np
from msgspec import Struct

from codedossier.indexing.builds import Builds
from codedossier.indexing.files.discovery import WorkTree
from codedossier.indexing.fingerprint import fingerprint_of_all, outdated_stages
from codedossier.indexing.scrubbing import doubt_vectors, has_present_masking
from codedossier.indexing.snapshot import IndexSnapshot
from codedossier.model import DossierError
from codedossier.store.arrays import distinct
from codedossier.store.database import (
    DATABASE_FILE,
    Damaged,
    copy_database,
    has_schema,
    index_schema,
    is_sound,
    snapshot,
)
from codedossier.store.files import all_files
from codedossier.store.upgrade import has_only_our_tables, scrub_for_export
from codedossier.store.vectors import VectorStore

# Every release reads the manifest and the vectors of each earlier format. The database may change freely.
FORMAT = 1
_MANIFEST, _PATHS, _VECTOR_KEYS, _VECTORS = "dossier-snapshot.json", "paths", "gists", "vectors"
_MAX_MANIFEST_BYTES = 100_000
_VECTORS_PER_BLOCK = 256
# An index is mostly packed already, and shrinks to a half or a third.
_MOST_INFLATION = 100
# Checkouts of one project have more of their paths in common than this, however far apart their branches are.
_LEAST_SHARED_PATHS = 0.25


class _Format(Struct):
    format: int
    release: str


class _Manifest(_Format):
    rules: str
    # Empty where it has no vectors.
    model: str


def _release_numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)[:3]]


def save_snapshot(index: IndexSnapshot, file: Path) -> None:
    db, symbol_table, vectors = index.db, index.symbol_table, index.vectors
    manifest = _Manifest(FORMAT, version("codedossier"), fingerprint_of_all(), vectors.store.model if vectors else "")
    # Beside its place, so that it gets there whole or not at all.
    with TemporaryDirectory(prefix=".dossier-", dir=file.parent) as scratch:
        database, draft = Path(scratch) / DATABASE_FILE, Path(scratch) / "snapshot"
        copy_database(db, database)
        scrub_for_export(database)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
            archive.writestr(_PATHS, "\0".join(each.path for each in all_files(db)))
            archive.write(database, DATABASE_FILE)
            if vectors:
                vector_keys, packed = vectors.store.exact.fetch(
                    distinct(np.concatenate([symbol_table.vector_keys, vectors.word_keys()]))
                )
                # Source first, as an index has them, so that a scan of the tests reads adjacent blocks.
                order = np.argsort(
                    np.isin(vector_keys, symbol_table.vector_keys[symbol_table.passages["is_test"]]), kind="stable"
                )
                archive.writestr(_VECTOR_KEYS, vector_keys[order].astype("<i8").tobytes(), ZIP_STORED)
                archive.writestr(_VECTORS, packed[order].tobytes(), ZIP_STORED)
        draft.replace(file)


@contextmanager
def _opened(file: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(file) as archive:
            yield archive
    except BadZipFile as error:
        cause = f"is damaged: {error}" if "not a zip" not in str(error) else "is no snapshot, or has been cut short"
        raise DossierError(f"{file} {cause}") from None
    # zipfile has no one error for a damaged archive.
    except (EOFError, KeyError, NotImplementedError, RuntimeError, ValueError, zlib.error) as error:
        raise DossierError(f"{file} is damaged: {error}") from None
    except OSError as error:
        raise DossierError(f"{file} could not be loaded: {error.strerror or error}") from None


def _read_manifest(archive: ZipFile) -> _Manifest:
    if _MANIFEST not in archive.namelist() or archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise DossierError(f"{archive.filename} is a zip file, but no snapshot of Dossier's")
    made_by, ours = msgspec.json.decode(text := archive.read(_MANIFEST), type=_Format), version("codedossier")
    if made_by.format > FORMAT or _release_numbers(made_by.release) > _release_numbers(ours):
        raise DossierError(f"{archive.filename} was made by Dossier {made_by.release!r}, and this is {ours}. Upgrade")
    return msgspec.json.decode(text, type=_Manifest)


def _check_fit(archive: ZipFile, root: Path, index_folder: Path) -> None:
    size, free = sum(member.file_size for member in archive.infolist()), shutil.disk_usage(index_folder).free
    if size > _MOST_INFLATION * Path(archive.filename or "").stat().st_size:
        raise DossierError(f"{archive.filename} is damaged: it would unpack to over {_MOST_INFLATION} times its size")
    if size > free:
        raise DossierError(f"{archive.filename} would unpack to {size:,} bytes, and {free:,} are free")
    theirs, ours = set(archive.read(_PATHS).decode().split("\0")), {each.path for each in WorkTree(root).scan().entries}
    if (shared := len(theirs & ours)) < _LEAST_SHARED_PATHS * min(len(theirs), len(ours)) or not shared:
        cause = f"{root} has {shared:,} of its {len(theirs):,} files"
        raise DossierError(f"{archive.filename} is a snapshot of another project: {cause}")


def _unpack_database(archive: ZipFile, target: Path) -> None:
    with archive.open(DATABASE_FILE) as packed, target.open("wb") as file:
        shutil.copyfileobj(packed, file)
    with suppress(Damaged, sqlite3.Error), snapshot(target) as db:
        is_ours = has_schema(target, index_schema()) and has_only_our_tables(db)
        if is_ours and not outdated_stages(db) and has_present_masking(db) and is_sound(target):
            return
    raise DossierError(f"{archive.filename} is damaged: its database is not one that Dossier wrote")


def _load_vectors(archive: ZipFile, store: VectorStore) -> None:
    vector_keys, vectors = (
        np.frombuffer(archive.read(_VECTOR_KEYS), "<i8"),
        np.frombuffer(archive.read(_VECTORS), np.int8),
    )
    for start in range(0, len(vector_keys), _VECTORS_PER_BLOCK):
        block = slice(start, start + _VECTORS_PER_BLOCK)
        store.save(vector_keys[block], vectors.reshape(len(vector_keys), -1)[block])


def load_snapshot(file: Path, builds: Builds) -> list[str]:
    """Starts a build from it. Returns notes on what could not be used."""
    # Where the model cannot be downloaded, the vectors stage says why.
    with suppress(DossierError):
        builds.embeddings.identified()
    chosen, notes = builds.embeddings.chosen, []
    with _opened(file) as archive:
        manifest = _read_manifest(archive)
        _check_fit(archive, builds.root, builds.folder)
        has_our_vectors = chosen and manifest.model in chosen.identity.keys

        def take_vectors() -> None:
            if chosen and has_our_vectors:
                _load_vectors(archive, chosen.store.exact)

        def seed(folder: Path) -> None:
            _unpack_database(archive, folder / DATABASE_FILE)
            take_vectors()

        if manifest.rules == fingerprint_of_all():
            builds.start(seed)
        else:
            take_vectors()
            if has_our_vectors:
                doubt_vectors(builds.embeddings.database, np.frombuffer(archive.read(_VECTOR_KEYS), "<i8"))
            notes.append(f"The snapshot is from Dossier {manifest.release}, whose rules differ. Only its vectors fit.")
    if chosen and not has_our_vectors:
        notes.append(f"The snapshot has no vectors of {builds.embeddings.choice.name}, so they are made here.")
    return notes
