"""An application's URLs, each with its handler and what leads there."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import Field

from codedossier.frameworks.asking import routes_for
from codedossier.frameworks.joining.urls import shown
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import in_scope, scope_prefix
from codedossier.operations.answers.parts import ShortText, Symbol
from codedossier.operations.answers.text import Span, Text, faint, heading, place, row
from codedossier.store.files import file_at, is_folder
from codedossier.store.graph import edges_to
from codedossier.store.links import StoredRoute, all_routes, link_counts, links_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.wording import counted, first_few

# Up to this many routes are shown with their clients and tests, and more only with their numbers.
_DETAILED = 5
_CALLERS_LISTED = 10
_HOOKS_SHOWN = 6


class RoutesParameters(Parameters):
    query: ShortText | None = Field(None, description="A URL, part of one, a verb, a route's name, or a folder.")
    limit: int = Field(100, ge=1, le=10_000, description="How many routes to list.")


class Route(Part):
    verb: str
    # With `…` for a part that is computed at run time.
    url: str
    name: str | None
    handler: Symbol
    # In the order in which they run.
    hooks: list[Symbol]
    # The first of what requests it, outside tests and in them.
    clients: list[Symbol]
    clients_total: int
    tests: list[Symbol]
    tests_total: int


class Routes(Answer):
    routes: list[Route]
    total: int

    def is_empty(self) -> bool:
        return not self.routes


def _hook_names(hooks: Sequence[Symbol]) -> list[str]:
    """A class stands for its methods."""
    names = [hook.qualified_name for hook in hooks]
    return [name for name in names if name.rpartition(".")[0] not in names]


def _render(answer: Routes) -> Text:
    yield heading(counted(answer.total, "route"))
    everywhere = _hook_names(answer.routes[0].hooks) if len(answer.routes) > _DETAILED else []
    everywhere = [name for name in everywhere if all(name in _hook_names(route.hooks) for route in answer.routes)]
    yield from [row(faint(f"  All pass through {', '.join(everywhere)}"))] if everywhere else ()
    for route in answer.routes:
        handler, hooks = route.handler, [name for name in _hook_names(route.hooks) if name not in everywhere]
        counts = ((route.clients_total, "client"), (route.tests_total, "test"))
        details = [counted(*each) for each in counts if each[0]]
        details += [f"through {first_few(hooks, _HOOKS_SHOWN)}"] if hooks else []
        title = f"  {route.verb:<6} {route.url}  ", place(handler.path, handler.line), "  "
        yield row(*title, Span(handler.qualified_name, "name"), faint(f"  {', '.join(details)}" if details else ""))
        if len(answer.routes) <= _DETAILED:
            yield from (row(faint("    client "), *each.title()) for each in route.clients)
            yield from (row(faint("    test   "), *each.title()) for each in route.tests)


def _chosen(context: Context, query: str) -> list[StoredRoute]:
    db, routes = context.db, all_routes(context.db)
    if query and not query.startswith("/") and (is_folder(db, query.rstrip("/")) or file_at(db, query)):
        prefix, handlers = scope_prefix(context, query), symbols_by_key(db, {route.handler for route in routes})
        return [each for each in routes if each.handler in handlers and in_scope(handlers[each.handler].path, prefix)]
    words = query.lower().split()
    holding = [each for each in routes if all(word in f"{each.title} {each.name}".lower() for word in words)]
    found = list(dict.fromkeys([*routes_for(db, query), *holding]))
    return [each for each in found if not each.is_test] or found


def _requesters(context: Context, routes: Sequence[StoredRoute]) -> dict[StoredRoute, list[StoredSymbol]]:
    """A test that names the handler and no URL counts for each of its routes."""
    by_handler, requested = defaultdict(list), defaultdict[int, set[StoredRoute]](set)
    for route in routes:
        by_handler[route.handler].append(route)
    for file in {edge.file for edge in edges_to(context.db, by_handler, ["request"])}:
        for link in links_in_file(context.db, file):
            for handler in link.targets if (link.channel, link.status) == ("request", "resolved") else ():
                for route in by_handler.get(handler, ()):
                    if not link.routes or route.title in link.routes:
                        requested[link.source].add(route)
    found = defaultdict(list)
    for source in symbols_by_key(context.db, requested).values():
        for route in requested[source.key]:
            found[route].append(source)
    return found


@operation(needs=["graph"], render=_render)
def routes(context: Context, asked: RoutesParameters) -> Routes:
    """List a web application's URLs, each with its handler, its guards, and the clients and tests that request it.

    Use it to find the code behind a URL, or the page that calls an endpoint. For what a request then does, use flow.
    """
    chosen = _chosen(context, (asked.query or "").strip())
    listed = chosen[: asked.limit]
    known = symbols_by_key(
        context.db, {key for route in listed for key in (route.handler, *route.hooks, *route.later_hooks)}
    )
    requesters = _requesters(context, listed)

    def described(route: StoredRoute) -> Route:
        clients, tests = ([each for each in requesters[route] if each.is_test == kind] for kind in (0, 1))
        return Route(
            verb=route.verb,
            url=shown(route.url),
            name=route.name or None,
            handler=Symbol.of(known[route.handler]),
            hooks=[Symbol.of(known[key]) for key in route.hooks + route.later_hooks if key in known],
            clients=list(map(Symbol.of, clients[:_CALLERS_LISTED])),
            clients_total=len(clients),
            tests=list(map(Symbol.of, tests[:_CALLERS_LISTED])),
            tests_total=len(tests),
        )

    notes = [f"Listed {len(listed):,} of {len(chosen):,}. Raise `limit` for the rest."] if listed != chosen else []
    if not chosen and not link_counts(context.db):
        notes.append("No framework that Dossier knows was found. A team can add rules for its own in .dossier.toml.")
    return Routes(routes=[described(each) for each in listed if each.handler in known], total=len(chosen), notes=notes)
