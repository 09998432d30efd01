"""A workspace in a page, for the start of a task."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from codedossier.languages import language_named
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.measures import view_of
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.operations.find.landmarks import find_landmarks
from codedossier.ranking.filters import select
from codedossier.ranking.order import best_first
from codedossier.ranking.presets import expand, find_preset
from codedossier.ranking.search import rank_by_signals
from codedossier.signals import all_signals
from codedossier.signals.signal_table import peer_group
from codedossier.store.files import File, repository_heads
from codedossier.store.graph import call_counts
from codedossier.store.history.reading import caveats, head_times
from codedossier.store.links import all_routes
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.wording import counted

_LANGUAGES = 5
_MODULES = 10
_TEST_FOLDERS = 4
_ENTRY_POINTS = 6
_SYMBOLS = 4
# The names in all the modules together. Where the modules are few, each shows more.
_NAMES = 50
# A folder that holds more of the source than this says too little, so its subfolders are listed.
_LARGEST_MODULE_SHARE = 0.3
# A language or folder with less of the lines than this is not worth its line.
_LEAST_SHARE = 0.01
_LABELLED_SIGNALS = ("lines", "complexity", "commitCount", "bugFixRate", "fanIn")


class Extent(Part):
    name: str
    files: int
    lines: int


class Module(Extent):
    # The names of its largest files and folders.
    largest: list[str]


class LanguageExtent(Extent):
    # Of the calls that do not go to a library, the share whose target is known. None where calls are not linked.
    resolved: float | None


class EntryPoint(Symbol):
    # How many functions it leads to within a few calls.
    reaches: int


class Hub(Symbol):
    callers: int


class Hotspot(Symbol):
    commit_count: int


class Overview(Answer):
    name: str
    head: str | None
    head_date: str | None
    # The number of files with each role.
    roles: dict[str, int]
    # These two count production source only.
    languages: list[LanguageExtent]
    modules: list[Module]
    test_folders: list[Extent]
    # How many routes it has outside tests.
    routes: int
    entry_points: list[EntryPoint]
    # What production code calls most, and what tests do, which in a library is its public face.
    hubs: list[Hub]
    most_tested: list[Hub]
    hotspots: list[Hotspot]
    # For each signal, the least value that earns each of its upper labels, among the main language's functions.
    thresholds: dict[str, dict[str, int]]


def _size(extent: Extent) -> str:
    return f"{counted(extent.files, 'file')}, {counted(extent.lines, 'line')}"


def _symbols(title: str, entries: Sequence[tuple[Symbol, str]]) -> Text:
    yield from [heading(title)] if entries else ()
    yield from (row("  ", *symbol.title(), faint(f"  {figure}")) for symbol, figure in entries)


def _render(overview: Overview) -> Text:
    roles = ", ".join(f"{files:,} {role}" for role, files in overview.roles.items())
    yield row(Span(overview.name, "heading"), f"  files: {roles or 'none'}")
    if overview.head:
        dated = f" of {overview.head_date}" if overview.head_date else ""
        yield row(f"Indexed: commit {overview.head[:10]}{dated}, with all saved edits since.")
    yield from [heading("Languages")] if overview.languages else ()
    for language in overview.languages:
        resolved = "" if language.resolved is None else f", {language.resolved:.0%} of non-library calls resolved"
        yield row(f"  {language.name}  ", faint(_size(language) + resolved))
    yield from [heading("Main modules, with their largest parts")] if overview.modules else ()
    for module in overview.modules:
        yield row("  ", Span(module.name, "place"), faint(f"  {_size(module)}: "), " ".join(module.largest))
    if overview.test_folders:
        yield heading("Tests")
    for folder in overview.test_folders:
        yield row("  ", Span(folder.name, "place"), faint(f"  {counted(folder.files, 'file')}"))
    entry_points = [(each, f"leads to {each.reaches:,}") for each in overview.entry_points]
    kind = f"of {counted(overview.routes, 'route')}" if overview.routes else "no production code is seen to call them"
    yield from _symbols(f"Entry points ({kind})", entry_points)
    for title, hubs in (("Hubs, tests aside", overview.hubs), ("Most called by tests", overview.most_tested)):
        yield from _symbols(title, [(hub, counted(hub.callers, "caller")) for hub in hubs])
    hotspots = [(each, counted(each.commit_count, "commit")) for each in overview.hotspots]
    yield from _symbols("Complex and often changed", hotspots)
    if overview.thresholds:
        yield heading(f"Labels of {overview.languages[0].name} functions start at")
    for signal, bands in overview.thresholds.items():
        yield row(f"  {signal}: ", ", ".join(f"{label} {value:,}" for label, value in bands.items()))


def _lines(files: Sequence[File]) -> int:
    return sum(file.lines for file in files)


def _parts(files: Iterable[File], folder: str) -> dict[str, list[File]]:
    """By the name of the file, or of the folder with its slash, that stands directly in `folder`."""
    parts: dict[str, list[File]] = {}
    for file in files:
        name, slash, _ = file.path.removeprefix(folder).partition("/")
        parts.setdefault(name + slash, []).append(file)
    return dict(sorted(parts.items(), key=lambda part: -_lines(part[1])))


def _folders(files: Sequence[File], folder: str, largest: float) -> Iterator[tuple[str, list[File]]]:
    own = []
    for name, members in _parts(files, folder).items():
        if not name.endswith("/"):
            own += members
        elif _lines(members) > largest:
            yield from _folders(members, folder + name, largest)
        else:
            yield folder + name, members
    yield from [(folder, own)] if own else ()


def _main_folders(files: Sequence[File], count: int) -> list[tuple[str, list[File]]]:
    total = _lines(files)
    folders = sorted(_folders(files, "", _LARGEST_MODULE_SHARE * total), key=lambda each: -_lines(each[1]))
    return [each for each in folders[:count] if _lines(each[1]) >= _LEAST_SHARE * total]


def _modules(files: Sequence[File]) -> Iterator[Module]:
    folders = _main_folders(files, _MODULES)
    for path, members in folders:
        names = list(_parts(members, path))[: max(3, _NAMES * _lines(members) // max(_lines(files), 1))]
        yield Module(name=path or "./", files=len(members), lines=_lines(members), largest=names)


def _test_folders(files: Sequence[File]) -> list[Extent]:
    folders = _main_folders([file for file in files if file.role == "test"], _TEST_FOLDERS)
    return [Extent(name=path or "./", files=len(members), lines=_lines(members)) for path, members in folders]


def _languages(context: Context, files: Sequence[File]) -> Iterator[LanguageExtent]:
    calls = call_counts(context.db)
    for name in {file.language for file in files}:
        members, counts = [file for file in files if file.language == name], calls.get(name, {})
        inner = sum(number for status, number in counts.items() if status != "external")
        resolved = round(counts["resolved"] / inner, 3) if inner else None
        if _lines(members) >= _LEAST_SHARE * _lines(files):
            yield LanguageExtent(name=name, files=len(members), lines=_lines(members), resolved=resolved)


def _one_per_file(context: Context, ranked: list[tuple[int, int]], count: int) -> list[tuple[StoredSymbol, int]]:
    symbols, by_file = symbols_by_key(context.db, dict(ranked)), dict[int, tuple[StoredSymbol, int]]()
    for key, number in ranked:
        by_file.setdefault(symbols[key].file, (symbols[key], number))
    return list(by_file.values())[:count]


def _entry_points(context: Context, ranked: list[tuple[int, int]]) -> list[EntryPoint]:
    """The blocks at the top level of a file share a name, and one stands for them all."""
    symbols, by_name = symbols_by_key(context.db, dict(ranked)), dict[tuple[int, str], EntryPoint]()
    for key, reaches in ranked:
        by_name.setdefault((symbols[key].file, symbols[key].name), EntryPoint.of(symbols[key], reaches=reaches))
    return list(by_name.values())[:_ENTRY_POINTS]


def _hubs(context: Context, ranked: list[tuple[int, int]]) -> list[Hub]:
    return [Hub.of(symbol, callers=callers) for symbol, callers in _one_per_file(context, ranked, _SYMBOLS)]


def _hotspots(context: Context) -> list[Hotspot]:
    view, preset = view_of(context), find_preset(context.index.settings, "hotspots")
    filters = [*expand(context.index.settings, preset.filter)]
    scored = rank_by_signals(view, select(view, filters, lambda name: find_symbol(context, name).key), preset.weights)
    rows = scored.rows[best_first(view, scored)[: 20 * _SYMBOLS]]
    keys, commits = view.symbol_table.keys[rows].tolist(), view.column("symbol", "commitCount", rows).tolist()
    ranked = [(key, int(count)) for key, count in zip(keys, commits, strict=True) if count > 1]
    return [Hotspot.of(symbol, commit_count=count) for symbol, count in _one_per_file(context, ranked, _SYMBOLS)]


def _thresholds(context: Context, language: str) -> Iterator[tuple[str, dict[str, int]]]:
    signal_table, group = context.index.signal_table, peer_group(language, False, "function")
    for name in _LABELLED_SIGNALS:
        if peers := signal_table.scale(context.db, "symbol", name).percentiles.get(group):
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
    db, files = context.db, list(context.index.symbol_table.files.values())
    source = [file for file in files if file.role == "source"]
    languages = sorted(_languages(context, source), key=lambda each: (each.resolved is None, -each.lines, each.name))
    code = [file for file in files if language_named(file.language)] or files
    routes = [route for route in all_routes(db) if not route.is_test]
    landmarks = find_landmarks(db, context.index.symbol_table, {route.handler for route in routes})
    head_time = head_times(db).get("")
    return Overview(
        name=context.index.root.name,
        head=repository_heads(db).get(""),
        head_date=datetime.fromtimestamp(head_time, UTC).date().isoformat() if head_time else None,
        roles=dict(Counter(file.role for file in files).most_common()),
        languages=([each for each in languages if language_named(each.name)] or languages)[:_LANGUAGES],
        modules=list(_modules([file for file in code if file.role == "source"])),
        test_folders=_test_folders(code),
        routes=len({route.title for route in routes}),
        entry_points=_entry_points(context, landmarks.entry_points),
        hubs=_hubs(context, landmarks.hubs),
        most_tested=_hubs(context, landmarks.tested),
        hotspots=_hotspots(context),
        thresholds=dict(_thresholds(context, languages[0].name)) if languages else {},
        notes=list(caveats(db).values())[:2],
    )
