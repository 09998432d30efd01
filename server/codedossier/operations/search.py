"""Finding code by words, by meaning, or by its signals alone."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, FiniteFloat, model_validator

from codedossier.model import Kind, Stage
from codedossier.operations import excerpts
from codedossier.operations.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.lookup import find_symbol
from codedossier.operations.measures import Signals, preset_signals, preset_spans, view_of
from codedossier.operations.parts import Symbol
from codedossier.operations.text import Span, Text, faint, row
from codedossier.ranking.filters import select, with_defaults
from codedossier.ranking.inline import split_query
from codedossier.ranking.lexical import query_terms
from codedossier.ranking.order import best_first
from codedossier.ranking.presets import DEFAULT_PRESET, find_preset
from codedossier.ranking.relevance import Mode, Scored, Sources
from codedossier.ranking.search import rank_by_query, rank_by_signals
from codedossier.ranking.semantic import VectorSource
from codedossier.ranking.view import Rows, View
from codedossier.settings import Filter, Level, Preset
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_in_file
from codedossier.wording import counted

Detail = Literal["locations", "signatures", "excerpts", "code"]

MAX_QUERY_LENGTH = 50_000
MAX_RESULTS = 500
_EXCERPT_LINES = 12
_FILES_IN_SUMMARY = 3
_PLAIN_FILTERS = {"paths", "languages", "kinds", "roles", "tests", "documentation"}


class _Ranking(Parameters):
    query: str = Field("", max_length=MAX_QUERY_LENGTH, description="Words, a name, a ticket or a stack trace.")
    preset: str = Field(DEFAULT_PRESET, description="What to favour: bugHunt, hotspots, dangerous, proven and more.")
    weights: dict[str, FiniteFloat] = Field({}, description="Your own weight for each signal, in the preset's place.")
    mode: Mode = Field("hybrid", description="Whether to go by words, by meaning, or by both.")
    level: Level | None = Field(None, description="Whether to rank symbols or files.")
    detail: Detail | None = Field(None, description="How much code to show. Default: excerpts, or with no query none.")
    limit: int = Field(10, ge=1, le=MAX_RESULTS, description="How many hits to return.")
    offset: int = Field(0, ge=0, le=10_000, description="How many hits to pass over.")


class SearchParameters(Filter, _Ranking):
    @model_validator(mode="before")
    @classmethod
    def _take_inline_filters(cls, given: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(query := given.get("query"), str) or len(query) > MAX_QUERY_LENGTH:
            return given
        text, inline = split_query(query)
        for name, value in inline.items():
            if isinstance(value, list) and isinstance(given.get(name), list):
                inline[name] = given[name] + value
            elif isinstance(value, dict) and isinstance(given.get(name), dict):
                inline[name] = given[name] | value
        return {**given, **inline, "query": text}

    def needs(self) -> tuple[Stage, ...]:
        has_signal_filter = self.model_fields_set & Filter.model_fields.keys() - _PLAIN_FILTERS
        return ("graph", "history", "signals") if has_signal_filter or not self.query else ()


class Neighbour(Part):
    name: str
    line: int


class Hit(Symbol):
    kind: Kind | Literal["file"]  # type: ignore[assignment]
    language: str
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
    neighbours: list[Neighbour] = []


class Summary(Part):
    entry_point: str
    files: list[str]
    matched_words: list[str]
    unmatched_words: list[str]


class SearchResults(Answer):
    query: str
    preset: str
    detail: Detail
    # How many were ranked. With a query these are the best candidates, not all that match.
    total: int
    offset: int
    vector_source: VectorSource | None
    summary: Summary | None
    results: list[Hit]


def _render_hit(hit: Hit, number: int, detail: Detail) -> Text:
    title = (Span(hit.path, "place"),) if hit.kind == "file" else hit.title()
    parts = sorted(hit.why.items(), key=lambda part: -abs(part[1]))
    why = " ".join(f"{name} {points:+.2f}" for name, points in parts if abs(points) >= 0.005)
    yield row(faint(f"{number}. "), *title, faint(f"  {hit.kind}  {hit.score:.2f}" + (f" = {why}" if why else "")))
    if spans := preset_spans(hit.signals, hit.file_signals):
        yield row("   ", *spans)
    if hit.code and detail == "excerpts":
        yield excerpts.abridged(
            hit.code, hit.code_ranges, hit.language, [hit.line, *hit.matching_lines], _EXCERPT_LINES
        )
    elif hit.code:
        yield excerpts.whole(hit.code, hit.code_ranges, hit.language)


def _render(found: SearchResults) -> Text:
    if not found.results:
        nothing = "Nothing relevant was found." if found.query else "Nothing passes these filters."
        yield row(f"No hit is left: there are {found.total:,} in all." if found.total else nothing)
    if (summary := found.summary) and found.query:
        yield row(faint("Mostly in "), Span(", ".join(summary.files), "place"))
        if summary.unmatched_words:
            yield row(faint(f"None of these hits has: {', '.join(summary.unmatched_words[:12])}"))
        yield row()
    for number, hit in enumerate(found.results, found.offset + 1):
        if hit.code and number > found.offset + 1:
            yield row()
        yield from _render_hit(hit, number, found.detail)
    if not found.query and (rest := found.total - found.offset - len(found.results)) > 0:
        yield row(faint(f"{counted(rest, 'more hit')}; offset {found.offset + len(found.results)} gives the next."))


def _neighbours(context: Context, symbol: StoredSymbol) -> list[Neighbour]:
    peers = [
        peer
        for peer in symbols_in_file(context.db, symbol.file)
        if peer.key == symbol.key or (peer.parent == symbol.parent and peer.kind not in ("block", "field"))
    ]
    position = peers.index(symbol)
    beside = peers[max(position - 1, 0) : position] + peers[position + 1 : position + 2]
    return [Neighbour(name=peer.name, line=peer.line) for peer in beside]


def _add_code(context: Context, hit: Hit, symbol: StoredSymbol, detail: Detail, stems: Mapping[str, str]) -> set[str]:
    """Returns the stems that the symbol's code has."""
    ranges = excerpts.code_ranges(context, symbol)
    matches = excerpts.matching_lines(excerpts.code_of(context, symbol.file, ranges), ranges, stems)
    hit.matching_lines = sorted(matches, key=lambda line: -len(matches[line]))
    if detail != "locations":
        hit.code_ranges = [(symbol.line, symbol.line)] if detail == "signatures" else ranges
        hit.code = excerpts.code_of(context, symbol.file, hit.code_ranges)
        hit.neighbours = _neighbours(context, symbol)
    return set().union(*matches.values())


