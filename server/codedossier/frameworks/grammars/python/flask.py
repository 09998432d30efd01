"""Flask's `add_url_rule`, its class-based views, the decorators of views, and `url_for`."""

from collections.abc import Iterator, Sequence
from itertools import product

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.places import Place
from codedossier.frameworks.routers import routers, table_named
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import definitions, name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import HOLE, AnyFact, Request, Route, symbol_router

_ROUTE = compiled(["flask.{Flask,Blueprint}.{route,get,post,put,patch,delete}"])
_BLUEPRINT = compiled(["flask.Blueprint"])
_URL_FOR = compiled(["flask.{,helpers.}url_for"])


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = PythonFile(linker, unit, sites, "flask")
    # What the file registers its routes on.
    receivers: list[Expression] = []
    for at, call in file.calls(("add_url_rule",)):
        receivers += call.parts[0].parts[:1]
        yield from _url_rule(file, at, call)
    for function in file.declarations("function"):
        is_wrapped = False
        for call in decorators(linker, function) if function.declaration.decorators else ():
            if call.parts[0].term.op == Op.MEMBER and file.is_named(call.parts[0], _ROUTE):
                receivers.append(call.parts[0].parts[0])
                is_wrapped = True
            # A decorator above the route's is not part of what was registered.
            elif is_wrapped and definitions(linker, call):
                yield file.hook(file.inside(function, call), call, symbol_router(function.key))
    for at, call in file.calls(("url_for",)):
        for name in file.texts(argument(call, "0", "endpoint")) if file.is_named(call.parts[0], _URL_FOR) else ():
            if name.rpartition(".")[2] != "static":
                yield Request(**at, route=_blueprint(file, receivers) + name if name.startswith(".") else name)


def _blueprint(file: PythonFile, receivers: list[Expression]) -> str:
    made = [call for each in dict.fromkeys(receivers) for call in file.made_by(each, _BLUEPRINT)]
    names = {file.text(argument(call, "0", "name")) for call in made}
    return names.pop() if len(names) == 1 else HOLE


def _url_rule(file: PythonFile, at: Place, call: Expression) -> Iterator[Route]:
    callee, view = call.parts[0], argument(call, "2", "view_func")
    if callee.term.op != Op.MEMBER or not view:
        return
    table = table_named("flask")
    verbs = [file.text(each).upper() for each in file.items(argument(call, "methods"))]
    if as_view := file.as_view(view):
        name, handlers = file.text(argument(as_view, "0", "name")), _methods(file, as_view, verbs)
    else:
        name, handlers = name_of(view), dict.fromkeys(verbs or ["GET"], definitions(file.linker, view))
    name = file.text(argument(call, "1", "endpoint")).replace(HOLE, "") or name
    on, urls = routers(file.linker, table, callee.parts[0]), file.texts(argument(call, "0", "rule"))
    for router, url, (verb, found) in product(on, urls, handlers.items()):
        yield Route(**at, router=router, verb=verb, url=url, handlers=tuple(each.key for each in found), name=name)


def _methods(file: PythonFile, as_view: Expression, verbs: list[str]) -> dict[str, list[Entity]]:
    found: dict[str, list[Entity]] = {}
    for owner in definitions(file.linker, as_view.parts[0].parts[0]):
        allowed = verbs or [file.text(each).upper() for each in file.items(file.attribute(owner, "methods"))]
        for verb in allowed or ("GET", "POST", "PUT", "PATCH", "DELETE"):
            if methods := file.members(owner, verb.lower()):
                found[verb] = [*methods, owner]
        found = found or {verb: [*file.members(owner, "dispatch_request"), owner] for verb in allowed or ["GET"]}
    return found
