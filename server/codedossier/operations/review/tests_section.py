"""The part of a review that says which tests to run."""

from codedossier.operations.answers.declaration import Part
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import Span, Text, faint, row, section
from codedossier.wording import counted


class TestFile(Part):
    path: str
    # How many of its tests reach the change, and how many calls away the nearest is. 0 calls is a changed test.
    tests: int
    distance: int


class TestsSection(Part):
    tests: list[TestFile] = []
    # Changed functions that no test reaches through resolved calls.
    untested: list[Symbol] = []


def render_tests(found: TestsSection, limit: int) -> Text:
    yield from section("Tests to run", found.tests, limit)
    for file in found.tests[:limit]:
        nearness = f"{counted(file.distance, 'call')} away" if file.distance else "changed"
        yield row("  ", Span(file.path, "place"), faint(f"  {counted(file.tests, 'test')}, {nearness}"))
    yield from section("No test reaches these through resolved calls or links", found.untested, limit)
    yield from (row("  ", *symbol.title()) for symbol in found.untested[:limit])
