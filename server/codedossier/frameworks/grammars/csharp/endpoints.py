"""What an ASP.NET application maps as it starts: minimal APIs and their groups, conventional routes, and middleware."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from codedossier.frameworks.grammars.csharp.controllers import (
    ASPNET,
    CONVENTIONAL,
    ROOT,
    WEB_API,
    hook_targets,
    plain_url,
)
from codedossier.frameworks.joining.urls import ANY
from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression, arguments, declarations
from codedossier.frameworks.places import Place, site_place
from codedossier.frameworks.selectors import name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, rules_of
from codedossier.ir.values import Unit
from codedossier.ir.wiring import APPLICATION, HOLE, AnyFact, Hook, Mount, Route

_VERBS = {f"Map{verb}": verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete")} | {"MapMethods": ANY}
_CONVENTIONS = {"MapControllerRoute": CONVENTIONAL, "MapRoute": CONVENTIONAL, "MapHttpRoute": WEB_API}
_GROUP = "RouteGroupBuilder"
_BUILDERS = (_GROUP, "IEndpointRouteBuilder")
_HOOK_METHODS = ("InvokeAsync", "Invoke")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    has_groups = any(site.name == "MapGroup" or site.name in _BUILDERS for site in sites)
    for site in (each for each in sites if each.use == "call"):
        if has_groups or site.name.startswith(("Map", "Use", "RequireAuthorization", "AddEndpointFilter")):
            yield from _mapped(linker, Expression(unit, site.term), site.name, site_place(ASPNET, unit, site))


def _mapped(linker: Linker, call: Expression, name: str, at: Place) -> Iterator[AnyFact]:
    callee, *given = call.parts
    receiver = _receiver(call)
    if not receiver:
        return
    parent = _router(receiver, at["source"])
    if name == "MapGroup" and given:
        for url in texts(linker, given[0]) or [HOLE]:
            yield Mount(**at, parent=parent, child=_own_router(call), url=plain_url(url))
    elif name in _VERBS and len(given) > 1:
        yield Mount(**at, parent=parent, child=_own_router(call))
        handlers = tuple(each.key for each in declarations(linker, given[-1]) if each.has_symbol)
        for url in texts(linker, given[0]) or [HOLE]:
            url = plain_url(url).strip("/")
            yield Route(**at, router=_own_router(call), verb=_VERBS[name], url=url, handlers=handlers)
    elif name in _CONVENTIONS:
        yield from _conventional(linker, call, _CONVENTIONS[name], at)
    elif name in ("UseMiddleware", "AddEndpointFilter") and callee.term.op == Op.APPLY:
        classes, named = declarations(linker, callee.parts[1]), name_of(callee.parts[1])
        targets = hook_targets(linker, classes, _HOOK_METHODS)
        yield Hook(**at, name=named, targets=targets, is_external=not classes, router=parent)
    elif name == "RequireAuthorization":
        yield Hook(**at, name=name, targets=(), is_external=True, router=parent)
    else:
        yield from _passed(linker, callee, {_router(each, at["source"]) for each in (receiver, *given)} - {ROOT}, at)


def _passed(linker: Linker, callee: Expression, routers: set[str], at: Place) -> Iterator[Mount]:
    """To a function of the workspace. What a library's call returns has no type, so an extension goes by its name."""
    if not routers:
        return
    named = linker.members_named(rules_of(callee.unit), callee.term.name) or ()
    functions = declarations(linker, callee) or (named if len(named) == 1 else ())
    for function, router, kind in product(functions, sorted(routers), _BUILDERS):
        if function.has_symbol:
            yield Mount(**at, parent=router, child=_parameter_router(kind, function.key))


def _receiver(call: Expression) -> Expression | None:
    callee = call.parts[0]
    callee = callee.parts[0] if callee.term.op == Op.APPLY else callee
    return callee.parts[0] if callee.term.op == Op.MEMBER else None


def _own_router(call: Expression) -> str:
    return f"mapping {call.position} in {call.unit.path}"


def _parameter_router(kind: str, function: int) -> str:
    """A group has no known URL until one is passed. Any other builder is the application until then."""
    return f"{'' if kind == _GROUP else APPLICATION}builder in {function}"


def _router(value: Expression | None, function: int) -> str:
    """The group or the route that a chain of calls last made."""
    while value and value.term.op in (Op.CALL, Op.HOLDS):
        if value.term.op == Op.HOLDS:
            value = value.parts[-1]
        elif name_of(value) == "MapGroup" or name_of(value) in _VERBS:
            return _own_router(value)
        else:
            value = _receiver(value)
    is_parameter = value and value.term.op == Op.INSTANCE and name_of(value) in _BUILDERS
    return _parameter_router(name_of(value), function) if value and is_parameter else ROOT


def _conventional(linker: Linker, call: Expression, router: str, at: Place) -> Iterator[Mount]:
    """Controllers have the rest of the template."""
    given = arguments(call)
    template = next((given[key] for key in ("pattern", "url", "routeTemplate", "template", "1") if key in given), None)
    for text in texts(linker, template) if template else ():
        if (found := re.match(r"(.*?)\{controller\b", text)) and "{area" not in text:
            yield Mount(**at, parent=ROOT, child=router, url=plain_url(found[1]))
