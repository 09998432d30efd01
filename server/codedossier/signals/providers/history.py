"""Signals from git. Decay runs from the date of HEAD, so a quiet repository keeps its hotspots."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.settings import Level
from codedossier.signals.signal import (
    BOTH,
    SECONDS_PER_DAY,
    SYMBOLS,
    Band,
    Measures,
    Provider,
    Signal,
    Value,
    age_of,
    usual_bands,
)
from codedossier.store.database import LISTED, listed
from codedossier.store.history import Change, History, file_histories, head_times, revision, symbol_histories

CHURN_HALF_LIFE_DAYS = 730
BURST_HALF_LIFE_DAYS = 7
_DAYS_PER_MONTH = 30.44
_MINOR_SHARE = 0.05
# Whoever made most of this many last commits is the recent author.
_RECENT_COMMITS = 10

_AGE_BANDS = (Band("recent"), Band("typical", 25, 30, 365), Band("old", 75, 180), Band("legacy", 95, 730))
_SHARE_BANDS = (Band("shared"), Band("concentrated", floor=60), Band("silo", floor=90))

_SIGNALS = (
    Signal("commitCount", BOTH, "Counted commits over its whole life.", usual_bands(4, 8)),
    Signal("recentChurn", BOTH, "Its commits, each halved for every two years of age.", usual_bands(1.5, 3)),
    Signal(
        "burstActivity",
        BOTH,
        "Its commits, each halved for every week of age.",
        (Band("quiet"), Band("active", floor=0.25), Band("burst", 95, 1.5)),
    ),
    Signal("linesChurned", BOTH, "Lines added and deleted.", usual_bands(30, 100)),
    Signal("relativeChurn", BOTH, "Lines added and deleted, over its length.", usual_bands(2, 4)),
    Signal("churnRatio", SYMBOLS, "Its share (0-100) of its file's commits.", usual_bands(30, 60), needs_commits=True),
    Signal("changeDensity", BOTH, "Commits a month since it was written.", usual_bands(0.1, 0.3), needs_commits=True),
    Signal(
        "churnVolatility",
        BOTH,
        "The standard deviation of the gaps between its commits, over their mean.",
        (Band("steady"), Band("uneven", 75, 1), Band("erratic", 95, 1.5)),
        needs_commits=True,
    ),
    Signal(
        "bugFixRate",
        BOTH,
        "The share (0-100) of its commits that are fixes.",
        (Band("healthy"), Band("concerning", 75, 25, 50), Band("critical", 95, 50)),
        needs_commits=True,
    ),
    Signal("fixCount", BOTH, "Its commits that are fixes.", usual_bands(3, 5)),
    Signal("ageDays", BOTH, "Days since its last counted change.", _AGE_BANDS, "age"),
    Signal("createdDays", BOTH, "Days since its first commit.", _AGE_BANDS, "age"),
    Signal("daysWithoutFix", BOTH, "Days since its last fix, or since its first commit.", _AGE_BANDS, "age"),
    Signal("quietDays", BOTH, "Days between its last change and the one before.", usual_bands(180, 730)),
    Signal("owner", BOTH, "Who wrote most of its surviving lines.", form="name"),
    Signal("ownerShare", BOTH, "The owner's share (0-100) of its lines.", _SHARE_BANDS, needs_commits=True),
    Signal("ownerCount", BOTH, "People who wrote its surviving lines.", usual_bands(3, 5)),
    Signal("recentAuthor", BOTH, "Who made most of its last ten commits.", form="name"),
    Signal("recentAuthorShare", BOTH, "Their share (0-100) of those commits.", _SHARE_BANDS, needs_commits=True),
    Signal("contributorCount", BOTH, "People who made its commits.", usual_bands(3, 6)),
    Signal("minorContributorCount", BOTH, "Those who made under 5% of its commits.", usual_bands(2, 5)),
    Signal("taskIds", BOTH, "Tickets that its commits name, newest first.", form="list"),
)


class _Subject(NamedTuple):
    file: int
    repository: str
    lines: int


def _decayed(days_before_head: Sequence[float], half_life_days: float) -> float:
    return sum(math.exp2(-days / half_life_days) for days in days_before_head)


def _rhythm(counted: Sequence[Change], born_at: int, head_time: int) -> dict[str, Value]:
    days = [max(head_time - change.commit.time, 0) / SECONDS_PER_DAY for change in counted]
    gaps = [older - newer for newer, older in pairwise(days)]
    mean_gap = sum(gaps) / len(gaps) if gaps else 0
    spread = math.sqrt(sum((gap - mean_gap) ** 2 for gap in gaps) / len(gaps)) if len(gaps) > 1 else None
    return {
        "recentChurn": _decayed(days, CHURN_HALF_LIFE_DAYS),
        "burstActivity": _decayed(days, BURST_HALF_LIFE_DAYS),
        "changeDensity": len(counted) / max((head_time - born_at) / SECONDS_PER_DAY / _DAYS_PER_MONTH, 1),
        "churnVolatility": spread / mean_gap if spread is not None and mean_gap else None,
        "quietDays": gaps[0] if gaps else None,
    }


def _people(history: History, counted: Sequence[Change]) -> dict[str, Value]:
    authors = Counter(change.commit.author for change in counted)
    values: dict[str, Value] = {
        "contributorCount": len(authors),
        "minorContributorCount": sum(commits < _MINOR_SHARE * len(counted) for commits in authors.values()),
    }
    if history.owners:
        owner, share = history.owners[0]
        values |= {"owner": owner, "ownerShare": 100 * share, "ownerCount": len(history.owners)}
    if recent := [change.commit.author for change in counted[:_RECENT_COMMITS]]:
        author = max(recent, key=recent.count)
        values |= {"recentAuthor": author, "recentAuthorShare": 100 * recent.count(author) / len(recent)}
    return values


def _values(history: History, lines: int, head_time: int) -> dict[str, Value]:
    if not history.changes:
        return {"commitCount": 0, "fixCount": 0, "recentChurn": 0, "burstActivity": 0}
    counted = [change for change in history.changes if change.counted]
    fixes = [change for change in counted if change.commit.is_fix]
    born_at, churned = history.changes[-1].commit.time, sum(change.added + change.deleted for change in counted)
    values = _people(history, counted)
    if history.extent == "lines":
        # Only the commits behind its present lines are known, so any count would be too low.
        last_change = age_of((counted or history.changes)[0].commit.time)
        return {name: values.get(name) for name in ("owner", "ownerShare", "ownerCount")} | {"ageDays": last_change}
    is_whole = history.extent == "whole"
    return {
        **values,
        **_rhythm(counted, born_at, head_time),
        "commitCount": len(counted),
        "linesChurned": churned,
        "relativeChurn": churned / max(lines, 1),
        "fixCount": len(fixes),
        "bugFixRate": 100 * len(fixes) / len(counted) if counted else None,
        "ageDays": age_of(counted[0].commit.time) if counted else age_of(born_at) if is_whole else None,
        "createdDays": age_of(born_at) if is_whole else None,
        "daysWithoutFix": age_of(fixes[0].commit.time) if fixes else age_of(born_at) if is_whole else None,
        "taskIds": list(dict.fromkeys(ticket for change in counted for ticket in change.commit.tickets)),
    }


def _subjects(db: Connection, level: Level, keys: Collection[int] | None) -> dict[int, _Subject]:
    query = (
        "SELECT key, file, repository, end_line - start_line + 1 FROM symbols JOIN files ON id = file WHERE key"
        if level == "symbol"
        else "SELECT id, id, repository, lines FROM files WHERE id"
    )
    rows = db.execute(f"{query} NOTNULL") if keys is None else db.execute(f"{query} IN {LISTED}", [listed(keys)])
    return {key: _Subject(*rest) for key, *rest in rows}


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> Measures:
    subjects, heads = _subjects(db, level, keys), head_times(db)
    file_commits = {
        file: sum(change.counted for change in history.changes)
        for file, history in file_histories(
            db, {found.file for found in subjects.values()} if level == "symbol" else ()
        )
    }
    for key, history in (symbol_histories if level == "symbol" else file_histories)(db, keys):
        if subject := subjects.get(key):
            values = _values(history, subject.lines, heads.get(subject.repository, 0))
            if isinstance(commits := values.get("commitCount"), int) and file_commits.get(subject.file):
                # A function that moved here brings commits that its file never had.
                values["churnRatio"] = min(100 * commits / file_commits[subject.file], 100)
            yield key, values


PROVIDER = Provider("history", _SIGNALS, _measure, revision)
