"""One definition with its dossier, or the outline of a class or file."""

import operator
from collections.abc import Sequence
from itertools import groupby
from typing import Any, Literal

from pydantic import Field, model_validator

from codedossier.graph.walk import neighbours
from codedossier.model import CALLABLE_KINDS, DossierError
from codedossier.operations.answers import excerpts
from codedossier.operations.answers.assessment import FILE_SIGNALS, LEVEL_STYLES, assess_symbols
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.histories import Commit, Owner, history_caveats, history_of, owners_of
from codedossier.operations.answers.hits import SetUp, render_set_up, set_up
from codedossier.operations.answers.lookup import file_of, find_symbol_or_file
from codedossier.operations.answers.measures import (
    Signals,
    file_signals,
    most_central,
    signal_spans,
    symbol_signals,
    symbols_at,
)
from codedossier.operations.answers.parts import Symbol, SymbolOrPath
from codedossier.operations.answers.text import Span, Style, Text, faint, heading, row
from codedossier.ranking.risk import RiskLevel
from codedossier.signals import all_signals
from codedossier.store.files import File
from codedossier.store.graph import CALLING, USING
from codedossier.store.graph_arrays import targets_of
from codedossier.store.history.reading import History
from codedossier.store.symbols import StoredSymbol, symbols_in_file

MAX_SYMBOLS = 20
_LISTED = 5
_OWNERS_LISTED = 3
_HEAD_LINES = 6
_OUTLINE_WIDTH = 110
_HEADLINE_SIGNALS = ("lines", "complexity", "commitCount", "bugFixRate", "ageDays", "fanIn", "fanOut", "testCount")


class SymbolParameters(Parameters):
    symbol: SymbolOrPath
    symbols: tuple[SymbolOrPath, ...] = Field((), max_length=MAX_SYMBOLS - 1, description="More to show with it.")
    detail: Literal["outline", "code"] = Field("outline", description="For a class, section or file: how much to show.")

    @model_validator(mode="before")
    @classmethod
    def _as_one_and_more(cls, given: Any) -> Any:
        """Whoever has several symbols gives them as one list, under either name."""
        first, more = given.get("symbol", []), given.get("symbols", [])
        if isinstance(first, list) and isinstance(more, list) and (every := [*first, *more]):
            return given | {"symbol": every[0], "symbols": every[1:]}
        return given


class OutlineEntry(Symbol):
    depth: int


class Risk(Part):
    level: RiskLevel
    reasons: list[str]
    remedies: list[str]


class Dossier(Answer):
    path: str
    language: str
    # None for a file.
    symbol: Symbol | None = None
    # The lines of `code_ranges`, end to end.
    code: str = ""
    code_ranges: excerpts.Ranges = []
    outline: list[OutlineEntry] = []
    set_up: list[SetUp] = []
    signals: Signals = {}
    file_signals: Signals
    risk: Risk | None = None
    # The first few of each. The signals fanIn, fanOut and commitCount have the totals.
    callers: list[Symbol] = []
    callees: list[Symbol] = []
    commits: list[Commit] = []
    owners: list[Owner] = []

    def headline(self) -> Signals:
        signals = self.signals if self.symbol else self.file_signals
        return {name: signals[name] for name in _HEADLINE_SIGNALS if name in signals}


class Dossiers(Dossier):
    """That of the first symbol, with those of any further ones."""

    others: list[Dossier] = Field([], exclude_if=operator.not_)


def _outline_rows(entries: Sequence[OutlineEntry], style: Style) -> Text:
    indent, spans = Span("  " * entries[0].depth), list[Span]()
    for entry in entries:
        if sum(len(span.text) for span in spans) + len(entry.name) > _OUTLINE_WIDTH:
            yield row(indent, *spans)
            spans = []
        brackets = "()" if entry.kind in CALLABLE_KINDS else ""
        spans += [Span(f"  {entry.name}{brackets}", style), faint(f":{entry.line}")]
    yield row(indent, *spans)


def _render_outline(outline: list[OutlineEntry]) -> Text:
    """Functions and fields share lines, which keeps a long outline short."""
    for (_, kind), run in groupby(outline, lambda entry: (entry.depth, entry.kind)):
        if kind in (*CALLABLE_KINDS, "field"):
            yield from _outline_rows(list(run), "plain")
        else:
            for entry in run:
                yield from _outline_rows([entry], "name")


def _render_neighbours(title: str, symbols: list[Symbol], total: object) -> Text:
    if symbols:
        yield row()
        yield row(Span(title, "heading"), faint(f"  {len(symbols)} of {total}" if total != len(symbols) else ""))
    for symbol in symbols:
        yield row("  ", *symbol.title())


def _render_one(dossier: Dossier) -> Text:
    found = dossier.symbol
    yield row(*found.title(), faint(f"  {found.kind}")) if found else row(Span(dossier.path, "place"))
    yield row(*signal_spans(dossier.headline()))
    if dossier.owners:
        yield row(faint("owners "), ", ".join(f"{owner.name} {owner.share:.0%}" for owner in dossier.owners))
    if risk := dossier.risk:
        yield row(faint("risk "), Span(risk.level, LEVEL_STYLES[risk.level]), "  ", " ".join(risk.reasons))
    if found:
        yield from _render_neighbours("Callers", dossier.callers, dossier.signals["fanIn"].value)
        yield from _render_neighbours("Calls", dossier.callees, dossier.signals["fanOut"].value)
    if dossier.commits:
        yield row()
        yield heading("Last commits")
    for commit in dossier.commits:
        yield row(faint(f"  {commit.sha[:10]}  {commit.date[:10]}  {commit.author} │ "), commit.subject)
    if dossier.outline:
        yield row()
        yield heading("Outline")
        yield from _render_outline(dossier.outline)
    # Last, so that a budget cuts a long function and not what is known about it.
    if dossier.code:
        yield row()
        yield excerpts.whole(dossier.code, dossier.code_ranges, dossier.language)
    yield from render_set_up(dossier.set_up, dossier.language, with_code=True)


