"""What names, words and history say of which test files go with a symbol. Each clue runs from 0 to 1, by file id."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from codedossier.ranking.testing.suite import Suite
from codedossier.store.history.reading import History
from codedossier.store.keywords import best_term, to_terms
from codedossier.store.symbols import StoredSymbol
from codedossier.store.testing import files_by_commit
from codedossier.syntax.words import split_words

_TEST_TERMS = frozenset(to_terms(["test", "spec", "it"]))
_LATEST_COMMITS = 30
# A wider commit is a sweep.
_MAX_FILES_IN_COMMIT = 30
_PASSAGES = 300
_RAREST_WORDS = 30


def _terms(text: str) -> frozenset[str]:
    return frozenset(to_terms(split_words(text))) - _TEST_TERMS


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


class Names:
    """How alike the test files' paths are to others. A word counts for more, the fewer test files have it."""

    def __init__(self, suite: Suite) -> None:
        self._stems = {file: _terms(_stem(path)) for file, path in suite.paths.items()}
        self._folders = {file: _terms(posixpath.dirname(path)) for file, path in suite.paths.items()}
        self._with_term, self._with_stem = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for file, path in suite.paths.items():
            self._with_stem[self._joined(path)].append(file)
            for term in self._stems[file] | self._folders[file]:
                self._with_term[term].append(file)

    @staticmethod
    def _joined(path: str) -> str:
        """`OrderItemTest`, `order_item.spec` and `test_orderitem` all give `orderitem`."""
        return "".join(term for term in to_terms(split_words(_stem(path))) if term not in _TEST_TERMS)

    def _weight(self, terms: Iterable[str]) -> float:
        return sum(math.log1p(len(self._stems) / max(len(self._with_term.get(term, ())), 1)) for term in terms)

    def paired_with(self, path: str) -> list[int]:
        """Those that are named after a file. Of several, those in the most similar folder."""
        folder, namesakes = _terms(posixpath.dirname(path)), self._with_stem.get(self._joined(path), [])
        overlaps = {file: len(folder & self._folders[file]) for file in namesakes}
        most = max(overlaps.values(), default=0)
        return [file for file in namesakes if overlaps[file] == most]

    def like(self, symbol: StoredSymbol) -> dict[int, float]:
        """The share of each test file's name that the symbol's path and name have too."""
        own = _terms(f"{posixpath.splitext(symbol.path)[0]} {symbol.qualified_name}")
        files = {file for term in own for file in self._with_term.get(term, ())}
        return {
            file: self._weight(own & stem) / self._weight(stem) for file in files if own & (stem := self._stems[file])
        }

    def beside(self, path: str) -> dict[int, float]:
        """The share of each test file's folders and the file's that both have."""
        own = _terms(posixpath.dirname(path))
        shares = {
            folder: self._weight(own & folder) / self._weight(own | folder) if own | folder else 1
            for folder in set(self._folders.values())
        }
        return {file: shares[folder] for file, folder in self._folders.items()}


def _scaled(scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0)
    return {file: score / best for file, score in scores.items() if score}


def saying_name(suite: Suite, symbol: StoredSymbol) -> dict[int, float]:
    """The fewer files say it, the more it means."""
    found = suite.files_saying(symbol.name, _PASSAGES)
    return dict.fromkeys(found, 1 / math.sqrt(len(found) or 1))


def sharing_words(suite: Suite, code: str) -> dict[int, float]:
    """A test repeats the messages, keys and names of the code that it checks."""
    rarest = sorted(_terms(code), key=lambda term: (suite.keywords.frequency(term), term))[:_RAREST_WORDS]
    return _scaled(suite.files_matching([best_term({term: 1}) for term in rarest], _PASSAGES)) if rarest else {}


class Together(NamedTuple):
    # The test files of each commit.
    commits: list[set[int]]

    def count(self, file: int) -> int:
        return sum(file in files for files in self.commits)

    def shares(self) -> dict[int, float]:
        """A commit says less of each test file, the more of them it changed."""
        shares = defaultdict[int, float](float)
        for files in self.commits:
            for file in files:
                shares[file] += 1 / math.sqrt(len(files)) / (len(self.commits) + 1)
        return shares


def changed_together(suite: Suite, history: History | None) -> Together:
    latest = [change.commit.id for change in history.changes if change.counted][:_LATEST_COMMITS] if history else []
    changed = files_by_commit(suite.db, latest).values()
    return Together([files & suite.paths.keys() for files in changed if len(files) <= _MAX_FILES_IN_COMMIT])
