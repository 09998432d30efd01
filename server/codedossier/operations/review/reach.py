"""The tests that reach a change, and the changed functions that none does."""

from collections import defaultdict

import networkx

from codedossier.graph.walk import Reach
from codedossier.model import CALLABLE_KINDS
from codedossier.operations.impact import MAX_REACHED
from codedossier.operations.parts import Symbol
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import TestFile
from codedossier.store.graph import USING
from codedossier.store.symbols import symbols_by_key


def _walk_to_callers(comparison: Comparison, keys: list[int]) -> tuple[Reach, "networkx.DiGraph[int]"]:
    """An inner function runs when the function around it does, though no call may name it."""
    db = comparison.context.db
    reach = Reach.starting_at(db, keys, "callers")
    calls: networkx.DiGraph[int] = networkx.DiGraph()
    while reach.frontier and len(reach.distances) <= MAX_REACHED:
        comparison.context.stop_if_cancelled()
        inner = [each for each in symbols_by_key(db, reach.frontier).values() if each.parent]
        around = symbols_by_key(db, {each.parent for each in inner if each.parent})
        nested = [(p.key, each.key) for each in inner if (p := around.get(each.parent or 0)) and p.kind != "class"]
        calls.add_edges_from([*nested, *((step.source, step.target) for step in reach.advance(USING))])
        outer = {key for key, _ in nested} - reach.distances.keys()
        reach.frontier |= outer
        reach.distances |= dict.fromkeys(outer, reach.depth)
    return reach, calls


def find_tests(comparison: Comparison, notes: list[str]) -> tuple[list[TestFile], list[Symbol]]:
    changed = [change.body.symbol.key for change in comparison.changes if change.new]
    reach, calls = _walk_to_callers(comparison, changed)
    in_tests = [each for each in symbols_by_key(comparison.context.db, reach.distances).values() if each.is_test]
    distances = defaultdict(list)
    for test in (each for each in in_tests if each.kind == "test"):
        distances[test.path].append(reach.distances[test.key])
    files = [TestFile(path=path, tests=len(found), distance=min(found)) for path, found in distances.items()]
    files.sort(key=lambda file: (file.distance, -file.tests, file.path))
    if reach.frontier:
        notes.append(f"Over {MAX_REACHED:,} symbols depend on this change, so only the nearer tests are listed.")
        return files, []
    starts = [each.key for each in in_tests if each.key in calls]
    tested = {key for layer in networkx.bfs_layers(calls, starts) for key in layer}
    functions = (body.symbol for body in comparison.written if body.symbol.kind in CALLABLE_KINDS)
    return files, [Symbol.of(each) for each in functions if each.key not in tested]
