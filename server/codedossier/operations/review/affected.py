"""The routes and jobs that run changed code."""

import re

from codedossier.operations.answers.parts import Symbol
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import AffectedRoute
from codedossier.store.entry_points import entry_points_among, listeners_among
from codedossier.store.links import routes_of
from codedossier.store.symbols import symbols_by_key

_JOB = re.compile(r"task|job|schedul|cron|process|worker|command|listener|consumer", re.I)


def affected_routes(comparison: Comparison) -> list[AffectedRoute]:
    """The nearest first. One whose URL or hooks changed is as near as one whose handler did."""
    db, distances = comparison.context.db, dict(comparison.dependants.distances)
    rewired = set[str]()
    if comparison.wiring:
        before, after = ({(each.title, each.hooks): each for each in side.routes} for side in comparison.wiring)
        rewired = {after[key].title for key in after.keys() - before.keys()}
        handlers = {handler for route in after.values() if route.title in rewired for handler in route.handlers}
        distances = dict.fromkeys(handlers, -1) | distances
    ranked = [(0 if x.title in rewired else distances[x.handler], x) for x in routes_of(db, distances) if not x.is_test]
    ranked = sorted((each for each in ranked if each[0] >= 0), key=lambda each: each[0])
    symbols = symbols_by_key(db, (route.handler for _, route in ranked))
    return [
        AffectedRoute(route=route.title, handler=Symbol.of(symbols[route.handler]), distance=distance)
        for distance, route in ranked
        if route.handler in symbols
    ]


def affected_jobs(comparison: Comparison) -> list[Symbol]:
    """Listeners, queued tasks, and entry points whose path or annotation says that they run on their own."""
    context, distances = comparison.context, comparison.dependants.distances
    listeners = listeners_among(context.db, distances)
    jobs = []
    for each in symbols_by_key(context.db, listeners | entry_points_among(context.db, distances)).values():
        if each.is_test or each.route or each.kind == "field":
            continue
        header = context.lines(each.file)[each.start_line - 1 : each.line - 1]
        if each.key in listeners or _JOB.search(" ".join([*each.path.split("/")[-3:-1], *header])):
            jobs.append(each)
    return [Symbol.of(each) for each in sorted(jobs, key=lambda each: distances[each.key])]
