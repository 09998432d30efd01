"""Laravel's routes. A chain of calls registers one, or a group of all that a closure or another file registers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from inflection import singularize

from codedossier.frameworks.grammars.php.classes import (
    Step,
    chains,
    classes_in,
    classes_named,
    listed,
    listed_texts,
    methods_named,
    pairs,
)
from codedossier.frameworks.grammars.php.laravel_middleware import LARAVEL, WHOLE_APPLICATION, hooks
from codedossier.frameworks.joining.urls import ANY, joined
from codedossier.frameworks.literals import items, texts
from codedossier.frameworks.origins import Expression, arguments, names_of
from codedossier.frameworks.places import Place, site_place
from codedossier.ir.links import MODULE, Op, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import APPLICATION, HOLE, Hook, Mount, Route
from codedossier.languages.language import words

_ROUTERS = words("""
    Route Illuminate.Support.Facades.Route Illuminate.Routing.Router Illuminate.Contracts.Routing.Registrar
    Laravel.Lumen.Routing.Router
""")
_VERBS = {verb: verb.upper() for verb in words("get post put patch delete options any")}
# The framework itself answers these.
_ANSWERED = {"view": "GET", "redirect": ANY, "permanentRedirect": ANY}
_RESOURCES = words("resource apiResource resources apiResources")
_REGISTERING = words("group match withRouting").union(_VERBS, _ANSWERED, _RESOURCES)
# The verbs of each action of a resource, and what follows the resource's own URL.
_ACTIONS = {
    "index": ("GET", ""),
    "create": ("GET", "create"),
    "store": ("POST", ""),
    "show": ("GET", "{}"),
    "edit": ("GET", "{}/edit"),
    "update": ("PUT PATCH", "{}"),
    "destroy": ("DELETE", "{}"),
}
_LOADS_ROUTES = re.compile(r"Provider\.php$|(^|/)bootstrap/app\.php$")
_IN_ROUTES = re.compile(r"routes/.*\.php$", re.IGNORECASE)
# Any other file has no known URL until something is seen to load it.
_AT_THE_ROOT = re.compile(r"(^|/)(web|routes)\.php$|(^|/)tests/")

# What is said of a route or a group, in calls of these names or under these keys of an array.
Options = defaultdict[str, list[Expression]]


class _Group(NamedTuple):
    router: str
    controllers: Sequence[Entity] = ()
    namespace: str = ""


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Route | Mount]:
    if any(site.name in ("Route", "Router", "Registrar", "withRouting") for site in sites) or "routes/" in unit.path:
        yield from _RouteFile(linker, unit).facts(sites)


def _file_router(path: str) -> str:
    if _LOADS_ROUTES.search(path):
        return WHOLE_APPLICATION
    return (APPLICATION if _AT_THE_ROOT.search(path) else "router ") + path


def _singular(name: str) -> str:
    return singularize(name).replace("-", "_")


class _RouteFile:
    def __init__(self, linker: Linker, unit: Unit) -> None:
        self.linker = linker
        self.unit = unit
        # By the closure that is each one's body. Its calls come after the call that it is passed to.
        self._groups = {MODULE: _Group(_file_router(unit.path))}

    def facts(self, sites: Sequence[Site]) -> Iterator[Route | Mount]:
        for chain in chains(self.unit, sites):
            step = next((each for each in chain if each.name in _REGISTERING and each.arguments), None)
            if step and (step.name == "withRouting" or self._is_router(chain[0].call, step)):
                yield from self._registered(step, chain)
        for site in (each for each in sites if each.use == "import"):
            if (term := self.unit.links.terms[site.term]).op == Op.IMPORT:
                at, parent = site_place(LARAVEL, self.unit, site), self._group_around(term.at).router
                yield from (Mount(**at, parent=parent, child=each) for each in self._files([term.name]))

    def _is_router(self, first: Expression, step: Step) -> bool:
        """Lumen gives its files a `$router`, and so does a group its closure."""
        receiver = first.parts[0].parts[0]
        if receiver.term.op in (Op.UNKNOWN, Op.PARAMETER):
            is_in_group = first.term.at in self._groups and (first.term.at != MODULE or "routes/" in self.unit.path)
            return is_in_group and (len(step.arguments) > 1 or step.name == "group")
        return not _ROUTERS.isdisjoint(names_of(self.linker, receiver))

    def _group_around(self, closure: int) -> _Group:
        while closure not in self._groups:
            closure = self.unit.links.declarations[closure].parent
        return self._groups[closure]

    def _texts(self, values: Sequence[Expression]) -> list[str]:
        """Put end to end, as prefixes and names are."""
        return ["".join(each) for each in product(*(texts(self.linker, value) or [HOLE] for value in values[:4]))]

    def _files(self, names: Sequence[str]) -> list[str]:
        modules = (rules_of(self.unit).module(self.linker, self.unit, name.rpartition(HOLE)[2]) for name in names)
        known = [_file_router(each.unit.path) for found in modules for each in entities(found)]
        # A name that is partly computed stands for every file that fits it.
        return known or [found[0] for name in names if HOLE in name and (found := _IN_ROUTES.search(name))]

    def _files_in(self, values: Sequence[Expression]) -> list[str]:
        """Also by way of a function such as `base_path`."""
        paths = [each.parts[-1] if each.term.op == Op.CALL else each for each in listed(self.linker, values)]
        return self._files(listed_texts(self.linker, paths))

    def _registered(self, step: Step, chain: list[Step]) -> Iterator[Route | Mount]:
        at, group = site_place(LARAVEL, self.unit, step.site), self._group_around(step.call.term.at)
        if step.name == "withRouting":
            return self._application(at, step)
        options = Options(list)
        for each in chain:
            options["name" if each.name == "as" else each.name] += each.arguments if each is not step else ()
        for key, value in (pair for each in step.arguments for pair in pairs(each)):
            options["name" if key.term.name == "as" else key.term.name].append(value)
        if step.name == "group":
            return self._group(at, group, step.arguments[-1], options)
        return (self._resources if step.name in _RESOURCES else self._routes)(at, group, step, options)

    def _application(self, at: Place, step: Step) -> Iterator[Mount]:
        given = arguments(step.call)
        prefixes = {"web": [""], "api": self._texts([given["apiPrefix"]]) if "apiPrefix" in given else ["api"]}
        for kind in (each for each in prefixes if each in given):
            hook = Hook(**at, name=kind, targets=(), is_external=True)
            for child, url in product(self._files_in(given[kind].parts), prefixes[kind]):
                yield Mount(**at, parent=WHOLE_APPLICATION, child=child, url=url, hooks=(hook,))

    def _group(self, at: Place, outer: _Group, body: Expression, options: Options) -> Iterator[Mount]:
        children = self._files_in([body])
        if body.term.op == Op.DECLARED:
            children = [f"group {body.term.at} in {self.unit.path}"]
            controllers = [found for each in options["controller"] for found in self._classes(outer, each)]
            namespace = "\\".join([outer.namespace, *self._texts(options["namespace"])[:1]])
            self._groups[body.term.at] = _Group(children[0], controllers or outer.controllers, namespace)
        covering, lifted = self._hooks(at, options)
        for child, url, name in product(children, self._texts(options["prefix"]), self._texts(options["name"])):
            yield Mount(**at, parent=outer.router, child=child, url=url, name=name, hooks=covering, lifted=lifted)

    def _routes(self, at: Place, group: _Group, step: Step, options: Options) -> Iterator[Route]:
        given, verbs = step.arguments, [(_VERBS | _ANSWERED).get(step.name, ANY)]
        if step.name == "match":
            verbs = [each.upper() for each in listed_texts(self.linker, [given.pop(0)])]
        urls = self._texts([given.pop(0)] if given else [])
        is_external = step.name in _ANSWERED
        actions = [] if is_external else options["uses"] or given
        handlers = self._handlers(group, actions[0]) if actions else ()
        covering, lifted = self._hooks(at, options)
        for verb, prefix, url, name in product(
            verbs, self._texts(options["prefix"]), urls, self._texts(options["name"])
        ):
            yield Route(
                **at,
                router=group.router,
                verb=verb,
                url=self._constrained(joined(prefix, url).strip("/"), options["where"]),
                handlers=handlers,
                is_external=is_external,
                name=name,
                hooks=covering,
                lifted=lifted,
            )

    def _hooks(self, at: Place, options: Options) -> tuple[tuple[Hook, ...], tuple[Hook, ...]]:
        """Those that are added, and those that are lifted."""
        lifted = options["withoutMiddleware"] + options["excluded_middleware"]
        return hooks(self.linker, at, options["middleware"]), hooks(self.linker, at, lifted)

    def _constrained(self, url: str, where: list[Expression]) -> str:
        """`where('path', '.*')`."""
        written = [pair for each in where for pair in pairs(each)] or zip(where[::2], where[1::2], strict=False)
        for name, pattern in written:
            if pattern.term.name in (".*", ".+", "[0-9]+"):
                url = re.sub(rf"\{{({re.escape(name.term.name)})\??\}}", rf"{{\1:{pattern.term.name}}}", url)
        return url

    def _resources(self, at: Place, group: _Group, step: Step, options: Options) -> Iterator[Route]:
        given = step.arguments
        only, others = (listed_texts(self.linker, options[each]) for each in ("only", "except"))
        others += ("create", "edit") if step.name.startswith("api") else ()
        covering, lifted = self._hooks(at, options)
        renamed = {key.term.name: value.term.name for each in options["names"] for key, value in pairs(each)}
        for written, controller in pairs(given[0]) or pairwise(given[:2]):
            classes = self._classes(group, controller)
            for resource, action in product(self._texts([written]), _ACTIONS):
                handlers = methods_named(self.linker, classes, action)
                if action in others or (only and action not in only) or (classes and not handlers):
                    continue
                base = next(iter(listed_texts(self.linker, options["names"])), resource.rpartition("/")[2])
                url = joined(self._texts(options["prefix"])[0], _action_url(resource, action, "shallow" in options))
                name = renamed.get(action) or f"{base}.{action}"
                for verb in _ACTIONS[action][0].split():
                    yield Route(
                        **at,
                        router=group.router,
                        verb=verb,
                        url=url,
                        handlers=handlers,
                        name=name,
                        hooks=covering,
                        lifted=lifted,
                    )

    def _handlers(self, group: _Group, action: Expression) -> tuple[int, ...]:
        """A closure, `[Cart::class, 'show']`, `Cart::class`, `'Cart@show'`, or a method of the group's controller."""
        if action.term.op == Op.DECLARED and (closure := self.unit.entity(action.term.at)).has_symbol:
            return (closure.key,)
        if len(pair := items(self.linker, action)) == 2:
            return methods_named(self.linker, self._classes(group, pair[0]), self._texts(pair[1:])[0])
        _, at_sign, method = self._texts([action])[0].rpartition("@")
        if not at_sign and method != HOLE and group.controllers:
            return methods_named(self.linker, group.controllers, method)
        return methods_named(self.linker, self._classes(group, action), method if at_sign else "__invoke")

    def _classes(self, group: _Group, value: Expression) -> list[Entity]:
        """A string is relative to a namespace that the file which loads this one may give, so the path decides."""
        if not (written := texts(self.linker, value)):
            return classes_named(self.linker, value)
        name = written[0].partition("@")[0]
        parts = re.findall(r"\w+", name if name.startswith("\\") else f"{group.namespace}\\{name}")
        ending = f"/{'/'.join(parts)}.php".lower()
        named = self.linker.paths_named(f"{parts[-1]}.php") if parts else ()
        paths = [each for each in named if f"/{each}".lower().endswith(ending)]
        paths = [each for each in paths if each.lower().endswith(f"/controllers{ending}")] or paths
        return classes_in(unit)[:1] if len(paths) == 1 and (unit := self.linker.unit(paths[0])) else []


def _action_url(resource: str, action: str, is_shallow: bool) -> str:
    """`photos.comments` has its comments under each photo."""
    prefix, _, nested = resource.rpartition("/")
    *parents, name = nested.split(".")
    ending = _ACTIONS[action][1].replace("{}", f"{{{_singular(name)}}}")
    above = [] if is_shallow and "{" in ending else [f"{each}/{{{_singular(each)}}}" for each in parents]
    return "/".join(filter(None, [prefix, *above, name, ending]))
