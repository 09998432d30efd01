"""The one ranking of test files: how likely each is to run some code."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from codedossier.ranking.testing.clues import Names, Together, changed_together, saying_name, sharing_words
from codedossier.ranking.testing.suite import Suite
from codedossier.ranking.testing.ways import Surroundings, Ways
from codedossier.store.history.reading import file_histories, symbol_histories
from codedossier.store.symbols import StoredSymbol

# The log-odds that a test file runs a function: the sum of each clue, from 0 to 1, times its weight.
# bench/reach.py fits them to traces of real suites.
WEIGHTS: Mapping[str, float] = {
    "way": 2.2,
    "bestWay": 1.7,
    "fewWays": 4.0,
    "manyTests": 1.2,
    "paired": 1.0,
    "pairedOnTheWay": 0.1,
    "similarName": 1.2,
    "similarFolder": 0.3,
    "saysName": 2.3,
    "sharedWords": 1.3,
    "changedTogether": 3.7,
    "changedWithFile": 2.0,
}
BIAS = -6.4
_FILES_ON_THE_WAY = 50


class Subject(NamedTuple):
    """Code whose tests are wanted."""

    # It may be one that a change has removed.
    symbol: StoredSymbol
    code: str
    # To reach any of these symbols is to reach it.
    keys: Sequence[int]


class Evidence(NamedTuple):
    subject: Subject
    ways: Ways
    # By test file, the rows of its symbols that have a way, the likeliest first.
    reaching: dict[int, list[int]]
    together: Together
    # By the names in WEIGHTS, and then by test file.
    clues: dict[str, dict[int, float]]

    def likelihoods(self) -> dict[int, float]:
        """Of the test files that anything speaks for. To lie in a similar folder is not enough."""
        odds = {file: BIAS for name, clue in self.clues.items() if name != "similarFolder" for file in clue}
        for name, clue in self.clues.items():
            for file in clue.keys() & odds.keys():
                odds[file] += WEIGHTS[name] * clue[file]
        return {file: 1 / (1 + math.exp(-value)) for file, value in odds.items()}


def gather_evidence(suite: Suite, surroundings: Surroundings, subjects: Sequence[Subject]) -> Iterator[Evidence]:
    names, table, db = Names(suite), suite.symbol_table, suite.db
    histories = dict(symbol_histories(db, (subject.symbol.key for subject in subjects)))
    with_file = {
        file: changed_together(suite, history).shares()
        for file, history in file_histories(db, {subject.symbol.file for subject in subjects})
    }
    for subject in subjects:
        symbol, ways = subject.symbol, surroundings.ways_to(table.find(subject.keys))
        reaching, on_the_way = _by_file(suite, ways)
        together = changed_together(suite, histories.get(symbol.key))
        paired = ((names.paired_with(table.files[file].path), chance) for file, chance in reversed(on_the_way.items()))
        clues = {
            **_clues_of_ways(suite, ways, reaching),
            "paired": dict.fromkeys(names.paired_with(symbol.path), 1.0),
            "pairedOnTheWay": {test: chance for tests, chance in paired for test in tests},
            "similarName": names.like(symbol),
            "similarFolder": names.beside(symbol.path),
            "saysName": saying_name(suite, symbol),
            "sharedWords": sharing_words(suite, subject.code),
            "changedTogether": together.shares(),
            "changedWithFile": with_file.get(symbol.file, {}),
        }
        yield Evidence(subject, ways, reaching, together, clues)


def _by_file(suite: Suite, ways: Ways) -> tuple[dict[int, list[int]], dict[int, float]]:
    """The rows with a way in each test file, and the best chance in each of the nearest other files."""
    table, rows = suite.symbol_table, np.flatnonzero(ways.chances)
    rows = rows[np.lexsort((table.places(rows), -ways.chances[rows]))]
    in_tests, others = rows[table.is_test[rows]], rows[~table.is_test[rows]]
    reaching = defaultdict(list)
    for row, file in zip(in_tests.tolist(), table.file_ids[in_tests].tolist(), strict=True):
        if file in suite.paths:
            reaching[file].append(row)
    nearest = others[np.sort(np.unique(table.file_ids[others], return_index=True)[1])[:_FILES_ON_THE_WAY]]
    return dict(reaching), dict(zip(table.file_ids[nearest].tolist(), ways.chances[nearest].tolist(), strict=True))


def _clues_of_ways(suite: Suite, ways: Ways, reaching: dict[int, list[int]]) -> dict[str, dict[int, float]]:
    best = {file: float(ways.chances[rows[0]]) for file, rows in reaching.items()}
    highest, total = max(best.values(), default=1), sum(best.values())
    of_tests = ways.chances * suite.is_case
    return {
        "way": best,
        "bestWay": {file: chance / highest for file, chance in best.items()},
        "fewWays": {file: math.sqrt(chance / total) for file, chance in best.items()},
        "manyTests": {file: 1 - math.exp(-of_tests[rows].sum() / 3) for file, rows in reaching.items()},
    }
