"""Turns each fact that starts a link into that link."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from codedossier.frameworks.joining.projects import Projects
from codedossier.frameworks.joining.requests import RouteTable
from codedossier.frameworks.joining.routes import Routers, Stated, WholeRoute
from codedossier.frameworks.joining.templates import Templates
from codedossier.frameworks.joining.urls import is_external, under_base
from codedossier.ir.wiring import (
    HOLE,
    AnyFact,
    Fact,
    Hook,
    Mount,
    Offer,
    Prefix,
    Request,
    Route,
    Tie,
    Use,
    decode_facts,
)
from codedossier.model import Channel
from codedossier.store.graph import Status
from codedossier.store.links import Link, WiredFile


class Join:
    def __init__(
        self,
        files: Iterable[WiredFile],
        paths: Sequence[str],
        first_symbols: Callable[[Iterable[str]], Mapping[str, int]],
    ) -> None:
        self._first_symbols = first_symbols
        self._projects = Projects(paths)
        stated = [Stated(file, fact) for file in files for fact in decode_facts(file.facts)]
        self._offers: defaultdict[tuple[Channel, str], list[Stated[Offer]]] = defaultdict(list)
        facts = list(_with_defaults(_confirmed(stated), self._projects))
        for file, fact in facts:
            if isinstance(fact, Offer):
                self._offers[fact.channel, fact.key].append(Stated(file, fact))
        self._facts = [Stated(file, self._with_targets(file, fact)) for file, fact in facts]
        self._templates = Templates(paths, self._projects)
        routers = Routers(self._facts, self._projects)
        self.routes = [
            route for file, fact in self._facts if isinstance(fact, Route) for route in routers.whole(file, fact)
        ]
        self._table = RouteTable(self.routes, self._projects)

    def _with_targets(self, file: WiredFile, fact: AnyFact) -> AnyFact:
        """A route that is written outside code leads to what is offered under the first word of its router."""
        if isinstance(fact, Route) and not fact.handlers:
            fact = replace(fact, handlers=self._targets(file, "route", fact.router.partition(" ")[0]))
        if isinstance(fact, Route | Mount) and (fact.hooks or fact.lifted):
            hooks, lifted = (tuple(self._named_hook(file, hook) for hook in each) for each in (fact.hooks, fact.lifted))
            return replace(fact, hooks=hooks, lifted=lifted)
        return self._named_hook(file, fact) if isinstance(fact, Hook) else fact

    def _named_hook(self, file: WiredFile, hook: Hook) -> Hook:
        """One that is known by a name, as `throttle:60` is, leads to what is offered under that."""
        key = f"{hook.framework} {hook.name.partition(':')[0]}"
        return hook if hook.targets else replace(hook, targets=self._targets(file, "hook", key))

    def _targets(self, file: WiredFile, channel: Channel, key: str) -> tuple[int, ...]:
        return tuple(dict.fromkeys(each for _, offer in self._offered(file, channel, key) for each in offer.targets))

    def links(self) -> Iterator[tuple[int, Link]]:
        """Each with its file."""
        for route in self.routes:
            handlers = route.fact.handlers if route.is_known else ()
            status = _status(handlers, route.fact.is_external and route.is_known)
            yield route.file.id, _link(route.fact, "route", route.title, status, "registration", handlers)
        for file, fact in self._facts:
            if isinstance(fact, Route | Mount):
                yield from ((file.id, _hook_link(hook)) for hook in fact.hooks)
            elif isinstance(fact, Hook):
                yield file.id, _hook_link(fact)
            elif isinstance(fact, Request):
                link = self._request_link(file, fact)
                yield from [(file.id, link)] if not fact.is_presumed or self._is_beyond_doubt(file, fact, link) else ()
            elif isinstance(fact, Use):
                link = (self._template_link if fact.channel == "template" else self._use_link)(file, fact)
                yield from [(file.id, link)] if link.targets or not fact.is_optional else ()
            elif isinstance(fact, Tie):
                yield file.id, _link(fact, fact.channel, fact.name, _status(fact.targets), fact.basis, fact.targets)

    def _request_link(self, file: WiredFile, request: Request) -> Link:
        name = request.route or f"{request.verb} {request.url}"
        if is_external(request.url):
            return _link(request, "request", name, "external")
        routes = self._table.reached(file, request)
        handlers = sorted({handler for route in routes for handler in route.fact.handlers})
        status = _status(handlers, any(route.fact.is_external for route in routes))
        basis = "name" if request.route else "url"
        link = _link(request, "request", name, "ambiguous" if _are_rivals(routes) else status, basis, handlers)
        return replace(link, routes=tuple(sorted({route.title for route in routes})))

    def _is_beyond_doubt(self, file: WiredFile, request: Request, link: Link) -> bool:
        """An application's own client may put a base before the URL. A test's is given it whole."""
        return link.status == "resolved" and bool(file.is_test or not self._table.fits_under_a_base(request))

    def _template_link(self, file: WiredFile, use: Use) -> Link:
        found = (self._templates.named(file, name) for name in (use.key, *use.other_keys))
        targets = sorted(self._first_symbols(next(filter(None, found), ())).values())
        return _link(
            use, "template", use.key, "ambiguous" if len(targets) > 1 else _status(targets), use.basis, targets
        )

    def _use_link(self, file: WiredFile, use: Use) -> Link:
        offers = next(filter(None, (self._offered(file, use.channel, key) for key in (use.key, *use.other_keys))), ())
        lines = {target: each.fact.line for each in reversed(offers) for target in each.fact.targets}
        # An event reaches every listener, and a setting may be defined in many places. A table has one model.
        models = {each.fact.targets for each in offers if use.channel == "query" and not each.fact.is_fallback}
        targets = sorted(lines)
        link = _link(
            use,
            use.channel,
            use.name or use.key,
            "ambiguous" if len(models) > 1 else _status(targets),
            use.basis,
            targets,
        )
        return replace(link, lines=tuple(map(lines.__getitem__, targets)))

    def _offered(self, file: WiredFile, channel: Channel, key: str) -> Sequence[Stated[Offer]]:
        offers = self._offers.get((channel, key), []) if HOLE not in key else []
        offers = [each for each in offers if not each.file.is_test or each.file is file]
        offers = [each for each in offers if not each.fact.is_fallback] or offers
        return offers if channel == "event" else self._projects.nearest(file.path, offers, lambda each: each.file.path)


def _confirmed(facts: list[Stated[AnyFact]]) -> list[Stated[AnyFact]]:
    passed = {(fact.framework, fact.child) for _, fact in facts if isinstance(fact, Mount) and not fact.is_tentative}

    def holds(fact: AnyFact) -> bool:
        router = fact.parent if isinstance(fact, Mount) else fact.router if isinstance(fact, Route | Hook) else ""
        return not fact.is_tentative or (fact.framework, router) in passed

    return [each for each in facts if holds(each.fact)]


def _with_defaults(facts: list[Stated[AnyFact]], projects: Projects) -> Iterator[Stated[AnyFact]]:
    """Fills in the URLs that start with a setting of their project."""
    defaults = {
        (projects.of(file.path), fact.key): fact.default
        for file, fact in facts
        if isinstance(fact, Offer) and fact.default is not None and not file.is_test
    }
    for file, fact in facts:
        setting = fact.setting if isinstance(fact, Prefix | Request) else ""
        default = defaults.get((projects.of(file.path), setting)) if setting else None
        if default is not None and isinstance(fact, Request):
            yield Stated(file, replace(fact, url=under_base(default, fact.url)))
        elif default is not None and isinstance(fact, Prefix) and fact.url == HOLE:
            yield Stated(file, replace(fact, url=default))
        else:
            yield Stated(file, fact)


def _are_rivals(routes: Sequence[WholeRoute]) -> bool:
    """The handlers for several verbs of one URL are all meant by what names no verb."""
    by_verb: defaultdict[str, set[tuple[int, ...]]] = defaultdict(set)
    for route in routes:
        by_verb[route.fact.verb].add(route.fact.handlers)
    has_one_handler = len({route.fact.handlers for route in routes}) <= 1
    has_one_url = len({route.url for route in routes}) == 1
    return not has_one_handler and (not has_one_url or any(len(each) > 1 for each in by_verb.values()))


def _status(targets: Sequence[int], is_external: bool = False) -> Status:
    return "resolved" if targets else "external" if is_external else "unresolved"


def _hook_link(hook: Hook) -> Link:
    return _link(hook, "hook", hook.name, _status(hook.targets, hook.is_external), "registration", hook.targets)


def _link(
    fact: Fact, channel: Channel, name: str, status: Status, basis: str = "", targets: Sequence[int] = ()
) -> Link:
    # That of a query says whether it reads or writes, which holds even for a table that is not known.
    basis = basis if status == "resolved" or channel == "query" else ""
    return Link(fact.source, fact.line, channel, name.replace(HOLE, "…"), status, basis, tuple(targets), fact.framework)
