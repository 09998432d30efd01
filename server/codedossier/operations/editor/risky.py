"""All functions at one level of risk, a page at a time."""

from typing import Literal

import numpy as np
from pydantic import Field

from codedossier.operations.answers.assessment import AssessedSymbol, assess_symbols
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.measures import symbols_at, view_of
from codedossier.operations.risk.risk_map import functions_in_scope
from codedossier.ranking.risk import risk_levels, scores


class RiskyParameters(Parameters):
    level: Literal["high", "medium"]
    offset: int = Field(0, ge=0)
    limit: int = Field(50, ge=1, le=1000)


class Risky(Answer):
    # The worst first.
    functions: list[AssessedSymbol]
    total: int


@operation(needs=["graph", "history", "signals"], render=None, is_tool=False)
def risky_functions(context: Context, asked: RiskyParameters) -> Risky:
    """Those that `risk_map` counts at a level."""
    view = view_of(context)
    rows = functions_in_scope(view, "")
    rows = rows[risk_levels(view, rows) == asked.level]
    page = rows[np.argsort(-scores(view, rows), kind="stable")][asked.offset : asked.offset + asked.limit]
    return Risky(functions=assess_symbols(context, symbols_at(context, page)), total=len(rows))
