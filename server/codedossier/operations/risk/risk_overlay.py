"""The risk of each function in a file."""

from pydantic import Field

from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.assessment import FILE_SIGNALS, LEVEL_STYLES, AssessedSymbol, assess_symbols
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.histories import history_caveats
from codedossier.operations.answers.lookup import find_file
from codedossier.operations.answers.measures import Signals, file_signals
from codedossier.operations.answers.parts import ShortText
from codedossier.operations.answers.text import Span, Text, row
from codedossier.signals.coverage.reports import coverage_notes
from codedossier.store.symbols import symbols_in_file


class OverlayParameters(Parameters):
    path: ShortText = Field(min_length=1, description="A file's path in the workspace.")


class Overlay(Answer):
    path: str
    file_signals: Signals
    symbols: list[AssessedSymbol]

    def is_empty(self) -> bool:
        return not self.symbols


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
        notes=[*history_caveats(context.db, file), *coverage_notes(context.db)],
    )
