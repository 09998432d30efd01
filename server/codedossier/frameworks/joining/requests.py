"""Finds the routes that a request may reach."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from codedossier.frameworks.joining.projects import Projects
from codedossier.frameworks.joining.routes import WholeRoute
from codedossier.frameworks.joining.urls import ANY, UrlTree, path_of, segments, takes_verb
from codedossier.ir.wiring import HOLE, Request
from codedossier.store.links import WiredFile

# The frameworks whose routes take a URL in any letter case.
_IGNORING_CASE = ("aspnet",)


class RouteTable:
    def __init__(self, routes: Iterable[WholeRoute], projects: Projects) -> None:
        self._projects = projects
        self._tree: UrlTree[WholeRoute] = UrlTree()
        self._without_context: UrlTree[WholeRoute] = UrlTree()
        self._without_base: UrlTree[WholeRoute] = UrlTree()
        self._in_lower_case: UrlTree[WholeRoute] = UrlTree()
        self._named: defaultdict[str, list[WholeRoute]] = defaultdict(list)
        for route in routes:
            if route.is_known:
                self._tree.add(route.url, route)
                if route.fact.framework in _IGNORING_CASE:
                    self._in_lower_case.add(route.url.lower(), route)
                for ending in _endings(route.url):
                    self._without_base.add(ending, route)
            if HOLE not in (inner := route.url.removeprefix(route.context)):
                self._without_context.add(inner, route)
            if route.name:
                self._named[route.name].append(route)

    def reached(self, file: WiredFile, request: Request) -> Sequence[WholeRoute]:
        """Those that fit it equally well."""
        path = path_of(request.url)
        if request.route:
            # Routers name their routes apart from each other, and a file asks its own.
            named = self._named.get(request.route, ())
            fitting: list[tuple[tuple[int, ...], WholeRoute]] = [((each.file is not file,), each) for each in named]
        elif path and not _says_nothing(path):
            fitting = list((self._without_context if request.is_inside else self._tree).fitting(path))
            fitting += self._in_lower_case.fitting(path.lower())
            if request.url.startswith(HOLE):
                # Its host is not known, and a route that takes anything says nothing for it.
                fitting = [each for each in fitting if not each[1].url.startswith("/{")]
        else:
            return []
        ranked = [
            (_rank(file, request.verb, path, closeness, route), route)
            for closeness, route in fitting
            # What a test registers is there for that test alone.
            if takes_verb(route.fact.verb, request.verb) and (not route.file.is_test or route.file is file)
        ]
        best = min((rank for rank, _ in ranked), default=None)
        equals = list({id(route): route for rank, route in ranked if rank == best}.values())
        return self._projects.nearest(file.path, equals, lambda route: route.file.path)

    def fits_under_a_base(self, request: Request) -> bool:
        """As `/orders/1` fits `/api/orders/{id}`."""
        fitting = self._without_base.fitting(path_of(request.url) or "/")
        return any(takes_verb(route.fact.verb, request.verb) for _, route in fitting)


def _endings(url: str) -> list[str]:
    """What is left of it without a base of one or two literal segments, if that starts with a literal too."""
    parts = segments(url)
    literals = len(list(takewhile(lambda part: "{" not in part, parts)))
    return ["/".join(parts[start:]) for start in (1, 2) if start < literals]


def _says_nothing(path: str) -> bool:
    return HOLE in path and all(HOLE in segment for segment in segments(path))


def _rank(
    file: WiredFile, verb: str, path: str | None, closeness: tuple[int, ...], route: WholeRoute
) -> tuple[bool, tuple[int, ...], bool, bool]:
    has_other_ending = path is not None and path.endswith("/") != route.url.endswith("/")
    is_other_verb = verb not in (ANY, route.fact.verb)
    return not route.file.is_test or route.file is not file, closeness, has_other_ending, is_other_verb
