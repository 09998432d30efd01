"""Servlets that name their own URLs."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.java.annotations import JavaFile, annotation, methods
from codedossier.frameworks.joining.urls import ANY, VERBS
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import fill
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import WHOLE_PROJECT, Route

_SERVLET = compiled(["{jakarta,javax}.servlet.annotation.WebServlet"])
_VERBS = {f"do{verb.title()}": verb for verb in VERBS} | {"service": ANY}


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Route]:
    file = JavaFile(linker, unit, sites, "servlet")
    for servlet in (each for each in file.declared("class") if each.declaration.decorators):
        if mapping := annotation(linker, servlet, _SERVLET):
            at, urls = file.at(servlet, mapping), fill(mapping, "{urlPatterns|value|0}")
            for method, *_ in methods(linker, servlet):
                for url in urls if (verb := _VERBS.get(method.declaration.name, "")) else ():
                    yield Route(**at, router=f"{WHOLE_PROJECT}servlet", verb=verb, url=url, handlers=(method.key,))
