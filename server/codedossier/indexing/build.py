"""One build of an index: its stores, and the pipeline and the workers that fill them. Only the owner has one."""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from codedossier.indexing.fingerprint import outdated_stages, stamp_fingerprints
from codedossier.indexing.inputs import Inputs
from codedossier.indexing.outcomes import Outcome, present_basis, read_outcome, save_outcome
from codedossier.indexing.pipeline import OnChange, Pipeline
from codedossier.indexing.scrubbing import stamp_masking
from codedossier.indexing.stages.catalog import STAGES
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.indexing.stores import Stores
from codedossier.model import DossierError, StageName
from codedossier.store.database import Damaged
from codedossier.store.file_types import file_types_of
from codedossier.vectors.embeddings import Embeddings
from codedossier.workers.memory import give_back_freed_memory
from codedossier.workers.pool import WorkerPool


class Duties(NamedTuple):
    """What is wanted of a build at one moment."""

    # None where it is not to embed, as while a newer build does that for both.
    embeddings: Embeddings | None = None
    is_serving: bool = False
    # Nobody waits for it.
    is_background: bool = False


class Build:
    def __init__(
        self, folder: Path, inputs: Inputs, on_change: OnChange, duties: Callable[[], Duties] = Duties
    ) -> None:
        self.folder, self.inputs, self.stores = folder, inputs, Stores(folder)
        # The store that a stage found damaged.
        self.damaged: Path | None = None
        with self.stores.database.write() as db:
            stamp_fingerprints(db)
            stamp_masking(db)
            self._has_other_rules = bool(outdated_stages(db))
            self._finished = {stage.name for stage in STAGES if read_outcome(db, stage.name).basis}
        self.was_finished = len(self._finished) == len(STAGES)
        self._duties = duties
        self._workers = {stage.name: WorkerPool(stage.name, partial(self._niceness, stage)) for stage in STAGES}
        self.pipeline = Pipeline(STAGES, self._run, on_change)

    @property
    def is_outdated(self) -> bool:
        return self._has_other_rules or self.inputs.was_read_otherwise

    @property
    def has_symbols(self) -> bool:
        """Whether it has been through every file at least once."""
        return "symbols" in self._finished

    def request(self, stages: Iterable[StageName], changed: Collection[str] | None = None) -> int:
        """Asks for the stages to catch up. `changed` has all the paths that they lack, where that is known."""
        self.inputs.note_changed(changed)
        return self.pipeline.request(stages)

    def close(self) -> None:
        self.pipeline.stop()
        for workers in self._workers.values():
            workers.close()
        self.pipeline.join()
        self.stores.close()

    def _niceness(self, stage: Stage) -> int:
        return stage.niceness if self._duties().is_background else 0

    def _run(self, stage: Stage, report: Callable[[int, int], None]) -> str | None:
        inputs, database, workers = self.inputs, self.stores.database, self._workers[stage.name]
        started_at, (embeddings, is_serving, _) = time.monotonic(), self._duties()
        run = StageRun(
            inputs,
            self.stores,
            workers,
            report,
            inputs.settings,
            inputs.open_files(),
            embeddings,
            is_serving,
            publish=partial(self.pipeline.publish, stage.name),
            yield_to=self.pipeline.yield_to,
        )
        try:
            with database.read() as db:
                basis = present_basis(db)
            with file_types_of(database):
                note = workers.retrying(partial(stage.update, run))
            if self.pipeline.stages[stage.name].is_early:
                workers.main.stop()
                return note
            save_outcome(database, stage.name, Outcome(basis, note))
        except Damaged as damage:
            self.damaged = damage.path
            raise
        except DossierError as error:
            if stage.remembers_failure and not self.pipeline.is_closed:
                with suppress(sqlite3.Error):
                    save_outcome(database, stage.name, Outcome(basis, str(error), has_failed=True))
            raise
        self._finished.add(stage.name)
        self._tend_workers(stage, time.monotonic() - started_at)
        return note

    def _tend_workers(self, ended: Stage, seconds: float) -> None:
        if seconds > ended.long_run_seconds:
            self._workers[ended.name].main.stop()
            self.stores.database.empty_cache()
            give_back_freed_memory()
        for stage in STAGES if ended is STAGES[-1] and self._duties().is_serving else ():
            if stage.warm_up:
                self._workers[stage.name].main.warm_up(stage.warm_up)
