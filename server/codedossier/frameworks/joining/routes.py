"""Gives each route its whole URL and name, and its hooks, by way of the routers that it is mounted on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from codedossier.frameworks.joining.projects import Projects
from codedossier.frameworks.joining.urls import UrlTree, canonical, joined, path_of, segments, shown, takes_verb
from codedossier.ir.wiring import (
    APPLICATION,
    HOLE,
    WHOLE_PROJECT,
    AnyFact,
    Hook,
    Mount,
    Prefix,
    Route,
    symbol_router,
)
from codedossier.store.links import WiredFile

F = TypeVar("F", covariant=True)

# Routers that are mounted twice on each level have more URLs than anyone reads.
_MAX_URLS = 32
_MAX_STEPS = 1000
_MAX_DEPTH = 32


class Stated(NamedTuple, Generic[F]):
    file: WiredFile
    fact: F


class WholeRoute(Struct, frozen=True):
    file: WiredFile
    fact: Route
    url: str
    name: str
    # The outermost first.
    hooks: tuple[Hook, ...]
    context: str = ""
    lifted: tuple[Hook, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.fact.verb} {shown(self.url)}"

    @property
    def is_known(self) -> bool:
        return HOLE not in self.url


class Routers:
    def __init__(self, facts: Iterable[Stated[AnyFact]], projects: Projects) -> None:
        self._projects = projects
        self._prefixes: defaultdict[str, list[Prefix]] = defaultdict(list)
        self._mounts: defaultdict[str, list[Stated[Mount]]] = defaultdict(list)
        self._hooks: defaultdict[str, list[Stated[Hook]]] = defaultdict(list)
        # Of files whose name is partly computed, each with a pattern for how such a file's router ends.
        self._loose_mounts: list[tuple[re.Pattern[str], Stated[Mount]]] = []
        self._steps = 0
        for file, fact in facts:
            if isinstance(fact, Prefix):
                self._prefixes[self._key(file, fact.router)].append(fact)
            elif isinstance(fact, Mount) and HOLE in fact.child:
                ending = "[^/]*".join(map(re.escape, fact.child.split(HOLE)))
                self._loose_mounts.append(
                    (re.compile(f"^(?:router|application) (?:.*/)?{ending}$"), Stated(file, fact))
                )
            elif isinstance(fact, Mount):
                self._mounts[self._key(file, fact.child)].append(Stated(file, fact))
            elif isinstance(fact, Hook) and fact.router:
                self._hooks[self._key(file, fact.router)].append(Stated(file, fact))

    def _key(self, file: WiredFile, router: str) -> str:
        if not router.startswith(WHOLE_PROJECT):
            return router
        # A test that sets an application up says nothing about the real one.
        return f"{router} {file.path if file.is_test else self._projects.of(file.path)}"

    def whole(self, file: WiredFile, route: Route) -> list[WholeRoute]:
        own = [each.fact for handler in route.handlers for each in self._hooks.get(symbol_router(handler), ())]
        start = WholeRoute(file, route, canonical(route.url), route.name, (*route.hooks, *own), lifted=route.lifted)
        self._steps = 0
        found = islice(self._upwards(start, self._key(file, route.router), Stated(file, route), ()), _MAX_URLS)
        distinct = {(each.url, each.name): each for each in found}
        return [_without_lifted(each) for each in distinct.values() or [replace(start, url=joined(HOLE, start.url))]]

    def _upwards(
        self, route: WholeRoute, router: str, arrival: Stated[Route | Mount], below: tuple[str, ...]
    ) -> Iterator[WholeRoute]:
        """`arrival` is what put the route on this router, and `route` is as that router sees it."""
        self._steps += 1
        if router in below or len(below) > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return
        covering = [hook.fact for hook in self._hooks.get(router, ()) if _covers(hook, arrival, route.url)]
        route = replace(route, hooks=(*covering, *route.hooks))
        mounts = self._mounts.get(router) or [mount for pattern, mount in self._loose_mounts if pattern.match(router)]
        mounts = [each for each in mounts if not each.file.is_test or route.file.is_test]
        # A wrapper mounts it under its parameter, and each call of that wrapper says where.
        mounts = [each for each in mounts if HOLE not in each.fact.url] or mounts
        for prefix in self._prefixes.get(router) or [Prefix(framework="", line=0, source=0, router=router)]:
            inner = route if _is_excluded(route, prefix) else _under(route, prefix.url, prefix.name)
            if not mounts:
                is_root = router.startswith((APPLICATION, WHOLE_PROJECT))
                yield replace(inner, url=joined("/" if is_root else HOLE, inner.url))
            for file, mount in mounts:
                outer = _under(replace(inner, url=route.url) if mount.replaces else inner, mount.url, mount.name)
                outer = replace(outer, hooks=(*mount.hooks, *outer.hooks), context=mount.context)
                outer = replace(outer, lifted=(*mount.lifted, *outer.lifted)) if mount.lifted else outer
                yield from self._upwards(outer, self._key(file, mount.parent), Stated(file, mount), (*below, router))


def _without_lifted(route: WholeRoute) -> WholeRoute:
    if not route.lifted:
        return route
    return replace(route, hooks=tuple(filter(None, (_left_of(hook, route.lifted) for hook in route.hooks))))


def _left_of(hook: Hook, lifted: Sequence[Hook]) -> Hook | None:
    """It is lifted by its name, or class by class with the same arguments. One for the whole application stays."""
    if hook.router.startswith(WHOLE_PROJECT):
        return hook
    alike = [each for each in lifted if each.name.partition(":")[2] == hook.name.partition(":")[2]]
    left = tuple(target for target in hook.targets if all(target not in each.targets for each in alike))
    is_gone = any(each.name == hook.name for each in alike) or (hook.targets and not left)
    return None if is_gone else replace(hook, targets=left)


def _is_excluded(route: WholeRoute, prefix: Prefix) -> bool:
    return _fits(route.url, [url for verb, url in prefix.excluded if takes_verb(verb, route.fact.verb)])


def _fits(url: str, patterns: Sequence[str]) -> bool:
    if not patterns:
        return False
    tree = UrlTree[str]()
    for pattern in patterns:
        tree.add(canonical(pattern), pattern)
    return any(tree.fitting(path_of(joined("/", url)) or "/"))


def _under(route: WholeRoute, url: str, name: str) -> WholeRoute:
    whole_url = joined(canonical(url), route.url) if url else route.url
    return replace(route, url=whole_url, name=route.name and name + route.name)


def _covers(hook: Stated[Hook], arrival: Stated[Route | Mount], url: str) -> bool:
    if hook.fact.is_ordered and hook.file is arrival.file and hook.fact.line > arrival.fact.line:
        return False
    if (hook.fact.included and not _fits(url, hook.fact.included)) or _fits(url, hook.fact.excluded):
        return False
    wanted, present = segments(canonical(hook.fact.prefix)), segments(url)
    if wanted and wanted[-1].endswith(":path}"):
        wanted.pop()
    pairs = zip(wanted, present, strict=False)
    return len(wanted) <= len(present) and all(a == b or a.startswith("{") for a, b in pairs)
