"""How the resolver reads Ruby's terms."""

import re
from collections.abc import Sequence
from pathlib import Path

from codedossier.languages.links import Term, Trait
from codedossier.languages.ruby import guessing
from codedossier.languages.ruby.ancestry import OUTSIDE, Ancestor, namespace_of
from codedossier.languages.ruby.members import Members
from codedossier.languages.ruby.names import (
    BLOCK,
    CLASS_SIDE,
    INCLUDER_SIDE,
    INSTANCE_SIDE,
    MODEL,
    TOP,
    gem_key,
    loosely,
    signature_key,
)
from codedossier.languages.rules import Flow, Linker, Rules, entities
from codedossier.languages.values import Entity, Instance, Reference, Several, Value, Values, concrete, union

# Assigning a hash of attributes to these calls any of their setters.
_MASS_ASSIGNED = (MODEL, "ActiveModel::Model")


class RubyRules(Rules):
    family = "ruby"
    prelude = Path(__file__).parent / "prelude.rbs"
    constructor = "initialize"
    call_member = "call"
    implicit_imports = True
    binds_by_name = True

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        while scope.declaration.form == "function":
            scope = scope.parent
        return linker.remember((scope, "constant", name), lambda: Members(linker, self).lexical_constant(scope, name))

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        return linker.remember((self, receiver, name), lambda: Members(linker, self).member(receiver, name))

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        """A later definition in the same class and file replaces an earlier one."""
        return list({(each.entity.unit, each.entity.parent.identity): each for each in candidates}.values())

    def guess(self, flow: Flow, call: Term, candidates: Sequence[Entity] | None) -> list[Reference]:
        return guessing.guess(Members(flow.linker, self), flow, call, candidates)

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        if method.has(Trait.READER | Trait.WRITER):
            return []
        members, own = Members(linker, self), owner.declaration.namespace
        side = CLASS_SIDE if name.startswith((CLASS_SIDE, INCLUDER_SIDE)) else INSTANCE_SIDE
        chain, name = members.chain(own, side), method.declaration.name
        chain = chain[[each.namespace for each in chain].index(own) + 1 :]
        return entities(members.declared(chain, name) or members.known(chain + members.chain(TOP, side), name))

    def implied_traits(self, linker: Linker, entity: Entity) -> int:
        if not entity.has_symbol or entity.unit.is_test:
            return 0
        members, name = Members(linker, self), entity.declaration.name
        if not entity.has(Trait.PRIVATE) and _is_in_gem(members, entity.unit.path):
            return Trait.EXPORTED
        holder = entity.parent.declaration.namespace
        if entity.declaration.form == "class":
            is_reopened = entity not in members.classes_named(entity.declaration.namespace)
            return Trait.OVERRIDE * (is_reopened or _is_patch(entity) or _is_found_by_name(members, entity))
        if entity.declaration.form != "function" or not holder:
            return 0
        if _is_patch(entity.parent):
            return Trait.OVERRIDE
        if name.endswith("=") and any(members.descends(holder, each) for each in _MASS_ASSIGNED):
            return Trait.ENTRY
        if any(re.fullmatch(pattern, name) for pattern in _patterns(members, holder)):
            return Trait.ENTRY
        # What a module overrides depends on where it is included.
        return Trait.OVERRIDE if entity.parent.has(Trait.ABSTRACT) and linker.is_common_member(self, name) else 0

    def special(self, flow: Flow, term: Term) -> Values:
        members, (kind, _, name) = Members(flow.linker, self), term.name.partition(" ")
        if kind == "yielded":
            callee = flow.unit.links.terms[term.parts[0]].parts[0]
            return _item(union(_parameter(flow.linker, each, BLOCK) for each in flow.referents(callee)), term.at)
        if kind == "gem":
            return flow.referents(term.parts[0]) if _uses_gem(members, name) else ()
        values = flow.value(term.parts[0])
        return union(_derived(members, kind, name, term.at, value) for value in concrete(values))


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
        for position, parameter in enumerate(function.entity.declaration.parameters):
            if parameter.name == name:
                return linker.parameter_types(function)[position]
    return ()


def _item(tuples: Values, position: int) -> Values:
    return union(each.items[position] for each in tuples if isinstance(each, Several) and position < len(each.items))


def _patterns(members: Members, namespace: str) -> tuple[str, ...]:
    def gather() -> tuple[str, ...]:
        chain = members.chain(namespace, INSTANCE_SIDE)
        tied = (namespace_of(value) for each in chain for value in members.tied(each.namespace, "pattern"))
        return tuple(sorted(set(tied) - {OUTSIDE}))

    return members.linker.remember((members.rules, "patterns", namespace), gather)


def _is_patch(owner: Entity) -> bool:
    """A class in an initializer is nearly always a library's, opened to change it."""
    return owner.declaration.form == "class" and "config/initializers/" in owner.unit.path


def _is_found_by_name(members: Members, entity: Entity) -> bool:
    """A library finds its own subclasses, Rails a model's by a column, and a class the nested ones of its heirs."""
    own, outer = entity.declaration.namespace, entity.parent.declaration.namespace
    parents = [namespace_of(each) for each in members.tied(own, "superclass")]
    return (
        Ancestor(OUTSIDE, CLASS_SIDE) in members.chain(own, CLASS_SIDE)[-1:] * bool(parents)
        or any(members.descends(each, MODEL) and not each.endswith(("Record", "::Base")) for each in parents)
        or bool(members.declared(members.chain(outer, INSTANCE_SIDE)[1:], entity.declaration.name))
    )


def _is_in_gem(members: Members, path: str) -> bool:
    folder, is_library, _ = f"/{path}".partition("/lib/")
    return bool(is_library and members.linker.declaring(members.rules, gem_key(folder.lstrip("/"))))


def _uses_gem(members: Members, gems: str) -> bool:
    """Whether any lock file has one of them. An engine or a monorepo may have several."""
    linker = members.linker

    def locked() -> tuple[str, ...]:
        texts = (linker.text(path) or "" for path in linker.paths_named("Gemfile.lock"))
        return tuple(name for text in texts for name in re.findall(r"(?m)^    ([\w.-]+) \(", text))

    return any(gem in linker.remember((members.rules, "gems"), locked) for gem in gems.split())
