"""The whole index as arrays: the roster's rows, and any signal for any of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from codedossier.settings import Level
from codedossier.signals import find_numeric_signal
from codedossier.signals.labels import labels, strengths
from codedossier.signals.standings import EVERYONE, Numbers, Standings
from codedossier.store.roster import Keys, Roster, as_keys

# Positions in the roster.
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class View:
    db: Connection
    roster: Roster
    standings: Standings
    # At the level of files, a row has its file's signals.
    level: Level = "symbol"

    def rows_of(self, keys: Iterable[int]) -> Rows:
        return np.searchsorted(self.roster.keys, as_keys(keys))

    def remember(self, name: str, work_out: Callable[[], Numbers]) -> Numbers:
        """Keeps a result over the whole workspace until the standings change."""
        if name not in self.standings.derived:
            self.standings.derived[name] = work_out()
        return self.standings.derived[name]

    def column(self, level: Level, name: str, rows: Rows) -> Numbers:
        return self.standings.values(self.db, level, name, self._subjects(level, rows))

    def labels(self, name: str, rows: Rows) -> NDArray[np.object_]:
        signal, level = find_numeric_signal(name, self.level)
        values, commits = self.column(level, signal.name, rows), self.column(level, "commitCount", rows)
        groups, group_names = self.standings.groups(self.db, level, self._subjects(level, rows))
        peers = self.standings.scale(self.db, level, signal.name).percentiles
        found = np.full(len(rows), None)
        for number, group in enumerate(group_names):
            mask = groups == number
            found[mask] = labels(signal, level, values[mask], commits[mask], peers.get(group))
        return found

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
        if not (everyone := self.standings.scale(self.db, level, signal.name).percentiles.get(EVERYONE)):
            return np.zeros(len(rows), np.float32)
        values = self.column(level, signal.name, rows)
        commits = self.column(level, "commitCount", rows) if signal.needs_commits else values
        return strengths(signal, values, commits, everyone, is_low_good)

    def _subjects(self, level: Level, rows: Rows) -> Keys:
        return self.roster.keys[rows] if level == "symbol" else self.roster.rows["file"][rows].astype(np.int64)
