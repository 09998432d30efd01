"""Chroma in the index's own folder, derived from the stored vectors.

It can survive a kill in a state that opens normally and answers wrongly. So a stamp vouches for the folder, and is
absent during every write.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from codedossier.model import DossierError
from codedossier.store import chroma
from codedossier.store.arrays import Keys, locate
from codedossier.store.best_vectors import BestVectors
from codedossier.store.vectors import Packed, Vectors
from codedossier.workers.child import Child
from codedossier.workers.watchdog import wait_limit

CHROMA_FOLDER = "chroma"
# Chroma takes 5,461 at most. Smaller batches let progress move and the owner close promptly.
_BATCH = 2000
# Deleting frees no disk, so it is built again when this many have been deleted, and half as many as it holds.
_DELETIONS_WORTH_A_REBUILD = 2000
_QUERY_SECONDS = 10
_PROBES = 50
# From this many on, it holds only the third of each vector that lies along their principal axes. That saves half its
# memory, disk and time. Its hits are scored again in full, and among 143,000 they still had 99% of the true first 70.
_MANY_VECTORS = 20_000
_SHORTENING = 3
_AXES_FILE = "axes.npy"


class _Stamp(Struct):
    model: str = ""
    state: str = ""
    deletions: int = 0
    # Of each file. None ever shrinks, and Chroma does not notice when one has.
    sizes: dict[str, int] = {}


def _principal_axes(sample: Vectors) -> Vectors:
    """A column for each. The mean stays in, since it is part of every cosine."""
    axes: Vectors = np.linalg.eigh(sample.T @ sample).eigenvectors
    return axes[:, -(len(axes) // _SHORTENING) :]


class EmbeddedChroma:
    trouble: str | None = None

    def __init__(self, index_folder: Path, store: BestVectors) -> None:
        self._folder = index_folder / CHROMA_FOLDER
        self._stamp_file = self._folder / "stamp"
        self._store = store
        self._child = Child("chroma")
        self._in_use = threading.Lock()
        # The keys that it holds, in order. None while it is not loaded.
        self._held: Keys | None = None
        self._axes: Vectors | None = None

    def close(self) -> None:
        self._child.close()

    def is_loaded(self) -> bool:
        return self._held is not None

    def reflects(self, state: str) -> bool:
        return self._read_stamp().state == state

    def lend(self, source: Keys, tests: Keys, report: Callable[[int, int], None]) -> Iterator[tuple[Keys, Packed]]:
        """It has nothing that the store lacks."""
        return iter(())

    def nearest(self, query: Vectors, limit: int) -> tuple[Keys, Keys] | None:
        """The nearest keys, and all that it holds. None while it is writing or not loaded."""
        if self._held is None or not len(self._held) or not self._in_use.acquire(timeout=0.02):
            return None
        try:
            if self._held is not None:
                return self._ask(query, limit), self._held
        except DossierError:
            self._unload()
        finally:
            self._in_use.release()
        return None

    def sync(self, source: Keys, tests: Keys, state: str, report: Callable[[int, int], None]) -> None:
        """Loads it, and has it hold exactly `source`. Tests would double its memory and disk, so a scan has them."""
        with self._in_use:
            try:
                self._sync(source, state, report)
            except DossierError:
                self._unload()
                if self._child.is_closed:
                    raise
                self._stamp_file.unlink(missing_ok=True)
                self._sync(source, state, report)

    def check(self) -> bool:
        """Whether it finds some vectors that it holds. If not, the next sync builds it again."""
        with self._in_use:
            if self._held is None or not len(self._held):
                return True
            vector_keys, packed = self._store.fetch(self._held[:: 1 + len(self._held) // _PROBES])
            with suppress(DossierError):
                answers = [self._ask(each, 100) for each in packed.astype(np.float32)]
                # Its search is approximate.
                if sum(vector_key in near for vector_key, near in zip(vector_keys, answers, strict=True)) >= 0.8 * len(
                    vector_keys
                ):
                    return True
            self._unload()
            self._stamp_file.unlink(missing_ok=True)
            return False

    def _ask(self, query: Vectors, limit: int) -> Keys:
        with wait_limit(self._child, _QUERY_SECONDS):
            return self._child.call(chroma.nearest, self._shortened(query), limit)

    def _shortened(self, vectors: Vectors) -> Vectors:
        return vectors if self._axes is None else vectors @ self._axes

    def _sizes(self) -> dict[str, int]:
        files = [*self._folder.glob("*.sqlite3"), *self._folder.glob(_AXES_FILE), *self._folder.glob("*/*")]
        return {file.relative_to(self._folder).as_posix(): file.stat().st_size for file in files}

    def _read_stamp(self) -> _Stamp:
        """An empty one, unless it vouches for the folder as it is."""
        try:
            stamp, sizes = msgspec.json.decode(self._stamp_file.read_bytes(), type=_Stamp), self._sizes()
        except (OSError, msgspec.DecodeError):
            return _Stamp()
        is_whole = all(sizes.get(file, -1) >= size for file, size in stamp.sizes.items())
        return stamp if is_whole and stamp.model == self._store.model else _Stamp()

    def _unload(self) -> None:
        self._held = None
        self._child.stop()

    def _load(self, wanted: Keys, is_trusted: bool) -> Keys:
        """Returns what it holds. One that is not trusted starts empty."""
        self._child.stop()
        held, file = self._child.call(chroma.open_embedded, self._folder, is_trusted), self._folder / _AXES_FILE
        if not is_trusted and len(wanted) >= _MANY_VECTORS:
            # Keys are hashes, so the first are a fair sample.
            np.save(file, _principal_axes(self._store.unit_vectors(wanted[:_MANY_VECTORS])))
        self._axes = np.load(file) if file.exists() else None
        return held

    def _sync(self, wanted: Keys, state: str, report: Callable[[int, int], None]) -> None:
        stamp = self._read_stamp()
        is_worn = stamp.deletions > max(_DELETIONS_WORTH_A_REBUILD, len(wanted) // 2)
        has_outgrown = len(wanted) >= _MANY_VECTORS and _AXES_FILE not in stamp.sizes
        if not stamp.model or is_worn or has_outgrown:
            stamp = _Stamp()
            self._unload()
        held, self._held = self._held, None
        if held is None:
            held = self._load(wanted, is_trusted=bool(stamp.model))
        extra, missing = held[~locate(wanted, held)[1]], wanted[~locate(held, wanted)[1]]
        if len(extra) or len(missing):
            self._stamp_file.unlink(missing_ok=True)
        for start in range(0, len(extra), _BATCH):
            self._child.call(chroma.delete, extra[start : start + _BATCH])
        for start in range(0, len(missing), _BATCH):
            report(start, len(missing))
            vector_keys, packed = self._store.fetch(missing[start : start + _BATCH])
            self._child.call(chroma.add, chroma.SOURCE, vector_keys, self._shortened(packed.astype(np.float32)))
        stamp = _Stamp(self._store.model, state, stamp.deletions + len(extra), self._sizes())
        self._stamp_file.write_bytes(msgspec.json.encode(stamp))
        self._held = wanted
