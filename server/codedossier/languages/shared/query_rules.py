"""How names are found in a language that is read by `QueryReader`: by scope, namespace, import and declared type."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from codedossier.ir.links import TRAILING, Flag, Term
from codedossier.ir.rules import Flow, Linker, Rules, closest, entities
from codedossier.ir.values import EXTERNAL, Entity, External, Instance, Reference, Unit, Value, Values
from codedossier.languages.shared import overloading
from codedossier.languages.shared.conversions import Conversions
from codedossier.languages.shared.namespaces import ROOT, in_namespace, last_name, nearest, outwards, with_extensions
from codedossier.languages.shared.overloading import erasure, not_overridden, without_hidden_getters
from codedossier.languages.shared.query_reader import CALLED, CONSTRUCTOR


class QueryRules(Rules):
    constructor = CONSTRUCTOR
    implicit_imports = True
    # Code in the namespace `a.b` sees the members of `a` without importing them.
    nested_namespaces: ClassVar[bool] = False
    conversions: ClassVar[Conversions] = Conversions()

    def module(self, linker: Linker, unit: Unit, specifier: str) -> Values:
        """An included file. The search path is not known, so it is the one file whose path ends as written."""
        included = linker.unit(posixpath.normpath(posixpath.join(posixpath.dirname(unit.path), specifier)))
        if not included:
            ending = "/" + "/".join(part for part in specifier.split("/") if part.strip(".") and "$" not in part)
            named = linker.paths_named(posixpath.basename(specifier))
            paths = closest(unit.path, [path for path in named if f"/{path}".endswith(ending)])
            included = linker.unit(paths[0]) if len(paths) == 1 else None
        return (Reference(included.module),) if included else EXTERNAL

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        if not name:
            return (Reference(linker.namespace(self, ROOT)),)
        while scope.declaration.form == "function" and not scope.declaration.members:
            scope = scope.parent
        return linker.remember((scope, "inside", name), partial(self._lookup, linker, scope, name))

    def _lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        for find in self._places(linker, scope):
            if found := _as_written_or_not(find, name):
                return _reachable(scope.unit, found, name)
        # A closure may run with another receiver than that of the code around it.
        is_some_member = self.implicit_receiver and not name[:1].isupper() and linker.declaring(self, name)
        return () if is_some_member else (External(name.removesuffix(CALLED)),)

    def _places(self, linker: Linker, scope: Entity) -> Iterator[Callable[[str], Values]]:
        """Where a name is looked for, in order."""
        file, namespaces = scope.unit.module, []
        for outer in outwards(scope):
            if outer.declaration.form == "function":
                yield partial(linker.own_members, outer)
            elif outer.declaration.form == "module":
                namespaces += [outer] if outer is not file else []
            elif self.implicit_receiver:
                yield partial(self._implicit_member, linker, outer)
        yield partial(linker.own_members, file)
        for namespace in namespaces if self.nested_namespaces else namespaces[:1]:
            yield partial(in_namespace, linker, namespace)
        for base in file.declaration.bases:
            yield from (partial(in_namespace, linker, each) for each in entities(linker.evaluate(file.unit, base)))
        yield partial(in_namespace, linker, linker.namespace(self, ROOT))

    def _implicit_member(self, linker: Linker, owner: Entity, name: str) -> Values:
        found = self._member(linker, Instance(owner), name)
        return found if entities(found) else ()

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, Reference) and receiver.entity.declaration.form == "module":
            found = _as_written_or_not(partial(in_namespace, linker, receiver.entity), name)
            return found or (External(name.removesuffix(CALLED)),)
        if isinstance(receiver, External):
            # The workspace may reopen a library's class.
            reopened = linker.namespace(self, f"{ROOT}.{last_name(receiver.name)}")
            is_type = name[:1].isupper() and not name.isupper()
            outside = External(name.removesuffix(CALLED) if is_type else "", True)
            own = linker.own_members(reopened, name)
            return with_extensions(linker, self, receiver, name, without_hidden_getters(own) if own else (outside,))
        return _as_written_or_not(partial(self._member, linker, receiver), name)

    def _member(self, linker: Linker, receiver: Value, name: str) -> Values:
        return with_extensions(linker, self, receiver, name, without_hidden_getters(linker.member(receiver, name)))

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        if not self.overloads:
            return candidates
        visible = {each.entity: each for each in candidates if not _is_hidden_extension(flow.unit, each.entity)}
        defined = [each for each in visible.values() if each.entity.has_symbol]
        # A prototype adds only its default arguments to its definition.
        prototypes = [each for each in visible.values() if not each.entity.has_symbol and _has_defaults(each.entity)]
        rivals = not_overridden(flow.linker, defined + prototypes) if defined else list(visible.values())
        chosen = overloading.choose(flow, rivals, arguments, self.conversions)
        return list(dict.fromkeys(each for one in chosen for each in _definitions(flow.linker, one, defined)))

    def guess(self, flow: Flow, call: Term, candidates: Sequence[Entity] | None) -> list[Reference]:
        """A closure after the parentheses may be for any parameter, so such a call fits whatever has its name."""
        terms = flow.unit.links.terms
        if any(terms[argument].name == TRAILING for argument in call.parts[1:]):
            return [Reference(entity, doubt="name") for entity in candidates or ()]
        return super().guess(flow, call, candidates)

    def can_override(self, linker: Linker, method: Entity, inherited: Entity) -> bool:
        if method.has(Flag.FALLBACK) or inherited.declaration.form != "function":
            return False
        ours, theirs = erasure(linker, Reference(method)), erasure(linker, Reference(inherited))
        return not self.overloads or (
            len(ours) == len(theirs)
            and all(a == b or (a[0] == b[0] and not b[1]) for a, b in zip(ours, theirs, strict=True))
        )


def _as_written_or_not(find: Callable[[str], Values], name: str) -> Values:
    """A call may be of a class or a variable, and a function may be used as a value."""
    found = find(name)
    if entities(found):
        return found
    other = find(name.removesuffix(CALLED) if name.endswith(CALLED) else name + CALLED)
    return other if entities(other) or not found else found


def _reachable(unit: Unit, found: Values, name: str) -> Values:
    """Code that is not a test does not call a test's stand-in for a library."""
    kept = tuple(v for v in found if unit.is_test or not (isinstance(v, Reference) and v.entity.unit.is_test))
    if any(entity.declaration.form == "function" for entity in entities(kept)):
        return kept
    kept = nearest(unit.path, kept)
    # A call of one of several classes is ambiguous. As a type, the name is simply not known.
    is_undecided = len({entity.unit for entity in entities(kept)}) > 1 and not name.endswith(CALLED)
    return () if is_undecided else kept or EXTERNAL


def _is_hidden_extension(unit: Unit, function: Entity) -> bool:
    return function.unit is not unit and function.has(Flag.PRIVATE) and function.has(Flag.FALLBACK)


def _has_defaults(function: Entity) -> bool:
    return any(parameter.optional for parameter in function.declaration.parameters)


def _definitions(linker: Linker, function: Reference, defined: list[Reference]) -> list[Reference]:
    if function.entity.has_symbol:
        return [function]
    signature, owner = erasure(linker, function), function.entity.parent.declaration.name
    beside = [each for each in defined if each.entity.parent.declaration.name == owner]
    return [each for each in beside if erasure(linker, each) == signature] or [function]
