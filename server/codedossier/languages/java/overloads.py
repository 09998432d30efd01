"""Choosing among Java's overloads, as far as the types of the arguments are known.

The shared `overloading` ranks each argument's fit. Java instead tries the whole call in three phases, so that one boxed
argument loses to any number of widened ones, and code that compiles has no other conversions.
"""

from enum import IntEnum

from codedossier.ir.links import Flag, Op
from codedossier.ir.rules import Flow, Linker, accepts
from codedossier.ir.values import External, Instance, Reference, TypeVariable, Value, Values
from codedossier.languages.java.expressions import ARRAY
from codedossier.languages.language import words
from codedossier.languages.shared.conversions import Conversions, Fit, argument_fit, is_variadic
from codedossier.languages.shared.overloading import not_overridden

NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")
BOXES = {"int": "Integer", "char": "Character"} | {
    name: name.capitalize() for name in ("byte", "short", "long", "float", "double", "boolean")
}
UNBOXED = {box: name for name, box in BOXES.items()}
_MARKERS = words("Serializable Cloneable Comparable")
# Each primitive, with itself and those that it widens to.
_WIDER = {name: frozenset({name, *set(NUMBERS[rank:]) - {"char"}}) for rank, name in enumerate(NUMBERS)}
_WIDER["boolean"] = frozenset({"boolean"})


class Phase(IntEnum):
    """Java tries conversions in this order."""

    SUBTYPE = 0
    BOXED = 1
    SPREAD = 2
    NONE = 3


def name_of(value: Value) -> str:
    """Empty where it is not known."""
    if isinstance(value, TypeVariable):
        return name_of(value.bound[0]) if value.bound else "Object"
    if isinstance(value, External):
        return value.name.rpartition(".")[2].strip("?")
    return value.entity.declaration.name or "<anonymous>" if isinstance(value, Instance) else ""


_CONVERSIONS = Conversions(
    top="Object",
    closed=_WIDER,
    boxed={box: _WIDER[name] for name, box in BOXES.items()}
    | {
        name: _MARKERS | {box, "Object"} | (set() if name in ("char", "boolean") else {"Number"})
        for name, box in BOXES.items()
    },
    final=words("String Class StringBuilder Optional Charset Duration Instant Locale URI URL") | {ARRAY, *UNBOXED},
    markers=_MARKERS,
    has_functional_interfaces=True,
    type_name=lambda values: name_of(values[0]),
)


def erasure(linker: Linker, method: Reference) -> tuple[str, ...]:
    return tuple(_erased(types) for types in linker.parameter_types(method))


def _erased(types: Values) -> str:
    if not types:
        return "Object"
    is_array = isinstance(types[0], Instance) and name_of(types[0]) == ARRAY and types[0].arguments
    return f"{_erased(types[0].arguments[0])}[]" if is_array and isinstance(types[0], Instance) else name_of(types[0])


