"""A piece of the call graph that is small enough to draw, with the risk of each step."""

from itertools import pairwise

from pydantic import Field

from codedossier.graph.walk import Direction, Reach, with_members
from codedossier.model import text_key
from codedossier.operations.answers.declaration import Context, Parameters, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.measures import most_central
from codedossier.operations.answers.parts import SymbolReference
from codedossier.operations.calls.trace_path import Trace, TraceParameters, trace_path
from codedossier.operations.editor.picture import Arrow, Picture, legend_of, symbol_boxes
from codedossier.store.graph import CALLING, USING
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.wording import counted

# How many are drawn one call away, and two, on each side.
_ROOM = (12, 12)
_MAX_TESTS = 3


class PictureParameters(Parameters):
    symbol: SymbolReference
    target: SymbolReference | None = Field(None, description="Draw the paths to this, not the neighbourhood.")


Calls = set[tuple[int, int]]


def _most_telling(context: Context, keys: set[int], room: int, wants_tests: bool) -> set[int]:
    symbol_table, rows = context.index.symbol_table, most_central(context, keys)
    source, tests = rows[~symbol_table.is_test[rows]], rows[symbol_table.is_test[rows] & wants_tests]
    return set(symbol_table.keys[[*source, *tests[:_MAX_TESTS]][:room]].tolist())


def _side(context: Context, symbol: StoredSymbol, direction: Direction, notes: list[str]) -> Calls:
    own = with_members(context.db, symbol) if direction == "callees" else [symbol.key]
    reach, drawn, calls = Reach.starting_at(context.db, own, direction), {symbol.key}, Calls()
    for room in _ROOM:
        steps = reach.advance(USING if direction == "callers" else CALLING)
        is_source_calling = direction == "callees" and not symbol.is_test
        if is_source_calling and (overrides := context.index.symbol_table.tests_among(reach.frontier)):
            reach.frontier -= overrides
            notes.append(f"Not drawn: {counted(len(overrides), 'override')} in tests at distance {reach.depth}.")
        found = len(reach.frontier)
        reach.frontier = _most_telling(context, reach.frontier, room, symbol.is_test or reach.depth == 1)
        drawn |= reach.frontier
        for step in steps:
            if reach.far_end(step) in drawn:
                calls.add((symbol.key if step.source in own else step.source, step.target))
        if left_out := found - len(reach.frontier):
            notes.append(f"Not drawn: {counted(left_out, f'more {direction[:-1]}')} at distance {reach.depth}.")
    return calls


def _picture(context: Context, title: str, name: str, subjects: set[int], calls: Calls, notes: list[str]) -> Picture:
    symbols = symbols_by_key(context.db, subjects.union(*calls))
    boxes = symbol_boxes(context, list(symbols.values()))
    is_of_tests = any(symbols[key].is_test for key in subjects & symbols.keys())
    for key, symbol in symbols.items():
        boxes[symbol.id].marks += ["subject"] if key in subjects else []
        boxes[symbol.id].frame = "Tests" if symbol.is_test and not is_of_tests else None
    # The graph may lag the symbols by an edit.
    pairs = sorted((symbols[one].id, symbols[other].id) for one, other in calls if {one, other} <= symbols.keys())
    arrows, legend = [Arrow(source=one, target=other) for one, other in pairs], legend_of(boxes.values(), [])
    return Picture(title=title, name=name, boxes=list(boxes.values()), arrows=arrows, legend=legend, notes=notes)


def _paths(context: Context, source: str, target: str) -> Picture:
    trace = trace_path.run(context, TraceParameters.model_validate({"source": source, "target": target}))
    assert isinstance(trace, Trace)
    calls = {pair for path in trace.paths for pair in pairwise(text_key(step.id) for step in path.steps)}
    count = counted(len(trace.paths), "path") if trace.paths else "No path"
    bridges = [
        f"An ambiguous call at {bridge.site.path}:{bridge.site.line} may run {bridge.candidate.qualified_name}."
        for bridge in trace.bridges
    ]
    title = f"{count} from {trace.source.qualified_name} to {trace.target.qualified_name}"
    ends = {text_key(end.id) for path in trace.paths for end in (path.steps[0], path.steps[-1])}
    ends = ends or {text_key(trace.source.id), text_key(trace.target.id)}
    return _picture(context, title, f"{trace.source.name} → {trace.target.name}", ends, calls, [*trace.notes, *bridges])


@operation(needs=["graph"], uses=["history", "signals"], render=None, is_tool=False)
def call_picture(context: Context, asked: PictureParameters) -> Picture:
    """The calls around a symbol, two steps each way, or the paths from it to another."""
    if asked.target:
        return _paths(context, asked.symbol, asked.target)
    symbol, notes = find_symbol(context, asked.symbol), list[str]()
    calls = _side(context, symbol, "callers", notes) | _side(context, symbol, "callees", notes)
    if not calls:
        notes.append("No resolved call leads to it or from it.")
    return _picture(context, f"Calls around {symbol.qualified_name}", symbol.name, {symbol.key}, calls, notes)
