"""Signals from git. Decay runs from the date of HEAD, so a quiet repository keeps its hotspots."""

from collections.abc import Collection, Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.settings import Level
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
from codedossier.store.arrays import Keys, Mask, as_keys, distinct, locate, read_integers, starts_run
from codedossier.store.database import LISTED, listed
from codedossier.store.history.arrays import Lives, read_lives
from codedossier.store.history.reading import head_times, revision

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
# The table, and a subject's key, file and length in it.
_SUBJECTS = {
    "symbol": ("symbols", ["key", "file", "end_line - start_line + 1"]),
    "file": ("files", ["id", "id", "lines"]),
}
_HEAD_TIMES = "files LEFT JOIN traced_repositories AS traced ON traced.path = repository"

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


def _totals(lives: Lives, life: Keys, amounts: NDArray[Any] | None = None) -> NDArray[np.float64]:
    """For each life, the sum of its amounts, or their number."""
    return np.bincount(life, amounts, len(lives.files)).astype(np.float64)


def _firsts(lives: Lives, life: Keys, values: NDArray[Any]) -> NDArray[np.float64]:
    """For each life, the first of its values, which stand together."""
    found, is_first = np.full(len(lives.files), np.nan), starts_run(life)
    found[life[is_first]] = values[is_first]
    return found


def _ratio(part: NDArray[Any], whole: NDArray[Any]) -> NDArray[np.float64]:
    ratio: NDArray[np.float64] = part / np.where(whole > 0, whole, np.nan)
    return ratio


