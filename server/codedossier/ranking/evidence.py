"""The candidates for a query, and what speaks for each. `relevance` weighs it."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from codedossier.model import DossierError
from codedossier.ranking.lexical import Candidates, Lexicon, query_words
from codedossier.ranking.semantic import VectorSearch, VectorSource, cosines, nearest_rows
from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask, as_keys, distinct, locate
from codedossier.store.graph import CALLING, edges_from
from codedossier.store.keywords import KeywordIndex, to_terms
from codedossier.store.names import squeezed
from codedossier.store.symbols import names_by_key
from codedossier.store.vectors import Vectors
from codedossier.syntax.words import compounds, split_words

Mode = Literal["hybrid", "semantic", "keyword"]

_CANDIDATES = 70
# Source is looked for this many times further down.
_DEPTH = 4
# How many matches a ranking has room for, those that are only listed behind the candidates included.
MAX_MATCHES = 500
# What the best few call may be the answer, in words that the query does not have.
_CALLERS_FOLLOWED = 12
# A synonym's weight grows from nothing at the first cosine to that of the word itself at the second.
_SYNONYM_COSINES = (0.15, 0.6)
# Scanning this many takes about 10 ms.
_MAX_TESTS_SCANNED = 40_000
_WORDS_OF_A_SENTENCE = 11
_RELATED_COSINE, _RELATED_COVERAGE = 0.25, 0.2
# The best cosine, and half the share of the query's words that the workspace has. docs/evaluation.md has its effect.
_LEAST_FIT = 0.77
_COSINE_WITHOUT_VECTORS, _SHARE_WITHOUT_WORDS = 0.5, 0.9
_MARKED_AS_CODE = re.compile(r"[.#`](\w+)|\b(\w+)\(")


@dataclass(frozen=True)
class Sources:
    code: KeywordIndex
    subjects: KeywordIndex
    vectors: VectorSearch | None


@dataclass
class Evidence:
    rows: Rows
    # A measure for each row. One that the mode or the index cannot give is left out.
    measures: dict[str, Numbers] = field(default_factory=dict)
    # Calls by the leading candidates, as positions in `rows`.
    callers: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    callees: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    # Even the best candidate has nothing to do with the query.
    is_unrelated: bool = False
    # It has little to do with it.
    is_weak: bool = False
    # All that matches, the best first: by words and commits, or else by meaning. The candidates come from its start.
    matches: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    vector_source: VectorSource | None = None
    notes: list[str] = field(default_factory=list)


def _synonyms(vectors: VectorSearch, code: Lexicon, words: Mapping[str, str]) -> dict[str, dict[str, float]]:
    stems = [stem for stem in code.rarest(list(words)) if words[stem].isascii() and words[stem].isalpha()]
    synonyms: dict[str, dict[str, float]] = {stem: {} for stem in stems}
    try:
        near = vectors.related_words([words[stem] for stem in stems])
    except DossierError:
        # Embedding the query fails too, and the answer says why.
        return {}
    for stem, related in zip(stems, near, strict=False):
        for word, cosine in sorted(related.items(), key=lambda pair: pair[1]):
            if weight := float(np.interp(cosine, _SYNONYM_COSINES, (0, 1))):
                synonyms[stem] |= dict.fromkeys(to_terms([word]), weight)
    return synonyms


def _share_among(stems: Mapping[str, str], name: str) -> float:
    terms = to_terms(split_words(name))
    return sum(term in stems for term in terms) / max(len(terms), 1)


def _mentions(query: str, stems: Mapping[str, str], names: Sequence[tuple[str, str]]) -> dict[str, Numbers]:
    """Whether the query writes out a symbol's name as code, or its class's, and how many of its name's words it has."""
    written = set(re.findall(r"[^\W_]+", squeezed(query)))
    as_code = set(map(squeezed, [*compounds(query), *map("".join, _MARKED_AS_CODE.findall(query))]))
    measures = {
        "mention": [squeezed(name) in as_code for name, _ in names],
        "scope": [not written.isdisjoint(squeezed(qualified).split(".")[:-1]) for _, qualified in names],
        "nameWords": [_share_among(stems, name) for name, _ in names],
    }
    return {name: np.array(values, np.float32) for name, values in measures.items()}


def _embed(vectors: VectorSearch, query: str, words: Mapping[str, str], evidence: Evidence) -> Vectors | None:
    try:
        vector = vectors.embed_query(query)
        if len(query.split()) >= _WORDS_OF_A_SENTENCE and vectors.is_local:
            # An embedding text is bare words, so a sentence lies nearer to it halfway to its own bare words.
            vector = vector + vectors.embed_query(" ".join(words.values()))
    except DossierError as error:
        evidence.notes.append(f"Searched by keywords alone: {error}.")
        return None
    return vector / np.float32(np.linalg.norm(vector))


def _add_calls(view: View, evidence: Evidence, leaders: Rows, allowed: Mask) -> None:
    edges = edges_from(view.db, view.symbol_table.keys[leaders].tolist(), CALLING)
    callees, is_there = locate(view.symbol_table.keys, as_keys(edge.target for edge in edges))
    is_kept = is_there & allowed[callees]
    evidence.rows = distinct(np.concatenate([evidence.rows, callees[is_kept]]))
    evidence.callers = np.searchsorted(evidence.rows, view.rows_of(edge.source for edge in edges)[is_kept])
    evidence.callees = np.searchsorted(evidence.rows, callees[is_kept])


