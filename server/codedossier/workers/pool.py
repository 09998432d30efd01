"""The processes of one stage: one that stays from run to run, and more for as long as there is work to share."""

import logging
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from codedossier.file_types import in_force
from codedossier.model import Interrupted
from codedossier.user_files import tuning
from codedossier.workers.child import Child

T = TypeVar("T")
R = TypeVar("R")

log = logging.getLogger(__name__)

_RETRIES = 4


def is_on_battery() -> bool:
    import psutil  # A command never asks.

    # A container may have no folder of power supplies.
    with suppress(OSError):
        battery = psutil.sensors_battery()
        return battery is not None and battery.power_plugged is False
    return False


class WorkerPool:
    def __init__(self, name: str = "worker", niceness: Callable[[], int] = lambda: 0) -> None:
        self._name, self._niceness = name, niceness
        self.main = Child(name, niceness)

    @property
    def spares_battery(self) -> bool:
        """Work that nobody waits for then keeps to one core."""
        return self._niceness() > 0 and is_on_battery()

    @property
    def size(self) -> int:
        """How many processes it may keep busy."""
        return 1 if self.spares_battery else tuning().workers

    def map(self, job: Callable[[Child, T], R], batches: Sequence[T], most: int | None = None) -> Iterator[R]:
        """In the order of the batches. It uses `most` processes, or else one for every two batches."""
        wanted = len(batches) // 2 if most is None else min(most, len(batches))
        extra = [Child(self._name, self._niceness) for _ in range(min(self.size, wanted) - 1)]
        idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        for worker in (self.main, *extra):
            idle.put(worker)

        def run(batch: T) -> R:
            worker = idle.get()
            try:
                return job(worker, batch)
            finally:
                idle.put(worker)

        threads = ThreadPoolExecutor(1 + len(extra), initializer=in_force.set, initargs=(in_force.get(),))
        try:
            yield from threads.map(run, batches)
        finally:
            for worker in extra:
                worker.close()
            threads.shutdown(cancel_futures=True)

    def run_all(self, job: Callable[[Child, T], object], batches: Sequence[T], most: int) -> None:
        for _ in self.map(job, batches, most):
            pass

    def retrying(self, work: Callable[[], R]) -> R:
        """For work that keeps what it has written, so that each attempt goes on from the one before."""
        for _ in range(_RETRIES):
            try:
                return work()
            except Interrupted as error:
                log.warning("The work of %s starts again: %s", self._name, error)
        return work()

    def close(self) -> None:
        self.main.close()
