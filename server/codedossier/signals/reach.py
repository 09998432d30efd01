"""Measures of a whole directed graph, whose edges run from what depends to what it depends on."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from graphlib import TopologicalSorter

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

_DAMPING = 0.85
_PAGE_RANK_ROUNDS = 40
# Counts up to this are exact. Larger ones are estimated from this many smallest hashes, to within about 9%.
_SKETCH_SIZE = 128
_HASH_RANGE = 2**63


class Digraph:
    """Nodes are uniform 63-bit hashes."""

    def __init__(self, edges: Collection[tuple[int, int]]) -> None:
        ends = np.array(sorted(edges), np.int64).reshape(-1, 2)
        nodes, numbered = np.unique(ends, return_inverse=True)
        self.nodes: list[int] = nodes.tolist()
        self._sources, self._targets = numbered.reshape(-1, 2).T
        self._matrix = csr_array((np.ones(len(ends)), (self._sources, self._targets)), shape=(len(nodes), len(nodes)))

    def page_ranks(self) -> dict[int, float]:
        """Scaled so that a node which nothing depends on has 1."""
        inbound = self._matrix.T.tocsr()
        fan_out = np.bincount(self._sources, minlength=len(self.nodes)).clip(min=1)
        ranks: NDArray[np.float64] = np.ones(len(self.nodes))
        for _ in range(_PAGE_RANK_ROUNDS):
            ranks = 1 + _DAMPING * (inbound @ (ranks / fan_out))
        return dict(zip(self.nodes, ranks.tolist(), strict=True))

    def dependants(self, *kinds: Collection[int]) -> list[dict[int, int]]:
        """For each kind of node, how many others of that kind reach each node."""
        if not self.nodes:
            return [{} for _ in kinds]
        groups = connected_components(self._matrix, connection="strong")[1]
        members: defaultdict[int, list[int]] = defaultdict(list)
        for node, group in zip(self.nodes, groups.tolist(), strict=True):
            members[group].append(node)
        callers: dict[int, set[int]] = {group: set() for group in members}
        for source, target in zip(groups[self._sources].tolist(), groups[self._targets].tolist(), strict=True):
            if source != target:
                callers[target].add(source)
        order = list(TopologicalSorter(callers).static_order())
        return [_count_reaching(order, callers, members, counted) for counted in kinds]


def _count_reaching(
    order: Sequence[int], callers: dict[int, set[int]], members: dict[int, list[int]], counted: Collection[int]
) -> dict[int, int]:
    sketches: dict[int, tuple[int, ...]] = {}
    counts = {}
    for group in order:
        hashes = {node for node in members[group] if node in counted}.union(*map(sketches.__getitem__, callers[group]))
        sketch = sketches[group] = tuple(sorted(hashes)[:_SKETCH_SIZE])
        size = len(sketch)
        if size == _SKETCH_SIZE:
            size = max(round((_SKETCH_SIZE - 1) * _HASH_RANGE / sketch[-1]), len(hashes))
        counts.update({node: size - (node in counted) for node in members[group]})
    return counts
