"""Layers for a small weighted graph, and the edges that have to go for it to have any.

A graph is a square matrix: `uses[a, b]` is how much a depends on b.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.store.arrays import Keys

Matrix = NDArray[np.bool_]

# The cheapest cut is NP-hard to find. Up to here every subset is tried, which takes 30 ms.
_MOST_FOR_EXACT_CUT = 15
# How far the nodes of one layer may differ in the share of their relatives that lie below them.
_LAYER_WIDTH = 0.03


class Tangle(NamedTuple):
    """Nodes that all lead to each other."""

    # From the top down.
    nodes: list[int]
    # Without these edges it has no cycle.
    cut: list[tuple[int, int]]
    # No other cut weighs less.
    is_cheapest: bool


def reachable(edges: Matrix) -> Matrix:
    """Whether a path of one edge or more leads from each node to each."""
    reach = edges.copy()
    for middle in range(len(reach)):
        reach[reach[:, middle]] |= reach[middle]
    return reach


def implied(edges: Matrix) -> Matrix:
    """The edges of an acyclic graph beside which there is a longer path."""
    longer: Matrix = edges.astype(np.float32) @ reachable(edges).astype(np.float32) > 0
    return edges & longer


def _best_order(uses: Keys) -> list[int]:
    """From the top down, with the least weight pointing up. The best order of each subset builds on smaller ones."""
    nodes, subsets = np.arange(len(uses)), np.arange(1 << len(uses))
    holds = (subsets[:, None] >> nodes & 1).astype(bool)
    # What each node costs at the bottom of each subset.
    upward = np.where(holds, holds @ uses.T.astype(float), np.inf)
    costs, lowest, sizes = np.zeros(len(subsets)), np.zeros(len(subsets), int), holds.sum(axis=1)
    for size in range(1, len(uses) + 1):
        chosen = subsets[sizes == size]
        options = costs[chosen[:, None] ^ (1 << nodes)] + upward[chosen]
        costs[chosen], lowest[chosen] = options.min(axis=1), options.argmin(axis=1)
    order, subset = [], len(subsets) - 1
    while subset:
        order.append(int(lowest[subset]))
        subset ^= 1 << order[-1]
    return order[::-1]


def _good_order(uses: Keys) -> list[int]:
    """Starts with those that give the most on top, and moves each node to its best place until none gains."""
    surplus = uses - uses.T
    order: list[int] = np.argsort(-surplus.sum(axis=1) / (uses + uses.T).sum(axis=1), kind="stable").tolist()
    has_gained = True
    while has_gained:
        has_gained = False
        for node in range(len(uses)):
            order.pop(place := order.index(node))
            costs = np.append(0, surplus[node, order].cumsum())
            if costs.min() < costs[place]:
                place, has_gained = int(costs.argmin()), True
            order.insert(place, node)
    return order


def _needed_cut(uses: Keys, order: list[int]) -> list[tuple[int, int]]:
    """Of the edges that point up, the heaviest first, each stays if it closes no cycle."""
    places = np.argsort(order)
    is_upward = (uses > 0) & (places[:, None] > places)
    reach, cut = reachable((uses > 0) & ~is_upward) | np.eye(len(uses), dtype=bool), []
    for source, target in sorted(np.argwhere(is_upward).tolist(), key=lambda edge: -uses[edge[0], edge[1]]):
        if reach[target, source]:
            cut.append((source, target))
        else:
            reach[reach[:, source]] |= reach[target]
    return cut


def tangles(uses: Keys) -> list[Tangle]:
    """The largest first."""
    reach, found = reachable(uses > 0), []
    for group in sorted({tuple(np.flatnonzero(mutual).tolist()) for mutual in reach & reach.T} - {()}):
        inner, is_small = uses[np.ix_(group, group)], len(group) <= _MOST_FOR_EXACT_CUT
        order = _best_order(inner) if is_small else _good_order(inner)
        cut = [(group[source], group[target]) for source, target in _needed_cut(inner, order)]
        found.append(Tangle([group[each] for each in order], cut, is_small))
    return sorted(found, key=lambda tangle: -len(tangle.nodes))


def layers(edges: Matrix) -> Keys:
    """Each node of an acyclic graph stands above all that it leads to. Layer 0 has those that lead to none.

    Of two that no path joins, the higher is that with the larger share of its relatives below it.
    """
    reach = reachable(edges)
    below, above = reach.sum(axis=1), reach.sum(axis=0)
    shares = (below + 1) / (below + above + 2)
    found, layer, floor = np.zeros(len(edges), np.int64), 0, -1.0
    for node in sorted(np.flatnonzero(below), key=lambda node: (shares[node], below[node])):
        if shares[node] - floor > _LAYER_WIDTH or found[edges[node]].max() == layer:
            layer, floor = layer + 1, shares[node]
        found[node] = layer
    return found
