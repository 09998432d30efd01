"""A workspace's tests, and the parts of the index that lead to them."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import compress
from sqlite3 import Connection

from tantivy import Query

from codedossier.graph.possible import loose_sites
from codedossier.graph.walk import all_reached
from codedossier.languages.language import SetUp
from codedossier.store.arrays import Mask, as_keys, locate
from codedossier.store.graph import LinkedSite
from codedossier.store.graph_arrays import sources_of
from codedossier.store.keywords import KeywordIndex, best_term, entries_of, phrase, to_terms
from codedossier.store.symbol_table import SymbolTable
from codedossier.store.symbols import StoredSymbol, symbol_at, symbols_in_file
from codedossier.store.testing import classes_with_tests
from codedossier.syntax.words import split_words

_MAX_QUOTING = 100


@dataclass(frozen=True)
class Suite:
    db: Connection
    symbol_table: SymbolTable
    keywords: KeywordIndex
    # Those of a file, by its id.
    lines: Callable[[int], list[str]]
    _loose_sites: dict[int, dict[str, list[LinkedSite]]] = field(default_factory=dict)

    @cached_property
    def is_case(self) -> Mask:
        """For each symbol, whether it is a test itself, and not just test code."""
        return self.symbol_table.with_kinds(["test"])

    @cached_property
    def paths(self) -> dict[int, str]:
        """By id, the files that have tests, or a class that inherits some."""
        table, db = self.symbol_table, self.db
        heirs = all_reached(classes_with_tests(db), lambda classes: sources_of(db, classes, ["extends", "implements"]))
        files = set(table.file_ids[self.is_case | table.with_keys(heirs)].tolist())
        return {file.id: file.path for file in table.files.values() if file.id in files}

    @cached_property
    def _in_test_files(self) -> Query:
        return entries_of("file", self.paths)

    def loose_sites(self, file: int) -> dict[str, list[LinkedSite]]:
        """By name."""
        if file not in self._loose_sites:
            by_name = self._loose_sites[file] = {}
            for _, site in loose_sites(self.db, [file]):
                by_name.setdefault(site.name, []).append(site)
        return self._loose_sites[file]

    def files_saying(self, name: str, limit: int) -> dict[int, float]:
        """The test files with the best `limit` passages that have a name's words in order, each with its best score."""
        if not (terms := to_terms(split_words(name))):
            return {}
        return self.files_matching([phrase(terms) if len(terms) > 1 else best_term({terms[0]: 1})], limit)

    def files_matching(self, clauses: list[Query], limit: int) -> dict[int, float]:
        hits = self.keywords.search(clauses, limit, self._in_test_files) if self.paths else []
        rows, is_there = locate(self.symbol_table.keys, as_keys(key for key, _ in hits))
        found = zip(self.symbol_table.file_ids[rows].tolist(), (score for _, score in hits), strict=True)
        # The best come first, so the last to be written are those.
        return dict(reversed(list(compress(found, is_there))))

    def header(self, symbol: StoredSymbol) -> str:
        """Its lines, up to that of its name."""
        return "\n".join(self.lines(symbol.file)[symbol.start_line - 1 : symbol.line])

    def quoting(self, name: str, after: str = "") -> Iterator[int]:
        """The symbols in test files that have a name as a whole string. `after` is a pattern for what precedes it."""
        spelt = "[_-]".join(map(re.escape, re.split("[_-]", name)))
        quoted = re.compile(rf"""{after}["'`]{spelt}["'`]""")
        for file in self.files_saying(name, _MAX_QUOTING):
            text = "\n".join(self.lines(file))
            lines = {text.count("\n", 0, found.end()) + 1 for found in quoted.finditer(text)}
            symbols = symbols_in_file(self.db, file) if lines else []
            yield from (symbol.key for line in sorted(lines) if (symbol := symbol_at(symbols, line)))

    def set_up_by(self, shared: str, rules: SetUp) -> Iterator[str]:
        """The paths of the other test files for which a file's set-up holds too."""

        def holds_for(path: str) -> bool:
            return any(_fits(shared, pattern) for pattern in rules.files(path))

        # Most files set up only themselves, which shows in their own names.
        if holds_for(shared):
            yield from (path for path in self.paths.values() if path != shared and holds_for(path))


def _fits(path: str, pattern: str) -> bool:
    (folder, name), (wanted_folder, wanted_name) = posixpath.split(path), posixpath.split(pattern)
    return folder == wanted_folder and fnmatchcase(name, wanted_name)
