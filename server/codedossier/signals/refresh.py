"""Updates the signal table. Only files whose basis has changed are measured, and only pages that differ kept."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from codedossier.model import CALLABLE_KINDS, KINDS, Level
from codedossier.signals import all_providers
from codedossier.signals.signal import MIN_COMMITS_TO_JUDGE, Measures, Provider, Signal, named
from codedossier.signals.signal_table import EVERYONE, GROUPS, KEYS, Numbers, peer_group
from codedossier.signals.state import providers_state
from codedossier.store.arrays import Keys, Mask, as_keys, locate
from codedossier.store.database import snapshot
from codedossier.store.packing import compress
from codedossier.store.signals import Rewrites, Scale, read_pages, read_scale
from codedossier.store.symbol_table import SavedSymbolTable, SymbolTable, saved_symbol_table
from codedossier.workers.memory import give_back_freed_memory

# A key that divides by this starts a page.
_MEAN_PAGE_ROWS = 1024
# The saved symbol table is large, so it is written again only when this share of the files has changed.
_SYMBOL_TABLE_DRIFT = 0.01


class Subjects(NamedTuple):
    """The symbols or the files, ordered by key."""

    keys: Keys
    files: Keys
    # Positions in `group_names`.
    groups: Keys
    group_names: list[str]
    is_plain_source: Mask


def _symbols(symbol_table: SymbolTable) -> Subjects:
    languages = sorted({file.language for file in symbol_table.files.values()})
    by_file = symbol_table.by_file_id(languages.index(file.language) for file in symbol_table.files.values())
    # A position in `of_sort` for each symbol.
    sorts = (by_file[symbol_table.file_ids] * 2 + symbol_table.is_test) * len(KINDS) + symbol_table.rows["kind"]
    of_sort = [peer_group(name, is_test, kind) for name in languages for is_test in (False, True) for kind in KINDS]
    groups, names = _numbered([of_sort[sort] if count else None for sort, count in enumerate(np.bincount(sorts))])
    is_plain_source = symbol_table.with_roles(["source"]) & symbol_table.with_kinds(CALLABLE_KINDS)
    return Subjects(symbol_table.keys, symbol_table.file_ids, groups[sorts].astype(np.int64), names, is_plain_source)


def _files(symbol_table: SymbolTable) -> Subjects:
    files = sorted(symbol_table.files.values())
    ids, is_source = as_keys(file.id for file in files), np.array([file.role == "source" for file in files], bool)
    groups, names = _numbered([peer_group(file.language, file.role == "test", None) for file in files])
    return Subjects(ids, ids, groups.astype(np.int64), names, is_source)


def _numbered(values: Sequence[str | None]) -> tuple[Numbers, list[str]]:
    """Names as positions in a sorted list of them, with NaN for None."""
    names = sorted(name for name in set(values) if name is not None)
    numbers: dict[str | None, float] = {None: np.nan, **{name: number for number, name in enumerate(names)}}
    return np.fromiter(map(numbers.__getitem__, values), np.float32), names


def _percentiles(values: Numbers) -> list[float]:
    ordered = np.sort(values)
    found: list[float] = ordered[np.arange(101) * (len(ordered) - 1) // 100].tolist()
    return found


class _Table:
    """The columns of one level, on their way from the stored subjects to the present ones."""

    def __init__(self, db: Connection, level: Level, subjects: Subjects, rewrites: Rewrites) -> None:
        self._db, self._level, self._subjects, self._rewrites = db, level, subjects, rewrites
        keys = subjects.keys
        starts = np.flatnonzero(keys % _MEAN_PAGE_ROWS == 0).tolist()
        self._pages = dict(zip([0, *keys[starts].tolist()], pairwise([0, *starts, len(keys)]), strict=True))
        self._old_places, self._is_old = locate(self._read(KEYS, np.int64), keys)
        by_group = np.argsort(subjects.groups.astype(np.int16), kind="stable")
        members = np.split(by_group, np.bincount(subjects.groups).cumsum()[:-1])
        self._members = dict(zip(subjects.group_names, members, strict=False))
        self._has_new_peers = self._write(KEYS, keys)
        self._has_new_peers |= self._write(GROUPS, subjects.groups.astype(np.float32))
        self._has_new_peers |= self._write_scale(GROUPS, Scale(names=subjects.group_names))
        self._has_new_peers |= self._write("(is plain source)", subjects.is_plain_source)

    def note_changes(self, name: str, numbers: Keys) -> Mask:
        """Keeps a number for each subject. Tells which are new, or had another number before."""
        stored = self._read(name, np.int64)
        self._write(name, numbers)
        return ~self._is_old | (stored[self._old_places] != numbers) if len(stored) else np.ones(len(numbers), bool)

    def update(self, provider: Provider, stale_files: Keys) -> None:
        signals = [signal for signal in provider.signals if self._level in signal.levels and signal.form != "list"]
        keys, is_stale = self._subjects.keys, np.isin(self._subjects.files, stale_files, kind="table")
        if not (self._has_new_peers or is_stale.any()):
            return
        batches: Iterable[Measures] = ()
        is_kept = self._is_old
        if is_stale.any() and provider.measure_moved and self._level == "symbol":
            note_changes = partial(self.note_changes, f"(surroundings of {signals[0].name})")
            batches = provider.measure_moved(self._db, note_changes)
        elif is_stale.any():
            batches = provider.measure(self._db, self._level, None if is_stale.all() else keys[is_stale].tolist())
            is_kept = is_kept & ~is_stale
        columns = {signal.name: self._carried_over(signal, is_kept) for signal in signals}
        for measures in batches:
            places = np.searchsorted(keys, measures.keys)
            for name in columns.keys() & measures.columns.keys():
                columns[name][places] = measures.columns[name]
        self._write_signals(signals, columns)

    def _write_signals(self, signals: Sequence[Signal], columns: Mapping[str, NDArray[Any]]) -> None:
        has_new_commits = False
        # Rates and shares come last, since their peers are those with enough commits.
        for signal in sorted(signals, key=lambda signal: signal.needs_commits):
            if signal.form == "name":
                numbers, names = _numbered(columns[signal.name].tolist())
                self._write(signal.name, numbers)
                self._write_scale(signal.name, Scale(names=names))
                continue
            has_changed = self._write(signal.name, columns[signal.name])
            has_new_commits |= has_changed and signal.name == "commitCount"
            if has_changed or self._has_new_peers or (signal.needs_commits and has_new_commits):
                self._write_scale(signal.name, self._scale(signal, columns))

    def _carried_over(self, signal: Signal, is_kept: Mask) -> NDArray[Any]:
        numbers = np.full(len(is_kept), np.nan, np.float32)
        if is_kept.any():
            np.copyto(numbers, self._read(signal.name, np.float32).take(self._old_places), where=is_kept)
        return (
            named(numbers, read_scale(self._db, self._level, signal.name).names) if signal.form == "name" else numbers
        )

    def _scale(self, signal: Signal, columns: Mapping[str, Numbers]) -> Scale:
        column = columns[signal.name]
        is_known = ~np.isnan(column)
        is_comparable = (
            is_known & (columns["commitCount"] >= MIN_COMMITS_TO_JUDGE) if signal.needs_commits else is_known
        )
        peers = {name: column[members[is_comparable[members]]] for name, members in self._members.items()}
        peers[EVERYONE] = column[source if (source := is_known & self._subjects.is_plain_source).any() else is_known]
        return Scale({name: _percentiles(values) for name, values in peers.items() if len(values)})

    def _read(self, name: str, dtype: type[np.generic]) -> NDArray[Any]:
        return np.frombuffer(b"".join(read_pages(self._db, self._level, name).values()), dtype)

    def _write(self, name: str, column: NDArray[Any]) -> bool:
        """Returns whether it differs from what is stored."""
        stored, level = read_pages(self._db, self._level, name), self._level
        pages = ((page, column[start:end].tobytes()) for page, (start, end) in self._pages.items())
        differing = [(level, name, page, compress(data)) for page, data in pages if stored.get(page) != data]
        dropped = [(level, name, page) for page in stored.keys() - self._pages.keys()]
        self._rewrites.pages += differing
        self._rewrites.dropped_pages += dropped
        return bool(differing or dropped)

    def _write_scale(self, name: str, scale: Scale) -> bool:
        if differs := scale != read_scale(self._db, self._level, name):
            self._rewrites.scales.append((self._level, name, msgpack.encode(scale)))
        return differs


def subjects_of(symbol_table: SymbolTable) -> tuple[Subjects, Subjects]:
    """The symbols and the files. They take a fraction of the symbol table's memory."""
    return _symbols(symbol_table), _files(symbol_table)


