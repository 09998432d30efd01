"""BM25 scores for a query's words, and for words that mean much the same."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import repeat

import numpy as np
from tantivy import Query

from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask, as_keys, distinct, locate
from codedossier.store.keywords import KeywordIndex, best_term, entries_of, phrase, to_terms
from codedossier.syntax.words import split_words

# Terms, with how much each counts.
Terms = Mapping[str, float]

# A long text is searched by the words that say most: those that it repeats, and that are rare in the index.
_MAX_TERMS = 48
_MAX_PHRASES = 40
# A word that is rarer than this is no more telling, and would drown the rest of the query.
_MAX_RARITY = 6
# Where a filter keeps less than this share, naming its rows or files is quicker than looking for them among the best.
_NARROW_SHARE = 0.1
_MAX_NAMED = 2000
# Room for the later parts of long functions.
_ENTRIES_PER_KEY = 3
_STOP_WORDS = frozenset(
    """a about an and any are as at be been being but by can could did do does for from had has have how i if in into
    is it its me my of on or our s should so t than that the their them then there these they this those to us was we
    were what when where which while who why will with would you your
    的 了 是 在 和 吗 呢 里 时 后 上 怎么 怎样 如何 哪里 什么 一个 以后""".split()  # noqa: SIM905
)


def _telling(text: str) -> list[str]:
    words = list(map(str.lower, split_words(text)))
    return [word for word in words if word not in _STOP_WORDS] or words


def query_words(query: str) -> dict[str, str]:
    """The telling words of a query in lower case, by their stems."""
    stems: dict[str, str] = {}
    for word in dict.fromkeys(_telling(query)):
        for stem in to_terms([word]):
            stems.setdefault(stem, word)
    return stems


def count_stop_words(text: str) -> int:
    """A Chinese one counts twice, since a sentence has half as many."""
    return sum(2 - word.isascii() for word in split_words(text) if word.lower() in _STOP_WORDS)


def terms_of(text: str) -> list[str]:
    """In order, as the index has them."""
    return to_terms(split_words(text))


def counted_terms(text: str) -> Terms:
    """Each repeat of a word adds less. Numbers and single letters count only in a text that has little else."""
    words = _telling(text)
    longer = [word for word in words if not (word.isdigit() or (len(word) == 1 and word.isascii()))]
    counts = Counter(to_terms(longer if len(longer) > 20 else words))
    return {term: 1 + math.log(count) for term, count in counts.items()}


class Candidates:
    """Symbols to score by several queries."""

    def __init__(self, keys: Sequence[int]) -> None:
        self.keys = keys
        self.query = entries_of("key", keys)

    def best_scores(self, hits: list[tuple[int, float]]) -> Numbers:
        """That of each one's best entry."""
        return np.fromiter(map(dict(reversed(hits)).get, self.keys, repeat(0)), np.float32)


def _narrowed(view: View, allowed: Mask) -> tuple[Query | None, float]:
    """What a search may keep to, and the share of that which is allowed."""
    symbol_table, count = view.symbol_table, np.count_nonzero(allowed)
    if count < _NARROW_SHARE * len(allowed):
        if count <= _MAX_NAMED:
            return entries_of("key", symbol_table.keys[allowed].tolist()), 1
        if len(files := distinct(symbol_table.file_ids[allowed]).tolist()) <= _MAX_NAMED:
            return entries_of("file", files), count / np.count_nonzero(symbol_table.in_files(files))
    return None, count / len(allowed) if count else 1


class Lexicon:
    """One BM25 index, as a query sees it. A query is a list of clauses, whose scores add up."""

    def __init__(self, index: KeywordIndex) -> None:
        self.index = index
        self._size = index.size()
        self.frequency, self.rarity = cache(index.frequency), cache(self._rarity)

    def _inverse_frequency(self, term: str) -> float:
        found = min(self.frequency(term), self._size)
        return math.log(1 + (self._size - found + 0.5) / (found + 0.5))

    def _rarity(self, term: str) -> float:
        return min(self._inverse_frequency(term), _MAX_RARITY)

    def words(self, terms: Terms, synonyms: Mapping[str, Terms] | None = None) -> list[Query]:
        """Each word scores once: as itself, or as the synonym that does best."""
        synonyms = synonyms or {}
        known = [term for term in terms if self.frequency(term) or synonyms.get(term)]
        return [
            best_term(
                {
                    term: terms[word] * likeness * self.rarity(term) / self._inverse_frequency(term)
                    for term, likeness in {**synonyms.get(word, {}), word: 1}.items()
                }
            )
            for word in sorted(known, key=lambda term: -terms[term] * self.rarity(term))[:_MAX_TERMS]
        ]

    def phrases(self, runs: Iterable[Sequence[str]]) -> list[Query]:
        """Runs of terms that have to stand side by side. Those of rare words come first."""
        known = [run for run in dict.fromkeys(map(tuple, runs)) if len(run) > 1 and all(map(self.frequency, run))]
        return list(map(phrase, sorted(known, key=lambda run: -sum(map(self.rarity, run)) / len(run))[:_MAX_PHRASES]))

    def best(self, view: View, clauses: Sequence[Query], allowed: Mask, limit: int) -> tuple[Rows, Numbers]:
        """With their scores."""
        among, share = _narrowed(view, allowed) if clauses else (None, 1)
        fetched = int(2 * limit / share)
        while True:
            hits = self.index.search(clauses, fetched, among)
            scores = dict(reversed(hits))
            keys = as_keys(dict(hits))
            rows, is_there = locate(view.symbol_table.keys, keys)
            is_there[is_there] = allowed[rows[is_there]]
            if np.count_nonzero(is_there) >= limit or len(hits) < fetched:
                return rows[is_there][:limit], np.array([*map(scores.get, keys[is_there][:limit].tolist())], np.float32)
            fetched *= 6

    def scores(self, clauses: Sequence[Query], candidates: Candidates) -> Numbers:
        room = _ENTRIES_PER_KEY * len(candidates.keys) + 100
        return candidates.best_scores(self.index.search(clauses, room, candidates.query) if clauses else [])

    def term_scores(self, term: str, weight: float, candidates: Candidates) -> Numbers:
        """Listing all that have a rare word is quicker than looking for the candidates among them."""
        clauses, frequency = self.words({term: weight}), self.frequency(term)
        if frequency > 2 * len(candidates.keys):
            return self.scores(clauses, candidates)
        return candidates.best_scores(self.index.search(clauses, frequency))

    def like(self, view: View, text: str, allowed: Mask, limit: int) -> Rows:
        """The symbols that have most of a text's words, the best first."""
        return self.best(view, self.words(dict.fromkeys(query_words(text), 1)), allowed, limit)[0]
