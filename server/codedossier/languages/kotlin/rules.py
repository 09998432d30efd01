"""How Kotlin finds names and members. It shares Java's packages and library, so that each can call the other."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from codedossier.ir.links import Flag, Term
from codedossier.ir.rules import Flow, Linker, Rules, entities
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
    Entity,
    External,
    Instance,
    Reference,
    Unit,
    Value,
    Values,
    concrete,
    union,
)
from codedossier.languages.java.overloads import BOXES
from codedossier.languages.java.rules import JAVA, JavaRules
from codedossier.languages.kotlin import overloads, scopes
from codedossier.languages.kotlin.scopes import Level, is_object, references
from codedossier.languages.kotlin.types import CALLED, THIS
from codedossier.languages.shared.overloading import assign

_INVOKE = "invoke" + CALLED


class KotlinRules(JavaRules):
    prelude = Path(__file__).parent / "prelude.kt"
    call_member = _INVOKE
    classes_rival_functions = True
    formatters: ClassVar = {"String.format": "%", ".format": "%"}
    passed_through = frozenset({"cast"})

    def is_visible(self, member: Entity, user: Unit, is_on_self: bool) -> bool:
        return Rules.is_visible(self, member, user, is_on_self)

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        return linker.remember((scope, "inside", name), partial(self._lookup, linker, scope, name))

    def _lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        if name == THIS:
            return scopes.implicit_receivers(linker, scope)[:1]
        if found := self._meaning(linker, scope, partial(_unqualified, linker, scope), name):
            return found
        plain = name.removesuffix(CALLED)
        imported = tuple(each for each in linker.own_members(scope.unit.module, plain) if isinstance(each, External))
        return imported or (External(plain if plain == name or plain[:1].isupper() else ""),)

    def in_package(self, linker: Linker, package: Value, name: str) -> Values:
        is_standard = isinstance(package, External) and package.name.startswith(("kotlin.", "kotlinx."))
        return (is_standard and linker.own_members(linker.prelude(self), name)) or super().in_package(
            linker, package, name
        )

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, External) and receiver.name in BOXES:
            return EXTERNAL
        if isinstance(receiver, External) and receiver.name.islower() and not name.isidentifier():
            return self.in_package(linker, receiver, name) or EXTERNAL
        return super().member(linker, receiver, name)

    def members_seen_from(self, linker: Linker, scope: Entity, receivers: Values, name: str) -> Values:
        known = union([concrete((each,)) or (each,) for each in receivers])
        return union([self._member_seen_from(linker, scope, each, name) for each in known or (OPAQUE,)])

    def _member_seen_from(self, linker: Linker, scope: Entity, receiver: Value, name: str) -> Values:
        def find() -> Values:
            if found := self._meaning(
                linker, scope, partial(self._qualified, linker, scope, receiver), name, (receiver,)
            ):
                return found
            if isinstance(receiver, Reference) and receiver.entity.declaration.form == "function":
                return (receiver,) if name == self.call_member else EXTERNAL
            return tuple(each for each in self.member(linker, receiver, name) if isinstance(each, External))

        return linker.remember((scope, receiver, name), find)

    def _qualified(self, linker: Linker, scope: Entity, receiver: Value, key: str) -> Iterator[Level]:
        """Its members, and then the extensions in scope."""
        is_package = isinstance(receiver, External) and receiver.name.islower()
        yield [
            each
            for each in scopes.members(linker, scope, receiver, key)
            if is_package or not scopes.is_extension(linker, each)
        ]
        is_unknown = isinstance(receiver, External) and not receiver.name.strip("?")
        for level in scopes.levels(linker, scope, key):
            candidates = [each for each in level if scopes.is_extension(linker, each)]
            if candidates and is_unknown and self._may_be_member(linker, candidates[0], receiver, key):
                continue
            yield from scopes.extensions(linker, candidates, receiver)

    def _meaning(
        self, linker: Linker, scope: Entity, find: Callable[[str], Iterable[Level]], key: str, receiver: Values = ()
    ) -> Values:
        """What is called may be a function, a class or a value that can be invoked."""
        named = next(filter(None, find(key.removesuffix(CALLED))), [])
        if not key.endswith(CALLED):
            return tuple(named)
        functions = list(filter(None, find(key)))
        types = linker.contents(tuple(each for each in named if each.entity.declaration.form in ("class", "type")))
        if classes := [Reference(each) for each in entities(types)]:
            made = classes[0].entity
            if is_object(linker, made):
                return overloads.in_order([*functions, *self._invoked(linker, scope, Instance(made))], receiver)
            factories = (
                level for each in scopes.companions(linker, made) for level in self._invoked(linker, scope, each)
            )
            return overloads.in_order([*functions, classes, *factories], receiver)
        if named and not any(each.entity.unit.path for level in functions for each in level):
            held = linker.contents(tuple(named))
            if _is_callable(linker, held):
                return tuple(named)
            if not functions:
                return (*named, *self._invoking_extensions(linker, scope, held))
        return overloads.in_order(functions, receiver)

    def _invoked(self, linker: Linker, scope: Entity, value: Value) -> Iterator[Level]:
        return filter(None, self._qualified(linker, scope, value, _INVOKE))

    def _invoking_extensions(self, linker: Linker, scope: Entity, held: Values) -> Values:
        instances = (each for each in concrete(held) if isinstance(each, Instance))
        return union(overloads.in_order(self._invoked(linker, scope, each), (each,)) for each in instances)

    def _may_be_member(self, linker: Linker, extension: Reference, receiver: Value, key: str) -> bool:
        """Whether a receiver of unknown type may as well have a member of the extension's name."""
        if extension.entity.unit.path and linker.is_common_member(JAVA, key):
            return True
        rivals = linker.members_named(self, key) if receiver == OPAQUE else ()
        return rivals is None or any(
            not linker.own_members(each, THIS) and not each.has(Flag.STATIC) for each in rivals
        )

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        return overloads.choose(flow, candidates, arguments)

    def guess(self, flow: Flow, call: Term, candidates: Sequence[Entity] | None) -> list[Reference]:
        arguments = [flow.unit.links.terms[argument] for argument in call.parts[1:]]
        return [
            Reference(each, doubt="name")
            for each in candidates or ()
            if assign(each.declaration.parameters, arguments) is not None and self.is_visible(each, flow.unit, False)
            if flow.unit.is_test or not each.unit.is_test
        ]

    def special(self, flow: Flow, term: Term) -> Values:
        linker = flow.linker
        first = flow.value(term.parts[0]) if term.parts else ()
        match term.name:
            case "receiver":
                return union(scopes.receiver_type(linker, each) for each in references(first))
            case "it":
                return _it(flow, first, term.parts[1])
            case "cast":
                return _narrowed(linker, first, flow.value(term.parts[1]))
            case "local or function":
                functions = flow.referents(term.parts[1])
                if _is_callable(linker, first):
                    return first
                scope = flow.unit.entity(flow.unit.links.terms[term.parts[1]].at)
                return functions if entities(functions) else self._invoking_extensions(linker, scope, first) or first
            case "superclass":
                bases = [each for part in term.parts for each in entities(flow.value(part))]
                return tuple(Reference(each) for each in bases if not each.has(Flag.ABSTRACT)) or EXTERNAL
        return ()


