"""What runs for an event, a job or a message. The tables have the calls that send one, by the same keys."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.php.classes import (
    classes_in,
    classes_named,
    has_base,
    listed,
    listed_texts,
    methods_named,
    own_methods,
    own_values,
    pairs,
)
from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.places import line_of, sites_by_symbol
from codedossier.frameworks.selectors import id_of, name_of
from codedossier.ir.links import Flag, Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import Offer
from codedossier.languages.php.names import CALLED

_ATTRIBUTES = ("AsMessageHandler", "AsEventListener")

# A framework, the keys of what is sent, and the methods that run.
Listening = tuple[str, Sequence[str], tuple[int, ...]]


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer]:
    for owner in classes_in(unit):
        for framework, keys, targets in _listening(linker, owner):
            line = line_of(None, sites_by_symbol(sites).get(owner.declaration.symbol, ()))
            for key in keys if targets else ():
                yield Offer(framework=framework, line=line, source=owner.key, channel="event", key=key, targets=targets)
    for site in (each for each in sites if each.use == "call" and each.name == "listen"):
        callee, *given = Expression(unit, site.term).parts
        if len(given) == 2 and callee.term.op == Op.MEMBER and name_of(callee.parts[0]) == "Event":
            source = unit.key_of(site.source)
            targets = _listeners(linker, given[1]) or (source,)
            for key in _keys(linker, given[0]):
                yield Offer(
                    framework="laravel", line=site.line, source=source, channel="event", key=key, targets=targets
                )


def _keys(linker: Linker, event: Expression) -> Sequence[str]:
    return [*map(id_of, classes_named(linker, event))] or texts(linker, event) or [name_of(event)]


def _listeners(linker: Linker, listener: Expression) -> tuple[int, ...]:
    """A class, or a class and the name of a method."""
    classes = [found for each in listed(linker, [listener]) for found in classes_named(linker, each)]
    names = listed_texts(linker, [listener]) or ["handle", "__invoke"]
    return next(filter(None, (methods_named(linker, classes, name) for name in names)), ())


def _is_marked(entity: Entity) -> bool:
    return any(name_of(Expression(entity.unit, each)) in _ATTRIBUTES for each in entity.declaration.decorators)


def _listening(linker: Linker, owner: Entity) -> Iterator[Listening]:
    if "/Jobs/" in owner.unit.path or has_base(owner, "ShouldQueue", "Dispatchable", "Queueable"):
        yield "laravel", [id_of(owner)], methods_named(linker, [owner], "handle")
    for event, listeners in (pair for each in own_values(owner, "listen") for pair in pairs(each)):
        for listener in listed(linker, [listeners]):
            yield "laravel", _keys(linker, event), _listeners(linker, listener)
    for event, methods in (pair for each in own_values(owner, "getSubscribedEvents" + CALLED) for pair in pairs(each)):
        for name in listed_texts(linker, listed(linker, [methods])):
            yield "symfony", _keys(linker, event), methods_named(linker, [owner], name)
    for method in own_methods(owner):
        name, parameters = method.declaration.name, method.declaration.parameters
        is_found = "/Listeners/" in owner.unit.path and name.startswith(("handle", "__invoke"))
        is_marked = _is_marked(method) or (name == "__invoke" and _is_marked(owner))
        if (is_found or is_marked) and parameters and not method.has(Flag.PRIVATE):
            keys = _keys(linker, Expression(owner.unit, parameters[0].type))
            yield "symfony" if is_marked else "laravel", keys, (method.key,)
