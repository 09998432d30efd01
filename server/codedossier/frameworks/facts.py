"""The facts that a rule states about what it matched."""

from collections.abc import Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from codedossier.frameworks.joining.urls import ANY, VERBS, under_base
from codedossier.frameworks.literals import entries, texts
from codedossier.frameworks.origins import Expression, origins
from codedossier.frameworks.places import Place
from codedossier.frameworks.routers import routers, selected_routers
from codedossier.frameworks.rules import (
    HookRule,
    MountRule,
    OfferRule,
    PrefixRule,
    RequestRule,
    RouteRule,
    Table,
    TieRule,
    UseRule,
    WiringRule,
)
from codedossier.frameworks.selectors import Match, Selected, definitions, fill, name_of, select
from codedossier.ir.links import Op
from codedossier.ir.rules import entities
from codedossier.ir.values import Instance
from codedossier.ir.wiring import HOLE, AnyFact, Hook, Mount, Offer, Prefix, Request, Route, Tie, Use


def place(match: Match, table: Table) -> Place:
    return Place(framework=table.name, line=match.line, source=match.source)


def facts_of(match: Match, table: Table, rule: WiringRule) -> Iterator[AnyFact]:
    if (rule.given and not select(match, rule.given)) or select(match, rule.unless):
        return
    at = place(match, table)
    match rule:
        case RouteRule():
            yield from _routes(match, table, rule)
        case PrefixRule():
            routers = selected_routers(match, table, rule.router)
            for router, url, name in product(routers, fill(match, rule.url), fill(match, rule.name)):
                setting, excluded = fill(match, rule.setting)[0], tuple(_excluded(match, rule))
                yield Prefix(**at, router=router, url=url, name=name, setting=setting, excluded=excluded)
        case MountRule():
            yield from _mounts(match, table, rule)
        case HookRule():
            for router, url in product(selected_routers(match, table, rule.covers) or [""], fill(match, rule.url)):
                for each in _hooks_among(match, table, rule.hook):
                    found = hook(match, table, each, rule.methods, router, url, rule.is_ordered)
                    yield replace(found, is_after=rule.is_after)
        case RequestRule():
            yield from _requests(match, table, rule)
        case OfferRule():
            targets = _keys(match, select(match, rule.target)) or (match.source,)
            for key in filter(None, fill(match, rule.key)):
                yield Offer(**at, channel=rule.channel, key=key, targets=targets)
        case UseRule():
            for key in filter(None, fill(match, rule.key)):
                others = tuple(key.replace(rule.separator, "/") + end for end in rule.suffixes)
                yield Use(**at, channel=rule.channel, key=key, other_keys=others, name=fill(match, rule.name)[0])
        case TieRule():
            for each in select(match, rule.target):
                yield Tie(**at, channel=rule.channel, name=name_of(each), targets=_keys(match, [each]))


def _excluded(match: Match, rule: PrefixRule) -> Iterator[tuple[str, str]]:
    for each in (each for each in select(match, rule.excluded) if isinstance(each, Expression)):
        written = entries(match.linker, each)
        verb = name_of(written["method"]) if "method" in written else ANY
        urls = texts(match.linker, written.get("path", each))
        yield from ((verb if verb in VERBS else ANY, url.replace("(.*)", "*")) for url in urls)


def _keys(match: Match, selected: Sequence[Selected]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(entity.key for each in selected for entity in definitions(match.linker, each)))


def _is_external(match: Match, selected: Sequence[Selected]) -> bool:
    expressions = [each for each in selected if isinstance(each, Expression)]
    return any(origin.is_external for each in expressions for origin in origins(match.linker, each))


def verbs(match: Match, template: str) -> list[str]:
    """`get`, `GetMapping` and `RequestMethod.GET` all say GET."""
    written = (each.rpartition(".")[2].upper() for each in fill(match, template))
    return list(dict.fromkeys(next((verb for verb in VERBS if each.startswith(verb)), ANY) for each in written))


def _routes(match: Match, table: Table, rule: RouteRule) -> Iterator[Route]:
    handlers = select(match, rule.handler)[-1:]
    hooks = tuple(hook(match, table, each) for each in _hooks_among(match, table, rule.hooks))
    on = selected_routers(match, table, rule.router)
    for router, verb, url, name in product(on, verbs(match, rule.verb), fill(match, rule.url), fill(match, rule.name)):
        yield Route(
            **place(match, table),
            router=router,
            verb=verb,
            url=url,
            handlers=_keys(match, handlers),
            is_external=_is_external(match, handlers),
            name=name,
            hooks=hooks,
        )


def _mounts(match: Match, table: Table, rule: MountRule) -> Iterator[Mount]:
    parents, children = (selected_routers(match, table, each) for each in (rule.parent, rule.child))
    hooks = tuple(hook(match, table, each) for each in _hooks_among(match, table, rule.hooks))
    for parent, child, url, name in product(parents, children, fill(match, rule.url), fill(match, rule.name)):
        replaces = rule.replaces and bool(url)
        yield Mount(
            **place(match, table), parent=parent, child=child, url=url, name=name, replaces=replaces, hooks=hooks
        )


def _hooks_among(match: Match, table: Table, selector: str) -> list[Selected]:
    """One list of arguments may hold hooks and routers."""
    # A bare decorator is a call too, whose argument has no name.
    found = [each for each in select(match, selector) if not isinstance(each, Expression) or each.term.op != Op.UNKNOWN]
    return [each for each in found if not isinstance(each, Expression) or not routers(match.linker, table, each)]


def hook(
    match: Match,
    table: Table,
    selected: Selected,
    methods: Sequence[str] = (),
    router: str = "",
    prefix: str = "",
    is_ordered: bool = False,
) -> Hook:
    found = definitions(match.linker, selected)
    classes = [Instance(each) for each in found if each.declaration.form == "class"]
    members = [each for owner in classes for name in methods for each in entities(match.linker.member(owner, name))]
    return Hook(
        **place(match, table),
        name=name_of(selected),
        targets=tuple(dict.fromkeys(each.key for each in (*found, *members) if each.has_symbol)),
        is_external=_is_external(match, [selected]),
        router=router,
        prefix=prefix,
        is_ordered=is_ordered,
    )


def _requests(match: Match, table: Table, rule: RequestRule) -> Iterator[Request]:
    at = place(match, table)
    for verb in verbs(match, rule.verb):
        for route in fill(match, rule.route) if rule.route else ():
            yield Request(**at, verb=verb, route=route or HOLE)
        for base, url in product(fill(match, rule.base), fill(match, rule.url)) if rule.url else ():
            yield Request(**at, verb=verb, url=under_base(base, url) or HOLE, setting="" if base else rule.setting)
