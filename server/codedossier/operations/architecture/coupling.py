"""Silent coupling: files that keep changing together, though neither names the other."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedossier.operations.answers.declaration import Context
from codedossier.operations.architecture.report import SilentPair
from codedossier.store.arrays import Keys, distinct, locate, spans, starts_run
from codedossier.store.file_ties import Ties, commit_subject, often_changed, sites_and_links
from codedossier.store.files import File, read_text
from codedossier.store.graph import imported_paths
from codedossier.store.history.arrays import read_history_arrays
from codedossier.store.symbols import symbols_in_file

_LEAST_TOGETHER = 4
# Of the commits that changed either file, the recent ones weighing more.
_LEAST_SHARE = 0.2
# Added to those commits, so that a few of them make no strong pair, and nor do old ones.
_DOUBT = 2
_HALF_LIFE_SECONDS = 2 * 365 * 86_400
# A wider commit is a sweep, in which things change together that have nothing to do with each other.
_MAX_FILES_IN_COMMIT = 10


class Touches(NamedTuple):
    """Which file each commit changed, ordered by commit and then by file."""

    commits: Keys
    files: Keys
    times: Keys


class Pairs(NamedTuple):
    """The lower file id comes first."""

    first: Keys
    second: Keys
    together: Keys
    share: NDArray[np.float64]
    latest_commit: Keys


def read_touches(context: Context, file_ids: list[int]) -> Touches:
    """Sweeps are left out, as is whatever the signals do not count."""
    arrays = read_history_arrays(context.db, file_ids, ())
    commits, files, times = arrays.counted.commit, arrays.files[arrays.counted.history], arrays.counted.time
    order = np.lexsort((files, commits))
    order = order[np.bincount(commits)[commits[order]] <= _MAX_FILES_IN_COMMIT]
    return Touches(commits[order], files[order], times[order])


def _pairs(touches: Touches) -> Pairs:
    """Those that change together often enough, the strongest first."""
    commits, files, times = touches
    weights = 0.5 ** ((times.max(initial=0) - times) / _HALF_LIFE_SECONDS)
    places = np.arange(len(commits))
    later = np.searchsorted(commits, commits, side="right") - places - 1
    left, right = np.repeat(places, later), spans(places + 1, later)
    order = np.lexsort((-times[left], codes := files[left] << 32 | files[right]))
    left, right, is_first = left[order], right[order], starts_run(codes[order])
    number, first, second = is_first.cumsum() - 1, files[left[is_first]], files[right[is_first]]
    busy, both, together = np.bincount(files, weights), np.bincount(number, weights[left]), np.bincount(number)
    share = both / (busy[first] + busy[second] - both + _DOUBT)
    best = np.argsort(-share, kind="stable")
    best = best[(together[best] >= _LEAST_TOGETHER) & (share[best] >= _LEAST_SHARE)]
    return Pairs(first[best], second[best], together[best], share[best], commits[left[is_first]][best])


def are_tied(ties: Ties, first: Keys, second: Keys) -> NDArray[np.bool_]:
    """`first` has the lower id of each pair."""
    known = distinct(np.minimum(ties.sources, ties.targets) << 32 | np.maximum(ties.sources, ties.targets))
    return locate(known, first << 32 | second)[1]


def _mentions(context: Context, file: File, other: File) -> bool:
    """By its name, as a script tag does, or by the end of its path, as a module's name in a string does."""
    path, text = PurePosixPath(other.path), read_text(context.db, file.id)
    names = [path.name, *(f"{path.parent.name}{separator}{path.stem}" for separator in "./" if path.parent.name)]
    return any(name in text for name in names)


def _names(context: Context, file: File, other: File) -> bool:
    """For a file outside the scope too, whose ties were not read."""
    db, theirs = context.db, {symbol.key for symbol in symbols_in_file(context.db, other.id)}
    is_used = any(not theirs.isdisjoint(site.targets) for site in sites_and_links(db, file.id))
    return is_used or other.path in imported_paths(db, file.id) or _mentions(context, file, other)


def _in_turns(pairs: list[tuple[File, File, int]]) -> list[tuple[File, File, int]]:
    """Any two folders get their strongest pair in before others get a second, or translations would fill the list."""
    seen, turns = Counter[tuple[str, str]](), {}
    for one, other, at in pairs:
        seen[folders := (posixpath.dirname(one.path), posixpath.dirname(other.path))] += 1
        turns[at] = seen[folders]
    return sorted(pairs, key=lambda pair: turns[pair[2]])


def silent_pairs(context: Context, ties: Ties, prefix: str) -> Iterator[SilentPair]:
    """The strongest first. One of each pair is source code in the scope; the other may be configuration."""
    files = context.index.symbol_table.files
    busy = (files.get(each) for each in often_changed(context.db, _LEAST_TOGETHER))
    touches = read_touches(context, [each.id for each in busy if each and each.role in ("source", "configuration")])
    pairs, commits, candidates = _pairs(touches), np.bincount(touches.files), []
    for at in np.flatnonzero(~are_tied(ties, pairs.first, pairs.second)).tolist():
        one, other = sorted((files[pairs.first[at]], files[pairs.second[at]]), key=lambda file: file.path)
        if any(file.role == "source" and file.path.startswith(prefix) for file in (one, other)):
            candidates.append((one, other, at))
    for one, other, at in _in_turns(candidates):
        context.stop_if_cancelled()
        if not _names(context, one, other) and not _names(context, other, one):
            sha, subject = commit_subject(context.db, int(pairs.latest_commit[at]))
            yield SilentPair(
                paths=[one.path, other.path],
                commits=commits[[one.id, other.id]].tolist(),
                together=int(pairs.together[at]),
                share=round(float(pairs.share[at]), 2),
                commit=sha,
                subject=subject,
            )
