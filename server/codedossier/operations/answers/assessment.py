"""The risk of editing a function, with reasons and remedies in plain words."""

from collections.abc import Iterator, Sequence

from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.measures import Signals, symbol_signals, view_of
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import Style, Text, faint, row
from codedossier.ranking.risk import CONCERNS, Concern, Risk, RiskLevel, assess
from codedossier.store.symbols import StoredSymbol
from codedossier.wording import counted, span_of_days

RISK_SIGNALS = (
    *("lines", "complexity", "commitCount", "recentChurn", "bugFixRate", "fixCount", "ageDays"),
    *("fanIn", "testCount", "coverage", "owner", "ownerShare"),
)
FILE_SIGNALS = ("lines", "commitCount", "recentChurn", "bugFixRate", "fanIn", "owner", "ownerShare")
LEVEL_STYLES: dict[RiskLevel, Style] = {"high": "danger", "medium": "warning", "low": "good", "unknown": "faint"}
_DAYS_OF_THE_PRESENT = 180


class AssessedSymbol(Symbol):
    level: RiskLevel
    # The share (0-100) of the workspace's source functions with a lower risk score.
    percentile: float | None
    reasons: list[str]
    # What would lower the risk.
    remedies: list[str]
    signals: Signals

    def explanation(self, indent: str) -> Text:
        for reason in self.reasons:
            yield row(indent, reason)
        for remedy in self.remedies:
            yield row(indent, faint(f"→ {remedy}"))


def _number(signals: Signals, name: str) -> int:
    value = signals[name].value
    return round(value) if isinstance(value, int | float) else 0


def _reason(signal: str, signals: Signals) -> str:
    """For the signal whose label raised a concern, so that it cannot contradict the labels shown beside it."""
    value, commits = _number(signals, signal), counted(_number(signals, "commitCount"), "commit")
    match signal:
        case "lines":
            return f"Longer than most: {counted(value, 'line')}."
        case "complexity":
            return f"More branches than most: complexity {value}."
        case "recentChurn":
            days = _number(signals, "ageDays")
            verb = "Changes" if days <= _DAYS_OF_THE_PRESENT else "Used to change"
            return f"{verb} more than most: {commits}, the last {f'{span_of_days(days)} ago' if days else 'today'}."
        case "fixCount":
            return f"Needed more fixes than most: {value} of {commits}."
        case "bugFixRate":
            return f"Needed fixes unusually often: {_number(signals, 'fixCount')} of {commits}."
        case "fanIn":
            return f"Much depends on it: {counted(value, 'caller')}."
        case "coverage":
            return f"Tests run little of it: {value}% of its lines."
        case _:
            return f"One person knows it: {signals['owner'].value} wrote {value}% of it."


def _reasons(concerns: Sequence[Concern], signals: Signals) -> Iterator[str]:
    for concern in concerns:
        raising = (name for name, labels in CONCERNS[concern].items() if signals[name].label in labels)
        # There is none where the concern dates from before an edit.
        if signal := next(raising, None):
            yield _reason(signal, signals)


def _remedies(concerns: Sequence[Concern], signals: Signals) -> Iterator[str]:
    if "coverage" in concerns:
        yield "Add tests for the lines that none runs."
    elif signals["testCount"].value == 0 and signals["coverage"].value is None:
        yield "Add a test: none reaches it through a resolved call."
    elif "fixes" in concerns:
        yield "Check that its past fixes each have a test."
    if "size" in concerns:
        yield "Split it into smaller functions."
    if "silo" in concerns:
        yield f"Have somebody other than {signals['owner'].value} review or make the next change."
    if "reach" in concerns:
        yield "Look at its callers before changing what it takes or returns."


def _describe(symbol: StoredSymbol, risk: Risk, signals: Signals) -> AssessedSymbol:
    reasons = list(_reasons(risk.concerns, signals))
    if risk.level == "unknown":
        reasons.insert(0, "Its history is not known.")
    elif not reasons:
        reasons = ["No signal raises a concern." if signals["commitCount"].value else "It has no counted commit yet."]
    remedies = list(_remedies(risk.concerns, signals)) if risk.level in ("medium", "high") else []
    return AssessedSymbol.of(
        symbol, level=risk.level, percentile=risk.percentile, reasons=reasons, remedies=remedies, signals=signals
    )


def assess_symbols(context: Context, symbols: Sequence[StoredSymbol]) -> list[AssessedSymbol]:
    view, signals = view_of(context), symbol_signals(context, symbols, RISK_SIGNALS)
    risks = assess(view, view.rows_of(symbol.key for symbol in symbols))
    return [_describe(symbol, risk, signals[symbol.key]) for symbol, risk in zip(symbols, risks, strict=True)]
