"""Members, ancestry and the contents of declarations, across files."""

from collections.abc import Sequence

from msgspec.structs import replace

from codedossier.ir.links import SELF, UNKNOWN, Declaration, Flag, Parameter
from codedossier.ir.rules import Mro, Rules, entities, rules_of, type_variables
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
    Bindings,
    Entity,
    External,
    Instance,
    Reference,
    Super,
    Tuple,
    TypeVariable,
    Unit,
    Value,
    Values,
    concrete,
    union,
)
from codedossier.linking.calls import match
from codedossier.linking.changes import (
    BASES,
    Dependency,
    any_member_dependency,
    bases_dependency,
    declared_dependency,
    file_dependency,
    is_named_after,
    member_names_dependency,
    name_dependency,
    parameters_dependency,
    ruled_calls,
    term_digest,
    wiring_dependency,
    written_dependency,
)
from codedossier.linking.flow import Flow
from codedossier.linking.generics import bind, substitute
from codedossier.linking.sources import Sources

_MAX_PARTS_READ = 8


class Linker(Sources):
    """`ir.rules.Linker` describes the public methods."""

    def evaluate(self, unit: Unit, term: int) -> Values:
        return self.remember((unit, term), lambda: Flow(self, unit).value(term)) if term != UNKNOWN else ()

    def referents(self, unit: Unit, term: int) -> Values:
        return self.remember((unit, "referents", term), lambda: Flow(self, unit).referents(term))

    def as_written(self, entity: Entity) -> Declaration:
        self._note_read(entity.unit, written_dependency(entity.declaration.form, entity.declaration.name))
        return entity.declaration

    def parameters(self, function: Entity) -> tuple[Parameter, ...]:
        if rules_of(function.unit).binds_without_parameters:
            self._note_read(function.unit, parameters_dependency(function.declaration.name))
        return function.declaration.parameters

    def decorators(self, function: Entity) -> tuple[int, ...]:
        self._note_read(function.unit, wiring_dependency(function.declaration.name))
        return function.declaration.decorators

    def forwarded(self, function: Entity) -> Sequence[int]:
        self._note_read(function.unit, wiring_dependency(function.declaration.name))
        return ruled_calls(function.unit.links, function.declaration)

    def digest(self, unit: Unit, term: int) -> int:
        return self.remember((unit, "digest", term), lambda: (term_digest(unit.links, term),))[0]

    def own_members(self, owner: Entity, name: str) -> Values:
        declaration, unit = owner.declaration, owner.unit
        if declaration.namespace and self.paths_in(rules_of(unit), declaration.namespace, name):
            return self.remember((rules_of(unit), declaration.namespace, name), lambda: self._resolved(owner, name))
        if declaration.members and name in declaration.members:
            return self.remember((owner, name), lambda: self._resolved(owner, name))
        if not declaration.namespace:
            self._note_read(unit, name_dependency(name))
        return ()

    def _resolved(self, owner: Entity, name: str) -> Values:
        declared = self._reopened_class(owner, name) or self.declared_in(owner, name)
        found: list[Value] = []
        for entity in _strongest(declared) if len(declared) > 1 else declared:
            is_alias = entity.declaration.form == "alias"
            found += Flow(self, entity.unit).referents(entity.declaration.value) if is_alias else [Reference(entity)]
        return tuple(dict.fromkeys(found))

    def _reopened_class(self, owner: Entity, name: str) -> list[Entity]:
        """A module may be reopened in a thousand files, and any one of them stands for the rest."""
        namespace = owner.declaration.namespace
        paths = self.paths_in(rules_of(owner.unit), namespace, name) if namespace else ()
        if len(paths) <= _MAX_PARTS_READ:
            return []
        for path in sorted(paths, key=lambda path: not is_named_after(path, name))[:_MAX_PARTS_READ]:
            if not is_named_after(path, name):
                self.note_all_paths(rules_of(owner.unit), name, paths)
            for entity in self._declared_by(self._parts([path], namespace), name):
                if entity.declaration.namespace and not entity.has(Flag.FALLBACK):
                    return [entity]
        return []

    def declared_in(self, owner: Entity, name: str) -> list[Entity]:
        namespace = owner.declaration.namespace
        # A prelude is in no index, but the workspace may reopen its classes.
        paths = self._all_paths_in(rules_of(owner.unit), namespace, name) if namespace else None
        return self._declared_by(self._parts(paths, namespace) if paths else [owner], name)

    def _all_paths_in(self, rules: Rules, namespace: str, name: str) -> Sequence[str]:
        paths = self.paths_in(rules, namespace, name)
        self.note_all_paths(rules, name, paths)
        return paths

    def _declared_by(self, parts: list[Entity], name: str) -> list[Entity]:
        found: list[Entity] = []
        for part in parts:
            self._note_read(part.unit, declared_dependency(part.declaration, name))
            found += map(part.unit.entity, (part.declaration.members or {}).get(name, ()))
        return found

    def member_names(self, owner: Entity) -> list[str]:
        self._note_read(owner.unit, member_names_dependency(owner.declaration.name))
        return list(owner.declaration.members or ())

    def _parts(self, paths: Sequence[str], namespace: str) -> list[Entity]:
        return [part for path in paths if (unit := self._load(path)) for part in unit.parts_of(namespace)]

    def members(self, rules: Rules, receivers: Values, name: str) -> Values:
        if len(receivers) == 1 and not isinstance(receivers[0], TypeVariable):
            return rules.member(self, receivers[0], name)
        return union([self._member_of_alternative(rules, receiver, name) for receiver in receivers])

    def _member_of_alternative(self, rules: Rules, receiver: Value, name: str) -> Values:
        if not isinstance(receiver, TypeVariable) or not receiver.bound:
            return rules.member(self, receiver, name)
        return self.remember(
            (receiver, name), lambda: tuple(_on(found, receiver) for found in self.members(rules, receiver.bound, name))
        )

    def member(self, receiver: Value, name: str) -> Values:
        if isinstance(receiver, External):
            return (receiver if receiver == OPAQUE else External("", receiver.is_container),)
        if isinstance(receiver, Tuple):
            return EXTERNAL
        return self.remember((receiver, "member", name), lambda: self._member(receiver, name))

    def _member(self, receiver: Reference | Instance | TypeVariable | Super, name: str) -> Values:
        if isinstance(receiver, TypeVariable):
            return union(self.member(bound, name) for bound in receiver.bound)
        if isinstance(receiver, Super):
            owners = [each for each in concrete((receiver.receiver,)) if isinstance(each, Reference | Instance)]
            return union(self._inherited(owner, name, receiver.after) for owner in owners)
        if isinstance(receiver, Instance) or receiver.entity.declaration.form == "class":
            return self._inherited(receiver, name)
        entity = receiver.entity
        if found := self.own_members(entity, name):
            return found
        if entity.declaration.form != "module":
            return ()
        self._note_bases(entity)
        wildcards = (base for term in entity.declaration.bases for base in self.evaluate(entity.unit, term))
        known = (self.member(base, name) for base in wildcards if not isinstance(base, External))
        return next((found for found in known if any(isinstance(each, Reference) for each in found)), ())

    def _inherited(self, receiver: Reference | Instance, name: str, after: Entity | None = None) -> Values:
        mro = self.mro(receiver.entity)
        if after:
            identities = [each.entity.identity if isinstance(each, Instance) else None for each in mro]
            mro = mro[identities.index(after.identity) + 1 :] if after.identity in identities else ()
        rules = rules_of(receiver.entity.unit)
        arguments = dict(bind(receiver.entity, receiver.arguments)) if isinstance(receiver, Instance) else {}
        found: list[Value] = []
        outside: Values = ()
        for position, ancestor in enumerate(mro):
            if isinstance(ancestor, External):
                outside = (External("", ancestor.is_container),)
            elif members := self.own_members(ancestor.entity, name):
                if len(mro) > position + 1 and self._runs_setter(members, mro[position + 1 :], name):
                    continue
                bindings = bind(ancestor.entity, tuple(substitute(each, arguments) for each in ancestor.arguments))
                bindings += ((SELF, (receiver,)),)
                found += (
                    Reference(each.entity, bindings + each.bindings, receiver.doubt)
                    if isinstance(each, Reference)
                    else each
                    for each in _on_side(members, isinstance(receiver, Reference))
                )
                if not (rules.overloads and _is_function(members[0])):
                    break
            elif not ancestor.entity.unit.path and ancestor.entity.declaration.name != rules.root_class:
                # A prelude lists only the members that types flow through.
                outside = (External("", any(arguments.values())),)
        return tuple(found) or outside

    def _runs_setter(self, members: Values, ancestors: Mro, name: str) -> bool:
        if not all(isinstance(each, Reference) and each.entity.has(Flag.ON_INSTANCE) for each in members):
            return False
        inherited = (self.own_members(each, name) for each in entities(ancestors))
        return any(each.has(Flag.SETTER) for found in inherited for each in entities(found))

    def _note_bases(self, entity: Entity) -> None:
        self._note_read(entity.unit, bases_dependency(entity.declaration.name))

    def _note_read(self, unit: Unit, dependency: Dependency) -> None:
        """A prelude never changes."""
        if unit.path:
            self.memo.note(file_dependency(unit.path))
            self.memo.note(dependency)

    def mro(self, entity: Entity) -> Mro:
        return self.remember((entity, BASES), lambda: self._mro(entity)) or (Instance(entity),)

    def bases(self, entity: Entity) -> list[Instance | External]:
        """As written, in all parts of the class."""
        parts = [entity]
        if namespace := entity.declaration.namespace:
            paths = self._all_paths_in(rules_of(entity.unit), namespace, BASES + namespace)
            parts = self._parts(paths, namespace) + ([] if entity.unit.path else parts)
        found: list[Instance | External] = []
        for part in [entity, *parts]:
            self._note_bases(part)
        for part in parts:
            for term in part.declaration.bases:
                values = concrete(self.evaluate(part.unit, term))
                found += [each for each in values if isinstance(each, Instance | External)] or [OPAQUE]
        return [*found, *rules_of(entity.unit).added_bases(self, entity)]

    def _mro(self, entity: Entity) -> Mro:
        rules = rules_of(entity.unit)
        mros = [self._mro_of_base(base) for base in self.bases(entity)]
        if rules.root_class and (entity.unit.path or entity.declaration.name != rules.root_class):
            roots = self.own_members(self.prelude(rules), rules.root_class)
            mros += [(Instance(root.entity),) for root in roots if isinstance(root, Reference)]
        return rules.linearize(Instance(entity, type_variables(self, entity)), mros)

    def _mro_of_base(self, base: Instance | External) -> Mro:
        if isinstance(base, External):
            return (base,)
        bindings = dict(bind(base.entity, base.arguments))
        return tuple(
            replace(each, arguments=tuple(substitute(argument, bindings) for argument in each.arguments))
            if bindings and isinstance(each, Instance)
            else each
            for each in self.mro(base.entity)
        )

    def contents(self, values: Values) -> Values:
        if len(values) == 1:
            return self._contents(values[0])
        return union([self._contents(value) for value in values])

    def _contents(self, value: Value) -> Values:
        if isinstance(value, Reference):
            declaration = value.entity.declaration
            if declaration.form in ("variable", "type") or declaration.flags & Flag.GETTER:
                return self.result(value)
            if declaration.flags & Flag.SETTER:
                return ()
        return (value,)

    def result(self, function: Reference) -> Values:
        entity = function.entity
        values = self.evaluate(entity.unit, entity.declaration.value)
        if values and function.bindings:
            values = substitute(values, dict(function.bindings))
        if function.doubt:
            return tuple(replace(v, doubt=function.doubt) if isinstance(v, Reference | Instance) else v for v in values)
        return values

    def parameter_types(self, function: Reference) -> tuple[Values, ...]:
        entity, bindings = function.entity, dict(function.bindings)
        return tuple(substitute(self.evaluate(entity.unit, each.type), bindings) for each in self.parameters(entity))

    def infer(self, unit: Unit, declared: Values, given: Values) -> Bindings:
        inferred: dict[str, Values] = {}
        match(Flow(self, unit), declared, given, inferred)
        return tuple(inferred.items())

    def members_named(self, rules: Rules, name: str) -> Sequence[Entity] | None:
        if (paths := self.few_paths(rules, name)) is None:
            return None
        return self.remember((rules, name), lambda: self._members_in(sorted(paths), name))

    def _members_in(self, paths: list[str], name: str) -> tuple[Entity, ...]:
        found: dict[tuple[str, int], Entity] = {}
        for unit in filter(None, map(self._load, paths)):
            self._note_read(unit, any_member_dependency(name))
            for owner in unit.links.declarations:
                if owner.members and owner.form == "class":
                    for entity in map(unit.entity, owner.members.get(name, ())):
                        if entity.has_symbol:
                            found.setdefault((unit.path, entity.declaration.symbol), entity)
        return tuple(found.values())

    def is_common_member(self, rules: Rules, name: str) -> bool:
        declarations = self.prelude(rules).unit.links.declarations
        names = self.remember(
            (rules,),
            lambda: (rules.common_members.union(*(d.members or () for d in declarations if d.form == "class")),),
        )
        return name in names[0]


