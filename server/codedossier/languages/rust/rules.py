"""How Rust finds names, and the methods that `impl` blocks give a type."""

from functools import partial
from pathlib import Path

from codedossier.ir.links import Flag, Op
from codedossier.ir.rules import Flow, Linker, Mro, Rules, distinct, entities, type_variables
from codedossier.ir.values import (
    EXTERNAL,
    Entity,
    External,
    Instance,
    Reference,
    Unit,
    Value,
    Values,
    concrete,
)
from codedossier.languages.language import words
from codedossier.languages.rust import crates
from codedossier.languages.rust.reader import BLANKET, IMPLS, MACROS
from codedossier.languages.rust.types import CALLED, MACRO
from codedossier.languages.shared import overloading
from codedossier.languages.shared.conversions import Conversions
from codedossier.languages.shared.namespaces import nearest

# Stands for every module of the standard library.
_STANDARD = External("std")
# A file may define its own, but those of other files are taken to be the standard library's.
_STANDARD_MACROS = words("assert assert_eq eprint eprintln format panic print println try vec write writeln")
_CONVERSIONS = Conversions(by_extension=True)


class RustRules(Rules):
    family = "rust"
    prelude = Path(__file__).parent / "prelude.rs"
    root_class = "Any"
    # Several traits, or one trait for several types, may each give a type a method of one name.
    overloads = True
    implicit_imports = True
    overrides_silently = False

    def module(self, linker: Linker, unit: Unit, specifier: str) -> Values:
        kind, _, name = specifier.partition(" ")
        if kind == "crate" and name in ("std", "core", "alloc"):
            return (_STANDARD,)
        find = {"crate": crates.crate_named, "mod": crates.child_file, "file": crates.placed_file}[kind]
        found = find(linker, unit, name)
        return (Reference(found.module),) if found else (External(name),) if kind == "crate" else ()

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        """A function sees what is declared in the functions around it, but not the other members of its `impl`."""
        while scope.declaration.form != "module":
            is_visible = scope.declaration.form == "function" and scope.declaration.members
            if is_visible and (found := linker.own_members(scope, name)):
                return found
            scope = scope.parent
        return linker.remember((scope, "global", name), partial(self.lookup_global, linker, scope, name))

    def lookup_global(self, linker: Linker, module: Entity, name: str) -> Values:
        if name in ("self", "super", "crate"):
            return self._relative(linker, module, name)
        if found := linker.member(Reference(module), name):
            return found
        if name.endswith(MACRO):
            return self._macro(linker, module.unit, name)
        if name[:1].isupper() and linker.declared_in(module, name):
            # It is imported from a module that was not found.
            return ()
        return linker.own_members(linker.prelude(self), name) or (
            self.module(linker, module.unit, f"crate {name}") if name.isidentifier() else EXTERNAL
        )

    def _macro(self, linker: Linker, unit: Unit, name: str) -> Values:
        def is_in_scope(macro: Entity) -> bool:
            if name.removesuffix(MACRO) in _STANDARD_MACROS or macro.parent.declaration.form == "function":
                return macro.unit is unit and macro.parent.declaration.form == "module"
            return macro.has(Flag.EXPORTED) or crates.package_of(linker, macro.unit) == crates.package_of(linker, unit)

        macros = entities(linker.own_members(linker.namespace(self, MACROS), name))
        return nearest(unit.path, tuple(map(Reference, filter(is_in_scope, macros)))) or EXTERNAL

    def _relative(self, linker: Linker, module: Entity, keyword: str) -> Values:
        if keyword == "self":
            return (Reference(module),)
        if module is module.unit.module:
            file = crates.parent_file(linker, module.unit)
            outer = file.module if file else None
        else:
            outer = module.parent
            while outer.declaration.form != "module":
                outer = outer.parent
        if keyword == "crate":
            return self.lookup(linker, outer, keyword) if outer else (Reference(module),)
        return (Reference(outer),) if outer else ()

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, Reference) and receiver.entity.declaration.form == "module":
            if name == "super":
                return self._relative(linker, receiver.entity, name)
            found = linker.member(receiver, name)
            return found or (self._macro(linker, receiver.entity.unit, name) if name.endswith(MACRO) else ())
        found = (
            self._external_member(linker, receiver, name)
            if isinstance(receiver, External)
            else linker.member(receiver, name)
        )
        if name.endswith(CALLED) and not entities(found) and self._is_in_blanket(linker, name):
            # Whether the type meets the bounds of `impl<T: Bound> Flag for T` is not known.
            return ()
        return found

    def _external_member(self, linker: Linker, receiver: External, name: str) -> Values:
        if name[:1].isupper() and "." not in name and not name.isupper():
            is_standard = receiver == _STANDARD or name == "Result"
            return (is_standard and linker.own_members(linker.prelude(self), name)) or (External(name),)
        if not name.endswith((CALLED, MACRO)):
            return (receiver,) if receiver == _STANDARD else () if receiver.is_container else EXTERNAL
        if receiver == _STANDARD and (known := linker.own_members(linker.prelude(self), name)):
            return known
        blocks = self._blocks(linker, receiver.name) if receiver.name else []
        external = [block for block in blocks if not entities(self._type_of(linker, block))]
        found = [each for block in external for each in linker.member(Instance(block), name)]
        own = [Reference(each.entity) for each in found if isinstance(each, Reference) and each.entity.unit.path]
        return tuple(dict.fromkeys(own)) or (External("", receiver.is_container),)

    def _is_in_blanket(self, linker: Linker, name: str) -> bool:
        def names() -> tuple[frozenset[str]]:
            owners = (each for block in self._blocks(linker, BLANKET) for each in entities(linker.mro(block)))
            ours = [each for each in owners if each.has_symbol]
            return (frozenset(name for each in ours for name in linker.member_names(each)),)

        return any(name in each for each in linker.remember((self, BLANKET), names))

    def _blocks(self, linker: Linker, type_name: str) -> list[Entity]:
        return list(linker.declared_in(linker.namespace(self, IMPLS), type_name))

    def _type_of(self, linker: Linker, block: Entity) -> Values:
        return concrete(linker.evaluate(block.unit, block.declaration.value))

    def added_bases(self, linker: Linker, entity: Entity) -> list[Instance]:
        if _is_block(entity):
            return []
        blocks = self._blocks(linker, entity.declaration.name)
        own = [block for block in blocks if entity in entities(self._type_of(linker, block))]
        own.sort(key=lambda block: (block.has(Flag.OVERRIDE), block.has(Flag.FALLBACK)))
        return [Instance(block, type_variables(linker, entity)) for block in own]

    def linearize(self, own: Instance, bases: list[Mro]) -> Mro:
        """A type's `impl` blocks, then its traits and what it dereferences to, then what every type has."""
        blocks = [base[0] for base in bases if isinstance(base[0], Instance) and _is_block(base[0].entity)]
        ancestors = distinct([own, *blocks, *(each for base in bases for each in base)])
        return tuple(sorted(ancestors, key=lambda each: each is not own and _is_root(each)))

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        """The type's own method, else those of the traits that it implements, else a trait's default."""
        ours = [each for each in candidates if each.entity.unit.path]
        rank = [_rank(each.entity) for each in ours]
        rivals = [each for each, other in zip(ours, rank, strict=True) if other == rank[0]]
        if not rivals or not candidates[0].entity.unit.path:
            return candidates[:1]
        rivals = [each for each in rivals if not each.entity.parent.has(Flag.FALLBACK)] or rivals
        if len(rivals) == 1 or any(flow.unit.links.terms[each].op == Op.SPREAD for each in arguments):
            return rivals
        return overloading.choose(flow, rivals, arguments, _CONVERSIONS) or rivals

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        traits = self._traits_of(linker, owner) if _is_block(owner) else []
        return [each for trait in traits for each in linker.declared_in(trait, name)]

    def implemented(self, linker: Linker, entity: Entity) -> list[Entity]:
        return [trait for block in self.added_bases(linker, entity) for trait in self._traits_of(linker, block.entity)]

    def _traits_of(self, linker: Linker, block: Entity) -> list[Entity]:
        bases = [each for base in block.declaration.bases for each in entities(linker.evaluate(block.unit, base))]
        return [each for each in bases if each.has(Flag.ABSTRACT)]


def _is_block(entity: Entity) -> bool:
    return entity.declaration.form == "class" and bool(entity.declaration.value)


def _is_root(ancestor: Instance | External) -> bool:
    return (
        isinstance(ancestor, Instance) and not ancestor.entity.unit.path and ancestor.entity.declaration.name == "Any"
    )


def _rank(function: Entity) -> tuple[str, bool]:
    return function.parent.declaration.name, function.has(Flag.OVERRIDE)
