"""The routes of a Rails application, and the filters that run for each."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.joining.urls import joined
from codedossier.frameworks.origins import Expression, declarations
from codedossier.frameworks.places import Place, site_place
from codedossier.ir.links import Flag, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Instance, Unit
from codedossier.ir.wiring import HOLE, WHOLE_PROJECT, AnyFact, Hook, Mount, Route, Tie
from codedossier.languages.ruby.members import Members
from codedossier.languages.ruby.names import INSTANCE_SIDE
from codedossier.languages.ruby.rails.wiring import (
    MOUNTS,
    WIRING,
    DrawnRoute,
    Filter,
    Mounted,
    TestedAction,
    Wiring,
    filters_key,
    mount_key,
    wiring_in,
)

_APPLICATION = f"{WHOLE_PROJECT}rails"
_MAX_MOUNTS = 4


def place(unit: Unit, site: Site) -> Place:
    return site_place("rails", unit, site)


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    filters: dict[Wiring, Place] = {}
    for site in (each for each in sites if each.name == WIRING):
        written = Expression(unit, site.term)
        match wiring_in(written.term):
            case DrawnRoute() as route:
                yield from _routes(linker, route, written, place(unit, site), place(unit, sites[0]))
            case TestedAction(verb, action):
                targets = _keys(declarations(linker, written.parts[0]))
                yield Tie(
                    **place(unit, site), channel="request", name=f"{verb} {action}", targets=targets, basis="name"
                )
            case Filter() as stated:
                filters[stated] = place(unit, site)
    for position, declaration in enumerate(unit.links.declarations if unit.path.endswith("_controller.rb") else ()):
        if declaration.form == "class" and declaration.name.endswith("Controller") and declaration.bases:
            own = [site for site in sites if site.source == declaration.symbol]
            yield from _hooks(linker, unit.entity(position), filters, place(unit, own[0])) if own else ()


def _keys(found: Sequence[Entity]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(each.key for each in found if each.has_symbol))


def _router(controller: Entity, action: str = "") -> str:
    """Filters cover a controller, or some of its actions, whichever class defines those."""
    return f"router {controller.key}#{action}"


def _routes(linker: Linker, route: DrawnRoute, written: Expression, at: Place, top: Place) -> Iterator[Route | Mount]:
    handlers, controllers = (declarations(linker, part) for part in written.parts)
    router = _APPLICATION
    for controller in [each for each in controllers if each.has_symbol][:1]:
        router = _router(controller, route.action)
        yield Mount(**top, parent=_APPLICATION, child=_router(controller))
        yield Mount(**top, parent=_router(controller), child=router)
    for url, name in _prefixes(linker, written.unit, route.inside, 0):
        yield Route(
            **at,
            router=router,
            verb=route.verb,
            url=joined(url, route.url.lstrip("/")),
            handlers=_keys(handlers),
            is_external=not route.action or route.is_inherited,
            name=route.name and name + route.name,
        )


def _prefixes(linker: Linker, unit: Unit, inside: str, depth: int) -> list[tuple[str, str]]:
    """The URL and name under which an engine or a file of routes is mounted."""
    if not inside:
        return [("/", "")]
    mounts = _declared(linker, unit, MOUNTS, mount_key(inside)) if depth < _MAX_MOUNTS else []
    return [
        (joined(url, mount.url.lstrip("/")), name + (mount.name and f"{mount.name}_"))
        for mount in mounts
        if isinstance(mount, Mounted)
        for url, name in _prefixes(linker, unit, mount.inside, depth + 1)
    ] or [(HOLE, "")]


def _declared(linker: Linker, unit: Unit, namespace: str, key: str) -> list[Wiring | None]:
    found = linker.declared_in(linker.namespace(rules_of(unit), namespace), key)
    return [wiring_in(each.unit.links.terms[linker.as_written(each).value]) for each in found]


def _hooks(linker: Linker, controller: Entity, places: dict[Wiring, Place], top: Place) -> Iterator[Hook]:
    """A controller may skip what it inherits, so each states all of its filters, the inherited ones at its top."""
    members, unit = Members(linker, rules_of(controller.unit)), controller.unit
    chain = reversed(members.chain(controller.declaration.namespace, INSTANCE_SIDE))
    stated = [each for name, _ in chain for each in _declared(linker, unit, name, filters_key(name))]
    filters = [each for each in stated if isinstance(each, Filter)]
    # To name a filter again replaces it.
    for name, position in {each.name: at for at, each in enumerate(filters) if not each.is_skipped}.items():
        added, skips = filters[position], [each for each in filters[position + 1 :] if each.name == name]
        targets = _keys(entities(members.written(Instance(controller), name)))
        actions = [""]
        if added.only or added.left_out or skips:
            named = [action for action in added.only or _actions(controller) if action and _applies(added, action)]
            actions = [action for action in named if not any(_applies(skip, action) for skip in skips)]
        at = places.get(added, top)
        for router in [_router(controller, action) for action in actions] or [""] * (added in places):
            yield Hook(
                **at, name=name, targets=targets, is_external=not targets, router=router, is_after=added.is_after
            )


def _applies(stated: Filter, action: str) -> bool:
    return (not stated.only or action in stated.only) and action not in stated.left_out


def _actions(controller: Entity) -> list[str]:
    own = (controller.unit.entity(each[0]) for each in (controller.declaration.members or {}).values())
    return [each.declaration.name for each in own if each.declaration.form == "function" and not each.has(Flag.PRIVATE)]
