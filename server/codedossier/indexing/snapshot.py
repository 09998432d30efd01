"""An index at one moment. This is all that an operation gets of it, and nothing here writes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Concatenate, ParamSpec, TypeVar

from codedossier.file_types import using
from codedossier.history.compare.texts import Outliner
from codedossier.indexing.build import Build
from codedossier.indexing.past import past_build
from codedossier.indexing.pipeline import OnChange
from codedossier.indexing.stages.extraction import extract_all
from codedossier.indexing.stages.parser_guard import call_with_parser
from codedossier.indexing.stores import Stores
from codedossier.settings import Settings
from codedossier.signals.signal_table import SignalTable
from codedossier.signals.state import is_behind
from codedossier.store.file_types import read_file_types
from codedossier.store.keywords import KeywordIndex
from codedossier.store.symbol_table import SymbolTable
from codedossier.store.writing import Extracted
from codedossier.vectors.vector_index import VectorIndex
from codedossier.workers.child import Child
from codedossier.workers.watchdog import cpu_limit

P = ParamSpec("P")
T = TypeVar("T")


class Sandbox:
    """A process that one request has to itself, for parsing and linking what is not in the index."""

    def __init__(self, child: Child, encoding: str) -> None:
        self._child, self._encoding = child, encoding

    def extract(self, files: Sequence[tuple[str, bytes]]) -> list[Extracted | str]:
        """Each file's rows, or the reason why it would be skipped."""
        return extract_all(self._child, files, self._encoding)

    def call(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._child.call(job, *args, **kwargs)

    def call_within(self, cpu_seconds: float, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with cpu_limit(self._child, cpu_seconds):
            return self._child.call(job, *args, **kwargs)

    def call_with_parser(self, job: Callable[Concatenate[Outliner, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return call_with_parser(self._child, job, *args, **kwargs)


@dataclass(frozen=True)
class IndexSnapshot:
    root: Path
    settings: Settings
    # Later writes do not show in it.
    db: Connection
    # For another process, which sees it as it is by then.
    database_file: Path
    keywords: KeywordIndex
    messages: KeywordIndex
    vectors: VectorIndex | None
    _stores: Stores
    _on_change: OnChange

    @cached_property
    def symbol_table(self) -> SymbolTable:
        return self._stores.symbol_table(self.db)

    @cached_property
    def signal_table(self) -> SignalTable:
        return self._stores.signal_table(self.db)

    @cached_property
    def signals_lag(self) -> bool:
        return is_behind(self.db)

    @contextmanager
    def at_commit(self, sha: str, cancelled: threading.Event, *, afresh: bool = False) -> Iterator["IndexSnapshot"]:
        """It is made from this one, unless nothing of a later commit may show in it."""
        with (
            past_build(self.root, sha, self._on_change, cancelled, None if afresh else self.db) as build,
            take_snapshot(build, self.vectors) as past,
        ):
            yield past

    @contextmanager
    def sandbox(self) -> Iterator[Sandbox]:
        with self._stores.spare.borrow() as child:
            yield Sandbox(child, self.settings.encoding)


@contextmanager
def take_snapshot(build: Build, vectors: VectorIndex | None = None) -> Iterator[IndexSnapshot]:
    inputs, stores = build.inputs, build.stores
    with stores.database.read() as db, using(read_file_types(db)):
        yield IndexSnapshot(
            root=inputs.root,
            settings=inputs.settings,
            db=db,
            database_file=stores.database.path,
            keywords=stores.keywords,
            messages=stores.messages,
            vectors=vectors,
            _stores=stores,
            _on_change=build.pipeline.on_change,
        )
