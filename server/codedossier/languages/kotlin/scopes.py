"""What a name may mean in Kotlin: the members of implicit receivers, what a file imports, and extensions."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from codedossier.ir.links import Flag
from codedossier.ir.rules import Linker, entities, rules_of, type_variables
from codedossier.ir.values import Entity, External, Instance, Reference, Super, TypeVariable, Value, Values, concrete
from codedossier.languages.java.expressions import ARRAY
from codedossier.languages.java.rules import JAVA
from codedossier.languages.kotlin.generated import INSTANCE, accessor_names
from codedossier.languages.kotlin.overloads import CONVERSIONS
from codedossier.languages.kotlin.types import CALLED, COMPANION, THIS
from codedossier.languages.shared.conversions import Fit, argument_fit, name_of
from codedossier.languages.shared.namespaces import nearest, outwards

# Declarations of one name that compete with each other. One of a nearer level wins, if the arguments fit it.
Level = list[Reference]
_UNSURE = 1000


def references(values: Values) -> Level:
    return [each for each in values if isinstance(each, Reference)]


def receiver_type(linker: Linker, function: Reference) -> Values:
    """Empty where it has none, or where that is not known."""
    held = references(linker.own_members(function.entity, THIS))
    return linker.result(Reference(held[0].entity, function.bindings)) if held else ()


def is_extension(linker: Linker, each: Reference) -> bool:
    return bool(linker.own_members(each.entity, THIS))


def companions(linker: Linker, owner: Entity) -> Values:
    return tuple(map(Instance, entities(linker.own_members(owner, COMPANION))))


def is_object(linker: Linker, owner: Entity) -> bool:
    return any(not each.has_symbol for each in entities(linker.own_members(owner, INSTANCE)))


def _receivers_of(linker: Linker, scope: Entity) -> Values:
    if scope.declaration.form != "class":
        return concrete(receiver_type(linker, Reference(scope))) if scope.declaration.members else ()
    inherited = (each for ancestor in entities(linker.mro(scope)) for each in companions(linker, ancestor))
    return Instance(scope, type_variables(linker, scope)), *inherited


def implicit_receivers(linker: Linker, scope: Entity) -> Values:
    """The innermost first."""
    return tuple(receiver for outer in outwards(scope) for receiver in _receivers_of(linker, outer))


def members(linker: Linker, user: Entity, receiver: Value, key: str) -> Level:
    """Those that are visible. Java's accessors count as properties, and what is generated for Java does not count."""
    if isinstance(receiver, External):
        return references(rules_of(user.unit).member(linker, receiver, key))
    found = _visible(linker, user, receiver, key)
    if isinstance(receiver, Reference) and receiver.entity.declaration.form == "class":
        # An instance's member of the same name cannot be meant.
        shared = [each for owner in companions(linker, receiver.entity) for each in _visible(linker, user, owner, key)]
        return shared or found
    if found or key.endswith(CALLED) or key[:1].isupper() or not isinstance(receiver, Instance | Super):
        return found
    getters, setters = (_visible(linker, user, receiver, name + CALLED) for name in accessor_names(key))
    if all(rules_of(each.entity.unit) is not JAVA for each in getters):
        return []
    return _as_accessor(linker, getters, Flag.GETTER, 0) + _as_accessor(linker, setters, Flag.SETTER, 1)


def _visible(linker: Linker, user: Entity, receiver: Value, key: str) -> Level:
    return [
        each
        for each in references(linker.member(receiver, key))
        if each.entity.unit is user.unit or not each.entity.has(Flag.PRIVATE)
        if rules_of(each.entity.unit) is JAVA or not each.entity.has(Flag.STATIC)
        if not _is_generated_getter(each.entity, key)
    ]


def _is_generated_getter(member: Entity, key: str) -> bool:
    is_accessor = member.has(Flag.READER | Flag.WRITER) and not key.startswith("component")
    return is_accessor and rules_of(member.unit) is not JAVA


def _as_accessor(linker: Linker, methods: Level, flag: int, count: int) -> Level:
    for method in (each for each in methods if len(each.entity.declaration.parameters) == count):
        entity = method.entity
        if entity.has(Flag.READER | Flag.WRITER):
            # Lombok's. Its symbol is the field, which is read or written as any other.
            declaration = replace(entity.declaration, form="variable", flags=0)
        else:
            declaration = replace(entity.declaration, flags=entity.declaration.flags | flag)
        return [replace(method, entity=Entity(entity.unit, declaration))]
    return []


