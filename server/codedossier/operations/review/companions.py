"""What nearly always changes along with the edited code, and did not this time."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.extents import overlap
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Finding, Location
from codedossier.store.files import files_by_id
from codedossier.store.graph import CALLING, edges_from, edges_to
from codedossier.store.history.reading import Commit, History, changed_by, file_histories, symbol_histories
from codedossier.store.symbols import StoredSymbol, symbols_by_key

# A smaller edit is mostly a typo, an annotation, or catching up with the companion.
_LEAST_LINES = 3
# Habits change, so only the latest commits are asked.
_LATEST_COMMITS = 12
_LEAST_TOGETHER = 5
_LEAST_SHARE = 0.8
# What changes in most commits, such as a changelog, says nothing about this code.
_LEAST_SHARE_OF_COMPANION = 0.5
# A wider commit is a sweep, in which things change together that have nothing to do with each other.
_MAX_FILES_IN_COMMIT = 8


class _Companion(NamedTuple):
    file: int
    # None for the file as a whole.
    key: int | None
    how_often: str


def _commits_since(comparison: Comparison, file: int, key: int | None, time: int) -> int:
    db = comparison.context.db
    histories = symbol_histories(db, [key]) if key else file_histories(db, [file])
    return sum(commit.time >= time for _, history in histories for commit in comparison.earlier_commits(history))


def _companions(comparison: Comparison, commits: list[Commit]) -> Iterator[_Companion]:
    """Whatever nearly all of the commits changed."""
    latest = commits[:_LATEST_COMMITS]
    changed = changed_by(comparison.context.db, [commit.id for commit in latest])
    breadths = Counter(commit for commit, _, key in changed if key is None)
    focused = {commit for commit, files in breadths.items() if files <= _MAX_FILES_IN_COMMIT}
    counts = Counter((file, key) for commit, file, key in changed if commit in focused)
    for (file, key), together in counts.most_common():
        if together < max(_LEAST_TOGETHER, _LEAST_SHARE * len(focused)):
            return
        if together >= _LEAST_SHARE_OF_COMPANION * _commits_since(comparison, file, key, latest[-1].time):
            yield _Companion(file, key, f"{together} of its last {len(focused)} commits")


def _unexplained_companions(comparison: Comparison, symbol: StoredSymbol, history: History) -> list[_Companion]:
    """Symbols come before whole files, since they say more."""
    db = comparison.context.db
    # A file that the function has since moved out of changed with it only because it held it.
    history.changes = [change for change in history.changes if change.path == symbol.path]
    companions = list(_companions(comparison, comparison.earlier_commits(history)))
    # A caller or callee changes along when a signature does, and `leftBehind` sees when it must.
    tied = {edge.source for edge in edges_to(db, [symbol.key], CALLING)}
    tied |= {edge.target for edge in edges_from(db, [symbol.key], CALLING)}
    explained = {each.file for each in companions if each.key in tied}
    return sorted((each for each in companions if each.file not in explained), key=lambda each: each.key is None)


def _place_if_untouched(comparison: Comparison, companion: _Companion) -> Location | None:
    db = comparison.context.db
    if companion.key is None:
        path = files_by_id(db, [companion.file])[companion.file].path
        return None if path in comparison.files else Location(path=path, line=1, text=path)
    peer = symbols_by_key(db, [companion.key]).get(companion.key)
    touched = (change.body.symbol for change in comparison.changes if change.new and change.body.symbol.kind != "class")
    if not peer or peer.kind not in CALLABLE_KINDS or any(overlap(peer, each) for each in touched):
        return None
    return Location(path=peer.path, line=peer.line, text=peer.qualified_name)


def _finding(edited: StoredSymbol, missed: Location, how_often: str) -> Finding:
    message = f"{missed.text} changed along with {edited.qualified_name} in {how_often}, but not now."
    return Finding(
        rule="companion", severity="note", message=message, path=edited.path, line=edited.line, related=[missed]
    )


def find_companions(comparison: Comparison) -> list[Finding]:
    """One finding for each companion's file, however many changed functions point to it."""
    slight = {change.body for change in comparison.changes if max(change.lines_added_and_deleted) < _LEAST_LINES}
    functions = (body.symbol for body in comparison.written if body not in slight)
    edited = {symbol.key: symbol for symbol in functions if symbol.kind in CALLABLE_KINDS}
    found: dict[str, Finding] = {}
    for key, history in symbol_histories(comparison.context.db, edited):
        for companion in _unexplained_companions(comparison, edited[key], history):
            if missed := _place_if_untouched(comparison, companion):
                found.setdefault(missed.path, _finding(edited[key], missed, companion.how_often))
    return list(found.values())
