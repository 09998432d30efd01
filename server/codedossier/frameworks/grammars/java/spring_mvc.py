"""Spring's mappings: the routes and views of controllers, and the requests of declared clients."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from codedossier.frameworks.boot_settings import context_path, expanded
from codedossier.frameworks.facts import verbs
from codedossier.frameworks.grammars.java.annotations import JavaFile, ancestors, annotation, methods, nearest
from codedossier.frameworks.joining.urls import joined
from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression, declarations
from codedossier.frameworks.places import Place
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import Match, fill
from codedossier.ir.links import Flag, Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import HOLE, WHOLE_PROJECT, AnyFact, Mount, Request, Route, Use, symbol_router
from codedossier.languages.java.expressions import RETURNED

APPLICATION = f"{WHOLE_PROJECT}spring"
CONTROLLER = compiled(["org.springframework.{stereotype.Controller,web.bind.annotation.RestController}"])

_WEB = "org.springframework.web.bind.annotation"
_MAPPING = compiled([
    _WEB + ".{Request,Get,Post,Put,Patch,Delete}Mapping",
    "org.springframework.web.service.annotation.{Http,Get,Post,Put,Patch,Delete}Exchange",
])  # fmt: skip
_RENDERING = compiled([_WEB + ".{{Request,Get,Post,Put,Patch,Delete}Mapping,ExceptionHandler}"])
_BODY = compiled([_WEB + ".{ResponseBody,RestController,RestControllerAdvice,ModelAttribute}"])
_FEIGN = compiled(["org.springframework.cloud.*.FeignClient"])
_VIEW_CALLS = compiled(["org.springframework.web.servlet.{ModelAndView,*.setViewName}"])
_VIEW_FILES = (".html", ".jsp", ".ftlh", ".ftl", ".mustache", ".vm")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = JavaFile(linker, unit, sites, "spring")
    for owner in file.declared("class"):
        if owner.has(Flag.ABSTRACT):
            yield from _declared_requests(file, owner)
        elif owner.declaration.decorators and nearest(linker, ancestors(linker, owner), CONTROLLER):
            yield from _routes(file, owner)
    for at, name in views(file):
        yield _view_fact(file, at, name)


def _urls(file: JavaFile, mapping: Match | None) -> list[str]:
    written = fill(mapping, "{value|path|url|0}") if mapping else [""]
    return [expanded(file.linker, file.unit.path, stars_as_parameters(each)) for each in written]


def stars_as_parameters(pattern: str) -> str:
    """To Spring, one star is one segment."""
    return re.sub(r"(?<![^/])\*(?![^/])", "{any}", pattern)


def _verbs(mapping: Match) -> list[str]:
    return verbs(mapping, "{method.@name|@member}" if mapping.name.startswith(_WEB) else "{method|@member}")


def _routes(file: JavaFile, owner: Entity) -> Iterator[AnyFact]:
    linker, router = file.linker, symbol_router(owner.key)
    context = context_path(linker, file.unit.path)
    for prefix in _urls(file, nearest(linker, ancestors(linker, owner), _MAPPING)):
        yield Mount(**file.at(owner), parent=APPLICATION, child=router, url=joined(context, prefix), context=context)
    for lineage in methods(linker, owner):
        if mapping := nearest(linker, lineage, _MAPPING):
            handler = lineage[0]
            at = file.at(handler, mapping) if handler.parent is owner else file.at(owner)
            for verb, url in product(_verbs(mapping), _urls(file, mapping)):
                yield Route(**at, router=router, verb=verb, url=url, handlers=(handler.key,))


def _declared_requests(file: JavaFile, owner: Entity) -> Iterator[Request]:
    """To call a method of a Feign client or of an HTTP interface is to send its request."""
    linker = file.linker
    feign = annotation(linker, owner, _FEIGN)
    if not feign and not any(site.name.endswith("Exchange") for site in file.sites):
        return
    base = expanded(linker, file.unit.path, joined(fill(feign, "{url}")[0], fill(feign, "{path}")[0])) if feign else ""
    prefixes = _urls(file, nearest(linker, ancestors(linker, owner), _MAPPING))
    for lineage in methods(linker, owner):
        mapping = nearest(linker, lineage, _MAPPING)
        if mapping and (feign or mapping.name.endswith("Exchange")):
            at = file.at(lineage[0], mapping) if lineage[0].parent is owner else file.at(owner)
            for verb, prefix, url in product(_verbs(mapping), prefixes, _urls(file, mapping)):
                whole = joined(joined(base, prefix), url) or "/"
                yield Request(**at, verb=verb.replace("ANY", "GET"), url=re.sub("^/(?=https?://)", "", whole))


def views(file: JavaFile) -> Iterator[tuple[Place, str]]:
    """The name of each view that the file gives to Spring."""
    for call in file.calls(_VIEW_CALLS, "ModelAndView", "setViewName"):
        for name in call.call.parts[1:2] if not file.unit.is_test else ():
            yield from ((file.at_call(call), each) for each in texts(file.linker, name) or (HOLE,))
    returns = [site for site in file.sites if site.name == RETURNED]
    symbols = {site.source for site in returns}
    rendering = [each for each in file.declared("function") if each.declaration.symbol in symbols] if returns else []
    rendering = [each for each in rendering if _renders(file.linker, each)]
    for method in rendering:
        for site in (each for each in returns if each.source == method.declaration.symbol):
            value = Expression(file.unit, site.term).parts[0]
            called = declarations(file.linker, value.parts[0]) if value.term.op == Op.CALL else []
            if own := [each for each in called if each.unit is file.unit and each.declaration.symbol in symbols]:
                rendering += (each for each in own if each not in rendering)
            else:
                yield from ((file.at_site(site), each) for each in texts(file.linker, value) or (HOLE,))


def _renders(linker: Linker, method: Entity) -> bool:
    owner = method.parent
    if nearest(linker, [method, *ancestors(linker, owner)], _BODY):
        return False
    if not nearest(linker, ancestors(linker, owner), CONTROLLER):
        return bool(annotation(linker, method, _RENDERING))
    lineage = next((each for each in methods(linker, owner) if each[0] is method), [method])
    return bool(nearest(linker, lineage, _RENDERING)) and not nearest(linker, lineage, _BODY)


def _view_fact(file: JavaFile, at: Place, name: str) -> Request | Use:
    kind, _, url = name.partition(":")
    if kind in ("redirect", "forward"):
        whole = context_path(file.linker, file.unit.path) + url if url.startswith("/") else url
        return Request(**at, verb="GET" if kind == "redirect" else "ANY", url=whole or HOLE)
    template = name.partition("::")[0].strip()
    return Use(**at, channel="template", key=name, other_keys=tuple(template + end for end in _VIEW_FILES))
