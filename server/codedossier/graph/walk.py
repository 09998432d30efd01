"""Steps along the stored graph. A call of a method may run any method that overrides it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Literal, Self

from msgspec import Struct

from codedossier.store.graph import EXACT, USING, Relation, edges_from, edges_to
from codedossier.store.graph_arrays import sources_of, targets_of
from codedossier.store.symbols import StoredSymbol, symbols_in_file

Direction = Literal["callers", "callees"]


class Step(Struct, frozen=True, order=True, gc=False):
    source: int
    relation: Relation
    target: int
    # What the source's text names: the target, or else a method that the target overrides.
    named: int
    # The source's.
    file: int

    @property
    def is_through_override(self) -> bool:
        return self.named != self.target


def _override_closure(db: Connection, keys: set[int], *, upwards: bool) -> dict[int, set[int]]:
    """For each method above or below the keys, those of the keys that it is related to."""
    origins: dict[int, set[int]] = {key: {key} for key in keys}
    frontier = keys
    while frontier:
        edges = (edges_from if upwards else edges_to)(db, frontier, ["overrides"])
        frontier = set()
        for edge in edges:
            near, far = (edge.source, edge.target) if upwards else (edge.target, edge.source)
            if not origins[near] <= origins.setdefault(far, set()):
                origins[far] |= origins[near]
                frontier.add(far)
    return origins


def steps_to(db: Connection, keys: Iterable[int], relations: Iterable[Relation] = USING) -> list[Step]:
    overriders = _override_closure(db, set(keys), upwards=True)
    return [
        Step(edge.source, edge.relation, target, edge.target, edge.file)
        for edge in edges_to(db, overriders, relations)
        for target in overriders[edge.target]
        if target == edge.target or edge.relation not in EXACT
    ]


def steps_from(db: Connection, keys: Iterable[int], relations: Iterable[Relation]) -> list[Step]:
    edges = edges_from(db, keys, relations)
    overriders: dict[int, list[int]] = {}
    for method, overridden in _override_closure(db, {edge.target for edge in edges}, upwards=False).items():
        for named in overridden:
            overriders.setdefault(named, []).append(method)
    return [
        Step(edge.source, edge.relation, target, edge.target, edge.file)
        for edge in edges
        for target in ([edge.target] if edge.relation in EXACT else overriders[edge.target])
    ]


def all_reached(keys: set[int], step: Callable[[set[int]], set[int]]) -> set[int]:
    """All that one step or more leads to."""
    reached = frontier = step(keys)
    while frontier:
        reached = reached | (frontier := step(frontier) - reached)
    return reached


def neighbours(db: Connection, keys: set[int], direction: Direction, relations: Collection[Relation]) -> set[int]:
    """The far ends of `steps_to` or `steps_from`, at a fraction of their cost."""
    inexact = set(relations) - set(EXACT)
    if direction == "callers":
        overridden = all_reached(keys, lambda near: targets_of(db, near, ["overrides"]))
        return sources_of(db, keys, relations) | sources_of(db, overridden - keys, inexact)
    overriders = all_reached(targets_of(db, keys, inexact), lambda near: sources_of(db, near, ["overrides"]))
    return targets_of(db, keys, relations) | overriders


def caller_counts(db: Connection, keys: Iterable[int]) -> dict[int, int]:
    """As many as `callers` lists for each at depth 1. A key without callers is left out."""
    sources: dict[int, set[int]] = {}
    for step in steps_to(db, keys):
        sources.setdefault(step.target, set()).add(step.source)
    return {key: len(found) for key, found in sources.items()}


@dataclass
class Reach:
    """A breadth-first search, a level at a time."""

    db: Connection
    direction: Direction
    # How far each symbol is from the nearest starting point.
    distances: dict[int, int]
    frontier: set[int]
    depth: int = 0

    @classmethod
    def starting_at(cls, db: Connection, keys: Iterable[int], direction: Direction) -> Self:
        distances = dict.fromkeys(keys, 0)
        return cls(db, direction, distances, set(distances))

    def far_end(self, step: Step) -> int:
        return step.source if self.direction == "callers" else step.target

    def near_end(self, step: Step) -> int:
        return step.target if self.direction == "callers" else step.source

    def advance(self, relations: Iterable[Relation]) -> list[Step]:
        """Every step from the frontier, also those that lead back to what was already reached."""
        found = (steps_to if self.direction == "callers" else steps_from)(self.db, self.frontier, relations)
        self._arrive_at(map(self.far_end, found))
        return found

    def widen(self, relations: Collection[Relation]) -> None:
        """As `advance`, for those who need not know the steps."""
        self._arrive_at(neighbours(self.db, self.frontier, self.direction, relations))

    def _arrive_at(self, keys: Iterable[int]) -> None:
        self.depth += 1
        self.frontier = {key for key in keys if key not in self.distances}
        self.distances |= dict.fromkeys(self.frontier, self.depth)


def with_members(db: Connection, symbol: StoredSymbol) -> list[int]:
    """A class does what its members do, and is needed by whatever needs them."""
    keys = {symbol.key: None}
    for other in symbols_in_file(db, symbol.file) if symbol.kind == "class" else ():
        if other.parent in keys or other.qualified_name.startswith(f"{symbol.qualified_name}."):
            keys[other.key] = None
    return list(keys)
