"""What NestJS wires by injection: hooks that a module provides for the whole application, and queues."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.facts import hook
from codedossier.frameworks.literals import entries, texts
from codedossier.frameworks.loading import tables
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.frameworks.selectors import Match, fill, name_of, select
from codedossier.frameworks.wiring import source_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, Unit, concrete
from codedossier.ir.wiring import WHOLE_PROJECT, AnyFact, Hook, Offer, Use

FAMILY = "javascript"

_GLOBAL_HOOKS = {
    "APP_GUARD": "canActivate",
    "APP_INTERCEPTOR": "intercept",
    "APP_FILTER": "catch",
    "APP_PIPE": "transform",
}


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    for site in (
        each for each in sites if each.use == "call" and each.name in ("Module", "Processor", "add", "addBulk")
    ):
        match = Match(linker, Expression(unit, site.term), site.name, site.line, source_of(unit, site))
        if site.name.startswith("add"):
            yield from _enqueued(match)
        elif _is_from_nest(linker, match.call):
            yield from _global_hooks(match, sites) if site.name == "Module" else _processors(match, site)


def _is_from_nest(linker: Linker, call: Expression) -> bool:
    return any(each.name.startswith("@nestjs/") for each in origins(linker, call.parts[0]))


def _global_hooks(module: Match, sites: Sequence[Site]) -> Iterator[Hook]:
    table = next(each for each in tables() if each.name == "nestjs")
    for provider in select(module, "0.providers"):
        written = entries(module.linker, provider) if isinstance(provider, Expression) else {}
        method = _GLOBAL_HOOKS.get(name_of(written["provide"])) if "provide" in written else None
        used = next((value for key, value in written.items() if key.startswith("use")), None)
        if method and used:
            is_here = used.unit is module.call.unit
            lines = (site.line for site in sites if is_here and site.term == used.position and site.line >= module.line)
            match = Match(module.linker, module.call, module.name, min(lines, default=module.line), module.source)
            yield hook(match, table, used, [method], WHOLE_PROJECT + table.name)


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
