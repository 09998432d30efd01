"""The risk of each function in a file, with reasons in plain words."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.lookup import find_file
from codedossier.operations.answers.measures import Signals, file_signals, symbol_signals, view_of
from codedossier.operations.answers.parts import ShortText, Symbol
from codedossier.operations.answers.text import Span, Style, Text, faint, row
from codedossier.operations.risk.history import history_caveats
from codedossier.ranking.risk import CONCERNS, Concern, Risk, RiskLevel, assess
from codedossier.store.symbols import StoredSymbol, symbols_in_file
from codedossier.wording import counted, span_of_days

RISK_SIGNALS = (
    *("lines", "complexity", "commitCount", "recentChurn", "bugFixRate", "fixCount", "ageDays"),
    *("fanIn", "testCount", "owner", "ownerShare"),
)
FILE_SIGNALS = ("lines", "commitCount", "recentChurn", "bugFixRate", "fanIn", "owner", "ownerShare")
LEVEL_STYLES: dict[RiskLevel, Style] = {"high": "danger", "medium": "warning", "low": "good", "unknown": "faint"}
_DAYS_OF_THE_PRESENT = 180


class OverlayParameters(Parameters):
    path: ShortText = Field(min_length=1, description="A file's path in the workspace.")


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


class Overlay(Answer):
    path: str
    file_signals: Signals
    symbols: list[AssessedSymbol]

    def is_empty(self) -> bool:
        return not self.symbols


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
        case _:
            return f"One person knows it: {signals['owner'].value} wrote {value}% of it."


def _reasons(concerns: Sequence[Concern], signals: Signals) -> Iterator[str]:
    for concern in concerns:
        raising = (name for name, labels in CONCERNS[concern].items() if signals[name].label in labels)
        # There is none where the concern dates from before an edit.
        if signal := next(raising, None):
            yield _reason(signal, signals)


def _remedies(concerns: Sequence[Concern], signals: Signals) -> Iterator[str]:
    if signals["testCount"].value == 0:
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


def _render(overlay: Overlay) -> Text:
    by_level = {level: [found for found in overlay.symbols if found.level == level] for level in LEVEL_STYLES}
    tally = ", ".join(f"{len(found):,} {level}" for level, found in by_level.items() if found)
    yield row(Span(overlay.path, "place"), "  ", tally or "has no functions")
    for found in sorted(
        by_level["high"] + by_level["medium"], key=lambda found: (found.level, -(found.percentile or 0))
    ):
        yield row()
        yield row(Span(f"{found.level:<8}", LEVEL_STYLES[found.level]), *found.title())
        yield from found.explanation(" " * 8)
    if rest := by_level["low"] + by_level["unknown"]:
        yield row()
    for found in rest:
        yield row(Span(f"{found.level:<8}", LEVEL_STYLES[found.level]), *found.title())


@operation(needs=["graph", "history", "signals"], render=_render)
def risk_overlay(context: Context, asked: OverlayParameters) -> Overlay:
    """Rate each function of a file low, medium or high for the risk of editing it, with reasons and remedies.

    Use it before changing a file. To rank a folder or the workspace, use risk_map.
    """
    file = find_file(context, asked.path)
    functions = [symbol for symbol in symbols_in_file(context.db, file.id) if symbol.kind in (*CALLABLE_KINDS, "test")]
    return Overlay(
        path=file.path,
        file_signals=file_signals(context, [file], FILE_SIGNALS)[file.id],
        symbols=assess_symbols(context, functions),
        notes=history_caveats(context.db, file),
    )
