"""How well an argument fits a parameter. `overloading` and Java's `overloads` each choose by it in their own way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from codedossier.ir.links import Flag
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import OPAQUE, External, Instance, Reference, TypeVariable, Value, Values
from codedossier.languages.shared.namespaces import last_name


def name_of(values: Values) -> str:
    """Empty where it is not known, or is a type variable."""
    if len(values) != 1 or values[0] == OPAQUE:
        return ""
    if isinstance(values[0], External):
        return last_name(values[0].name)
    return values[0].entity.declaration.name if isinstance(values[0], Instance) else ""


@dataclass(frozen=True, kw_only=True)
class Conversions:
    """What a language lets stand in for a parameter's type, beside its subtypes."""

    # The type that takes anything.
    top: str = ""
    # The prelude's class for an array, which may be passed in the place of a rest parameter.
    array: str = ""
    # Built-in types without subtypes, each with all the types that it converts to.
    closed: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # What each type converts to by boxing or unboxing.
    boxed: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # Other types without subtypes.
    final: frozenset[str] = frozenset()
    # Interfaces that any type may have, since the prelude does not say which do.
    markers: frozenset[str] = frozenset()
    # A function's type is an interface, which a class may implement too. A method reference fits any of them.
    has_functional_interfaces: bool = False
    # Any class may convert from any type, so only an exact match says something.
    by_constructor: bool = False
    # A library's type may be given one of the workspace's interfaces.
    by_extension: bool = False
    # The name by which types are compared.
    type_name: Callable[[Values], str] = name_of


class Fit(IntEnum):
    EXACT = 0
    GENERIC = 1
    SUBTYPE = 2
    BOXED = 3
    # The argument's type is known and is not the parameter's, but may convert to it.
    PERHAPS = 4
    UNKNOWN = 5
    NONE = 6


def is_variadic(function: Reference) -> bool:
    return any(parameter.takes == "rest" for parameter in function.entity.declaration.parameters)


def argument_fit(linker: Linker, conversions: Conversions, given: Value, taken: Value) -> Fit:
    if isinstance(given, Reference):
        return _function_fit(linker, conversions, given, taken)
    ours, theirs = conversions.type_name((given,)), conversions.type_name((taken,))
    if ours == theirs:
        return Fit.EXACT
    if theirs in conversions.boxed.get(ours, ()):
        return Fit.BOXED
    if theirs and theirs == conversions.top:
        return Fit.SUBTYPE
    is_interface = any(entity.has(Flag.ABSTRACT) for entity in entities([taken]))
    if ours == "null" or (conversions.by_extension and is_interface and not _is_in_workspace(given)):
        return Fit.PERHAPS
    if ours in conversions.closed:
        return Fit.SUBTYPE if theirs in conversions.closed[ours] else Fit.NONE
    return _ancestry_fit(linker, conversions, given, taken)


def _is_in_workspace(value: Value) -> bool:
    return any(entity.unit.path for entity in entities([value]))


def _parameter_counts(linker: Linker, function_type: Value) -> list[int]:
    """Of each function that may stand for it."""
    if not isinstance(function_type, Instance):
        return []
    signatures = entities(rules_of(function_type.entity.unit).signature(linker, function_type))
    return [len(each.declaration.parameters) for each in signatures]


def _ancestry_fit(linker: Linker, conversions: Conversions, given: Value, taken: Value) -> Fit:
    """A library's class has ancestors that are not known, but none of them is the workspace's or a final class."""
    ours, theirs = conversions.type_name((given,)), conversions.type_name((taken,))
    while isinstance(given, TypeVariable) and given.bound:
        given = given.bound[0]
    ancestors = linker.mro(given.entity) if isinstance(given, Instance) else (given,)
    if any(conversions.type_name((each,)) == theirs for each in ancestors):
        return Fit.SUBTYPE
    if not conversions.has_functional_interfaces and _parameter_counts(linker, taken):
        return Fit.NONE
    is_open = theirs in conversions.markers or any(isinstance(each, External) for each in ancestors)
    is_ruled_out = _is_in_workspace(taken) or (ours and (theirs in conversions.closed or theirs in conversions.final))
    may_be_anything = OPAQUE in ancestors or given == External("", True)
    return Fit.PERHAPS if may_be_anything or (is_open and not is_ruled_out) else Fit.NONE


def _function_fit(linker: Linker, conversions: Conversions, function: Reference, taken: Value) -> Fit:
    if isinstance(taken, External):
        return Fit.NONE if conversions.type_name((taken,)) in conversions.closed else Fit.UNKNOWN
    counts = _parameter_counts(linker, taken)
    fits_any = conversions.has_functional_interfaces and is_variadic(function)
    return Fit.UNKNOWN if len(function.entity.declaration.parameters) in counts or (counts and fits_any) else Fit.NONE
