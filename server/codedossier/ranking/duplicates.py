"""Groups of functions, or of types, that do the same job."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import networkx
import numpy as np
from scipy.sparse import csr_array

from codedossier.ranking.fingerprints import Fingerprint, deed_likeness, sequence_likeness
from codedossier.store.arrays import Keys, as_keys, distinct
from codedossier.store.symbols import StoredSymbol
from codedossier.store.vectors import Vectors
from codedossier.syntax.words import split_words

Kinship = Literal["copied", "edited", "rewritten"]

# Comparing every pair of vectors takes time that grows with the square of this.
MAX_COMPARED_BY_MEANING = 15_000
_SHINGLE = 5
_SHINGLE_FACTORS = 31 ** np.arange(_SHINGLE, dtype=np.int64)
# A run of tokens that this many share is an idiom.
_IDIOM = 40
_LEAST_SHARED_SHINGLES = 0.25
_NEAR_IN_MEANING = 0.72
_NEIGHBOURS = 5
_ROWS_PER_BLOCK = 512
_OPPOSITES = {
    frozenset(pair.split("/"))
    for pair in """get/set read/write load/save left/right first/last min/max next/previous next/prev before/after
    open/close start/stop start/end begin/end add/remove push/pop up/down enable/disable show/hide encode/decode
    encrypt/decrypt import/export upper/lower increment/decrement to/from public/private
    expand/collapse""".split()  # noqa: SIM905
}


class Candidate(NamedTuple):
    symbol: StoredSymbol
    fingerprint: Fingerprint


class Meaning(NamedTuple):
    # A unit vector, or zeros, for each candidate. Estimates lie nearer to each other than the model's own vectors do,
    # so these only tell which pairs to look at.
    vectors: Vectors
    # The model's own, by the candidate's position.
    exact: Callable[[int], Vectors]

    def cosine(self, left: int, right: int) -> float:
        return float(self.exact(left) @ self.exact(right))


class Group(NamedTuple):
    members: list[StoredSymbol]
    # That of its least alike link.
    kinship: Kinship
    likeness: float


def _shingles(tokens: Sequence[str]) -> Keys:
    """A hash of each distinct run of tokens."""
    if len(tokens) < _SHINGLE:
        return as_keys(())
    return distinct(np.convolve(as_keys(map(hash, tokens)), _SHINGLE_FACTORS, "valid"))


def _sharing_runs(candidates: Sequence[Candidate]) -> Iterator[tuple[int, int]]:
    # A function that was pasted a hundred times has only idioms.
    copies = defaultdict(list)
    for position, candidate in enumerate(candidates):
        copies[tuple(candidate.fingerprint.tokens)].append(position)
    yield from ((same[0], other) for same in copies.values() for other in same[1:])

    shingles = [_shingles(candidate.fingerprint.tokens) for candidate in candidates]
    sizes = as_keys(map(len, shingles))
    _, runs, holders = np.unique(np.concatenate([as_keys(()), *shingles]), return_inverse=True, return_counts=True)
    is_telling = (holders[runs] > 1) & (holders[runs] <= _IDIOM)
    places = np.arange(len(candidates)).repeat(sizes)[is_telling], runs[is_telling]
    held = csr_array((np.ones(len(places[0]), np.int32), places), shape=(len(candidates), len(holders)))
    shared = (held @ held.T).tocoo()
    left, right = shared.coords
    is_pair = (left < right) & (shared.data >= _LEAST_SHARED_SHINGLES * np.maximum(sizes[left], sizes[right]))
    yield from zip(left[is_pair].tolist(), right[is_pair].tolist(), strict=True)


def _near_in_meaning(vectors: Vectors) -> Iterator[tuple[int, int]]:
    for start in range(0, len(vectors), _ROWS_PER_BLOCK):
        for row, cosines in enumerate(vectors[start : start + _ROWS_PER_BLOCK] @ vectors.T, start):
            near = np.flatnonzero(cosines >= _NEAR_IN_MEANING)
            for other in near[np.argsort(-cosines[near])][: _NEIGHBOURS + 1].tolist():
                if other != row:
                    yield min(row, other), max(row, other)


def are_opposites(left: str, right: str) -> bool:
    """`rotateLeft` and `rotateRight` look alike because each undoes the other."""
    differing = {word.lower() for word in split_words(left)} ^ {word.lower() for word in split_words(right)}
    return differing in _OPPOSITES or any(
        differing == {word, prefix + word} for word in differing for prefix in ("un", "de")
    )


def _without_nested(groups: list[Group]) -> list[Group]:
    """The inner functions of two copies are copies too, which is no news."""
    reported = {member.key for group in groups for member in group.members}
    pruned = (
        group._replace(members=[each for each in group.members if each.parent not in reported]) for group in groups
    )
    return [
        kept if len(kept.members) > 1 else group for kept, group in zip(pruned, groups, strict=True) if kept.members
    ]


def kinship(left: Fingerprint, right: Fingerprint, cosine: Callable[[], float] | None) -> tuple[Kinship, float] | None:
    """`cosine` may have to run the model, so it is asked only where it decides."""
    sequence, deeds = sequence_likeness(left, right), deed_likeness(left, right)
    if sequence == 1:
        return "copied", 1
    if sequence >= 0.85 and deeds >= 0.6:
        return "edited", sequence
    is_telling = len(left.deeds.keys() & right.deeds.keys()) >= 4
    if sequence >= 0.55 and deeds >= 0.7 and is_telling and cosine and cosine() >= _NEAR_IN_MEANING:
        return "rewritten", sequence
    return None


def find_groups(
    candidates: Sequence[Candidate], meaning: Meaning | None, may_pair: Callable[[StoredSymbol, StoredSymbol], bool]
) -> list[Group]:
    pairs = set(_sharing_runs(candidates))
    if meaning:
        pairs.update(_near_in_meaning(meaning.vectors))
    links: networkx.Graph[int] = networkx.Graph()
    for left, right in sorted(pairs):
        cosine = partial(meaning.cosine, left, right) if meaning else None
        first, second = candidates[left], candidates[right]
        found = may_pair(first.symbol, second.symbol) and kinship(first.fingerprint, second.fingerprint, cosine)
        if found and (found[0] == "copied" or not are_opposites(first.symbol.name, second.symbol.name)):
            links.add_edge(left, right, kinship=found[0], weight=found[1])
    groups = []
    for positions in networkx.connected_components(links):
        tree = networkx.maximum_spanning_tree(links.subgraph(positions))
        weakest = min((link for _, _, link in tree.edges(data=True)), key=lambda link: link["weight"])
        members = [candidates[position].symbol for position in sorted(positions)]
        groups.append(Group(members, weakest["kinship"], weakest["weight"]))
    return _without_nested(groups)
