"""BM25 scores for a query's words."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from codedossier.ranking.view import Rows, View
from codedossier.signals.standings import Numbers
from codedossier.store.keywords import KeywordIndex, to_terms
from codedossier.store.roster import Mask, as_keys, locate
from codedossier.syntax.words import compounds, split_words

CODE_BOOSTS = {"name": 2.0, "scope": 0.7, "path": 0.7, "comment": 0.7, "body": 1.0}
IDENTIFIER_BOOST = 0.7
# A long ticket is searched by its rarest words.
_MAX_TERMS = 48
# With this few rows allowed, naming them is quicker than looking for them among the best.
_NARROW = 3000
_STOP_WORDS = frozenset(
    """a about an and any are as at be been being but by can could did do does for from had has have how i if in into
    is it its me my of on or our s should so t than that the their them then there these they this those to us was we
    were what when where which while who why will with would you your
    的 了 是 在 和 吗 呢 怎么 如何 哪里 什么""".split()  # noqa: SIM905
)


class Terms(NamedTuple):
    # Each stem and the word that it came from.
    words: dict[str, str]
    identifiers: list[str]


def query_terms(query: str) -> Terms:
    words = split_words(query)
    telling = [word for word in words if word.lower() not in _STOP_WORDS] or words
    stems = {stem: word.lower() for word in reversed(telling) for stem in to_terms([word])}
    return Terms(dict(reversed(stems.items())), list(dict.fromkeys(to_terms(compounds(query))))[:_MAX_TERMS])


class LexicalQuery:
    def __init__(self, index: KeywordIndex, terms: Terms, boosts: Mapping[str, float]) -> None:
        self._index = index
        size = index.size()
        frequencies = {stem: max(index.frequency(field, stem) for field in boosts) for stem in terms.words}
        self.rarities = {
            stem: math.log(1 + (size - found + 0.5) / (found + 0.5)) for stem, found in frequencies.items()
        }
        self.known = sorted(filter(frequencies.get, frequencies), key=frequencies.__getitem__)[:_MAX_TERMS]
        self._boosts = {(field, stem): boost for stem in self.known for field, boost in boosts.items()}
        if "body" in boosts:
            self._boosts |= {("identifiers", identifier): IDENTIFIER_BOOST for identifier in terms.identifiers}

    def best(self, view: View, allowed: Mask, limit: int) -> Rows:
        if not self._boosts or not allowed.any():
            return np.empty(0, np.intp)
        among = view.roster.keys[allowed].tolist() if allowed.sum() <= _NARROW else None
        fetched = limit if among else 4 * limit
        while True:
            hits = self._index.search(self._boosts, fetched, among)
            rows, is_there = locate(view.roster.keys, as_keys(hits))
            rows = rows[is_there & allowed[rows]]
            if len(rows) >= limit or len(hits) < fetched:
                return rows[:limit]
            fetched *= 8

    def scores(self, keys: Collection[int]) -> Numbers:
        hits = self._index.search(self._boosts, len(keys), keys) if self._boosts and keys else {}
        return np.array([hits.get(key, 0) for key in keys], np.float32)

    def stems_in(self, key: int) -> list[str]:
        def has(stem: str) -> bool:
            boosts = {place: boost for place, boost in self._boosts.items() if place[1] == stem}
            return bool(self._index.search(boosts, 1, [key]))

        return list(filter(has, self.known))

    def coverage(self, key: int) -> float:
        """How much of the query's information a symbol's words account for, from 0 to 1."""
        return sum(map(self.rarities.__getitem__, self.stems_in(key))) / (sum(self.rarities.values()) or 1)
