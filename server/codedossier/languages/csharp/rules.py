"""How C# finds names, members and overloads."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from codedossier.ir.links import Flag, Term
from codedossier.ir.rules import Flow, Linker, Rules, entities, type_variables
from codedossier.ir.values import EXTERNAL, Entity, External, Instance, Reference, Unit, Value, Values
from codedossier.languages.csharp.razor import code_behind, imports_of
from codedossier.languages.csharp.reader import USINGS
from codedossier.languages.csharp.types import ARRAY, CALLED, CONSTRUCTOR
from codedossier.languages.language import words
from codedossier.languages.shared import overloading
from codedossier.languages.shared.conversions import Conversions
from codedossier.languages.shared.namespaces import ROOT, in_namespace, nearest, outwards, with_extensions
from codedossier.languages.shared.overloading import erasure, not_overridden, without_hidden_getters

_REALS = "float double decimal IComparable IFormattable"
_CONVERSIONS = Conversions(
    top="object",
    array=ARRAY,
    closed={
        "string": words("String IEnumerable ReadOnlySpan IComparable FormattableString"),
        "bool": words("Boolean IComparable"),
        "char": words(f"Char int long {_REALS}"),
        # A constant may narrow, too.
        "int": words(f"Int32 long uint ulong short ushort byte sbyte {_REALS}"),
        "long": words(f"Int64 {_REALS}"),
        "float": words("Single double IComparable IFormattable"),
        "double": words("Double IComparable IFormattable"),
        "decimal": words("Decimal IComparable IFormattable"),
    },
)
# The namespaces whose types the prelude may have.
_SYSTEM = External("System")
# Before a name, asks for a type alone, so that `Color Color { get; }` does not refer to itself.
_AS_TYPE = ":"


class CSharpRules(Rules):
    family = "csharp"
    prelude = Path(__file__).parent / "prelude.cs"
    root_class = "Object"
    constructor = CONSTRUCTOR
    call_member = "Invoke" + CALLED
    implicit_receiver = True
    overloads = True
    implicit_imports = True
    passed_through = frozenset({"type"})

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        while scope.declaration.form in ("function", "variable") and not scope.declaration.members:
            scope = scope.parent
        return linker.remember((scope, "inside", name), partial(self._lookup, linker, scope, name))

    def _lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        wants_type, name = name.startswith(_AS_TYPE), name.removeprefix(_AS_TYPE)
        for find in self._places(linker, scope):
            found = find(name) if wants_type else _method_or_other(find, name)
            if wants_type:
                found = tuple(each for each in found if not _is_value(each))
            if found:
                return found if name.endswith(CALLED) else nearest(scope.unit.path, found)
        return (_outside(name),)

    def _places(self, linker: Linker, scope: Entity) -> Iterator[Callable[[str], Values]]:
        """Where a name is looked for, in order."""
        file = scope.unit.module
        for outer in outwards(scope):
            if outer.declaration.form == "class":
                yield partial(self._inherited, linker, outer)
            elif outer.declaration.form != "module" or outer is file:
                yield partial(linker.own_members, outer)
            elif outer.declaration.namespace != ROOT:
                yield partial(in_namespace, linker, outer)
        yield partial(in_namespace, linker, linker.namespace(self, ROOT))
        yield partial(linker.own_members, linker.namespace(self, USINGS))
        yield partial(self._imported, linker, scope.unit)
        yield partial(self._in_prelude, linker)

    def _inherited(self, linker: Linker, owner: Entity, name: str) -> Values:
        found = without_hidden_getters(linker.member(Instance(owner, type_variables(linker, owner)), name))
        return found if entities(found) else ()

    def _imported(self, linker: Linker, unit: Unit, name: str) -> Values:
        opened = linker.remember((unit, USINGS), partial(self._opened, linker, unit))
        found = (each for outer in opened for each in self._in(linker, outer, name) if _is_importable(each))
        return tuple(dict.fromkeys(found))

    def _in(self, linker: Linker, outer: Entity, name: str) -> Values:
        is_class = outer.declaration.form == "class"
        return linker.member(Reference(outer), name) if is_class else linker.own_members(outer, name)

    def _opened(self, linker: Linker, unit: Unit) -> tuple[Entity, ...]:
        """The namespaces and static classes that a file uses. Global usings are those of the nearest project."""
        everywhere = tuple(map(Reference, linker.declared_in(linker.namespace(self, USINGS), USINGS)))
        own = (each for file in (unit, *imports_of(linker, unit)) for each in linker.declared_in(file.module, USINGS))
        usings = [*own, *entities(nearest(unit.path, everywhere))]
        opened = (each for using in usings for each in entities(linker.evaluate(using.unit, using.declaration.value)))
        around = (outer for each in code_behind(linker, unit) for outer in outwards(each.parent))
        return *opened, *(each for each in around if each.declaration.namespace)

    def added_bases(self, linker: Linker, entity: Entity) -> list[Instance]:
        """A component and its code-behind are parts of one class."""
        is_component = entity.unit.path.lower().endswith(".razor") and not entity.has_symbol
        return [Instance(each) for each in code_behind(linker, entity.unit)] if is_component else []

    def _in_prelude(self, linker: Linker, name: str) -> Values:
        return linker.own_members(linker.prelude(self), name)

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, Reference) and receiver.entity.declaration.form == "module":
            return in_namespace(linker, receiver.entity, name) or (_outside(name),)
        if receiver == _SYSTEM and not name.endswith(CALLED):
            is_namespace = name in ("Collections", "Generic", "Concurrent", "Threading", "Tasks", "Linq")
            return (receiver,) if is_namespace else self._in_prelude(linker, name) or (_outside(name),)
        if isinstance(receiver, External) and receiver.is_container and not name.endswith(CALLED):
            return ()
        return _method_or_other(partial(self._member, linker, receiver), name)

    def _member(self, linker: Linker, receiver: Value, name: str) -> Values:
        found = without_hidden_getters(linker.member(receiver, name))
        return with_extensions(linker, self, receiver, name, found)

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        """The prelude gives one signature for all overloads of a name."""
        ours = [each for each in candidates if each.entity.unit.path]
        if len(ours) > 1:
            ours = not_overridden(flow.linker, [each for each in ours if _is_visible(flow.unit, each.entity)] or ours)
        chosen = overloading.choose(flow, ours, arguments, _CONVERSIONS)
        library = [each for each in candidates if not each.entity.unit.path]
        is_extension = chosen and chosen[0].entity.has(Flag.FALLBACK)
        fitting = [each for each in library if len(each.entity.declaration.parameters) == len(arguments)]
        return fitting[:1] if is_extension and fitting else chosen or (fitting or library)[:1]

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        is_explicit = name.startswith(".")
        if method.has(Flag.STATIC) or (method.has(Flag.PRIVATE) and not is_explicit):
            return []
        name = name.removeprefix(".")
        own, found = erasure(linker, Reference(method)), list[Entity]()
        hidden: set[Entity] = set()
        for each in linker.member(linker.mro(owner)[0], name):
            if not isinstance(each, Reference) or each.entity.parent.identity == owner.identity:
                continue
            is_replaceable = method.has(Flag.OVERRIDE) or each.entity.parent.has(Flag.ABSTRACT)
            if is_replaceable and each.entity.parent not in hidden and own == erasure(linker, each):
                found.append(each.entity)
                hidden.update(entities(linker.mro(each.entity.parent)))
        return found

    def implied_flags(self, linker: Linker, entity: Entity) -> int:
        """An auto-property may implement one of an interface's."""
        if (
            entity.declaration.form != "variable"
            or entity.parent.declaration.form != "class"
            or entity.has(Flag.PRIVATE)
        ):
            return 0
        inherited = entities(linker.mro(entity.parent)[1:])
        return Flag.OVERRIDE if any(linker.own_members(each, entity.declaration.name) for each in inherited) else 0

    def special(self, flow: Flow, term: Term) -> Values:
        linker, written = flow.linker, flow.unit.links.terms[term.parts[0]]
        if term.name == "type":
            return self.lookup(linker, flow.unit.entity(written.at), _AS_TYPE + written.name)
        # The first name of a `using`.
        name = term.name.removeprefix("outwards ")
        scopes = (outer for scope in entities(flow.referents(term.parts[0])) for outer in outwards(scope))
        found = (in_namespace(linker, outer, name) for outer in scopes if outer.declaration.namespace)
        return next(filter(None, found), EXTERNAL)


def _method_or_other(find: Callable[[str], Values], name: str) -> Values:
    """What is called may be a delegate, and a method may be passed as one."""
    found = find(name)
    if entities(found):
        return found
    other = find(name.removesuffix(CALLED) if name.endswith(CALLED) else name + CALLED)
    if name.endswith(CALLED):
        other = tuple(filter(_is_value, other))
    return other if entities(other) else found


def _outside(name: str) -> External:
    return External("" if name.endswith(CALLED) else name.partition("`")[0])


def _is_value(value: Value) -> bool:
    return isinstance(value, Reference) and value.entity.declaration.form in ("variable", "function")


def _is_importable(value: Value) -> bool:
    return isinstance(value, Reference) and bool(value.entity.unit.path)


def _is_visible(unit: Unit, method: Entity) -> bool:
    return not method.has(Flag.PRIVATE) or method.unit is unit or bool(method.parent.declaration.namespace)
