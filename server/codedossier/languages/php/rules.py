"""How PHP finds classes, functions and members."""

import posixpath
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

from codedossier.ir.links import Flag, Term
from codedossier.ir.rules import Flow, Linker, Rules, closest, entities
from codedossier.ir.values import (
    Entity,
    External,
    Instance,
    Reference,
    Super,
    Tuple,
    Unit,
    Value,
    Values,
    concrete,
    union,
)
from codedossier.languages.language import words
from codedossier.languages.php.composer import autoloaded
from codedossier.languages.php.eloquent import forwarded_method
from codedossier.languages.php.expressions import ANY_ITEM, ELEMENT
from codedossier.languages.php.names import CALLED, CONSTRUCTOR, EVERYWHERE, global_key
from codedossier.languages.php.reader import ASSIGNED, TRAIT

# The member of the prelude's collections that has the type of what they hold.
_HELD = "held_"
# A class that implements one declares its methods, so any other method is that of a subclass.
_SMALL_INTERFACES = words("ArrayAccess Countable IteratorAggregate JsonSerializable Stringable Traversable")
_COMMON = words("""
    add all append apply attach bind boot build call clear close commit contains count create current debug delete
    diff dispatch error execute exists expects fetch fetchAll fill flush format get getArguments getAttribute getBody
    getCode getContent getContents getData getFile getHeader getHeaders getId getIterator getKey getLine getMessage
    getMethod getName getParameters getPath getPrevious getSize getStatusCode getType getUser getValue handle has info
    input insert invoke isEmpty join key keys load log make merge method modify next open orderBy parse prepare push put
    query read register remove render replace reset run save select send set setAttribute setValue start toArray
    toString update user valid validate value warning where with write
""")


class PhpRules(Rules):
    family = "php"
    prelude = Path(__file__).parent / "prelude.php"
    constructor = CONSTRUCTOR
    call_member = "__invoke" + CALLED
    implicit_imports = True
    binds_by_name = True
    has_static_types = False
    common_members = frozenset(name + CALLED for name in _COMMON)
    formatters: ClassVar = {"sprintf": "%"}

    def module(self, linker: Linker, unit: Unit, specifier: str) -> Values:
        """What is required lies beside the file, or else under some folder that is only known at run time."""
        beside = posixpath.normpath(f"{posixpath.dirname(unit.path) or '.'}/{specifier}")
        named = linker.paths_named(posixpath.basename(specifier))
        below = [path for path in named if f"/{path}".endswith(f"/{specifier.lstrip('/')}")]
        paths = [beside] if beside in named else closest(unit.path, below)
        return (Reference(found.module),) if len(paths) == 1 and (found := linker.unit(paths[0])) else ()

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        return linker.remember((scope, "global", name), partial(self.lookup_global, linker, scope, name))

    def lookup_global(self, linker: Linker, module: Entity, name: str) -> Values:
        namespace, path = module.declaration.name, module.unit.path
        for whole in (f"{namespace}.{name}", name) if namespace else (name,):
            if path and (found := linker.own_members(linker.namespace(self, EVERYWHERE), global_key(whole))):
                return found if len(found) == 1 else _loaded(linker, path, whole, entities(found))
        in_prelude = linker.own_members(linker.prelude(self), global_key(name))
        return in_prelude or (External("" if name.endswith(CALLED) else name),)

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, Reference) and receiver.entity.declaration.form == "class":
            receiver = Instance(receiver.entity, (), receiver.doubt)
        elif isinstance(receiver, Super):
            traits = takewhile(lambda each: linker.own_members(each, TRAIT), entities(linker.mro(receiver.after)[1:]))
            receiver = Super(receiver.receiver, [receiver.after, *traits][-1])
        is_method = name.endswith(CALLED)
        found = linker.member(receiver, name.lower() if is_method else name)
        if entities(found) or not isinstance(receiver, Instance):
            return found
        if is_method:
            is_outside = not receiver.entity.unit.path or any(map(_may_have_any_method, linker.mro(receiver.entity)))
            return forwarded_method(linker, self, receiver, name.lower()) or (found if is_outside else ())
        return linker.member(receiver, ASSIGNED + name)

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        return super().overridden(linker, owner, name.lower() if name.endswith(CALLED) else name, method)

    def can_override(self, linker: Linker, method: Entity, inherited: Entity) -> bool:
        return inherited.declaration.form == "function" and not inherited.has(Flag.PRIVATE)

    def is_library(self, linker: Linker, unit: Unit, name: str) -> bool:
        """What a library returns may be anything that a container was told to make."""
        return CALLED not in name

    def special(self, flow: Flow, term: Term) -> Values:
        position = ANY_ITEM if term.name == ELEMENT else term.at
        methods = ("current", "getIterator") if term.name == ELEMENT else ("offsetGet",)
        return union(self._held(flow.linker, each, position, methods) for each in concrete(flow.value(term.parts[0])))

    def _held(self, linker: Linker, container: Value, position: int, methods: tuple[str, ...]) -> Values:
        if isinstance(container, Tuple):
            return union(container.items if position == ANY_ITEM else container.items[position : position + 1])
        if not isinstance(container, Instance):
            return ()
        if entities(held := linker.member(container, _HELD)) and (stated := linker.contents(held)):
            return stated
        for method in methods:
            found = self.member(linker, container, method + CALLED)
            results = union(linker.result(each) for each in found if isinstance(each, Reference))
            if results and method == "getIterator":
                return union(self._held(linker, each, ANY_ITEM, ("current",)) for each in concrete(results))
            if results:
                return results
        return ()


def _may_have_any_method(ancestor: Instance | External) -> bool:
    if isinstance(ancestor, External):
        return ancestor.name not in _SMALL_INTERFACES
    return not ancestor.entity.unit.path and ancestor.entity.declaration.name not in _SMALL_INTERFACES


def _loaded(linker: Linker, user: str, name: str, rivals: list[Entity]) -> Values:
    """Of several declarations of one name."""
    paths = [each.unit.path for each in rivals]
    paths = closest(user, paths if user in paths else autoloaded(linker, user, name, paths) or paths)
    return tuple(Reference(each) for each in rivals if each.unit.path in paths)
