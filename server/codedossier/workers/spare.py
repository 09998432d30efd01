"""A child process that requests borrow in turn. A new one takes most of a second to import what a job needs."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from codedossier.workers.child import Child

# Long enough to last from one save to the next.
_IDLE_SECONDS = 600
# After a longer job it holds much memory, which it would never give back.
_LONG_JOB_SECONDS = 5


class Spare:
    def __init__(self) -> None:
        self._idle: tuple[Child, threading.Timer] | None = None
        self._changing = threading.Lock()
        self._is_closed = False

    @contextmanager
    def borrow(self) -> Iterator[Child]:
        """A request that finds it taken gets a new one."""
        with self._changing:
            idle, self._idle = self._idle, None
        if idle:
            idle[1].cancel()
        child, started_at = idle[0] if idle else Child(), time.monotonic()
        try:
            yield child
        finally:
            if time.monotonic() - started_at > _LONG_JOB_SECONDS:
                child.stop()
            self._give_back(child)

    def close(self) -> None:
        self._is_closed = True
        self._drop()

    def _give_back(self, child: Child) -> None:
        with self._changing:
            if child.pid and not self._idle and not self._is_closed:
                timer = threading.Timer(_IDLE_SECONDS, self._drop)
                timer.daemon, self._idle = True, (child, timer)
                timer.start()
                return
        child.close()

    def _drop(self) -> None:
        with self._changing:
            idle, self._idle = self._idle, None
        if idle:
            idle[1].cancel()
            idle[0].close()
