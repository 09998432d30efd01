"""From a value to its label, and to its strength in a ranking."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from codedossier.model import Level
from codedossier.signals.signal import MIN_COMMITS_TO_JUDGE, TOO_FEW_COMMITS, Signal, today
from codedossier.signals.signal_table import Numbers

# The 101 percentiles of a group.
Peers = Sequence[float] | None

_NO_LABEL, _TOO_FEW = -1, -2
# The number of commits at which a rate or a share has its full say in a ranking.
_COMMITS_FOR_FULL_STRENGTH = 8


def as_shown(signal: Signal, values: Numbers) -> Numbers:
    return (values + np.float32(today())).clip(min=0) if signal.form == "age" else values


def label_names(signal: Signal, level: Level) -> list[str]:
    return [band.label for band in signal.bands_at(level)] + ([TOO_FEW_COMMITS] if signal.needs_commits else [])


def labels_by_number(signal: Signal, level: Level) -> list[str | None]:
    return [*(band.label for band in signal.bands_at(level)), TOO_FEW_COMMITS, None]


def band_numbers(
    signal: Signal, level: Level, values: Numbers, commits: Numbers, peers: Sequence[Peers], groups: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Positions in `labels_by_number`. Each value is compared with the peers of its group, which is -1 for none.

    An unknown value gets no label, nor does one whose label would depend on peers that have not been measured yet.
    """
    bands, shown, peers = signal.bands_at(level), as_shown(signal, values), [*peers, None]
    chosen = np.full(len(values), _NO_LABEL)
    for number, band in enumerate(bands):
        earns = shown >= band.floor
        if band.percentile:
            bounds = np.array([each[band.percentile] if each else np.nan for each in peers], np.float32)
            earns &= values > bounds[groups]
        chosen[earns | (shown >= band.always_from)] = number
    if any(band.percentile for band in bands):
        chosen[np.array([not each for each in peers])[groups]] = _NO_LABEL
    if signal.needs_commits:
        chosen[~np.isnan(values) & (commits < MIN_COMMITS_TO_JUDGE)] = _TOO_FEW
    return chosen


def strengths(
    signal: Signal, values: Numbers, commits: Numbers, everyone: Sequence[float], is_low_good: bool
) -> Numbers:
    """From 0 to 1, and 0 where the value is unknown.

    Half is its percentile, which tells ordinary values apart. Half is its size, which tells the extreme ones apart.
    """
    if signal.form == "flag":
        strength = values
    else:
        peers = np.array(everyone, np.float32)
        rank = np.searchsorted(peers, values, "left") / len(peers)
        size = np.sqrt(((values - peers[0]) / max(peers[-1] - peers[0], 1e-12)).clip(min=0))
        # A class or a test can exceed every function. It still ranks by size, within the last hundredth.
        strength = (rank + np.where(size > 1, 1 - 0.01 / size.clip(min=1), 0.99 * size)) / 2
    if is_low_good:
        strength = 1 - strength
    if signal.needs_commits:
        strength = strength * np.nan_to_num(commits / _COMMITS_FOR_FULL_STRENGTH).clip(max=1)
    return np.nan_to_num(strength).astype(np.float32)
