"""Where each symbol and file stands among its peers. These columns are refreshed last, and may lag an edit."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from codedossier.model import Kind
from codedossier.settings import Level
from codedossier.signals import all_providers
from codedossier.signals.signal import BOTH, MIN_COMMITS_TO_JUDGE, Provider, Signal
from codedossier.store.roster import Keys, as_keys, locate

Numbers = NDArray[np.float32]

# Two rows that are no signals: who is in the table, in order, and the group of each.
_KEYS, _GROUPS = "(keys)", "(groups)"
# The source functions, or source files, of all languages together. Ranking goes by them.
EVERYONE = "*"


class Scale(Struct):
    # The 101 percentiles, for each group of peers.
    percentiles: dict[str, list[float]] = {}
    # For a signal whose values are names: the column holds positions in this list.
    names: list[str] = []


class StoredColumn(NamedTuple):
    level: Level
    name: str
    scale: bytes
    data: bytes


def peer_group(language: str, is_test: bool, kind: Kind | None) -> str:
    """A class is not compared with a function, a test with source, nor one language with another."""
    family = "function" if kind in ("function", "method", "test") else kind or "file"
    return f"{language} {'test' if is_test else 'source'} {family}"


class _Table:
    def __init__(self, db: Connection, level: Level) -> None:
        query = (
            "SELECT key, language, is_test, kind, role FROM symbols JOIN files ON id = file ORDER BY key"
            if level == "symbol"
            else "SELECT id, language, role = 'test', NULL, role FROM files ORDER BY id"
        )
        self.level = level
        self.positions: dict[int, int] = {}
        self.group_names: dict[str, int] = {}
        groups, is_plain_source = [], []
        for key, language, is_test, kind, role in db.execute(query):
            self.positions[key] = len(self.positions)
            groups.append(self.group_names.setdefault(peer_group(language, is_test, kind), len(self.group_names)))
            is_plain_source.append(role == "source" and kind in ("function", "method", None))
        self.groups = np.array(groups, np.float32)
        self.is_plain_source = np.array(is_plain_source, bool)

    def measure(self, db: Connection, provider: Provider) -> Iterator[StoredColumn]:
        signals = [signal for signal in provider.signals if self.level in signal.levels and signal.form != "list"]
        names: defaultdict[str, int] = defaultdict(lambda: len(names))
        matrix = np.full((len(self.positions), len(signals)), np.nan, np.float32)
        for key, values in provider.measure(db, self.level, None):
            if key in self.positions:
                found = (values.get(signal.name) for signal in signals)
                matrix[self.positions[key]] = [names[value] if isinstance(value, str) else value for value in found]
        columns = {signal.name: column for signal, column in zip(signals, matrix.T, strict=True)}
        for signal in signals:
            scale = Scale(names=list(names)) if signal.form == "name" else self._scale(signal, columns)
            yield StoredColumn(self.level, signal.name, msgpack.encode(scale), columns[signal.name].tobytes())

    def _scale(self, signal: Signal, columns: dict[str, Numbers]) -> Scale:
        column = columns[signal.name]
        is_known = ~np.isnan(column)
        is_judged = is_known & (columns["commitCount"] >= MIN_COMMITS_TO_JUDGE) if signal.needs_commits else is_known
        members = {name: is_judged & (self.groups == number) for name, number in self.group_names.items()}
        members[EVERYONE] = source if (source := is_known & self.is_plain_source).any() else is_known
        return Scale({name: percentiles(column[mask]) for name, mask in members.items() if mask.any()})


def percentiles(values: Numbers) -> list[float]:
    ordered = np.sort(values)
    found: list[float] = ordered[np.arange(101) * (len(ordered) - 1) // 100].tolist()
    return found


def measure_workspace(db: Connection) -> Iterator[StoredColumn]:
    for level in BOTH:
        table = _Table(db, level)
        yield StoredColumn(level, _KEYS, msgpack.encode(Scale()), as_keys(table.positions).tobytes())
        yield StoredColumn(level, _GROUPS, msgpack.encode(Scale(names=list(table.group_names))), table.groups.tobytes())
        for provider in all_providers():
            yield from table.measure(db, provider)


class Standings:
    """One edition of the table. A column is read when first asked for, from a `db` that sees that edition."""

    def __init__(self, edition: int = 0) -> None:
        self.edition = edition
        # For what others work out from this edition.
        self.derived: dict[str, Numbers] = {}
        self._scales: dict[tuple[Level, str], Scale] = {}
        self._data: dict[tuple[Level, str], bytes] = {}

    def scale(self, db: Connection, level: Level, name: str) -> Scale:
        if (level, name) not in self._scales:
            row = db.execute("SELECT scale FROM standings WHERE level = ? AND name = ?", [level, name]).fetchone()
            self._scales[level, name] = msgpack.decode(row[0], type=Scale) if row else Scale()
        return self._scales[level, name]

    def values(self, db: Connection, level: Level, name: str, keys: Keys) -> Numbers:
        """NaN where a value is unknown, or its subject is newer than the table."""
        column = np.frombuffer(self._read(db, level, name), np.float32)
        positions, is_there = locate(np.frombuffer(self._read(db, level, _KEYS), np.int64), keys)
        values = np.full(len(keys), np.nan, np.float32)
        if len(column):
            values[is_there] = column[positions[is_there]]
        return values

    def of(self, db: Connection, level: Level, name: str, keys: Collection[int]) -> dict[int, float]:
        """The values that are known."""
        values = self.values(db, level, name, as_keys(keys)).tolist()
        return {key: value for key, value in zip(keys, values, strict=True) if not math.isnan(value)}

    def groups(self, db: Connection, level: Level, keys: Keys) -> tuple[Numbers, list[str]]:
        """Each subject's group of peers, as a position in a list of their names."""
        return self.values(db, level, _GROUPS, keys), self.scale(db, level, _GROUPS).names

    def _read(self, db: Connection, level: Level, name: str) -> bytes:
        if (level, name) not in self._data:
            row = db.execute("SELECT data FROM standings WHERE level = ? AND name = ?", [level, name]).fetchone()
            self._data[level, name] = row[0] if row else b""
        return self._data[level, name]