def _some_of_each(view: View, ranked: Rows, limit: int) -> Rows:
    """Tests and prose repeat a query's words, and would leave no room for the source that they speak of."""
    is_source = view.symbol_table.is_source[ranked]
    return ranked[np.where(is_source, is_source.cumsum() <= limit, np.arange(len(ranked)) < limit)]


def _worth_scanning(view: View, allowed: Mask, by_words: Rows) -> Mask:
    """Tests have no vector index. Of very many, only those whose file has a match by words are compared by meaning."""
    symbol_table = view.symbol_table
    if (
        np.count_nonzero(allowed & symbol_table.is_test) <= _MAX_TESTS_SCANNED
        or not (allowed & symbol_table.is_source).any()
    ):
        return allowed
    return allowed & (~symbol_table.is_test | symbol_table.in_files(symbol_table.file_ids[by_words].tolist()))


class _Wording:
    """A query's words, as the two BM25 indexes see them."""

    def __init__(self, sources: Sources, query: str, words: Mapping[str, str], vectors: VectorSearch | None) -> None:
        self._query, self._words = query, words
        self.code, self.subjects = Lexicon(sources.code), Lexicon(sources.subjects)
        self._synonyms = _synonyms(vectors, self.code, words) if vectors else {}
        self.in_code, self.in_subjects = self.code.words(list(words), self._synonyms), self.subjects.words(list(words))

    def measures(self, view: View, keys: list[int]) -> dict[str, Numbers]:
        code, names, candidates = self.code, names_by_key(view.db, keys), Candidates(keys)
        with_synonyms = code.scores(self.in_code, candidates)
        has_synonyms = any(self._synonyms.values())
        plain = code.scores(code.words(list(self._words)), candidates) if has_synonyms else with_synonyms
        return {
            "words": plain,
            "synonyms": (with_synonyms - plain).clip(min=0),
            "phrases": code.scores(code.phrases(self._query), candidates),
            "commits": self.subjects.scores(self.in_subjects, candidates),
            **_mentions(self._query, self._words, [names[key] for key in keys]),
        }


def gather(view: View, sources: Sources, query: str, allowed: Mask, mode: Mode, named: Rows) -> Evidence:
    """`named` are rows that the query points at by other means. They are candidates whether or not they match."""
    limit, words, evidence = _CANDIDATES, query_words(query), Evidence(named)
    vectors = sources.vectors if mode != "keyword" else None
    found, scanned, wording = [], allowed, None
    # The model runs without the interpreter lock, so on another core it costs the search by words no time.
    with ThreadPoolExecutor(1) as beside:
        embedding = beside.submit(lambda: _embed(vectors, query, words, evidence) if vectors else None)
        if mode != "semantic" or embedding.result() is None:
            wording = _Wording(sources, query, words, vectors if mode == "hybrid" else None)
            by_words = wording.code.best(view, wording.in_code, allowed, MAX_MATCHES)
            room = max(MAX_MATCHES - len(by_words), limit // 3)
            by_commits = wording.subjects.best(view, wording.in_subjects, allowed & ~view.symbol_table.is_test, room)
            evidence.matches = np.concatenate([by_words, by_commits[~np.isin(by_commits, by_words)]])[:MAX_MATCHES]
            found = [_some_of_each(view, by_words[: _DEPTH * limit], limit), by_commits[: limit // 3]]
            scanned = _worth_scanning(view, allowed, by_words[: _DEPTH * limit])
    vector = embedding.result()
    if vector is not None and vectors:
        near, evidence.vector_source = nearest_rows(
            view, vectors, vector, scanned, _DEPTH * limit if wording else MAX_MATCHES
        )
        found.insert(0, _some_of_each(view, near[: _DEPTH * limit], limit))
        evidence.matches = evidence.matches if wording else near
    evidence.rows = distinct(np.concatenate([named, *found]))
    _add_calls(view, evidence, np.concatenate([rows[:_CALLERS_FOLLOWED] for rows in found[:2]]), allowed)

    keys, measures = view.symbol_table.keys[evidence.rows].tolist(), evidence.measures
    if vector is not None and vectors:
        measures["meaning"] = np.nan_to_num(cosines(view, vectors, vector, evidence.rows))
    if wording and keys:
        measures |= wording.measures(view, keys)
        if "meaning" in measures and 0 < measures["meaning"].max() < _RELATED_COSINE:
            best = keys[measures["words"].argmax()]
            evidence.is_unrelated = wording.code.coverage(list(words), best) < _RELATED_COVERAGE
    elif keys:
        evidence.is_unrelated = measures["meaning"].max() < _RELATED_COSINE
    if keys:
        known = wording.code.known_share(list(words), wording.subjects) if wording else _SHARE_WITHOUT_WORDS
        cosine = measures["meaning"].max() if "meaning" in measures else _COSINE_WITHOUT_VECTORS
        evidence.is_weak = bool(cosine + known / 2 < _LEAST_FIT)
    return evidence
