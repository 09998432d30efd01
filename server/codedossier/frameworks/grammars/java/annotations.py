"""What the grammars of Java's frameworks share: annotations by their qualified names, and where they are written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.frameworks.places import Place, site_place, sites_by_symbol
from codedossier.frameworks.selectors import Match, name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Instance, Reference, Unit, Values, concrete
from codedossier.ir.wiring import Tie


@dataclass
class JavaFile:
    linker: Linker
    unit: Unit
    sites: Sequence[Site]
    framework: str

    def declared(self, *forms: str) -> list[Entity]:
        found = (self.unit.entity(at) for at, each in enumerate(self.unit.links.declarations) if each.form in forms)
        return [each for each in found if each.has_symbol]

    def calls(self, names: re.Pattern[str], *members: str) -> Iterator[Match]:
        """Those of these members whose qualified name fits."""
        for site in (each for each in self.sites if each.name in members and each.use in ("call", "operator")):
            call = Expression(self.unit, site.term)
            if name := qualified(self.linker, call.parts[0], names):
                yield Match(self.linker, call, name, site.line, self.at_site(site)["source"])

    def at_site(self, site: Site) -> Place:
        return site_place(self.framework, self.unit, site)

    def at_call(self, call: Match) -> Place:
        return Place(framework=self.framework, line=call.line, source=call.source)

    def at(self, entity: Entity, annotation: Match | None = None) -> Place:
        """At the annotation if it is written there, else at the first name in the declaration."""
        own = self._by_symbol.get(entity.declaration.symbol, [])
        written = (site.line for site in own if annotation and site.name == name_of(annotation.call))
        line = min(written, default=0) or min((site.line for site in own), default=0)
        if not line and entity.parent.has_symbol:
            line = self.at(entity.parent)["line"]
        return Place(framework=self.framework, line=line or 1, source=entity.key)

    @cached_property
    def _by_symbol(self) -> dict[int, list[Site]]:
        return sites_by_symbol(self.sites)


def qualified(linker: Linker, expression: Expression, names: re.Pattern[str]) -> str:
    return next((each.name for each in origins(linker, expression) if names.fullmatch(each.name)), "")


def annotation(linker: Linker, entity: Entity, names: re.Pattern[str]) -> Match | None:
    """Also one that an annotation of the workspace's carries. Selectors read it, and `JavaFile.at` places it."""
    written = decorators(linker, entity)
    own = (kind for each in written for kind in declarations(linker, each.parts[0]))
    return among(linker, written, names) or among(linker, [x for kind in own for x in decorators(linker, kind)], names)


def among(linker: Linker, written: Sequence[Expression], names: re.Pattern[str]) -> Match | None:
    found = ((each, qualified(linker, each.parts[0], names)) for each in written)
    return next((Match(linker, each, name, 0, 0) for each, name in found if name), None)


def nearest(linker: Linker, lineage: Sequence[Entity], names: re.Pattern[str]) -> Match | None:
    return next(filter(None, (annotation(linker, each, names) for each in lineage)), None)


def ancestors(linker: Linker, owner: Entity) -> list[Entity]:
    """Itself first, and only the workspace's."""
    return [each for each in entities(linker.mro(owner)) if each.unit.path]


def descends(linker: Linker, owner: Entity, names: re.Pattern[str]) -> bool:
    bases = (Expression(each.unit, base) for each in ancestors(linker, owner) for base in linker.as_written(each).bases)
    return any(qualified(linker, base, names) for base in bases)


def methods(linker: Linker, owner: Entity) -> Iterator[list[Entity]]:
    """Each that a class has or inherits, followed by those that it overrides."""
    seen: set[Entity] = set()
    for ancestor in ancestors(linker, owner):
        for name in (each for each in linker.member_names(ancestor) if each.endswith("()")):
            for method in (each for each in linker.declared_in(ancestor, name) if each not in seen and each.has_symbol):
                lineage = [method]
                for each in lineage:
                    seen.add(each)
                    overridden = rules_of(owner.unit).overridden(linker, each.parent, name, each)
                    lineage += (other for other in overridden if other not in lineage and other.unit.path)
                yield lineage


def classes_in(values: Values) -> list[Entity]:
    """The workspace's."""
    return [each for each in entities(concrete(values)) if each.unit.path and each.declaration.form == "class"]


def classes_held(linker: Linker, field: Entity) -> list[Entity]:
    """Its own class, or that of its items."""
    held = concrete(linker.contents((Reference(field),)))
    return classes_in(
        held + tuple(item for each in held if isinstance(each, Instance) for item in sum(each.arguments, ()))
    )


def field_tie(at: Place, field: Entity, basis: str) -> Tie:
    name = f"{field.parent.declaration.name}.{field.declaration.name}"
    return Tie(**at, channel="query", name=name, targets=(field.key,), basis=basis)


def classes_of(linker: Linker, expression: Expression) -> list[Entity]:
    """Those that it is an instance of, or that it names as `Order.class` does."""
    if _is_class_literal(expression):
        expression = expression.parts[1]
    return classes_in(linker.evaluate(expression.unit, expression.position))


def _is_class_literal(expression: Expression) -> bool:
    parts = expression.parts
    return len(parts) == 2 and parts[0].term.op == Op.BUILTIN and parts[0].term.name in ("Class", "KClass")


def full_name(entity: Entity) -> str:
    module = entity.unit.module
    if entity is module:
        # A file's first wildcard import is its own package.
        return entity.unit.links.terms[module.declaration.bases[0]].name
    return f"{full_name(entity.parent)}.{entity.declaration.name}".lstrip(".")
