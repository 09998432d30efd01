"""Everything that depends on a symbol, and the tests that reach it."""

from collections import Counter

from pydantic import Field

from codedossier.graph.possible import files_naming
from codedossier.graph.walk import Reach, with_members
from codedossier.operations.declaration import Answer, Context, Parameters, operation
from codedossier.operations.lookup import find_symbol
from codedossier.operations.parts import Symbol, SymbolReference
from codedossier.operations.text import Span, Text, faint, heading, row
from codedossier.store.graph import USING, edges_to
from codedossier.store.symbols import symbols_by_key
from codedossier.wording import counted

MAX_REACHED = 20_000
_TEST_FILES_SHOWN = 15


class ImpactParameters(Parameters):
    symbol: SymbolReference
    depth: int = Field(20, ge=1, le=100, description="How many calls away to go.")
    limit: int = Field(30, ge=1, le=10_000, description="How many dependants, and how many tests, to list.")


class Dependant(Symbol):
    distance: int


class Impact(Answer):
    symbol: Symbol
    # Outside tests, the nearest first.
    dependants: list[Dependant]
    total: int
    files: int
    # How many dependants lie at distance 1, 2 and so on.
    by_distance: list[int]
    tests: list[Dependant]
    total_tests: int
    # The number of tests that reach it in each file, the nearest first. 0 where only shared set-up does.
    test_files: dict[str, int]


def _render(impact: Impact) -> Text:
    reach = f"{counted(impact.total, 'dependant')} in {counted(impact.files, 'file')}"
    yield row(*impact.symbol.title(), "  ", Span(f"{reach}, {counted(impact.total_tests, 'test')}", "heading"))
    for distance, count in enumerate(impact.by_distance, 1):
        listed = [each for each in impact.dependants if each.distance == distance]
        if count and not listed:
            yield row(faint(f"{sum(impact.by_distance[distance - 1 :]):,} more at distance {distance} and beyond"))
            break
        if count:
            yield heading(f"Distance {distance}: {count:,}")
        yield from (row("  ", *each.title()) for each in listed)
        if len(listed) < count:
            yield row(faint(f"  and {count - len(listed):,} more"))
    if impact.test_files:
        yield row()
        yield heading("Tests to run, the nearest first")
    for path, count in list(impact.test_files.items())[:_TEST_FILES_SHOWN]:
        names = [test.name for test in impact.tests if test.path == path][:2]
        detail = counted(count, "test") + (f": {', '.join(names)}" if names else "") if count else "its set-up"
        yield row("  ", Span(path, "place"), faint(f"  {detail}{', …' if 0 < len(names) < count else ''}"))
    if len(impact.test_files) > _TEST_FILES_SHOWN:
        yield row(faint(f"  and {counted(len(impact.test_files) - _TEST_FILES_SHOWN, 'more file')}"))


@operation(needs=["graph"], render=_render)
def impact(context: Context, asked: ImpactParameters) -> Impact:
    """List everything that depends on a symbol, by distance, and the tests that reach it.

    Use it to judge how far a change reaches and which tests to run. For the lines of the direct calls, use callers.
    """
    db, symbol = context.db, find_symbol(context, asked.symbol)
    reach = Reach.starting_at(db, with_members(db, symbol), "callers")
    # A changed signature breaks the overrides, though they never call it.
    overriders = {edge.source for edge in edges_to(db, reach.frontier, ["overrides"])}
    while reach.frontier and reach.depth < asked.depth and len(reach.distances) <= MAX_REACHED:
        context.stop_if_cancelled()
        reach.advance(USING)
    distances = {
        key: distance for key, distance in (reach.distances | dict.fromkeys(overriders, 1)).items() if distance
    }
    reached = sorted(symbols_by_key(db, distances).values(), key=lambda each: distances[each.key])
    dependants = [each for each in reached if not each.is_test]
    tests = [each for each in reached if each.kind == "test"]
    counts, tests_by_path = Counter(distances[each.key] for each in dependants), Counter(each.path for each in tests)
    set_up = _files_with_tests(context, {each.file for each in reached if each.is_test})
    return Impact(
        symbol=Symbol.of(symbol),
        dependants=[Dependant.of(each, distance=distances[each.key]) for each in dependants[: asked.limit]],
        total=len(dependants),
        files=len({each.file for each in dependants}),
        by_distance=[counts[distance] for distance in range(1, max(counts, default=0) + 1)],
        tests=[Dependant.of(each, distance=distances[each.key]) for each in tests[: asked.limit]],
        total_tests=len(tests),
        test_files={each.path: tests_by_path[each.path] for each in reached if each.file in set_up},
        notes=_notes(reach, len(files_naming(db, [symbol])), max(len(dependants), len(tests)) > asked.limit),
    )


def _files_with_tests(context: Context, files: set[int]) -> set[int]:
    query = "SELECT 1 FROM symbols WHERE file = ? AND kind = 'test'"
    return {file for file in files if context.db.execute(query, [file]).fetchone()}


def _notes(reach: Reach, files_in_doubt: int, is_cut: bool) -> list[str]:
    notes = ["Raise `limit` to list more."] if is_cut else []
    if reach.frontier:
        why = f"past its limit of {MAX_REACHED:,} symbols" if len(reach.distances) > MAX_REACHED else "as `depth` says"
        notes.append(f"The search stopped at distance {reach.depth}, {why}.")
    if files_in_doubt:
        notes.append(
            f"Ambiguous or unresolved uses of this name in {counted(files_in_doubt, 'file')} were not followed."
        )
    return notes
