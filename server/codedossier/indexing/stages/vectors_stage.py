"""Finds or makes a vector for each embedding text that has none, and brings Chroma in line."""

from collections.abc import Iterable, Iterator

import numpy as np

from codedossier.indexing.scrubbing import drop_doubtful_vectors
from codedossier.indexing.stages.embedding_jobs import (
    TEXTS_WORTH_ESTIMATING,
    Job,
    Made,
    Passages,
    embed,
    embed_in_child,
    estimate_in_child,
    estimated_source,
    in_order_of_need,
)
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.model import DossierError, text_key
from codedossier.store.arrays import Keys, as_keys, distinct
from codedossier.store.database import get_meta, set_meta
from codedossier.store.files import generation
from codedossier.store.symbol_table import SymbolTable
from codedossier.store.vectors import Packed, VectorStore
from codedossier.vectors.embeddings import Embeddings
from codedossier.vectors.vector_index import VectorIndex

_STATE_KEY = "vectors.state"
_LISTED_KEY = "vectors.words_listed_at"
_VOCABULARY_SIZE = 12_000
# Edits change only the rarest words of a full vocabulary. It is listed again once this share of files has changed.
_VOCABULARY_DRIFT = 0.01
# An edit's few texts go to the model that the owner has for queries, which spares a second copy its memory.
_TEXTS_WORTH_A_PROCESS = 64
# Vectors that nothing uses are kept for a return to another branch: this many, or a quarter as many as are in use.
_LEAST_SPARE_VECTORS = 10_000
# The same where they can be estimated again in a second.
_LEAST_SPARE_ESTIMATES = 1000


def _made(run: StageRun, vectors: VectorIndex, job: Job) -> Iterator[Made]:
    if vectors.is_local and len(job.passages) + len(job.words) < _TEXTS_WORTH_A_PROCESS:
        try:
            return embed(vectors.embedder(), job)
        except DossierError:
            pass  # The model has yet to be downloaded, which can be slow and so is left to the child.
    estimates = vectors.may_estimate and len(job.passages) > TEXTS_WORTH_ESTIMATING
    threads = 1 if run.workers.spares_battery else None
    return run.workers.main.stream(estimate_in_child if estimates else embed_in_child, vectors.choice, threads, job)


def _save_all(store: VectorStore, found: Iterable[tuple[Keys, Packed]]) -> None:
    for vector_keys, packed in found:
        store.save(vector_keys, packed)


def _without_vectors(vectors: VectorIndex, passages: Passages) -> Passages:
    store = vectors.store if vectors.may_estimate else vectors.store.exact
    return passages[~store.has(passages["vector_key"])]


def _source_and_tests(passages: Passages) -> tuple[Keys, Keys]:
    vector_keys, is_test = passages["vector_key"], passages["is_test"]
    return distinct(vector_keys[~is_test]), distinct(vector_keys[is_test])


def _fill(
    run: StageRun, embeddings: Embeddings, vectors: VectorIndex, symbol_table: SymbolTable, words: dict[int, str]
) -> None:
    exact, estimated = vectors.store.exact, vectors.store.estimated
    passages, word_keys = _without_vectors(vectors, symbol_table.passages), as_keys(words)
    word_keys = word_keys[~exact.has(word_keys)]
    if not len(passages) + len(word_keys):
        return
    for key in vectors.identity.keys:
        _save_all(exact, embeddings.borrow(key, np.union1d(passages["vector_key"], word_keys)))
    if vectors.may_estimate:
        lacking = distinct(_without_vectors(vectors, passages)["vector_key"])
        _save_all(estimated, embeddings.borrow(estimated.model, lacking))
    _save_all(exact, vectors.chroma.lend(*_source_and_tests(_without_vectors(vectors, passages)), run.report))

    open_files = [file.id for file in symbol_table.files.values() if file.path in run.open_files]
    word_keys, passages = word_keys[~exact.has(word_keys)], _without_vectors(vectors, passages)
    # A short function's embedding text may be a single word.
    passages = in_order_of_need(passages[~np.isin(passages["vector_key"], word_keys)], open_files)
    if not (total := len(passages) + len(word_keys)):
        return
    run.report(done := 0, total)
    for made in _made(run, vectors, Job(run.database.path, passages, [words[key] for key in word_keys.tolist()])):
        (estimated if made.are_estimates else exact).save(made.vector_keys, made.packed)
        run.report(done := done + len(made.vector_keys), total)


def _in_use(vectors: VectorIndex, symbol_table: SymbolTable) -> Keys:
    return distinct(np.concatenate([symbol_table.vector_keys, vectors.word_keys()]))


def _prune(vectors: VectorIndex, symbol_table: SymbolTable) -> None:
    least = _LEAST_SPARE_ESTIMATES if vectors.may_estimate else _LEAST_SPARE_VECTORS
    spare = max(least, len(symbol_table.passages) // 4)
    # Pruning reads the whole store, so it waits until there is as much to remove as to keep spare.
    if vectors.store.count() > len(symbol_table.passages) + len(vectors.words()) + 2 * spare:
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
    vectors.set_pending(len(estimated_source(vectors.store, symbol_table.passages)))


def _symbol_table(run: StageRun) -> SymbolTable:
    with run.database.read() as db:
        return run.stores.symbol_table(db)


def _embed_missing(run: StageRun, embeddings: Embeddings) -> str | None:
    if not (vectors := embeddings.identified()):
        return "the embedding provider is set to none, so search goes by keywords alone"
    store, chroma = vectors.store, vectors.chroma
    with run.database.read() as db:
        basis = f"{get_meta(db, 'identity')} {generation(db)} {store.model} {vectors.may_estimate}"
        state = get_meta(db, _STATE_KEY)
    is_first_run = state is None
    if state != f"{basis} {store.state()}":
        _catch_up(run, embeddings, vectors, _symbol_table(run))
        with run.database.write() as db:
            set_meta(db, _STATE_KEY, state := f"{basis} {store.state()}")
    embeddings.switch_to_chosen()
    if is_first_run:
        # What follows needs its memory.
        run.workers.main.stop()
    # A machine that cannot reach the hub is spared a try at each single query.
    if is_first_run or embeddings.keeps_chroma:
        embeddings.prepare_reranker()
    if run.is_serving:
        vectors.related_words(["warm"])
    if embeddings.keeps_chroma and (not chroma.reflects(state) or (run.is_serving and not chroma.is_loaded())):
        parts = _source_and_tests(_symbol_table(run).passages)
        source, tests = (vector_keys[store.has(vector_keys)] for vector_keys in parts)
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
    # It is much shorter than history, so it goes first.
    niceness=3,
    long_run_seconds=0.7,
    remembers_failure=True,
)
