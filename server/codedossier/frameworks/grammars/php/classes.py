"""What the grammars for PHP ask of classes and of chains of calls."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codedossier.frameworks.literals import items, texts
from codedossier.frameworks.origins import Expression, declarations
from codedossier.frameworks.selectors import name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Instance, Unit
from codedossier.languages.php.names import CALLED


class Step(NamedTuple):
    """One call in a chain."""

    name: str
    call: Expression
    site: Site

    @property
    def arguments(self) -> list[Expression]:
        return [each.parts[0] if each.term.op == Op.KEYWORD else each for each in self.call.parts[1:]]


def chains(unit: Unit, sites: Sequence[Site]) -> Iterator[list[Step]]:
    """Each whole chain of methods, from its first call to its last."""
    calls = {site.term: site for site in sites if site.use == "call"}
    receivers = {term: Expression(unit, term).receiver for term in calls}
    inner = {each.position for each in receivers.values() if each}
    for last in (term for term in calls if term not in inner and receivers[term]):
        steps, position = list[Step](), last
        while receiver := receivers.get(position):
            steps.append(Step(calls[position].name, Expression(unit, position), calls[position]))
            position = receiver.position
        yield steps[::-1]


def listed(linker: Linker, values: Sequence[Expression]) -> list[Expression]:
    """With each list replaced by its items."""
    return [item for each in values for item in items(linker, each) or ([each] if each.term.op != Op.UNKNOWN else [])]


def listed_texts(linker: Linker, values: Sequence[Expression]) -> list[str]:
    return [text for each in listed(linker, values) for text in texts(linker, each)]


def classes_in(unit: Unit) -> list[Entity]:
    found = (unit.entity(position) for position, each in enumerate(unit.links.declarations) if each.form == "class")
    return [each for each in found if each.has_symbol]


def classes_named(linker: Linker, value: Expression) -> list[Entity]:
    return [each for each in declarations(linker, value) if each.declaration.form == "class" and each.has_symbol]


def own_methods(owner: Entity) -> list[Entity]:
    members = (key for key in owner.declaration.members or () if key.endswith(CALLED))
    found = (owner.unit.entity(each) for key in members for each in (owner.declaration.members or {})[key])
    return [each for each in found if each.has_symbol]


def methods_named(linker: Linker, owners: Sequence[Entity], name: str) -> tuple[int, ...]:
    """The keys of the methods that run, which may be inherited."""
    found = (rules_of(each.unit).member(linker, Instance(each), name + CALLED) for each in owners)
    return tuple(dict.fromkeys(each.key for values in found for each in entities(values) if each.has_symbol))


def own_values(owner: Entity, *keys: str) -> list[Expression]:
    """What its own properties hold, or its own methods return."""
    members = (each for key in keys for each in (owner.declaration.members or {}).get(key, ()))
    return [Expression(owner.unit, owner.unit.entity(each).declaration.value) for each in members]


def pairs(mapping: Expression) -> list[tuple[Expression, Expression]]:
    """The keys and values of an array that is written out. A key may be a class."""
    while mapping.term.op in (Op.HOLDS, Op.KEYWORD):
        mapping = mapping.parts[-1]
    parts = mapping.parts[1:] if mapping.term.op == Op.ENTRIES else []
    return list(zip(parts[::2], parts[1::2], strict=True))


def has_base(owner: Entity, *names: str) -> bool:
    """By the last name of what it extends, implements or uses itself."""
    return any(name_of(Expression(owner.unit, base)) in names for base in owner.declaration.bases)
