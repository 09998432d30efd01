"""Dates that can be trusted. Git keeps whatever the clock of a commit's machine said."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from codedossier.history.repository import Repository
from codedossier.store.database import snapshot
from codedossier.store.history.commits import commit_dates
from codedossier.store.history.rows import Redating

# A wrong time zone is no wrong clock.
_SLACK = 86_400
_YEAR = 365 * 86_400
# Where a longer run of commits disagrees with as long a one, neither clock is taken to be right.
_MAX_RUN = 200


class Dated(NamedTuple):
    """In seconds since 1970."""

    parents: list[int]
    author_time: int
    commit_time: int


class Dates(NamedTuple):
    author_time: int
    commit_time: int
    # The latest author time among it and its ancestors, so that no commit sorts below its parent.
    order_time: int


def redate_stored(repository: Repository) -> Redating:
    with snapshot(repository.database) as db:
        stored = commit_dates(db, repository.path)
    dates = repair_dates({each.id: Dated(each.parents, each.author_time, each.commit_time) for each in stored})
    changed = [
        (new.author_time, new.order_time, old.id)
        for old, new in zip(stored, dates.values(), strict=True)
        if (new.author_time, new.order_time) != (old.time, old.order_time)
    ]
    # The head is the deepest.
    return Redating(dates[stored[-1].id].commit_time if stored else None, changed)


def repair_dates(commits: Mapping[int, Dated]) -> dict[int, Dates]:
    """Parents come before their children. A commit whose clock was wrong is dated like its parent."""
    latest = time.time() + _SLACK
    trusted = {key: each.commit_time for key, each in commits.items() if _YEAR < each.commit_time < latest}
    for key in _out_of_order(commits, trusted):
        del trusted[key]
    # With no clock to set the others by, all stand as they are.
    trusted = trusted or {key: each.commit_time for key, each in commits.items()}
    start = min(trusted.values(), default=0)
    firsts = (each.author_time for each in commits.values() if not any(each.parents) and each.author_time > _YEAR)
    earliest = max(min([start, *firsts]) - _YEAR, min(start, _YEAR))
    dates: dict[int, Dates] = {}
    for key, (parent_keys, authored, committed) in commits.items():
        parents = [dates[parent] for parent in parent_keys if parent in dates]
        if key in trusted:
            is_sound = earliest <= authored <= committed + _SLACK
        else:
            # The author may have used another machine.
            is_sound = earliest <= authored < latest and abs(authored - committed) > _SLACK
            committed = max([*(parent.commit_time for parent in parents), authored if is_sound else start])
        authored = authored if is_sound else committed
        dates[key] = Dates(authored, committed, max([authored, *(parent.order_time for parent in parents)]))
    return dates


def _out_of_order(commits: Mapping[int, Dated], times: dict[int, int]) -> set[int]:
    """Where a commit is older than its parent, either may be wrong. The side that has fewer commits is."""
    children = defaultdict(list)
    reversals = []
    for key, commit in commits.items():
        for parent in commit.parents:
            children[parent].append(key)
            if key in times and times.get(parent, 0) > times[key] + _SLACK:
                reversals.append((parent, key))

    def run(first: int, neighbours: Callable[[int], Iterable[int]], least: float, most: float) -> set[int]:
        found, waiting = set[int](), [first]
        while waiting and len(found) < _MAX_RUN:
            key = waiting.pop()
            if key not in found and key in times and least < times[key] < most:
                found.add(key)
                waiting += neighbours(key)
        return found

    wrong: set[int] = set()
    for parent, child in reversals:
        ahead = run(parent, lambda key: commits[key].parents, times[child] + _SLACK, float("inf"))
        behind = run(child, children.__getitem__, 0, times[parent] - _SLACK)
        if min(len(ahead), len(behind)) < _MAX_RUN:
            wrong |= min(ahead, behind, key=len)
    return wrong