def _or_else(values: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    return np.where(np.isnan(values), others, values)


class _Shares(NamedTuple):
    """What each author has in each life."""

    life: Keys
    author: Keys
    amount: NDArray[Any]
    # Where the author first appears among what was added up.
    first_place: Keys

    @classmethod
    def of(cls, life: Keys, author: Keys, amounts: Keys | None = None) -> "_Shares":
        pairs, first_place, positions = np.unique(life << 32 | author, return_index=True, return_inverse=True)
        return cls(pairs >> 32, pairs & 0xFFFFFFFF, np.bincount(positions, amounts), first_place)

    def leaders(self, lives: Lives, tie_break: Keys) -> tuple[NDArray[np.object_], NDArray[np.float64]]:
        """For each life, who has most, and how much."""
        order = np.lexsort((tie_break, -self.amount, self.life))
        authors, amounts = (_firsts(lives, self.life[order], each[order]) for each in (self.author, self.amount))
        return named(authors, lives.authors), amounts


def _people(lives: Lives, commits: NDArray[np.float64]) -> Columns:
    (change, author), writers = lives.credits, lives.writers
    life = lives.counted.life[change]
    made = _Shares.of(life, author)
    is_recent = change - np.searchsorted(lives.counted.life, life) < _RECENT_COMMITS
    made_lately = _Shares.of(life[is_recent], author[is_recent])
    recent_author, recent_commits = made_lately.leaders(lives, made_lately.first_place)
    written = _Shares.of(*(column[writers.author >= 0] for column in writers))
    owner, owned_lines = written.leaders(lives, written.author)
    return {
        "contributorCount": _totals(lives, made.life),
        "minorContributorCount": _totals(lives, made.life[made.amount < _MINOR_SHARE * commits[made.life]]),
        "owner": owner,
        "ownerShare": 100 * _ratio(owned_lines, _totals(lives, writers.life, writers.lines)),
        "ownerCount": np.where(np.isnan(owned_lines), np.nan, _totals(lives, written.life)),
        "recentAuthor": recent_author,
        "recentAuthorShare": _ratio(100 * recent_commits, commits.clip(max=_RECENT_COMMITS)),
    }


def _rhythm(lives: Lives, head_time: Keys) -> Columns:
    life = lives.counted.life
    days = (head_time[life] - lives.counted.time).clip(min=0) / SECONDS_PER_DAY
    follows = ~starts_run(life)
    gap_life, gaps = life[follows], np.diff(days, prepend=0)[follows]
    gap_counts = _totals(lives, gap_life)
    mean_gap = _ratio(_totals(lives, gap_life, gaps), gap_counts)
    spread = np.sqrt(_ratio(_totals(lives, gap_life, (gaps - mean_gap[gap_life]) ** 2), gap_counts))
    return {
        "recentChurn": _totals(lives, life, np.exp2(-days / CHURN_HALF_LIFE_DAYS)),
        "burstActivity": _totals(lives, life, np.exp2(-days / BURST_HALF_LIFE_DAYS)),
        "churnVolatility": np.where(gap_counts > 1, _ratio(spread, mean_gap), np.nan),
        "quietDays": _firsts(lives, gap_life, gaps),
    }


def _columns(lives: Lives, lines: Keys, head_time: Keys) -> Columns:
    changes, counted, fixes = lives.changes, lives.counted, lives.counted.where(lives.counted.is_fix)
    commits, churned = _totals(lives, counted.life), _totals(lives, counted.life, counted.lines)
    oldest, newest = _firsts(lives, changes.life[::-1], changes.time[::-1]), _firsts(lives, changes.life, changes.time)
    born_at, is_of_lines = np.where(lives.extents == "whole", oldest, np.nan), lives.extents == "lines"
    changed_at = _or_else(_firsts(lives, counted.life, counted.time), np.where(is_of_lines, newest, born_at))
    columns = {
        **_people(lives, commits),
        **_rhythm(lives, head_time),
        "commitCount": commits,
        "linesChurned": churned,
        "relativeChurn": churned / lines.clip(min=1),
        "changeDensity": commits / ((head_time - oldest) / SECONDS_PER_DAY / _DAYS_PER_MONTH).clip(min=1),
        "fixCount": _totals(lives, fixes.life),
        "bugFixRate": _ratio(100 * _totals(lives, fixes.life), commits),
        "ageDays": age_of(changed_at),
        "createdDays": age_of(born_at),
        "daysWithoutFix": age_of(_or_else(_firsts(lives, fixes.life, fixes.time), born_at)),
    }
    of_file = np.bincount(lives.files, commits * (lives.symbols == 0))[lives.files]
    is_committed: Mask = ~np.isnan(oldest)
    for name, column in columns.items():
        is_known = np.where(is_committed, ~is_of_lines | (name in _KNOWN_FROM_LINES), name in _ZERO_UNTIL_COMMITTED)
        columns[name] = np.where(is_known, column, None if column.dtype == object else np.nan)
    # A function that moved here brings commits that its file never had.
    return columns | {"churnRatio": _ratio(100 * columns["commitCount"], of_file).clip(max=100)}


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> Iterator[Measures]:
    table, columns = _SUBJECTS[level]
    among, parameters = ("NOTNULL", []) if keys is None else (f"IN {LISTED}", [listed(keys)])
    subjects = np.array(read_integers(db, columns, f"{table} WHERE {columns[0]} {among}", parameters))
    found, files, lines = subjects[:, np.argsort(subjects[0])]
    all_files = distinct(files)
    for start in range(0, len(all_files), _FILES_PER_BATCH):
        batch = all_files[start : start + _FILES_PER_BATCH].tolist()
        symbols = found[(files >= batch[0]) & (files <= batch[-1])].tolist() if level == "symbol" else []
        lives = read_lives(db, batch, symbols)
        query = f"SELECT id, coalesce(head_time, 0) FROM {_HEAD_TIMES} WHERE id IN {LISTED}"
        head_time = as_keys(map(dict(db.execute(query, [listed(batch)])).__getitem__, lives.files.tolist()))
        places, is_subject = locate(found, lives.symbols if level == "symbol" else lives.files)
        measured = _columns(lives, lines[places], head_time)
        yield Measures(found[places[is_subject]], {name: column[is_subject] for name, column in measured.items()})


def _state(db: Connection) -> object:
    return revision(db), head_times(db)


def _bases(db: Connection) -> Keys:
    query = f"""SELECT files.generation, coalesce(revision, 0), coalesce(head_time, 0)
                FROM {_HEAD_TIMES} LEFT JOIN traced_files ON file = id ORDER BY id"""
    return as_keys(map(hash, db.execute(query)))


PROVIDER = Provider("history", _SIGNALS, _measure, _state, _bases)
