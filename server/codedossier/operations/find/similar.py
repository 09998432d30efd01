"""Code like some examples, and unlike others."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from codedossier.model import CALLABLE_KINDS, DossierError, Kind
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.excerpts import code_of, code_ranges, fingerprint_of
from codedossier.operations.answers.hits import Detail, Explain, Hit, make_page, render_hits
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.measures import view_of
from codedossier.operations.answers.parts import MAX_ENTRIES, ShortText
from codedossier.operations.answers.text import Text, row
from codedossier.ranking.filters import select
from codedossier.ranking.fingerprints import Fingerprint, deed_likeness, make_fingerprint, sequence_likeness
from codedossier.ranking.lexical import Lexicon
from codedossier.ranking.order import best_first, discount_roles
from codedossier.ranking.relevance import Scored
from codedossier.ranking.semantic import cosines, nearest_rows
from codedossier.ranking.view import Rows, View
from codedossier.settings import Filter, Inclusion
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.store.vectors import Vectors
from codedossier.syntax.passages import embedding_text_of
from codedossier.syntax.secrets import mask_pasted
from codedossier.syntax.source import split_lines, with_line_feeds

MAX_EXAMPLES = 10
MAX_EXAMPLE_LENGTH = 50_000
_CANDIDATES = 60
_LEAST_SCORE = 0.25
_COUNTER_WEIGHT = 0.7
_SHOWN = ("fanIn", "commitCount", "bugFixRate")
_LOOKS_LIKE_CODE = re.compile(r"[\s=;{]")


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


Examples = Annotated[
    tuple[Annotated[str, Field(min_length=1, max_length=MAX_EXAMPLE_LENGTH)], ...], BeforeValidator(_as_list)
]


class SimilarParameters(Parameters):
    examples: Examples = Field(min_length=1, max_length=MAX_EXAMPLES, description="Symbols, or pasted code.")
    counter_examples: Examples = Field((), max_length=MAX_EXAMPLES, description="What the hits should be unlike.")
    paths: tuple[ShortText, ...] = Field(
        (), max_length=MAX_ENTRIES, description=Filter.model_fields["paths"].description
    )
    kinds: tuple[Kind, ...] = Field((), description="Default: those of the examples.")
    tests: Inclusion | None = Field(None, description="What to do with tests.")
    detail: Detail = Field("excerpts", description="How much code to show.")
    explain: Explain = False
    limit: int = Field(10, ge=1, le=_CANDIDATES, description="How many hits to return.")


class Similar(Answer):
    detail: Detail
    explain: bool
    results: list[Hit]

    def is_empty(self) -> bool:
        return not self.results


class _Example(NamedTuple):
    symbol: StoredSymbol | None
    text: str
    vector: Vectors | None

    def fingerprint(self, context: Context, language: str) -> Fingerprint:
        """Pasted code is read as if it were in the language of what it is compared with."""
        return (
            fingerprint_of(context, self.symbol) if self.symbol else make_fingerprint(split_lines(self.text), language)
        )


def _render(found: Similar) -> Text:
    if not found.results:
        yield row("Nothing similar was found.")
    yield from render_hits(found.results, 0, found.detail, found.explain)


def _example(context: Context, given: str, notes: list[str]) -> _Example:
    try:
        symbol = None if "\n" in given.strip() else find_symbol(context, given)
    except DossierError:
        if not _LOOKS_LIKE_CODE.search(given.strip()):
            raise
        symbol = None
    if symbol:
        text = code_of(context, symbol.file, code_ranges(context, symbol))
    else:
        text = mask_pasted(with_line_feeds(given))
    if not context.index.vectors:
        return _Example(symbol, text, None)
    try:
        return _Example(symbol, text, context.index.vectors.embed_passage(embedding_text_of(text) or text))
    except DossierError as error:
        notes[:] = [f"Compared by text alone: {error}."]
        return _Example(symbol, text, None)


def _likeness(context: Context, view: View, rows: Rows, examples: Sequence[_Example]) -> dict[str, Numbers]:
    """For each row and example. The parts add up to 1 at most."""
    keys = view.symbol_table.keys[rows].tolist()
    symbols = symbols_by_key(context.db, keys)
    theirs = {
        name: [each.fingerprint(context, name) for each in examples] for name in {s.language for s in symbols.values()}
    }
    pairs = [
        [(fingerprint_of(context, symbols[key]), other) for other in theirs[symbols[key].language]] for key in keys
    ]

    def table(likeness: Callable[[Fingerprint, Fingerprint], float]) -> Numbers:
        values = [[likeness(*pair) for pair in each] for each in pairs]
        return np.array(values, np.float32).reshape(len(rows), len(examples))

    structure = table(lambda own, example: sequence_likeness(own, example) ** 2)
    calls = table(lambda own, example: deed_likeness(own, example) if own.deeds else 0)
    vectors = [each.vector for each in examples if each.vector is not None]
    if not context.index.vectors or len(vectors) < len(examples):
        return {"structure": 0.6 * structure, "calls": 0.4 * calls}
    meaning = np.stack([cosines(view, context.index.vectors, vector, rows) for vector in vectors], axis=1)
    return {"structure": 0.3 * structure, "calls": 0.2 * calls, "meaning": 0.5 * np.nan_to_num(meaning).clip(min=0)}


def likeness_by_text(
    context: Context, view: View, symbol: StoredSymbol, allowed: Mask, limit: int
) -> tuple[Rows, Numbers]:
    """Those that have most of a symbol's words, with how alike each is from 0 to 1. It asks no model."""
    text = code_of(context, symbol.file, code_ranges(context, symbol))
    rows = Lexicon(context.index.keywords).like(view, text, allowed, limit)
    return rows, np.sum(list(_likeness(context, view, rows, [_Example(symbol, text, None)]).values()), axis=(0, 2))


