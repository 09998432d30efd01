"""A child process that runs functions for the owner.

Parsers and Chroma may crash, and long Python loops would starve requests of the interpreter lock, so all of them
run here. `multiprocessing` would put the current folder, which is the user's repository, on the child's import path.
"""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from subprocess import PIPE
from typing import IO, Any, ParamSpec, TypeVar

from codedossier.file_types import in_force
from codedossier.model import DossierError, Interrupted
from codedossier.store.database import Damaged
from codedossier.workers.memory import limit_heaps, settle_in

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)

_KILLED_STATUS = -9


class ChildCrashed(Interrupted):
    """The process died during a job, or could not start. The next job starts a new one."""

    def __init__(self, status: int, last_words: str) -> None:
        # By a person, or by the system when memory ran out.
        self.was_killed = status == _KILLED_STATUS
        super().__init__(f"a worker process died with status {status}" + (last_words and f": {last_words}"))


class _Process(subprocess.Popen[bytes]):
    def __init__(self, name: str, niceness: int, first_modules: Iterable[str]) -> None:
        python = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({niceness})"]
        super().__init__([*python, *first_modules, name], stdin=PIPE, stdout=PIPE, stderr=PIPE)
        self.niceness = niceness
        self._last_lines: deque[str] = deque(maxlen=20)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def crash(self) -> ChildCrashed:
        status = self.wait()
        # A git that it started may hold the pipe open.
        self._listener.join(1)
        if lines := list(self._last_lines):
            log.warning("A worker process printed before it died:\n%s", "\n".join(lines))
        return ChildCrashed(status, "".join(lines[-1:]))

    def _listen(self) -> None:
        assert self.stderr
        with self.stderr:
            for line in filter(bytes.strip, self.stderr):
                self._last_lines.append(line.decode(errors="replace").rstrip())


class Child:
    """Starts on its first job and takes one job at a time. What a job caches in its module stays for the next."""

    def __init__(self, name: str = "worker", niceness: Callable[[], int] = lambda: 0) -> None:
        # It ends the command line, where `ps` and the benchmarks find it.
        self._name = name
        # Asked before each job.
        self._niceness = niceness
        self._process: _Process | None = None
        self._starting = threading.Lock()
        self.is_closed = False

    @property
    def pid(self) -> int | None:
        return process.pid if (process := self._process) else None

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        results: list[T] = list(self._run(False, function, args, kwargs))
        return results[0]

    def stream(self, function: Callable[P, Iterable[T]], *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        """Yields items as the function makes them. Leaving early ends the process."""
        return self._run(True, function, args, kwargs)

    def warm_up(self, module: str) -> None:
        """Starts the process ahead of its first job, which comes from that module. Returns at once."""
        with suppress(DossierError):
            self._start(module)

    def stop(self) -> None:
        """Ends the process and frees its memory. A later job starts another."""
        with self._starting:
            process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()

    def close(self) -> None:
        """Ends the process for good. A job under way in another thread fails."""
        self.is_closed = True
        self.stop()

    def _start(self, *first_modules: str) -> _Process:
        with self._starting:
            if self.is_closed:
                raise DossierError("the index is closing")
            if not self._process or self._process.poll() is not None:
                self._process = _Process(self._name, self._niceness(), first_modules)
            return self._process

    def _run(self, *job: object) -> Iterator[Any]:
        # Only an administrator may raise the priority of a process.
        if (running := self._process) and running.niceness != self._niceness():
            self.stop()
        process = self._start()
        assert process.stdin and process.stdout
        outcome = "item"
        try:
            _send(process.stdin, pickle.dumps((*job, in_force.get())))
            while outcome == "item":
                outcome, value = pickle.load(process.stdout)
                if outcome == "item":
                    yield value
        except (EOFError, OSError, pickle.UnpicklingError):
            raise process.crash() from None
        finally:
            if outcome == "item":
                self.stop()
        if outcome == "failed":
            raise value


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keeps stdin and stdout for a protocol, so that no stray print or subprocess can disturb it."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _receive_jobs(incoming: IO[bytes], jobs: queue.SimpleQueue[bytes]) -> None:
    """Leaves a job pickled, since unpickling imports its modules and the pipe would go unwatched meanwhile."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            jobs.put(pickle.load(incoming))
    # The pipe closes when the owner dies, however it dies.
    os._exit(0)


def _lower_priority(niceness: int) -> None:
    """The threads and the git that start later have the same."""
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


def serve(niceness: int) -> None:
    # With two heaps, two native threads can work without waiting for each other.
    limit_heaps(2)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    incoming, outgoing = take_standard_streams()
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive_jobs, args=(incoming, jobs), daemon=True).start()
    _lower_priority(niceness)
    for module in sys.argv[1:-1]:
        import_module(module)
    while True:
        job = jobs.get()
        try:
            streams, function, args, kwargs, file_types = pickle.loads(job)
            settle_in()
            in_force.set(file_types)
            result = function(*args, **kwargs)
            for item in result if streams else [result]:
                _send(outgoing, ("item", item))
            _send(outgoing, ("done", None))
        except BrokenPipeError:
            os._exit(0)
        except (Damaged, Interrupted) as error:
            _send(outgoing, ("failed", error))
        except Exception as error:
            # The exception itself may not survive pickling.
            failure = DossierError(str(error) if isinstance(error, DossierError) else repr(error))
            failure.add_note(traceback.format_exc())
            _send(outgoing, ("failed", failure))
