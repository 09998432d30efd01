"""Running a job that parses old versions of files, any of which may crash or stall the parser."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from codedossier.git.parsing import Blob
from codedossier.history.compare.texts import Outliner
from codedossier.model import text_key
from codedossier.workers.child import Child
from codedossier.workers.crash_guard import CrashMarker, Unparsable, guarded_call, guarded_stream

P = ParamSpec("P")
T = TypeVar("T")

# A construct that crashes the parser may have lived through hundreds of versions.
_MAX_CULPRITS_PER_PATH = 3


def call_with_parser(child: Child, job: Callable[Concatenate[Outliner, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
    return guarded_call(child, _with_outliner, job, args, kwargs)


def stream_with_parser(
    child: Child, job: Callable[Concatenate[Outliner, P], Iterator[T]], *args: P.args, **kwargs: P.kwargs
) -> Iterator[T]:
    return guarded_stream(child, _with_outliner, job, args, kwargs)


def _with_outliner(marker: CrashMarker, job: Callable[..., T], args: Any, kwargs: Any) -> T:
    return job(partial(_outline, marker), *args, **kwargs)


def _outline(marker: CrashMarker, blob: Blob, text: str, read: Callable[[str, str], T]) -> T | None:
    path_key = text_key(blob.path).to_bytes(8)
    if sum(key.startswith(path_key) for key in marker.culprits) >= _MAX_CULPRITS_PER_PATH:
        return None
    try:
        with marker.parsing(path_key + blob.id[:8]):
            return read(blob.path, text)
    except Unparsable:
        return None
