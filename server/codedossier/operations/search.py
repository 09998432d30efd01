"""Finding code by words, by meaning, or by its signals alone."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError, ValidationInfo, field_validator, model_validator

from codedossier.model import Stage
from codedossier.operations.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.hits import Detail, Hit, make_page, render_hits
from codedossier.operations.lookup import find_symbol
from codedossier.operations.measures import view_of
from codedossier.operations.parts import MAX_ENTRIES, ShortText
from codedossier.operations.text import Span, Text, faint, row
from codedossier.ranking.evidence import Mode, Sources
from codedossier.ranking.filters import select, with_defaults
from codedossier.ranking.inline import split_query
from codedossier.ranking.lexical import query_words
from codedossier.ranking.order import best_first, count_hits
from codedossier.ranking.presets import DEFAULT_PRESET, find_preset
from codedossier.ranking.relevance import Scored
from codedossier.ranking.search import rank_by_query, rank_by_signals
from codedossier.ranking.semantic import VectorSource
from codedossier.ranking.view import View
from codedossier.settings import Filter, Level, Preset, describe_problem
from codedossier.wording import counted

MAX_QUERY_LENGTH = 50_000
MAX_RESULTS = 500
_SHORT_TEXT = TypeAdapter(ShortText)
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

    @field_validator("*")
    @classmethod
    def _within_limits(cls, value: object, field: ValidationInfo) -> object:
        entries = value if isinstance(value, tuple | dict) else [value]
        if len(entries) > MAX_ENTRIES:
            raise ValueError(f"should have at most {MAX_ENTRIES} entries")
        for entry in entries if field.field_name != "query" else ():
            try:
                _SHORT_TEXT.validate_python(str(entry))
            except ValidationError as error:
                raise ValueError(describe_problem(error.errors()[0])) from None
        return value

    def needs(self) -> tuple[Stage, ...]:
        has_signal_filter = self.model_fields_set & Filter.model_fields.keys() - _PLAIN_FILTERS
        return ("graph", "history", "signals") if has_signal_filter or not self.query else ()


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

    def is_empty(self) -> bool:
        return not self.total


def _render(found: SearchResults) -> Text:
    if not found.results:
        nothing = "Nothing relevant was found." if found.query else "Nothing passes these filters."
        yield row(f"No hit is left: there are {found.total:,} in all." if found.total else nothing)
    if (summary := found.summary) and found.query:
        yield row(faint("Mostly in "), Span(", ".join(summary.files), "place"))
        if summary.unmatched_words:
            yield row(faint(f"None of these hits has: {', '.join(summary.unmatched_words[:12])}"))
        yield row()
    yield from render_hits(found.results, found.offset, found.detail)
    if not found.query and (rest := found.total - found.offset - len(found.results)) > 0:
        yield row(faint(f"{counted(rest, 'more hit')}; offset {found.offset + len(found.results)} gives the next."))


def main_files(paths_of_hits: Iterable[str]) -> list[str]:
    """A hit counts by the inverse of its rank."""
    weights: Counter[str] = Counter()
    for rank, path in enumerate(paths_of_hits, 1):
        weights[path] += 1000 // rank
    return [path for path, _ in weights.most_common(_FILES_IN_SUMMARY)]


def _summary(hits: list[Hit], stems: Mapping[str, str], matched: set[str]) -> Summary:
    return Summary(
        entry_point=hits[0].id,
        files=main_files(hit.path for hit in hits),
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
    order = best_first(view, scored, asked.offset + asked.limit)
    shown = [*asked.weights] or [*preset.weights, *preset.shows]
    detail, stems = asked.detail or ("excerpts" if asked.query else "locations"), query_words(asked.query)
    results, matched = make_page(context, view, scored, order[asked.offset :], shown, detail, stems)
    return SearchResults(
        query=asked.query,
        preset=asked.preset,
        detail=detail,
        total=count_hits(view, scored),
        offset=asked.offset,
        vector_source=scored.vector_source,
        summary=_summary(results, stems, matched) if results else None,
        results=results,
        notes=scored.notes,
    )
