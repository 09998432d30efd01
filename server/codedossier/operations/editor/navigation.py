"""Symbols by a part of their name, and the call hierarchy, with the exact ranges that an editor jumps to."""

import re

from pydantic import Field

from codedossier.graph.walk import Direction
from codedossier.model import text_key
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.parts import MAX_REFERENCE_LENGTH, Symbol, SymbolReference
from codedossier.operations.calls.callers import Callees, Callers, CallParameters, Neighbour, callees, callers
from codedossier.operations.editor.unsaved import NameRange
from codedossier.store.symbols import StoredSymbol, keys_named_like, symbols_by_key
from codedossier.syntax.source import whole_words

_MAX_CALLS = 1000
_MAX_NAME_LENGTH = 100


class NameParameters(Parameters):
    name: str = Field(
        max_length=MAX_REFERENCE_LENGTH, description="Letters that the qualified name has, in that order."
    )
    limit: int = Field(50, ge=1, le=1000)


class HierarchyParameters(Parameters):
    symbol: SymbolReference
    direction: Direction


class Located(Symbol):
    range: NameRange


class Symbols(Answer):
    symbols: list[Located]


class Call(Part):
    neighbour: Located
    # In the caller's file.
    sites: list[NameRange]


class Calls(Answer):
    calls: list[Call]


def locate(context: Context, symbol: StoredSymbol) -> Located:
    return Located.of(symbol, range=NameRange.of(context.lines(symbol.file), symbol.line, symbol.column, symbol.name))


@operation(needs=["symbols"], render=None, is_tool=False)
def symbols_like(context: Context, asked: NameParameters) -> Symbols:
    """Symbols whose names hold some letters: the same name first, then those that hold them in one piece."""
    name = re.sub(r"::|#", ".", "".join(asked.name.split()))[:_MAX_NAME_LENGTH]
    keys = keys_named_like(context.db, name, asked.limit)
    found = symbols_by_key(context.db, keys)
    return Symbols(symbols=[locate(context, found[key]) for key in keys])


def _site(lines: list[str], line: int, name: str) -> NameRange:
    """The callee's name, or the start of the line where the call spells it otherwise."""
    use = whole_words(name).search("".join(lines[line - 1 : line]))
    return NameRange.of(lines, line, use.start(), name) if use else NameRange.of(lines, line, 0, "")


def _neighbours(context: Context, asked: HierarchyParameters) -> list[Neighbour]:
    run = callers.run if asked.direction == "callers" else callees.run
    found = run(context, CallParameters(symbol=asked.symbol, depth=1, limit=_MAX_CALLS))
    assert isinstance(found, Callers | Callees)
    return found.callers if isinstance(found, Callers) else found.callees


@operation(needs=["graph"], render=None, is_tool=False)
def call_hierarchy(context: Context, asked: HierarchyParameters) -> Calls:
    """One level of callers or callees."""
    symbol, neighbours = find_symbol(context, asked.symbol), _neighbours(context, asked)
    stored = symbols_by_key(context.db, [text_key(neighbour.id) for neighbour in neighbours])
    calls = []
    for neighbour in neighbours:
        other = stored[text_key(neighbour.id)]
        caller, callee = (other, symbol) if asked.direction == "callers" else (symbol, other)
        sites = [_site(context.lines(caller.file), site.line, callee.name) for site in neighbour.sites]
        calls.append(Call(neighbour=locate(context, other), sites=sites))
    return Calls(calls=calls)
