"""Cutting the files of all repositories into batches, and putting first what people wait for."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from codedossier.history.commits.ancestry import Ancestry
from codedossier.history.planning import Task
from codedossier.history.repository import Repository
from codedossier.store.database import snapshot
from codedossier.store.history.traced import source_files, stored_file_histories
from codedossier.workers.batching import even_batches

# Bounds the memory of a walk, and the work that a crash loses.
_MAX_LINES_PER_BATCH = 320_000
# Fetching a version and stepping past it takes as long as comparing this many of its lines.
_LINES_PER_VERSION = 300


class Batch(NamedTuple):
    repository: Repository
    tasks: list[Task]
    cost: int


class _Estimate(NamedTuple):
    task: Task
    cost: int
    is_source: bool
    changed_at: int


def within_memory(tasks: list[Task]) -> list[list[Task]]:
    return even_batches(tasks, _MAX_LINES_PER_BATCH, lambda task: task.lines)


def in_order_of_need(work: list[tuple[Repository, list[Task]]], workers: int) -> list[Batch]:
    """Source by how lately it changed, then the rest, the dearest first so that the workers end together."""
    estimates = {each.task.file: each for repository, tasks in work for each in _estimates(repository, tasks)}

    def cost(task: Task) -> int:
        return estimates[task.file].cost

    # Each cut costs CPU, since both sides read the commits that they share. So one core is left to the vectors.
    most = sum(each.cost for each in estimates.values()) // max(workers - 1, 1) + 1

    def batches(is_source: bool) -> Iterator[Batch]:
        for repository, tasks in work:
            for part in within_memory([task for task in tasks if estimates[task.file].is_source == is_source]):
                yield from (Batch(repository, each, sum(map(cost, each))) for each in even_batches(part, most, cost))

    source = sorted(batches(True), key=lambda batch: -median(estimates[task.file].changed_at for task in batch.tasks))
    return source + sorted(batches(False), key=lambda batch: -batch.cost)


def _estimates(repository: Repository, tasks: list[Task]) -> list[_Estimate]:
    with snapshot(repository.database) as db:
        ancestry, source = Ancestry(db, repository.path), source_files(db, repository.path)
        stored = stored_file_histories(db, repository.path)

        def estimate(task: Task) -> _Estimate:
            versions = ancestry.count_versions(task.committed or task.blob, lambda by: (task.blob.path, by) in stored)
            changed_at = ancestry.node(task.origin).commit_time if task.origin else 0
            cost = max(versions, 1) * (task.lines + _LINES_PER_VERSION)
            return _Estimate(task, cost, task.file in source, changed_at)

        return list(map(estimate, tasks))