def _usual_kinds(examples: Sequence[_Example]) -> tuple[Kind, ...]:
    kinds = {each.symbol.kind if each.symbol else "function" for each in examples}
    return (*kinds, *CALLABLE_KINDS) if kinds.intersection(CALLABLE_KINDS) else tuple(kinds)


def _candidates(
    context: Context, view: View, asked: SimilarParameters, examples: Sequence[_Example], given: Sequence[_Example]
) -> Rows:
    conditions = Filter(paths=asked.paths, kinds=asked.kinds or _usual_kinds(examples), tests=asked.tests)
    allowed = select(view, [conditions], lambda reference: find_symbol(context, reference).key)
    allowed &= ~view.symbol_table.with_keys(each.symbol.key for each in given if each.symbol)
    found, code = [], Lexicon(context.index.keywords)
    for example in examples:
        found.append(code.like(view, example.text, allowed, _CANDIDATES))
        if context.index.vectors and example.vector is not None:
            found.append(nearest_rows(view, context.index.vectors, example.vector, allowed, _CANDIDATES)[0])
    return np.unique(np.concatenate(found))


@operation(needs=["symbols"], uses=["graph", "history", "vectors"], render=_render)
def similar(context: Context, asked: SimilarParameters) -> Similar:
    """Find code like the given symbols or pasted code, and unlike the counter-examples.

    Use it before writing a function, to find one that exists, and after finding a bug, to find its twins.
    For a description in words, use search.
    """
    view, notes = view_of(context), list[str]()
    examples = [_example(context, given, notes) for given in asked.examples]
    counter_examples = [_example(context, given, notes) for given in asked.counter_examples]
    rows = _candidates(context, view, asked, examples, [*examples, *counter_examples])
    scored = Scored(rows, {name: part.mean(axis=1) for name, part in _likeness(context, view, rows, examples).items()})
    is_alike = scored.total >= _LEAST_SCORE
    discount_roles(view, scored)
    if counter_examples:
        unlike = np.sum(list(_likeness(context, view, rows, counter_examples).values()), axis=0)
        scored.parts["counterExamples"] = -_COUNTER_WEIGHT * unlike.max(axis=1)
    order = best_first(view, scored)
    page = make_page(context, view, scored, order[is_alike[order]][: asked.limit], _SHOWN, asked.detail, ())
    return Similar(detail=asked.detail, explain=asked.explain, results=page.hits, notes=notes)
