"""Embeds the gists that have no vector yet, and brings Chroma in line."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import load_embedder
from codedossier.indexing.stage import StageRun
from codedossier.indexing.vector_index import VectorIndex
from codedossier.store.database import get_meta, snapshot
from codedossier.store.files import read_gists
from codedossier.store.roster import Keys, Roster, as_keys
from codedossier.store.vectors import Packed, pack


def _embed(database: Path, choice: EmbedderChoice, gists: Keys, files: Keys) -> Iterator[tuple[Keys, Packed]]:
    embedder = load_embedder(choice, True)
    for start in range(0, len(gists), embedder.batch_size):
        batch = slice(start, start + embedder.batch_size)
        with snapshot(database) as db:
            texts = read_gists(db, zip(files[batch].tolist(), gists[batch].tolist(), strict=True))
        if texts:
            yield as_keys(texts), pack(embedder.embed_passages(list(texts.values())))


def _embed_missing(run: StageRun, vectors: VectorIndex, roster: Roster) -> None:
    rows = roster.rows[roster.rows["gist"] != 0]
    rows = rows[~np.isin(rows["gist"], vectors.store.gists())]
    # Source comes first: it is what most searches are after, and tests can be half of a workspace.
    rows = rows[np.lexsort((rows["file"], rows["is_test"]))]
    rows = rows[np.sort(np.unique(rows["gist"], return_index=True)[1])]
    if not len(rows):
        return
    done = 0
    run.report(done, len(rows))
    for gists, packed in run.child.stream(_embed, run.database.path, vectors.choice, rows["gist"], rows["file"]):
        vectors.store.save(gists, packed)
        done += len(gists)
        run.report(done, len(rows))


def update(run: StageRun, vectors: VectorIndex, roster: Roster, keep_loaded: bool) -> None:
    with run.database.read() as db:
        state = f"{get_meta(db, 'identity')} {roster.generation}"
    _embed_missing(run, vectors, roster)
    if not vectors.reflects(state) or (keep_loaded and not vectors.is_loaded()):
        # Tests stay out of Chroma, whose memory and disk they would double. An exact scan covers them.
        wanted = np.intersect1d(roster.rows["gist"][~roster.rows["is_test"]], vectors.store.gists())
        vectors.sync(wanted, state, run.report)
