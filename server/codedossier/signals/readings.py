"""The signals of a few symbols or files, for an answer. While the standings lag, they are measured afresh."""

from collections.abc import Collection, Mapping
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from codedossier.settings import Level
from codedossier.signals import all_providers, all_signals
from codedossier.signals.labels import as_shown, labels
from codedossier.signals.signal import Signal, Value
from codedossier.signals.standings import Numbers, Standings
from codedossier.store.roster import as_keys


class Reading(NamedTuple):
    value: int | Value
    label: str | None


def measure(db: Connection, level: Level, keys: Collection[int], names: Collection[str]) -> dict[int, dict[str, Value]]:
    """Fresh values from the providers that have any of the names."""
    measured: dict[int, dict[str, Value]] = {key: {} for key in keys}
    for provider in all_providers():
        if any(signal.name in names for signal in provider.signals):
            for key, values in provider.measure(db, level, keys):
                measured[key].update(values)
    return measured


def _plain(signal: Signal, number: float) -> int | Value:
    if np.isnan(number):
        return None
    if signal.form == "flag":
        return bool(number)
    if signal.form == "age" or number.is_integer():
        return int(number)
    return round(number, 1 if number >= 10 else 2)


def read_signals(
    db: Connection, standings: Standings, level: Level, groups: Mapping[int, str], names: Collection[str], lags: bool
) -> dict[int, dict[str, Reading]]:
    """`groups` has each subject's group of peers, by its key."""
    signals, keys, group_names = [all_signals()[name] for name in names], as_keys(groups), np.array([*groups.values()])
    afresh = {signal.name for signal in signals if not signal.is_numeric or (lags and not signal.is_workspace_wide)}
    measured = measure(db, level, groups, afresh)

    def numbers_of(name: str, is_afresh: bool) -> Numbers:
        if is_afresh:
            return np.array([values.get(name) for values in measured.values()], np.float32)
        return standings.values(db, level, name, keys)

    commits, readings = numbers_of("commitCount", lags), {key: dict[str, Reading]() for key in groups}
    for signal in signals:
        if not signal.is_numeric:
            for key, values in measured.items():
                readings[key][signal.name] = Reading(values.get(signal.name), None)
            continue
        numbers, found = numbers_of(signal.name, signal.name in afresh), np.full(len(keys), None)
        for group in set(groups.values()):
            peers, mask = standings.scale(db, level, signal.name).percentiles.get(group), group_names == group
            found[mask] = labels(signal, level, numbers[mask], commits[mask], peers)
        for key, number, label in zip(groups, as_shown(signal, numbers).tolist(), found, strict=True):
            readings[key][signal.name] = Reading(_plain(signal, number), label)
    return readings
