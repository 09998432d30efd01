"""The order in which to read a change, and why."""

import math
from collections.abc import Iterator

from codedossier.graph.walk import caller_counts
from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.assessment import AssessedSymbol, assess_symbols
from codedossier.operations.review.changes import Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import ChangedSymbol
from codedossier.ranking.risk import RiskLevel
from codedossier.wording import counted

_LEVEL_WEIGHTS: dict[RiskLevel, float] = {"high": 2, "medium": 1, "low": 0, "unknown": 0}
_MANY_CALLERS = 10


def _reasons(change: Change, risk: AssessedSymbol | None, callers: int) -> Iterator[str]:
    if change.has_new_parameters:
        yield f"Its parameters changed, and it has {counted(callers, 'caller')}."
    if risk and risk.level in ("medium", "high") and change.has_new_code:
        yield from (f"Its risk is {risk.level}.", *risk.reasons)
    elif callers >= _MANY_CALLERS and not change.has_new_parameters:
        yield f"It has {callers:,} callers."
    if change.old and change.kind in ("moved", "renamed"):
        yield f"It was {change.old.symbol.id}."


def _weight(change: Change, level: RiskLevel, callers: int) -> tuple[bool, float]:
    """Production code comes before tests. Within each, much new code in a place where much can go wrong is first."""
    added, deleted = change.lines_added_and_deleted
    stakes = _LEVEL_WEIGHTS[level] + change.has_new_parameters + math.log1p(callers) / 3
    is_production = change.body.version.role == "source" and not change.body.symbol.is_test
    return is_production, math.log1p(added + deleted / 3) * (1 + stakes / 2)


def reading_order(comparison: Comparison) -> list[ChangedSymbol]:
    present = [change.body.symbol for change in comparison.changes if change.new]
    functions = [each for each in present if each.kind in CALLABLE_KINDS and not each.is_test]
    risks = {each.id: each for each in assess_symbols(comparison.context, functions)}
    caller_count, weighed = caller_counts(comparison.context.db, (each.key for each in present)), []
    for change in comparison.changes:
        symbol, (added, deleted) = change.body.symbol, change.lines_added_and_deleted
        risk, callers = risks.get(symbol.id), caller_count.get(symbol.key, 0)
        described = ChangedSymbol.of(
            symbol,
            change=change.kind,
            was=change.old.symbol.id if change.old and change.old.symbol.id != symbol.id else None,
            lines_added=added,
            lines_deleted=deleted,
            level=risk.level if risk else "unknown",
            reasons=list(_reasons(change, risk, callers)),
        )
        weighed.append((_weight(change, described.level, callers), described))
    return [described for _, described in sorted(weighed, key=lambda each: each[0], reverse=True)]
