"""A cache that knows what each result was computed from, and gives the same results in any order of asking.

The second property is what lets a partial re-link equal a full one. A cycle is cut where it was entered, so a result
from inside a cycle holds only for that entry, and is dropped when the cycle is complete.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class _Entry:
    # As in Tarjan's algorithm: when it began, and the earliest unfinished entry that it leads back to.
    began: int
    earliest: int
    result: tuple[Any, ...] = ()
    needs: set["str | _Entry"] = field(default_factory=set)
    # The other keys of the cycle that it was the way into.
    cycle: tuple[Hashable, ...] = ()


class Memo:
    def __init__(self) -> None:
        self._settled: dict[Hashable, _Entry] = {}
        # Entries under way, and finished ones whose cycle is not.
        self._open: dict[Hashable, _Entry] = {}
        self._clock = count(1)
        self._current = self._root = _Entry(0, 0)

    def note(self, fact: str) -> None:
        """What is being computed depends on `fact`."""
        self._current.needs.add(fact)

    def remember(self, key: Hashable, compute: Callable[[], tuple[T, ...]]) -> tuple[T, ...]:
        asker = self._current
        entry = self._settled.get(key)
        if not entry or (entry.cycle and any(other in self._open for other in entry.cycle)):
            entry = self._open.get(key) or self._compute(key, compute)
            if key in self._open:
                asker.earliest = min(asker.earliest, entry.earliest)
        asker.needs.add(entry)
        return entry.result

    def _compute(self, key: Hashable, compute: Callable[[], tuple[Any, ...]]) -> _Entry:
        began = next(self._clock)
        asker, entry = self._current, _Entry(began, began)
        self._current = self._open[key] = entry
        entry.result = compute()
        self._current = asker
        if entry.earliest == began:
            while (last := self._open.popitem())[1] is not entry:
                entry.cycle += (last[0],)
            self._settled[key] = entry
        return entry

    def abandon(self) -> None:
        """Forgets the computations that an exception cut short, but not what they had read."""
        asker = _Entry(0, 0, needs={self._root, *self._open.values()})
        self._current = self._root = asker
        self._open.clear()

    def begin(self) -> None:
        self._current = self._root = _Entry(0, 0)

    def facts(self) -> set[str]:
        """All that was noted for the results asked for since `begin`."""
        facts: set[str] = set()
        seen = {self._root}
        waiting = [self._root]
        while waiting:
            for need in waiting.pop().needs:
                if isinstance(need, str):
                    facts.add(need)
                elif need not in seen:
                    seen.add(need)
                    waiting.append(need)
        return facts
