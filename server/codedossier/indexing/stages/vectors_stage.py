"""Finds or makes a vector for each embedding text that has none, and brings Chroma in line."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import Embedder, load_embedder
from codedossier.indexing.scrubbing import drop_doubtful_vectors
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.model import DossierError, text_key
from codedossier.store.arrays import Keys, as_keys, distinct, locate
from codedossier.store.database import get_meta, set_meta, snapshot
from codedossier.store.files import generation, read_embedding_texts
from codedossier.store.symbol_table import SymbolTable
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
            texts = read_embedding_texts(db, passages[start : start + size][["file", "key", "vector_key"]].tolist())
        yield texts
    for start in range(0, len(words), size):
        yield {text_key(word): word for word in words[start : start + size]}


def _embed(embedder: Embedder, database: Path, passages: Passages, words: list[str]) -> Iterator[tuple[Keys, Packed]]:
    for batch in filter(None, _batches(database, passages, words, embedder.batch_size)):
        yield as_keys(batch), pack(embedder.embed_passages(list(batch.values())))


def _embed_in_child(
    choice: EmbedderChoice, threads: int | None, database: Path, passages: Passages, words: list[str]
) -> Iterator[tuple[Keys, Packed]]:
    return _embed(load_embedder(choice, True, threads=threads), database, passages, words)


def _made(run: StageRun, vectors: VectorIndex, passages: Passages, words: list[str]) -> Iterator[tuple[Keys, Packed]]:
    if vectors.is_local and len(passages) + len(words) < _TEXTS_WORTH_A_PROCESS:
        try:
            return _embed(vectors.embedder(), run.database.path, passages, words)
        except DossierError:
            pass  # The model has yet to be downloaded, which can be slow and so is left to the child.
    threads = 1 if run.workers.spares_battery else None
    return run.workers.main.stream(_embed_in_child, vectors.choice, threads, run.database.path, passages, words)


def _lacking(store: VectorStore, vector_keys: Keys) -> Keys:
    return vector_keys[~locate(store.vector_keys(), vector_keys)[1]]


def _save_all(store: VectorStore, found: Iterable[tuple[Keys, Packed]]) -> None:
    for vector_keys, packed in found:
        store.save(vector_keys, packed)


def _without_vectors(store: VectorStore, passages: Passages) -> Passages:
    return passages[~locate(store.vector_keys(), passages["vector_key"])[1]]


def _source_and_tests(passages: Passages) -> tuple[Keys, Keys]:
    vector_keys, is_test = passages["vector_key"], passages["is_test"]
    return distinct(vector_keys[~is_test]), distinct(vector_keys[is_test])


def _in_order_of_need(passages: Passages, open_files: list[int]) -> Passages:
    """One for each key. Source comes before tests: most searches are after it, and tests can be half of the work."""
    passages = passages[np.lexsort((passages["file"], passages["is_test"], ~np.isin(passages["file"], open_files)))]
    return passages[np.sort(np.unique(passages["vector_key"], return_index=True)[1])]


def _fill(
    run: StageRun, embeddings: Embeddings, vectors: VectorIndex, symbol_table: SymbolTable, words: dict[int, str]
) -> None:
    store = vectors.store
    passages, word_keys = _without_vectors(store, symbol_table.passages), _lacking(store, as_keys(words))
    if not len(passages) + len(word_keys):
        return
    for key in vectors.identity.keys:
        _save_all(store, embeddings.borrow(key, np.union1d(passages["vector_key"], word_keys)))
    _save_all(store, vectors.chroma.lend(*_source_and_tests(_without_vectors(store, passages)), run.report))

    open_files = [file.id for file in symbol_table.files.values() if file.path in run.open_files]
    passages = _in_order_of_need(_without_vectors(store, passages), open_files)
    # A short function's embedding text may be a single word.
    new_words = [words[key] for key in np.setdiff1d(_lacking(store, word_keys), passages["vector_key"]).tolist()]
    if not (total := len(passages) + len(new_words)):
        return
    run.report(done := 0, total)
    for made, packed in _made(run, vectors, passages, new_words):
        store.save(made, packed)
        run.report(done := done + len(made), total)


def _in_use(vectors: VectorIndex, symbol_table: SymbolTable) -> Keys:
    return distinct(np.concatenate([symbol_table.vector_keys, vectors.word_keys()]))


def _prune(vectors: VectorIndex, symbol_table: SymbolTable) -> None:
    spare = max(_LEAST_SPARE_VECTORS, len(symbol_table.passages) // 4)
    # Pruning reads the whole store, so it waits until there is as much to remove as to keep spare.
    if len(vectors.store.vector_keys()) > len(symbol_table.passages) + _VOCABULARY_SIZE + 2 * spare:
        vectors.store.prune(_in_use(vectors, symbol_table), spare)


def _needs_new_words(run: StageRun, vectors: VectorIndex, symbol_table: SymbolTable) -> bool:
    with run.database.read() as db:
        listed_at = get_meta(db, _LISTED_KEY, 0)
    changed = sum(file.generation > listed_at for file in symbol_table.files.values())
    return changed > _VOCABULARY_DRIFT * len(symbol_table.files) or len(vectors.words()) < _VOCABULARY_SIZE


def _catch_up(run: StageRun, embeddings: Embeddings, vectors: VectorIndex, symbol_table: SymbolTable) -> None:
    # With a service, each query would pay for its words' vectors too.
    if vectors.is_local and _needs_new_words(run, vectors, symbol_table):
        words = run.stores.keywords.vocabulary(_VOCABULARY_SIZE)
        _fill(run, embeddings, vectors, symbol_table, {text_key(word): word for word in words})
        vectors.set_words(words)
        with run.database.write() as db:
            set_meta(db, _LISTED_KEY, symbol_table.generation)
    else:
        _fill(run, embeddings, vectors, symbol_table, {})
    drop_doubtful_vectors(embeddings.database, vectors.store, lambda: _in_use(vectors, symbol_table))
    _prune(vectors, symbol_table)


def _symbol_table(run: StageRun) -> SymbolTable:
    with run.database.read() as db:
        return run.stores.symbol_table(db)


def _embed_missing(run: StageRun, embeddings: Embeddings) -> str | None:
    if not (vectors := embeddings.identified()):
        return "the embedding provider is set to none, so search goes by keywords alone"
    store, chroma = vectors.store, vectors.chroma
    with run.database.read() as db:
        basis, state = f"{get_meta(db, 'identity')} {generation(db)} {store.model}", get_meta(db, _STATE_KEY)
    is_first_run = state is None
    if state != f"{basis} {store.state()}":
        _catch_up(run, embeddings, vectors, _symbol_table(run))
        with run.database.write() as db:
            set_meta(db, _STATE_KEY, state := f"{basis} {store.state()}")
    embeddings.switch_to_chosen()
    # A machine that cannot reach the hub is spared a try at each single query.
    if is_first_run or embeddings.keeps_chroma:
        embeddings.prepare_reranker()
    if run.is_serving:
        vectors.related_words(["warm"])
    if embeddings.keeps_chroma and (not chroma.reflects(state) or (run.is_serving and not chroma.is_loaded())):
        parts = _source_and_tests(_symbol_table(run).passages)
        source, tests = (vector_keys[locate(store.vector_keys(), vector_keys)[1]] for vector_keys in parts)
        chroma.sync(source, tests, state, run.report)
    return chroma.trouble


def _update(run: StageRun) -> str | None:
    if not run.embeddings:
        return None
    with run.embeddings.updating:
        return _embed_missing(run, run.embeddings)


# It has no rules: vectors are kept by model and text, so one is made again exactly when either changes.
STAGE = Stage(
    name="vectors",
    needs=("symbols",),
    yields_to=("graph",),
    update=_update,
    # It can use every core, so it takes what history leaves.
    niceness=10,
    long_run_seconds=0.7,
    remembers_failure=True,
)
