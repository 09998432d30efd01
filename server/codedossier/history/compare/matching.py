"""Telling which definition of an older text a newer one continues."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from codedossier.history.compare.texts import Text
from codedossier.model import Definition, Kind

# How alike two definitions must be, from 0 to 1.
_RESCOPED = 0.3
_RENAMED = 0.55
_MOVED = 0.5
_MOVED_AND_RENAMED = 0.7
# Comparing each with each stalls on a generated bundle. Among more candidates than this, only a name counts.
MAX_CANDIDATES = 300


class Outline(NamedTuple):
    """Some or all of a text's definitions."""

    text: Text
    definitions: list[Definition]


def family(kind: Kind) -> Kind:
    """A function can become a method or a test, but not a class."""
    return "function" if kind in ("method", "test") else kind


# From the surest sign to the weakest: what two definitions share, and how alike they must then be.
_ROUNDS: list[tuple[Callable[[Definition], Hashable], float]] = [
    (lambda each: (family(each.kind), each.qualified_name, each.parameters), 0),
    (lambda each: (family(each.kind), each.qualified_name), 0),
    (lambda each: (family(each.kind), each.name), _RESCOPED),
    (lambda each: family(each.kind), _RENAMED),
]


def likeness(old_words: list[str], new_words: list[str]) -> float:
    return Indel.normalized_similarity(old_words, new_words)


def could_be_renamed(word_count: int, new_word_count: int) -> bool:
    """At best, the old definition was all of this one but its new words."""
    kept = word_count - new_word_count
    return 2 * kept >= _RENAMED * (word_count + kept)


def least_likeness_to_move(old_name: str, new_name: str) -> float:
    return _MOVED if old_name == new_name else _MOVED_AND_RENAMED


def pair_definitions(old: Outline, new: Outline) -> dict[int, int]:
    """From positions in the new text's definitions to positions in the old one's."""
    pairs: dict[int, int] = {}
    for shared, least in _ROUNDS:
        groups: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (outline, taken) in enumerate([(old, set(pairs.values())), (new, set(pairs))]):
            for position, definition in enumerate(outline.definitions):
                if position not in taken:
                    groups[shared(definition)][side].append(position)
        for olds, news in groups.values():
            if not least and len(olds) == len(news) == 1:
                pairs[news[0]] = olds[0]
            elif olds and news and len(olds) * len(news) <= MAX_CANDIDATES**2:
                pairs.update(_likeliest_pairs(_words_of(old, olds), _words_of(new, news), least))
    return pairs


def _words_of(outline: Outline, positions: list[int]) -> dict[int, list[str]]:
    return {position: outline.text.words_of(outline.definitions[position]) for position in positions}


def _likeliest_pairs(olds: dict[int, list[str]], news: dict[int, list[str]], least: float) -> Iterator[tuple[int, int]]:
    """The likeliest first, and of equals the earliest."""
    # This is `likeness` for every pair, and reads each list of words once.
    scores = cdist([*news.values()], [*olds.values()], scorer=Indel.normalized_similarity, dtype=np.float64)
    rows, columns = np.nonzero(scores >= least)
    order = np.argsort(-scores[rows, columns], kind="stable")
    for new, old in zip(np.take([*news], rows[order]).tolist(), np.take([*olds], columns[order]).tolist(), strict=True):
        if new in news and old in olds:
            del news[new], olds[old]
            yield new, old
