"""Runs a job in a child process whose parser may crash or stall, and finds out which text is at fault."""

import mmap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from codedossier.workers.child import Child, ChildCrashed
from codedossier.workers.watchdog import Overrun, cpu_limit

P = ParamSpec("P")
T = TypeVar("T")

MAX_CPU_SECONDS = 20
# Something else may have ended or slowed the worker. A kill is the text's fault only where memory ran out.
_FAILURES_TO_BLAME = 2
_KILLS_TO_BLAME = 4
# The child keeps the key of the text that it is parsing in a shared file of this size, and zeros between texts.
# A timer or a message for each would cost a tenth of a walk through history.
KEY_BYTES = 16
_IDLE = bytes(KEY_BYTES)
# These say that the machine or the installation is at fault, whichever text was being parsed.
_NOT_THE_TEXTS_FAULT = (ImportError, MemoryError, OSError)


class Unparsable(Exception):
    """Its message says what the text does to its parser."""


class CrashMarker:
    """The child's side of a guard."""

    def __init__(self, shared: mmap.mmap, culprits: Mapping[bytes, str]) -> None:
        self._shared = shared
        self.culprits = culprits

    @contextmanager
    def parsing(self, key: bytes) -> Iterator[None]:
        """Raises Unparsable for a text that has ended the process before, or whose parser raises."""
        if key in self.culprits:
            raise Unparsable(self.culprits[key])
        self._shared[:] = key
        try:
            yield
        except _NOT_THE_TEXTS_FAULT:
            raise
        except Exception as error:
            raise Unparsable(f"its parser failed: {error!r}") from error
        finally:
            self._shared[:] = _IDLE


def guarded_call(child: Child, job: Callable[Concatenate[CrashMarker, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
    (result,) = guarded_stream(child, _once, job, args, kwargs)
    return cast(T, result)


def guarded_stream(
    child: Child, job: Callable[Concatenate[CrashMarker, P], Iterator[T]], *args: P.args, **kwargs: P.kwargs
) -> Iterator[T]:
    """After a failure in the parser the job starts again from its beginning. A failure elsewhere is raised."""
    failures: Counter[tuple[bytes, bool]] = Counter()
    culprits: dict[bytes, str] = {}
    with TemporaryDirectory(prefix="dossier-") as folder:
        file = Path(folder) / "parsing"
        while True:
            file.write_bytes(_IDLE)
            try:
                with cpu_limit(child, MAX_CPU_SECONDS, lambda: file.read_bytes().strip(b"\0")):
                    yield from child.stream(_run, file, culprits, job, args, kwargs)
                return
            except Overrun:
                key, was_killed, reason = file.read_bytes(), False, f"stalled its parser for {MAX_CPU_SECONDS} s of CPU"
            except ChildCrashed as crash:
                key, was_killed, reason = file.read_bytes(), crash.was_killed, "crashed its parser"
                if key == _IDLE:
                    raise
            failures[key, was_killed] += 1
            if failures[key, was_killed] >= (_KILLS_TO_BLAME if was_killed else _FAILURES_TO_BLAME):
                culprits[key] = reason


def _once(marker: CrashMarker, job: Callable[..., object], args: Any, kwargs: Any) -> Iterator[object]:
    yield job(marker, *args, **kwargs)


def _run(
    file: Path, culprits: dict[bytes, str], job: Callable[..., Iterator[T]], args: Any, kwargs: Any
) -> Iterator[T]:
    with file.open("r+b") as opened, mmap.mmap(opened.fileno(), KEY_BYTES) as shared:
        yield from job(CrashMarker(shared, culprits), *args, **kwargs)
