"""Which files name which, in bulk."""

from itertools import chain
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from codedossier.store.arrays import Keys, Mask, as_keys, distinct, locate, read_integers, starts_run
from codedossier.store.database import LISTED, listed
from codedossier.store.graph import LINKING, LinkedSite, sites_in_file
from codedossier.store.links import links_in_file
from codedossier.store.symbol_table import SymbolTable

# An import is deferred where it is only for types, or inside a function. To name a namespace says nothing of the file
# that happens to stand for it. What `may use` is ambiguous, or bound by something weaker than scopes and types.
TIE_KINDS = ("imports", "imports deferred", "uses", "names a namespace", "may use", *LINKING)
_CODES = {kind: code for code, kind in enumerate(TIE_KINDS)}
_SURE_BASES = {"scope", "import", "self", "class", "type"}
_CHANNELS = set(LINKING)
_FILES_PER_READ = 500


class Ties(NamedTuple):
    """One row for each kind of tie from one file to another, by file id."""

    sources: Keys
    targets: Keys
    # Positions in TIE_KINDS.
    kinds: Keys
    # At how many sites. An import counts once.
    uses: Keys

    def where(self, is_kept: Mask) -> "Ties":
        return Ties._make(column[is_kept] for column in self)

    def has_pair_in(self, others: "Ties") -> Mask:
        """For each, whether one of the others leads from the same file to the same file."""
        return locate(distinct(others.sources << 32 | others.targets), self.sources << 32 | self.targets)[1]

    def are_of_kinds(self, kinds: tuple[str, ...]) -> Mask:
        return np.isin(TIE_KINDS, kinds)[self.kinds]

    def of_kinds(self, kinds: tuple[str, ...]) -> "Ties":
        return self.where(self.are_of_kinds(kinds))


def _folded(sources: Keys, targets: Keys, kinds: Keys, files: int) -> Keys:
    codes = np.sort(((sources * files + targets) * len(TIE_KINDS) + kinds)[sources != targets])
    starts = np.flatnonzero(starts_run(codes))
    pairs, kinds = np.divmod(codes[starts], len(TIE_KINDS))
    return np.array([*np.divmod(pairs, files), kinds, np.diff(starts, append=len(codes))], np.int64)


def sites_and_links(db: Connection, file_id: int) -> list[LinkedSite]:
    links = (link.as_site() for link in links_in_file(db, file_id) if not link.is_implied)
    return [*sites_in_file(db, file_id), *links]


def tie_kind(site: LinkedSite) -> str:
    if site.status != "resolved":
        return "may use"
    return site.relation if site.relation in _CHANNELS else "uses" if site.basis in _SURE_BASES else "may use"


def namespaces(db: Connection, languages: list[str]) -> Keys:
    """In order, the keys of the classes that hold nothing but classes, or that several files put classes in."""
    in_languages = f"files CROSS JOIN symbols AS member ON member.file = id AND language IN {LISTED}"
    names = f"""SELECT holder.qualified_name FROM {in_languages} JOIN symbols AS holder ON holder.key = member.parent
                GROUP BY 1
                HAVING min(member.kind = 'class') OR count(DISTINCT iif(member.kind = 'class', id, NULL)) > 1"""
    source = f"{in_languages} WHERE kind = 'class' AND qualified_name IN ({names})"
    return np.sort(read_integers(db, ["key"], source, [listed(languages)] * 2)[0])


def _site_rows(db: Connection, file: int, tests: set[int]) -> Keys:
    """The file, kind and target of each. Sites are read since an edge does not say how sure it is."""
    targets: list[list[int]] = [[] for _ in TIE_KINDS]
    for site in sites_and_links(db, file):
        if site.targets and site.source not in tests:
            targets[_CODES[tie_kind(site)]] += site.targets
    kinds = np.repeat(np.arange(len(TIE_KINDS)), list(map(len, targets)))
    return np.array([np.full(len(kinds), file), kinds, as_keys(chain.from_iterable(targets))])


def read_ties(db: Connection, table: SymbolTable, file_ids: list[int], namespace_keys: Keys) -> Ties:
    """Those that start in these files, outside any tests that stand beside the code."""
    files, tests = max(table.files, default=0) + 1, set(table.keys[table.is_test & table.in_files(file_ids)].tolist())
    imports = f"imports JOIN files ON path = target WHERE file IN {LISTED}"
    importing, imported, is_deferred = read_integers(db, ["file", "id", "is_deferred"], imports, [listed(file_ids)])
    parts = [_folded(importing, imported, _CODES["imports"] + is_deferred, files)]
    for first in range(0, len(file_ids), _FILES_PER_READ):
        found = [_site_rows(db, file, tests) for file in file_ids[first : first + _FILES_PER_READ]]
        sources, kinds, targets = np.concatenate(found, axis=1)
        kinds = np.where(locate(namespace_keys, targets)[1], _CODES["names a namespace"], kinds)
        rows, is_known = locate(table.keys, targets)
        parts.append(_folded(sources[is_known], table.file_ids[rows[is_known]], kinds[is_known], files))
    ties = Ties._make(np.concatenate(parts, axis=1))
    # In a language that needs no imports, naming a namespace has made one.
    is_named, is_used = (ties.has_pair_in(ties.of_kinds((kind,))) for kind in ("names a namespace", "uses"))
    return ties.where(~(is_named & ~is_used & (ties.kinds == _CODES["imports"])))


def often_changed(db: Connection, least_commits: int) -> list[int]:
    """Files that may have as many commits. Those of code that moved into a file count too, so some have fewer."""
    query = "SELECT file FROM changed_files GROUP BY file HAVING count(*) >= ?"
    return [file for (file,) in db.execute(query, [least_commits])]


def commit_subject(db: Connection, commit_id: int) -> tuple[str, str]:
    """Its hash and its subject."""
    sha, subject = db.execute("SELECT sha, subject FROM commits WHERE id = ?", [commit_id]).fetchone()
    return sha.hex(), subject
