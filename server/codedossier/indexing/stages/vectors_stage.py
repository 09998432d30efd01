"""Finds or makes a vector for each gist that has none, and brings Chroma in line."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import Embedder, load_embedder
from codedossier.indexing.scrubbing import drop_doubtful_vectors
from codedossier.indexing.stages.stage import StageRun
from codedossier.model import DossierError, text_key
from codedossier.store.arrays import Keys, as_keys, distinct, locate
from codedossier.store.database import get_meta, set_meta, snapshot
from codedossier.store.files import generation, read_gists
from codedossier.store.keywords import KeywordIndex
from codedossier.store.symbol_table import Roster
from codedossier.store.vectors import Packed, VectorStore, pack
from codedossier.vectors.embeddings import Embeddings
from codedossier.vectors.vector_index import VectorIndex

Passages = NDArray[np.void]

_STATE_KEY = "vectors.state"
_LISTED_KEY = "vectors.words_listed_at"
_VOCABULARY_SIZE = 12_000
# Edits change only the rarest words of a full vocabulary. It is listed again once this share of files has changed.
_VOCABULARY_DRIFT = 0.01
# An edit's few texts go to the model that the owner has for queries, which spares a second copy its memory.
_TEXTS_WORTH_A_PROCESS = 64
# Vectors that nothing uses are kept for a return to another branch: this many, or a quarter as many as are in use.
_LEAST_SPARE_VECTORS = 10_000


def _batches(database: Path, passages: Passages, words: list[str], size: int) -> Iterator[dict[int, str]]:
    for start in range(0, len(passages), size):
        with snapshot(database) as db:
            texts = read_gists(db, passages[start : start + size][["file", "key", "gist"]].tolist())
        yield texts
    for start in range(0, len(words), size):
        yield {text_key(word): word for word in words[start : start + size]}


def _embed(embedder: Embedder, database: Path, passages: Passages, words: list[str]) -> Iterator[tuple[Keys, Packed]]:
    for batch in filter(None, _batches(database, passages, words, embedder.batch_size)):
        yield as_keys(batch), pack(embedder.embed_passages(list(batch.values())))


def _embed_in_child(
    choice: EmbedderChoice, database: Path, passages: Passages, words: list[str]
) -> Iterator[tuple[Keys, Packed]]:
    return _embed(load_embedder(choice, True), database, passages, words)


def _made(run: StageRun, vectors: VectorIndex, passages: Passages, words: list[str]) -> Iterator[tuple[Keys, Packed]]:
    if vectors.is_local and len(passages) + len(words) < _TEXTS_WORTH_A_PROCESS:
        try:
            return _embed(vectors.embedder(), run.database.path, passages, words)
        except DossierError:
            pass  # The model has yet to be downloaded, which can be slow and so is left to the child.
    return run.child.stream(_embed_in_child, vectors.choice, run.database.path, passages, words)


def _lacking(store: VectorStore, gists: Keys) -> Keys:
    return gists[~locate(store.gists(), gists)[1]]


def _save_all(store: VectorStore, found: Iterable[tuple[Keys, Packed]]) -> None:
    for gists, packed in found:
        store.save(gists, packed)


def _without_vectors(store: VectorStore, passages: Passages) -> Passages:
    return passages[~locate(store.gists(), passages["gist"])[1]]


def _source_and_tests(passages: Passages) -> tuple[Keys, Keys]:
    gists, is_test = passages["gist"], passages["is_test"]
    return distinct(gists[~is_test]), distinct(gists[is_test])


def _in_order_of_need(passages: Passages, open_files: list[int]) -> Passages:
    """One for each gist. Source comes before tests: most searches are after it, and tests can be half of the work."""
    passages = passages[np.lexsort((passages["file"], passages["is_test"], ~np.isin(passages["file"], open_files)))]
    return passages[np.sort(np.unique(passages["gist"], return_index=True)[1])]


def _fill(run: StageRun, embeddings: Embeddings, vectors: VectorIndex, roster: Roster, words: dict[int, str]) -> None:
    store = vectors.store
    passages, word_keys = _without_vectors(store, roster.passages), _lacking(store, as_keys(words))
    if not len(passages) + len(word_keys):
        return
    for key in vectors.identity.keys:
        _save_all(store, embeddings.borrow(key, np.union1d(passages["gist"], word_keys)))
    _save_all(store, vectors.chroma.lend(*_source_and_tests(_without_vectors(store, passages)), run.report))

    open_files = [file.id for file in roster.files.values() if file.path in run.open_files]
    passages = _in_order_of_need(_without_vectors(store, passages), open_files)
    # A short function's gist may be a single word.
    new_words = [words[key] for key in np.setdiff1d(_lacking(store, word_keys), passages["gist"]).tolist()]
    if not (total := len(passages) + len(new_words)):
        return
    run.report(done := 0, total)
    for made, packed in _made(run, vectors, passages, new_words):
        store.save(made, packed)
        run.report(done := done + len(made), total)


def _in_use(vectors: VectorIndex, roster: Roster) -> Keys:
    return distinct(np.concatenate([roster.gists, vectors.word_keys()]))


def _prune(vectors: VectorIndex, roster: Roster) -> None:
    spare = max(_LEAST_SPARE_VECTORS, len(roster.passages) // 4)
    # Pruning reads the whole store, so it waits until there is as much to remove as to keep spare.
    if len(vectors.store.gists()) > len(roster.passages) + _VOCABULARY_SIZE + 2 * spare:
        vectors.store.prune(_in_use(vectors, roster), spare)


def _needs_new_words(run: StageRun, vectors: VectorIndex, roster: Roster) -> bool:
    with run.database.read() as db:
        listed_at = get_meta(db, _LISTED_KEY, 0)
    changed = sum(file.generation > listed_at for file in roster.files.values())
    return changed > _VOCABULARY_DRIFT * len(roster.files) or len(vectors.words()) < _VOCABULARY_SIZE


def _catch_up(
    run: StageRun, embeddings: Embeddings, vectors: VectorIndex, keywords: KeywordIndex, roster: Roster
) -> None:
    # With a service, each query would pay for its words' vectors too.
    if vectors.is_local and _needs_new_words(run, vectors, roster):
        words = keywords.vocabulary(_VOCABULARY_SIZE)
        _fill(run, embeddings, vectors, roster, {text_key(word): word for word in words})
        vectors.set_words(words)
        with run.database.write() as db:
            set_meta(db, _LISTED_KEY, roster.generation)
    else:
        _fill(run, embeddings, vectors, roster, {})
    drop_doubtful_vectors(embeddings.database, vectors.store, lambda: _in_use(vectors, roster))
    _prune(vectors, roster)


def update(
    run: StageRun, embeddings: Embeddings, keywords: KeywordIndex, read_roster: Callable[[], Roster], is_serving: bool
) -> str | None:
    if not (vectors := embeddings.identified()):
        return "the embedding provider is set to none, so search goes by keywords alone"
    store, chroma = vectors.store, vectors.chroma
    with run.database.read() as db:
        basis, state = f"{get_meta(db, 'identity')} {generation(db)} {store.model}", get_meta(db, _STATE_KEY)
    if state != f"{basis} {store.state()}":
        _catch_up(run, embeddings, vectors, keywords, read_roster())
        with run.database.write() as db:
            set_meta(db, _STATE_KEY, state := f"{basis} {store.state()}")
    embeddings.switch_to_chosen()
    if is_serving:
        vectors.related_words(["warm"])
    if embeddings.keeps_chroma and (not chroma.reflects(state) or (is_serving and not chroma.is_loaded())):
        parts = _source_and_tests(read_roster().passages)
        source, tests = (gists[locate(store.gists(), gists)[1]] for gists in parts)
        chroma.sync(source, tests, state, run.report)
    return chroma.trouble
