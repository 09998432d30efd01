"""The candidates for a query, and all that was found out about them. `features` puts it on one scale."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np

from codedossier.model import DossierError
from codedossier.ranking.exact_matches import by_commit, by_frames, by_route
from codedossier.ranking.lexical import Candidates, Lexicon, Terms, counted_terms, query_words, terms_of
from codedossier.ranking.mentions import called_by, find_mentions, spread_down, surely_meant
from codedossier.ranking.precedents import precedents
from codedossier.ranking.quotes import by_quotes
from codedossier.ranking.report import Report
from codedossier.ranking.semantic import VectorSearch, VectorSource, cosines, nearest_rows
from codedossier.ranking.view import Points, Rows, View, strongest, weighted_sum
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask, distinct
from codedossier.store.keywords import KeywordIndex, to_terms
from codedossier.store.vectors import Vectors
from codedossier.syntax.words import compounds

Mode = Literal["hybrid", "semantic", "keyword"]

_CANDIDATES = 70
# Those that each of the lesser clues may add.
_NOMINEES = 30
# Source is looked for this far down.
_LOOKED_THROUGH = 280
# How many matches a ranking has room for, those that are only listed behind the candidates included.
MAX_MATCHES = 500
# What the best few call may be the answer, in words that the query does not have.
_LEADERS = 12
_TESTS = 10
_MAIN_TERMS = 20
_TERMS_OF_A_LINE = 6
# A synonym's weight grows from nothing at the first cosine to that of the word itself at the second.
_SYNONYM_COSINES = (0.15, 0.6)
_MAX_WORDS_WITH_SYNONYMS = 24
# Scanning this many takes about 10 ms.
_MAX_TESTS_SCANNED = 40_000
_WORDS_OF_A_SENTENCE = 11
_EMBEDDED_CHARACTERS = 500


@dataclass(frozen=True)
class Sources:
    code: KeywordIndex
    messages: KeywordIndex
    vectors: VectorSearch | None


@dataclass
class Evidence:
    report: Report
    code: Lexicon
    rows: Rows
    # BM25 scores and cosines, for each row. What the mode or the index cannot give is left out.
    scores: dict[str, Numbers] = field(default_factory=dict)
    cosines: dict[str, Numbers] = field(default_factory=dict)
    # The BM25 scores of the report's main words, each by itself.
    by_term: dict[str, Numbers] = field(default_factory=dict)
    # What points at a few symbols.
    clues: dict[str, Points] = field(default_factory=dict)
    # By file id: what commits with a like message changed.
    changed_files: Points = field(default_factory=dict)
    # All that matches, the best first: by words, or else by meaning. The candidates come from its start.
    matches: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    vector_source: VectorSource | None = None
    notes: list[str] = field(default_factory=list)


def _synonyms(vectors: VectorSearch, title: str) -> dict[str, Terms]:
    words = {stem: word for stem, word in query_words(title).items() if word.isascii() and word.isalpha()}
    synonyms: dict[str, dict[str, float]] = {stem: {} for stem in list(words)[:_MAX_WORDS_WITH_SYNONYMS]}
    try:
        near = vectors.related_words([words[stem] for stem in synonyms])
    except DossierError:
        # Embedding the query fails too, and the answer says why.
        return {}
    for stem, related in zip(synonyms, near, strict=False):
        for word, cosine in sorted(related.items(), key=lambda pair: pair[1]):
            if weight := float(np.interp(cosine, _SYNONYM_COSINES, (0, 1))):
                synonyms[stem] |= dict.fromkeys(to_terms([word]), weight)
    return dict(synonyms)


def _embed(vectors: VectorSearch, evidence: Evidence) -> dict[str, Vectors]:
    report = evidence.report
    try:
        if not report.is_one_line and vectors.is_local:
            whole = f"{report.title}\n{report.prose}\n{report.code}"[:_EMBEDDED_CHARACTERS]
            return {"meaning.title": vectors.embed_query(report.title), "meaning.all": vectors.embed_query(whole)}
        vector = vectors.embed_query(f"{report.title}\n{report.prose}".strip())
        if len(report.title.split()) >= _WORDS_OF_A_SENTENCE and vectors.is_local:
            # An embedding text is bare words, so a sentence lies nearer to it halfway to its own bare words.
            vector = vector + vectors.embed_query(" ".join(query_words(report.title).values()))
    except DossierError as error:
        evidence.notes.append(f"Searched by keywords alone: {error}.")
        return {}
    return dict.fromkeys(["meaning.title", "meaning.all"], vector / np.float32(np.linalg.norm(vector)))


def _some_of_each(view: View, ranked: Rows) -> Rows:
    """Tests and prose repeat a query's words, and would leave no room for the source that they speak of."""
    is_source = view.symbol_table.is_source[ranked := ranked[:_LOOKED_THROUGH]]
    return ranked[np.where(is_source, is_source.cumsum() <= _CANDIDATES, np.arange(len(ranked)) < _CANDIDATES // 2)]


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
    """A report's words, as clauses for the BM25 index of the code."""

    def __init__(self, code: Lexicon, report: Report, vectors: VectorSearch | None) -> None:
        title, in_code = counted_terms(report.title), counted_terms(report.code)
        prose = counted_terms("" if report.is_one_line else "\n".join([report.prose, *report.messages]))
        synonyms = _synonyms(vectors, report.title) if vectors else {}
        self.terms = weighted_sum((2, title), (1, prose), (0.5, in_code))
        telling = sorted(self.terms, key=lambda term: (term not in title, -self.terms[term] * code.rarity(term)))
        self.main_terms = [term for term in telling if code.frequency(term)][:_MAIN_TERMS]
        self.clauses = {
            "synonyms": code.words(self.terms, synonyms),
            "words.all": code.words(self.terms),
            "words.title": code.words(title),
            "words.code": code.words(in_code),
            "phrases.title": code.phrases(pairwise(terms_of(report.title))),
            "phrases.prose": code.phrases(pairwise(terms_of(report.prose))),
            "phrases.names": code.phrases(map(terms_of, compounds(report.code))),
            "phrases.traced": code.phrases(terms_of(line)[:_TERMS_OF_A_LINE] for line in report.traced.split("\n")),
        }


def _matching_tests(view: View, code: Lexicon, wording: _Wording) -> Points:
    table = view.symbol_table
    rows, scores = code.best(view, wording.clauses["synonyms"], table.is_test & ~table.with_kinds(["class"]), _TESTS)
    return dict(zip(table.keys[rows].tolist(), ((scores / scores.max(initial=1e-9)) ** 3).tolist(), strict=True))


def _follow_clues(view: View, sources: Sources, evidence: Evidence, wording: _Wording, allowed: Mask) -> None:
    report, clues = evidence.report, evidence.clues
    named = find_mentions(view, report)
    # A URL names its handler.
    named.prose.update(clues["route"])
    clues |= {"named": named.anywhere(), "namedInTitle": named.title, "namedInProse": named.prose}
    clues["meant"] = surely_meant(view, named.title, allowed) if report.is_one_line else {}
    clues["below"] = spread_down(view, weighted_sum((1, clues["named"]), (0.5, clues["frame"])))
    clues["quote"] = by_quotes(view, evidence.code, report.messages or [report.title])
    by_message, by_test = precedents(
        view, Lexicon(sources.messages), wording.terms, _matching_tests(view, evidence.code, wording)
    )
    clues["commits"], clues["tests"], evidence.changed_files = by_message.symbols, by_test.symbols, by_message.files


def _nominees(view: View, clues: Mapping[str, Points], allowed: Mask) -> Iterator[Rows]:
    for name, points in clues.items():
        rows = view.symbol_table.find(strongest(points, len(points)))
        yield rows[allowed[rows]][: MAX_MATCHES if name in ("commit", "frame") else _NOMINEES]


def _leaders(view: View, ranked: Rows) -> Points:
    return {key: 1 / rank for rank, key in enumerate(view.symbol_table.keys[ranked[:_LEADERS]].tolist(), 2)}


def gather(view: View, sources: Sources, report: Report, allowed: Mask, mode: Mode, named: Rows) -> Evidence:
    """`named` are rows that the query points at by other means. They are candidates whether or not they match."""
    code, vectors = Lexicon(sources.code), sources.vectors if mode != "keyword" and report.title else None
    evidence, found, scanned, wording = Evidence(report, code, named), list[Rows](), allowed, None
    evidence.clues = {
        "frame": by_frames(view, report.text),
        "route": by_route(view, report),
        "commit": by_commit(view, report.text),
    }
    # The model runs without the interpreter lock, so on another core it costs the search by words no time.
    with ThreadPoolExecutor(1) as beside:
        embedding = beside.submit(lambda: _embed(vectors, evidence) if vectors else {})
        if mode != "semantic" or not embedding.result():
            wording = _Wording(code, report, vectors if mode == "hybrid" else None)
            evidence.matches, _ = code.best(view, wording.clauses["synonyms"], allowed, MAX_MATCHES)
            found = [_some_of_each(view, evidence.matches)]
            if not report.is_one_line:
                found.append(code.best(view, wording.clauses["words.title"], allowed, _NOMINEES)[0])
            scanned = _worth_scanning(view, allowed, evidence.matches[:_LOOKED_THROUGH])
            _follow_clues(view, sources, evidence, wording, allowed)
    if vectors and (embedded := embedding.result()):
        vector, limit = np.sum(list(embedded.values()), axis=0), _LOOKED_THROUGH if wording else MAX_MATCHES
        near, evidence.vector_source = nearest_rows(view, vectors, vector / np.linalg.norm(vector), scanned, limit)
        found.insert(0, _some_of_each(view, near))
        evidence.matches = evidence.matches if wording else near
    evidence.clues["called"] = called_by(view, weighted_sum(*((1, _leaders(view, rows)) for rows in found[:2])))
    evidence.rows = rows = distinct(np.concatenate([named, *found, *_nominees(view, evidence.clues, allowed)]))

    if vectors:
        embedded = embedding.result()
        evidence.cosines = {name: np.nan_to_num(cosines(view, vectors, embedded[name], rows)) for name in embedded}
    if wording:
        candidates = Candidates(view.symbol_table.keys[rows].tolist())
        evidence.scores = {name: code.scores(clauses, candidates) for name, clauses in wording.clauses.items()}
        evidence.by_term = {
            term: code.term_scores(term, wording.terms[term], candidates) for term in wording.main_terms
        }
    return evidence