def levels(linker: Linker, scope: Entity, key: str) -> Iterator[Level]:
    """All that is declared under a key, from the innermost scope outwards. Extensions are not yet told apart."""
    for outer in outwards(scope):
        if outer.declaration.form in ("function", "variable") and key in (outer.declaration.members or ()):
            yield references(linker.own_members(outer, key))
        for receiver in _receivers_of(linker, outer):
            yield members(linker, scope, receiver, key) if isinstance(receiver, Instance) else []
    module = scope.unit.module
    yield from map(list, linker.remember((module, "levels", key), lambda: tuple(_of_file(linker, module, key))))


def _of_file(linker: Linker, module: Entity, key: str) -> Iterator[tuple[Reference, ...]]:
    """The first of a file's wildcard imports is its own package."""
    rules, own = rules_of(module.unit), linker.own_members(module, key)
    if own and not entities(own) and not key.endswith(CALLED):
        # A library's, which hides all others.
        return
    packages = [
        tuple(
            each
            for outer in linker.evaluate(module.unit, base)
            for each in (
                JAVA.in_package(linker, outer, key) if isinstance(outer, External) else linker.member(outer, key)
            )
        )
        for base in module.declaration.bases
    ]
    written = [each for each in references(own) if not each.entity.has(Flag.FALLBACK | Flag.READER | Flag.WRITER)]
    for found in (*written, *packages[0]), sum(packages[1:], ()):
        found = tuple(dict.fromkeys(found))
        yield tuple(
            references(found if key.endswith(CALLED) else found[:1] if written else nearest(module.unit.path, found))
        )
    for language in (rules, JAVA):
        yield tuple(references(linker.own_members(linker.prelude(language), key)))


def extensions(linker: Linker, candidates: Level, receiver: Value) -> list[Level]:
    """Those that take a receiver, with their type variables bound by it. The most specific come first."""
    ranked: list[tuple[int, Reference]] = []
    for each in candidates:
        declared = receiver_type(linker, each)
        given = _as_given(linker, each, receiver, declared)
        if (distance := _distance(linker, given, declared)) is not None:
            inferred = linker.infer(each.entity.unit, declared, (given,))
            ranked.append((distance, Reference(each.entity, each.bindings + inferred)))
    ranked.sort(key=lambda pair: pair[0])
    return [[each for _, each in group] for _, group in groupby(ranked, lambda pair: pair[0])]


def _as_given(linker: Linker, extension: Reference, receiver: Value, declared: Values) -> Value:
    if isinstance(receiver, Reference) and receiver.entity.declaration.form == "class":
        return next(iter(companions(linker, receiver.entity)), Instance(receiver.entity))
    if isinstance(receiver, Instance) and name_of((receiver,)) == ARRAY and not extension.entity.unit.path:
        # The prelude says once for both what the library says for arrays and for collections.
        lists = entities(linker.own_members(linker.prelude(JAVA), "List"))
        return Instance(lists[0], receiver.arguments) if name_of(declared) in ("Iterable", "List") else receiver
    return receiver


def _distance(linker: Linker, given: Value, declared: Values) -> int | None:
    """How far up its ancestry the declared type is. None if it is not there."""
    if not (bounds := concrete(declared)) or name_of(bounds) == CONVERSIONS.top:
        return _UNSURE - 1
    if isinstance(given, TypeVariable | Super) or isinstance(bounds[0], Reference):
        return _UNSURE if isinstance(given, Reference) else None
    fit = argument_fit(linker, CONVERSIONS, given, bounds[0])
    if fit is Fit.NONE or (
        fit is not Fit.EXACT and name_of((given,)) in CONVERSIONS.closed and name_of(bounds) in CONVERSIONS.closed
    ):
        return None
    if fit > Fit.BOXED:
        return _UNSURE
    names = [name_of((each,)) for each in linker.mro(given.entity)] if isinstance(given, Instance) else []
    return names.index(name_of(bounds)) if name_of(bounds) in names else 0
