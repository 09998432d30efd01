"""The events that Spring's beans publish and listen to, and the settings that are injected into them."""

import re
from collections.abc import Iterator, Sequence

import inflection

from codedossier.frameworks.grammars.java.annotations import (
    JavaFile,
    among,
    ancestors,
    annotation,
    classes_of,
    descends,
    full_name,
)
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import Match, fill, name_of, select
from codedossier.ir.links import Flag, Site
from codedossier.ir.rules import Linker, rules_of
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import HOLE, Offer, Use
from codedossier.languages.java.annotated import listener_key

_PUBLISHER = compiled(["org.springframework.*.{publishEvent,multicastEvent}"])
_LISTENER = compiled(["org.springframework.*.{{,Transactional}EventListener,ApplicationModuleListener}"])
_LISTENING_CLASS = compiled(["org.springframework.context.ApplicationListener"])
_INJECTED = compiled(["org.springframework.*.{Value,Scheduled}"])
_PROPERTIES = compiled(["org.springframework.boot.context.properties.ConfigurationProperties"])
_KEY = re.compile(r"\$\{([^${}:]+)")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer | Use]:
    file = JavaFile(linker, unit, sites, "spring")
    for call in file.calls(_PUBLISHER, "publishEvent", "multicastEvent"):
        yield from (use for event in call.call.parts[1:2] for use in _published(file, call, event))
    for entity in file.declared("class", "function", "variable"):
        for event in _heard_by(linker, entity):
            yield Offer(**file.at(entity), channel="event", key=f"java {full_name(event)}", targets=(entity.key,))
        yield from _injected(file, entity)
        if entity.declaration.decorators and (bound := annotation(linker, entity, _PROPERTIES)):
            yield from _bound(file, entity, fill(bound, "{prefix|value|0}")[0])


def _published(file: JavaFile, call: Match, event: Expression) -> Iterator[Use]:
    """One for each of the event's types that has a listener."""
    own = classes_of(file.linker, event)
    types = [each for kind in own for each in ancestors(file.linker, kind)]
    heard = [each for each in types if file.linker.declaring(rules_of(file.unit), listener_key(each.declaration.name))]
    at = file.at_call(call)
    for kind in heard or own:
        yield Use(**at, channel="event", key=f"java {full_name(kind)}", name=kind.declaration.name, basis="type")
    if not own:
        yield Use(**at, channel="event", key=HOLE)


def _heard_by(linker: Linker, method: Entity) -> list[Entity]:
    declaration = method.declaration
    listener = annotation(linker, method, _LISTENER) if declaration.decorators else None
    if not listener and not (
        declaration.name == "onApplicationEvent" and descends(linker, method.parent, _LISTENING_CLASS)
    ):
        return []
    listed = [each for each in select(listener, "classes|value|0") if isinstance(each, Expression)] if listener else []
    written = listed or [Expression(method.unit, each.type) for each in declaration.parameters[:1]]
    return [kind for each in written for kind in classes_of(linker, each)]


def _injected(file: JavaFile, entity: Entity) -> Iterator[Use]:
    declaration = entity.declaration
    written = [
        *declaration.decorators,
        *(each for parameter in declaration.parameters for each in parameter.decorators),
    ]
    found = [match for each in written if (match := among(file.linker, [Expression(file.unit, each)], _INJECTED))]
    names = {name_of(each.call) for each in found}
    lines = (
        sorted(site.line for site in file.sites if site.source == declaration.symbol and site.name in names)
        if found
        else []
    )
    for position, match in enumerate(found):
        at = file.at(entity, match)
        at["line"] = lines[position] if position < len(lines) else at["line"]
        for text in fill(match, "{value|0|cron|fixedDelayString|fixedRateString}"):
            yield from (Use(**at, channel="config", key=key, other_keys=_spellings(key)) for key in _KEY.findall(text))


def _bound(file: JavaFile, owner: Entity, prefix: str) -> Iterator[Use]:
    for field in file.declared("variable"):
        is_bound = field.parent is owner and not field.has(Flag.STATIC)
        if is_bound and not classes_of(file.linker, Expression(file.unit, field.declaration.value)):
            key = f"{prefix}.{inflection.dasherize(inflection.underscore(field.declaration.name))}".lstrip(".")
            yield Use(**file.at(field), channel="config", key=key, other_keys=_spellings(key))


def _spellings(key: str) -> tuple[str, ...]:
    """Boot takes `max-size` from `maxSize` too, and from an environment variable."""
    camel = re.sub(r"-(\w)", lambda found: found[1].upper(), key)
    return camel, key.replace("-", "_"), key.replace("-", "").replace(".", "_").upper()
