"""What an editor draws beside each function: its lens, and the mark of its risk."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.assessment import assess_symbols
from codedossier.operations.answers.declaration import Answer, Context, Part, operation
from codedossier.operations.answers.measures import plain_values, view_of
from codedossier.operations.answers.text import printable
from codedossier.operations.editor.clients import client_keys
from codedossier.operations.editor.unsaved import BufferParameters, NameRange, open_buffer
from codedossier.ranking.risk import RiskLevel, risk_levels
from codedossier.signals import all_signals
from codedossier.signals.signal import MIN_COMMITS_TO_JUDGE, Value
from codedossier.store.links import routes_of
from codedossier.store.symbols import StoredSymbol
from codedossier.wording import counted, span_of_days

LensPart = Literal["route", "clients", "risk", "commits", "fixes", "age", "owner", "callers", "tests"]

# A shape for each level, since not everybody can tell their colours apart.
RISK_SIGNS: dict[RiskLevel, str] = {"high": "▲", "medium": "◆"}
_COUNTS = ("commitCount", "fixCount")
_SIGNALS: dict[LensPart, tuple[str, ...]] = {
    "route": (),
    "clients": (),
    "risk": (),
    "commits": _COUNTS,
    "fixes": _COUNTS,
    "age": (*_COUNTS, "ageDays"),
    "owner": (*_COUNTS, "owner", "ownerShare"),
    "callers": ("fanIn",),
    "tests": ("testCount",),
}


class LensParameters(BufferParameters):
    parts: tuple[LensPart, ...]


class Lens(Part):
    id: str
    range: NameRange
    titles: dict[LensPart, str]


class Lenses(Answer):
    lenses: list[Lens] = []


class RiskMark(Part):
    id: str
    range: NameRange
    level: RiskLevel
    sign: str
    reasons: list[str]
    remedies: list[str]


class RiskMarks(Answer):
    marks: list[RiskMark] = []


def _ago(days: float) -> str:
    return f"{span_of_days(days)} ago" if days >= 1 else "today"


def _history_titles(values: Mapping[str, Value], parts: Collection[LensPart]) -> Iterator[tuple[LensPart, str]]:
    commits, fixes, age = (values.get(name) for name in ("commitCount", "fixCount", "ageDays"))
    if not isinstance(commits, int) or not isinstance(fixes, int):
        return
    yield "commits", counted(commits, "commit") if commits else "no commits yet"
    if commits >= MIN_COMMITS_TO_JUDGE:
        yield "fixes", f"{fixes / commits:.0%} fixes"
    elif fixes:
        yield "fixes", counted(fixes, "fix", "fixes")
    elif "commits" not in parts:
        yield "fixes", "too few commits to judge"
    if isinstance(age, int):
        yield "age", f"changed {_ago(age)}"
    if isinstance(owner := values.get("owner"), str):
        yield "owner", f"{printable(owner)} {values['ownerShare']:.0f}%"


def _titles(symbol: StoredSymbol, values: Mapping[str, Value], parts: Sequence[LensPart]) -> dict[LensPart, str]:
    """What is unknown is left out, as is what would say nothing, such as that nobody calls a test."""
    titles = dict(_history_titles(values, parts))
    callers, tests, level = (values.get(name) for name in ("fanIn", "testCount", "risk"))
    if isinstance(callers, int) and (callers or symbol.kind != "test"):
        titles["callers"] = counted(callers, "user" if symbol.kind == "class" else "caller")
    if isinstance(tests, int) and not symbol.is_test:
        titles["tests"] = "about " * all_signals()["testCount"].is_estimate(tests) + counted(tests, "test")
    if isinstance(route := values.get("route"), str):
        titles["route"] = printable(route)
    if isinstance(clients := values.get("clients"), int):
        titles["clients"] = counted(clients, "client")
    if level in ("high", "medium"):
        titles["risk"] = f"{RISK_SIGNS['high' if level == 'high' else 'medium']} {level} risk"
    return {part: titles[part] for part in parts if part in titles}


def _levels(context: Context, symbols: Sequence[StoredSymbol]) -> dict[int, RiskLevel]:
    view, keys = view_of(context), [symbol.key for symbol in symbols if symbol.kind in CALLABLE_KINDS]
    return dict(zip(keys, risk_levels(view, view.rows_of(keys)).tolist(), strict=True))


def _values(context: Context, symbols: Sequence[StoredSymbol], parts: set[LensPart]) -> dict[int, dict[str, Value]]:
    names = dict.fromkeys(name for part in parts for name in _SIGNALS[part])
    values = plain_values(context, symbols, names)
    if "risk" in parts:
        for key, level in _levels(context, symbols).items():
            values[key]["risk"] = level
    handlers = {symbol.key: symbol.route for symbol in symbols if symbol.route and parts & {"route", "clients"}}
    if handlers:
        routes = Counter(handler for handler, _ in {(r.handler, r.title) for r in routes_of(context.db, handlers)})
        for key, clients in client_keys(context, handlers).items():
            others = f" +{routes[key] - 1}" if routes[key] > 1 else ""
            values[key] |= {"route": handlers[key] + others, "clients": len(clients)}
    return values


@operation(needs=["symbols"], uses=["graph", "history"], render=None, is_tool=False)
def lenses(context: Context, asked: LensParameters) -> Lenses:
    """A lens for each function and class of a file, such as `14 commits`, `21% fixes` and `6 callers`."""
    if not (buffer := open_buffer(context, asked)):
        return Lenses()
    symbols = [symbol for symbol in buffer.symbols if symbol.kind in (*CALLABLE_KINDS, "class", "test")]
    values = _values(context, symbols, set(asked.parts))
    return Lenses(
        lenses=[
            Lens(id=symbol.id, range=place, titles=titles)
            for symbol in symbols
            if (place := buffer.name_range(symbol)) and (titles := _titles(symbol, values[symbol.key], asked.parts))
        ]
    )


@operation(needs=["symbols"], uses=["graph", "history", "signals"], render=None, is_tool=False)
def risk_marks(context: Context, asked: BufferParameters) -> RiskMarks:
    """The risk overlay's medium and high functions, where they stand in the buffer."""
    if not (buffer := open_buffer(context, asked)):
        return RiskMarks()
    levels = _levels(context, buffer.symbols)
    risky = [symbol for symbol in buffer.symbols if levels.get(symbol.key) in RISK_SIGNS]
    return RiskMarks(
        marks=[
            RiskMark(range=place, sign=RISK_SIGNS[risk.level], **risk.model_dump(include=set(RiskMark.model_fields)))
            for symbol, risk in zip(risky, assess_symbols(context, risky), strict=True)
            if (place := buffer.name_range(symbol))
        ]
    )
