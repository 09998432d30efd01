"""BM25 scores for a query's words, and for words that mean much the same."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from tantivy import Query

from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask, as_keys, distinct, locate
from codedossier.store.keywords import KeywordIndex, best_term, entries_of, phrase, to_terms
from codedossier.syntax.words import split_words

# A long ticket is searched by its rarest words.
MAX_TERMS = 32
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


def query_words(query: str) -> dict[str, str]:
    """The telling words of a query in lower case, by their stems."""
    words = list(dict.fromkeys(map(str.lower, split_words(query))))
    stems: dict[str, str] = {}
    for word in [word for word in words if word not in _STOP_WORDS] or words:
        for stem in to_terms([word]):
            stems.setdefault(stem, word)
    return stems


class Candidates:
    """Symbols to score by several queries."""

    def __init__(self, keys: Sequence[int]) -> None:
        self.keys = keys
        self.query = entries_of("key", keys)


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
        self._index = index
        self._size = index.size()
        self._frequency = cache(index.frequency)

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency."""
        found = min(self._frequency(term), self._size)
        return math.log(1 + (self._size - found + 0.5) / (found + 0.5))

    def rarest(self, stems: Sequence[str]) -> list[str]:
        """Words that the index lacks come last, since only a synonym can make them count."""
        return sorted(stems, key=lambda stem: self._frequency(stem) or math.inf)[:MAX_TERMS]

    def words(self, stems: Sequence[str], synonyms: Mapping[str, Mapping[str, float]] | None = None) -> list[Query]:
        """Each word scores once: as itself, or as the synonym that does best."""
        choices = ({**(synonyms or {}).get(stem, {}), stem: 1} for stem in self.rarest(stems))
        return [
            best_term({term: weight * min(_MAX_RARITY / self.rarity(term), 1) for term, weight in choice.items()})
            for choice in choices
        ]

    def phrases(self, query: str) -> list[Query]:
        pairs = list(dict.fromkeys(pairwise(to_terms(split_words(query)))))[:MAX_TERMS]
        return [phrase(pair) for pair in pairs if all(map(self._frequency, pair))]

    def best(self, view: View, clauses: Sequence[Query], allowed: Mask, limit: int) -> Rows:
        among, share = _narrowed(view, allowed)
        fetched = int(2 * limit / share)
        while True:
            hits = self._index.search(clauses, fetched, among)
            rows, is_there = locate(view.symbol_table.keys, as_keys(dict(hits)))
            rows = rows[is_there][allowed[rows[is_there]]]
            if len(rows) >= limit or len(hits) < fetched:
                return rows[:limit]
            fetched *= 6

    def scores(self, clauses: Sequence[Query], candidates: Candidates) -> Numbers:
        """That of each one's best entry."""
        room = _ENTRIES_PER_KEY * len(candidates.keys) + 100
        best = dict(reversed(self._index.search(clauses, room, candidates.query))) if clauses else {}
        return np.array([best.get(key, 0) for key in candidates.keys], np.float32)

    def known_share(self, stems: Sequence[str], other: "Lexicon") -> float:
        """How much of the query's information lies in words that either index has, from 0 to 1."""
        rarities = {stem: min(self.rarity(stem), _MAX_RARITY) for stem in stems}
        known = sum(rarity for stem, rarity in rarities.items() if self._frequency(stem) or other._frequency(stem))
        return known / (sum(rarities.values()) or 1)

    def coverage(self, stems: Sequence[str], key: int) -> float:
        """How much of the query's information a symbol's words account for, from 0 to 1."""
        rarities, own = {stem: min(self.rarity(stem), _MAX_RARITY) for stem in self.rarest(stems)}, Candidates([key])
        found = sum(rarity for stem, rarity in rarities.items() if self.scores([best_term({stem: 1})], own).any())
        return found / (sum(rarities.values()) or 1)
