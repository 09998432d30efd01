"""Which symbols a change adds, edits, renames, moves and removes."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import LCSseq

from codedossier.history.compare.matching import family, likeness
from codedossier.history.compare.texts import words
from codedossier.languages import language_named
from codedossier.operations.review.report import ChangeKind
from codedossier.operations.review.versions import FilePair, Version
from codedossier.store.symbols import StoredSymbol

_MAX_COMPARISONS = 100_000
# From the surest sign to the weakest: what two versions of a symbol share, and how alike their words must then be.
_ROUNDS: list[tuple[Callable[["Body"], Hashable], float]] = [
    (lambda each: each.symbol.key, 0),
    (lambda each: (each.symbol.path, each.symbol.qualified_name), 0),
    (lambda each: each.symbol.qualified_name, 0.5),
    (lambda each: each.symbol.name, 0.6),
    (lambda each: each.all_but_its_name, 0),
    (lambda each: (each.symbol.path, family(each.symbol.kind)), 0.7),
    (lambda each: family(each.symbol.kind), 0.85),
]


@dataclass(frozen=True, eq=False)
class Body:
    """A symbol in one version of its file."""

    symbol: StoredSymbol
    version: Version
    # The lines that are its own and not a member's.
    numbers: list[int]

    @cached_property
    def code(self) -> list[str]:
        """Without comments and blank lines. Indentation can have a meaning, so only what all lines share is dropped."""
        symbol, language = self.symbol, language_named(self.symbol.language)
        docstring = symbol.docstring
        lines = (self.version.lines[number - 1].rstrip() for number in self.numbers if number not in docstring)
        kept = [line for line in lines if line and not (language and line.lstrip().startswith(language.comments))]
        return textwrap.dedent("\n".join(kept)).split("\n")

    @cached_property
    def words(self) -> list[str]:
        return words(self.code)

    @property
    def all_but_its_name(self) -> Hashable:
        """Its place and its code. A field has too few words for their likeness to show a rename."""
        symbol = self.symbol
        above = next(filter(str.strip, reversed(self.version.lines[: symbol.comment_line - 1])), "")
        return symbol.path, symbol.parent, above, tuple(line.replace(symbol.name, "") for line in self.code)

    @property
    def parameters(self) -> list[list[tuple[str, bool, str]]]:
        signatures = (each.declaration.parameters for each in self.version.signatures(self.symbol))
        return [[(each.name, each.optional, each.takes) for each in parameters] for parameters in signatures]


@dataclass(frozen=True, eq=False)
class Change:
    old: Body | None
    new: Body | None

    @property
    def body(self) -> Body:
        """The newest that there is."""
        body = self.new or self.old
        assert body
        return body

    @property
    def kind(self) -> ChangeKind:
        if not (self.old and self.new):
            return "added" if self.new else "removed"
        old, new = self.old.symbol, self.new.symbol
        if old.name != new.name:
            return "renamed"
        return "edited" if (old.path, old.qualified_name) == (new.path, new.qualified_name) else "moved"

    @cached_property
    def lines_added_and_deleted(self) -> tuple[int, int]:
        old, new = (body.code if body else [] for body in (self.old, self.new))
        kept = LCSseq.similarity(old, new)
        return len(new) - kept, len(old) - kept

    @property
    def has_new_code(self) -> bool:
        return bool(self.new) and any(self.lines_added_and_deleted)

    @property
    def has_new_parameters(self) -> bool:
        """Those of a variable that holds a wrapped function are not known."""
        old, new = (body.parameters if body else [] for body in (self.old, self.new))
        return bool(old and new and old != new)


def _bodies(versions: Iterable[Version | None]) -> Iterator[Body]:
    for version in filter(None, versions):
        symbols = [each for each in version.symbols if each.kind not in ("block", "section")]
        of_members = defaultdict[int | None, set[int]](set)
        for each in symbols:
            of_members[each.parent].update(range(each.comment_line, each.end_line + 1))
        for each in symbols:
            lines = range(each.start_line, min(each.end_line, len(version.lines)) + 1)
            yield Body(each, version, [n for n in lines if n == each.line or n not in of_members[each.key]])


def _likeliest(olds: list[Body], news: list[Body], least: float) -> Iterator[tuple[Body, Body]]:
    if not least and len(olds) == len(news) == 1:
        yield olds[0], news[0]
    elif len(olds) * len(news) <= _MAX_COMPARISONS:
        scored = [(likeness(old.words, new.words), old, new) for old in olds for new in news]
        taken: set[Body] = set()
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score >= least and taken.isdisjoint((old, new)):
                taken.update((old, new))
                yield old, new


def find_changes(files: Collection[FilePair]) -> list[Change]:
    """A symbol whose comments alone differ has not changed."""
    olds = dict.fromkeys(_bodies(pair.old for pair in files))
    news = dict.fromkeys(_bodies(pair.new for pair in files))
    changes = []
    for shared, least in _ROUNDS:
        groups: defaultdict[Hashable, tuple[list[Body], list[Body]]] = defaultdict(lambda: ([], []))
        for side, bodies in enumerate((olds, news)):
            for body in bodies:
                groups[shared(body)][side].append(body)
        for old, new in (pair for group in groups.values() for pair in _likeliest(*group, least)):
            del olds[old], news[new]
            if old.symbol.key != new.symbol.key or old.code != new.code:
                changes.append(Change(old, new))
    return [*changes, *(Change(None, new) for new in news), *(Change(old, None) for old in olds)]
