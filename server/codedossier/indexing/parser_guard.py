"""Running a job that parses old versions of files, any of which may crash or stall the parser."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Concatenate, ParamSpec, TypeVar

from msgspec import msgpack

from codedossier.history.objects import Blob
from codedossier.history.texts import Outliner
from codedossier.indexing.child import Child, ChildCrashed, time_limit
from codedossier.model import Definition
from codedossier.syntax.extract import outline

P = ParamSpec("P")
T = TypeVar("T")

MAX_SECONDS_PER_VERSION = 20
# A construct that crashes the parser may have lived through hundreds of versions.
_MAX_CRASHES_PER_PATH = 3


class ParserGuard:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._culprits: list[Blob] = []

    def call(self, job: Callable[Concatenate[Outliner, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """After a crash in the parser the job is run again, and told that the version at fault cannot be parsed."""
        with TemporaryDirectory(prefix="dossier-") as folder:
            witness = Path(folder) / "parsing"
            while True:
                witness.write_bytes(b"")
                try:
                    return self._child.call(job, partial(_outline, witness, self._culprits), *args, **kwargs)
                except ChildCrashed:
                    if not (last_words := witness.read_bytes()):
                        raise
                    self._culprits.append(msgpack.decode(last_words, type=Blob))


def _outline(witness: Path, culprits: list[Blob], blob: Blob, text: str) -> list[Definition] | None:
    """While it parses, the witness file names the version in hand."""
    if blob in culprits or sum(each.path == blob.path for each in culprits) >= _MAX_CRASHES_PER_PATH:
        return None
    with witness.open("r+b", buffering=0) as file, time_limit(MAX_SECONDS_PER_VERSION):
        file.write(msgpack.encode(blob))
        try:
            return outline(blob.path, text)
        except Exception:
            return None
        finally:
            file.truncate(0)
