"""Signals in an answer."""

import operator
from collections.abc import Collection, Iterable, Mapping
from typing import TypeAlias

import numpy as np
from pydantic import Field

from codedossier.model import Level
from codedossier.operations.answers.declaration import Context, Part
from codedossier.operations.answers.text import Span, Style, faint
from codedossier.ranking.view import Rows, View
from codedossier.signals import FILE_PREFIX, all_signals, find_signal, readings
from codedossier.signals.signal import TOO_FEW_COMMITS, Value
from codedossier.signals.signal_table import peer_group
from codedossier.store.files import File, files_by_id
from codedossier.store.symbols import StoredSymbol, symbols_by_key

_LABEL_STYLES: dict[str | None, Style] = {
    **dict.fromkeys(("high", "concerning", "large", "popular", "silo", "orchestrator", "erratic"), "warning"),
    **dict.fromkeys(("extreme", "critical", "hub", "systemic", "burst", "decomposition-candidate"), "danger"),
    **dict.fromkeys(("god-method", "god-module"), "danger"),
}
_TICKETS_SHOWN = 5


class Reading(Part):
    # None is unknown.
    value: bool | int | float | str | list[str] | None
    label: str | None
    is_estimate: bool = Field(False, exclude_if=operator.not_)


Signals: TypeAlias = dict[str, Reading]


def view_of(context: Context, level: Level = "symbol") -> View:
    return View(context.db, context.index.symbol_table, context.index.signal_table, level)


def symbols_at(context: Context, rows: Rows) -> list[StoredSymbol]:
    keys = context.index.symbol_table.keys[rows].tolist()
    return list(map(symbols_by_key(context.db, keys).__getitem__, keys))


def most_central(context: Context, keys: Iterable[int]) -> Rows:
    """Source before tests, and then those that most else depends on."""
    view = view_of(context)
    rows = view.symbol_table.find(keys)
    page_ranks = np.nan_to_num(view.column("symbol", "pageRank", rows))
    return rows[np.lexsort((view.symbol_table.places(rows), -page_ranks, view.symbol_table.is_test[rows]))]


def _readings(
    context: Context, level: Level, groups: Mapping[int, str], names: Collection[str]
) -> dict[int, dict[str, readings.Reading]]:
    index = context.index
    return readings.read_signals(context.db, index.signal_table, level, groups, names, index.signals_lag)


def _groups(symbols: Iterable[StoredSymbol]) -> dict[int, str]:
    return {symbol.key: peer_group(symbol.language, symbol.is_test, symbol.kind) for symbol in symbols}


def plain_values(
    context: Context, symbols: Iterable[StoredSymbol], names: Collection[str]
) -> dict[int, dict[str, Value]]:
    found = _readings(context, "symbol", _groups(symbols), names)
    return {key: {name: reading.value for name, reading in each.items()} for key, each in found.items()}


def _read(context: Context, level: Level, groups: Mapping[int, str], names: Collection[str]) -> dict[int, Signals]:
    def shown(name: str, value: Value, label: str | None) -> Reading:
        return Reading(value=value, label=label, is_estimate=all_signals()[name].is_estimate(value))

    found = _readings(context, level, groups, names)
    return {key: {name: shown(name, *reading) for name, reading in each.items()} for key, each in found.items()}


def symbol_signals(context: Context, symbols: Iterable[StoredSymbol], names: Collection[str]) -> dict[int, Signals]:
    return _read(context, "symbol", _groups(symbols), names)


def file_signals(context: Context, files: Iterable[File], names: Collection[str]) -> dict[int, Signals]:
    groups = {file.id: peer_group(file.language, file.role == "test", None) for file in files}
    return _read(context, "file", groups, names)


def preset_signals(
    context: Context, symbols: Collection[StoredSymbol], names: Iterable[str], level: Level
) -> dict[int, tuple[Signals, Signals]]:
    """Each symbol's own signals and its file's, among the names that a preset uses."""
    found = dict.fromkeys(find_signal(name, level) for name in names)
    files = files_by_id(context.db, {symbol.file for symbol in symbols}).values()
    own = symbol_signals(context, symbols, [signal.name for signal, at in found if at == "symbol"])
    of_file = file_signals(context, files, [signal.name for signal, at in found if at == "file"])
    return {symbol.key: (own[symbol.key], of_file[symbol.file]) for symbol in symbols}


def value_text(reading: Reading) -> str:
    match reading.value:
        case None:
            return "unknown"
        case bool(flag):
            return "yes" if flag else "no"
        case list(tickets):
            return " ".join(tickets[:_TICKETS_SHOWN]) + (" …" if len(tickets) > _TICKETS_SHOWN else "") or "none"
        case str(name):
            return name
        case number:
            return f"{'about ' * reading.is_estimate}{number:,}"


def signal_spans(signals: Signals) -> list[Span]:
    """Such as `commitCount 14 (high) · fanIn 6`. Unknown values and unremarkable labels are left out."""
    spans = []
    for name, reading in signals.items():
        if reading.value is not None:
            spans += [faint(" · "), faint(f"{name} "), Span(value_text(reading))]
            if reading.label in _LABEL_STYLES or reading.label == TOO_FEW_COMMITS:
                spans.append(Span(f" ({reading.label})", _LABEL_STYLES.get(reading.label, "faint")))
    return spans[1:]


def preset_spans(own: Signals, of_file: Signals) -> list[Span]:
    return signal_spans(own | {f"{FILE_PREFIX}{name}": reading for name, reading in of_file.items()})
