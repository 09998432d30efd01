"""The order in which Ruby looks through classes and modules. Each is known by its full name, wherever it is written."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from codedossier.ir.rules import Linker, Rules, entities
from codedossier.ir.values import Entity, External, Instance, Reference, Value, Values, concrete
from codedossier.languages.ruby.names import (
    CLASS_SIDE,
    INCLUDER_SIDE,
    INSTANCE_SIDE,
    MODEL,
    TOP,
    AncestryLink,
    ancestry_key,
    includer_key,
    plural,
    singular,
    table_namespace,
    underscore,
)

# An ancestor that is computed, or comes from a library of which the prelude knows nothing.
OUTSIDE = "?"
_MAX_INCLUDERS = 16


class Ancestor(NamedTuple):
    namespace: str
    side: str


Chain = tuple[Ancestor, ...]


def namespace_of(value: Value) -> str:
    if isinstance(value, Reference | Instance):
        return value.entity.declaration.namespace
    return value.name if isinstance(value, External) else ""


def after(chain: Chain, namespace: str) -> Chain:
    namespaces = [each.namespace for each in chain]
    return chain[namespaces.index(namespace) + 1 :] if namespace in namespaces else ()


@cache
def _builtins(prelude: Entity) -> dict[str, Entity]:
    return {name: prelude.unit.entity(found[0]) for name, found in (prelude.declaration.members or {}).items()}


class Ancestry:
    def __init__(self, linker: Linker, rules: Rules) -> None:
        self.linker = linker
        self.rules = rules
        self.builtin = _builtins(linker.prelude(rules)).get

    def own(self, namespace: str, name: str) -> Values:
        """What the workspace declares there."""
        self.linker.watch(namespace)
        if namespace not in self.linker.watched_declaring(self.rules, name):
            return ()
        return self.linker.own_members(self.linker.namespace(self.rules, namespace), name)

    def linked(self, namespace: str, link: AncestryLink, side: str = INSTANCE_SIDE) -> list[Value]:
        """In source order."""
        key = ancestry_key(namespace, link)
        return [
            value
            for each in self.linker.remember((self.rules, "ties", key), lambda: self._ancestry_links(namespace, key))
            if each.declaration.name == side + link
            for value in concrete(self.linker.evaluate(each.unit, each.declaration.value)) or [External(OUTSIDE)]
        ]

    def _ancestry_links(self, namespace: str, key: str) -> tuple[Entity, ...]:
        builtin = self.builtin(namespace)
        known = map(builtin.unit.entity, (builtin.declaration.members or {}).get(key, ())) if builtin else ()
        return (*known, *self.linker.declared_in(self.linker.namespace(self.rules, namespace), key))

    def chain(self, namespace: str, side: str) -> Chain:
        """Object is left out, so that the prelude's methods can go before those of a script's top level."""
        return self.linker.remember((self.rules, "chain", namespace, side), lambda: self._chain(namespace, side))

    def _chain(self, namespace: str, side: str) -> Chain:
        own = self._mixed(namespace, side)
        if side == CLASS_SIDE:
            modules = [each.namespace for each in self._mixed(namespace, INSTANCE_SIDE)]
            own += [each for module in modules for each in self._mixed(module, INCLUDER_SIDE)]
        inherited = [each for parent in self.linked(namespace, "superclass") for each in self._of(parent, side)]
        if side == INSTANCE_SIDE and Ancestor(MODEL, side) in inherited:
            own += self._table(namespace, inherited)
        for each in own:
            self.linker.watch(each.namespace)
        # Ruby does not include a module again where a superclass has it.
        known = set(inherited)
        return tuple(dict.fromkeys([*(each for each in own if each not in known), *inherited]))

    def _mixed(self, namespace: str, side: str) -> list[Ancestor]:
        before, after = (
            [
                each
                for module in reversed(self.linked(namespace, link, side))
                for each in self._of(module, INSTANCE_SIDE)
            ]
            for link in ("prepend", "include")
        )
        return [*before, Ancestor(namespace, side), *after]

    def _of(self, value: Value, side: str) -> Chain:
        namespace = namespace_of(value)
        if isinstance(value, External) or not namespace:
            return (*(self.chain(namespace, side) if namespace.strip(OUTSIDE) else ()), Ancestor(OUTSIDE, side))
        return () if namespace == TOP else self.chain(namespace, side)

    def _table(self, model: str, inherited: list[Ancestor]) -> list[Ancestor]:
        """A subclass of a model that has a table shares it, unless it names another."""
        tables = [table_namespace(namespace_of(each)) for each in self.linked(model, "table")]
        if not tables and not any(each.namespace.startswith(table_namespace("")) for each in inherited):
            tables = [each for each in map(table_namespace, _table_names(model)) if self.own(TOP, each)]
        return [Ancestor(table, INSTANCE_SIDE) for table in tables[:1]]

    def declared(self, chain: Chain, name: str) -> Values:
        """The workspace's first declaration of a member. Making a chain has watched its namespaces."""
        sides = {each.side for each in chain}
        declaring = {side: self.linker.watched_declaring(self.rules, side + name) for side in sides}
        for namespace, side in chain if any(declaring.values()) else ():
            if namespace in declaring[side] and (found := self.own(namespace, side + name)):
                return found
        return ()

    def known(self, chain: Chain, name: str) -> Values:
        """The prelude's."""
        for namespace, side in chain:
            if not (builtin := self.builtin(namespace)):
                continue
            for entity in map(builtin.unit.entity, (builtin.declaration.members or {}).get(side + name, ())):
                if entity.declaration.form != "alias":
                    return (Reference(entity),)
                if found := self.linker.evaluate(entity.unit, entity.declaration.value):
                    return found
        return ()

    def is_open(self, chain: Chain) -> bool:
        """Whether it may have methods that neither the workspace nor the prelude lists."""
        return any(each.namespace == OUTSIDE or self.builtin(each.namespace) for each in chain)

    def descends(self, namespace: str, ancestor: str) -> bool:
        return Ancestor(ancestor, INSTANCE_SIDE) in self.chain(namespace, INSTANCE_SIDE)

    def includers(self, module: str) -> tuple[str, ...]:
        """The classes and modules that say they include it."""

        def gather() -> tuple[str, ...]:
            holders = self.linker.declaring(self.rules, includer_key(module))
            return tuple(each for each in holders if len(holders) <= _MAX_INCLUDERS and self.descends(each, module))

        return self.linker.remember((self.rules, "includers", module), gather)

    def fallbacks(self, chain: Chain) -> Values:
        def gather() -> Values:
            linked = (value for each in chain for value in self.linked(each.namespace, "fallback", each.side))
            return tuple(dict.fromkeys(each for each in linked if entities([each])))

        return self.linker.remember((self.rules, "fallbacks", chain[:1], len(chain)), gather)


def _table_names(model: str) -> Iterator[str]:
    """A module may prefix its models' tables, and a model always does."""
    *outer, name = underscore(model).split("/")
    if outer:
        yield "_".join([*outer, plural(name)])
        yield f"{singular(outer[-1])}_{plural(name)}"
    yield plural(name)
