"""How the resolver reads Ruby's terms."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from codedossier.ir.links import Flag, Op, Term
from codedossier.ir.rules import Flow, Linker, Rules, entities
from codedossier.ir.values import Entity, Instance, Reference, Tuple, Unit, Value, Values, concrete, union
from codedossier.languages.ruby import guessing, implicit_uses
from codedossier.languages.ruby.ancestry import after, namespace_of
from codedossier.languages.ruby.members import Members
from codedossier.languages.ruby.mocks import matchers_of
from codedossier.languages.ruby.names import (
    BLOCK,
    CLASS_SIDE,
    INCLUDER_SIDE,
    INSTANCE_SIDE,
    TOP,
    loosely,
    signature_key,
)


class RubyRules(Rules):
    family = "ruby"
    prelude = Path(__file__).parent / "prelude.rbs"
    constructor = "initialize"
    call_member = "call"
    implicit_imports = True
    binds_by_name = True
    binds_without_parameters = True
    formatters: ClassVar = {"format": "%", "sprintf": "%"}

    def member_name(self, outer: str, member: str) -> str:
        return f"{outer}::{member}" if outer and member[:1].isupper() else super().member_name(outer, member)

    def result_name(self, callee: str) -> str:
        return callee.removesuffix(".new") if callee.endswith(".new") else f"{callee}()"

    def spellings(self, name: str) -> list[str]:
        return matchers_of(name)

    def is_visible(self, member: Entity, user: Unit, is_on_self: bool) -> bool:
        return is_on_self or not member.has(Flag.PRIVATE)

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        while scope.declaration.form == "function":
            scope = scope.parent

        def find() -> Values:
            return _loaded_with(scope.unit, Members(linker, self).lexical_constant(scope, name))

        return linker.remember((scope, "constant", name), find)

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        return linker.remember((self, receiver, name), lambda: Members(linker, self).member(receiver, name))

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        """A later definition in the same class and file replaces an earlier one."""
        return list({(each.entity.unit, each.entity.parent.identity): each for each in candidates}.values())

    def guess(self, flow: Flow, call: Term, candidates: Sequence[Entity] | None) -> list[Reference]:
        return guessing.guess(Members(flow.linker, self), flow, call, candidates)

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        if method.has(Flag.READER | Flag.WRITER):
            return []
        members, own = Members(linker, self), owner.declaration.namespace
        side = CLASS_SIDE if name.startswith((CLASS_SIDE, INCLUDER_SIDE)) else INSTANCE_SIDE
        name, found = method.declaration.name, list[Entity]()
        # A module's method also overrides what comes after the module in those that include it.
        for holder in (own, *(members.includers(own) if owner.has(Flag.ABSTRACT) and not side else ())):
            chain = after(members.chain(holder, side), own)
            found += entities(members.declared(chain, name) or members.known(chain + members.chain(TOP, side), name))
        return found

    def implied_flags(self, linker: Linker, entity: Entity) -> int:
        return implicit_uses.implied_flags(Members(linker, self), entity)

    def special(self, flow: Flow, term: Term) -> Values:
        members, (kind, _, name) = Members(flow.linker, self), term.name.partition(" ")
        if kind == "yielded":
            callee = flow.unit.links.terms[term.parts[0]].parts[0]
            return _item(union(_parameter(flow.linker, each, BLOCK) for each in flow.referents(callee)), term.at)
        if kind == "gem":
            return flow.referents(term.parts[0]) if _uses_gem(members, name) else ()
        values = flow.value(term.parts[0])
        return union(_derived(members, kind, name, term.at, value) for value in concrete(values))


def _loaded_with(user: Unit, constants: Values) -> Values:
    """A name cannot be both a class and a string in one program, so the string is that of a script of its own."""
    texts = [each for each in entities(constants) if each.unit.links.terms[each.declaration.value].op == Op.TEXT]
    if not texts or not any(each.declaration.form == "class" for each in entities(constants)):
        return constants
    own = [each for each in texts if each.unit is user]
    return tuple(map(Reference, own or [each for each in entities(constants) if each not in texts]))


def _derived(members: Members, kind: str, name: str, position: int, value: Value) -> Values:
    """The special terms that stand for something found by way of another value."""
    linker, namespace = members.linker, namespace_of(value)
    match kind:
        case "named":
            return linker.remember(
                (members.rules, kind, namespace, name), lambda: guessing.named(members, namespace, name)
            )
        case "template":
            return members.own(namespace, f"/{name}")
        case "signature" if linker.declaring(members.rules, signature_key(TOP)):
            return members.own(namespace, signature_key(name))
        case "parameter":
            return _parameter(linker, value, name) or _parameter(linker, value, str(position))
        case "yields":
            return _parameter(linker, value, BLOCK)
        case "result" if isinstance(value, Reference):
            return linker.result(value)
        case "record" if isinstance(value, Instance) and value.arguments:
            return value.arguments[0]
        case "record" if isinstance(value, Reference | Instance):
            return (Instance(value.entity, (), value.doubt),)
        case "declared" if isinstance(value, Reference | Instance):
            return linker.remember((members.rules, kind, value, name), lambda: members.written(value, name))
        case "companion" if isinstance(value, Instance):
            return _companion(members, value, name)
    return ()


def _companion(members: Members, record: Instance, suffix: str) -> Values:
    """`PostPolicy` for a Post, or for a subclass of Post that has none of its own."""
    for ancestor in members.chain(namespace_of(record), INSTANCE_SIDE):
        outer, _, name = ancestor.namespace.rpartition("::")
        if found := entities(members.own(outer or TOP, loosely(name + suffix))):
            return (Reference(found[0], (), record.doubt),)
    return ()


def _parameter(linker: Linker, function: Value, name: str) -> Values:
    if isinstance(function, Reference):
        for position, parameter in enumerate(linker.parameters(function.entity)):
            if parameter.name == name:
                return linker.parameter_types(function)[position]
    return ()


def _item(tuples: Values, position: int) -> Values:
    return union(each.items[position] for each in tuples if isinstance(each, Tuple) and position < len(each.items))


def _uses_gem(members: Members, gems: str) -> bool:
    """Whether any lock file has one of them. An engine or a monorepo may have several."""
    linker = members.linker

    def locked() -> tuple[str, ...]:
        texts = (linker.text(path) or "" for path in linker.paths_named("Gemfile.lock"))
        return tuple(name for text in texts for name in re.findall(r"(?m)^    ([\w.-]+) \(", text))

    return any(gem in linker.remember((members.rules, "locked gems"), locked) for gem in gems.split())
