"""Everything that depends on a symbol, and the tests that reach it."""

import numpy as np
from pydantic import Field

from codedossier.graph.possible import files_naming
from codedossier.graph.walk import Reach, with_members
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.likely_tests import TestFile, subject_of, suite_of, unknown_ways
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.measures import symbols_at
from codedossier.operations.answers.parts import Symbol, SymbolReference
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.ranking.testing.selection import DEFAULT_DEPTH, select_tests
from codedossier.ranking.testing.ways import MAX_REACHED
from codedossier.ranking.view import Rows
from codedossier.store.arrays import as_keys, distinct
from codedossier.store.graph import USING
from codedossier.store.graph_arrays import sources_of
from codedossier.wording import counted

_TEST_FILES_SHOWN = 15


class ImpactParameters(Parameters):
    symbol: SymbolReference
    depth: int = Field(DEFAULT_DEPTH, ge=1, le=100, description="How many calls away to go.")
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
    tests_total: int
    # The number of tests that reach it in each file, the likeliest first. 0 where only set-up does, or no way is known.
    test_files: dict[str, int]
    # Why each of those is listed.
    test_reasons: dict[str, str]

    def is_empty(self) -> bool:
        return not self.total


def _render(impact: Impact) -> Text:
    reach = f"{counted(impact.total, 'dependant')} in {counted(impact.files, 'file')}"
    tests = counted(impact.tests_total, "test") if impact.tests_total else "no test known to call it"
    yield row(*impact.symbol.title(), "  ", Span(f"{reach}, {tests}", "heading"))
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
        yield heading("Tests to run, the likeliest first")
    for path, why in list(impact.test_reasons.items())[:_TEST_FILES_SHOWN]:
        yield row("  ", Span(path, "place"), faint(f"  {why}"))
    if len(impact.test_files) > _TEST_FILES_SHOWN:
        yield row(faint(f"  and {counted(len(impact.test_files) - _TEST_FILES_SHOWN, 'more file')}"))


@operation(needs=["graph"], uses=["history"], render=_render)
def impact(context: Context, asked: ImpactParameters) -> Impact:
    """List everything that depends on a symbol, by distance, and the tests that reach it.

    Use it to judge how far a change reaches. For the lines of the direct calls, use callers; for commands, tests.
    """
    db, symbol = context.db, find_symbol(context, asked.symbol)
    reach = Reach.starting_at(db, with_members(db, symbol), "callers")
    # A changed signature breaks the overrides, though they never call it.
    overriders = sources_of(db, reach.frontier, ["overrides"])
    while reach.frontier and reach.depth < asked.depth and len(reach.distances) <= MAX_REACHED:
        context.stop_if_cancelled()
        reach.widen(USING)
    distances, symbol_table = reach.distances | dict.fromkeys(overriders, 1), context.index.symbol_table
    rows = symbol_table.in_order(symbol_table.find(key for key, distance in distances.items() if distance))
    how_far = as_keys(map(distances.__getitem__, symbol_table.keys[rows].tolist()))
    by_distance = np.bincount(how_far[~symbol_table.is_test[rows]])[1:].tolist()
    rows = rows[np.argsort(how_far, kind="stable")]
    dependants, suite = rows[~symbol_table.is_test[rows]], suite_of(context)
    selection = select_tests(suite, [subject_of(context, symbol)], context.stop_if_cancelled, depth=asked.depth)
    tests = {key: steps for file in selection.files for key, steps in file.tests.items() if steps}

    def nearest(found: Rows, how_far: dict[int, int]) -> list[Dependant]:
        return [Dependant.of(each, distance=how_far[each.key]) for each in symbols_at(context, found[: asked.limit])]

    return Impact(
        symbol=Symbol.of(symbol),
        dependants=nearest(dependants, distances),
        total=len(dependants),
        files=len(distinct(symbol_table.file_ids[dependants])),
        by_distance=by_distance,
        tests=nearest(symbol_table.find(sorted(tests, key=tests.__getitem__)), tests),
        tests_total=len(tests),
        test_files={file.path: len(file.tests) for file in selection.files},
        test_reasons={file.path: TestFile.of(file).why for file in selection.files},
        notes=[
            *_notes(reach, len(files_naming(db, [symbol])), max(len(dependants), len(tests)) > asked.limit),
            *unknown_ways(suite, [each.symbol.qualified_name for each in selection.unreached]),
        ],
    )


def _notes(reach: Reach, files_in_doubt: int, is_cut: bool) -> list[str]:
    notes = ["Raise `limit` to list more."] if is_cut else []
    if reach.frontier:
        why = f"past its limit of {MAX_REACHED:,} symbols" if len(reach.distances) > MAX_REACHED else "as `depth` says"
        notes.append(f"The search stopped at distance {reach.depth}, {why}.")
    if files_in_doubt:
        notes.append(
            f"Ambiguous or unresolved uses of this name in {counted(files_in_doubt, 'file')} count as no dependants."
        )
    return notes
