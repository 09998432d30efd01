"""What terms evaluate to while files are linked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from msgspec import Struct

from codedossier.ir.links import MODULE, NO_SYMBOL, Declaration, Links
from codedossier.model import symbol_key

# A value that could be more things than this is as good as unknown, and costs far more.
MAX_ALTERNATIVES = 24


@dataclass(slots=True, eq=False)
class Unit:
    """One file's links. A prelude has no path."""

    path: str
    links: Links
    # Only carried here. `rules_of` gives them.
    language_rules: object
    is_test: bool = False
    _entities: dict[int, "Entity"] = field(default_factory=dict)
    _namespaces: dict[str, list[int]] | None = None

    def parts_of(self, namespace: str) -> list["Entity"]:
        if self._namespaces is None:
            self._namespaces = {}
            for position, declaration in enumerate(self.links.declarations):
                if declaration.namespace:
                    self._namespaces.setdefault(declaration.namespace, []).append(position)
        return [self.entity(position) for position in self._namespaces.get(namespace, ())]

    def entity(self, position: int) -> "Entity":
        entity = self._entities.get(position)
        if not entity:
            entity = self._entities[position] = Entity(self, self.links.declarations[position])
        return entity

    def key_of(self, symbol: int) -> int:
        """`symbol` is a position in its links' symbols."""
        return symbol_key(self.path, self.links.symbols[symbol])

    @property
    def module(self) -> "Entity":
        return self.entity(MODULE)


@dataclass(slots=True, eq=False)
class Entity:
    """A declaration, with the file that it is in."""

    unit: Unit
    declaration: Declaration
    _key: int = 0

    @property
    def parent(self) -> "Entity":
        return self.unit.entity(self.declaration.parent)

    @property
    def identity(self) -> object:
        """Equal for all parts of one namespace."""
        return self.declaration.namespace or self

    @property
    def has_symbol(self) -> bool:
        return self.declaration.symbol != NO_SYMBOL

    @property
    def local_id(self) -> str:
        """Its symbol's."""
        return self.unit.links.symbols[self.declaration.symbol]

    @property
    def key(self) -> int:
        """Its symbol's."""
        self._key = self._key or self.unit.key_of(self.declaration.symbol)
        return self._key

    def has(self, flag: int) -> bool:
        return bool(self.declaration.flags & flag)

    def __repr__(self) -> str:
        return f"<{self.declaration.form} {self.declaration.name} in {self.unit.path}>"


class Reference(Struct, frozen=True):
    """A declaration itself: a module, a class, a function or a variable."""

    entity: Entity
    # What its type variables stand for. `SELF` is the receiver that it was found on.
    bindings: "Bindings" = ()
    # The basis to record, if this was reached by something weaker than scopes and types.
    doubt: str = ""


class Instance(Struct, frozen=True):
    entity: Entity
    arguments: tuple["Values", ...] = ()
    doubt: str = ""


class External(Struct, frozen=True):
    """Something from outside the workspace."""

    name: str = ""
    # Workspace types were put into it, so some may come out.
    is_container: bool = False


class Tuple(Struct, frozen=True):
    """A tuple."""

    items: tuple["Values", ...]


class TypeVariable(Struct, frozen=True):
    """A type variable."""

    name: str
    bound: "Values"


class Super(Struct, frozen=True):
    receiver: "Value"
    after: Entity


Value: TypeAlias = Reference | Instance | External | Tuple | TypeVariable | Super
# Everything that a term may be. None at all means that it is unknown.
Values: TypeAlias = tuple[Value, ...]
Bindings: TypeAlias = tuple[tuple[str, Values], ...]

EXTERNAL: Values = (External(),)
# Comes out of a library that was given something of the workspace's, and so may be anything.
OPAQUE = External("?", True)


def union(alternatives: Iterable[Values]) -> Values:
    found: Values = ()
    for values in alternatives:
        if not found:
            found = values
        elif values and len(found := tuple(dict.fromkeys(found + values))) > MAX_ALTERNATIVES:
            return ()
    return found


def concrete(values: Values) -> Values:
    """With each type variable replaced by its bound."""
    return union(concrete(value.bound) if isinstance(value, TypeVariable) else (value,) for value in values)
