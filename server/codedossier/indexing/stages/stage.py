"""How a stage is declared, and what it is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from codedossier.indexing.inputs import Inputs
from codedossier.indexing.stores import Stores
from codedossier.model import StageName
from codedossier.settings import Settings
from codedossier.store.database import Database
from codedossier.vectors.embeddings import Embeddings
from codedossier.workers.pool import WorkerPool


@dataclass(frozen=True)
class StageRun:
    inputs: Inputs
    stores: Stores
    # The stage's own, the same from run to run.
    workers: WorkerPool
    # Takes the units of work done and their total.
    report: Callable[[int, int], None]
    settings: Settings = field(default_factory=Settings)
    # The paths that editors have open. In a long run they are done and written first.
    open_files: frozenset[str] = frozenset()
    # None for a build that is not to embed.
    embeddings: Embeddings | None = None
    # A server loads Chroma and the model before they are needed. A single command is quicker without.
    is_serving: bool = False
    # For a long run, as `Pipeline` has them.
    publish: Callable[[], None] = lambda: None
    yield_to: Callable[[StageName], None] = lambda stage: None

    @property
    def root(self) -> Path:
        return self.inputs.root

    @property
    def database(self) -> Database:
        return self.stores.database


@dataclass(frozen=True, kw_only=True)
class Stage:
    """It owns the tables of its schema file, and the keys of `meta` that start with its name and a dot."""

    name: StageName
    needs: tuple[StageName, ...] = ()
    # It can do without these, but would slow their first run, which people wait for.
    yields_to: tuple[StageName, ...] = ()
    # Brings its own tables in line with those of the stages before it. It finds out from the tables what is stale, so
    # it may be killed at any moment and run again, and costs little when nothing is. It returns None, or a sentence
    # for `status` on what is missing from its result.
    update: Callable[[StageRun], str | None]
    # Its file in `store/schema/`.
    schema: str | None = None
    # The package's files that shape its result, as in a `.gitignore`. Its fingerprint is theirs.
    rules: tuple[str, ...] = ()
    # The same for libraries, by their versions.
    libraries: tuple[str, ...] = ()
    # That of its processes while they work in the background.
    niceness: int
    # After a longer run its process holds much memory, which it would never give back.
    long_run_seconds: float = 3
    # A server starts its process ahead with this module, so that the first save is as quick as any other.
    warm_up: str | None = None
    # Whether a later process is told of its failure, instead of calling it pending.
    remembers_failure: bool = False
