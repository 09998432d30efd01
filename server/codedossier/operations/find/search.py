"""Finding code by words, by meaning, or by its signals alone."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError, ValidationInfo, field_validator
from pydantic.alias_generators import to_camel

from codedossier.model import Level, NotFound, StageName, UsageError
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.hits import Detail, Explain, Hit, make_page, render_hits
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.measures import view_of
from codedossier.operations.answers.parts import MAX_ENTRIES, ShortText
from codedossier.operations.answers.text import Text, faint, listed_places, printable, row
from codedossier.ranking.evidence import Mode, Sources
from codedossier.ranking.filters import select, with_defaults
from codedossier.ranking.inline import combined, split_query
from codedossier.ranking.lexical import query_words
from codedossier.ranking.order import best_first, count_hits
from codedossier.ranking.presets import DEFAULT_PRESET, expand, find_preset
from codedossier.ranking.relevance import Confidence, Scored
from codedossier.ranking.rerank import Reranking
from codedossier.ranking.search import rank_by_query, rank_by_signals
from codedossier.ranking.semantic import VectorSource
from codedossier.ranking.view import View
from codedossier.settings import Filter, NamedFilter, Preset, describe_problem
from codedossier.store.arrays import Mask
from codedossier.wording import counted

MAX_QUERY_LENGTH = 50_000
MAX_RESULTS = 500
# From the start of a search. A run of the model that has begun by then is finished, within 3 s in all.
_RERANK_SECONDS = 2.7
_SHORT_TEXT = TypeAdapter(ShortText)
_FILES_IN_SUMMARY = 3
_GLOB = re.compile(r"[*/!]")
_FILTERS = set(map(to_camel, Filter.model_fields))
_PLAIN_FILTERS = {"paths", "languages", "kinds", "roles", "tests", "documentation"}


class _Ranking(Parameters):
    query: str = Field("", max_length=MAX_QUERY_LENGTH, description="Words, a name, a ticket or a stack trace.")
    preset: str = Field(DEFAULT_PRESET, description="What to favour: bugHunt, hotspots, dangerous, proven and more.")
    weights: dict[str, FiniteFloat] = Field({}, description="Your own weight for each signal, in the preset's place.")
    mode: Mode = Field("hybrid", description="Whether to go by words, by meaning, or by both.")
    refine: bool = Field(True, description="Whether to wait up to 3 s for a better order.")
    level: Level | None = Field(None, description="Whether to rank symbols or files.")
    detail: Detail | None = Field(None, description="How much code to show. Default: excerpts, or with no query none.")
    explain: Explain = False
    limit: int = Field(10, ge=1, le=MAX_RESULTS, description="How many hits to return.")
    offset: int = Field(0, ge=0, le=10_000, description="How many hits to pass over.")


class SearchParameters(Filter, _Ranking):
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

    def needs(self) -> tuple[StageName, ...]:
        text, inline = split_query(self.query)
        has_signal_filter = {*map(to_camel, self.model_fields_set), *inline} & _FILTERS - _PLAIN_FILTERS
        return ("graph", "history", "signals") if has_signal_filter or not text else ()


class Summary(Part):
    entry_point: str
    files: list[str]
    matched_words: list[str]
    unmatched_words: list[str]


class SearchResults(Answer):
    query: str
    preset: str
    detail: Detail
    explain: bool
    # How many were ranked. With a query these are the best candidates, not all that match.
    total: int
    offset: int
    # None without a query.
    confidence: Confidence | None
    # A second model has read all the leading hits.
    refined: bool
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
        yield row(faint("Mostly in "), *listed_places(summary.files))
        if summary.unmatched_words:
            yield row(faint(f"None of these hits has: {', '.join(summary.unmatched_words[:12])}"))
        yield row()
    yield from render_hits(found.results, found.offset, found.detail, found.explain)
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


def _passing(context: Context, view: View, asked: SearchParameters, preset: Preset) -> Mask:
    filters = with_defaults(context.index.settings, asked, preset.filter)
    return select(view, filters, lambda reference: find_symbol(context, reference).key)


def _misfit(context: Context, parameters: dict[str, Any]) -> str | None:
    """Why what reads like a filter is none. A glob or a date is meant as one, whether or not anything passes it."""
    try:
        alone = search.parse(parameters)
        assert isinstance(alone, SearchParameters)
        find_preset(context.index.settings, alone.preset)
        passing = _passing(context, view_of(context), alone, Preset())
    except (NotFound, UsageError) as error:
        return str(error).removeprefix("search: ").partition("\n")[0].rstrip(".:?")
    is_any_word = alone.author or alone.owner or alone.task_id or any(not _GLOB.search(each) for each in alone.paths)
    return "nothing passes it" if is_any_word and not passing.any() else None


def _with_inline_filters(context: Context, asked: SearchParameters, notes: list[str]) -> SearchParameters:
    """Among other words, what fits no filter is text too. By itself it is an error, as a wrong parameter is."""
    has_words = bool(split_query(asked.query)[0])

    def fits(written: str, parameters: dict[str, Any]) -> bool:
        if cause := has_words and _misfit(context, parameters):
            notes.append(f"{printable(written)} was searched for as text, since it is no filter here: {cause}.")
        return not cause

    text, inline = split_query(asked.query, fits)
    found = search.parse(combined(asked.model_dump(by_alias=True, exclude_unset=True), inline) | {"query": text})
    assert isinstance(found, SearchParameters)
    return found


def _reranking(context: Context, asked: SearchParameters) -> Reranking | None:
    vectors, deadline = context.index.vectors, time.monotonic() + _RERANK_SECONDS
    if not (vectors and vectors.reranker and asked.refine) or asked.mode == "keyword":
        return None
    return Reranking(vectors.reranker, lambda: context.cancelled.is_set() or time.monotonic() > deadline)


def _rank(context: Context, view: View, asked: SearchParameters, preset: Preset) -> Scored:
    index, weights = context.index, asked.weights or preset.weights
    allowed = _passing(context, view, asked, preset)
    if not asked.query:
        return rank_by_signals(view, allowed, weights)
    sources = Sources(index.keywords, index.messages, index.vectors)
    preset = preset.model_copy(update={"weights": weights})
    scored = rank_by_query(view, sources, asked.query, allowed, asked.mode, preset, _reranking(context, asked))
    if scored.confidence == "weak":
        scored.notes.insert(0, "These hits are weak: none stands out as what the query is about.")
    if len(allowed) and not allowed.any():
        scored.notes.append("Nothing passes the filters, whatever the query.")
    elif scored.confidence == "none" and not allowed.all():
        if unfiltered := count_hits(view, rank_by_query(view, sources, asked.query, np.ones_like(allowed), asked.mode)):
            scored.notes.append(f"The filters leave out all that matches: {counted(unfiltered, 'hit')}.")
    elif scored.is_cut and asked.offset + asked.limit >= count_hits(view, scored):
        scored.notes.append("The ranking ends here, though more code matches. Add words or a filter to see other hits.")
    return scored


def _preset(context: Context, asked: SearchParameters) -> Preset:
    """With no query, a named filter says what comes first, unless the preset does."""
    settings = context.index.settings
    if (preset := find_preset(settings, asked.preset)).weights or asked.query:
        return preset
    named = (each for each in expand(settings, asked) if isinstance(each, NamedFilter))
    return preset.model_copy(update={"weights": {name: x for each in named for name, x in each.weights.items()}})


def ranked(context: Context, view: View, asked: SearchParameters) -> tuple[str, Scored]:
    """For another operation: the query less its inline filters, and its ranking."""
    notes: list[str] = []
    asked = _with_inline_filters(context, asked, notes)
    scored = _rank(context, view, asked, _preset(context, asked))
    scored.notes[:0] = notes
    return asked.query, scored


@operation(needs=["symbols"], uses=["graph", "history", "vectors", "signals"], render=_render)
def search(context: Context, asked: SearchParameters) -> SearchResults:
    """Find code by what it does, or with no query rank the whole workspace by a preset.

    Give it a question, a ticket as written or a stack trace. For a name that you know use symbol, and for a literal
    string use grep.
    """
    notes: list[str] = []
    asked = _with_inline_filters(context, asked, notes)
    preset = _preset(context, asked)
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
        explain=asked.explain,
        total=count_hits(view, scored),
        offset=asked.offset,
        confidence=scored.confidence,
        refined=scored.is_reranked,
        vector_source=scored.vector_source,
        summary=_summary(results, stems, matched) if results else None,
        results=results,
        notes=[*notes, *scored.notes],
    )
