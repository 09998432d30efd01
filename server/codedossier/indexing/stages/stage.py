"""What the pipeline hands to a stage."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from codedossier.settings import Settings
from codedossier.store.database import Database
from codedossier.workers.child import Child


@dataclass(frozen=True)
class StageRun:
    """One run of a stage.

    A stage is a function that brings its own tables in line with those of the stages before it. It finds out from
    the tables what is stale, so it may be killed at any moment and run again, and costs little when nothing is.
    It returns None, or a sentence for `status` on what is missing from its result.
    """

    root: Path
    settings: Settings
    database: Database
    # The stage's own process, the same from run to run.
    child: Child
    # Takes the units of work done and their total.
    report: Callable[[int, int], None]
    # The paths that editors have open. In a long run they are done and written first.
    open_files: frozenset[str] = frozenset()
    # Held while a file's rows change, and by the graph stage, which must see them all hold still.
    files_lock: AbstractContextManager[object] = field(default_factory=nullcontext)
