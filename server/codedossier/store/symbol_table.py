"""Every symbol as a row of arrays, so that a filter over the whole index is a few vector operations."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from codedossier.model import KINDS, ROLES, Kind, Role, text_key
from codedossier.store.arrays import Keys, Mask, as_keys, locate, read_integers
from codedossier.store.database import LISTED, listed
from codedossier.store.files import File, files_by_id, generation

_SHARED = [("key", "<i8"), ("file", "<i4"), ("is_test", "?")]
_ROW = np.dtype([*_SHARED, ("kind", "i1"), ("line", "<i4"), ("lines", "<i4"), ("complexity", "<i4")])
_PASSAGE = np.dtype([*_SHARED, ("part", "<i4"), ("vector_key", "<i8"), ("row", "<i4")])
_LAYOUT = text_key(repr((_ROW, _PASSAGE, KINDS, File._fields)))
KIND_NUMBER = "CASE kind " + " ".join(f"WHEN '{kind}' THEN {number}" for number, kind in enumerate(KINDS)) + " END"
_ROW_COLUMNS = {"kind": KIND_NUMBER, "lines": "end_line - start_line + 1 - docstring_lines"}


class SavedSymbolTable(NamedTuple):
    layout: int
    generation: int
    files: bytes
    rows: bytes
    passages: bytes


@dataclass(frozen=True)
class SymbolTable:
    generation: int = 0
    # In the order of their paths.
    files: dict[int, File] = field(default_factory=dict)
    # Ordered by key. `kind` is a position in KINDS, and `lines` leaves a docstring out.
    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _ROW))
    # The keys of all symbols, ordered by key. `row` is the symbol's.
    passages: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _PASSAGE))
    # The last question to `has_vector_among`, and its answer.
    _among: list[tuple[Keys, Mask]] = field(default_factory=list)

    @cached_property
    def keys(self) -> Keys:
        return np.ascontiguousarray(self.rows["key"])

    @cached_property
    def file_ids(self) -> Keys:
        """That of each row."""
        return self.rows["file"].astype(np.int64)

    @cached_property
    def is_test(self) -> Mask:
        return np.ascontiguousarray(self.rows["is_test"])

    @cached_property
    def vector_keys(self) -> Keys:
        return np.ascontiguousarray(self.passages["vector_key"])

    @cached_property
    def passage_rows(self) -> NDArray[np.intp]:
        return self.passages["row"].astype(np.intp)

    @cached_property
    def path_ranks(self) -> Keys:
        """By file id: the file's place in the order of paths."""
        return self.by_file_id(range(len(self.files)))

    @cached_property
    def roles(self) -> NDArray[np.int8]:
        """That of each row's file, as a position in ROLES."""
        return self.by_file_id(ROLES.index(file.role) for file in self.files.values()).astype(np.int8)[self.file_ids]

    @cached_property
    def is_source(self) -> Mask:
        return self.with_roles(["source"]) & ~self.is_test

    def by_file_id(self, numbers: Iterable[int]) -> Keys:
        """Takes a number for each of `files`, in their order."""
        ids = as_keys(self.files)
        table = np.zeros(ids.max(initial=0) + 1, np.int64)
        table[ids] = as_keys(numbers)
        return table

    def first_vector_keys(self, rows: NDArray[np.intp]) -> Keys:
        """0 for a row that has none."""
        vector_keys, is_first = np.zeros(len(self.rows), np.int64), self.passages["part"] == 0
        vector_keys[self.passage_rows[is_first]] = self.vector_keys[is_first]
        return vector_keys[rows]

    def has_vector_among(self, ordered: Keys) -> Mask:
        """For each passage. Every search asks about the same array."""
        found = next((mask for asked, mask in self._among if asked is ordered), None)
        if found is None:
            self._among[:] = [(ordered, found := locate(ordered, self.vector_keys)[1])]
        return found

    def in_files(self, file_ids: Iterable[int]) -> Mask:
        return np.isin(self.file_ids, as_keys(file_ids), kind="table")

    def with_roles(self, roles: Iterable[Role]) -> Mask:
        return np.isin(ROLES, list(roles)).take(self.roles)

    def with_kinds(self, kinds: Iterable[Kind]) -> Mask:
        return np.isin(KINDS, list(kinds)).take(self.rows["kind"])

    def with_keys(self, keys: Iterable[int]) -> Mask:
        mask = np.zeros(len(self.rows), bool)
        mask[self.find(keys)] = True
        return mask

    def find(self, keys: Iterable[int]) -> Keys:
        """The rows of those keys that are there."""
        positions, is_there = locate(self.keys, as_keys(keys))
        return positions[is_there]

    def tests_among(self, keys: Iterable[int]) -> set[int]:
        rows = self.find(keys)
        return set(self.keys[rows[self.is_test[rows]]].tolist())

    def places(self, rows: NDArray[np.intp]) -> Keys:
        """Numbers that sort rows by path, then by line."""
        places: Keys = self.path_ranks[self.file_ids[rows]] << 32 | self.rows["line"][rows]
        return places

    def in_order(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return rows[np.argsort(self.places(rows), kind="stable")]

    def at(self, db: Connection) -> "SymbolTable":
        """The symbol table of the generation that `db` sees. Only files that differ from this one's are read.

        An empty symbol table starts from the saved one.
        """
        if generation(db) == self.generation:
            return self
        start = self if self.files else saved_symbol_table(db)
        return start if start.generation == generation(db) else _renewed(db, start)

    def to_save(self) -> SavedSymbolTable:
        files = msgpack.encode(list(self.files.values()))
        return SavedSymbolTable(_LAYOUT, self.generation, files, self.rows.tobytes(), self.passages.tobytes())


def saved_symbol_table(db: Connection) -> SymbolTable:
    """It may be of an earlier generation, and is empty until one has been saved."""
    if not (row := db.execute("SELECT * FROM saved_symbol_table WHERE layout = ?", [_LAYOUT]).fetchone()):
        return SymbolTable()
    saved = SavedSymbolTable(*row)
    files = {file.id: file for file in msgpack.decode(saved.files, type=list[File])}
    return SymbolTable(
        saved.generation, files, np.frombuffer(saved.rows, _ROW), np.frombuffer(saved.passages, _PASSAGE)
    )


def save_symbol_table(db: Connection, saved: SavedSymbolTable) -> None:
    db.execute("DELETE FROM saved_symbol_table")
    db.execute("INSERT INTO saved_symbol_table VALUES (?, ?, ?, ?, ?)", saved)


def _renewed(db: Connection, old: SymbolTable) -> SymbolTable:
    ids, generations = read_integers(db, ["id", "generation"], "files")
    old_generations = np.append(old.by_file_id(file.generation for file in old.files.values()), 0)
    is_changed = old_generations.take(ids, mode="clip") != generations
    changed, kept = files_by_id(db, ids[is_changed].tolist()), ids[~is_changed]
    files = old.files | changed
    if not len(old.files) == len(files) == len(ids):
        files = {file.id: file for file in sorted(map(files.__getitem__, ids.tolist()), key=lambda file: file.path)}
    fresh_rows, fresh_passages = _read(db, *((f"file IN {LISTED}", [listed(changed)]) if len(kept) else ("1", [])))

    is_kept = np.isin(old.file_ids, kept, kind="table")
    rows, places = _merged(old.rows, is_kept, fresh_rows, "key")
    # The rows of fresh passages are counted on from the old rows, as `places` is.
    fresh_passages["row"] += len(old.rows)
    passages, _ = _merged(old.passages, is_kept[old.passage_rows], fresh_passages, "vector_key")
    passages["row"] = places[passages["row"]]
    return SymbolTable(generation(db), files, rows, passages)


def _read(db: Connection, condition: str, parameters: list[str]) -> tuple[NDArray[np.void], NDArray[np.void]]:
    columns = [_ROW_COLUMNS.get(name, name) for name in _ROW.names or ()]
    rows = np.asarray(np.rec.fromarrays(read_integers(db, columns, f"symbols WHERE {condition}", parameters), _ROW))
    rows = rows.take(np.argsort(rows["key"]))
    keys, parts, vector_keys = read_integers(db, ["symbol", "part", "key"], f"gists WHERE {condition}", parameters)
    positions, has_symbol = locate(np.ascontiguousarray(rows["key"]), keys)
    owners = rows.take(positions := positions[has_symbol])
    shared = [owners[name] for name, _ in _SHARED]
    return rows, np.asarray(
        np.rec.fromarrays([*shared, parts[has_symbol], vector_keys[has_symbol], positions], _PASSAGE)
    )


def _merged(old: NDArray[np.void], is_kept: Mask, fresh: NDArray[np.void], order: str) -> tuple[NDArray[np.void], Keys]:
    """The kept and the fresh records in order, and where each of `old` and then of `fresh` has gone."""
    # As plain bytes they are copied whole, and not field by field.
    whole = np.dtype((np.void, old.itemsize))
    both = np.concatenate([old.view(whole), fresh.view(whole)]).view(old.dtype)
    chosen = np.flatnonzero(np.concatenate([is_kept, np.ones(len(fresh), bool)]))
    chosen = chosen[np.argsort(both[order][chosen], kind="stable")]
    places = np.zeros(len(both), np.int64)
    places[chosen] = np.arange(len(chosen))
    return both.take(chosen), places
