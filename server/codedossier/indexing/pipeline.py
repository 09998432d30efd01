"""Runs the stages in the background, each in its own thread, as far as somebody has asked for them."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from codedossier.indexing.stages.stage import Stage
from codedossier.model import Cancelled, DossierError, StageName

log = logging.getLogger(__name__)

State = Literal["pending", "running", "done", "failed"]
# Takes a stage and a way to report progress. Returns a note on what is missing from its result.
Work = Callable[[Stage, Callable[[int, int], None]], str | None]

_CANCEL_POLL_SECONDS = 0.05
_SELF_EXPLAINING = (DossierError, OSError, sqlite3.OperationalError)


class Closed(DossierError):
    def __init__(self) -> None:
        super().__init__("the index is closing")


@dataclass
class StageProgress:
    # Requests are numbered. These are the newest that wants this stage, and the newest that it has answered.
    wanted: int = 0
    answered: int = 0
    # Since when a request has waited for its present or next run, on the monotonic clock.
    awaited_since: float = 0.0
    is_running: bool = False
    # A stage that it needs, and that has published a part of its result since this one last started.
    publisher: StageName | None = None
    # Its present or last run was on such a part, and answers no request.
    is_early: bool = False
    done: int = 0
    total: int = 0
    note: str | None = None
    has_failed: bool = False

    @property
    def is_behind(self) -> bool:
        return self.answered < self.wanted

    @property
    def state(self) -> State:
        if self.is_running:
            return "running"
        if self.is_behind or not self.answered:
            return "pending"
        return "failed" if self.has_failed else "done"


OnChange = Callable[[StageName, StageProgress], None]


class Pipeline:
    def __init__(self, stages: Sequence[Stage], work: Work, on_change: OnChange) -> None:
        self._declared = {stage.name: stage for stage in stages}
        self.stages = {stage.name: StageProgress() for stage in stages}
        self.newest_request = 0
        self.requested_at = 0.0
        self.on_change = on_change
        self._changed = threading.Condition()
        self.is_closed = False
        self._threads = [
            threading.Thread(target=self._serve, args=(stage, work), name=stage, daemon=True) for stage in self.stages
        ]
        for thread in self._threads:
            thread.start()

    def request(self, stages: Iterable[StageName]) -> int:
        """Asks for the stages to reflect the workspace as it is now. Returns the number to wait for."""
        with self._changed:
            self.newest_request += 1
            self.requested_at = time.monotonic()
            for stage in {needed for asked in stages for needed in (asked, *self._declared[asked].needs)}:
                progress = self.stages[stage]
                if not progress.is_behind:
                    progress.awaited_since = self.requested_at
                progress.wanted = self.newest_request
            self._changed.notify_all()
            return self.newest_request

    def unanswered(self, stages: Iterable[StageName], request: int) -> list[StageName]:
        return [stage for stage in stages if self.stages[stage].answered < min(request, self.stages[stage].wanted)]

    def wait(self, stages: Collection[StageName], request: int, until: float, cancelled: threading.Event) -> None:
        """Returns when the stages have answered the request, or at `until` on the monotonic clock."""
        with self._changed:
            while self.unanswered(stages, request) and (left := until - time.monotonic()) > 0:
                if cancelled.is_set() or self.is_closed:
                    raise Closed if self.is_closed else Cancelled
                self._changed.wait(min(left, _CANCEL_POLL_SECONDS))

    def publish(self, stage: StageName) -> None:
        """From a long run that has written what matters most. The stages that wait for its end run once on that."""
        with self._changed:
            for name, declared in self._declared.items():
                if stage in declared.needs:
                    self.stages[name].publisher = stage
            self._changed.notify_all()

    def yield_to(self, stage: StageName) -> None:
        """Holds up a run for as long as people wait for the first run of another stage."""
        progress = self.stages[stage]
        with self._changed:
            self._changed.wait_for(lambda: self.is_closed or progress.answered or not progress.is_behind)
            if self.is_closed:
                raise Cancelled

    def stop(self) -> None:
        with self._changed:
            self.is_closed = True
            self._changed.notify_all()

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def _answerable(self, stage: StageName) -> int:
        """The newest request that a run starting now would answer, or 0 where it must not start."""
        declared = self._declared[stage]
        followed = [*declared.needs, *(other for other in declared.yields_to if not self.stages[other].answered)]
        behind = [self.stages[earlier].answered for earlier in followed if self.stages[earlier].is_behind]
        request = min([self.stages[stage].wanted, *behind])
        return request if request > self.stages[stage].answered else 0

    def _may_run_early(self, stage: StageName) -> bool:
        progress = self.stages[stage]
        others = (self.stages[name] for name in self._declared[stage].needs if name != progress.publisher)
        return bool(progress.publisher) and progress.is_behind and all(other.answered for other in others)

    def _serve(self, stage: StageName, work: Work) -> None:
        progress = self.stages[stage]

        def report(done: int, total: int) -> None:
            if self.is_closed:
                raise Cancelled
            progress.done, progress.total = done, total
            self._announce(stage)

        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.is_closed or self._answerable(stage) or self._may_run_early(stage))
                if self.is_closed:
                    return
                request = self._answerable(stage)
                progress.is_running, progress.done, progress.total = True, 0, 0
                progress.publisher, progress.is_early = None, not request
            try:
                note, has_failed = work(self._declared[stage], report), False
            except Exception as error:
                if self.is_closed:
                    return
                log.exception("The %s stage failed", stage)
                note, has_failed = str(error) if isinstance(error, _SELF_EXPLAINING) else repr(error), True
            with self._changed:
                progress.is_running = False
                if request:
                    progress.note, progress.has_failed = note, has_failed
                    progress.answered, progress.awaited_since = request, time.monotonic()
            self._announce(stage)
            with self._changed:
                self._changed.notify_all()

    def _announce(self, stage: StageName) -> None:
        try:
            self.on_change(stage, self.stages[stage])
        except Exception:
            log.exception("The progress of the %s stage could not be reported", stage)
