"""What usually changes along with a symbol or a file."""

import re
from collections import Counter
from sqlite3 import Connection

from codedossier.operations.answers.declaration import Part
from codedossier.operations.answers.extents import overlap
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import Span
from codedossier.store.files import File, files_by_id
from codedossier.store.history.reading import History, changed_by, file_histories
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.store.testing import files_by_commit

# What changed in fewer of a symbol's commits, or in a smaller share of them, did so by chance.
_LEAST_COMMITS_TOGETHER = 3
_LEAST_SHARE_TOGETHER = 0.2
# A commit to more files than this relates none of them to another.
_MAX_FILES_TOGETHER = 30
_MAX_CO_CHANGES = 8
_UPKEEP = re.compile(
    r"(^|/)(Dockerfile[^/]*|(docker-)?compose[\w.-]*\.ya?ml|\.(github|circleci)/.*|\.(git|docker)ignore|\.gitlab-ci\.yml"
    r"|package\.json|pyproject\.toml|requirements[^/]*\.txt|pom\.xml|build\.gradle(\.kts)?|Gemfile|go\.mod|Cargo\.toml)$"
)


class CoChange(Part):
    path: str
    # None for a whole file.
    symbol: Symbol | None
    # How many of the counted commits changed it too, and their share from 0 to 1.
    commits: int
    share: float

    def title(self) -> tuple[Span, ...]:
        return self.symbol.title() if self.symbol else (Span(self.path, "place"),)


def co_changes(db: Connection, file: File, symbol: StoredSymbol | None, own: History) -> list[CoChange]:
    commit_ids = [change.commit.id for change in own.changes if change.counted]
    least = max(_LEAST_COMMITS_TOGETHER, _LEAST_SHARE_TOGETHER * len(commit_ids))
    focused = {
        commit: files for commit, files in files_by_commit(db, commit_ids).items() if len(files) <= _MAX_FILES_TOGETHER
    }
    by_file = Counter(other for files in focused.values() for other in files)
    changed = changed_by(db, focused, [other for other, commits in by_file.items() if commits >= least])
    often = {place: commits for place, commits in Counter(each[1:] for each in changed).items() if commits >= least}
    symbols = symbols_by_key(db, (key for _, key in often if key and symbol))
    peers = [other for other in symbols.values() if symbol and _is_peer(other, symbol)]
    found = [(often[peer.file, peer.key], peer.path, Symbol.of(peer)) for peer in peers]
    # A file is named only where none of its symbols says it more exactly.
    whole_files = {other for other, key in often if key is None} - {file.id, *(peer.file for peer in peers)}
    whole_files -= _former_homes(db, whole_files, own)
    others = [other for other in files_by_id(db, whole_files).values() if not (symbol and _is_upkeep(other))]
    ranked = [*found, *((often[other.id, None], other.path, None) for other in others)]
    ranked.sort(key=lambda each: (-each[0], each[1]))
    return [
        CoChange(path=path, symbol=peer, commits=commits, share=round(commits / len(commit_ids), 4))
        for commits, path, peer in ranked[:_MAX_CO_CHANGES]
    ]


def _is_upkeep(file: File) -> bool:
    """What builds and ships a project is in its large commits, whichever functions those touch."""
    return file.role in ("generated", "vendored") or bool(_UPKEEP.search(file.path))


def _former_homes(db: Connection, file_ids: set[int], own: History) -> set[int]:
    """A file that the symbol once stood in changed with it of necessity, whatever the file is called today."""
    places = {(change.commit.id, change.path) for change in own.changes}
    return {
        file_id
        for file_id, other in file_histories(db, file_ids)
        if any((change.commit.id, change.path) in places for change in other.changes)
    }


def _is_peer(other: StoredSymbol, symbol: StoredSymbol) -> bool:
    """What holds a symbol, or lies in it, changes with it of necessity."""
    return not overlap(other, symbol) and other.kind not in ("class", "block")
