"""Evaluates the terms of one file: the type flow through names, members and calls."""

from collections.abc import Callable

from codedossier.ir.links import FIRST_DETAILED, Flag, Op, Term
from codedossier.ir.rules import Linker, rules_of
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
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
from codedossier.linking import calls
from codedossier.linking.generics import bind, bounded

_TYPES = ("class", "type")


class Flow:
    """Lives for one question, since what it caches is not noted again for the next."""

    def __init__(self, linker: Linker, unit: Unit) -> None:
        self.linker = linker
        self.unit = unit
        self.rules = rules_of(unit)
        self.terms = unit.links.terms
        self._referents: dict[int, Values] = {}
        self._callees: dict[Term, calls.Callees] = {}

    def referents(self, term: int) -> Values:
        found = self._referents.get(term)
        if found is None:
            written = self.terms[term]
            found = self._referents[term] = _EVALUATORS[written.op](self, written)
        return found

    def value(self, term: int) -> Values:
        found = self.referents(term)
        if len(found) > 1:
            found = tuple(each for each in found if not _is_only_a_type(each)) or found
        return found and self.linker.contents(found)

    def callees(self, call: Term) -> calls.Callees:
        found = self._callees.get(call)
        if found is None:
            found = self._callees[call] = calls.callees(self, call)
        return found


def _is_only_a_type(value: Value) -> bool:
    """A type and a value may share a name."""
    if not isinstance(value, Reference):
        return False
    form = value.entity.declaration.form
    return form == "type" or (form == "class" and value.entity.has(Flag.ABSTRACT))


def _name(flow: Flow, term: Term) -> Values:
    return flow.rules.lookup(flow.linker, flow.unit.entity(term.at), term.name)


def _member(flow: Flow, term: Term) -> Values:
    receivers = flow.value(term.parts[0])
    if term.at:
        return flow.rules.members_seen_from(flow.linker, flow.unit.entity(term.at), receivers, term.name)
    return flow.linker.members(flow.rules, receivers, term.name)


def _import(flow: Flow, term: Term) -> Values:
    linker, unit = flow.linker, flow.unit
    return linker.remember((unit, Op.IMPORT, term.name), lambda: rules_of(unit).module(linker, unit, term.name))


def _builtin(flow: Flow, term: Term) -> Values:
    return flow.linker.own_members(flow.linker.prelude(flow.rules), term.name) or (External(term.name),)


def _values(flow: Flow, terms: tuple[int, ...]) -> tuple[Values, ...]:
    return bounded(tuple([flow.value(term) for term in terms])) if terms else ()


def _instance(flow: Flow, term: Term) -> Values:
    named = flow.referents(term.parts[0])
    if len(named) > 1:
        named = tuple(v for v in named if isinstance(v, Reference) and v.entity.declaration.form in _TYPES) or named
    arguments = _values(flow, term.parts[1:])
    return union([_instance_of(flow, each, arguments) for each in named])


def _instance_of(flow: Flow, named: Value, arguments: tuple[Values, ...]) -> Values:
    if isinstance(named, External):
        return (External(named.name, any(map(calls.holds_workspace_type, arguments))),)
    if not isinstance(named, Reference):
        return (named,)
    form = named.entity.declaration.form
    if form == "class":
        return (Instance(named.entity, arguments, named.doubt),)
    if form == "type":
        return flow.linker.result(Reference(named.entity, bind(named.entity, arguments)))
    if form != "variable":
        return ()
    held = flow.linker.result(named)
    return union([_instance_of(flow, each, arguments) if _is_class(each) else (each,) for each in held])


def _is_class(value: Value) -> bool:
    return isinstance(value, Reference) and value.entity.declaration.form == "class"


def _apply(flow: Flow, term: Term) -> Values:
    arguments = _values(flow, term.parts[1:])
    return tuple(
        Reference(each.entity, each.bindings + bind(each.entity, arguments), each.doubt)
        if isinstance(each, Reference)
        else each
        for each in flow.referents(term.parts[0])
    )


def _class_of(flow: Flow, term: Term) -> Values:
    instances = concrete(flow.value(term.parts[0]))
    return tuple(Reference(each.entity, (), each.doubt) if isinstance(each, Instance) else each for each in instances)


def _item(flow: Flow, term: Term) -> Values:
    return union(
        each.items[term.at] if isinstance(each, Tuple) else (each,)
        for each in flow.value(term.parts[0])
        if (isinstance(each, Tuple) and term.at < len(each.items)) or each in (*EXTERNAL, OPAQUE)
    )


def _first(flow: Flow, term: Term) -> Values:
    vague: Values = ()
    for part in term.parts:
        found = flow.value(part)
        if any(not isinstance(each, External) or (each.name and each != OPAQUE) for each in found):
            return found
        vague = vague or found
    return vague


_EVALUATORS: dict[int, Callable[[Flow, Term], Values]] = {
    Op.UNKNOWN: lambda flow, term: (),
    Op.NAME: _name,
    Op.MEMBER: _member,
    Op.DECLARED: lambda flow, term: (Reference(flow.unit.entity(term.at)),),
    Op.IMPORT: _import,
    Op.NAMESPACE: lambda flow, term: (Reference(flow.linker.namespace(flow.rules, term.name)),),
    Op.BUILTIN: _builtin,
    Op.EXTERNAL: lambda flow, term: (External(term.name),),
    Op.CALL: calls.result,
    Op.KEYWORD: lambda flow, term: flow.value(term.parts[0]),
    Op.SPREAD: lambda flow, term: (),
    Op.INSTANCE: _instance,
    Op.APPLY: _apply,
    Op.CLASS_OF: _class_of,
    Op.SUPER: lambda flow, term: tuple(Super(each, flow.unit.entity(term.at)) for each in flow.value(term.parts[0])),
    Op.TYPE_VARIABLE: lambda flow, term: (TypeVariable(term.name, union(_values(flow, term.parts))),),
    Op.EITHER: lambda flow, term: union([flow.value(part) for part in term.parts]),
    Op.FIRST: _first,
    Op.TUPLE: lambda flow, term: (Tuple(_values(flow, term.parts)),),
    Op.ITEM: _item,
    Op.EXPECTED: calls.expected_argument,
    Op.PARAMETER: calls.parameter_type,
    Op.SPECIAL: lambda flow, term: flow.rules.special(flow, term),
    **dict.fromkeys(range(FIRST_DETAILED, Op.ARGUMENT + 1), lambda flow, term: flow.referents(term.parts[0])),
}
