"""The `context` operation: choosing the code of a task, and sharing a budget among all that is known of it."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from codedossier.model import CALLABLE_KINDS, text_key
from codedossier.operations.answers import excerpts
from codedossier.operations.answers.declaration import Context, Parameters, operation
from codedossier.operations.answers.extents import overlap
from codedossier.operations.answers.likely_tests import TestFile, subject_of, suite_of
from codedossier.operations.answers.measures import symbol_signals, symbols_at, view_of
from codedossier.operations.answers.text import DEFAULT_TOKEN_BUDGET, LEAST_TOKEN_BUDGET, row, tokens_in
from codedossier.operations.context.brief import Brief, Example, Listing, render
from codedossier.operations.context.example import proven_like
from codedossier.operations.context.past import Shares, companions, precedents
from codedossier.operations.context.paths import paths_among
from codedossier.operations.find.search import MAX_QUERY_LENGTH, SearchParameters, ranked
from codedossier.operations.testing.commands import commands_for
from codedossier.ranking.lexical import query_words
from codedossier.ranking.order import best_first
from codedossier.ranking.relevance import Scored
from codedossier.ranking.testing.selection import tests_for_task
from codedossier.ranking.view import View
from codedossier.ranking.weights import SCORE_UNIT
from codedossier.store.history.reading import symbol_histories
from codedossier.store.symbols import StoredSymbol

MAX_BUDGET = 50_000
# For each function that is listed, and for each entry of a list about them.
_TOKENS_PER_FUNCTION, _TOKENS_PER_ENTRY = 330, 1000
_MOST_FUNCTIONS, _MOST_ENTRIES = 30, 10
# A class, a template or a setting is listed only if it ranks this high.
_RANK_FOR_OTHERS = 5
_SUBJECTS = 6
_LEAST_LINES, _MOST_LINES = 3, 400
# For the notes that the owner adds.
_SPARE_TOKENS = 40
_EXAMPLE_SIGNALS = ("fanIn", "testCount", "daysWithoutFix")


class ContextParameters(Parameters):
    query: str = Field(min_length=1, max_length=MAX_QUERY_LENGTH, description="The task or issue, as written.")
    budget: int = Field(DEFAULT_TOKEN_BUDGET, ge=LEAST_TOKEN_BUDGET, description="How many tokens the text may have.")
    refine: bool = Field(True, description="As in search.")


def _chosen(context: Context, view: View, scored: Scored, functions: int) -> Shares:
    """Nothing that lies in another, but for the members of a class, whose skeleton has only their first lines."""
    order, scores = best_first(view, scored, 4 * functions), dict[StoredSymbol, float]()
    for rank, (symbol, score) in enumerate(
        zip(symbols_at(context, scored.rows[order]), scored.total[order], strict=True)
    ):
        is_said = any(overlap(symbol, other) and "class" not in (symbol.kind, other.kind) for other in scores)
        is_function = symbol.kind in CALLABLE_KINDS
        if functions and not is_said and (is_function or rank < _RANK_FOR_OTHERS):
            scores[symbol] = float(score)
            functions -= is_function
    # Flatter than the ranking's own odds, since a task often touches more than its best hit.
    odds = np.exp((np.array(list(scores.values())) - max(scores.values(), default=0)) / (2 * SCORE_UNIT))
    return dict(zip(scores, (odds / odds.sum()).tolist(), strict=True))


def _lines_by_worth(context: Context, symbol: StoredSymbol, stems: Sequence[str], others: Shares) -> dict[int, str]:
    lines, ranges = context.lines(symbol.file), excerpts.code_ranges(context, symbol)
    matches = excerpts.matching_lines(excerpts.code_of(context, symbol.file, ranges), ranges, stems)
    wanted = [symbol.line, *sorted(matches, key=lambda number: -len(matches[number]))]
    members = [each for each in others if each is not symbol and symbol.kind == "class" and overlap(each, symbol)]
    numbers = [
        number
        for number in excerpts.line_numbers(ranges)
        if number == symbol.line or not any(each.comment_line <= number <= each.end_line for each in members)
    ]
    order = excerpts.by_worth(numbers, wanted, excerpts.prose_ranges(symbol))
    return {number: lines[number - 1] for number in order}


def _fill(brief: Brief, lines: dict[str, dict[int, str]], scale: int) -> Brief:
    """The first gets `scale` lines of code, and each later one fewer."""

    def first(listing: Listing, rank: int) -> dict[int, str]:
        return dict(list(lines[listing.id].items())[: max(_LEAST_LINES, round(scale / rank**0.6))])

    code = [listing.with_lines(first(listing, rank)) for rank, listing in enumerate(brief.code, 1)]
    example = brief.example and brief.example.with_lines(first(brief.example, 4))
    return brief.model_copy(update={"code": code, "example": example})


def _within(budget: int, brief: Brief, lines: dict[str, dict[int, str]]) -> Brief:
    def is_too_long(scale: int) -> bool:
        return tokens_in([*render(_fill(brief, lines, scale)), *map(row, brief.notes)]) > budget - _SPARE_TOKENS

    return _fill(brief, lines, max(bisect_left(range(_MOST_LINES), True, key=is_too_long) - 1, 0))


def _add_surroundings(context: Context, brief: Brief, query: str, shares: Shares, entries: int) -> None:
    leading, suite = dict(list(shares.items())[:_SUBJECTS]), suite_of(context)
    brief.paths = paths_among(context, [each.key for each in shares], entries)
    subjects = [(subject_of(context, symbol), share) for symbol, share in leading.items()]
    files = tests_for_task(suite, query, subjects, context.stop_if_cancelled, entries + 1)
    brief.tests = list(map(TestFile.of, files))
    brief.commands = commands_for(context, [each.id for each in files[:1]], is_all=False).commands
    histories = dict(symbol_histories(context.db, (each.key for each in leading)))
    brief.commits = precedents(context, query, leading, histories, max(entries - 1, 1))
    brief.co_changes = companions(context, shares, histories, [each.path for each in files], entries)


@operation(needs=["symbols"], uses=["graph", "history", "vectors", "signals"], render=render)
def context(context: Context, asked: ContextParameters) -> Brief:
    """Start any task here: the code that matters, how it is reached, its tests and commits, and an example to follow.

    Give it the task or the issue as written.
    """
    budget, view = min(asked.budget, MAX_BUDGET), view_of(context)
    query, scored = ranked(context, view, SearchParameters(query=asked.query, preset="bugHunt", refine=asked.refine))
    shares = (
        _chosen(context, view, scored, min(max(budget // _TOKENS_PER_FUNCTION, 1), _MOST_FUNCTIONS)) if query else {}
    )
    listings = [Listing.of(symbol, language=symbol.language) for symbol in shares]
    brief = Brief(confidence=scored.confidence or "none", code=listings, notes=scored.notes if query else [])
    shown = list(shares)
    if shares and (entries := min(budget // _TOKENS_PER_ENTRY, _MOST_ENTRIES)):
        _add_surroundings(context, brief, query, shares, entries)
        model = next((each for each in shares if each.kind in CALLABLE_KINDS), None)
        said = [*(each.key for each in shares), *(text_key(each.symbol.id) for each in brief.co_changes if each.symbol)]
        if model and entries > 1 and (example := proven_like(context, view, model, said)):
            signals = symbol_signals(context, [example], _EXAMPLE_SIGNALS)[example.key]
            brief.example = Example.of(example, language=example.language, like=model.id, signals=signals)
            shown.append(example)
    stems = list(query_words(query))
    return _within(budget, brief, {each.id: _lines_by_worth(context, each, stems, shares) for each in shown})
