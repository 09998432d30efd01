"""Boxes and arrows, which an editor lays out and draws. It need not know what they are of."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.assessment import assess_symbols
from codedossier.operations.answers.declaration import Answer, Context, Part
from codedossier.operations.editor.lenses import RISK_SIGNS
from codedossier.operations.editor.places import Place
from codedossier.store.symbols import StoredSymbol

BoxMark = Literal["subject", "high", "medium", "test", "hook", "table", "template", "job", "outside"]
ArrowMark = Literal["plain", "reads", "writes", "violation", "silent"]
Mark = Literal[BoxMark, ArrowMark]

_MEANINGS: dict[Mark, str] = {
    "subject": "what you asked about",
    "high": f"{RISK_SIGNS['high']} high risk",
    "medium": f"{RISK_SIGNS['medium']} medium risk",
    "test": "test code",
    "hook": "hook",
    "table": "table",
    "template": "template",
    "job": "event or job",
    "outside": "request",
    "reads": "reads",
    "writes": "writes",
    "violation": "against the layers",
    "silent": "change together, with no tie in the code",
}


class Box(Part):
    id: str
    label: str
    caption: str = ""
    tooltip: str = ""
    sign: str = ""
    marks: list[BoxMark] = []
    # What a click opens.
    place: Place | None = None
    # The parameters for a picture of the same kind around this box.
    onward: dict[str, Any] | None = None
    # The title of the frame that it stands in, with others.
    frame: str | None = None


class Arrow(Part):
    source: str
    target: str
    mark: ArrowMark = "plain"
    tooltip: str = ""
    # The lines that make it.
    places: list[Place] = []


class Picture(Answer):
    title: str
    # Its name in the trail.
    name: str
    boxes: list[Box]
    arrows: list[Arrow]
    # Where it has layers, the titles of their frames from the top down. Otherwise it runs from left to right.
    layers: list[str] = []
    legend: dict[Mark, str]


def legend_of(boxes: Iterable[Box], arrows: Iterable[Arrow]) -> dict[Mark, str]:
    used = {*(mark for box in boxes for mark in box.marks), *(arrow.mark for arrow in arrows)}
    return {mark: meaning for mark, meaning in _MEANINGS.items() if mark in used}


def _home(symbol: StoredSymbol) -> str:
    """Its class, or else its file."""
    owner = symbol.qualified_name.removesuffix(symbol.name)[:-1]
    return owner or "/".join(symbol.path.split("/")[-2:])


def _words(symbol: StoredSymbol) -> tuple[str, str]:
    """A box's label and caption. A special method says less than its class does."""
    if symbol.kind in ("template", "block"):
        folder, _, name = symbol.path.rpartition("/")
        return name, folder
    is_special = symbol.name.startswith("__") and symbol.kind == "method"
    return (_home(symbol), symbol.name) if is_special else (symbol.name, _home(symbol))


def symbol_boxes(context: Context, symbols: Sequence[StoredSymbol]) -> Mapping[str, Box]:
    """By id, each with its risk."""
    boxes = {
        each.id: Box(
            id=each.id,
            label=_words(each)[0],
            caption=_words(each)[1],
            tooltip=f"{each.qualified_name}\n{each.path}:{each.line}",
            marks=["test"] if each.is_test else [],
            place=Place(path=each.path, line=each.line, id=each.id),
            onward={"symbol": each.id},
        )
        for each in symbols
    }
    for risk in assess_symbols(context, [each for each in symbols if each.kind in CALLABLE_KINDS]):
        if risk.level == "high" or risk.level == "medium":
            box = boxes[risk.id]
            box.sign = RISK_SIGNS[risk.level]
            box.marks.append(risk.level)
            box.tooltip = "\n".join([box.tooltip, f"{box.sign} {risk.level} risk", *risk.reasons])
    return boxes
