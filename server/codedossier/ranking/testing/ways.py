"""The likeliest way from each piece of test code to a symbol."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from codedossier.ranking.testing.steps import Step, command_steps, possible_steps, sure_steps
from codedossier.ranking.testing.suite import Suite
from codedossier.store.arrays import Keys, as_keys, locate, starts_run
from codedossier.store.symbols import symbols_by_key
from codedossier.store.testing import members

MAX_REACHED = 20_000
# A function with more branches is less likely to take the one that leads on.
_CHANCE_PER_STEP, _BRANCH_EXPONENT = 0.9, 0.25
# Steps that are slow to find are looked for from the nearest symbols only.
_MAX_GUESSED = 150


@dataclass(frozen=True)
class Ways:
    """By row of the symbol table."""

    # 0 where there is no way.
    chances: NDArray[np.float64]
    # The next row on the way, and a negative number at its end.
    following: NDArray[np.int32]
    # The step that leads there, as a position in `_steps`.
    _taken: Keys
    _steps: list[Step]

    def steps_from(self, row: int) -> Iterator[Step]:
        while (following := int(self.following[row])) >= 0:
            yield self._steps[self._taken[row]]
            row = following


class Surroundings:
    """All that may lead to some symbols. It is read once, however many of them are then asked about."""

    def __init__(self, suite: Suite, keys: Collection[int], depth: int, stop_if_cancelled: Callable[[], None]) -> None:
        self._table, steps = suite.symbol_table, list[Step]()
        reached, frontier = set(keys), set(keys)
        for _ in range(depth):
            stop_if_cancelled()
            found = sure_steps(suite, frontier)
            if len(reached) <= _MAX_GUESSED + len(keys):
                found += _guessed_steps(suite, frontier, {step.target for step in found if step.how != "holder"})
            steps += found
            frontier = {step.source for step in found} - reached
            reached |= frontier
            if not frontier or len(reached) > MAX_REACHED:
                break
        self.is_whole = len(reached) <= MAX_REACHED
        self._set_out(steps)

    def _set_out(self, steps: list[Step]) -> None:
        from scipy.sparse import csr_array  # Every language server imports this module, and scipy takes 20 MB.

        table, size = self._table, len(self._table.keys)
        sources, has_source = locate(table.keys, as_keys([step.source for step in steps]))
        targets, has_target = locate(table.keys, as_keys([step.target for step in steps]))
        # Test code seldom branches around what it is there to run.
        branches = np.where(table.is_test[sources], 1, table.rows["complexity"][sources].clip(min=1))
        chances = np.array([step.chance for step in steps]) * _CHANCE_PER_STEP / branches**_BRANCH_EXPONENT
        # Of several steps between two symbols, the likeliest stays, and of equals the last.
        ends = sources * size + targets
        order = np.lexsort((chances, ends))
        order = order[(has_source & has_target)[order]]
        kept = order[starts_run(ends[order][::-1])[::-1]]
        self._steps, self._kept, self._ends = steps, kept, ends[kept]
        self._costs = csr_array((-np.log(chances[kept]), (targets[kept], sources[kept])), shape=(size, size))

    def ways_to(self, rows: Keys) -> Ways:
        from scipy.sparse.csgraph import dijkstra

        costs, following, _ = dijkstra(self._costs, indices=rows, min_only=True, return_predecessors=True)
        taken, on_a_way = np.zeros(len(following), np.int64), np.flatnonzero(following >= 0)
        taken[on_a_way] = self._kept[np.searchsorted(self._ends, on_a_way * len(following) + following[on_a_way])]
        return Ways(np.exp(-costs), following, taken, self._steps)


def _guessed_steps(suite: Suite, keys: set[int], called: set[int]) -> Iterator[Step]:
    yield from possible_steps(suite, keys)
    entries = (each.key for each in members(suite.db, keys - called) if each.implicit_use and not each.is_test)
    for symbol in symbols_by_key(suite.db, entries).values():
        yield from command_steps(suite, symbol)
