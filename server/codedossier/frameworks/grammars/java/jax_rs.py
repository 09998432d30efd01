"""The resources of JAX-RS, with their sub-resources, and MicroProfile's declared clients."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.java.annotations import (
    JavaFile,
    ancestors,
    annotation,
    classes_in,
    methods,
    nearest,
)
from codedossier.frameworks.joining.urls import joined
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import Match, fill
from codedossier.ir.links import Flag, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import WHOLE_PROJECT, AnyFact, Mount, Prefix, Request, Route, symbol_router

_APPLICATION = f"{WHOLE_PROJECT}jax-rs"
_PATH = compiled(["{jakarta,javax}.ws.rs.Path"])
_APPLICATION_PATH = compiled(["{jakarta,javax}.ws.rs.ApplicationPath"])
_VERB = compiled(["{jakarta,javax}.ws.rs.{GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS}"])
_CLIENT = compiled(["org.eclipse.microprofile.rest.client.inject.RegisterRestClient"])
_MAX_LOCATORS = 3


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = JavaFile(linker, unit, sites, "jax-rs")
    for owner in file.declared("class"):
        if root := annotation(linker, owner, _APPLICATION_PATH):
            yield Prefix(**file.at(owner), router=_APPLICATION, url=_url(root))
        client = annotation(linker, owner, _CLIENT)
        path = nearest(linker, ancestors(linker, owner), _PATH)
        if not client and (not path or owner.has(Flag.ABSTRACT)):
            continue
        router = symbol_router(owner.key)
        yield Mount(**file.at(owner), parent=_APPLICATION, child=router, url=_url(path))
        for verb, url, method in _operations(linker, owner, ()):
            at = file.at(method, verb) if method.parent is owner else file.at(owner)
            name = verb.name.rpartition(".")[2]
            if client:
                yield Request(**at, verb=name, url=joined(joined(fill(client, "{baseUri}")[0], _url(path)), url))
            else:
                yield Route(**at, router=router, verb=name, url=url, handlers=(method.key,))


def _url(path: Match | None) -> str:
    return fill(path, "{value|0}")[0] if path else ""


def _operations(linker: Linker, owner: Entity, outer: tuple[Entity, ...]) -> Iterator[tuple[Match, str, Entity]]:
    """A method with a path and no verb returns the resource for all that is below that path."""
    for lineage in methods(linker, owner):
        method, path = lineage[0], nearest(linker, lineage, _PATH)
        if verb := nearest(linker, lineage, _VERB):
            yield verb, _url(path), method
        elif path and len(outer) < _MAX_LOCATORS and owner not in outer:
            for resource in classes_in(linker.evaluate(method.unit, method.declaration.value)):
                for verb, url, inner in _operations(linker, resource, (*outer, owner)):
                    yield verb, joined(_url(path), url), inner
