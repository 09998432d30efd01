"""Choosing among overloads, as far as the types of the arguments are known. What cannot be ruled out stays."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from codedossier.ir.links import TRAILING, Flag, Op, Parameter, Term
from codedossier.ir.rules import Flow, Linker, entities
from codedossier.ir.values import Entity, Instance, Reference, TypeVariable, Value, Values
from codedossier.languages.shared.conversions import Conversions, Fit, argument_fit, name_of


@dataclass(frozen=True)
class _Application:
    """A function, with the type that takes each argument and how well it does."""

    function: Reference
    taken: list[Values]
    fits: list[Fit]
    # What settles a tie, lowest first: a rest parameter, then the number of defaults.
    cost: tuple[bool, int]


def erasure(linker: Linker, function: Reference) -> tuple[tuple[str, str], ...]:
    """Equal for a method and its overrides."""
    parameters = zip(function.entity.declaration.parameters, linker.parameter_types(function), strict=True)
    return tuple((each.name if each.takes == "keyword" else each.takes, name_of(types)) for each, types in parameters)


def assign(parameters: tuple[Parameter, ...], arguments: list[Term]) -> list[int] | None:
    """The position of the parameter that takes each argument. None if their number or keywords do not fit."""
    free = list(range(len(parameters)))
    taken: list[int] = []
    for argument in arguments:
        if argument.op != Op.KEYWORD:
            is_continued = bool(taken) and parameters[taken[-1]].takes == "rest"
            able = taken[-1:] if is_continued else [each for each in free if parameters[each].takes != "keyword"]
        elif argument.name == TRAILING:
            able = [each for each in free if not parameters[each].optional] or free[-1:]
        else:
            able = [each for each in free if parameters[each].name == argument.name]
        if not able:
            return None
        taken.append(able[0])
        free = [each for each in free if each != able[0]]
    return taken if all(parameters[each].optional for each in free) else None


def not_overridden(
    linker: Linker, candidates: list[Reference], erase: Callable[[Linker, Reference], Hashable] = erasure
) -> list[Reference]:
    """`candidates` are in the order of the receiver's MRO."""
    owners: dict[Hashable, str] = {}
    return [each for each in candidates if owners.setdefault(erase(linker, each), name := _owner(each.entity)) == name]


def _owner(member: Entity) -> str:
    """The same for all parts of a class. One `Builder` may extend another."""
    owner = member.parent
    outer = _owner(owner) if owner.declaration.form == owner.parent.declaration.form == "class" else ""
    return f"{outer}.{owner.declaration.name}"


def without_hidden_getters(found: Values) -> Values:
    """Functions add up along a MRO, but a property hides those that it overrides."""
    if len(found) < 2 or not any(entity.has(Flag.GETTER) for entity in entities(found[:1])):
        return found
    first, *others = (entity.parent.declaration.name for entity in entities(found))
    return () if first in others else found[:1]


def choose(
    flow: Flow, candidates: list[Reference], arguments: tuple[int, ...], conversions: Conversions
) -> list[Reference]:
    """An extension is considered only if no method of the type itself takes the arguments."""
    own = [each for each in candidates if not each.entity.has(Flag.FALLBACK)]
    if own and len(own) < len(candidates):
        extensions = [each for each in candidates if each not in own]
        return best(flow, own, arguments, conversions, is_last=False) or choose(
            flow, extensions, arguments, conversions
        )
    return best(flow, candidates, arguments, conversions, is_last=True)


def best(
    flow: Flow, candidates: list[Reference], arguments: tuple[int, ...], conversions: Conversions, is_last: bool
) -> list[Reference]:
    """Unless they are the last that the call may run, those are ruled out whose types do not fit."""
    terms = [flow.unit.links.terms[argument] for argument in arguments]
    if any(term.op == Op.SPREAD for term in terms):
        return candidates
    assigned = [(each, assign(each.entity.declaration.parameters, terms)) for each in candidates]
    fitting = [(each, positions) for each, positions in assigned if positions is not None]
    if len(fitting) < 2 and is_last:
        return [each for each, _ in fitting]
    ranking = _Ranking(flow.linker, conversions, [flow.value(argument) for argument in arguments])
    applications = [ranking.apply(each, positions) for each, positions in fitting]
    left = [each for each in applications if Fit.NONE not in each.fits]
    if not left and is_last:
        # A conversion is at work that is not known here.
        left = applications
    return [each.function for each in left if not any(ranking.beats(other, each) for other in left)]


