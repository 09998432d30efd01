"""Every symbol as a row of arrays, so that a filter over the whole index is a few vector operations."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from codedossier.model import KINDS
from codedossier.store.database import LISTED, listed
from codedossier.store.files import File, all_files, generation

Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]

_SHARED = [("key", "i8"), ("file", "i4"), ("is_test", "?")]
_ROW = np.dtype([*_SHARED, ("kind", "i1"), ("line", "i4"), ("lines", "i4"), ("complexity", "i4")])
_PASSAGE = np.dtype([*_SHARED, ("part", "i4"), ("gist", "i8")])
_KIND_NUMBER = "CASE kind " + " ".join(f"WHEN '{kind}' THEN {number}" for number, kind in enumerate(KINDS)) + " END"
_ROWS = f"""SELECT key, file, is_test, {_KIND_NUMBER}, line, end_line - start_line + 1 - docstring_lines, complexity
            FROM symbols WHERE file"""
_PASSAGES = """SELECT symbol, gists.file, is_test, part, gists.key
               FROM gists JOIN symbols ON symbols.key = symbol WHERE gists.file"""


def as_keys(keys: Iterable[int]) -> Keys:
    return np.fromiter(keys, np.int64)


def locate(ordered: Keys, keys: Keys) -> tuple[Keys, Mask]:
    """Where each key stands in an ordered array, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), bool)
    positions = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return positions, ordered[positions] == keys


@dataclass(frozen=True)
class Roster:
    generation: int = 0
    # In the order of their paths.
    files: dict[int, File] = field(default_factory=dict)
    # Ordered by key. `kind` is a position in KINDS, and `lines` leaves a docstring out.
    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _ROW))
    # The gists of all symbols, ordered by gist.
    passages: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _PASSAGE))

    @cached_property
    def keys(self) -> Keys:
        return np.ascontiguousarray(self.rows["key"])

    @cached_property
    def path_ranks(self) -> Keys:
        """By file id: the file's place in the order of paths."""
        ranks = np.zeros(max(self.files, default=0) + 1, np.int64)
        ranks[as_keys(self.files)] = np.arange(len(self.files))
        return ranks

    @cached_property
    def passage_rows(self) -> NDArray[np.intp]:
        return np.searchsorted(self.keys, self.passages["key"])

    @cached_property
    def is_source(self) -> Mask:
        in_source = self.in_files(file.id for file in self.files.values() if file.role == "source")
        is_source: Mask = in_source & ~self.rows["is_test"]
        return is_source

    def first_gists(self, rows: NDArray[np.intp]) -> Keys:
        """0 for a row that has none."""
        gists, is_first = np.zeros(len(self.rows), np.int64), self.passages["part"] == 0
        gists[self.passage_rows[is_first]] = self.passages["gist"][is_first]
        return gists[rows]

    def in_files(self, file_ids: Iterable[int]) -> Mask:
        return np.isin(self.rows["file"], as_keys(file_ids))

    def with_keys(self, keys: Iterable[int]) -> Mask:
        positions, is_there = locate(self.keys, as_keys(keys))
        mask = np.zeros(len(self.rows), bool)
        mask[positions[is_there]] = True
        return mask

    def at(self, db: Connection) -> "Roster":
        """The roster of the generation that `db` sees. Only files that differ from this one's are read."""
        if generation(db) == self.generation:
            return self
        files = {file.id: file for file in all_files(db)}
        kept = {file.id for file in files.values() if self.files.get(file.id) == file}
        among, ids = (f"IN {LISTED}", [listed(files.keys() - kept)]) if kept else ("NOTNULL", [])

        def renewed(old: NDArray[np.void], query: str, order: str) -> NDArray[np.void]:
            fresh = np.fromiter(db.execute(f"{query} {among}", ids), old.dtype)
            merged = np.concatenate([old[np.isin(old["file"], as_keys(kept))], fresh])
            return merged[np.argsort(merged[order], kind="stable")]

        return Roster(
            generation(db), files, renewed(self.rows, _ROWS, "key"), renewed(self.passages, _PASSAGES, "gist")
        )
