"""Requests that are sent through a client of unknown kind, as `api.get("/orders/1")` or a test's `client.post(…)`.

Nothing but the verb and the URL says that it is one, so it is a link only where a route fits it beyond doubt.
"""

import re
from collections.abc import Iterable, Iterator

from codedossier.frameworks.joining.urls import VERBS, segments
from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import TEXTS, Expression, declarations, origins
from codedossier.frameworks.places import site_place
from codedossier.frameworks.selectors import name_of
from codedossier.ir.links import Flag, Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Unit, concrete
from codedossier.ir.wiring import Request

_VERBS = {verb.lower(): verb for verb in VERBS[:7]} | {"del": "DELETE"}
_LIKE_A_CLIENT = re.compile(r"(?i)request|client|http|api|agent|axios")
# A page's `<base>` makes these relative to the root.
_FROM_THE_BASE = re.compile(r"api/")


def presumed_requests(linker: Linker, unit: Unit, sites: Iterable[Site]) -> Iterator[Request]:
    for site in sites:
        if site.use != "call" or not (verb := _VERBS.get(site.name.lower())):
            continue
        callee, *arguments = Expression(unit, site.term).parts
        callee = callee.parts[0] if callee.term.op == Op.APPLY else callee
        if callee.term.op != Op.MEMBER or not arguments or not _may_be_url(callee.parts[0], arguments[0]):
            continue
        urls = [url for each in texts(linker, arguments[0]) if (url := _url(each, unit))]
        if urls and _may_be_client(linker, callee) and not any(_is_function(linker, each) for each in arguments[1:]):
            at = site_place("other clients", unit, site)
            yield from (Request(**at, verb=verb, url=url, is_presumed=True) for url in urls)


def _may_be_url(receiver: Expression, argument: Expression) -> bool:
    """Most such calls are a dictionary's, and to trace their keys is costly."""
    if argument.term.op == Op.TEXT:
        return "/" in argument.term.name
    return argument.term.op in TEXTS or bool(_LIKE_A_CLIENT.search(name_of(receiver)))


def _url(text: str, unit: Unit) -> str:
    """Other services have a `/user` too, but a test asks its own application."""
    url = f"/{text}" if _FROM_THE_BASE.match(text) else text
    return url if url.startswith("/") and (unit.is_test or len(segments(url)) > 1) else ""


def _may_be_client(linker: Linker, callee: Expression) -> bool:
    """Not a library's object, a collection, or a class of the workspace that has nothing of a client."""
    receiver = callee.parts[0]
    if any(each.is_external and not each.name.endswith("inject()") for each in origins(linker, receiver)):
        return False
    classes = entities(concrete(linker.evaluate(receiver.unit, receiver.position)))
    if any(not each.unit.path for each in classes):
        return False
    methods = [each for each in declarations(linker, callee) if not each.has(Flag.ABSTRACT)]
    names = [name_of(receiver), *(each.parent.declaration.name for each in methods)]
    return not methods or any(map(_LIKE_A_CLIENT.search, names))


def _is_function(linker: Linker, argument: Expression) -> bool:
    """With one, it registers a route or a mock."""
    return any(each.declaration.form == "function" for each in declarations(linker, argument))
