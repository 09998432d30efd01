"""Tells the editor how indexing is going."""

import asyncio
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from codedossier.frontends.activities import ACTIVITIES
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.host.messages import Event
from codedossier.model import StageName

_SECONDS_BETWEEN_REPORTS = 0.2
# A save is dealt with before anybody could read a notice of it.
_SMALLEST_JOB_SHOWN = 2


@dataclass
class _Job:
    latest: Event
    changed: asyncio.Event = field(default_factory=asyncio.Event)


class ProgressReporter:
    def __init__(self, server: DossierServer) -> None:
        self._server = server
        self._jobs: dict[tuple[Path, StageName], _Job] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._told_at = 0.0
        self._updating: set[Path] = set()
        self._generations: dict[Path, int] = {}

    def update(self, root: Path, event: Event) -> None:
        if self._server.plugin:
            self._tell_activity(root, event)
            self._tell_plugin(root, event)
        window = self._server.client_capabilities.window
        # VS Code's extension has a status bar item of its own.
        can_show = window and window.work_done_progress and self._server.plugin != "vscode"
        if job := self._jobs.get((root, event.stage)):
            job.latest = event
            job.changed.set()
        elif event.total >= _SMALLEST_JOB_SHOWN and can_show:
            job = self._jobs[root, event.stage] = _Job(event)
            task = asyncio.create_task(self._show(job))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        if event.has_ended:
            self._jobs.pop((root, event.stage), None)

    def _tell_activity(self, root: Path, event: Event) -> None:
        """An update lasts through the pauses between its stages. A look that finds no change is none."""
        has_work = (event.total and event.stage != "vectors") or self._generations.get(root) != event.generation
        self._generations[root] = event.generation
        # One stage's ending may be heard after that of the stage which followed it, so no ending of theirs starts one.
        starts = has_work and (not event.has_ended or event.stage == "symbols")
        is_updating = not event.is_settled and bool(starts or root in self._updating)
        if is_updating != (root in self._updating):
            self._updating ^= {root}
            self._server.protocol.notify("dossier/activity", {"root": str(root), "isUpdating": is_updating})

    def _tell_plugin(self, root: Path, event: Event) -> None:
        if event.has_ended or (event.total and time.monotonic() - self._told_at > _SECONDS_BETWEEN_REPORTS):
            self._told_at = 0.0 if event.has_ended else time.monotonic()
            stage = {"root": str(root), "stage": event.stage, "activity": ACTIVITIES[event.stage]}
            counts = {"done": event.done, "total": event.total, "hasEnded": event.has_ended}
            self._server.protocol.notify("dossier/progress", stage | counts)

    async def _show(self, job: _Job) -> None:
        progress, token = self._server.work_done_progress, uuid.uuid4().hex
        try:
            await progress.create_async(token)
        except JsonRpcException:
            return
        activity = ACTIVITIES[job.latest.stage]
        progress.begin(token, types.WorkDoneProgressBegin(title="Dossier", message=activity, percentage=0))
        reported_at = 0.0
        while not (event := job.latest).has_ended:
            if event.total and time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                reported_at = time.monotonic()
                message = f"{activity}: {event.done:,} of {event.total:,}"
                percentage = min(100 * event.done // event.total, 100)
                progress.report(token, types.WorkDoneProgressReport(message=message, percentage=percentage))
            await job.changed.wait()
            job.changed.clear()
        progress.end(token, types.WorkDoneProgressEnd())
