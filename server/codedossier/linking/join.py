"""The pass after linking, which joins what all files say about frameworks. It only reads, and returns what to write."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from codedossier.frameworks.joining.links import Join
from codedossier.frameworks.joining.routes import WholeRoute
from codedossier.store.database import snapshot
from codedossier.store.graph import STATUSES, Status, all_paths
from codedossier.store.links import (
    Joined,
    Link,
    StoredRoute,
    all_routes,
    first_symbols_at,
    links_by_file,
    wired_files,
)
from codedossier.store.symbols import symbols_by_key
from codedossier.workers.memory import collection_put_off


@collection_put_off()
def join_links(database: Path) -> Joined:
    with snapshot(database) as db:
        files = wired_files(db)
        join = Join(files, all_paths(db) if files else [], partial(first_symbols_at, db))
        # A dictionary keeps the order, and drops what is said twice.
        found: defaultdict[int, dict[Link, None]] = defaultdict(dict)
        for file, link in (*join.links(), *_links_to_hooks(db, join.routes)):
            found[file][link] = None
        wanted = {file: sorted(links, key=lambda link: link.line) for file, links in found.items()}
        stored, routes = dict(links_by_file(db)), _stored_routes(join.routes)
        changed = {file: wanted.get(file, []) for file in wanted | stored if wanted.get(file) != stored.get(file)}
        return Joined(changed, None if routes == all_routes(db) else routes, _counts(wanted))


def _links_to_hooks(db: Connection, routes: Sequence[WholeRoute]) -> Iterator[tuple[int, Link]]:
    """A handler rests on the hooks that cover it, wherever they are named."""
    covered = [(key, hook) for route in routes for key in route.fact.handlers for hook in route.hooks if hook.targets]
    handlers = symbols_by_key(db, {key for key, _ in covered})
    for key, hook in covered:
        if (handler := handlers.get(key)) and hook.source != key:
            link = Link(key, handler.line, "hook", hook.name, "resolved", "route", hook.targets, hook.framework, True)
            yield handler.file, link


def _stored_routes(routes: Sequence[WholeRoute]) -> list[StoredRoute]:
    rows = (
        StoredRoute(
            url=route.url,
            verb=route.fact.verb,
            handler=handler,
            name=route.name,
            title=route.title,
            file=route.file.id,
            line=route.fact.line,
            is_test=bool(route.file.is_test),
            hooks=tuple(dict.fromkeys(key for hook in route.hooks if not hook.is_after for key in hook.targets)),
            later_hooks=tuple(
                dict.fromkeys(key for hook in route.hooks[::-1] if hook.is_after for key in hook.targets)
            ),
        )
        for route in routes
        for handler in route.fact.handlers
    )
    return sorted(dict.fromkeys(rows), key=lambda route: (route.is_test, route.url, route.verb))


def _counts(links: dict[int, list[Link]]) -> dict[str, dict[Status, int]]:
    counts: defaultdict[str, Counter[Status]] = defaultdict(Counter)
    for link in (link for own in links.values() for link in own if not link.is_implied):
        counts[link.framework][link.status] += 1
    return {framework: {status: counts[framework][status] for status in STATUSES} for framework in sorted(counts)}