def _hits(context: Context, view: View, scored: Scored, page: Rows, shown: list[str]) -> list[tuple[Hit, StoredSymbol]]:
    keys = view.roster.keys[scored.rows[page]].tolist()
    symbols = symbols_by_key(context.db, keys)
    signals = preset_signals(context, symbols.values(), shown, view.level)
    hits = []
    for key, position in zip(keys, page.tolist(), strict=True):
        symbol, file = symbols[key], view.roster.files[symbols[key].file]
        why = {name: points for name, part in scored.parts.items() if (points := round(float(part[position]), 4))}
        scores = {"language": file.language, "score": round(sum(why.values()), 4), "why": why}
        hit = Hit.of(symbol, **scores, signals=signals[key][0], file_signals=signals[key][1])
        if view.level == "file":
            place = {"id": file.path, "name": file.path.rpartition("/")[2], "qualified_name": file.path, "kind": "file"}
            extent = {
                "line": 1,
                "start_line": 1,
                "end_line": file.lines,
                "signals": hit.file_signals,
                "file_signals": {},
            }
            hit = hit.model_copy(update=place | extent)
        hits.append((hit, symbol))
    return hits


def _summary(hits: list[Hit], stems: Mapping[str, str], matched: set[str]) -> Summary:
    weight_of_file: Counter[str] = Counter()
    for rank, hit in enumerate(hits, 1):
        weight_of_file[hit.path] += 1000 // rank
    return Summary(
        entry_point=hits[0].id,
        files=[path for path, _ in weight_of_file.most_common(_FILES_IN_SUMMARY)],
        matched_words=[word for stem, word in stems.items() if stem in matched],
        unmatched_words=[word for stem, word in stems.items() if stem not in matched],
    )


def _rank(context: Context, view: View, asked: SearchParameters, preset: Preset) -> Scored:
    index, weights = context.index, asked.weights or preset.weights
    filters = with_defaults(index.settings, asked, preset.filter)
    allowed = select(view, filters, lambda reference: find_symbol(context, reference).key)
    if asked.query:
        sources, depth = Sources(index.keywords, index.subjects, index.vectors), asked.offset + asked.limit
        return rank_by_query(view, sources, asked.query, allowed, asked.mode, weights, preset.strength, depth)
    return rank_by_signals(view, allowed, weights)


@operation(needs=["symbols"], uses=["graph", "history", "vectors", "signals"], render=_render)
def search(context: Context, asked: SearchParameters) -> SearchResults:
    """Find code by what it does, or with no query rank the whole workspace by a preset.

    Give it a question, a ticket as written or a stack trace. For a name that you know use symbol, and for a literal
    string use grep.
    """
    preset = find_preset(context.index.settings, asked.preset)
    view = view_of(context, asked.level or preset.level)
    scored = _rank(context, view, asked, preset)
    order = best_first(view, scored)
    shown = [*asked.weights] or [*preset.weights, *preset.shows]
    hits = _hits(context, view, scored, order[asked.offset : asked.offset + asked.limit], shown)
    detail = asked.detail or ("excerpts" if asked.query else "locations")
    stems, matched = query_terms(asked.query).words, set[str]()
    if asked.query or detail != "locations":
        for hit, symbol in hits:
            matched |= _add_code(context, hit, symbol, detail, stems)
    results = [hit for hit, _ in hits]
    return SearchResults(
        query=asked.query,
        preset=asked.preset,
        detail=detail,
        total=len(order),
        offset=asked.offset,
        vector_source=scored.vector_source,
        summary=_summary(results, stems, matched) if results else None,
        results=results,
        notes=scored.notes,
    )
