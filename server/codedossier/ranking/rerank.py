"""A second look at the leading hits, by a model that reads each of them whole."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from codedossier.ranking.order import role_discounts
from codedossier.ranking.relevance import Scored
from codedossier.ranking.report import Report
from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.files import read_text
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.source import split_lines

RERANKED = 40
# Cosines that differ by less than this tell nothing apart.
_LEAST_DEVIATION = 0.01
# About how many standard deviations lie between the best and the worst.
_RANGE = 4
# A long comment would leave the model no room for the code.
_COMMENT_LINES = 6
# More than the model reads. An edit further down then costs no new vector.
_CHARACTERS = 1400


class RerankModel(Protocol):
    knows_all_scripts: bool

    def cosines(self, query: str, texts: Sequence[str], should_stop: Callable[[], bool]) -> Numbers: ...


class Reranking(NamedTuple):
    model: RerankModel
    should_stop: Callable[[], bool] = lambda: False


def _whole_text(symbol: StoredSymbol, lines: list[str]) -> str:
    prose = [*range(symbol.comment_line, symbol.start_line), *symbol.docstring]
    left_out = set([number for number in prose if lines[number - 1].strip(" \t/*#\"'")][_COMMENT_LINES:]) - {
        symbol.line
    }
    numbers = range(symbol.comment_line, symbol.end_line + 1)
    code = filter(None, (lines[number - 1].strip() for number in numbers if number not in left_out))
    return "\n".join([f"{symbol.path} {symbol.qualified_name}", *code])[:_CHARACTERS]


def whole_texts(view: View, rows: Rows) -> list[str]:
    keys, lines_of = view.symbol_table.keys[rows].tolist(), cache(lambda file: split_lines(read_text(view.db, file)))
    symbols = symbols_by_key(view.db, keys)
    return [_whole_text(symbols[key], lines_of(symbols[key].file)) for key in keys]


def second_look(view: View, scored: Scored, report: Report, reranking: Reranking) -> tuple[Rows, Numbers]:
    """Positions in `scored`, the best first, and from 0 to about 1 how near each is in meaning.

    It leaves out those that there was no time to read.
    """
    leaders = np.argsort(scored.total * (role_discounts(view, scored.rows) - 1), kind="stable")[:RERANKED]
    query = "\n".join(filter(None, [report.title, report.prose, report.code]))[:_CHARACTERS]
    cosines = reranking.model.cosines(query, whole_texts(view, scored.rows[leaders]), reranking.should_stop)
    if not len(cosines):
        return leaders[:0], cosines
    return leaders[: len(cosines)], (cosines - cosines.min()) / (_RANGE * max(cosines.std(), _LEAST_DEVIATION))
