"""The process that holds an index's lock. It does all the writing, and answers for everybody."""

import logging
import math
import sqlite3
import threading
import time
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codedossier.host.messages import Ask, Event, Listener, OwnerGone, Refresh, Request
from codedossier.host.relay import RelayServer
from codedossier.indexing.discovery import WorkTree
from codedossier.indexing.index import Index
from codedossier.indexing.pipeline import StageProgress
from codedossier.model import STAGES, Cancelled, DossierError, Stage
from codedossier.operations.catalog import find_operation
from codedossier.operations.declaration import Answer, Context
from codedossier.ranking.presets import check_names
from codedossier.store.files import generation

if TYPE_CHECKING:
    from codedossier.host.watcher import Watcher

log = logging.getLogger(__name__)

COMMAND_PATIENCE_SECONDS = 30
SERVER_PATIENCE_SECONDS = 2
# For a finished index to open, or for saved files. It only runs out when half the workspace has changed.
CATCH_UP_SECONDS = 10
_SQL_STEPS_PER_CANCEL_CHECK = 500_000


class Owner:
    def __init__(self, root: Path, folder: Path, listener: Listener) -> None:
        self._listener = listener
        self._is_closing = False
        self._generation = 0
        self._opened_at = time.monotonic()
        self._watcher: Watcher | None = None
        self._watching = threading.Lock()
        self._index = Index(root, folder, WorkTree(root), check_names, self._announce)
        self._relay = RelayServer(folder, self)

    def handle(self, request: Request, cancelled: threading.Event) -> dict[str, Any]:
        if isinstance(request, Refresh):
            self._serve()
            return {}
        try:
            return self._answer(request, cancelled).model_dump(mode="json", by_alias=True)
        except Exception as error:
            if self._is_closing:
                raise OwnerGone from None
            if cancelled.is_set():
                raise Cancelled from None
            if isinstance(error, DossierError):
                raise
            log.exception("%s failed", request.operation)
            where = self._index.folder / "dossier.log"
            raise DossierError(f"{request.operation} failed with {error!r}. The details are in {where}") from None

    def close(self) -> None:
        self._is_closing = True
        self._relay.close()
        with self._watching:
            if self._watcher:
                self._watcher.close()
        self._index.close()

    def _serve(self) -> None:
        """From the first server on, every stage is kept up to date."""
        from codedossier.host.watcher import Watcher  # A command alone has no use for it.

        self._index.is_serving = True
        self._index.pipeline.request(STAGES)
        with self._watching:
            if not self._watcher and not self._is_closing:
                self._watcher = Watcher(self._index.root, lambda: self._index.pipeline.request(STAGES))

    def _answer(self, ask: Ask, cancelled: threading.Event) -> Answer:
        operation, pipeline = find_operation(ask.operation), self._index.pipeline
        asked = operation.parse(ask.arguments)
        needs = {*operation.needs, *asked.needs()}
        drawn_on = [stage for stage in STAGES if stage in needs or stage in operation.uses]
        wait = self._wait_as_command if ask.is_command else self._wait_as_server
        pending = pipeline.unanswered(drawn_on, wait(needs, drawn_on, cancelled))
        with self._index.database.read() as db:
            db.set_progress_handler(cancelled.is_set, _SQL_STEPS_PER_CANCEL_CHECK)
            try:
                answer = operation.run(Context(self._index, db, cancelled), asked)
            except DossierError as error:
                if troubles := self._troubles(needs, pending):
                    error.args = ("\n".join([str(error), *troubles]),)
                raise
        answer.pending = pending
        answer.notes += self._troubles(drawn_on, ())
        if operation.name == "status" and self._watcher and self._watcher.trouble:
            answer.notes.append(self._watcher.trouble)
        if self._index.settings_problem:
            answer.notes.append(self._index.settings_problem)
        return answer

    def _troubles(self, stages: Collection[Stage], pending: Collection[Stage]) -> list[str]:
        progress = self._index.pipeline.stages
        failed = [f"The {stage} stage failed: {progress[stage].note}" for stage in stages if progress[stage].has_failed]
        return failed + [f"The {stage} stage is still being indexed." for stage in stages if stage in pending]

    def _wait_as_command(self, needs: set[Stage], drawn_on: list[Stage], cancelled: threading.Event) -> int:
        pipeline = self._index.pipeline
        request = pipeline.request(drawn_on)
        pipeline.wait(needs - {"vectors"}, request, math.inf, cancelled)
        pipeline.wait(drawn_on, request, time.monotonic() + COMMAND_PATIENCE_SECONDS, cancelled)
        return request

    def _wait_as_server(self, needs: set[Stage], drawn_on: list[Stage], cancelled: threading.Event) -> int:
        pipeline, arrived_at = self._index.pipeline, time.monotonic()
        request, requested_at = pipeline.newest_request, pipeline.requested_at
        if self._index.was_finished:
            pipeline.wait(drawn_on, 1, self._opened_at + CATCH_UP_SECONDS, cancelled)
        landed = [stage for stage in needs & {"symbols", "graph"} if pipeline.stages[stage].answered]
        pipeline.wait(landed, request, requested_at + CATCH_UP_SECONDS, cancelled)
        pipeline.wait(needs, request, arrived_at + SERVER_PATIENCE_SECONDS, cancelled)
        # Counted from the change, not from this request, or every search would be slow while a long stage runs.
        pipeline.wait(drawn_on, request, requested_at + SERVER_PATIENCE_SECONDS, cancelled)
        return request

    def _announce(self, stage: Stage, progress: StageProgress) -> None:
        if stage == "symbols" and not progress.is_running:
            try:
                with self._index.database.read() as db:
                    self._generation = generation(db)
            except sqlite3.Error:
                log.exception("The generation could not be read")
        event = Event(stage, progress.done, progress.total, not progress.is_running, self._generation)
        self._listener(event)
        self._relay.broadcast(event)
