"""A ranked symbol or file in an answer."""

from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from codedossier.languages import language_of
from codedossier.model import Kind
from codedossier.operations.answers import excerpts
from codedossier.operations.answers.declaration import Context, Part
from codedossier.operations.answers.measures import Signals, preset_signals, preset_spans
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.set_up import set_up_of
from codedossier.operations.answers.text import Span, Text, faint, row
from codedossier.ranking.relevance import Scored
from codedossier.ranking.view import Rows, View
from codedossier.store.files import File
from codedossier.store.symbols import StoredSymbol, beside, symbols_by_key

Detail = Literal["locations", "signatures", "excerpts", "code"]
Explain = Annotated[bool, Field(description="Show the parts of each score.")]


class Adjacent(Part):
    """The definition just before or after a hit."""

    name: str
    line: int


class SetUp(Symbol):
    """What runs before a test."""

    code: str


class Hit(Symbol):
    kind: Kind | Literal["file"]  # type: ignore[assignment]
    language: str
    # In a notebook, counted from 1.
    cell: int | None = Field(None, exclude_if=lambda cell: cell is None)
    score: float
    # The parts that add up to the score.
    why: dict[str, float]
    signals: Signals
    file_signals: Signals
    # The lines of `code_ranges`, end to end.
    code: str | None = None
    code_ranges: excerpts.Ranges = []
    # The lines that have the query's words, the best first.
    matching_lines: list[int] = []
    # Those of its leading comment and its docstring.
    prose_ranges: excerpts.Ranges = []
    neighbours: list[Adjacent] = []
    set_up: list[SetUp] = []


class Page(NamedTuple):
    hits: list[Hit]
    # The query's stems that the hits' code has.
    matched: set[str]


def set_up(context: Context, symbol: StoredSymbol) -> list[SetUp]:
    found = set_up_of(context, symbol) if symbol.kind == "test" else []
    return [
        SetUp.of(each, code=excerpts.code_of(context, each.file, [(each.start_line, each.end_line)])) for each in found
    ]


def render_set_up(steps: Iterable[SetUp], language: str, with_code: bool) -> Text:
    for step in steps:
        yield row(faint("   set-up "), *step.title())
        if with_code:
            yield excerpts.whole(step.code, [(step.start_line, step.end_line)], language)


def _formula(hit: Hit) -> str:
    parts = sorted(hit.why.items(), key=lambda part: -abs(part[1]))
    why = " ".join(f"{name} {points:+.2f}" for name, points in parts if abs(points) >= 0.005)
    return f"  {hit.score:.2f} = {why}" if why else ""


def _render_hit(hit: Hit, number: int, detail: Detail, explain: bool) -> Text:
    title = (Span(hit.path, "place"),) if hit.kind == "file" else hit.title()
    kind = f"{hit.kind} in cell {hit.cell}" if hit.cell else hit.kind
    yield row(faint(f"{number}. "), *title, faint(f"  {kind}{_formula(hit) if explain else ''}"))
    if spans := preset_spans(hit.signals, hit.file_signals):
        yield row("   ", *spans)
    if hit.code and detail == "excerpts":
        wanted = [hit.line, *hit.matching_lines]
        yield excerpts.abridged(hit.code, hit.code_ranges, hit.language, wanted, hit.prose_ranges)
    elif hit.code:
        yield excerpts.whole(hit.code, hit.code_ranges, hit.language)
    yield from render_set_up(hit.set_up, hit.language, with_code=detail == "code")
    if hit.neighbours and detail == "code":
        yield row(faint("   beside " + ", ".join(f"{each.name}:{each.line}" for each in hit.neighbours)))


def render_hits(hits: Sequence[Hit], offset: int, detail: Detail, explain: bool) -> Text:
    for number, hit in enumerate(hits, offset + 1):
        if hit.code and number > offset + 1:
            yield row()
        yield from _render_hit(hit, number, detail, explain)


def _add_code(context: Context, hit: Hit, symbol: StoredSymbol, detail: Detail, stems: Collection[str]) -> set[str]:
    ranges = excerpts.code_ranges(context, symbol)
    matches = excerpts.matching_lines(excerpts.code_of(context, symbol.file, ranges), ranges, stems)
    hit.matching_lines = sorted(matches, key=lambda line: -len(matches[line]))
    if detail != "locations":
        hit.code_ranges = [(symbol.line, symbol.line)] if detail == "signatures" else ranges
        hit.code = excerpts.code_of(context, symbol.file, hit.code_ranges)
        hit.prose_ranges = excerpts.prose_ranges(symbol)
        hit.neighbours = [Adjacent(name=name, line=line) for name, line in beside(context.db, symbol)]
        hit.set_up = set_up(context, symbol)
    return set().union(*matches.values())


def _cell(context: Context, hit: Hit, symbol: StoredSymbol) -> int | None:
    """Top-level code may span cells, so the line that matches best decides."""
    if not (language := language_of(symbol.path)) or not language.cell:
        return None
    line = hit.matching_lines[0] if symbol.kind == "block" and hit.matching_lines else symbol.line
    starts = map(language.cell.match, reversed(context.lines(symbol.file)[:line]))
    return next((int(start[1]) for start in starts if start), None)


def _as_file(hit: Hit, file: File) -> Hit:
    """It keeps the code of its best symbol."""
    names = {"id": file.path, "name": file.path.rpartition("/")[2], "qualified_name": file.path, "kind": "file"}
    lines = {"line": 1, "start_line": 1, "end_line": file.lines}
    return hit.model_copy(update={**names, **lines, "signals": hit.file_signals, "file_signals": {}})


def make_page(
    context: Context,
    view: View,
    scored: Scored,
    positions: Rows,
    shown: Iterable[str],
    detail: Detail,
    stems: Collection[str],
) -> Page:
    keys = view.symbol_table.keys[scored.rows[positions]].tolist()
    symbols, page = symbols_by_key(context.db, keys), Page([], set())
    signals = preset_signals(context, symbols.values(), shown, view.level)
    for key, position in zip(keys, positions.tolist(), strict=True):
        symbol, (own, of_file) = symbols[key], signals[key]
        why = {name: points for name, part in scored.parts.items() if (points := round(float(part[position]), 4))}
        score = round(sum(why.values()), 4)
        hit = Hit.of(symbol, language=symbol.language, score=score, why=why, signals=own, file_signals=of_file)
        if stems or detail != "locations":
            page.matched.update(_add_code(context, hit, symbol, detail, stems))
        hit.cell = _cell(context, hit, symbol) if view.level == "symbol" else None
        page.hits.append(_as_file(hit, view.symbol_table.files[symbol.file]) if view.level == "file" else hit)
    return page
