"""The ranking of tests, as `impact`, `review` and `tests` all ask for it and show it."""

from collections.abc import Iterator, Sequence
from typing import Self

from codedossier.graph.walk import with_members
from codedossier.operations.answers.declaration import Context, Part
from codedossier.operations.answers.text import Row, Span, faint, printable, row
from codedossier.ranking.testing.likelihood import Subject
from codedossier.ranking.testing.selection import ChosenFile, Selection
from codedossier.ranking.testing.suite import Suite
from codedossier.ranking.testing.ways import MAX_REACHED
from codedossier.store.symbols import StoredSymbol, symbols_named
from codedossier.wording import first_few


class TestFile(Part):
    path: str
    # How many of its tests reach the code. 0 where only their set-up does, or where no way is known.
    tests: int
    # How many steps away the nearest is. 0 is a changed test, and None an unknown way.
    distance: int | None
    # An estimate, from 0 to 1, of the chance that it runs the code.
    likelihood: float
    why: str

    @classmethod
    def of(cls, file: ChosenFile) -> Self:
        likelihood, why = round(file.likelihood, 3), "; ".join(file.reasons)
        return cls(path=file.path, tests=len(file.tests), distance=file.distance, likelihood=likelihood, why=why)

    def row(self) -> Row:
        return row("  ", Span(self.path, "place"), faint(f"  {self.why}"))


def suite_of(context: Context) -> Suite:
    return Suite(context.db, context.index.symbol_table, context.index.keywords, context.lines)


def subject_of(context: Context, symbol: StoredSymbol) -> Subject:
    """With a class's members, and with what a stub or a header of the same file name declares or stands for."""
    stem = _stem(symbol.path)
    twins = (
        each
        for each in symbols_named(context.db, symbol.name)
        if each.qualified_name == symbol.qualified_name and each.path != symbol.path and _stem(each.path) == stem
    )
    keys = [key for each in (symbol, *twins) for key in with_members(context.db, each)]
    return Subject(symbol, "\n".join(context.lines(symbol.file)[symbol.start_line - 1 : symbol.end_line]), keys)


def _stem(path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return folder + slash + name.partition(".")[0]


def unknown_ways(suite: Suite, names: Sequence[str]) -> Iterator[str]:
    if not suite.paths:
        yield "No test was found in this workspace."
    elif names:
        yield (
            f"No way from a test to {printable(first_few(names, 5))} is known. One may still run it through "
            "reflection, a computed name or URL, or another process, so a file that is listed for it is a guess."
        )


def cut_short(selection: Selection) -> Iterator[str]:
    if not selection.is_whole:
        yield f"Over {MAX_REACHED:,} symbols lead to this code, so only the nearer ways from tests were followed."
