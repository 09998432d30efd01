"""The histories of many symbols or files at once, as arrays. `reading` gives a few, and counts the same changes."""

from collections.abc import Collection
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.store.arrays import Keys, Mask, as_keys, distinct, locate
from codedossier.store.database import LISTED, get_meta, listed
from codedossier.store.history.reading import BURST_KEY, CHANGE, CHANGE_KINDS, WRITER, history_tables, split_people

# Stands for the author of a commit that no person had a part in.
_BOT = -2


class Changes(NamedTuple):
    """Ordered by history, and within one the newest first."""

    history: Keys
    commit: Keys
    time: Keys
    author: Keys
    is_fix: Mask
    # Added and deleted.
    lines: Keys

    def where(self, is_kept: Mask) -> "Changes":
        return Changes._make(column[is_kept] for column in self)


class Credits(NamedTuple):
    """Each person behind each counted change, in the order of those, and the author before the co-authors."""

    # A position among the counted changes.
    change: Keys
    author: Keys


class Writers(NamedTuple):
    """Lines that bots wrote are left out."""

    history: Keys
    # -1 for lines that are older than the history that git has.
    author: Keys
    lines: Keys


class HistoryArrays(NamedTuple):
    """A `history` is a position in the first three arrays, and an `author` one in `authors`, which is sorted."""

    # 0 for a file's own.
    symbols: Keys
    files: Keys
    extents: NDArray[np.str_]
    changes: Changes
    counted: Changes
    credits: Credits
    writers: Writers
    authors: list[str]


class _Commits:
    """Ordered by id."""

    def __init__(self, db: Connection, ids: Keys) -> None:
        rows = db.execute(
            "SELECT id, time, is_fix, discounted ISNULL, discounted IS 'sweeping', people FROM commits"
            f" WHERE id IN {LISTED} ORDER BY time DESC, depth DESC, sha DESC",
            [listed(distinct(ids).tolist())],
        ).fetchall()
        people = {row[0]: split_people(row[-1]) for row in rows}
        self.authors = sorted(set().union(*people.values()))
        numbers = {author: number for number, author in enumerate(self.authors)}
        authors = (numbers[names[0]] if names else _BOT for names in people.values())
        table = np.array([(*row[:-1], author) for row, author in zip(rows, authors, strict=True)], np.int64)
        table = table.reshape(-1, 6)
        # Its place among them, from the newest.
        self.age_rank = np.argsort(table[:, 0])
        self.id, self.time, self.is_fix, self.is_counted, self.is_sweeping, self.author = table[self.age_rank].T.copy()
        teams = [people[commit] for commit in self.id.tolist()]
        self._team_sizes = as_keys(map(len, teams))
        self._members = as_keys(numbers[name] for team in teams for name in team)

    def credits(self, ids: Keys) -> Credits:
        at = np.searchsorted(self.id, ids)
        sizes = self._team_sizes[at]
        change = np.repeat(np.arange(len(ids)), sizes)
        offsets = self._team_sizes.cumsum()[at] - sizes.cumsum()
        return Credits(change, self._members[np.arange(len(change)) + offsets[change]])


def read_history_arrays(db: Connection, file_ids: Collection[int], symbols: Collection[int]) -> HistoryArrays:
    """Those of some symbols in these files, and the files' own. An unknown history is left out."""
    tables = list(history_tables(db, file_ids))
    sizes = as_keys(len(table.symbols) for _, table in tables)
    keys = as_keys(key or 0 for _, table in tables for key in table.symbols)
    is_wanted = (keys == 0) | locate(np.sort(as_keys(symbols)), keys)[1]

    def joined(parts: list[NDArray[np.void]], record: np.dtype[np.void]) -> NDArray[np.void]:
        records = np.frombuffer(bytearray().join(part.tobytes() for part in parts), record)
        histories = records["history"] + np.repeat(sizes.cumsum() - sizes, list(map(len, parts)))
        records["history"] = (is_wanted.cumsum() - 1)[histories]
        return records.compress(is_wanted[histories])

    changes = joined([table.changes for _, table in tables], CHANGE)
    writers = joined([table.writers for _, table in tables], WRITER)
    commits = _Commits(db, np.concatenate([changes["commit"], writers["commit"]]))
    at, is_known = locate(commits.id, writers["commit"])
    authors = np.where(is_known, np.append(commits.author, -1)[at], -1)
    writers, authors = writers[authors != _BOT], authors[authors != _BOT]
    listed_changes, counted = _listed_and_counted(changes, commits, 60 * get_meta(db, BURST_KEY, 0))
    return HistoryArrays(
        keys[is_wanted],
        np.repeat(as_keys(file for file, _ in tables), sizes)[is_wanted],
        np.array([extent for _, table in tables for extent in table.extents], str)[is_wanted],
        listed_changes,
        counted,
        commits.credits(counted.commit),
        Writers(writers["history"].astype(np.int64), authors, writers["lines"]),
        commits.authors,
    )


def _listed_and_counted(records: NDArray[np.void], commits: _Commits, burst_seconds: int) -> tuple[Changes, Changes]:
    """All changes, and those that count."""
    history, at = records["history"].astype(np.int64), np.searchsorted(commits.id, records["commit"])
    order = np.argsort(history * len(commits.id) + commits.age_rank[at])
    kind, lines, at = records["kind"][order], (records["added"] + records["deleted"])[order], at[order]
    changes = Changes(
        history[order], commits.id[at], commits.time[at], commits.author[at], commits.is_fix[at] > 0, lines
    )
    is_new_in_a_sweep = (kind == CHANGE_KINDS.index("added")) & (commits.is_sweeping[at] > 0)
    counted = changes.where((records["discount"][order] == 0) & ((commits.is_counted[at] > 0) | is_new_in_a_sweep))
    if burst_seconds and len(counted.history):
        is_same_hand = (np.diff(counted.history) == 0) & (np.diff(counted.author) == 0)
        counted = counted.where(~np.append(is_same_hand & (-np.diff(counted.time) <= burst_seconds), False))
    return changes, counted
