"""What NestJS wires by modules: where controllers are mounted, hooks for the whole application, settings and queues."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from codedossier.frameworks.facts import hook, place
from codedossier.frameworks.joining.urls import joined
from codedossier.frameworks.literals import entries, items, texts
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.frameworks.routers import table_named
from codedossier.frameworks.selectors import Match, Selected, fill, name_of, select
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, Unit, concrete
from codedossier.ir.wiring import HOLE, WHOLE_PROJECT, AnyFact, Hook, Mount, Offer, Prefix, Use, symbol_router

_CALLS = ("Controller", "Module", "Processor", "register", "registerAs", "forRoot", "add", "addBulk")
_APPLICATION = WHOLE_PROJECT + "nestjs"
_MAX_DEPTH = 4
_URL_PREFIX = re.compile(r"[\w/-]{0,40}")
_GLOBAL_HOOKS = {
    "APP_GUARD": "canActivate",
    "APP_INTERCEPTOR": "intercept",
    "APP_FILTER": "catch",
    "APP_PIPE": "transform",
}


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    for site in (each for each in sites if each.use == "call" and each.name in _CALLS):
        match = Match(linker, Expression(unit, site.term), site.name, site.line, unit.key_of(site.source))
        match site.name if site.name.startswith("add") or _is_from_nest(linker, match.call) else "":
            case "add" | "addBulk":
                yield from _enqueued(match)
            case "Controller":
                yield from _mounts(match)
            case "register" if match.call.parts[0].parts and name_of(match.call.parts[0].parts[0]) == "RouterModule":
                yield from _module_prefixes(match, select(match, "0"), "")
            case "Module":
                yield from _global_hooks(match, sites)
            case "Processor":
                yield from _processors(match, site)
            case "registerAs":
                for name, factory in product(fill(match, "{0}"), _factories(match, "1")):
                    yield from _settings(match, name, factory)
            case "forRoot":
                yield from (each for factory in _factories(match, "0.load") for each in _settings(match, "", factory))


def _mounts(controller: Match) -> Iterator[Mount]:
    """On its module, which `RouterModule` may give a prefix, and that on the application."""
    at, module = place(controller, table_named("nestjs")), f"module of {controller.source}"
    yield Mount(**at, parent=module, child=symbol_router(controller.source))
    for version in fill(controller, "{0.version.@text}"):
        parent = _APPLICATION if version else f"{_APPLICATION}.unversioned"
        yield Mount(**at, parent=parent, child=module, url=version and f"v{version}")


def _module_prefixes(match: Match, routes: Sequence[Selected], outer: str, depth: int = 0) -> Iterator[Prefix]:
    linker = match.linker
    for route in (each for each in routes if isinstance(each, Expression) and depth < _MAX_DEPTH):
        written = entries(linker, route)
        paths = (texts(linker, written["path"]) or (HOLE,)) if "path" in written else ("",)
        modules = (each for each in declarations(linker, written.get("module", route)) if each.has_symbol)
        marks = [Match(linker, mark, "", 0, 0) for module in modules for mark in decorators(linker, module)]
        controllers = [
            each for mark in marks for each in select(mark, "0.controllers.@class") if isinstance(each, Entity)
        ]
        for url in (joined(outer, path) for path in paths):
            yield from (
                Prefix(**place(match, table_named("nestjs")), router=f"module of {each.key}", url=url)
                for each in controllers
            )
            if "children" in written:
                yield from _module_prefixes(match, items(linker, written["children"]), url, depth + 1)


def _settings(match: Match, name: str, factory: Entity) -> Iterator[Offer]:
    """`registerAs("mail", () => ({ host }))` defines `mail` and `mail.host`."""
    linker, at = match.linker, place(match, table_named("nestjs"))
    result = Expression(factory.unit, linker.as_written(factory).value)
    target = factory.key if factory.has_symbol else match.source
    for key, value in _nested_values(linker, name, result):
        known = texts(linker, value)
        default = known[0] if len(known) == 1 and _URL_PREFIX.fullmatch(known[0]) else None
        yield Offer(**at, channel="config", key=key, targets=(target,), default=default)


def _factories(match: Match, selector: str) -> list[Entity]:
    written = (each for each in select(match, selector) if isinstance(each, Expression))
    return [each for one in written for each in declarations(match.linker, one) if each.declaration.form == "function"]


def _nested_values(linker: Linker, key: str, value: Expression, depth: int = 0) -> Iterator[tuple[str, Expression]]:
    if key:
        yield key, value
    for name, inner in entries(linker, value).items() if depth < _MAX_DEPTH else ():
        yield from _nested_values(linker, f"{key}.{name}".lstrip("."), inner, depth + 1)


def _is_from_nest(linker: Linker, call: Expression) -> bool:
    return any(each.name.startswith("@nestjs/") for each in origins(linker, call.parts[0]))


def _global_hooks(module: Match, sites: Sequence[Site]) -> Iterator[Hook]:
    for provider in select(module, "0.providers"):
        written = entries(module.linker, provider) if isinstance(provider, Expression) else {}
        method = _GLOBAL_HOOKS.get(name_of(written["provide"])) if "provide" in written else None
        used = next((value for key, value in written.items() if key.startswith("use")), None)
        if method and used:
            is_here = used.unit is module.call.unit
            lines = (site.line for site in sites if is_here and site.term == used.position and site.line >= module.line)
            match = Match(module.linker, module.call, module.name, min(lines, default=module.line), module.source)
            yield replace(hook(match, table_named("nestjs"), used, [method], _APPLICATION), is_after=method == "catch")


def _processors(match: Match, site: Site) -> Iterator[Offer]:
    """BullMQ calls `process`, and Bull the method that names the job."""
    linker, unit = match.linker, match.call.unit
    owners = (each for each in unit.links.declarations if site.term in each.decorators)
    methods = [unit.entity(each) for owner in owners for found in (owner.members or {}).values() for each in found]
    for queue in fill(match, "{0.name|0}"):
        for method in (each for each in methods if each.has_symbol):
            for job in _jobs(linker, method):
                key = f"{queue} {job}".strip()
                yield Offer(
                    framework="bull",
                    line=match.line,
                    source=match.source,
                    channel="event",
                    key=key,
                    targets=(method.key,),
                )


def _jobs(linker: Linker, method: Entity) -> list[str]:
    marks = [Match(linker, each, "", 0, 0) for each in decorators(linker, method) if name_of(each) == "Process"]
    jobs = [job for mark in marks for job in fill(mark, "{0.name|0.@text}")]
    return jobs or ([""] if method.declaration.name == "process" else [])


def _enqueued(match: Match) -> Iterator[Use]:
    callee = match.call.parts[0]
    for field in declarations(match.linker, callee.parts[0]) if callee.term.op == Op.MEMBER else ():
        for queue in _injected_queues(match.linker, callee.parts[0], field):
            for job in fill(match, "{0.@text}"):
                key = f"{queue} {job}".strip()
                yield Use(
                    framework="bull",
                    line=match.line,
                    source=match.source,
                    channel="event",
                    key=key,
                    other_keys=(queue,),
                )


def _injected_queues(linker: Linker, written: Expression, field: Entity) -> list[str]:
    if written.term.op != Op.MEMBER or field.declaration.form != "variable":
        return []
    owners = entities(concrete(linker.evaluate(written.unit, written.term.parts[0])))
    constructors = (each for owner in owners for each in linker.declared_in(owner, "constructor"))
    marks = decorators(linker, field) + [
        Expression(constructor.unit, mark)
        for constructor in constructors
        for parameter in linker.as_written(constructor).parameters
        if parameter.name == field.declaration.name
        for mark in parameter.decorators
    ]
    named = (name for mark in marks if name_of(mark) == "InjectQueue" for name in mark.parts[1:2])
    return [queue for name in named for queue in texts(linker, name)]
