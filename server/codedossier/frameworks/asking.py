"""Finds stored routes by what people write: a URL, a route's pattern, or a line of an access log."""

import re
from sqlite3 import Connection

from codedossier.frameworks.joining.urls import ANY, VERBS, UrlTree, canonical, path_of, takes_verb
from codedossier.ir.wiring import HOLE
from codedossier.store.links import StoredRoute, all_routes

_VERB = "|".join(VERBS)
_WHOLE = re.compile(rf"(?:(?P<verb>(?i:{_VERB}|{ANY}))\s+)?(?P<url>(?:https?://|/)\S*)")
_IN_A_LOG = re.compile(rf"""\b(?P<verb>{_VERB})\s+"?(?P<url>(?:https?://|/)[^\s"]*)""")


def is_url(text: str) -> bool:
    return bool(_WHOLE.fullmatch(text))


def routes_for(db: Connection, text: str) -> list[StoredRoute]:
    """Those that fit it best. Routes that tests register count only where there are no others."""
    asked = _WHOLE.fullmatch(text) or _IN_A_LOG.search(text)
    if not asked or not (path := _path(asked["url"])):
        return []
    tree, in_lower_case, verb = UrlTree[StoredRoute](), UrlTree[StoredRoute](), (asked["verb"] or ANY).upper()
    for route in all_routes(db):
        if takes_verb(route.verb, verb) and HOLE not in route.url:
            tree.add(route.url, route)
            in_lower_case.add(route.url.lower(), route)
    # Some frameworks take a URL in any letter case.
    fitting = list(tree.fitting(path)) or in_lower_case.fitting(path.lower())
    ranked = [((route.is_test, fit, verb not in (ANY, route.verb)), route) for fit, route in fitting]
    best = min((rank for rank, _ in ranked), default=None)
    return list(dict.fromkeys(route for rank, route in ranked if rank == best))


def _path(url: str) -> str | None:
    """A parameter, however it is spelt, fits a parameter alone."""
    return path_of(canonical(url.partition("?")[0]) if url.startswith("/") else url)
