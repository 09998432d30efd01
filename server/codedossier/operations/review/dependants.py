"""All that leads to the changed symbols. It holds the routes that they affect, and any cycle of calls through them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from codedossier.graph.walk import Reach
from codedossier.operations.answers.declaration import Context
from codedossier.ranking.testing.ways import MAX_REACHED
from codedossier.store.graph import USING
from codedossier.store.graph_arrays import inner_functions


class Dependants(NamedTuple):
    # How many steps each is from a changed symbol.
    distances: dict[int, int]
    # What each calls by name on its way there.
    calls: dict[int, set[int]]
    is_whole: bool


def reached(steps: Mapping[int, set[int]], starts: Iterable[int]) -> set[int]:
    """With the starts themselves. To build a networkx graph of the steps takes longer than this walk."""
    found = frontier = set(starts)
    while frontier:
        frontier = {following for each in frontier for following in steps.get(each, ())} - found
        found = found | frontier
    return found


def find_dependants(context: Context, keys: list[int]) -> Dependants:
    reach, (outers, inners) = Reach.starting_at(context.db, keys, "callers"), inner_functions(context.db)
    around = dict(zip(inners.tolist(), outers.tolist(), strict=True))
    calls = defaultdict[int, set[int]](set)
    while reach.frontier and len(reach.distances) <= MAX_REACHED:
        context.stop_if_cancelled()
        inner = reach.frontier & around.keys()
        for step in reach.advance(USING):
            if not step.is_through_override and step.relation in ("calls", "calls exactly"):
                calls[step.source].add(step.target)
        outer = {around[key] for key in inner} - reach.distances.keys()
        reach.frontier |= outer
        reach.distances |= dict.fromkeys(outer, reach.depth)
    return Dependants(reach.distances, calls, not reach.frontier)
