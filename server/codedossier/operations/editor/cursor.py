"""What is at an editor's cursor, and the card that a hover shows of it."""

import time

import numpy as np

from codedossier.graph.walk import Reach, with_members
from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.measures import symbols_at
from codedossier.operations.answers.parts import Symbol, SymbolReference
from codedossier.operations.editor.commits import date_as_authors_did
from codedossier.operations.editor.link_ends import WrittenLink, links_written_at
from codedossier.operations.editor.unsaved import Buffer, BufferParameters, NameRange, open_buffer
from codedossier.operations.find.symbol import Dossier, symbol_dossier
from codedossier.signals.signal import MIN_COMMITS_TO_JUDGE, SECONDS_PER_DAY
from codedossier.store.graph import USING, sites_in_file
from codedossier.store.history.reading import symbol_histories
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.source import whole_words

_ACTIVITY_SPANS = 16
_TESTS_SHOWN = 2
# A hover has to be quick, so the search for its tests goes no further.
_MAX_REACHED = 500


class CursorParameters(BufferParameters):
    line: int
    # Counts characters from 0.
    column: int


class CardParameters(Parameters):
    symbol: SymbolReference


class Activity(Part):
    """Counted commits in equal spans of time, from the first of them until now."""

    days: float
    commits: list[int]


class Card(Answer):
    dossier: Dossier
    activity: Activity | None
    nearest_tests: list[Symbol]


class Hover(Answer):
    range: NameRange | None = None
    card: Card | None = None
    # In the place of a card.
    links: list[WrittenLink] = []


class LinksAt(Answer):
    links: list[WrittenLink] = []


class Named(Answer):
    symbol: Symbol | None = None


class Around(Answer):
    is_indexed: bool = False
    symbol: Symbol | None = None
    # The line is part of code that has not been saved.
    is_new: bool = False


class SelectionParameters(BufferParameters):
    first: int
    last: int


class SavedLines(Answer):
    is_indexed: bool = False
    # The first and the last. None if all were typed.
    lines: tuple[int, int] | None = None


def _names_on_line(context: Context, buffer: Buffer, line: int) -> list[tuple[NameRange, StoredSymbol]]:
    """The definitions that are named on a line of the buffer, then the targets of its resolved calls."""
    named = [
        (place, symbol)
        for symbol in buffer.symbols
        if symbol.kind in (*CALLABLE_KINDS, "class", "test")
        and (place := buffer.name_range(symbol))
        and place.line == line
    ]
    indexed_line = buffer.map.indexed_line(line)
    sites = [site for site in sites_in_file(context.db, buffer.file.id) if site.line == indexed_line]
    for name in dict.fromkeys(site.name for site in sites if site.is_call):
        # A site has no column, so a name is taken only where every use of it on the line means the same.
        meanings = {site.targets if site.status == "resolved" else () for site in sites if site.name == name}
        if len(meanings) == 1 and len(targets := symbols_by_key(context.db, meanings.pop())) == 1:
            (target,) = targets.values()
            uses = whole_words(name).finditer(buffer.lines[line - 1])
            named += [(NameRange.of(buffer.lines, line, use.start(), name), target) for use in uses]
    return named


def _name_at(context: Context, buffer: Buffer | None, asked: CursorParameters) -> tuple[NameRange, StoredSymbol] | None:
    named = _names_on_line(context, buffer, asked.line) if buffer else []
    return next((each for each in named if each[0].holds(asked.column)), None)


def _activity(context: Context, symbol: StoredSymbol) -> Activity | None:
    now = time.time()
    histories = symbol_histories(context.db, [symbol.key])
    times = [min(change.commit.time, now) for _, history in histories for change in history.changes if change.counted]
    if len(times) < MIN_COMMITS_TO_JUDGE:
        return None
    commits, _ = np.histogram(times, _ACTIVITY_SPANS, (min(times), now))
    return Activity(days=(now - min(times)) / SECONDS_PER_DAY, commits=commits.tolist())


def _nearest_tests(context: Context, symbol: StoredSymbol) -> list[Symbol]:
    reach = Reach.starting_at(context.db, with_members(context.db, symbol), "callers")
    symbol_table, tests = context.index.symbol_table, list[StoredSymbol]()
    is_test = symbol_table.with_kinds(["test"])
    while reach.frontier and len(tests) < _TESTS_SHOWN and len(reach.distances) < _MAX_REACHED:
        reach.widen(USING)
        rows = symbol_table.find(reach.frontier)
        tests += symbols_at(context, symbol_table.in_order(rows[is_test[rows]])[:_TESTS_SHOWN])
    return list(map(Symbol.of, tests[:_TESTS_SHOWN]))


def _card(context: Context, symbol: StoredSymbol) -> Card:
    dossier = symbol_dossier(context, symbol)
    date_as_authors_did(context, symbol.path, dossier.commits)
    return Card(
        dossier=dossier,
        activity=_activity(context, symbol),
        nearest_tests=[] if symbol.is_test else _nearest_tests(context, symbol),
    )


@operation(needs=["symbols"], uses=["graph", "history", "signals"], render=None, is_tool=False)
def hover(context: Context, asked: CursorParameters) -> Hover:
    """The card of the definition or the resolved call whose name is at a position, or else the link that is there."""
    buffer = open_buffer(context, asked)
    if found := _name_at(context, buffer, asked):
        return Hover(range=found[0], card=_card(context, found[1]))
    links = links_written_at(context, buffer, asked.line, asked.column) if buffer else []
    return Hover(range=links[0].range, links=links) if links else Hover()


@operation(needs=["symbols"], uses=["graph"], render=None, is_tool=False)
def links_at(context: Context, asked: CursorParameters) -> LinksAt:
    """The links that are written at a position."""
    buffer = open_buffer(context, asked)
    return LinksAt(links=links_written_at(context, buffer, asked.line, asked.column) if buffer else [])


@operation(needs=["symbols"], uses=["graph", "history", "signals"], render=None, is_tool=False)
def card(context: Context, asked: CardParameters) -> Card:
    """What a hover shows of a symbol."""
    return _card(context, find_symbol(context, asked.symbol))


@operation(needs=["symbols"], uses=["graph"], render=None, is_tool=False)
def named_at(context: Context, asked: CursorParameters) -> Named:
    """The definition that the name at a position stands for."""
    found = _name_at(context, open_buffer(context, asked), asked)
    return Named(symbol=Symbol.of(found[1]) if found else None)


@operation(needs=["symbols"], render=None, is_tool=False)
def symbol_around(context: Context, asked: CursorParameters) -> Around:
    """The innermost symbol that holds a line of the buffer. Loose statements are none."""
    if not (buffer := open_buffer(context, asked)):
        return Around()
    found, is_new = buffer.symbol_around(asked.line), buffer.is_new(asked.line)
    return Around(is_indexed=True, symbol=Symbol.of(found) if found else None, is_new=is_new)


@operation(needs=["symbols"], render=None, is_tool=False)
def saved_lines(context: Context, asked: SelectionParameters) -> SavedLines:
    """The lines of the index that some of the buffer's are."""
    if not (buffer := open_buffer(context, asked)):
        return SavedLines()
    saved = [old for old, new in buffer.map.moved.items() if asked.first <= new <= asked.last]
    return SavedLines(is_indexed=True, lines=(saved[0], saved[-1]) if saved else None)
