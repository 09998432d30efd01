"""The workspace's source functions as nested tiles: area by lines, and a heat for each signal."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import squarify

from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import scope_prefix
from codedossier.operations.answers.measures import view_of
from codedossier.operations.answers.parts import Scope
from codedossier.operations.risk.risk_map import functions_in_scope
from codedossier.ranking.risk import risk_levels
from codedossier.ranking.view import Rows, View
from codedossier.signals import all_signals
from codedossier.signals.labels import as_shown
from codedossier.signals.signal import MIN_COMMITS_TO_JUDGE, Signal
from codedossier.signals.signal_table import Numbers
from codedossier.store.history.reading import caveats
from codedossier.store.symbols import StoredSymbol, symbols_by_key

# A function gains a degree of heat for each of these that it exceeds.
_PERCENTILES = (50, 75, 90, 97)
_RISK_HEATS = {"low": 0, "medium": 2, "high": 4}
# A page with more is slow to open, and too large to send to somebody.
_MAX_FUNCTION_TILES = 25_000
_WINDOW_ASPECT, _MAX_ASPECT = 1.6, 2.5


class TreemapParameters(Parameters):
    scope: Scope = None


class Measure(Part):
    name: str
    meaning: str
    # What each heat that occurs stands for.
    legend: dict[int, str]


class Tile(Part):
    name: str
    kind: Literal["folder", "file", "function"]
    path: str
    line: int = 1
    lines: int
    # Left, top, width and height, as shares of a parent that is wider than tall. A page may transpose them.
    box: tuple[float, float, float, float] = (0, 0, 1, 1)
    # A digit from 0 to 4 for each measure, or `?`. A file or folder has the mean over its lines.
    heats: str
    # A function's value for each measure.
    values: list[int | float | str | None] = []
    children: list["Tile"] = []


class Treemap(Answer):
    measures: list[Measure]
    top: Tile


class _Column(NamedTuple):
    measure: Measure
    heats: Numbers
    values: list[int | float | str | None]


class _Function(NamedTuple):
    symbol: StoredSymbol
    lines: int
    heats: Numbers
    values: list[int | float | str | None]


def _risk_column(view: View, rows: Rows) -> _Column:
    levels = risk_levels(view, rows).tolist()
    legend = {heat: level for level, heat in _RISK_HEATS.items()}
    measure = Measure(name="risk", meaning="How risky it is to edit.", legend=legend)
    return _Column(measure, np.array([_RISK_HEATS.get(level) for level in levels], np.float32), [*levels])


def _rounded(number: float) -> int | float:
    return round(number) if number >= 10 or number.is_integer() else float(f"{number:.2g}")


def _signal_column(view: View, rows: Rows, signal: Signal) -> _Column:
    numbers = as_shown(signal, view.column("symbol", signal.name, rows))
    if signal.needs_commits:
        numbers[view.column("symbol", "commitCount", rows) < MIN_COMMITS_TO_JUDGE] = np.nan
    is_known = ~np.isnan(numbers)
    bounds = np.percentile(numbers[is_known], _PERCENTILES, method="lower") if is_known.any() else np.zeros(0)
    heats = np.where(is_known, np.searchsorted(bounds, numbers), np.nan).astype(np.float32)
    legend = {
        heat: f"{'over' if heat else 'up to'} {_rounded(float(bounds[max(heat - 1, 0)])):,}"
        for heat in map(int, np.unique(heats[is_known]))
    }
    values = [_rounded(number) if known else None for number, known in zip(numbers.tolist(), is_known, strict=True)]
    return _Column(Measure(name=signal.name, meaning=signal.meaning, legend=legend), heats, [*values])


def _columns(view: View, rows: Rows) -> list[_Column]:
    signals = [each for each in all_signals().values() if "symbol" in each.levels and each.form in ("number", "age")]
    columns = [_signal_column(view, rows, signal) for signal in signals]
    return [_risk_column(view, rows), *(column for column in columns if column.measure.legend)]


def _functions(context: Context, keys: list[int], columns: list[_Column]) -> Iterator[_Function]:
    symbols = symbols_by_key(context.db, keys)
    own_lines = Counter({key: symbol.end_line - symbol.start_line + 1 for key, symbol in symbols.items()})
    for inner in symbols.values():
        if inner.parent in symbols:
            own_lines[inner.parent] -= inner.end_line - inner.start_line + 1
    heats = np.column_stack([column.heats for column in columns])
    for at, key in enumerate(keys):
        yield _Function(symbols[key], max(own_lines[key], 1), heats[at], [column.values[at] for column in columns])


def _digits(heats: Numbers) -> str:
    return "".join("?" if math.isnan(heat) else str(round(heat)) for heat in heats.tolist())


def _function_tile(function: _Function) -> Tile:
    symbol = function.symbol
    return Tile(
        name=symbol.qualified_name,
        kind="function",
        path=symbol.path,
        line=symbol.line,
        lines=function.lines,
        heats=_digits(function.heats),
        values=function.values,
    )


def _container(path: str, functions: list[_Function], has_function_tiles: bool) -> Tile:
    lines, heats = np.array([each.lines for each in functions]), np.array([each.heats for each in functions])
    known_lines = lines @ ~np.isnan(heats)
    mean = np.where(known_lines, lines @ np.nan_to_num(heats) / known_lines.clip(min=1), np.nan)
    tile = Tile(name=path.rpartition("/")[2], kind="file", path=path, lines=int(lines.sum()), heats=_digits(mean))
    if functions[0].symbol.path == path:
        tile.children = list(map(_function_tile, functions)) if has_function_tiles else []
        return tile
    by_entry: defaultdict[str, list[_Function]] = defaultdict(list)
    for function in functions:
        end = function.symbol.path.find("/", len(path) + 1)
        by_entry[function.symbol.path if end < 0 else function.symbol.path[:end]].append(function)
    tile.kind = "folder"
    tile.children = [_container(entry, inside, has_function_tiles) for entry, inside in sorted(by_entry.items())]
    if len(tile.children) > 1:
        return tile
    # `src/main/java` is one tile, not three.
    (only,) = tile.children
    only.name = f"{tile.name}/{only.name}".removeprefix("/")
    return only


def _lay_out(tile: Tile, aspect: float) -> None:
    tile.children.sort(key=lambda child: (-child.lines, child.path, child.line))
    width = min(max(aspect, 1 / aspect), _MAX_ASPECT)
    areas = [child.lines * width / tile.lines for child in tile.children]
    for child, box in zip(tile.children, squarify.squarify(areas, 0, 0, width, 1), strict=True):
        left, top, wide, tall = box["x"] / width, box["y"], box["dx"] / width, box["dy"]
        child.box = (round(left, 4), round(top, 4), round(wide, 4), round(tall, 4))
        _lay_out(child, box["dx"] / box["dy"])


@operation(needs=["graph", "history", "signals"], render=None, is_tool=False)
def treemap(context: Context, asked: TreemapParameters) -> Treemap:
    """The source functions of a folder or the workspace, laid out as a treemap."""
    view, prefix = view_of(context), scope_prefix(context, asked.scope)
    rows = functions_in_scope(view, prefix)
    if not len(rows):
        empty = Tile(name=context.index.root.name, kind="folder", path="", lines=0, heats="")
        return Treemap(measures=[], top=empty, notes=["There are no source functions here to draw."])
    columns, has_function_tiles = _columns(view, rows), len(rows) <= _MAX_FUNCTION_TILES
    top = _container("", list(_functions(context, view.symbol_table.keys[rows].tolist(), columns)), has_function_tiles)
    top.name = f"{context.index.root.name}/{top.name}".removesuffix("/")
    _lay_out(top, _WINDOW_ASPECT)
    notes = [] if has_function_tiles else [f"{len(rows):,} functions are too many to draw. A folder's map has its own."]
    return Treemap(
        measures=[column.measure for column in columns], top=top, notes=[*notes, *caveats(context.db).values()]
    )
