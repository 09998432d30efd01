"""How Go finds packages, and which interfaces a type implements."""

import posixpath
import re
from pathlib import Path
from typing import ClassVar

from codedossier.ir.links import Flag, Term
from codedossier.ir.rules import Flow, Linker, Mro, Rules, closest, distinct, entities
from codedossier.ir.values import EXTERNAL, Entity, External, Instance, Reference, Unit, Value, Values
from codedossier.languages.go.expressions import ELEMENT, INTERFACES
from codedossier.languages.go.reader import PACKAGE, package_namespace

_IN_PRELUDE = ("cmp", "iter", "maps", "slices", "sync", "sync/atomic")


class GoRules(Rules):
    family = "go"
    prelude = Path(__file__).parent / "prelude.go"
    implicit_imports = True
    calls_variables = True
    overrides_silently = False
    # Short of generics, it takes a type assertion to get a workspace's type back.
    library_result = EXTERNAL
    formatters: ClassVar = {"fmt.Sprintf": "%"}

    def result_name(self, callee: str) -> str:
        return f"{callee}()"

    def module(self, linker: Linker, unit: Unit, specifier: str) -> Values:
        modules = linker.remember("go modules", lambda: _modules(linker))
        inside = [(name, folder) for name, folder in modules if f"{specifier}/".startswith(f"{name}/")]
        if not inside:
            return (External(specifier),) if specifier in _IN_PRELUDE else EXTERNAL
        name = max((name for name, _ in inside), key=len)
        folder = closest(unit.path, [f"{folder}/" for other, folder in inside if other == name])[0]
        path = (folder + specifier[len(name) + 1 :]).strip("/")
        return (Reference(linker.namespace(self, package_namespace(path))),)

    def lookup_global(self, linker: Linker, module: Entity, name: str) -> Values:
        in_package = linker.own_members(module.unit.entity(PACKAGE), name)
        found = linker.member(Reference(module), name) or in_package
        # A file that is left out of the plain build still sees its own declarations first.
        own = (module.unit.entity(PACKAGE).declaration.members or {}).get(name)
        if own and module.unit.entity(own[0]) not in entities(found):
            return (Reference(module.unit.entity(own[0])),)
        return found or linker.own_members(linker.prelude(self), name) or (() if name == "any" else EXTERNAL)

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, External) and receiver.name in _IN_PRELUDE:
            return linker.own_members(linker.prelude(self), name) or EXTERNAL
        return linker.member(receiver, name)

    def linearize(self, own: Instance, bases: list[Mro]) -> Mro:
        """What is embedded less deeply wins."""
        return tuple(distinct([own, *(base[0] for base in bases), *(each for base in bases for each in base[1:])]))

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        return candidates

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        """The methods of that name in the interfaces that the type satisfies."""
        if method.has(Flag.ABSTRACT):
            return []
        listed = linker.declared_in(linker.namespace(self, INTERFACES), name)
        return [each for each in listed if self._satisfies(linker, owner, each.parent)]

    def implemented(self, linker: Linker, entity: Entity) -> list[Entity]:
        """Found through the methods that are declared beside the type."""
        unit, namespace = entity.unit, entity.declaration.namespace
        if not namespace or not entity.has_symbol or entity.has(Flag.ABSTRACT):
            return []
        return [
            method.parent
            for part in unit.links.declarations
            if part.namespace == namespace
            for name, members in (part.members or {}).items()
            if part.symbol != entity.declaration.symbol
            for method in self.overridden(linker, entity, name, unit.entity(members[0]))
        ]

    def _satisfies(self, linker: Linker, owner: Entity, interface: Entity) -> bool:
        def check() -> tuple[bool]:
            for part in entities(linker.mro(interface)):
                for name in linker.member_names(part):
                    wanted = [_shape(linker, each) for each in entities(linker.own_members(part, name))]
                    found = linker.member(Instance(owner), name)
                    if not any(_shape(linker, each) in wanted for each in entities(found)):
                        return (False,)
            return (True,)

        return linker.remember((owner, "satisfies", interface), check) == (True,)

    def special(self, flow: Flow, term: Term) -> Values:
        first = flow.referents(term.parts[0])
        if term.name == "key":
            # In a literal, a name before a colon is a struct's field or a map's key.
            return first if entities(first) else ()
        if any(entity.declaration.form in ("function", "class") for entity in entities(first)) and isinstance(
            first[0], Reference
        ):
            return flow.referents(term.parts[1])
        return flow.linker.contents(flow.linker.members(self, flow.value(term.parts[0]), ELEMENT))


def _shape(linker: Linker, method: Entity) -> tuple[object, ...]:
    """Of the types that it takes and returns, those that the workspace declares."""
    reference = Reference(method)
    types = (*linker.parameter_types(reference), linker.result(reference))
    return method.declaration.form, *([e.identity for e in entities(values) if e.has_symbol] for values in types)


def _modules(linker: Linker) -> tuple[tuple[str, str], ...]:
    """The name and folder of each."""
    return tuple(
        (found[1], posixpath.dirname(path))
        for path in linker.paths_named("go.mod")
        if (found := re.search(r'(?m)^module\s+"?([^\s"]+)', linker.text(path) or ""))
    )
