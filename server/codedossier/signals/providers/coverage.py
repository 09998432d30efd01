"""How much of the code the tests run, by the user's own coverage reports."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterator
from sqlite3 import Connection

import numpy as np

from codedossier.model import Level, text_key
from codedossier.signals.signal import BOTH, Band, Measures, Provider, Signal
from codedossier.store.arrays import Keys, as_keys
from codedossier.store.coverage import Lines, function_extents, line_coverage, report_stamps
from codedossier.store.files import generation
from codedossier.store.measures import file_generations

_SIGNALS = (
    Signal(
        "coverage",
        BOTH,
        "The percentage of its lines that tests run, by a coverage report that is newer than its file.",
        (Band("low"), Band("partial", floor=50), Band("covered", floor=80)),
    ),
)


def share_run(lines: Lines, name_line: int, end_line: int) -> float:
    """Of a definition's body; NaN if it has nothing to run. Its first line may run merely to define it."""
    after = min(name_line, end_line - 1)
    run, missed = (bisect_right(numbers, end_line) - bisect_right(numbers, after) for numbers in lines)
    return run / (run + missed) if run + missed else math.nan


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> Iterator[Measures]:
    if level == "file":
        shares = {file: len(run) / (len(run) + len(missed)) for file, (run, missed) in line_coverage(db, keys).items()}
    else:
        extents = function_extents(db, keys)
        lines = line_coverage(db, {file for _, file, _, _ in extents})
        shares = {key: share_run(lines[file], line, end_line) for key, file, line, end_line in extents}
    yield Measures(as_keys(shares), {"coverage": 100 * np.fromiter(shares.values(), np.float32)})


def _state(db: Connection) -> object:
    return generation(db), report_stamps(db)


def _bases(db: Connection) -> Keys:
    return file_generations(db) ^ text_key(repr(report_stamps(db)))


PROVIDER = Provider("signals", _SIGNALS, _measure, _state, _bases)
