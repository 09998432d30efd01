"""Putting types in the place of type variables."""

from collections.abc import Iterable, Mapping

from codedossier.ir.values import (
    Bindings,
    Entity,
    Instance,
    Reference,
    Tuple,
    TypeVariable,
    Value,
    Values,
    union,
)

# `a = (a, a)` doubles a type's size with every line.
_MAX_SIZE = 150


def nested(value: Value) -> Iterable[Values]:
    if isinstance(value, Instance):
        return value.arguments
    if isinstance(value, Reference):
        return [values for _, values in value.bindings]
    if isinstance(value, TypeVariable):
        return [value.bound]
    return value.items if isinstance(value, Tuple) else ()


def bounded(arguments: tuple[Values, ...]) -> tuple[Values, ...]:
    """Unknown, in the place of arguments too large to carry along."""
    waiting, size = list(arguments), 0
    for values in waiting:
        if (size := size + len(values)) >= _MAX_SIZE:
            return ((),) * len(arguments)
        for value in values:
            waiting += nested(value)
    return arguments


def type_parameter_names(entity: Entity) -> list[str]:
    terms = entity.unit.links.terms
    return [terms[term].name for term in entity.declaration.type_parameters]


def bind(entity: Entity, arguments: tuple[Values, ...]) -> Bindings:
    """A type parameter without an argument is bound to nothing, and so stands for its own bound."""
    if not entity.declaration.type_parameters:
        return ()
    names = type_parameter_names(entity)
    return tuple(zip(names, arguments + ((),) * len(names), strict=False))


def substitute(values: Values, bindings: Mapping[str, Values]) -> Values:
    if not (values and bindings):
        return values
    if len(values) == 1:
        return _substitute(values[0], bindings)
    return union([_substitute(value, bindings) for value in values])


def _substitute(value: Value, bindings: Mapping[str, Values]) -> Values:
    if isinstance(value, TypeVariable) and value.name in bindings:
        return bindings[value.name] or substitute(value.bound, bindings)
    if isinstance(value, Instance) and value.arguments:
        arguments = bounded(tuple([substitute(argument, bindings) for argument in value.arguments]))
        return (Instance(value.entity, arguments, value.doubt),)
    if isinstance(value, Tuple):
        return (Tuple(bounded(tuple([substitute(item, bindings) for item in value.items]))),)
    if isinstance(value, Reference) and value.entity.declaration.form == "function":
        # Its own types are evaluated only when it is called, so it takes the bindings along.
        carried = {**bindings, **{name: substitute(bound, bindings) for name, bound in value.bindings}}
        return (
            Reference(value.entity, tuple(zip(carried, bounded(tuple(carried.values())), strict=True)), value.doubt),
        )
    return (value,)


def is_generic(values: Values) -> bool:
    return any(
        isinstance(value, TypeVariable)
        or (isinstance(value, Reference) and value.entity.declaration.form == "function")
        or any(map(is_generic, nested(value)))
        for value in values
    )
