"""Which files name which, in bulk."""

from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from codedossier.store.arrays import Keys, Mask, locate, read_integers, starts_run
from codedossier.store.database import LISTED, listed
from codedossier.store.graph import RELATIONS
from codedossier.store.symbol_table import SymbolTable

# An import is deferred where it is only for types, or inside a function.
TIE_KINDS = (*RELATIONS, "imports", "imports deferred")
# On their way from SQLite, edges take ten times the memory that they end in.
_FILES_PER_READ = 1000


class Ties(NamedTuple):
    """One row for each kind of tie from one file to another, by file id."""

    sources: Keys
    targets: Keys
    # Positions in TIE_KINDS.
    kinds: Keys
    # How many pairs of symbols are tied so. An import counts once.
    uses: Keys

    def where(self, is_kept: Mask) -> "Ties":
        return Ties._make(column[is_kept] for column in self)

    def pairs(self) -> Keys:
        """A number for each source and target."""
        return self.sources << 32 | self.targets

    def of_kinds(self, kinds: tuple[str, ...]) -> "Ties":
        return self.where(np.isin(TIE_KINDS, kinds)[self.kinds])


def _folded(sources: Keys, targets: Keys, kinds: Keys, files: int) -> Keys:
    codes = np.sort(((sources * files + targets) * len(TIE_KINDS) + kinds)[sources != targets])
    starts = np.flatnonzero(starts_run(codes))
    pairs, kinds = np.divmod(codes[starts], len(TIE_KINDS))
    return np.array([*np.divmod(pairs, files), kinds, np.diff(starts, append=len(codes))], np.int64)


def read_ties(db: Connection, table: SymbolTable, file_ids: list[int]) -> Ties:
    """Those that start in these files, outside any tests that stand beside the code."""
    files, test_keys = max(table.files, default=0) + 1, table.keys[table.is_test & table.in_files(file_ids)]
    imports = f"imports JOIN files ON path = target WHERE file IN {LISTED}"
    importing, imported, is_deferred = read_integers(db, ["file", "id", "is_deferred"], imports, [listed(file_ids)])
    parts = [_folded(importing, imported, TIE_KINDS.index("imports") + is_deferred, files)]
    columns = ["file", "relation", "target", "source" if len(test_keys) else "0"]
    for first in range(0, len(file_ids), _FILES_PER_READ):
        among = f"edges WHERE file IN {LISTED}", [listed(file_ids[first : first + _FILES_PER_READ])]
        sources, relations, targets, symbols = read_integers(db, columns, *among)
        rows, is_kept = locate(table.keys, targets)
        is_kept &= ~locate(test_keys, symbols)[1]
        parts.append(_folded(sources[is_kept], table.file_ids[rows[is_kept]], relations[is_kept], files))
    return Ties._make(np.concatenate(parts, axis=1))


def often_changed(db: Connection, least_commits: int) -> list[int]:
    """Files that may have as many commits. Those of code that moved into a file count too, so some have fewer."""
    query = "SELECT file FROM changed_files GROUP BY file HAVING count(*) >= ?"
    return [file for (file,) in db.execute(query, [least_commits])]


def commit_subject(db: Connection, commit_id: int) -> tuple[str, str]:
    """Its hash and its subject."""
    sha, subject = db.execute("SELECT sha, subject FROM commits WHERE id = ?", [commit_id]).fetchone()
    return sha.hex(), subject
