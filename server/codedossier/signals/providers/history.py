"""Signals from git. Decay runs from the date of HEAD, so a quiet repository keeps its hotspots."""

from collections.abc import Collection, Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.model import Level
from codedossier.signals.signal import (
    BOTH,
    SECONDS_PER_DAY,
    SYMBOLS,
    Band,
    Measures,
    Provider,
    Signal,
    age_of,
    named,
    usual_bands,
)
from codedossier.store.arrays import Keys, Mask, as_keys, distinct, locate, starts_run
from codedossier.store.history.arrays import HistoryArrays, read_history_arrays
from codedossier.store.history.reading import head_times, revision
from codedossier.store.measures import head_times_by_file, history_versions, lengths

Columns = dict[str, NDArray[Any]]

CHURN_HALF_LIFE_DAYS = 730
BURST_HALF_LIFE_DAYS = 7
_DAYS_PER_MONTH = 30.44
_MINOR_SHARE = 0.05
# Whoever made most of this many last commits is the recent author.
_RECENT_COMMITS = 10
_FILES_PER_BATCH = 2000
_ZERO_UNTIL_COMMITTED = ("commitCount", "fixCount", "recentChurn", "burstActivity")
# Where only the commits behind its present lines are known, any count would be too low.
_KNOWN_FROM_LINES = ("owner", "ownerShare", "ownerCount", "ageDays")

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
    Signal("contributorCount", BOTH, "People who made its commits, co-authors included.", usual_bands(3, 6)),
    Signal("minorContributorCount", BOTH, "Those who made under 5% of its commits.", usual_bands(2, 5)),
)


def _totals(histories: HistoryArrays, history: Keys, amounts: NDArray[Any] | None = None) -> NDArray[np.float64]:
    """For each history, the sum of its amounts, or their number."""
    return np.bincount(history, amounts, len(histories.files)).astype(np.float64)


def _firsts(histories: HistoryArrays, history: Keys, values: NDArray[Any]) -> NDArray[np.float64]:
    """For each history, the first of its values, which stand together."""
    found, is_first = np.full(len(histories.files), np.nan), starts_run(history)
    found[history[is_first]] = values[is_first]
    return found


def _ratio(part: NDArray[Any], whole: NDArray[Any]) -> NDArray[np.float64]:
    ratio: NDArray[np.float64] = part / np.where(whole > 0, whole, np.nan)
    return ratio


