"""How one symbol comes to call another."""

from itertools import islice

import numpy as np
from pydantic import Field

from codedossier.graph.paths import MAX_STEPS, PathSearch, find_bridges, find_paths
from codedossier.graph.walk import with_members
from codedossier.model import StageName, text_key
from codedossier.operations.answers.assessment import LEVEL_STYLES
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.measures import Signals, preset_signals, preset_spans, view_of
from codedossier.operations.answers.parts import Symbol, SymbolReference
from codedossier.operations.answers.sites import Site, SiteReader, site_row
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.ranking.presets import find_preset
from codedossier.ranking.risk import RiskLevel, assess
from codedossier.settings import Preset
from codedossier.store.symbols import symbols_by_key
from codedossier.wording import counted

_MAX_BRIDGES = 5
# The most dangerous path need not be among the very shortest.
_PATHS_WEIGHED = 50


class TraceParameters(Parameters):
    source: SymbolReference = Field(description="Where the paths start: an id, a path:line or a name.")
    target: SymbolReference = Field(description="Where they end.")
    max_depth: int = Field(10, ge=1, le=50, description="The most calls in a path.")
    max_paths: int = Field(5, ge=1, le=100, description="How many paths to list, the shortest first.")
    preset: str | None = Field(None, description="Show this preset's signals, and list the most dangerous path first.")

    def needs(self) -> tuple[StageName, ...]:
        return ("history", "signals") if self.preset else ()


class PathStep(Symbol):
    # Where it calls the next step. The last step has none.
    site: Site | None
    # With a preset: how strongly its signals point at this step, from 0 to 1, and the step's risk.
    score: float | None = None
    level: RiskLevel | None = None
    signals: Signals = {}
    file_signals: Signals = {}


class CallPath(Part):
    steps: list[PathStep]
    # With a preset: the highest score between its two ends, which all paths share.
    score: float | None = None


class Bridge(Part):
    """An ambiguous call that would complete a path, if it runs this candidate."""

    caller: Symbol
    site: Site
    candidate: Symbol


class Trace(Answer):
    source: Symbol
    target: Symbol
    paths: list[CallPath]
    bridges: list[Bridge]

    def is_empty(self) -> bool:
        return not self.paths


def _render(trace: Trace) -> Text:
    ends = f"from {trace.source.qualified_name} to {trace.target.qualified_name}"
    yield heading(f"{counted(len(trace.paths), 'path') if trace.paths else 'No path'} {ends}")
    for number, path in enumerate(trace.paths, 1):
        yield row()
        yield row(Span(f"Path {number}", "heading"), faint(f"  {counted(len(path.steps) - 1, 'call')}"))
        for step in path.steps:
            level = Span(f"  {step.level} risk", LEVEL_STYLES[step.level]) if step.level in ("medium", "high") else ""
            yield row("  ", *step.title(), level)
            if spans := preset_spans(step.signals, step.file_signals):
                yield row("    ", *spans)
            if step.site:
                yield site_row(step.site, "  ")
    if trace.bridges:
        yield row()
        yield heading("An ambiguous call might bridge the gap")
    for bridge in trace.bridges:
        yield row("  ", *bridge.caller.title())
        yield site_row(bridge.site, "  ")
        yield row(faint("    may run "), *bridge.candidate.title())


@operation(needs=["graph"], render=_render)
def trace_path(context: Context, asked: TraceParameters) -> Trace:
    """Find the chains of calls that lead from one symbol to another, each in execution order.

    Use it to learn how an entry point reaches the code that misbehaves. A class stands for all of its members.
    If you know only one end, use callers or callees.
    """
    db = context.db
    source, target = find_symbol(context, asked.source), find_symbol(context, asked.target)
    preset = find_preset(context.index.settings, asked.preset) if asked.preset else None
    weighed = max(asked.max_paths, _PATHS_WEIGHED if preset else 0)
    search = find_paths(db, with_members(db, source), with_members(db, target), asked.max_depth, weighed)
    reader = SiteReader(context)
    paths = _describe(context, reader, search)
    if preset:
        _annotate(context, paths, preset)
        paths.sort(key=lambda path: -(path.score or 0))
    bridges = [
        Bridge(caller=Symbol.of(caller), site=reader.show(caller.path, caller.file, site), candidate=Symbol.of(callee))
        for caller, site, callee in islice(() if search.paths else find_bridges(db, search), _MAX_BRIDGES)
    ]
    return Trace(
        source=Symbol.of(source),
        target=Symbol.of(target),
        paths=paths[: asked.max_paths],
        bridges=bridges,
        notes=_notes(search, asked, bool(bridges)),
    )


def _describe(context: Context, reader: SiteReader, search: PathSearch) -> list[CallPath]:
    known = symbols_by_key(context.db, {key for path in search.paths for s in path for key in (s.source, s.target)})
    paths = [
        CallPath(
            steps=[PathStep.of(known[step.source], site=next(iter(reader.of_steps([step])), None)) for step in path]
            + [PathStep.of(known[path[-1].target], site=None)]
        )
        for path in search.paths
        if all(step.source in known and step.target in known for step in path)
    ]
    return sorted(paths, key=lambda path: (len(path.steps), [step.site.line for step in path.steps if step.site]))


def _annotate(context: Context, paths: list[CallPath], preset: Preset) -> None:
    symbols = list(symbols_by_key(context.db, {text_key(step.id) for path in paths for step in path.steps}).values())
    view = view_of(context)
    rows = view.rows_of(symbol.key for symbol in symbols)
    scores = sum(view.weigh(preset.weights, rows).values(), np.zeros(len(rows))).round(4).tolist()
    signals = preset_signals(context, symbols, [*preset.weights, *preset.shows], "symbol")
    found = {
        symbol.id: (score, risk.level, *signals[symbol.key])
        for symbol, score, risk in zip(symbols, scores, assess(view, rows), strict=True)
    }
    for path in paths:
        for step in path.steps:
            step.score, step.level, step.signals, step.file_signals = found[step.id]
        path.score = max((step.score or 0 for step in path.steps[1:-1]), default=0)


def _notes(search: PathSearch, asked: TraceParameters, has_bridges: bool) -> list[str]:
    if search.paths:
        has_more = search.has_more or len(search.paths) > asked.max_paths
        return ["There are more paths. Raise `maxPaths` to see them."] if has_more else []
    if search.ran_out_of_steps:
        return [f"The search stopped at its limit of {MAX_STEPS:,} calls, so a path may yet exist."]
    if search.ran_out_of_depth:
        return [f"Only paths of up to {counted(asked.max_depth, 'call')} were tried. Raise `maxDepth` for longer ones."]
    return [] if has_bridges else ["No ambiguous call nearby could bridge the gap. Calls by reflection are not seen."]
