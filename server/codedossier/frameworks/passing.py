"""Follows what a call passes to one of the workspace's own functions: a router, or the text that a wrapper hands on."""

import dataclasses
from collections.abc import Container, Iterator, Sequence

from msgspec.structs import replace

from codedossier.frameworks.facts import facts_of
from codedossier.frameworks.joining.urls import path_of
from codedossier.frameworks.loading import WiringRules, is_router_type
from codedossier.frameworks.origins import MAX_DEPTH, Expression, declarations, given_to, names_of, origins
from codedossier.frameworks.routers import routers
from codedossier.frameworks.rules import HookRule, MountRule, RouteRule, Table
from codedossier.frameworks.selectors import Match
from codedossier.ir.links import Op
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity
from codedossier.ir.wiring import HOLE, AnyFact, Mount, Offer, Request, Route, Use

# A function that makes more such calls with its parameters does a job of its own.
_MAX_WRAPPED = 4


def takes_wiring(linker: Linker, function: Entity, rules: WiringRules) -> bool:
    return any(_summary(linker, function, rules))


def _summary(linker: Linker, function: Entity, rules: WiringRules) -> tuple[tuple[int, ...], ...]:
    return linker.remember(
        (function, "wiring"), lambda: (_wrapped(linker, function, rules), _router_parameters(linker, function, rules))
    )


def passed_facts(call: Match, function: Entity, rules: WiringRules) -> Iterator[AnyFact]:
    linker = call.linker
    wrapped, taken = _summary(linker, function, rules)
    given = _given(linker, function, call.call, None if wrapped else taken)
    for table in rules.tables if taken else ():
        for parameter in (each for each in taken if each in given and routers(linker, table, given[each])):
            for child in routers(linker, table, _as_router(linker, table, Expression(function.unit, parameter))):
                for parent in routers(linker, table, given[parameter]):
                    yield Mount(framework=table.name, line=call.line, source=call.source, parent=parent, child=child)
    for position in wrapped:
        alone = _facts(call, Expression(function.unit, position), rules)
        for fact in _facts(call, Expression(function.unit, position, tuple(given.items())), rules):
            if any(_says_more(fact, each) for each in alone):
                yield fact


def _given(linker: Linker, function: Entity, call: Expression, only: Container[int] | None) -> dict[int, Expression]:
    """An unknown argument leaves its parameter's type in force."""
    wanted = {term: each for term, each in given_to(linker, function, call).items() if only is None or term in only}
    return {term: each for term, each in wanted.items() if origins(linker, each) or declarations(linker, each)}


def _wrapped(linker: Linker, function: Entity, rules: WiringRules) -> tuple[int, ...]:
    """Its calls that hand a parameter on to a framework, themselves or through another such function."""
    return linker.remember((function, "wrapped"), lambda: _ruled_calls(linker, function, rules))


def _functions(linker: Linker, call: Expression) -> list[Entity]:
    return [each for each in declarations(linker, call.parts[0]) if each.declaration.form == "function"]


def _ruled_calls(linker: Linker, function: Entity, rules: WiringRules) -> tuple[int, ...]:
    calls = [Expression(function.unit, position) for position in linker.forwarded(function)]
    ruled = [
        call.position
        for call in calls
        if any(rules.matching(name, is_decorator=False) for name in names_of(linker, call.parts[0]))
        or any(_wrapped(linker, inner, rules) for inner in _functions(linker, call))
    ]
    return tuple(ruled) if len(ruled) <= _MAX_WRAPPED else ()


def _router_parameters(linker: Linker, function: Entity, rules: WiringRules) -> tuple[int, ...]:
    """Those that routes are registered on, and those whose type is spelt like a router's."""
    callees = (Expression(function.unit, position).parts[0] for position in linker.forwarded(function))
    receivers = {callee.term.parts[0] for callee in callees if callee.term.op == Op.MEMBER}
    likely = (
        Expression(function.unit, each.term)
        for each in function.declaration.parameters
        if each.term in receivers or (each.term and is_router_type(function.unit.links, each.type))
    )
    return tuple(
        each.position
        for each in likely
        if _is_untyped(linker, each) or any(routers(linker, table, each) for table in rules.tables)
    )


def _is_untyped(linker: Linker, expression: Expression) -> bool:
    is_parameter = expression.term.op == Op.ARGUMENT
    return (
        is_parameter and not origins(linker, expression) and not linker.evaluate(expression.unit, expression.position)
    )


def _as_router(linker: Linker, table: Table, parameter: Expression) -> Expression:
    if table.first_application and _is_untyped(linker, parameter):
        return replace(parameter, assumed=(parameter.position, table.first_application))
    return parameter


def tentative_facts(match: Match, rules: WiringRules) -> Iterator[AnyFact]:
    """What a call or a decorator on a parameter without a type registers, should that be an application."""
    callee = match.call.parts[0]
    for table in rules.tables:
        name = f"{table.first_application}.{callee.term.name}"
        fitting = [
            rule
            for owner, rule in rules.matching(name, is_decorator=bool(match.declared))
            if owner is table and isinstance(rule, RouteRule | MountRule | HookRule)
        ]
        if fitting and _is_untyped(match.linker, callee.parts[0]):
            call = replace(match.call, assumed=(callee.term.parts[0], table.first_application))
            found = (
                fact
                for rule in fitting
                for fact in facts_of(dataclasses.replace(match, call=call, name=name), table, rule)
            )
            yield from (replace(fact, is_tentative=True) for fact in found if _is_plausible(fact))


def _is_plausible(fact: AnyFact) -> bool:
    """Most such calls are a dictionary's `get`."""
    return not isinstance(fact, Route) or (fact.url.startswith("/") and bool(fact.handlers))


def _facts(outer: Match, call: Expression, rules: WiringRules, depth: int = 1) -> Sequence[AnyFact]:
    """As if it were written in the place of the outer call."""
    found = [
        fact
        for name in names_of(outer.linker, call.parts[0])
        for table, rule in rules.matching(name, is_decorator=False)
        for fact in facts_of(Match(outer.linker, call, name, outer.line, outer.source), table, rule)
    ]
    for function in _functions(outer.linker, call) if not found and depth < MAX_DEPTH else ():
        given = tuple(_given(outer.linker, function, call, None).items())
        for position in _wrapped(outer.linker, function, rules):
            found += _facts(outer, Expression(function.unit, position, given), rules, depth + 1)
    return found


def _says_more(fact: AnyFact, alone: AnyFact) -> bool:
    """Whether the arguments tell what the function left open. To fill in a URL's parameter is not enough."""
    match fact, alone:
        case Request(route=""), Request():
            is_longer = fact.url.count("/") > alone.url.count("/") or not path_of(alone.url)
            return HOLE in alone.url and fact.url != alone.url and is_longer
        case Request(), Request():
            return HOLE in alone.route and HOLE not in fact.route
    if isinstance(fact, Route | Mount) and isinstance(alone, Route | Mount):
        return HOLE in alone.url and HOLE not in fact.url
    if isinstance(fact, Use | Offer) and isinstance(alone, Use | Offer):
        return HOLE in alone.key and HOLE not in fact.key
    return False
