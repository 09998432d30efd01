"""How Java finds names and members."""

import re
from pathlib import Path
from typing import ClassVar

from codedossier.ir.links import Flag, Term
from codedossier.ir.rules import Flow, Linker, Rules, closest, entities
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
    Entity,
    External,
    Instance,
    Reference,
    TypeVariable,
    Unit,
    Value,
    Values,
)
from codedossier.languages.java import overloads
from codedossier.languages.java.expressions import CONSTRUCTOR, RETURNED, TYPE
from codedossier.languages.java.reader import package_namespace


class JavaRules(Rules):
    family = "java"
    prelude = Path(__file__).parent / "prelude.java"
    root_class = "Object"
    constructor = CONSTRUCTOR
    implicit_receiver = True
    overloads = True
    implicit_imports = True
    overrides_silently = False
    library_result = (OPAQUE,)
    formatters: ClassVar = {"String.format": "%", ".formatted": "%"}

    def member_name(self, outer: str, member: str) -> str:
        return super().member_name(outer, member.removesuffix(TYPE))

    def spellings(self, name: str) -> list[str]:
        """Templates and mappers name an accessor by its property."""
        found = re.fullmatch(r"(?:get|set|is)([A-Z])(\w*)", name)
        return [found[1].lower() + found[2]] if found else []

    def is_visible(self, member: Entity, user: Unit, is_on_self: bool) -> bool:
        """What has no modifier is its package's own, except in an interface."""
        is_public = member.has(Flag.EXPORTED | Flag.READER | Flag.WRITER) or member.parent.has(Flag.ABSTRACT)
        is_in_reach = is_public or _package(member.unit) == _package(user)
        return is_in_reach and super().is_visible(member, user, is_on_self)

    def lookup_global(self, linker: Linker, module: Entity, name: str) -> Values:
        """The file's own package is the first of its wildcard imports."""
        if found := linker.own_members(module, name):
            return found
        for position, base in enumerate(module.declaration.bases):
            for outer in linker.evaluate(module.unit, base):
                is_package = isinstance(outer, External) and (outer.name or not position)
                found = self.in_package(linker, outer, name) if is_package else linker.member(outer, name)
                if paths := closest(module.unit.path, [entity.unit.path for entity in entities(found)]):
                    return tuple(v for v in found if isinstance(v, Reference) and v.entity.unit.path in paths)
        return linker.own_members(linker.prelude(JAVA), name) or (
            External("" if name.endswith("()") else name.removesuffix(TYPE)),
        )

    def in_package(self, linker: Linker, package: Value, name: str) -> Values:
        assert isinstance(package, External)
        if package.name.startswith("java."):
            return linker.own_members(linker.prelude(JAVA), name)
        if package.name.startswith("org.springframework.data."):
            (known,) = entities(linker.own_members(linker.prelude(JAVA), "$SpringData"))
            if found := linker.own_members(known, name):
                return found
        return linker.own_members(linker.namespace(self, package_namespace(package.name)), name)

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if receiver == OPAQUE or isinstance(receiver, TypeVariable):
            return linker.member(self._object(linker), name) or linker.member(receiver, name)
        if isinstance(receiver, External) and receiver.name and name.isidentifier():
            if receiver.name.islower():
                return self.in_package(linker, receiver, name) or (External(f"{receiver.name}.{name}"),)
            # A nested class keeps its name, for overloads to tell it apart. A constant's type is not known.
            return (External(name),) if name[0].isupper() and not name.isupper() else EXTERNAL
        if isinstance(receiver, External) and (known := linker.member(self._object(linker), name)):
            return known
        return linker.member(receiver, name)

    def _object(self, linker: Linker) -> Instance:
        return Instance(entities(linker.own_members(linker.prelude(JAVA), "Object"))[0])

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        # The prelude gives one signature for all overloads of a name.
        return overloads.choose(flow, candidates, arguments) or [c for c in candidates if not c.entity.unit.path][:1]

    def signature(self, linker: Linker, value: Instance) -> Values:
        """The one abstract method of a functional interface."""
        if not value.entity.has(Flag.ABSTRACT):
            return ()
        for interface in entities(linker.mro(value.entity)):
            for name in linker.member_names(interface):
                methods = linker.member(value, name) if name.endswith("()") and name != "equals()" else ()
                if found := [
                    each for each in methods if isinstance(each, Reference) and each.entity.has(Flag.ABSTRACT)
                ]:
                    return (found[0],)
        return ()

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        if method.has(Flag.STATIC | Flag.PRIVATE):
            return []
        own = overloads.erasure(linker, Reference(method))
        found: list[Entity] = []
        hidden: set[Entity] = set()
        for each in linker.member(linker.mro(owner)[0], name):
            if not isinstance(each, Reference) or each.entity.parent is owner or each.entity.parent in hidden:
                continue
            if own in (overloads.erasure(linker, each), overloads.erasure(linker, Reference(each.entity))):
                found.append(each.entity)
                hidden.update(entities(linker.mro(each.entity.parent)))
        return found

    def special(self, flow: Flow, term: Term) -> Values:
        """The type of an arithmetic expression."""
        if term.name == RETURNED:
            return ()
        operands = [values[0] if (values := flow.value(part)) else External() for part in term.parts]
        names = [overloads.UNBOXED.get(name, name) for name in map(overloads.name_of, operands)]
        if "String" in names or "boolean" in names:
            return (operands[names.index("String")],) if "String" in names else (External("boolean"),)
        if all(name in overloads.NUMBERS for name in names):
            return (External(max([*names, "int"], key=overloads.NUMBERS.index)),)
        return EXTERNAL


# Its prelude has the classes of the JDK for every language of the family.
JAVA = JavaRules()


def _package(unit: Unit) -> str:
    return next((each.namespace for each in unit.links.declarations if each.namespace), "")
