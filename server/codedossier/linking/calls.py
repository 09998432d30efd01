"""What a call runs, what it returns, and what it expects of its arguments."""

from collections.abc import Iterator
from typing import Protocol

from msgspec import Struct

from codedossier.ir import rules as hooks
from codedossier.ir.links import SELF, TRAILING, UNKNOWN, Flag, Op, Parameter, Term
from codedossier.ir.rules import closest, entities, rules_of
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
    Entity,
    External,
    Instance,
    Reference,
    Tuple,
    TypeVariable,
    Value,
    Values,
    concrete,
    union,
)
from codedossier.linking.generics import bind, bounded, is_generic, nested, substitute, type_parameter_names

# Variables that hold callable objects whose call member is a variable, and so on.
_MAX_INDIRECTIONS = 4
# How far inside a parameter's type a type variable is looked for.
_MAX_MATCHED_DEPTH = 3


class Callees(Struct):
    # Functions, and classes that are constructed. There are several if the receiver may be of several types.
    certain: list[Reference] = []
    # Those of which only one runs, and it is not known which.
    possible: list[Reference] = []
    # Also when `possible` is empty, because the name is too common to list them.
    is_ambiguous: bool = False
    outside: Values = ()


class Flow(hooks.Flow, Protocol):
    """What this module needs of `flow.Flow`, which evaluates calls through it."""

    terms: list[Term]

    def callees(self, call: Term) -> Callees: ...


def callees(flow: Flow, call: Term) -> Callees:
    found = Callees()
    named = flow.referents(call.parts[0])
    _collect(flow, named, call.parts[1:], found, _MAX_INDIRECTIONS)
    if (not named or named == (OPAQUE,)) and (callee := flow.terms[call.parts[0]]).op == Op.MEMBER:
        _by_name(flow, call, callee.name, found)
    return found


def _collect(flow: Flow, values: Values, arguments: tuple[int, ...], found: Callees, indirections: int) -> None:
    linker, rules = flow.linker, flow.rules
    rivals: dict[object, list[Reference]] = {}
    for value in values:
        if isinstance(value, External):
            found.outside += (value,)
        elif isinstance(value, Reference) and _runs_itself(value.entity):
            rivals.setdefault(len(values) > 1 and dict(value.bindings).get(SELF), []).append(value)
        elif indirections:
            if isinstance(value, Instance):
                inner = rules.member(linker, value, rules.call_member)
            else:
                inner = value.bound if isinstance(value, TypeVariable) else linker.contents((value,))
            _collect(flow, inner, arguments, found, indirections - 1)
    for candidates in rivals.values():
        is_function = candidates[0].entity.declaration.form == "function" or rules.classes_rival_functions
        chosen = rules.choose(flow, candidates, arguments) if is_function else candidates
        if len(chosen) > 1:
            chosen = _nearest(flow.unit.path, chosen)
        if len(chosen) > 1:
            found.possible += chosen
            found.is_ambiguous = True
        else:
            found.certain += chosen
            found.outside += () if chosen else EXTERNAL


def _runs_itself(entity: Entity) -> bool:
    form = entity.declaration.form
    return form == "class" or (form == "function" and not entity.has(Flag.GETTER | Flag.SETTER))


def _nearest(path: str, candidates: list[Reference]) -> list[Reference]:
    """Two projects in one workspace may declare the same name. Signatures of one symbol are no rivals."""
    paths = closest(path, [each.entity.unit.path for each in candidates])
    if len({_signature(each.entity) for each in candidates}) == 1:
        candidates = [each for each in candidates if each.entity.unit.path in paths]
    symbols = {(each.entity.unit, each.entity.declaration.symbol) for each in candidates}
    return candidates[:1] if len(symbols) == 1 else candidates


def _signature(function: Entity) -> tuple[str, ...]:
    """Overloads are different functions, however near one of them is."""
    parameters = function.declaration.parameters if rules_of(function.unit).overloads else ()
    return function.parent.declaration.name, *(each.name for each in parameters)


