"""Has the model replace the estimates of source's vectors, while nobody needs the machine."""

import logging
import threading
import time

import psutil

from codedossier.indexing.builds import Builds
from codedossier.indexing.stages.embedding_jobs import Job, embed_in_child, estimated_source, in_order_of_need
from codedossier.vectors.vector_index import VectorIndex
from codedossier.workers.child import Child
from codedossier.workers.pool import is_on_battery

log = logging.getLogger(__name__)

# Since the last request.
_QUIET_SECONDS = 30.0
# Of all cores together.
_MOST_BUSY_PERCENT = 25
_SECONDS_AFTER_FAILURE = 600
# The estimates go after each round, and the next round's vectors take their disk.
_TEXTS_PER_ROUND = 20_000


class IdleWork:
    def __init__(self, builds: Builds) -> None:
        self._builds = builds
        self._asked_at = time.monotonic()
        self._child = Child("idle", lambda: 19)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def note_request(self) -> None:
        self._asked_at = time.monotonic()

    def close(self) -> None:
        self._closed.set()
        self._child.close()
        self._thread.join()

    def _may_go_on(self) -> bool:
        return time.monotonic() > self._asked_at + _QUIET_SECONDS and not is_on_battery()

    def _run(self) -> None:
        psutil.cpu_percent()  # Each later call tells of the time since the one before.
        while not self._closed.wait(_QUIET_SECONDS):
            builds, vectors = self._builds, self._builds.embeddings.chosen
            is_idle = psutil.cpu_percent() <= _MOST_BUSY_PERCENT and builds.answering is builds.newest
            try:
                while is_idle and vectors and vectors.pending() and self._may_go_on():
                    self._replace_some(vectors)
            except Exception as error:
                if not self._closed.is_set():
                    log.warning("The model could not replace estimates: %r", error)
                self._closed.wait(_SECONDS_AFTER_FAILURE)
            self._child.stop()

    def _replace_some(self, vectors: VectorIndex) -> None:
        stores = self._builds.answering.stores
        with stores.database.read() as db:
            symbol_table = stores.symbol_table(db)
        waiting = in_order_of_need(estimated_source(vectors.store, symbol_table.passages))
        job = Job(stores.database.path, waiting[:_TEXTS_PER_ROUND])
        for made in self._child.stream(embed_in_child, vectors.choice, 1, job):
            vectors.store.exact.save(made.vector_keys, made.packed)
            if not self._may_go_on():
                break
        with self._builds.embeddings.updating:
            vectors.store.drop_replaced_estimates()
            vectors.set_pending(len(estimated_source(vectors.store, symbol_table.passages)))
