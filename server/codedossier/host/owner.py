"""The process that holds an index's lock. It does all the writing, and answers for everybody."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codedossier.embedding.choice import choose_embedder
from codedossier.host import wait_policy
from codedossier.host.location import LOCK_FILE, LOG_FILE, ROOT_FILE, index_folder
from codedossier.host.messages import Ask, Event, Listener, OwnerGone, Refresh, Request
from codedossier.host.relay import RelayServer
from codedossier.indexing.build import Build
from codedossier.indexing.builds import Builds, build_folders
from codedossier.indexing.pipeline import Closed, StageProgress
from codedossier.indexing.seeds import copy_first_finished, sibling_roots
from codedossier.indexing.snapshot import take_snapshot
from codedossier.model import STAGE_NAMES, Cancelled, DossierError, NotFound, StageName, UsageError
from codedossier.operations.admin.context import AdminContext
from codedossier.operations.answers.blind_spots import blind_spots
from codedossier.operations.answers.declaration import Answer, Context
from codedossier.operations.catalog import PUBLIC_NAMES, find_operation
from codedossier.ranking.presets import check_names
from codedossier.store.database import Damaged
from codedossier.store.files import generation
from codedossier.workers.memory import give_back_freed_memory, limit_heaps

if TYPE_CHECKING:
    from codedossier.host.idle import IdleWork
    from codedossier.host.watcher import Watcher

log = logging.getLogger(__name__)

_SQL_STEPS_PER_CANCEL_CHECK = 500_000
# A request starts over when damage is mended under it, or its build is replaced. A failing disk must not keep it going.
_ATTEMPTS = 6
# A longer request may have freed tens of megabytes, which the allocator would keep.
_HEAVY_REQUEST_CPU_SECONDS = 0.1


def _copy_a_siblings_build(root: Path, target: Path) -> None:
    copy_first_finished(
        (build for other in sibling_roots(root) for build in build_folders(index_folder(other))), target
    )


def _failures(build: Build, stages: Collection[StageName]) -> list[str]:
    progress = build.pipeline.stages.items()
    return [f"The {stage} stage failed: {each.note}" for stage, each in progress if stage in stages and each.has_failed]


class Owner:
    def __init__(self, root: Path, folder: Path, listener: Listener) -> None:
        limit_heaps(1)
        self._listener = listener
        self._is_closing = False
        self._generation = 0
        self._opened_at = time.monotonic()
        self._watcher: Watcher | None = None
        self._idle_work: IdleWork | None = None
        self._closing = threading.Lock()
        self._lock_file = folder / LOCK_FILE
        self._lock_inode = self._lock_file.stat().st_ino
        # Its time tells when the index was last used. With a full disk, answering matters more.
        with suppress(OSError):
            (folder / ROOT_FILE).write_bytes(os.fsencode(root))
        seed = partial(_copy_a_siblings_build, root)
        self._builds = Builds(root, folder, check_names, self._announce, self._holds_lock, seed)
        self._relay = RelayServer(folder, self)

    def handle(self, request: Request, cancelled: threading.Event) -> dict[str, Any]:
        if self.is_gone():
            raise OwnerGone
        if self._idle_work:
            self._idle_work.note_request()
        if isinstance(request, Refresh):
            self._serve(request.changed)
            return {}
        started_at = time.thread_time()
        try:
            with self._builds.in_foreground() if request.is_command else nullcontext():
                return self._answer_from_a_sound_build(request, cancelled).model_dump(mode="json", by_alias=True)
        except Exception as error:
            if self.is_gone():
                raise OwnerGone from None
            if cancelled.is_set():
                raise Cancelled from None
            if isinstance(error, DossierError):
                raise
            log.exception("%s failed", request.operation)
            where = self._builds.folder / LOG_FILE
            raise DossierError(f"{request.operation} failed with {error!r}. The details are in {where}") from None
        finally:
            if time.thread_time() - started_at > _HEAVY_REQUEST_CPU_SECONDS:
                give_back_freed_memory()

    def is_gone(self) -> bool:
        return self._is_closing or not self._holds_lock()

    def stay_reachable(self) -> None:
        with self._closing:
            if not self.is_gone():
                self._relay.stay_reachable()

    def close(self) -> None:
        self._is_closing = True
        with self._closing:
            self._relay.close()
            if self._watcher:
                self._watcher.close()
            if self._idle_work:
                self._idle_work.close()
        self._builds.close()

    def _holds_lock(self) -> bool:
        """Once a cleaner has emptied the cache folder, another process can take a new lock of the same name."""
        with suppress(OSError):
            return self._lock_file.stat().st_ino == self._lock_inode
        return False

    def _serve(self, changed: list[str] | None) -> None:
        """From the first server on, every stage is kept up to date."""
        # A command alone has no use for these.
        from codedossier.host.idle import IdleWork
        from codedossier.host.watcher import Watcher

        self._builds.serve()
        self._builds.refresh(changed)
        with self._closing:
            if not self._watcher and not self._is_closing:
                self._watcher, self._idle_work = Watcher(self._builds), IdleWork(self._builds)

    def _answer_from_a_sound_build(self, ask: Ask, cancelled: threading.Event) -> Answer:
        builds, damaged, steps_taken = self._builds, None, dict[str, Any]()
        for _ in range(_ATTEMPTS):
            builds.settle(damaged)
            changes, build, damaged = builds.changes, builds.answering, None
            try:
                return self._answer(ask, cancelled, steps_taken)
            except Damaged as damage:
                damaged = damage.path if changes == builds.changes else None
            except Exception as error:
                if not (isinstance(error, Closed) or build.pipeline.is_closed):
                    raise
        raise DossierError(
            f"the index in {builds.folder} keeps being damaged or replaced. `dossier doctor` may say why"
        )

    def _answer(self, ask: Ask, cancelled: threading.Event, steps_taken: dict[str, Any]) -> Answer:
        operation = find_operation(ask.operation)
        asked = operation.parse(ask.arguments)
        needs = {*operation.needs, *asked.needs()}
        drawn_on = [stage for stage in STAGE_NAMES if stage in needs or stage in operation.uses]
        if path := asked.open_file():
            self._builds.note_open(path)
        if ask.is_command:
            build, pending = wait_policy.wait_as_command(self._builds, needs, drawn_on, cancelled)
        else:
            build, pending = wait_policy.wait_as_server(
                self._builds, needs, drawn_on, self._opened_at, cancelled, operation.needs_dependants
            )
        with take_snapshot(build, self._builds.embeddings.answering) as index:
            db, context = index.db, Context(index, cancelled)
            if operation.context is AdminContext:
                context = AdminContext(index, cancelled, self._builds, steps_taken)
            db.set_progress_handler(cancelled.is_set, _SQL_STEPS_PER_CANCEL_CHECK)
            try:
                answer = operation.run(context, asked)
            except DossierError as error:
                more = [f"The {stage} stage is still being indexed." for stage in pending if stage in needs]
                if operation.name in PUBLIC_NAMES and not isinstance(error, UsageError):
                    more += blind_spots(db, operation, is_empty=isinstance(error, NotFound))
                error.args = ("\n".join([str(error), *_failures(build, needs), *more]),)
                raise
            # An editor would repeat them in every hover, so its own requests get none.
            if operation.name in PUBLIC_NAMES:
                answer.notes += blind_spots(db, operation, answer.is_empty())
        answer.pending = pending
        for sentence in _failures(build, ["symbols", *drawn_on] if drawn_on else ()):
            answer.note_failure(sentence)
        answer.notes += self._setting_notes(ask, build)
        return answer

    def _setting_notes(self, ask: Ask, build: Build) -> Iterator[str]:
        if build.inputs.settings_problem:
            yield build.inputs.settings_problem
        if build.is_outdated and (ask.is_command or ask.operation in PUBLIC_NAMES):
            yield "This is from the index as other rules or settings made it. `dossier index` finishes its rebuild."
        if choose_embedder(choice := self._builds.embeddings.choice, ask.embedding_settings) != choice:
            yield f"Another process has this index open with the embedder {choice.name}. Close it to change that."

    def _announce(self, stage: StageName, progress: StageProgress) -> None:
        if stage == "symbols" and not progress.is_running:
            with suppress(Damaged, sqlite3.Error), self._builds.answering.stores.database.read() as db:
                self._generation = generation(db)
        stages = self._builds.answering.pipeline.stages
        is_settled = not any(each.is_behind for name, each in stages.items() if name != "vectors")
        event = Event(stage, progress.done, progress.total, not progress.is_running, self._generation, is_settled)
        self._listener(event)
        self._relay.broadcast(event)
