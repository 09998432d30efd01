"""The resources of Flask-RESTful and Flask-RESTX: classes with a method for each verb."""

from collections.abc import Iterator, Sequence
from itertools import product

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.places import Place
from codedossier.frameworks.routers import routers, table_named
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import definitions
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import AnyFact, Route, symbol_router

_ROUTE = compiled(["flask_{restful,restx,restplus}.{Api,Namespace,Api.namespace()}.{route,resource}"])
_RESOURCE = compiled(["flask_{restful,restx,restplus}.Resource"])
_VERBS = ("get", "post", "put", "patch", "delete")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = PythonFile(linker, unit, sites, "flask")
    for at, call in file.calls(("add_resource",)):
        for resource in definitions(linker, first) if (first := argument(call, "0", "resource")) else ():
            yield from _routes(file, at, call, resource, call.parts[2:])
    for resource in file.declarations("class"):
        if resource.declaration.bases and any(map(_RESOURCE.fullmatch, file.library_bases(resource))):
            for call in (each for each in decorators(linker, resource) if file.is_named(each.parts[0], _ROUTE)):
                yield from _routes(file, file.inside(resource, call), call, resource, call.parts[1:])
            yield from _guards(file, resource)


def _routes(
    file: PythonFile, at: Place, call: Expression, resource: Entity, arguments: list[Expression]
) -> Iterator[Route]:
    on = routers(file.linker, table_named("flask"), call.receiver) if call.receiver else []
    urls = [url for each in arguments if each.term.op != Op.KEYWORD for url in file.texts(each)]
    name = file.text(argument(call, "endpoint")) or resource.declaration.name.lower()
    for router, url, verb in product(on, urls, _VERBS):
        if methods := file.members(resource, verb):
            handlers = tuple(each.key for each in (*methods, resource))
            yield Route(**at, router=router, verb=verb.upper(), url=url, handlers=handlers, name=name)


def _guards(file: PythonFile, resource: Entity) -> Iterator[AnyFact]:
    """The workspace's own decorators, on a method or listed for all of them."""
    for method in (each for verb in _VERBS for each in file.linker.declared_in(resource, verb) if each.has_symbol):
        for call in (each for each in decorators(file.linker, method) if definitions(file.linker, each)):
            yield file.hook(file.inside(method, call), call, symbol_router(method.key))
    for name in ("method_decorators", "decorators"):
        for each in file.items(file.attribute(resource, name)):
            yield file.hook(file.inside(resource, each), each, symbol_router(resource.key))