def _by_name(flow: Flow, call: Term, name: str, found: Callees) -> None:
    linker, rules = flow.linker, flow.rules
    candidates = linker.members_named(rules, name)
    is_common = linker.is_common_member(rules, name)
    fitting = rules.guess(flow, call, candidates)
    if rules.binds_by_name and len(fitting) > 1 and not is_common and not found.outside:
        fitting = _overridden_by_the_rest(flow, fitting) or fitting
    is_settled = len(fitting) == 1 and (not is_common or fitting[0].doubt not in ("name", "arity"))
    if rules.binds_by_name and is_settled and not found.outside:
        _collect(flow, (fitting[0],), call.parts[1:], found, _MAX_INDIRECTIONS)
    elif fitting or candidates is None:
        found.possible, found.is_ambiguous = fitting, True
    elif is_common and not found.outside:
        found.outside = (External("", True),)


def _overridden_by_the_rest(flow: Flow, candidates: list[Reference]) -> list[Reference]:
    """A method and its overrides are one target, since a call of the first is followed to the others."""
    mros = [{e.identity for e in entities(flow.linker.mro(each.entity.parent))} for each in candidates]
    shared = set.intersection(*mros)
    roots = [each for each in candidates if each.entity.parent.identity in shared]
    return [Reference(roots[0].entity, doubt="name")] if len(roots) == 1 else []


def constructors(flow: Flow, constructed: Reference, arguments: tuple[int, ...]) -> list[Reference]:
    rules = rules_of(constructed.entity.unit)
    if not rules.constructor:
        return []
    if rules.overloads:
        declared = flow.linker.own_members(constructed.entity, rules.constructor)
    else:
        declared = flow.linker.member(Instance(constructed.entity), rules.constructor)
    functions = [each for each in declared if isinstance(each, Reference) and _runs_itself(each.entity)]
    chosen = rules.choose(flow, functions, arguments) if functions else []
    return _nearest(flow.unit.path, chosen) if len(chosen) > 1 else chosen


def result(flow: Flow, call: Term) -> Values:
    found, arguments = flow.callees(call), call.parts[1:]
    results = [_result(flow, callee, arguments) for callee in found.certain]
    if found.possible and not any(callee.doubt for callee in found.possible):
        # Overloads that cannot be told apart often agree on what they return.
        agreed = {_result(flow, callee, arguments) for callee in found.possible}
        results += agreed if len(agreed) == 1 else ()
    results += (_external_result(flow, each, arguments) for each in found.outside if isinstance(each, External))
    return results[0] if len(results) == 1 else union(results)


def _external_result(flow: Flow, callee: External, arguments: tuple[int, ...]) -> Values:
    """A library can return a workspace's object only if it was given one, or is a constructor."""
    if callee.name.rpartition(".")[2][:1].isupper():
        return (External(callee.name, any(holds_workspace_type(flow.value(each)) for each in arguments)),)
    if callee.is_container or any(holds_workspace_type(flow.value(each) or (OPAQUE,)) for each in arguments):
        return flow.rules.library_result
    return EXTERNAL


def holds_workspace_type(values: Values) -> bool:
    return any(
        value.is_container
        if isinstance(value, External)
        else any(entity.unit.path for entity in entities([value])) or any(map(holds_workspace_type, nested(value)))
        for value in values
    )


def _result(flow: Flow, callee: Reference, arguments: tuple[int, ...]) -> Values:
    entity = callee.entity
    if entity.declaration.form == "class":
        return (_constructed(flow, callee, arguments),)
    returned = flow.linker.result(callee)
    if not is_generic(returned):
        return returned
    inferred: dict[str, Values] = dict.fromkeys(set(type_parameter_names(entity)) - dict(callee.bindings).keys(), ())
    if inferred or not flow.rules.declares_type_parameters:
        inferred |= _infer(flow, callee, arguments)
    return substitute(returned, dict(sorted(inferred.items())))


def _constructed(flow: Flow, callee: Reference, arguments: tuple[int, ...]) -> Instance:
    names = type_parameter_names(callee.entity)
    bindings = dict(callee.bindings)
    if names and arguments and names[0] not in bindings:
        for constructor in constructors(flow, callee, arguments)[:1]:
            bindings = _infer(flow, Reference(constructor.entity), arguments)
    return Instance(callee.entity, bounded(tuple(bindings.get(name, ()) for name in names)), callee.doubt)


