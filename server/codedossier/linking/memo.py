"""A cache that knows what each result was computed from, and gives the same results in any order of asking.

The second property is what lets a partial re-link equal a full one. A cycle is cut where it was entered, so a result
from inside a cycle holds only for that entry, and is dropped when the cycle is complete.
"""

from collections.abc import Callable, Hashable
from itertools import count
from typing import Any, TypeVar

from msgspec import Struct

from codedossier.linking.changes import Dependency

T = TypeVar("T")


class _Entry(Struct, eq=False):
    # As in Tarjan's algorithm: when it began, and the earliest unfinished entry that it leads back to.
    began: int
    earliest: int
    result: tuple[Any, ...] = ()
    # What it read, and the entries that it asked for.
    dependencies: tuple[Dependency, ...] = ()
    entries: tuple["_Entry", ...] = ()
    # The other keys of the cycle that it was the way into.
    cycle: tuple[Hashable, ...] = ()


class _Frame(Struct):
    """An entry under way."""

    entry: _Entry
    dependencies: set[Dependency] = set()
    entries: set[_Entry] = set()


class Memo:
    def __init__(self) -> None:
        self._settled: dict[Hashable, _Entry] = {}
        # Entries under way, and finished ones whose cycle is not.
        self._open: dict[Hashable, _Entry] = {}
        self._clock = count(1)
        self._current = _Frame(_Entry(0, 0))

    def note(self, dependency: Dependency) -> None:
        """What is being computed depends on `dependency`."""
        self._current.dependencies.add(dependency)

    def remember(self, key: Hashable, compute: Callable[[], tuple[T, ...]]) -> tuple[T, ...]:
        entry = self._settled.get(key)
        if not entry or (entry.cycle and any(other in self._open for other in entry.cycle)):
            entry = self._open.get(key) or self._compute(key, compute)
            if key in self._open:
                asker = self._current.entry
                asker.earliest = min(asker.earliest, entry.earliest)
        self._current.entries.add(entry)
        return entry.result

    def _compute(self, key: Hashable, compute: Callable[[], tuple[Any, ...]]) -> _Entry:
        began, asker = next(self._clock), self._current
        entry = self._open[key] = _Entry(began, began)
        frame = self._current = _Frame(entry)
        # Even if it fails, the asker depends on what it had read.
        asker.entries.add(entry)
        try:
            entry.result = compute()
        finally:
            self._current = asker
            entry.dependencies, entry.entries = tuple(frame.dependencies), tuple(frame.entries)
        if entry.earliest == began:
            while (last := self._open.popitem())[1] is not entry:
                entry.cycle += (last[0],)
            self._settled[key] = entry
        return entry

    def abandon(self) -> None:
        """Forgets the computations that an exception cut short."""
        self._open.clear()

    def take_dependencies(self) -> set[Dependency]:
        """All that was noted for the results asked for since the last call."""
        frame, self._current = self._current, _Frame(_Entry(0, 0))
        seen = level = frame.entries
        while level := set().union(*[entry.entries for entry in level]) - seen:
            seen |= level
        return frame.dependencies.union(*[entry.dependencies for entry in seen])
