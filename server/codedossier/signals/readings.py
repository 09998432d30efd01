"""The signals of a few symbols or files, for an answer. While the signal table lags, they are measured afresh."""

import math
from collections.abc import Collection, Mapping
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.model import Level
from codedossier.signals import all_providers, all_signals
from codedossier.signals.labels import as_shown, band_numbers, labels_by_number
from codedossier.signals.signal import Signal, Value, named
from codedossier.signals.signal_table import SignalTable
from codedossier.store.arrays import Keys, as_keys


class Reading(NamedTuple):
    value: int | Value
    label: str | None


def _measure(db: Connection, level: Level, keys: Keys, signals: Collection[Signal]) -> dict[str, NDArray[Any]]:
    """Fresh values, by the signals' names."""
    columns = {
        signal.name: np.full(len(keys), np.nan, np.float32) if signal.is_numeric else np.full(len(keys), None)
        for signal in signals
    }
    by_key = np.argsort(keys)
    for provider in all_providers():
        names = [signal.name for signal in provider.signals if signal.name in columns]
        for measures in provider.measure(db, level, keys.tolist()) if names else ():
            for name in names:
                columns[name][by_key[np.searchsorted(keys, measures.keys, sorter=by_key)]] = measures.columns[name]
    return columns


def _columns(
    db: Connection, signal_table: SignalTable, level: Level, keys: Keys, signals: Collection[Signal], lags: bool
) -> dict[str, NDArray[Any]]:
    afresh = [signal for signal in signals if signal.form == "list" or (lags and not signal.is_workspace_wide)]
    columns = _measure(db, level, keys, afresh)
    for signal in signals:
        if signal not in afresh:
            numbers = signal_table.values(db, level, signal.name, signal_table.places(db, level, keys))
            is_name = signal.form == "name"
            columns[signal.name] = (
                named(numbers, signal_table.scale(db, level, signal.name).names) if is_name else numbers
            )
    return columns


def _plain(signal: Signal, number: float) -> int | Value:
    if math.isnan(number):
        return None
    if signal.form == "flag":
        return bool(number)
    if signal.form == "age" or number.is_integer():
        return int(number)
    return round(number, 1 if number >= 10 else 2)


def read_signals(
    db: Connection,
    signal_table: SignalTable,
    level: Level,
    groups: Mapping[int, str],
    names: Collection[str],
    lags: bool,
) -> dict[int, dict[str, Reading]]:
    """`groups` has each subject's group of peers, by its key."""
    signals = [all_signals()[name] for name in names]
    needed = [*signals, all_signals()["commitCount"]] if any(signal.needs_commits for signal in signals) else signals
    columns = _columns(db, signal_table, level, as_keys(groups), needed, lags)
    group_names, group_numbers = np.unique([*groups.values()], return_inverse=True)
    readings = {key: dict[str, Reading]() for key in groups}
    for signal in signals:
        values = columns[signal.name]
        if signal.is_numeric:
            peers = list(map(signal_table.scale(db, level, signal.name).percentiles.get, group_names))
            bands = band_numbers(signal, level, values, columns.get("commitCount", values), peers, group_numbers)
            labels, shown = labels_by_number(signal, level), as_shown(signal, values).tolist()
            found = [Reading(_plain(signal, value), labels[band]) for value, band in zip(shown, bands, strict=True)]
        else:
            found = [Reading(value, None) for value in values]
        for key, reading in zip(groups, found, strict=True):
            readings[key][signal.name] = reading
    return readings
