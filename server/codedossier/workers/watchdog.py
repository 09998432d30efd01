"""Ends a child process that overruns a limit.

Neither limit goes by the clock, which runs on while the machine sleeps or the processes are suspended or starved.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from codedossier.model import DossierError
from codedossier.workers.child import Child, ChildCrashed

_TICK_SECONDS = 0.25


class Overrun(DossierError):
    """The process has been ended. The next job starts a new one."""


@contextmanager
def _watched(child: Child, has_overrun: Callable[[], bool], cause: str) -> Iterator[None]:
    is_over, was_ended = threading.Event(), threading.Event()

    def watch() -> None:
        while not is_over.wait(_TICK_SECONDS):
            if has_overrun():
                was_ended.set()
                child.stop()
                return

    watchdog = threading.Thread(target=watch, name="watchdog", daemon=True)
    watchdog.start()
    try:
        yield
    except ChildCrashed:
        if was_ended.is_set():
            raise Overrun(cause) from None
        raise
    finally:
        is_over.set()
        watchdog.join()


def _cpu_seconds(pid: int) -> float | None:
    """None once the process is gone."""
    import psutil  # Workers import this module too, and watch nobody.

    try:
        times = psutil.Process(pid).cpu_times()
    except psutil.NoSuchProcess:
        return None
    return times.user + times.system


@contextmanager
def cpu_limit(child: Child, seconds: float, step: Callable[[], object] = lambda: True) -> Iterator[None]:
    """For each step of the block. `step` tells which is under way, and is false between those that have a limit."""
    watched: object = None
    started_at = 0.0

    def has_overrun() -> bool:
        nonlocal watched, started_at
        if not (pid := child.pid) or (used := _cpu_seconds(pid)) is None:
            return False
        current = step()
        if (pid, current) != watched:
            watched, started_at = (pid, current), used
        return bool(current) and used - started_at >= seconds

    with _watched(child, has_overrun, f"it took over {seconds:g} s of CPU"):
        yield


@contextmanager
def wait_limit(child: Child, seconds: float) -> Iterator[None]:
    """For a job that may hang without working. A suspension of any length counts as one tick."""
    ticks = iter(range(round(seconds / _TICK_SECONDS), 0, -1))
    with _watched(child, lambda: next(ticks, 1) == 1, f"it did not answer in {seconds:g} s"):
        yield
