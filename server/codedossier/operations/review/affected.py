"""The routes and jobs that run changed code."""

import re

from codedossier.graph.walk import Reach
from codedossier.linking.wiring_changes import JoinedRoute
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import AffectedRoute
from codedossier.store.entry_points import entry_points_among, listeners_among
from codedossier.store.graph import USING
from codedossier.store.links import routes_of
from codedossier.store.symbols import symbols_by_key

_MAX_REACHED = 20_000
_RUNNING = [relation for relation in USING if relation not in ("request", "route")]
_JOB = re.compile(r"task|job|schedul|cron|process|worker|command|listener|consumer", re.I)


def distances_from_change(comparison: Comparison) -> dict[int, int]:
    """Of all that runs changed code. A page that only links to a route does not run it."""
    keys = (change.body.symbol.key for change in comparison.changes if change.new)
    reach = Reach.starting_at(comparison.context.db, keys, "callers")
    while reach.frontier and len(reach.distances) <= _MAX_REACHED:
        reach.widen(_RUNNING)
    return reach.distances


def affected_routes(comparison: Comparison, distances: dict[int, int]) -> list[AffectedRoute]:
    """The nearest first. One whose URL or hooks changed is as near as one whose handler did."""
    db, rewired = comparison.context.db, list[JoinedRoute]()
    if comparison.wiring:
        known = {(each.title, each.hooks) for each in comparison.wiring[0].routes}
        rewired = [each for each in comparison.wiring[1].routes if (each.title, each.hooks) not in known]
    found = {(x.title, x.handler): distances[x.handler] for x in routes_of(db, distances) if not x.is_test}
    found |= {(each.title, handler): 0 for each in rewired for handler in each.handlers}
    symbols = symbols_by_key(db, (handler for _, handler in found))
    return [
        AffectedRoute(route=title, handler=Symbol.of(symbols[handler]), distance=distance)
        for (title, handler), distance in sorted(found.items(), key=lambda each: each[1])
        if handler in symbols
    ]


def affected_jobs(comparison: Comparison, distances: dict[int, int]) -> list[Symbol]:
    """Listeners, queued tasks, and entry points whose path or annotation says that they run on their own."""
    context = comparison.context
    listeners = listeners_among(context.db, distances)
    jobs = []
    for each in symbols_by_key(context.db, listeners | entry_points_among(context.db, distances)).values():
        if each.is_test or each.route or each.kind == "field":
            continue
        header = context.lines(each.file)[each.start_line - 1 : each.line - 1]
        if each.key in listeners or _JOB.search(" ".join([*each.path.split("/")[-3:-1], *header])):
            jobs.append(each)
    return [Symbol.of(each) for each in sorted(jobs, key=lambda each: distances[each.key])]