def _is_function(value: Value) -> bool:
    return isinstance(value, Reference) and value.entity.declaration.form == "function"


def _strongest(found: list[Entity]) -> list[Entity]:
    """Of several declarations of one name, those that say most. The parts of a namespace count once."""
    for weakness in (Flag.FALLBACK, Flag.ASSIGNED):
        found = [each for each in found if not each.has(weakness)] or found
    homes: dict[object, Entity] = {}
    for entity in sorted(found, key=_is_away_from_home):
        homes.setdefault(entity.identity, entity)
    return list(homes.values())


def _is_away_from_home(entity: Entity) -> bool:
    """A class that is written in many files is at home in the one that is named after it."""
    return bool(entity.declaration.namespace) and not is_named_after(entity.unit.path, entity.declaration.name)


def _on_side(members: Values, is_static: bool) -> Values:
    """A class and its instances may each have a member of the same name."""
    if len(members) == 1 or members[0].__class__ is not Reference:
        return members
    references = [each for each in members if isinstance(each, Reference)]
    if rules_of(references[0].entity.unit).overloads:
        return members
    return tuple(each for each in references if each.entity.has(Flag.STATIC) == is_static) or members


def _on(found: Value, receiver: TypeVariable) -> Value:
    if not isinstance(found, Reference):
        return found
    bindings = tuple((name, (receiver,) if name == SELF else bound) for name, bound in found.bindings)
    return Reference(found.entity, bindings, found.doubt)
