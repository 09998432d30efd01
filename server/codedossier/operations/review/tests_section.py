"""The part of a review that says which tests to run."""

from codedossier.operations.answers.declaration import Part
from codedossier.operations.answers.likely_tests import TestFile
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import Text, faint, row, section
from codedossier.wording import first_few


class Uncovered(Symbol):
    # Those that the change wrote, and that a coverage report says no test ran.
    lines: list[int]


class TestsSection(Part):
    # The likeliest first.
    tests: list[TestFile] = []
    # Why all tests should be run, where a part of the change cannot be traced.
    run_all: list[str] = []
    # Changed functions to which no way from a test is known, and that no coverage report shows to be run.
    untested: list[Symbol] = []
    uncovered: list[Uncovered] = []


def render_tests(found: TestsSection, limit: int) -> Text:
    yield from section("Run all tests", found.run_all, limit)
    yield from (row("  ", reason) for reason in found.run_all[:limit])
    yield from section("Tests to run first" if found.run_all else "Tests to run", found.tests, limit)
    yield from (file.row() for file in found.tests[:limit])
    yield from section("No way from a test to these is known", found.untested, limit)
    yield from (row("  ", *symbol.title()) for symbol in found.untested[:limit])
    yield from section("The coverage report says that no test ran these new lines", found.uncovered, limit)
    for symbol in found.uncovered[:limit]:
        yield row("  ", *symbol.title(), faint(f"  {first_few(list(map(str, symbol.lines)), limit)}"))
