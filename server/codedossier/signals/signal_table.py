"""The signals of every symbol and file, with their percentiles. They are refreshed last, and may lag an edit."""

from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from codedossier.model import Kind, Level
from codedossier.store.arrays import Keys, as_keys, locate
from codedossier.store.signals import Scale, page_holding, read_pages, read_scale
from codedossier.store.symbol_table import SymbolTable

Numbers = NDArray[np.float32]

# Two columns that are no signals: who is in the table, in order, and the group of each.
KEYS, GROUPS = "(keys)", "(groups)"
# The source functions, or source files, of all languages together. Ranking goes by them.
EVERYONE = "*"
# So many values are read from their pages. A hover shows every signal, and would load every column.
_FEW = 20


def peer_group(language: str, is_test: bool, kind: Kind | None) -> str:
    """A class is not compared with a function, a test with source, nor one language with another."""
    family = "function" if kind in ("function", "method", "test") else kind or "file"
    return f"{language} {'test' if is_test else 'source'} {family}"


class SignalTable:
    """One edition of the table. A column is read when first asked for, from a `db` that sees that edition."""

    def __init__(self, edition: int = 0) -> None:
        self.edition = edition
        # For what others work out from this edition.
        self.derived: dict[str, Numbers] = {}
        self._scales: dict[tuple[Level, str], Scale] = {}
        self._data: dict[tuple[Level, str], bytes] = {}
        # For the symbol table of one generation.
        self._places: dict[Level, tuple[int, Keys]] = {}

    def scale(self, db: Connection, level: Level, name: str) -> Scale:
        if (level, name) not in self._scales:
            self._scales[level, name] = read_scale(db, level, name)
        return self._scales[level, name]

    def places(self, db: Connection, level: Level, keys: Keys) -> Keys:
        """Where subjects stand in the columns. -1 for one that is newer than the table."""
        positions, is_there = locate(np.frombuffer(self._read(db, level, KEYS), np.int64), keys)
        return np.where(is_there, positions, -1)

    def places_of_rows(self, db: Connection, level: Level, symbol_table: SymbolTable) -> Keys:
        """For each of the symbol table's rows, its own place or its file's."""
        known = self._places.get(level)
        if not known or known[0] != symbol_table.generation:
            if level == "symbol":
                places = self.places(db, level, symbol_table.keys)
            else:
                places = symbol_table.by_file_id(self.places(db, level, as_keys(symbol_table.files)).tolist())[
                    symbol_table.file_ids
                ]
            known = self._places[level] = symbol_table.generation, places
        return known[1]

    def values(self, db: Connection, level: Level, name: str, places: Keys) -> Numbers:
        """NaN where a value is unknown."""
        if len(places) <= _FEW and (level, name) not in self._data:
            return np.array([self._value(db, level, name, place) for place in places.tolist()], np.float32)
        column = np.frombuffer(self._read(db, level, name), np.float32)
        if not len(column):
            return np.full(len(places), np.nan, np.float32)
        values = column[places]
        values[places < 0] = np.nan
        return values

    def _value(self, db: Connection, level: Level, name: str, place: int) -> float:
        keys = np.frombuffer(self._read(db, level, KEYS), np.int64)
        if place < 0 or not (page := page_holding(db, level, name, int(keys[place]))):
            return np.nan
        least_key, data = page
        return float(np.frombuffer(data, np.float32)[place - keys.searchsorted(least_key)])

    def _read(self, db: Connection, level: Level, name: str) -> bytes:
        if (level, name) not in self._data:
            self._data[level, name] = b"".join(read_pages(db, level, name).values())
        return self._data[level, name]