def _render(dossiers: Dossiers) -> Text:
    yield from _render_one(dossiers)
    for other in dossiers.others:
        yield row()
        yield from _render_one(other)


def _outline(symbols: Sequence[StoredSymbol], top: int | None) -> list[OutlineEntry]:
    depths, entries = {top: 0}, []
    parents = {symbol.parent for symbol in symbols}
    for symbol in symbols:
        if symbol.parent in depths and (symbol.kind != "block" or symbol.key in parents):
            entries.append(OutlineEntry.of(symbol, depth=depths[symbol.parent]))
            if symbol.kind not in (*CALLABLE_KINDS, "test"):
                depths[symbol.key] = depths[symbol.parent] + 1
    return entries


def _main_ones(context: Context, keys: set[int]) -> list[Symbol]:
    return list(map(Symbol.of, symbols_at(context, most_central(context, keys)[:_LISTED])))


def _add_history(dossier: Dossier, history: History | None) -> None:
    if history:
        dossier.commits = [Commit.of(change) for change in history.changes if change.counted][:_LISTED]
        dossier.owners = owners_of(history)[:_OWNERS_LISTED]


def symbol_dossier(context: Context, symbol: StoredSymbol) -> Dossier:
    """All but the code and the outline."""
    db = context.db
    file = file_of(context, symbol)
    names = [name for name, signal in all_signals().items() if "symbol" in signal.levels]
    dossier = Dossier(
        path=file.path,
        language=file.language,
        symbol=Symbol.of(symbol),
        signals=symbol_signals(context, [symbol], names)[symbol.key],
        file_signals=file_signals(context, [file], FILE_SIGNALS)[file.id],
        callers=_main_ones(context, neighbours(db, {symbol.key}, "callers", USING)),
        callees=_main_ones(context, targets_of(db, [symbol.key], CALLING)),
        notes=history_caveats(context.db, file),
    )
    if symbol.kind in CALLABLE_KINDS:
        (assessed,) = assess_symbols(context, [symbol])
        dossier.risk = Risk(level=assessed.level, reasons=assessed.reasons, remedies=assessed.remedies)
    _add_history(dossier, history_of(db, symbol, file))
    return dossier


def _file_dossier(context: Context, file: File) -> Dossier:
    names = [name for name, signal in all_signals().items() if "file" in signal.levels]
    signals = file_signals(context, [file], names)[file.id]
    dossier = Dossier(
        path=file.path, language=file.language, file_signals=signals, notes=history_caveats(context.db, file)
    )
    _add_history(dossier, history_of(context.db, None, file))
    return dossier


def _ranges(context: Context, symbol: StoredSymbol, outline: list[OutlineEntry], wants_code: bool) -> excerpts.Ranges:
    if wants_code:
        return [(symbol.comment_line, max([symbol.end_line, *(entry.end_line for entry in outline)]))]
    # The outline has a class's members, which leaves the start of its comment and of what stands before them.
    starts = [entry.start_line - 1 for entry in outline if symbol.kind == "class" and entry.kind != "field"]
    last = min([symbol.end_line, *(start for start in starts if start >= symbol.line)])
    if not starts:
        return [(symbol.comment_line, last)]
    comment, head = range(symbol.comment_line, symbol.start_line), range(symbol.start_line, last + 1)
    return excerpts.as_ranges([*comment[:_HEAD_LINES], *head[: symbol.line - symbol.start_line + _HEAD_LINES]])


def _dossier(context: Context, reference: str, wants_code: bool) -> Dossier:
    found, file = find_symbol_or_file(context, reference)
    if not found:
        dossier = _file_dossier(context, file)
        dossier.outline = _outline(symbols_in_file(context.db, file.id), None)
        dossier.code_ranges = [(1, file.lines)] if file.lines and (wants_code or not dossier.outline) else []
    else:
        dossier = symbol_dossier(context, found)
        if found.kind not in (*CALLABLE_KINDS, "test"):
            dossier.outline = _outline(symbols_in_file(context.db, found.file), found.key)
        dossier.set_up = set_up(context, found)
        dossier.code_ranges = _ranges(context, found, dossier.outline, wants_code)
    dossier.code = excerpts.code_of(context, file.id, dossier.code_ranges)
    return dossier


@operation(needs=["symbols"], uses=["graph", "history", "signals"], render=_render)
def symbol(context: Context, asked: SymbolParameters) -> Dossiers:
    """Show a definition with its signals, risk, callers and last commits, or the outline of a class or file.

    Use it when you know the name or the path. To find code by what it does, use search.
    """
    found, errors = dict[str, Dossier](), list[DossierError]()
    for reference in (asked.symbol, *asked.symbols):
        try:
            dossier = _dossier(context, reference, asked.detail == "code")
            found.setdefault(dossier.symbol.id if dossier.symbol else dossier.path, dossier)
        except DossierError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    # One wrong name does not cost the others their answer.
    first, *others = found.values()
    problems = (f"Not shown: {' '.join(str(error).split())}" for error in errors)
    first.notes = list(dict.fromkeys([*problems, *(note for each in found.values() for note in each.notes)]))
    return Dossiers(**dict(first), others=others)
