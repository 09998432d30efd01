"""The files that one run of the history stage has to trace, and its workers' way through them."""

import threading
from collections.abc import Callable, Iterable

from codedossier.history.planning import Plan, Task
from codedossier.history.repository import Repository
from codedossier.history.scheduling import Batch, in_order_of_need, within_memory
from codedossier.history.tracing import trace_committed, trace_uncommitted
from codedossier.indexing.stages.parser_guard import call_with_parser, stream_with_parser
from codedossier.indexing.stages.stage import StageRun
from codedossier.store.history.rows import Traced
from codedossier.store.history.writing import save_traced
from codedossier.workers.child import Child

# Of the progress that is reported. Reading the log is the first fifth.
_STEPS = 1000
# A larger run is put in the order of need.
_LONG_RUN_LINES = 10_000
# Each may hold 200 MB, and its git processes 150 MB more.
_MAX_WORKERS = 4
# With less than this left to do after the source, signals are not worth computing twice.
_LEAST_SECONDS_TO_PUBLISH = 20
# After a longer batch a worker holds much memory, which it would never give back.
_LONG_BATCH_SECONDS = 5
# This is the work that a kill loses.
_SECONDS_BETWEEN_SAVES = 4

_IsWanted = Callable[[Repository, Task], bool]


class Backlog:
    def __init__(self, run: StageRun) -> None:
        self._run = run
        self._plans: list[tuple[Repository, Plan]] = []
        # The files that need no further trace of the head's version, and of their own.
        self._committed_taken: set[int] = set()
        self._uncommitted_taken: set[int] = set()
        self._lock = threading.Lock()

    def add(self, repository: Repository, plan: Plan) -> None:
        self._plans.append((repository, plan))

    def trace_open_files(self, worker: Child) -> None:
        """Editors go on opening files during a long run, so this is called again and again."""
        paths = self._run.open_files | self._run.inputs.open_files()

        def is_open(repository: Repository, task: Task) -> bool:
            return repository.workspace_path(task.blob.path) in paths

        if paths:
            for repository, plan in self._plans:
                tasks = [task for task in plan.committed if is_open(repository, task)]
                self._trace_committed(worker, repository, self._take(tasks, self._committed_taken))
            self._trace_uncommitted(worker, is_open)

    def trace_all(self) -> None:
        run, work = self._run, [(repository, self._untraced(plan.committed)) for repository, plan in self._plans]
        if sum(task.lines for _, tasks in work for task in tasks) > _LONG_RUN_LINES:
            workers = min(run.workers.size, _MAX_WORKERS)
            self._trace_batches(run.workers.main.call(in_order_of_need, work, workers), workers)
        else:
            self._trace_batches([Batch(repository, tasks, 1, True) for repository, tasks in work if tasks], 1)
        self._trace_uncommitted(run.workers.main, lambda repository, task: True)

    def _trace_batches(self, batches: list[Batch], workers: int) -> None:
        total = sum(batch.seconds for batch in batches)
        # How much of its time each batch has behind it, and the batches of source that have not ended.
        done, source = [0.0] * len(batches), {number for number, batch in enumerate(batches) if batch.is_source}
        later = [batch for batch in batches if not batch.is_source]

        def trace(worker: Child, number: int) -> None:
            def report(share: float) -> None:
                done[number] = share * batch.seconds
                self._run.report(_STEPS // 5 + int(_STEPS * 4 / 5 * sum(done) / total), _STEPS)

            batch = batches[number]
            self.trace_open_files(worker)
            report(0)
            self._trace_committed(worker, batch.repository, self._untraced(batch.tasks), report)
            done[number] = batch.seconds
            if batch.seconds > _LONG_BATCH_SECONDS:
                worker.stop()
            with self._lock:
                self._committed_taken.update(task.file for task in batch.tasks)
                ends_source = source == {number}
                source.discard(number)
            if ends_source and sum(batch.seconds for batch in later) >= _LEAST_SECONDS_TO_PUBLISH:
                later_files = {task.file for batch in later for task in batch.tasks}
                self._trace_uncommitted(worker, lambda repository, task: task.file not in later_files)
                self._run.publish()

        self._run.workers.run_all(trace, range(len(batches)), workers)

    def _untraced(self, tasks: list[Task]) -> list[Task]:
        return [task for task in tasks if task.file not in self._committed_taken]

    def _take(self, tasks: Iterable[Task], taken: set[int]) -> list[Task]:
        """Those that no other worker has."""
        with self._lock:
            free = [task for task in tasks if task.file not in taken]
            taken.update(task.file for task in free)
        return free

    def _trace_committed(
        self, worker: Child, repository: Repository, tasks: list[Task], report: Callable[[float], None] | None = None
    ) -> None:
        if tasks:
            for share, traced in stream_with_parser(worker, trace_committed, repository, tasks, _SECONDS_BETWEEN_SAVES):
                self._save(repository, traced)
                if report:
                    report(share)

    def _trace_uncommitted(self, worker: Child, is_wanted: _IsWanted) -> None:
        for repository, plan in self._plans:
            wanted = (task for task in plan.uncommitted if is_wanted(repository, task))
            for tasks in within_memory(self._take(wanted, self._uncommitted_taken)):
                traced = call_with_parser(
                    worker, trace_uncommitted, repository, tasks, plan.changes, plan.changed_files
                )
                self._save(repository, traced)

    def _save(self, repository: Repository, traced: Traced) -> None:
        with self._run.database.write() as db:
            save_traced(db, repository.path, traced)
