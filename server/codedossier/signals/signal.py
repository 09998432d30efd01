"""What a provider declares."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from codedossier.model import Level, StageName
from codedossier.store.arrays import Keys, Mask

T = TypeVar("T", float, NDArray[Any])

# None is unknown, which is never the same as zero.
Value = float | bool | str | list[str] | None
# An age is kept as its value on 1 January 1970, so that it stays right as the days pass.
Form = Literal["number", "age", "flag", "name", "list"]

# Keeps a number for each subject, in the order of keys. Tells which are new, or had another number before.
NoteChanges = Callable[[Keys], Mask]

SYMBOLS: tuple[Level, ...] = ("symbol",)
FILES: tuple[Level, ...] = ("file",)
BOTH: tuple[Level, ...] = ("symbol", "file")

SECONDS_PER_DAY = 86_400
# With fewer, a rate or a share says more about chance than about the code.
MIN_COMMITS_TO_JUDGE = 3
TOO_FEW_COMMITS = "too few commits to judge"


def today() -> float:
    return time.time() / SECONDS_PER_DAY


def age_of(timestamp: T) -> T:
    age: T = -timestamp / SECONDS_PER_DAY
    return age


def named(numbers: NDArray[np.floating], names: Sequence[str]) -> NDArray[np.object_]:
    """From positions in a list of names, with None for NaN."""
    found: NDArray[np.object_] = np.array([*names, None], object).take(np.nan_to_num(numbers, nan=-1).astype(np.intp))
    return found


class Band(NamedTuple):
    """A label, for values above a percentile of their peers. A tie with that percentile does not earn it."""

    label: str
    percentile: int | None = None
    # The least value that can earn it, so that a small tidy project has no monsters.
    floor: float = float("-inf")
    # A value that earns it whatever its peers have.
    always_from: float = float("inf")


def usual_bands(high_floor: float, extreme_floor: float) -> tuple[Band, ...]:
    return Band("low"), Band("typical", 25), Band("high", 75, high_floor), Band("extreme", 95, extreme_floor)


@dataclass(frozen=True)
class Signal:
    name: str
    levels: tuple[Level, ...]
    meaning: str
    # From the lowest to the highest.
    bands: tuple[Band, ...] = ()
    form: Form = "number"
    # Takes the place of `bands` for a file.
    file_bands: tuple[Band, ...] = ()
    # Is damped in ranking, and gets no label, where there are few commits.
    needs_commits: bool = False
    # Depends on the whole workspace, so it is measured only when all subjects are.
    is_workspace_wide: bool = False
    # From this value on it is an estimate, and is shown as one.
    estimated_from: float = float("inf")

    def is_estimate(self, value: Value) -> bool:
        return isinstance(value, int | float) and value >= self.estimated_from

    @property
    def is_numeric(self) -> bool:
        return self.form in ("number", "age", "flag")

    def bands_at(self, level: Level) -> tuple[Band, ...]:
        return self.file_bands if level == "file" and self.file_bands else self.bands


class Measures(NamedTuple):
    # Symbol keys or file ids. A subject that no batch has is unknown.
    keys: Keys
    # By signal. Unknown is NaN among numbers, and None among names and lists.
    columns: Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Provider:
    stage: StageName
    signals: tuple[Signal, ...]
    # Measures some subjects as they are now, or all of them for None, in batches.
    measure: Callable[[Connection, Level, Collection[int] | None], Iterable[Measures]]
    # Changes whenever a measure may have. Every answer asks for it.
    state: Callable[[Connection], object]
    # A number for each file, in the order of ids, that changes whenever its measures or its symbols' may have.
    # With a workspace-wide signal, all must change together. Without this, the signal table does not keep the signals.
    bases: Callable[[Connection], Keys] | None = None
    # Takes the place of measuring all symbols. What its batches leave out keeps its stored value.
    measure_moved: Callable[[Connection, NoteChanges], Iterable[Measures]] | None = None
