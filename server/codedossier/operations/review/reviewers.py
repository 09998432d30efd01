"""Who knows the changed code."""

from collections import defaultdict
from collections.abc import Iterable

from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Reviewer
from codedossier.store.history.commits import commit_people
from codedossier.store.history.reading import History, file_histories, head_times, symbol_histories

# Work counts half after this long, and somebody with no commit for as long has left.
_HALF_LIFE_SECONDS = 2 * 365 * 86_400
_REVIEWERS = 3
_LEAST_SHARE = 0.05


def _available(comparison: Comparison, now: int) -> set[str]:
    """Those who still commit, and had no part in the change."""
    db, sides, active, authors = comparison.context.db, comparison.sides, set[str](), set[str]()
    for sha, time, people in commit_people(db):
        if now - time < _HALF_LIFE_SECONDS:
            active.update(people)
        if sha in sides.own_commits:
            authors.update(people)
    return active - authors - {sides.user}


def _shares(comparison: Comparison, histories: Iterable[tuple[int, History]], now: int) -> dict[str, float]:
    work = defaultdict[str, float](float)
    for _, history in histories:
        for commit in comparison.earlier_commits(history):
            for person in commit.people:
                work[person] += 0.5 ** (max(now - commit.time, 0) / _HALF_LIFE_SECONDS) / len(commit.people)
    total = sum(work.values())
    return {name: weight / total for name, weight in work.items() if weight}


def find_reviewers(comparison: Comparison) -> list[Reviewer]:
    """Those who worked on the changed symbols, or failing that on their files."""
    db = comparison.context.db
    now = head_times(db).get("", 0)
    available = _available(comparison, now)
    keys = [change.body.symbol.key for change in comparison.changes if change.new]
    files = {pair.new.symbols[0].file for pair in comparison.files.values() if pair.new and pair.new.symbols}
    for histories in (symbol_histories(db, keys), file_histories(db, files)):
        shares = _shares(comparison, histories, now)
        if names := [name for name in available & shares.keys() if shares[name] >= _LEAST_SHARE]:
            best = sorted(names, key=lambda name: (-shares[name], name))[:_REVIEWERS]
            return [Reviewer(name=name, share=round(shares[name], 3)) for name in best]
    return []