def choose(flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
    linker, unit = flow.linker, flow.unit
    fitting = [each for each in candidates if accepts(unit, each.entity.declaration.parameters, arguments)]
    fitting = [each for each in fitting if each.entity.unit is unit or not each.entity.has(Flag.PRIVATE)] or fitting
    if len(fitting) < 2 and not (arguments and _may_be_inherited(linker, fitting)):
        return fitting
    if any(unit.links.terms[argument].op == Op.SPREAD for argument in arguments):
        return not_overridden(linker, fitting, erasure)
    given = [flow.value(argument) for argument in arguments]
    return list(linker.remember(("overloads", *fitting, *given), lambda: tuple(_best(linker, fitting, given))))


def _best(linker: Linker, candidates: list[Reference], given: list[Values]) -> list[Reference]:
    candidates = not_overridden(linker, candidates, erasure)
    is_open = _may_be_inherited(linker, candidates)
    if len(candidates) == 1 and not is_open:
        return candidates
    fits = [(candidate, *_fit_all(linker, given, candidate)) for candidate in candidates]
    # A candidate that surely fits rules out those that need a later kind of conversion.
    limit = min((fit for _, fit, is_sure in fits if is_sure), default=Phase.SPREAD)
    left = [(candidate, fit) for candidate, fit, _ in fits if fit <= min(limit, Phase.SPREAD)]
    return [
        candidate
        for candidate, fit in left
        if not any(_beats(linker, given, other, candidate) for other, its in left if other != candidate and its <= fit)
    ] or ([] if is_open else candidates)


def _may_be_inherited(linker: Linker, candidates: list[Reference]) -> bool:
    """Whether a library's class may have another overload."""
    ancestors = [each for candidate in candidates[:1] for each in linker.mro(candidate.entity.parent)[:-1]]
    is_constructor = any(each.entity.declaration.name == each.entity.parent.declaration.name for each in candidates)
    return not is_constructor and any(isinstance(each, External) or not each.entity.unit.path for each in ancestors)


def _taken(linker: Linker, method: Reference, count: int) -> list[Values]:
    types = list(linker.parameter_types(method))
    return (types + types[-1:] * count)[:count]


def _fit_all(linker: Linker, given: list[Values], method: Reference) -> tuple[Phase, bool]:
    """The worst fit among the arguments, and whether it is certain."""
    is_spread = is_variadic(method)
    if is_spread and len(given) == len(method.entity.declaration.parameters):
        last = given[-1][0] if given[-1] else None
        if isinstance(last, Instance) and name_of(last) == ARRAY and last.arguments:
            given, is_spread = [*given[:-1], last.arguments[0]], False
    fits = [_fit(linker, *pair) for pair in zip(given, _taken(linker, method, len(given)), strict=True)]
    worst = max((fit for fit, _ in fits), default=Phase.SUBTYPE)
    return max(worst, Phase.SPREAD) if is_spread else worst, all(is_sure for _, is_sure in fits)


def _beats(linker: Linker, given: list[Values], winner: Reference, loser: Reference) -> bool:
    """If both fit, code that compiles runs the loser only if that is more specific in every parameter."""
    count = max(len(given), 1)
    triples = zip(given or [()], _taken(linker, winner, count), _taken(linker, loser, count), strict=False)
    differing = [(argument, ours, theirs) for argument, ours, theirs in triples if _erased(ours) != _erased(theirs)]
    if not differing:
        return is_variadic(loser) and not is_variadic(winner)
    if given and not all(_fit(linker, argument, ours)[1] for argument, ours, _ in differing):
        return False
    return any(
        (argument and _erased(argument) == _erased(ours))
        or _fit(linker, ours, theirs) == (Phase.SUBTYPE, True)
        or _fit(linker, theirs, ours)[0] != Phase.SUBTYPE
        for argument, ours, theirs in differing
    )


def _fit(linker: Linker, given: Values, taken: Values) -> tuple[Phase, bool]:
    if not taken:
        return (Phase.BOXED if given and name_of(given[0]) in BOXES else Phase.SUBTYPE), True
    if not given:
        return Phase.SUBTYPE, name_of(taken[0]) == "Object"
    fits = [_fit_one(linker, value, taken[0]) for value in given]
    return max(fit for fit, _ in fits), all(is_sure for _, is_sure in fits)


def _fit_one(linker: Linker, given: Value, taken: Value) -> tuple[Phase, bool]:
    ours, theirs = name_of(given), name_of(taken)
    if ours == "null":
        return Phase.NONE if theirs in BOXES else Phase.SUBTYPE, True
    if ours == theirs == ARRAY and isinstance(given, Instance) and isinstance(taken, Instance):
        return _fit_array(linker, given, taken)
    fit = argument_fit(linker, _CONVERSIONS, given, taken)
    phase = Phase.NONE if fit is Fit.NONE else Phase.BOXED if fit is Fit.BOXED else Phase.SUBTYPE
    return phase, fit not in (Fit.PERHAPS, Fit.UNKNOWN)


def _fit_array(linker: Linker, given: Instance, taken: Instance) -> tuple[Phase, bool]:
    ours, theirs = (each.arguments[0] if each.arguments else () for each in (given, taken))
    if any(name_of(value) in BOXES for value in ours + theirs):
        return Phase.SUBTYPE if _erased(ours) == _erased(theirs) else Phase.NONE, True
    return _fit(linker, ours, theirs)