def _it(flow: Flow, expected: Values, outer: int) -> Values:
    """A lambda without parameters leaves the name to the one around it."""
    linker = flow.linker
    signatures = union(
        flow.rules.signature(linker, each) if isinstance(each, Instance) else (each,) for each in expected
    )
    taken = map(linker.parameter_types, references(signatures))
    return union(types[0] if types else flow.value(outer) for types in taken)


def _unqualified(linker: Linker, scope: Entity, key: str) -> Iterator[Level]:
    for level in scopes.levels(linker, scope, key):
        extensions = [each for each in level if scopes.is_extension(linker, each)]
        yield [each for each in level if each not in extensions]
        for receiver in scopes.implicit_receivers(linker, scope) if extensions else ():
            yield from scopes.extensions(linker, extensions, receiver)


def _is_callable(linker: Linker, values: Values) -> bool:
    return any(
        isinstance(each, Reference) or (isinstance(each, Instance) and entities(linker.member(each, _INVOKE)))
        for each in values
    )


def _narrowed(linker: Linker, cast: Values, declared: Values) -> Values:
    """A value that is tested for an unrelated interface keeps its own type too."""
    ancestors = {each for entity in entities(cast) for each in entities(linker.mro(entity))}
    kept = tuple(
        each
        for each in concrete(declared)
        if isinstance(each, Instance) and each.entity.unit.path and each.entity not in ancestors
    )
    return cast + kept
