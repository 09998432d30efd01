"""The whole index as arrays: the symbol table's rows, and any signal for any of them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from heapq import nlargest
from sqlite3 import Connection
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from codedossier.model import Level
from codedossier.signals import find_numeric_signal
from codedossier.signals.labels import band_numbers, labels_by_number, strengths
from codedossier.signals.signal_table import EVERYONE, GROUPS, Numbers, SignalTable
from codedossier.store.arrays import Mask, as_keys
from codedossier.store.symbol_table import SymbolTable

K = TypeVar("K")

# Positions in the symbol table.
Rows = NDArray[np.intp]
# By symbol key, unless it says otherwise.
Points = dict[int, float]


def weighted_sum(*weighted: tuple[float, Mapping[K, float]]) -> dict[K, float]:
    total: dict[K, float] = {}
    for weight, values in weighted:
        for key, value in values.items():
            total[key] = total.get(key, 0) + weight * value
    return total


def strongest(points: Points, count: int) -> Points:
    return dict(nlargest(count, points.items(), key=lambda item: item[::-1]))


@dataclass(frozen=True)
class View:
    db: Connection
    symbol_table: SymbolTable
    signal_table: SignalTable
    # At the level of files, a row has its file's signals.
    level: Level = "symbol"

    def rows_of(self, keys: Iterable[int]) -> Rows:
        return np.searchsorted(self.symbol_table.keys, as_keys(keys))

    def remember(self, name: str, work_out: Callable[[], Numbers]) -> Numbers:
        """Keeps a result over the whole workspace until the signal table changes."""
        if name not in self.signal_table.derived:
            self.signal_table.derived[name] = work_out()
        return self.signal_table.derived[name]

    def column(self, level: Level, name: str, rows: Rows) -> Numbers:
        places = self.signal_table.places_of_rows(self.db, level, self.symbol_table)
        return self.signal_table.values(self.db, level, name, places[rows])

    def has_label(self, name: str, wanted: Collection[str], rows: Rows) -> Mask:
        signal, level = find_numeric_signal(name, self.level)
        values, groups = self.column(level, signal.name, rows), self.column(level, GROUPS, rows)
        commits = self.column(level, "commitCount", rows) if signal.needs_commits else values
        percentiles = self.signal_table.scale(self.db, level, signal.name).percentiles
        peers = [percentiles.get(group) for group in self.signal_table.scale(self.db, level, GROUPS).names]
        bands = band_numbers(signal, level, values, commits, peers, np.nan_to_num(groups, nan=-1).astype(np.intp))
        return np.array([label in wanted for label in labels_by_number(signal, level)])[bands]

    def weigh(self, weights: Mapping[str, float], rows: Rows) -> dict[str, Numbers]:
        """What each signal contributes. The contributions add up to between 0 and 1."""
        total = sum(map(abs, weights.values()))
        return {
            name: self._strengths(name, rows, weight < 0) * np.float32(abs(weight) / total)
            for name, weight in weights.items()
            if weight
        }

    def _strengths(self, name: str, rows: Rows, is_low_good: bool) -> Numbers:
        signal, level = find_numeric_signal(name, self.level)
        if not (everyone := self.signal_table.scale(self.db, level, signal.name).percentiles.get(EVERYONE)):
            return np.zeros(len(rows), np.float32)
        values = self.column(level, signal.name, rows)
        commits = self.column(level, "commitCount", rows) if signal.needs_commits else values
        return strengths(signal, values, commits, everyone, is_low_good)