def _pairs(flow: Flow, function: Entity, arguments: tuple[int, ...]) -> Iterator[tuple[int, Parameter]]:
    """The position of each argument, with the parameter that takes it."""
    parameters = flow.linker.parameters(function)
    positional = [each for each in parameters if each.takes in ("one", "rest")]
    for position, argument in enumerate(arguments):
        term = flow.terms[argument]
        if term.op == Op.KEYWORD and term.name == TRAILING:
            yield from ((position, each) for each in parameters[-1:])
        elif term.op == Op.KEYWORD:
            yield from ((position, each) for each in parameters if each.name == term.name)
        elif position < len(positional):
            yield position, positional[position]
        elif positional and positional[-1].takes == "rest":
            yield position, positional[-1]


def _declared_type(flow: Flow, function: Reference, parameter: Parameter) -> Values:
    return substitute(flow.linker.evaluate(function.entity.unit, parameter.type), dict(function.bindings))


def _infer(flow: Flow, callee: Reference, arguments: tuple[int, ...], before: int = -1) -> dict[str, Values]:
    """What the arguments say of the callee's type variables. Lambdas from position `before` on are left out."""
    inferred: dict[str, Values] = {}
    for position, parameter in _pairs(flow, callee.entity, arguments):
        written = flow.terms[arguments[position]]
        written = flow.terms[written.parts[0]] if written.op == Op.KEYWORD else written
        is_pending = 0 <= before <= position and written.op == Op.DECLARED
        if not is_pending and is_generic(declared := _declared_type(flow, callee, parameter)):
            match(flow, declared, flow.value(arguments[position]), inferred)
    inferred.pop(SELF, None)
    return inferred


def match(
    flow: Flow, declared: Values, given: Values, inferred: dict[str, Values], depth: int = _MAX_MATCHED_DEPTH
) -> None:
    """Adds what a value says of the type variables in the type that it is given for."""
    if not given or not depth:
        return
    for pattern in sorted(declared, key=lambda each: isinstance(each, TypeVariable)):
        if isinstance(pattern, TypeVariable):
            inferred.setdefault(pattern.name, given)
            continue
        for value in concrete(given):
            for inner, actual in _aligned(flow, pattern, value):
                match(flow, inner, actual, inferred, depth - 1)


def _aligned(flow: Flow, pattern: Value, value: Value) -> Iterator[tuple[Values, Values]]:
    """The corresponding parts of a declared type and of a value given for it."""
    linker = flow.linker
    if isinstance(pattern, Tuple) and isinstance(value, Tuple):
        yield from zip(pattern.items, value.items, strict=False)
    elif isinstance(pattern, Instance) and isinstance(value, Instance) and pattern.arguments:
        bindings = dict(bind(value.entity, value.arguments))
        for ancestor in linker.mro(value.entity):
            if isinstance(ancestor, Instance) and ancestor.entity.identity == pattern.entity.identity:
                actual = [substitute(argument, bindings) for argument in ancestor.arguments]
                yield from zip(pattern.arguments, actual, strict=False)
    elif isinstance(value, Reference):
        is_class = value.entity.declaration.form == "class"
        for signature in _signatures(flow, (pattern,)):
            yield linker.result(signature), (Instance(value.entity),) if is_class else linker.result(value)


def _signatures(flow: Flow, values: Values) -> list[Reference]:
    found = union(flow.rules.signature(flow.linker, v) if isinstance(v, Instance) else (v,) for v in concrete(values))
    return [each for each in found if isinstance(each, Reference) and each.entity.declaration.form == "function"]


def expected_argument(flow: Flow, term: Term) -> Values:
    call = flow.terms[term.parts[0]]
    found, arguments = flow.callees(call), call.parts[1:]
    functions = [
        function
        for callee in found.certain or [each for each in found.possible if not each.doubt]
        for function in (
            constructors(flow, callee, arguments) if callee.entity.declaration.form == "class" else [callee]
        )
    ]
    return union(
        substitute(_declared_type(flow, function, parameter), _infer(flow, function, arguments, before=term.at))
        for function in functions
        for position, parameter in _pairs(flow, function.entity, arguments)
        if position == term.at and parameter.type != UNKNOWN
    )


def parameter_type(flow: Flow, term: Term) -> Values:
    return union(
        _declared_type(flow, signature, signature.entity.declaration.parameters[term.at])
        for signature in _signatures(flow, flow.value(term.parts[0]))
        if term.at < len(flow.linker.parameters(signature.entity))
    )
