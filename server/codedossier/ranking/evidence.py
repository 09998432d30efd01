"""The candidates for a query, and what speaks for each. `relevance` weighs it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from codedossier.model import DossierError
from codedossier.ranking.lexical import Lexicon, query_words
from codedossier.ranking.semantic import VectorSearch, VectorSource, cosines, nearest_rows
from codedossier.ranking.view import Rows, View
from codedossier.signals.standings import Numbers
from codedossier.store.graph import CALLING, edges_from
from codedossier.store.keywords import KeywordIndex, to_terms
from codedossier.store.roster import Mask, as_keys, locate
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.store.vectors import Vectors
from codedossier.syntax.words import compounds, split_words

Mode = Literal["hybrid", "semantic", "keyword"]

_CANDIDATES = 100
# What the best few call may be the answer, in words that the query does not have.
_CALLERS_FOLLOWED = 8
# A synonym's weight grows from nothing at the first cosine to that of the word itself at the second.
SYNONYM_COSINES = (0.2, 0.85)
_MARKED_AS_CODE = re.compile(r"[.#`](\w+)|(\w+)\(")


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
    # Calls between candidates, as positions in `rows`.
    callers: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    callees: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    # How much of the query the best match by words accounts for, from 0 to 1.
    coverage: float = 0
    vector_source: VectorSource | None = None
    notes: list[str] = field(default_factory=list)


def _synonyms(vectors: VectorSearch, code: Lexicon, words: Mapping[str, str]) -> dict[str, dict[str, float]]:
    stems = [stem for stem in code.rarest(list(words)) if words[stem].isascii() and words[stem].isalpha()]
    synonyms: dict[str, dict[str, float]] = {stem: {} for stem in stems}
    for stem, related in zip(stems, vectors.related_words([words[stem] for stem in stems]), strict=False):
        for word, cosine in sorted(related.items(), key=lambda pair: pair[1]):
            if weight := float(np.interp(cosine, SYNONYM_COSINES, (0, 1))):
                synonyms[stem] |= dict.fromkeys(to_terms([word]), weight)
    return synonyms


def _squeezed(name: str) -> str:
    return name.replace("_", "").lower().rstrip("?!")


def _mentions(query: str, stems: Mapping[str, str], symbols: Sequence[StoredSymbol]) -> dict[str, Numbers]:
    """Whether the query writes out a symbol's name as code, or its class's, and how many of its name's words it has."""
    written = set(map(_squeezed, re.findall(r"\w+", query)))
    as_code = set(map(_squeezed, [*compounds(query), *map("".join, _MARKED_AS_CODE.findall(query))]))
    names = [to_terms(split_words(symbol.name)) for symbol in symbols]
    scopes = [set(map(_squeezed, symbol.qualified_name.split(".")[:-1])) for symbol in symbols]
    measures = {
        "mention": [_squeezed(symbol.name) in as_code for symbol in symbols],
        "scope": [not written.isdisjoint(scope) for scope in scopes],
        "nameWords": [sum(stem in stems for stem in name) / max(len(name), 1) for name in names],
    }
    return {name: np.array(values, np.float32) for name, values in measures.items()}


def _embed(sources: Sources, query: str, mode: Mode, evidence: Evidence) -> Vectors | None:
    try:
        return sources.vectors.embed_query(query) if sources.vectors and mode != "keyword" else None
    except DossierError as error:
        evidence.notes.append(f"Searched by keywords alone: {error}.")
        return None


def _add_calls(view: View, evidence: Evidence, leaders: Rows, allowed: Mask) -> None:
    called = (edge.target for edge in edges_from(view.db, view.roster.keys[leaders].tolist(), CALLING))
    evidence.rows = np.union1d(evidence.rows, np.flatnonzero(allowed & view.roster.with_keys(called)))
    keys = view.roster.keys[evidence.rows]
    edges = edges_from(view.db, keys.tolist(), CALLING)
    callees, is_candidate = locate(keys, as_keys(edge.target for edge in edges))
    evidence.callers = locate(keys, as_keys(edge.source for edge in edges))[0][is_candidate]
    evidence.callees = callees[is_candidate]


def gather(view: View, sources: Sources, query: str, allowed: Mask, mode: Mode, named: Rows, depth: int) -> Evidence:
    """`named` are rows that the query points at by other means. They are candidates whether or not they match."""
    limit, words, evidence = max(_CANDIDATES, depth), query_words(query), Evidence(named)
    code, subjects, vectors = Lexicon(sources.code), Lexicon(sources.subjects), sources.vectors
    found, synonyms = [], None
    if (vector := _embed(sources, query, mode, evidence)) is not None and vectors:
        near, evidence.vector_source = nearest_rows(view, vectors, vector, allowed, limit)
        found.append(near)
        synonyms = _synonyms(vectors, code, words) if mode == "hybrid" else None
    if uses_words := mode != "semantic" or vector is None:
        in_code, in_subjects = code.words(list(words), synonyms), subjects.words(list(words))
        found += [code.best(view, in_code, allowed, limit), subjects.best(view, in_subjects, allowed, limit // 3)]
    evidence.rows = np.unique(np.concatenate([named, *found]))
    _add_calls(view, evidence, np.concatenate([rows[:_CALLERS_FOLLOWED] for rows in found[:2]]), allowed)

    keys, measures = view.roster.keys[evidence.rows].tolist(), evidence.measures
    if vector is not None and vectors:
        measures["meaning"] = np.nan_to_num(cosines(view, vectors, vector, evidence.rows))
    if uses_words and keys:
        symbols = symbols_by_key(view.db, keys)
        measures["words"] = code.scores(code.words(list(words)), keys)
        measures["synonyms"] = (code.scores(in_code, keys) - measures["words"]).clip(min=0)
        measures["phrases"] = code.scores(code.phrases(query), keys)
        measures["commits"] = subjects.scores(in_subjects, keys)
        measures |= _mentions(query, words, [symbols[key] for key in keys])
        evidence.coverage = code.coverage(list(words), keys[measures["words"].argmax()])
    return evidence