def _is_own(values: Values) -> bool:
    return any(entity.unit.path for entity in entities(values))


@dataclass(frozen=True)
class _Ranking:
    linker: Linker
    conversions: Conversions
    given: list[Values]

    def apply(self, function: Reference, positions: list[int]) -> _Application:
        parameters, types = function.entity.declaration.parameters, self.linker.parameter_types(function)
        taken = [types[position] for position in positions]
        fits = [self._fit(*pair) for pair in zip(self.given, taken, strict=True)]
        is_variadic = any(each.takes == "rest" for each in parameters)
        if self.conversions.array and is_variadic and len(positions) == len(parameters):
            last = self.given[-1]
            if name_of(last) == self.conversions.array and isinstance(last[0], Instance) and last[0].arguments:
                fits[-1], is_variadic = self._fit(last[0].arguments[0], taken[-1]), False
                fits[-1] = Fit.PERHAPS if fits[-1] is Fit.SUBTYPE else fits[-1]
            elif not name_of(last) and not any(isinstance(each, TypeVariable) for each in last):
                # It may be the whole array.
                fits[-1], taken[-1] = Fit.UNKNOWN, ()
        return _Application(function, taken, fits, (is_variadic, len(parameters) - len(set(positions))))

    def beats(self, winner: _Application, loser: _Application) -> bool:
        """Whether it is surely better for some argument, and for the others takes the same type."""
        is_better = False
        for ours, theirs, fit, rival in zip(winner.taken, loser.taken, winner.fits, loser.fits, strict=True):
            if fit == rival and (ours == theirs or fit <= Fit.GENERIC):
                continue
            is_narrower = fit is rival is Fit.SUBTYPE and self._fit(ours, theirs) is Fit.SUBTYPE
            # A library's type is no subtype of the workspace's, so it would not win even if it did fit.
            is_narrower |= (fit, rival) == (Fit.SUBTYPE, Fit.PERHAPS) and _is_own(ours) and not _is_own(theirs)
            if not (is_narrower or (fit <= Fit.GENERIC and fit < rival < Fit.UNKNOWN)):
                return False
            is_better = True
        return is_better or winner.cost < loser.cost

    def _differ_in_arguments(self, given: Value, taken: Value) -> bool:
        """In both directions, since the variance is not known."""
        return (
            isinstance(given, Instance)
            and isinstance(taken, Instance)
            and any(
                self._fit(ours, theirs) is self._fit(theirs, ours) is Fit.NONE
                for ours, theirs in zip(given.arguments, taken.arguments, strict=False)
            )
        )

    def _fit(self, given: Values, taken: Values) -> Fit:
        ours, theirs = name_of(given), name_of(taken)
        if taken and all(isinstance(each, TypeVariable) and not each.bound for each in taken):
            return Fit.GENERIC
        if ours and ours == theirs:
            return Fit.NONE if self._differ_in_arguments(given[0], taken[0]) else Fit.EXACT
        if theirs and theirs == self.conversions.top:
            return Fit.SUBTYPE
        if len(given) != 1 or not theirs:
            return Fit.UNKNOWN
        if isinstance(given[0], TypeVariable):
            fit = self._fit(given[0].bound, taken)
            return Fit.PERHAPS if fit is Fit.UNKNOWN else fit
        is_function = isinstance(given[0], Reference)
        if not (ours or is_function):
            return Fit.UNKNOWN
        fit = argument_fit(self.linker, self.conversions, given[0], taken[0])
        return Fit.PERHAPS if fit is Fit.NONE and self.conversions.by_constructor and not is_function else fit
