"""Groups of functions, or of types, that do the same job."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import networkx
import numpy as np

from codedossier.ranking.prints import Print, deed_likeness, sequence_likeness
from codedossier.store.symbols import StoredSymbol
from codedossier.store.vectors import Vectors

Kinship = Literal["copied", "edited", "rewritten"]

# Comparing every pair of vectors takes time that grows with the square of this.
MAX_COMPARED_BY_MEANING = 30_000
_SHINGLE = 5
# A run of tokens that this many share is an idiom.
_IDIOM = 40
_LEAST_SHARED_SHINGLES = 0.25
_NEAR_IN_MEANING = 0.72
_NEIGHBOURS = 5
_ROWS_PER_BLOCK = 512


class Candidate(NamedTuple):
    symbol: StoredSymbol
    print: Print


class Group(NamedTuple):
    members: list[StoredSymbol]
    # That of its least alike link.
    kinship: Kinship
    likeness: float


def _sharing_runs(candidates: Sequence[Candidate]) -> Iterator[tuple[int, int]]:
    holders, sizes = defaultdict(list), []
    for position, candidate in enumerate(candidates):
        tokens = candidate.print.tokens
        shingles = set(map(hash, zip(*(tokens[start:] for start in range(_SHINGLE)), strict=False)))
        sizes.append(len(shingles))
        for shingle in shingles:
            holders[shingle].append(position)
    # A function that was pasted a hundred times has only idioms.
    copies = defaultdict(list)
    for position, candidate in enumerate(candidates):
        copies[tuple(candidate.print.tokens)].append(position)
    yield from ((same[0], other) for same in copies.values() for other in same[1:])
    shared = Counter(pair for held in holders.values() if len(held) <= _IDIOM for pair in combinations(held, 2))
    for (left, right), runs in shared.items():
        if runs >= _LEAST_SHARED_SHINGLES * max(sizes[left], sizes[right]):
            yield left, right


def _near_in_meaning(vectors: Vectors) -> Iterator[tuple[int, int]]:
    for start in range(0, len(vectors), _ROWS_PER_BLOCK):
        for row, cosines in enumerate(vectors[start : start + _ROWS_PER_BLOCK] @ vectors.T, start):
            near = np.flatnonzero(cosines >= _NEAR_IN_MEANING)
            for other in near[np.argsort(-cosines[near])][: _NEIGHBOURS + 1].tolist():
                if other != row:
                    yield min(row, other), max(row, other)


def kinship(left: Print, right: Print, cosine: float) -> tuple[Kinship, float] | None:
    sequence, deeds = sequence_likeness(left, right), deed_likeness(left, right)
    if sequence == 1:
        return "copied", 1
    if sequence >= 0.85 and deeds >= 0.6:
        return "edited", sequence
    is_telling = len(left.deeds.keys() & right.deeds.keys()) >= 4
    if cosine >= _NEAR_IN_MEANING and sequence >= 0.55 and deeds >= 0.7 and is_telling:
        return "rewritten", sequence
    return None


def find_groups(
    candidates: Sequence[Candidate], vectors: Vectors | None, may_pair: Callable[[StoredSymbol, StoredSymbol], bool]
) -> list[Group]:
    """`vectors` has a unit vector, or zeros, for each candidate."""
    pairs = set(_sharing_runs(candidates))
    if vectors is not None:
        pairs.update(_near_in_meaning(vectors))
    links: networkx.Graph[int] = networkx.Graph()
    for left, right in sorted(pairs):
        cosine = 0 if vectors is None else float(vectors[left] @ vectors[right])
        first, second = candidates[left], candidates[right]
        if may_pair(first.symbol, second.symbol) and (found := kinship(first.print, second.print, cosine)):
            links.add_edge(left, right, kinship=found[0], weight=found[1])
    groups = []
    for positions in networkx.connected_components(links):
        tree = networkx.maximum_spanning_tree(links.subgraph(positions))
        weakest = min((link for _, _, link in tree.edges(data=True)), key=lambda link: link["weight"])
        members = [candidates[position].symbol for position in sorted(positions)]
        groups.append(Group(members, weakest["kinship"], weakest["weight"]))
    return groups
