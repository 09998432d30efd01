"""A build of a past commit, which knows nothing of what came after."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory

from codedossier.indexing.build import Build, Duties
from codedossier.indexing.files.commit_tree import CommitTree
from codedossier.indexing.inputs import Inputs
from codedossier.indexing.pipeline import OnChange
from codedossier.model import DossierError, StageName
from codedossier.store.database import DATABASE_FILE, copy_database
from codedossier.vectors.embeddings import Embeddings


@contextmanager
def past_build(
    root: Path,
    sha: str,
    on_change: OnChange = lambda stage, progress: None,
    cancelled: threading.Event | None = None,
    seed: Connection | None = None,
    embeddings: Embeddings | None = None,
) -> Iterator[Build]:
    """With every stage, but vectors only if it is given embeddings. It is deleted afterwards.

    It starts from a copy of the index `seed`, if there is one, so that only what differs is read.
    """
    with TemporaryDirectory(prefix="dossier-") as folder, closing(CommitTree(root, sha)) as tree:
        if seed:
            copy_database(seed, Path(folder) / DATABASE_FILE)
        with closing(Build(Path(folder), Inputs(root, tree), on_change, lambda: Duties(embeddings))) as build:
            wanted: list[StageName] = ["signals", "vectors"] if embeddings else ["signals"]
            build.pipeline.wait(wanted, build.request(wanted), math.inf, cancelled or threading.Event())
            for name, stage in build.pipeline.stages.items():
                if stage.has_failed:
                    raise DossierError(f"the {name} stage failed for commit {sha[:10]}: {stage.note}")
            yield build
