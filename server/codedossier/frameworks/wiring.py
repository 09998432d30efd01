"""Finds all that one file says about how an application is wired: by the tables, by odd grammars, and in plain text."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType

from codedossier.frameworks import grammars, texts
from codedossier.frameworks.clients import presumed_requests
from codedossier.frameworks.facts import facts_of
from codedossier.frameworks.loading import WiringRules, wiring_rules
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, declarations, names_of
from codedossier.frameworks.passing import passed_facts, takes_wiring, tentative_facts
from codedossier.frameworks.places import line_of, sites_by_symbol
from codedossier.frameworks.selectors import Match
from codedossier.frameworks.sql import sql_facts
from codedossier.ir.links import NO_SYMBOL, Op, Site
from codedossier.ir.rules import Linker, rules_of
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import AnyFact, Request, Route
from codedossier.model import symbol_id


@cache
def _modules(package: ModuleType) -> list[ModuleType]:
    return [import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__)]


@cache
def _grammars(family: str) -> list[ModuleType]:
    packages = [package for package in _modules(grammars) if package.__name__.endswith(f".{family}")]
    return [module for package in packages for module in _modules(package) if hasattr(module, "facts")]


def is_wired_text(path: str) -> bool:
    return any(module.reads(path) for module in _modules(texts))


def facts_in_text(path: str, text: str, symbol_at: Callable[[int], int]) -> list[AnyFact]:
    return [fact for module in _modules(texts) if module.reads(path) for fact in module.facts(path, text, symbol_at)]


def facts_in_code(
    linker: Linker, unit: Unit, sites: Sequence[Site], called: Mapping[int, Sequence[Entity]]
) -> Iterator[AnyFact]:
    """`called` has the workspace's functions that each call term runs."""
    sites = [site for site in sites if site.source != NO_SYMBOL]
    explained: set[int] = set()
    for fact in _known_facts(linker, unit, sites, called):
        explained.update([fact.line] if isinstance(fact, Route | Request) else ())
        yield fact
    if unit.is_test or rules_of(unit).family == "javascript":
        yield from presumed_requests(linker, unit, (site for site in sites if site.line not in explained))


def _known_facts(
    linker: Linker, unit: Unit, sites: Sequence[Site], called: Mapping[int, Sequence[Entity]]
) -> Iterator[AnyFact]:
    family = rules_of(unit).family
    rules = wiring_rules(family, linker.own_rules)
    for match in (*_calls(linker, unit, sites, rules), *_decorators(linker, unit, sites, rules)):
        if not match.name:
            yield from tentative_facts(match, rules)
        for table, rule in rules.matching(match.name, is_decorator=bool(match.declared)):
            if not (rule.form and match.declared) or match.declared.declaration.form in rule.form:
                yield from facts_of(match, table, rule)
    for site in sites if rules.has_calls else ():
        for function in called.get(site.term, ()) if site.use == "call" else ():
            if function.declaration.parameters and takes_wiring(linker, function, rules):
                call = Match(linker, Expression(unit, site.term), "", site.line, unit.key_of(site.source))
                yield from passed_facts(call, function, rules)
    yield from sql_facts(linker, unit, sites)
    for module in _grammars(family):
        yield from module.facts(linker, unit, sites)


def _names(linker: Linker, rules: WiringRules, callee: Expression, *, is_decorator: bool) -> list[str]:
    """Those that have rules, which for a team's own may be ids. Empty text for a member of an unknown parameter."""
    own = [each for each in declarations(linker, callee) if each.has_symbol] if rules.has_own else []
    names = [*names_of(linker, callee), *(symbol_id(each.unit.path, each.local_id) for each in own)]
    if not names and callee.term.op == Op.MEMBER and callee.parts[0].term.op == Op.ARGUMENT:
        return [""]
    return [name for name in names if rules.matching(name, is_decorator=is_decorator)]


def _calls(linker: Linker, unit: Unit, sites: Sequence[Site], rules: WiringRules) -> Iterator[Match]:
    terms, other_names = unit.links.terms, _other_names(unit)
    for site in sites:
        if site.use != "call":
            continue
        callee = terms[site.term].parts[0]
        # Tracing a name is costly, and only an import, a variable or a subclass can give a function another.
        is_renamed = terms[callee].op != Op.MEMBER and (terms[callee].op != Op.NAME or site.name in other_names)
        if rules.may_call(site.name) or (is_renamed and rules.has_calls):
            for name in _names(linker, rules, Expression(unit, callee), is_decorator=False):
                yield Match(linker, Expression(unit, site.term), name, site.line, unit.key_of(site.source))


def _other_names(unit: Unit) -> set[str]:
    return {each.name for each in unit.links.declarations if each.form in ("alias", "variable") or each.bases}


def _decorators(linker: Linker, unit: Unit, sites: Sequence[Site], rules: WiringRules) -> Iterator[Match]:
    decorated = [unit.entity(position) for position, each in enumerate(unit.links.declarations) if each.decorators]
    by_symbol = sites_by_symbol(sites) if decorated else {}
    for entity in (each for each in decorated if each.has_symbol):
        own = by_symbol.get(entity.declaration.symbol, [])
        for call in decorators(linker, entity):
            for name in _names(linker, rules, call.parts[0], is_decorator=True):
                yield Match(linker, call, name, line_of(call, own), entity.key, entity)