def refresh(db: Connection, subjects: tuple[Subjects, Subjects]) -> Rewrites:
    rewrites = Rewrites()
    symbols, files = _Table(db, "symbol", subjects[0], rewrites), _Table(db, "file", subjects[1], rewrites)
    for provider in all_providers():
        if provider.bases:
            is_stale = files.note_changes(f"(basis of {provider.signals[0].name})", provider.bases(db))
            stale_files = subjects[1].keys[is_stale]
            symbols.update(provider, stale_files)
            files.update(provider, stale_files)
    return rewrites


def _read_subjects(db: Connection) -> tuple[tuple[Subjects, Subjects], SavedSymbolTable | None]:
    """With the symbol table, if it is worth saving again."""
    saved = saved_symbol_table(db)
    symbol_table = saved.at(db)
    drift = sum(file.generation > saved.generation for file in symbol_table.files.values())
    drift += len(saved.files.keys() - symbol_table.files.keys())
    is_worth_saving = drift > _SYMBOL_TABLE_DRIFT * len(symbol_table.files)
    return subjects_of(symbol_table), symbol_table.to_save() if is_worth_saving else None


def measure_stale(database: Path) -> tuple[str, Rewrites, SavedSymbolTable | None]:
    with snapshot(database) as db:
        subjects, symbol_table = _read_subjects(db)
        give_back_freed_memory()
        return providers_state(db), refresh(db, subjects), symbol_table
