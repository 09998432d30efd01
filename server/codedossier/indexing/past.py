"""An index of a past commit, which knows nothing of what came after, and what did come after."""

import math
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from codedossier.history.forward_walk import LaterCommit, follow_forwards
from codedossier.history.repository import Repository
from codedossier.indexing.files.commit_tree import CommitTree
from codedossier.indexing.index import Index
from codedossier.indexing.pipeline import StageProgress
from codedossier.indexing.stages.parser_guard import ParserGuard
from codedossier.model import DossierError, Stage
from codedossier.store.database import DATABASE_FILE, copy_database
from codedossier.store.files import repository_heads
from codedossier.vectors.embeddings import Embeddings
from codedossier.workers.child import Child


@contextmanager
def _folder_with(seed: sqlite3.Connection | None) -> Iterator[Path]:
    with TemporaryDirectory(prefix="dossier-") as folder:
        if seed:
            copy_database(seed, Path(folder) / DATABASE_FILE)
        yield Path(folder)


@contextmanager
def past_index(
    root: Path,
    sha: str,
    on_change: Callable[[Stage, StageProgress], None],
    cancelled: threading.Event,
    seed: sqlite3.Connection | None = None,
    embeddings: Embeddings | None = None,
) -> Iterator[Index]:
    """With every stage but vectors. It is deleted afterwards.

    It starts from a copy of the index `seed`, if there is one, so that only what differs is read.
    """
    with (
        _folder_with(seed) as folder,
        closing(CommitTree(root, sha)) as tree,
        closing(Index(root, folder, tree, lambda settings: None, on_change, embeddings)) as index,
    ):
        index.pipeline.wait(["signals"], index.request(["signals"]), math.inf, cancelled)
        for name, stage in index.pipeline.stages.items():
            if stage.has_failed:
                raise DossierError(f"the {name} stage failed for commit {sha[:10]}: {stage.note}")
        yield index


def later_commits(past: Index, until: str) -> list[LaterCommit]:
    """Each commit up to `until`, with its verdicts and the symbols of the past index that it edited."""
    with past.database.read() as db:
        head = repository_heads(db)[""]
    assert head
    repository = Repository(past.database.path, past.root, "", head, past.settings.encoding)
    with closing(Child()) as child:
        return ParserGuard(child).call(follow_forwards, repository, until, past.settings.history.fix_patterns)
