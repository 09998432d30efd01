"""Making vectors for embedding texts and words: by the model, or as estimates."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import Embedder, load_embedder
from codedossier.model import text_key
from codedossier.store.arrays import Keys, as_keys, starts_run
from codedossier.store.best_vectors import BestVectors
from codedossier.store.database import snapshot
from codedossier.store.files import read_embedding_texts
from codedossier.store.vectors import Packed, pack

# Rows of `SymbolTable.passages`.
Passages = NDArray[np.void]

# Up to this many cost the model about as much as a sample and their words would.
TEXTS_WORTH_ESTIMATING = 1000
_SAMPLE_SHARE, _SAMPLE_BOUNDS = 0.05, (256, 2000)
_ESTIMATES_PER_BATCH = 2048


class Made(NamedTuple):
    vector_keys: Keys
    packed: Packed
    are_estimates: bool = False


class Job(NamedTuple):
    database: Path
    passages: Passages
    words: Sequence[str] = ()


def in_order_of_need(passages: Passages, open_files: Sequence[int] = ()) -> Passages:
    """One for each key. Source comes before tests: most searches are after it, and tests can be half of the work."""
    passages = passages[np.lexsort((passages["file"], passages["is_test"], ~np.isin(passages["file"], open_files)))]
    return passages[np.sort(np.unique(passages["vector_key"], return_index=True)[1])]


def estimated_source(store: BestVectors, passages: Passages) -> Passages:
    """Those that the model has yet to embed, one for each key, of passages in order of key. Tests keep estimates."""
    source = np.flatnonzero(~passages["is_test"])
    source = source[starts_run(passages["vector_key"][source])]
    return passages.take(source[store.has_only_estimate(passages["vector_key"][source])])


def _texts(database: Path, passages: Passages, size: int) -> Iterator[dict[int, str]]:
    """In batches, by key. A file may have changed since its passages were listed."""
    for start in range(0, len(passages), size):
        with snapshot(database) as db:
            texts = read_embedding_texts(db, passages[start : start + size][["file", "key", "vector_key"]].tolist())
        if texts:
            yield texts


def _batches(words: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (words[start : start + size] for start in range(0, len(words), size))


def embed(embedder: Embedder, job: Job) -> Iterator[Made]:
    for texts in _texts(job.database, job.passages, embedder.batch_size):
        yield Made(as_keys(texts), pack(embedder.embed_passages(list(texts.values()))))
    for words in _batches(job.words, embedder.batch_size):
        yield Made(as_keys(map(text_key, words)), pack(embedder.embed_passages(words)))


def embed_in_child(choice: EmbedderChoice, threads: int | None, job: Job) -> Iterator[Made]:
    return embed(load_embedder(choice, True, threads=threads), job)


def estimate_in_child(choice: EmbedderChoice, threads: int | None, job: Job) -> Iterator[Made]:
    """The words, and a sample of the passages, get the model's own vectors."""
    from codedossier.vectors.estimator import Estimator, WordVectors  # The owner has no use for scipy.

    embedder = load_embedder(choice, True, threads=threads)
    word_vectors, size = WordVectors(embedder), int(np.clip(_SAMPLE_SHARE * len(job.passages), *_SAMPLE_BOUNDS))
    for words in _batches(job.words, embedder.batch_size):
        yield Made(as_keys(map(text_key, words)), pack(word_vectors.of(words)))
    # Keys are hashes, so the least are a fair sample.
    is_sampled = job.passages["vector_key"] <= np.sort(job.passages["vector_key"])[:size][-1]
    sample, vectors = list[str](), []
    for texts in _texts(job.database, job.passages[is_sampled], embedder.batch_size):
        sample += texts.values()
        vectors.append(embedder.embed_passages(list(texts.values())))
        yield Made(as_keys(texts), pack(vectors[-1]))
    # Else the workspace has changed under it, and the stage runs again.
    if sample:
        estimator = Estimator(word_vectors, sample, np.concatenate(vectors))
        for texts in _texts(job.database, job.passages[~is_sampled], _ESTIMATES_PER_BATCH):
            yield Made(as_keys(texts), pack(estimator.estimate(list(texts.values()))), are_estimates=True)