def _or_else(values: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    return np.where(np.isnan(values), others, values)


class _Shares(NamedTuple):
    """What each author has in each history."""

    history: Keys
    author: Keys
    amount: NDArray[Any]
    # Where the author first appears among what was added up.
    first_place: Keys

    @classmethod
    def of(cls, history: Keys, author: Keys, amounts: Keys | None = None) -> "_Shares":
        pairs, first_place, positions = np.unique(history << 32 | author, return_index=True, return_inverse=True)
        return cls(pairs >> 32, pairs & 0xFFFFFFFF, np.bincount(positions, amounts), first_place)

    def leaders(self, histories: HistoryArrays, tie_break: Keys) -> tuple[NDArray[np.object_], NDArray[np.float64]]:
        """For each history, who has most, and how much."""
        order = np.lexsort((tie_break, -self.amount, self.history))
        authors, amounts = (_firsts(histories, self.history[order], each[order]) for each in (self.author, self.amount))
        return named(authors, histories.authors), amounts


def _people(histories: HistoryArrays, commits: NDArray[np.float64]) -> Columns:
    (change, author), writers = histories.credits, histories.writers
    history = histories.counted.history[change]
    made = _Shares.of(history, author)
    is_recent = change - np.searchsorted(histories.counted.history, history) < _RECENT_COMMITS
    made_lately = _Shares.of(history[is_recent], author[is_recent])
    recent_author, recent_commits = made_lately.leaders(histories, made_lately.first_place)
    written = _Shares.of(*(column[writers.author >= 0] for column in writers))
    owner, owned_lines = written.leaders(histories, written.author)
    return {
        "contributorCount": _totals(histories, made.history),
        "minorContributorCount": _totals(histories, made.history[made.amount < _MINOR_SHARE * commits[made.history]]),
        "owner": owner,
        "ownerShare": 100 * _ratio(owned_lines, _totals(histories, writers.history, writers.lines)),
        "ownerCount": np.where(np.isnan(owned_lines), np.nan, _totals(histories, written.history)),
        "recentAuthor": recent_author,
        "recentAuthorShare": _ratio(100 * recent_commits, commits.clip(max=_RECENT_COMMITS)),
    }


def _rhythm(histories: HistoryArrays, head_time: Keys) -> Columns:
    history = histories.counted.history
    days = (head_time[history] - histories.counted.time).clip(min=0) / SECONDS_PER_DAY
    follows = ~starts_run(history)
    gap_history, gaps = history[follows], np.diff(days, prepend=0)[follows]
    gap_counts = _totals(histories, gap_history)
    mean_gap = _ratio(_totals(histories, gap_history, gaps), gap_counts)
    spread = np.sqrt(_ratio(_totals(histories, gap_history, (gaps - mean_gap[gap_history]) ** 2), gap_counts))
    return {
        "recentChurn": _totals(histories, history, np.exp2(-days / CHURN_HALF_LIFE_DAYS)),
        "burstActivity": _totals(histories, history, np.exp2(-days / BURST_HALF_LIFE_DAYS)),
        "churnVolatility": np.where(gap_counts > 1, _ratio(spread, mean_gap), np.nan),
        "quietDays": _firsts(histories, gap_history, gaps),
    }


def _columns(histories: HistoryArrays, lines: Keys, head_time: Keys) -> Columns:
    changes, counted, fixes = histories.changes, histories.counted, histories.counted.where(histories.counted.is_fix)
    commits, churned = _totals(histories, counted.history), _totals(histories, counted.history, counted.lines)
    oldest, newest = (
        _firsts(histories, changes.history[::-1], changes.time[::-1]),
        _firsts(histories, changes.history, changes.time),
    )
    born_at, is_of_lines = np.where(histories.extents == "whole", oldest, np.nan), histories.extents == "lines"
    changed_at = _or_else(_firsts(histories, counted.history, counted.time), np.where(is_of_lines, newest, born_at))
    columns = {
        **_people(histories, commits),
        **_rhythm(histories, head_time),
        "commitCount": commits,
        "linesChurned": churned,
        "relativeChurn": churned / lines.clip(min=1),
        "changeDensity": commits / ((head_time - oldest) / SECONDS_PER_DAY / _DAYS_PER_MONTH).clip(min=1),
        "fixCount": _totals(histories, fixes.history),
        "bugFixRate": _ratio(100 * _totals(histories, fixes.history), commits),
        "ageDays": age_of(changed_at),
        "createdDays": age_of(born_at),
        "daysWithoutFix": age_of(_or_else(_firsts(histories, fixes.history, fixes.time), born_at)),
    }
    of_file = np.bincount(histories.files, commits * (histories.symbols == 0))[histories.files]
    is_committed: Mask = ~np.isnan(oldest)
    for name, column in columns.items():
        is_known = np.where(is_committed, ~is_of_lines | (name in _KNOWN_FROM_LINES), name in _ZERO_UNTIL_COMMITTED)
        columns[name] = np.where(is_known, column, None if column.dtype == object else np.nan)
    # A function that moved here brings commits that its file never had.
    return columns | {"churnRatio": _ratio(100 * columns["commitCount"], of_file).clip(max=100)}


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> Iterator[Measures]:
    found, files, lines = lengths(db, level, keys)
    all_files = distinct(files)
    for start in range(0, len(all_files), _FILES_PER_BATCH):
        batch = all_files[start : start + _FILES_PER_BATCH].tolist()
        symbols = found[(files >= batch[0]) & (files <= batch[-1])].tolist() if level == "symbol" else []
        histories = read_history_arrays(db, batch, symbols)
        head_time = as_keys(map(head_times_by_file(db, batch).__getitem__, histories.files.tolist()))
        places, is_subject = locate(found, histories.symbols if level == "symbol" else histories.files)
        measured = _columns(histories, lines[places], head_time)
        yield Measures(found[places[is_subject]], {name: column[is_subject] for name, column in measured.items()})


def _state(db: Connection) -> object:
    return revision(db), head_times(db)


def _bases(db: Connection) -> Keys:
    return as_keys(map(hash, history_versions(db)))


PROVIDER = Provider("history", _SIGNALS, _measure, _state, _bases)
