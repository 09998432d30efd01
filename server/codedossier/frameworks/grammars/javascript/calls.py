"""Calls in JavaScript that a rule is meant for, though their receiver has no name to match it by."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from codedossier.frameworks.facts import facts_of
from codedossier.frameworks.handlers import looped_over
from codedossier.frameworks.literals import entries, items, texts
from codedossier.frameworks.loading import wiring_rules
from codedossier.frameworks.origins import Expression, declarations, names_of, origins
from codedossier.frameworks.routers import is_untyped, table_named
from codedossier.frameworks.rules import RequestRule
from codedossier.frameworks.selectors import Match
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import HOLE, AnyFact, Hook, Mount, Route, Use

_FAMILY = "javascript"

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_REGISTERS = frozenset({*_VERBS, "all", "use", "route", "register", "addHook"})
_FIXTURES = {"page": "@playwright/test.Page", "request": "@playwright/test.APIRequestContext"}
_SENDS = re.compile(r"(?i)request|fetch|client|instance|http|ajax|api$")
_BY_OPTIONS = RequestRule(verb="{0:.method|@member}", url="{0:.url|0:.path}")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    terms = unit.links.terms
    by_parameter: defaultdict[Expression, list[Match]] = defaultdict(list)
    for site in (each for each in sites if each.use == "call"):
        callee = terms[terms[site.term].parts[0]]
        member = (terms[callee.parts[0]] if callee.op == Op.APPLY else callee).name
        if not (member in _REGISTERS or member in ("render", "goto", "mutate", "mutateAsync") or _SENDS.search(member)):
            continue
        match = Match(linker, Expression(unit, site.term), member, site.line, unit.key_of(site.source))
        root, name = _root(match.call.parts[0])
        if member in _REGISTERS and is_untyped(linker, root):
            by_parameter[root].append(Match(linker, match.call, name, match.line, match.source))
        elif member == "use":
            yield from _unrolled(match)
        elif member == "render":
            yield from _rendered(match)
        elif member.startswith("mutate") and member != site.name:
            # It was given another name as it was unpacked.
            yield from (fact for each in origins(linker, match.call.parts[0]) for fact in _as(match, each.name))
        elif fixture := _fixture(match):
            yield from _as(match, fixture)
        if member in _VERBS or _SENDS.search(member):
            yield from _sent_by_options(match, sites)
    for parameter, matches in by_parameter.items():
        yield from _registered(parameter, matches)


def _as(match: Match, name: str) -> Iterator[AnyFact]:
    named = Match(match.linker, match.call, name, match.line, match.source)
    for table, rule in wiring_rules(_FAMILY, match.linker.own_rules).matching(name, is_decorator=False):
        yield from facts_of(named, table, rule)


def _root(callee: Expression) -> tuple[Expression, str]:
    """What a chain of members and calls starts from, and the rest of it as a name."""
    name = ""
    while callee.term.op in (Op.MEMBER, Op.CALL, Op.APPLY):
        name = {Op.MEMBER: f".{callee.term.name}", Op.CALL: "()"}.get(callee.term.op, "") + name
        callee = callee.parts[0]
    return callee, name


def _registered(parameter: Expression, matches: list[Match]) -> list[AnyFact]:
    """A parameter without a type is a router if a function is registered on it for a path, or a router is."""
    is_fastify = "fastify" in parameter.term.name or any(map(_is_fastify_call, matches))
    router = "fastify.FastifyInstance" if is_fastify else "express.Router"
    found = [fact for match in matches for fact in _as(match, router + match.name)]
    adds_hook = any(each.name == ".addHook" for each in matches)
    is_router = adds_hook or any(_shows_router(fact) for fact in found)
    if is_router:
        return [fact for fact in found if isinstance(fact, Route | Mount | Hook)]
    return [replace(fact, is_tentative=True) for fact in found if isinstance(fact, Hook)]


def _is_fastify_call(match: Match) -> bool:
    options = {key for each in match.call.parts[1:3] for key in entries(match.linker, each)}
    return match.name.endswith((".register", ".addHook")) or bool(options & {"handler", "schema", "preHandler"})


def _shows_router(fact: AnyFact) -> bool:
    if isinstance(fact, Route):
        return bool(fact.handlers) and (fact.url.startswith("/") or not fact.url)
    return isinstance(fact, Mount)


def _unrolled(match: Match) -> Iterator[AnyFact]:
    """A loop over a written table of paths and routers mounts each of them."""
    linker, (callee, *arguments) = match.linker, match.call.parts
    looped = [each for each in arguments if looped_over(each)]
    names = [name for name in names_of(linker, callee) if name.startswith("express")] if looped else []
    for row in items(linker, looped_over(looped[0])[0]) if names else ():
        written = entries(linker, row)
        given = tuple((each.position, written[each.term.name]) for each in looped if each.term.name in written)
        call = Expression(match.call.unit, match.call.position, given)
        yield from _as(Match(linker, call, "", match.line, match.source), names[0])


def _rendered(match: Match) -> Iterator[Use]:
    """`res.render("orders/list")`, where `res` is a parameter without a type."""
    callee, *arguments = match.call.parts
    if callee.term.op != Op.MEMBER or not arguments:
        return
    response, _ = _root(callee)
    if response.term.op in (Op.UNKNOWN, Op.PARAMETER) or is_untyped(match.linker, response):
        found = (each for each in _as(match, "express.Response.render") if isinstance(each, Use))
        yield from (each for each in found if each.key != HOLE and re.fullmatch(rf"[\w./{HOLE}-]+", each.key))


def _fixture(match: Match) -> str:
    """Playwright passes its fixtures to a test by name."""
    root, name = _root(match.call.parts[0])
    _, fixture, *rest = name.split(".") if name.startswith(".") else ["", ""]
    if not match.call.unit.is_test or fixture not in _FIXTURES or root.term.op != Op.PARAMETER:
        return ""
    return ".".join((_FIXTURES[fixture], *rest))


def _sent_by_options(match: Match, sites: Sequence[Site]) -> Iterator[AnyFact]:
    """A generated client hands an object with the URL to a function that is generated too."""
    linker, (callee, *arguments) = match.linker, match.call.parts
    options = {key: value for each in arguments[:2] for key, value in entries(linker, each).items()}
    url = options.get("url") or (options.get("path") if "method" in options else None)
    if not url or "handler" in options or not any(each.startswith(("/", HOLE)) for each in texts(linker, url)):
        return
    names = [each.name for each in origins(linker, callee) if each.name]
    is_ruled = any(wiring_rules(_FAMILY, linker.own_rules).matching(name, is_decorator=False) for name in names)
    is_library = names and not declarations(linker, callee) and not any("hey-api" in name for name in names)
    if not is_ruled and not is_library and (match.name in _VERBS or "method" in options):
        own = (each.line for each in sites if each.term == url.position and url.unit is callee.unit)
        line = min((each for each in own if each >= match.line), default=match.line)
        table = table_named("fetch")
        yield from facts_of(Match(linker, match.call, match.name, line, match.source), table, _BY_OPTIONS)
