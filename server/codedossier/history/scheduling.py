"""Cutting the files of all repositories into batches, and putting first what people wait for."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from codedossier.history.commits.ancestry import Ancestry
from codedossier.history.planning import Task
from codedossier.history.repository import Repository
from codedossier.languages import language_of
from codedossier.store.database import snapshot
from codedossier.store.history.traced import file_roles, stored_file_histories
from codedossier.workers.batching import even_batches

# Bounds the memory of a walk.
_MAX_LINES_PER_BATCH = 200_000
# Bounds how long an opened file waits, and how long one worker goes on alone at the end.
_MOST_SECONDS_PER_BATCH = 30
# Each cut may cost 2 s of CPU, since both sides read the commits that they share.
_LEAST_SECONDS_TO_SHARE = 10
# What a version takes, and each of its lines. Text that is not parsed takes a share of that.
_MICROSECONDS_PER_VERSION = 700
_MICROSECONDS_PER_LINE = 0.5
_SHARE_FOR_TEXT = 0.2


class Batch(NamedTuple):
    repository: Repository
    tasks: list[Task]
    # An estimate.
    seconds: float
    is_source: bool


class _Estimate(NamedTuple):
    task: Task
    microseconds: int
    # With it goes all other code that is no test, since source is ranked among that.
    is_source: bool
    changed_at: int


def within_memory(tasks: list[Task]) -> list[list[Task]]:
    return even_batches(tasks, _MAX_LINES_PER_BATCH, lambda task: task.lines)


def in_order_of_need(work: list[tuple[Repository, list[Task]]], workers: int) -> list[Batch]:
    """Source by how lately it changed, then the rest, the dearest first so that the workers end together."""
    estimates = {each.task.file: each for repository, tasks in work for each in _estimates(repository, tasks)}

    def cost(task: Task) -> int:
        return estimates[task.file].microseconds

    def batches(is_source: bool) -> Iterator[Batch]:
        total = sum(each.microseconds for each in estimates.values() if each.is_source == is_source)
        most = min(max(total / workers, _LEAST_SECONDS_TO_SHARE * 1e6), _MOST_SECONDS_PER_BATCH * 1e6)
        for repository, tasks in work:
            wanted = [task for task in tasks if estimates[task.file].is_source == is_source]
            for part in even_batches(wanted, int(most) + 1, cost):
                for each in within_memory(part):
                    yield Batch(repository, each, sum(map(cost, each)) / 1e6, is_source)

    source = sorted(batches(True), key=lambda batch: -median(estimates[task.file].changed_at for task in batch.tasks))
    return source + sorted(batches(False), key=lambda batch: -batch.seconds)


def _estimates(repository: Repository, tasks: list[Task]) -> list[_Estimate]:
    with snapshot(repository.database) as db:
        ancestry, roles = Ancestry(db, repository.path), file_roles(db, repository.path)
        stored = stored_file_histories(db, repository.path)

        def estimate(task: Task) -> _Estimate:
            versions = ancestry.count_versions(task.committed or task.blob, lambda by: (task.blob.path, by) in stored)
            changed_at = ancestry.node(task.origin).commit_time if task.origin else 0
            is_code, role = bool(language_of(task.blob.path)), roles.get(task.file)
            cost = max(versions, 1) * (_MICROSECONDS_PER_VERSION + task.lines * _MICROSECONDS_PER_LINE)
            is_source = role == "source" or (is_code and role != "test")
            return _Estimate(task, round(cost if is_code else cost * _SHARE_FOR_TEXT), is_source, changed_at)

        return list(map(estimate, tasks))
