"""A workspace in a page, for the start of a task."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from codedossier.languages import language_named
from codedossier.operations.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.lookup import find_symbol
from codedossier.operations.measures import view_of
from codedossier.operations.parts import Symbol
from codedossier.operations.text import Span, Text, faint, heading, row
from codedossier.ranking.filters import select
from codedossier.ranking.order import best_first
from codedossier.ranking.presets import expand, find_preset
from codedossier.ranking.search import rank_by_signals
from codedossier.signals import all_signals
from codedossier.signals.standings import peer_group
from codedossier.store.files import File, repository_heads
from codedossier.store.graph import call_counts
from codedossier.store.history import caveats, head_times
from codedossier.store.symbols import symbols_by_key
from codedossier.wording import counted

_LANGUAGES = 5
_MODULES = 10
_SYMBOLS = 5
# A folder that holds more of the source than this says too little, so its subfolders are listed.
_LARGEST_MODULE_SHARE = 0.3
_LABELLED_SIGNALS = ("lines", "complexity", "commitCount", "bugFixRate", "fanIn")


class Extent(Part):
    name: str
    files: int
    lines: int


class LanguageExtent(Extent):
    # Of the calls that do not go to a library, the share whose target is known. None where calls are not linked.
    resolved: float | None


class Hub(Symbol):
    callers: int


class Overview(Answer):
    name: str
    head: str | None
    head_date: str | None
    # The number of files with each role.
    roles: dict[str, int]
    # These two count production source only.
    languages: list[LanguageExtent]
    modules: list[Extent]
    entry_points: list[Symbol]
    hubs: list[Hub]
    # For each signal, the least value that earns each of its upper labels, among the main language's functions.
    thresholds: dict[str, dict[str, int]]


def _render(overview: Overview) -> Text:
    roles = ", ".join(f"{files:,} {role}" for role, files in overview.roles.items())
    yield row(Span(overview.name, "heading"), f"  files: {roles or 'none'}")
    if overview.head:
        dated = f" of {overview.head_date}" if overview.head_date else ""
        yield row(f"Indexed: commit {overview.head[:10]}{dated}, with all saved edits since.")
    for title, extents in (("Languages", overview.languages), ("Main modules", overview.modules)):
        yield from [heading(title)] if extents else ()
        for each in extents:
            share = each.resolved if isinstance(each, LanguageExtent) else None
            resolved = "" if share is None else f", {share:.0%} of non-library calls resolved"
            yield row(
                f"  {each.name}  ", faint(f"{counted(each.files, 'file')}, {counted(each.lines, 'line')}{resolved}")
            )
    if overview.entry_points:
        yield heading("Entry points (call much, are called little)")
    yield from (row("  ", *each.title()) for each in overview.entry_points)
    if overview.hubs:
        yield heading("Hubs")
    yield from (row("  ", *hub.title(), faint(f"  {counted(hub.callers, 'caller')}")) for hub in overview.hubs)
    if overview.thresholds:
        yield heading(f"Labels of {overview.languages[0].name} functions start at")
    for signal, bands in overview.thresholds.items():
        yield row(f"  {signal}: ", ", ".join(f"{label} {value:,}" for label, value in bands.items()))


def _lines(files: Sequence[File]) -> int:
    return sum(file.lines for file in files)


def _modules(files: Sequence[File], folder: str, largest: float) -> Iterator[Extent]:
    inside: dict[str, list[File]] = {}
    for file in files:
        name, slash, _ = file.path.removeprefix(folder).partition("/")
        inside.setdefault(f"{folder}{name}/" if slash else folder, []).append(file)
    for path, members in inside.items():
        if path != folder and _lines(members) > largest:
            yield from _modules(members, path, largest)
        else:
            yield Extent(name=path or "./", files=len(members), lines=_lines(members))


def _languages(context: Context, files: Sequence[File]) -> Iterator[LanguageExtent]:
    calls = call_counts(context.db)
    for name in {file.language for file in files}:
        members, counts = [file for file in files if file.language == name], calls.get(name, {})
        inner = sum(number for status, number in counts.items() if status != "external")
        resolved = round(counts["resolved"] / inner, 3) if inner else None
        yield LanguageExtent(name=name, files=len(members), lines=_lines(members), resolved=resolved)


def _leaders(context: Context, preset_name: str, signal: str) -> list[tuple[Symbol, int]]:
    """The best of a preset, one from each file, each with its value of a signal."""
    view, preset = view_of(context), find_preset(context.index.settings, preset_name)
    allowed = select(
        view, [*expand(context.index.settings, preset.filter)], lambda name: find_symbol(context, name).key
    )
    scored = rank_by_signals(view, allowed, preset.weights)
    rows = scored.rows[best_first(view, scored)[: 20 * _SYMBOLS]]
    keys, values = view.roster.keys[rows].tolist(), view.column("symbol", signal, rows).tolist()
    symbols, by_file = symbols_by_key(context.db, keys), dict[int, tuple[Symbol, int]]()
    for key, value in zip(keys, values, strict=True):
        if value > 0:
            by_file.setdefault(symbols[key].file, (Symbol.of(symbols[key]), int(value)))
    return list(by_file.values())[:_SYMBOLS]


def _thresholds(context: Context, language: str) -> Iterator[tuple[str, dict[str, int]]]:
    standings, group = context.index.standings(context.db), peer_group(language, False, "function")
    for name in _LABELLED_SIGNALS:
        if peers := standings.scale(context.db, "symbol", name).percentiles.get(group):
            starts = {}
            for band in all_signals()[name].bands[-2:]:
                above_peers = math.floor(peers[band.percentile]) + 1 if band.percentile else 0
                starts[band.label] = math.ceil(min(max(above_peers, band.floor), band.always_from))
            yield name, starts


@operation(needs=["symbols"], uses=["graph", "history", "signals"], render=_render)
def overview(context: Context, asked: Parameters) -> Overview:
    """Summarise the workspace: languages, main modules, entry points, hubs and label thresholds.

    Use it once, at the start of a task in unfamiliar code. It does not find anything in particular: search does.
    """
    db, files = context.db, list(context.index.roster(context.db).files.values())
    source = [file for file in files if file.role == "source"]
    languages = sorted(_languages(context, source), key=lambda each: (each.resolved is None, -each.lines, each.name))
    code = [file for file in source if language_named(file.language)] or source
    modules = sorted(_modules(code, "", _LARGEST_MODULE_SHARE * _lines(code)), key=lambda each: -each.lines)
    head_time = head_times(db).get("")
    return Overview(
        name=context.index.root.name,
        head=repository_heads(db).get(""),
        head_date=datetime.fromtimestamp(head_time, UTC).date().isoformat() if head_time else None,
        roles=dict(Counter(file.role for file in files).most_common()),
        languages=languages[:_LANGUAGES],
        modules=modules[:_MODULES],
        entry_points=[symbol for symbol, _ in _leaders(context, "entryPoint", "fanOut")],
        hubs=[Hub(**dict(symbol), callers=callers) for symbol, callers in _leaders(context, "hotMethod", "fanIn")],
        thresholds=dict(_thresholds(context, languages[0].name)) if languages else {},
        notes=list(caveats(db).values())[:2],
    )
