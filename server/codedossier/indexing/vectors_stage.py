"""Embeds the gists that have no vector yet, and brings Chroma in line."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import load_embedder
from codedossier.indexing.stage import StageRun
from codedossier.indexing.vector_index import VectorIndex
from codedossier.store.database import get_meta, snapshot
from codedossier.store.files import read_gists
from codedossier.store.roster import Keys, Roster, as_keys, locate
from codedossier.store.vectors import Packed, pack


def _embed(
    database: Path, choice: EmbedderChoice, passages: NDArray[np.void], words: list[tuple[int, str]]
) -> Iterator[tuple[Keys, Packed]]:
    embedder = load_embedder(choice, True)

    def in_batches(texts: list[tuple[int, str]]) -> Iterator[tuple[Keys, Packed]]:
        for start in range(0, len(texts), embedder.batch_size):
            batch = dict(texts[start : start + embedder.batch_size])
            yield as_keys(batch), pack(embedder.embed_passages(list(batch.values())))

    for start in range(0, len(passages), embedder.batch_size):
        with snapshot(database) as db:
            texts = read_gists(db, passages[start : start + embedder.batch_size][["file", "key", "gist"]].tolist())
        yield from in_batches(list(texts.items()))
    yield from in_batches(words)


def _embed_missing(run: StageRun, vectors: VectorIndex, roster: Roster) -> None:
    embedded, words = np.sort(vectors.store.gists()), vectors.words()
    passages = roster.passages[~locate(embedded, roster.passages["gist"])[1]]
    # Source comes first: it is what most searches are after, and tests can be half of a workspace.
    passages = passages[np.lexsort((passages["file"], passages["is_test"]))]
    passages = passages[np.sort(np.unique(passages["gist"], return_index=True)[1])]
    new_words = list(compress(words.items(), ~locate(embedded, as_keys(words))[1]))
    if not (total := len(passages) + len(new_words)):
        return
    done = 0
    run.report(done, total)
    for gists, packed in run.child.stream(_embed, run.database.path, vectors.choice, passages, new_words):
        vectors.store.save(gists, packed)
        done += len(gists)
        run.report(done, total)
    if new_words:
        vectors.forget_vocabulary()


def update(run: StageRun, vectors: VectorIndex, roster: Roster, keep_loaded: bool) -> None:
    with run.database.read() as db:
        state = f"{get_meta(db, 'identity')} {roster.generation}"
    if not (is_current := vectors.reflects(state)):
        _embed_missing(run, vectors, roster)
    if not is_current or (keep_loaded and not vectors.is_loaded()):
        # Tests stay out of Chroma, whose memory and disk they would double. An exact scan covers them.
        wanted = np.intersect1d(roster.passages["gist"][~roster.passages["is_test"]], vectors.store.gists())
        vectors.sync(wanted, state, run.report)
