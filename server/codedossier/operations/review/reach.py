"""The tests that reach a change, and the changed functions that none does."""

from collections import defaultdict

from codedossier.model import CALLABLE_KINDS, KINDS
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.calls.impact import MAX_REACHED
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.dependants import reached
from codedossier.operations.review.tests_section import TestFile, TestsSection


def add_tests(comparison: Comparison, section: TestsSection, notes: list[str]) -> None:
    dependants, symbol_table = comparison.dependants, comparison.context.index.symbol_table
    in_tests = symbol_table.rows[symbol_table.with_keys(dependants.distances) & symbol_table.rows["is_test"]]
    distances = defaultdict(list)
    for key, file in in_tests[in_tests["kind"] == KINDS.index("test")][["key", "file"]].tolist():
        distances[symbol_table.files[file].path].append(dependants.distances[key])
    files = [TestFile(path=path, tests=len(found), distance=min(found)) for path, found in distances.items()]
    section.tests = sorted(files, key=lambda file: (file.distance, -file.tests, file.path))
    if not dependants.is_whole:
        notes.append(f"Over {MAX_REACHED:,} symbols depend on this change, so only the nearer tests are listed.")
        return
    tested = reached(dependants.uses, in_tests["key"].tolist())
    functions = (body.symbol for body in comparison.written if body.symbol.kind in CALLABLE_KINDS)
    section.untested = [Symbol.of(each) for each in functions if each.key not in tested]
