"""Measures of a whole directed graph, whose edges run from what depends to what it depends on."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from codedossier.store.arrays import Keys, Mask, distinct, spans

_DAMPING = 0.85
_PAGE_RANK_ROUNDS = 40
# Counts up to this are exact. Larger ones are estimated from this many smallest hashes, to within about 9%.
_SKETCH_SIZE = 128
_HASH_RANGE = 2**63
# Bounds the memory that merging sketches takes.
_GROUPS_PER_MERGE = 250

Matrix: TypeAlias = "csr_array[np.bool_, tuple[int, int]]"


def inbound(size: int, sources: Keys, targets: Keys) -> Matrix:
    """A row for each node, holding the nodes that have an edge to it."""
    return csr_array((np.ones(len(sources), bool), (targets, sources)), shape=(size, size))


def degrees(matrix: Matrix) -> Keys:
    return np.diff(matrix.indptr).astype(np.int64)


def closure(matrix: Matrix) -> Matrix:
    while (wider := matrix + matrix @ matrix).nnz > matrix.nnz:
        matrix = wider
    return matrix


def page_ranks(callers: Matrix, has_a_say: Mask) -> NDArray[np.float64]:
    """Scaled so that a node which nothing depends on has 1."""
    targets, sources = callers.nonzero()
    targets, sources = (ends[has_a_say[sources] & (sources != targets)] for ends in (targets, sources))
    shares = csr_array((_DAMPING / np.bincount(sources)[sources], (targets, sources)), shape=callers.shape)
    ranks: NDArray[np.float64] = np.ones(callers.shape[0])
    for _ in range(_PAGE_RANK_ROUNDS):
        ranks = 1 + np.asarray(shares @ ranks)
    return ranks


def with_wholes(callers: Matrix, holders: Keys, members: Keys) -> tuple[Keys, Matrix]:
    """Adds a node for each holder with its members, which is reached by all that reaches one of them.

    Returns that node for each holder, and itself for any other. A holder's own node would pass on to what it uses.
    """
    size, listed = callers.shape[0], distinct(holders)
    wholes = np.arange(size)
    wholes[listed] = size + np.arange(len(listed))
    called, calling = callers.nonzero()
    sources = np.concatenate([calling, listed, wholes[members]])
    targets = np.concatenate([called, wholes[listed], wholes[holders]])
    return wholes, inbound(size + len(listed), sources, targets)


def _reached(edges: Matrix, is_start: Mask) -> Mask:
    """From some nodes, along rows to their entries."""
    # The search takes one start, so a further row leads to them all.
    size, indices = len(is_start), np.concatenate([edges.indices, np.flatnonzero(is_start)])
    rooted = csr_array((np.ones(len(indices)), indices, np.append(edges.indptr, len(indices))), (size + 1, size + 1))
    is_reached = np.zeros(size + 1, bool)
    is_reached[breadth_first_order(rooted, size, return_predecessors=False)] = True
    return is_reached[:size]


def affected_part(callers: Matrix, is_changed: Mask) -> Keys:
    """The nodes that a changed one reaches, with all that reach those. No edge enters this part from outside."""
    return np.flatnonzero(_reached(callers, _reached(callers.T.tocsr(), is_changed)))


def dependants(callers: Matrix, hashes: Keys, *kinds: Mask) -> list[Keys]:
    """For each kind of node, how many others of that kind reach each node.

    `hashes` are uniform, and in order. The nodes past them are of no kind.
    """
    groups, between = _without_cycles(callers)
    order = list(_callers_first(between, min(_GROUPS_PER_MERGE, 2**31 // (len(hashes) + 1))))
    padded = (np.pad(kind, (0, len(groups) - len(kind))) for kind in kinds)
    return [_count_reaching(between, order, groups, hashes, kind)[groups] - kind for kind in padded]


def _without_cycles(callers: Matrix) -> tuple[Keys, Matrix]:
    """Each node's group, in which all reach each other, and the edges between the groups."""
    size, groups = connected_components(callers.astype(np.float64), connection="strong")
    targets, sources = (groups[ends] for ends in callers.nonzero())
    return groups.astype(np.int64), inbound(size, sources[sources != targets], targets[sources != targets])


def _rows(matrix: Matrix, rows: Keys) -> Keys:
    """Their entries, end to end."""
    return matrix.indices[spans(matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows])].astype(np.int64)


def _callers_first(callers: Matrix, batch_size: int) -> Iterator[Keys]:
    """The nodes of a graph without cycles, in batches that have all their callers in earlier ones."""
    callees, waiting_for = callers.T.tocsr(), degrees(callers)
    ready = np.flatnonzero(waiting_for == 0)
    while len(ready):
        yield from np.split(ready, range(batch_size, len(ready), batch_size))
        np.subtract.at(waiting_for, called := _rows(callees, ready), 1)
        ready = distinct(called[waiting_for[called] == 0])


def _count_reaching(callers: Matrix, order: list[Keys], groups: Keys, hashes: Keys, is_counted: Mask) -> Keys:
    """For each group, its own members included. A group's sketch is the first counted nodes that reach it."""
    members = inbound(len(groups), np.flatnonzero(is_counted), groups[is_counted])
    caller_counts, member_counts = degrees(callers), degrees(members)
    is_calling = np.bincount(callers.indices, minlength=callers.shape[0]) > 0
    starts, sizes, counts = np.zeros((3, callers.shape[0]), np.int64)
    # Room for the fullest sketches. What stays unused costs no memory.
    sketches, end = np.empty(_SKETCH_SIZE * np.count_nonzero(is_calling), np.int32), 0
    for batch in order:
        # Each node comes with its group's place in the batch, in one number. 32 bits sort twice as fast as 64.
        places, calling = np.arange(len(batch), dtype=np.int32) * len(hashes), _rows(callers, batch)
        inherited = places.repeat(caller_counts[batch]).repeat(sizes[calling])
        inherited += sketches[spans(starts[calling], sizes[calling])]
        own = places.repeat(member_counts[batch]) + _rows(members, batch)
        merged = distinct(np.concatenate([inherited, own], dtype=np.int32))
        firsts, nodes = np.searchsorted(merged, places), merged % len(hashes)
        counts[batch] = found = np.diff(firsts, append=len(merged))
        is_full = found >= _SKETCH_SIZE
        estimates = (_SKETCH_SIZE - 1) * float(_HASH_RANGE) / hashes[nodes[firsts[is_full] + _SKETCH_SIZE - 1]]
        counts[batch[is_full]] = np.maximum(estimates.round(), found[is_full])

        sizes[batch] = kept = found.clip(max=_SKETCH_SIZE) * is_calling[batch]
        starts[batch], start, end = end + kept.cumsum() - kept, end, end + kept.sum()
        sketches[start:end] = nodes[spans(firsts, kept)]
    return counts
