"""The routes in Symfony's attributes and annotations, and the methods that its routes in YAML may name."""

from collections.abc import Iterator, Sequence
from itertools import product

from codedossier.frameworks.facts import verbs
from codedossier.frameworks.grammars.php.classes import classes_in, own_methods
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.places import line_of
from codedossier.frameworks.selectors import Match, fill
from codedossier.frameworks.texts.symfony_routes import action_key, definitions, imported_path, option, reads
from codedossier.ir.links import Flag, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import WHOLE_PROJECT, Offer, Route

_ROUTES = (
    "Symfony.Component.Routing.Attribute.Route",
    "Symfony.Component.Routing.Annotation.Route",
    "Sensio.Bundle.FrameworkExtraBundle.Configuration.Route",
)
_IMPORTING_FILES = ("routes.yaml", "routes.yml", "routing.yml", "routing.yaml", "annotations.yaml", "attributes.yaml")
# As a resource, it stands for every class that has routes.
_ALL_CONTROLLERS = "routing.controllers"
_URL = "{path|value|0}"


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Route | Offer]:
    for owner in classes_in(unit):
        if "Controller" in unit.path or "Action" in unit.path:
            yield from _actions(owner)
        yield from _routes(linker, owner, sites)


def _actions(owner: Entity) -> Iterator[Offer]:
    name = f"{owner.parent.declaration.name}.{owner.declaration.name}".replace(".", "\\")
    for method in (each for each in own_methods(owner) if not each.has(Flag.PRIVATE)):
        key = action_key(f"{name}::{method.declaration.name}")
        yield Offer(framework="symfony", line=1, source=method.key, channel="route", key=key, targets=(method.key,))


def _attributes(linker: Linker, entity: Entity, sites: Sequence[Site]) -> list[Match]:
    calls = [each for each in decorators(linker, entity) if each.parts[0].term.name in _ROUTES]
    return [Match(linker, call, "", line_of(call, sites), entity.key, entity) for call in calls]


def _routes(linker: Linker, owner: Entity, sites: Sequence[Site]) -> Iterator[Route]:
    if not any(site.name == "Route" for site in sites):
        return
    outer = _attributes(linker, owner, sites)
    routed = [(method, each) for method in own_methods(owner) for each in _attributes(linker, method, sites)]
    prefixes = [(url, fill(each, "{name}")[0]) for each in outer[:1] for url in fill(each, _URL)]
    if not routed:
        invoked = [each for each in own_methods(owner) if each.declaration.name == "__invoke"]
        routed, prefixes = list(product(invoked, outer)), []
    imports = _imports(linker, owner.unit.path) if routed else []
    for (method, route), imported, prefix in product(routed, imports, prefixes or [("", "")]):
        name = fill(route, "{name}")[0]
        for verb, url in product(verbs(route, "{methods}"), fill(route, _URL)):
            yield Route(
                framework="symfony",
                line=route.line,
                source=method.key,
                router=WHOLE_PROJECT + "symfony",
                verb=verb,
                url="/".join(filter(None, (imported[0].strip("/"), prefix[0].strip("/")))) + url,
                handlers=(method.key,),
                name=name and imported[1] + prefix[1] + name,
            )


def _imports(linker: Linker, path: str) -> list[tuple[str, str]]:
    """The prefix of URLs and that of names, for each import that takes in a file."""
    found: list[tuple[str, str]] = []
    for file in filter(reads, (each for name in _IMPORTING_FILES for each in linker.paths_named(name))):
        for _, _, options in definitions(linker.text(file) or ""):
            is_all = option(options, "resource") == [_ALL_CONTROLLERS] and path.startswith(
                file.rpartition("config/")[0]
            )
            if is_all or f"{path}/".startswith(f"{imported_path(file, options)}/"):
                found += product(option(options, "prefix") or [""], option(options, "name_prefix") or [""])
    return found or [("", "")]
