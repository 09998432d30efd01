"""Node's `EventEmitter`. Names such as `error` are used all over, so a listener counts for its own emitter alone."""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.origins import Expression, origins
from codedossier.frameworks.selectors import Match, definitions, fill, select
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Instance, Unit, concrete
from codedossier.ir.wiring import HOLE, Offer, Use

_METHODS = ("emit", "on", "once", "addListener", "prependListener", "prependOnceListener")
_EMITTER = re.compile(r"((node:)?events|eventemitter3)(\.EventEmitter)?|mitt\(\)")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer | Use]:
    for site in (each for each in sites if each.use == "call" and each.name in _METHODS):
        match = Match(linker, Expression(unit, site.term), site.name, site.line, unit.key_of(site.source))
        callee = match.call.parts[0]
        emitters = _emitters(linker, callee.parts[0]) if callee.term.op == Op.MEMBER else []
        for event in fill(match, "{0}") if emitters else ():
            keys = tuple(f"{event} of {each}" for each in emitters)
            if site.name == "emit":
                yield Use(
                    framework="node",
                    line=site.line,
                    source=match.source,
                    channel="event",
                    name=event,
                    key=keys[0],
                    other_keys=keys[1:],
                )
            elif HOLE not in event:
                listeners = [each for one in select(match, "1.@handler") for each in definitions(linker, one)]
                targets = tuple(each.key for each in listeners) or (match.source,)
                for key in keys:
                    yield Offer(
                        framework="node", line=site.line, source=match.source, channel="event", key=key, targets=targets
                    )


def _emitters(linker: Linker, receiver: Expression) -> list[str]:
    """By the workspace's class that extends the emitter, or else by the call that made it."""
    found = [each for each in origins(linker, receiver) if _EMITTER.fullmatch(each.name)]
    values = concrete(linker.evaluate(receiver.unit, receiver.position)) if found else ()
    lines = [entities(linker.mro(each.entity)) for each in values if isinstance(each, Instance)]
    if roots := [own[-1] for line in lines if (own := [each for each in line if each.has_symbol])]:
        return [str(each.key) for each in roots]
    makers = [each.made_by for each in found]
    return [f"{linker.digest(each.unit, each.position)} in {each.unit.path}" if each else "any" for each in makers]
