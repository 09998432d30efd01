"""A team's Chroma server, in the embedded one's place. It is sent hashes and vectors, and nothing is ever deleted.

The index keeps its own copy of the vectors that it uses, so whatever goes wrong here costs only time.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar
from urllib.parse import urlsplit

import numpy as np

from codedossier.model import DossierError, UsageError, text_key
from codedossier.store import chroma
from codedossier.store.arrays import Keys, as_keys, locate
from codedossier.store.vectors import Packed, Vectors, VectorStore
from codedossier.workers.child import Child
from codedossier.workers.watchdog import Overrun, wait_limit

P = ParamSpec("P")
T = TypeVar("T")

# Chroma's own service takes and gives 300 records at most.
_BATCH = 300
# Its client would wait for ever.
_REQUEST_SECONDS, _QUERY_SECONDS = 20, 3
# A server that let a request time out is left alone this long, or every edit would wait for it.
_REST_SECONDS = 120


def named_server() -> chroma.Server | None:
    """From the user's environment, where a repository cannot put it."""

    def setting(name: str, default: str = "") -> str:
        return os.environ.get(f"DOSSIER_CHROMA_{name}", "").strip() or default

    if not (url := setting("URL")):
        return None
    if not url.startswith(("http://", "https://")):
        raise UsageError("DOSSIER_CHROMA_URL should start with https:// or http://")
    tenant, database = setting("TENANT", "default_tenant"), setting("DATABASE", "default_database")
    return chroma.Server(url, setting("TOKEN"), tenant, database, setting("COLLECTION", "dossier"))


def _batches(source: Keys, tests: Keys, report: Callable[[int, int], None]) -> Iterator[tuple[str, Keys]]:
    for part, vector_keys in ((chroma.SOURCE, source), (chroma.TESTS, tests)):
        for start in range(0, len(vector_keys), _BATCH):
            report(start, len(vector_keys))
            yield part, vector_keys[start : start + _BATCH]


class _Failed(Exception):
    """`trouble` says why."""


class SharedChroma:
    def __init__(self, index_folder: Path, store: VectorStore, server: chroma.Server) -> None:
        # Why the server was last done without.
        self.trouble: str | None = None
        self._store = store
        self._server = server
        # A key of the server's collections, then the keys that they were last seen to hold.
        self._record_file = index_folder / "shared-gists"
        self._child = Child("chroma")
        self._in_use = threading.RLock()
        self._collections: int | None = None
        self._rests_until = 0.0
        self._held = as_keys(())
        self._state = ""

    def close(self) -> None:
        self._child.close()

    def is_loaded(self) -> bool:
        return self._collections is not None

    def reflects(self, state: str) -> bool:
        return self._state == state and not self.trouble

    def nearest(self, query: Vectors, limit: int) -> tuple[Keys, Keys] | None:
        """The nearest keys of this checkout, and all that were looked among. None leaves it to an exact scan."""
        if not self.is_loaded() or not len(self._held) or not self._in_use.acquire(timeout=0.02):
            return None
        try:
            near = self._ask(_QUERY_SECONDS, chroma.nearest, query, min(limit, _BATCH))
        except _Failed:
            return None
        finally:
            self._in_use.release()
        ours = near[locate(self._held, near)[1]]
        # Other branches and projects may have taken most of the places.
        return (ours, self._held) if 2 * len(ours) > len(near) else None

    def lend(self, source: Keys, tests: Keys, report: Callable[[int, int], None]) -> Iterator[tuple[Keys, Packed]]:
        """Those that somebody has embedded already."""
        with suppress(_Failed):
            for part, batch in _batches(source, tests, report):
                if found := self._ask(_REQUEST_SECONDS, chroma.fetch, part, batch):
                    yield found

    def sync(self, source: Keys, tests: Keys, state: str, report: Callable[[int, int], None]) -> None:
        """Sends those that the server lacks."""
        with suppress(_Failed):
            collections = self._connect()
            record = np.fromfile(self._record_file, np.int64) if self._record_file.exists() else as_keys(())
            seen = record[1:] if record[:1].tolist() == [collections] else as_keys(())
            unseen = [vector_keys[~locate(seen, vector_keys)[1]] for vector_keys in (source, tests)]
            for part, batch in _batches(unseen[0], unseen[1], report):
                if len(missing := np.setdiff1d(batch, self._ask(_REQUEST_SECONDS, chroma.held, part, batch))):
                    self._ask(_REQUEST_SECONDS, chroma.add, part, *self._store.fetch(missing))
            np.concatenate([[collections], np.sort(np.concatenate([source, tests]))]).tofile(self._record_file)
            self._held, self._state = source, state

    def check(self) -> bool:
        """Has the next sync ask the server about every key. There is nothing of this machine's to be damaged."""
        self._record_file.unlink(missing_ok=True)
        self._state = ""
        return True

    def _connect(self) -> int:
        with self._in_use:
            if self._collections is None:
                opened = self._call(_REQUEST_SECONDS, chroma.open_shared, self._server, text_key(self._store.model))
                self._collections, self.trouble = text_key(opened), None
            return self._collections

    def _ask(self, seconds: float, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._in_use:
            self._connect()
            return self._call(seconds, function, *args, **kwargs)

    def _call(self, seconds: float, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if time.monotonic() < self._rests_until:
            raise _Failed
        try:
            with wait_limit(self._child, seconds):
                return self._child.call(function, *args, **kwargs)
        except DossierError as error:
            cause = str(error).replace(self._server.token, "***") if self._server.token else str(error)
            if isinstance(error, Overrun):
                self._rests_until = time.monotonic() + _REST_SECONDS
            # An address may hold a password.
            host = urlsplit(self._server.url).netloc.rpartition("@")[2]
            self.trouble = f"The Chroma server at {host} is not being used: {' '.join(cause.split())[:300]}"
            self._collections = None
            raise _Failed from None
