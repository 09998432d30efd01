"""The `references` operation, and its text."""

from collections import Counter
from itertools import groupby

from pydantic import Field

from codedossier.frameworks.asking import is_url
from codedossier.languages import is_stub
from codedossier.model import NotFound
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.lookup import find_symbols, only_symbol
from codedossier.operations.answers.parts import Symbol, SymbolReference
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.operations.review.names import family_of
from codedossier.operations.review.references.finding import Found, Reference, of_former_name, of_key, of_symbols
from codedossier.syntax.roles import is_test_path
from codedossier.wording import counted


class ReferencesParameters(Parameters):
    symbol: SymbolReference
    limit: int = Field(1000, ge=1, le=100_000, description="How many lines to list.")


class References(Answer):
    # Its own line is not among the references. None for a key, and for a name that nothing declares.
    symbol: Symbol | None
    # The certain ones first, and within those source before tests.
    references: list[Reference]
    total: int

    def is_empty(self) -> bool:
        return not self.references


def _render(answer: References) -> Text:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(x.kind for x in answer.references).most_common())
    title = [*answer.symbol.title(), Span("  ")] if answer.symbol else []
    yield row(*title, Span(counted(answer.total, "reference"), "heading"), faint(f"  {kinds}"))
    for is_doubtful, references in groupby(answer.references, lambda each: each.status == "ambiguous"):
        if is_doubtful:
            yield from (row(), heading("By the name alone"))
        for path, own in groupby(references, lambda each: each.path):
            yield row("  ", Span(path, "place"))
            yield from (row(faint(f"  {each.line:>5} {each.kind:<8}│ "), each.text) for each in own)


def _find(context: Context, reference: str) -> Found:
    try:
        fitting = find_symbols(context, reference)
    except NotFound:
        if found := of_former_name(context, reference) or of_key(context, reference, None):
            return found
        raise
    # A property's accessors and a method's overloads share one name.
    if len({(each.path, each.qualified_name) for each in fitting}) > 1:
        only_symbol(reference, fitting)
    symbol = fitting[0]
    if is_url(reference) or symbol.kind in ("block", "section") or not family_of(symbol.language):
        return of_key(context, reference, symbol) or Found(symbol, [], [])
    return (is_stub(symbol.path) and of_former_name(context, reference)) or of_symbols(context, fitting)


@operation(needs=["graph"], render=_render, needs_dependants=True)
def references(context: Context, asked: ReferencesParameters) -> References:
    """List every line that a rename must change: calls, imports, overrides, mocks, templates, docs.

    It also answers for the old name halfway through one.
    """
    symbol, found, notes = _find(context, asked.symbol.strip())
    found.sort(key=lambda each: (each.status == "ambiguous", is_test_path(each.path), each.path, each.line))
    if len(found) > asked.limit:
        notes.append(f"Listed {asked.limit:,} of {len(found):,}. Raise `limit` for the rest.")
    return References(
        symbol=Symbol.of(symbol) if symbol else None, references=found[: asked.limit], total=len(found), notes=notes
    )
