"""The routes of ASP.NET's controllers, by attribute and by convention, with their filters and views."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from codedossier.frameworks.facts import verbs
from codedossier.frameworks.joining.urls import ANY, VERBS, joined
from codedossier.frameworks.literals import texts
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, declarations
from codedossier.frameworks.places import Place, line_of, site_place, sites_by_symbol
from codedossier.frameworks.selectors import Match, fill, name_of
from codedossier.ir.links import Flag, Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, External, Unit
from codedossier.ir.wiring import HOLE, WHOLE_PROJECT, AnyFact, Hook, Mount, Request, Route, Use, symbol_router
from codedossier.languages.csharp.reader import ABSTRACT
from codedossier.languages.csharp.types import CALLED

ASPNET = "aspnet"
ROOT = WHOLE_PROJECT + ASPNET
# What a conventional route puts before a controller's name is the prefix of one of these. Web API has routes apart.
CONVENTIONAL = f"{ROOT} conventional"
WEB_API = f"{ROOT} web api"

_HTTP = re.compile("Http(?:Get|Post|Put|Patch|Delete|Head|Options)")
_FILTER = re.compile(r"Authorize|Validate\w*Token|RequireHttps|.*Filter")
_FILTER_METHODS = (
    "OnAuthorization",
    "OnActionExecuting",
    "OnActionExecutionAsync",
    "OnAuthorizationAsync",
    "OnException",
)
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)


def plain_url(template: str) -> str:
    """With only the constraints that all frameworks have."""

    def parameter(found: re.Match[str]) -> str:
        name, rest = found[1], found[2]
        kind = ":int" if re.match(r":(int|long)\b", rest) else ":uuid" if rest.startswith(":guid") else ""
        return f"{{{name}?}}" if rest.endswith("?") or "=" in rest else f"{{{name}{kind}}}"

    return re.sub(r"\{(\*{0,2}\w+)((?:[^{}]|\{\{|\}\})*?)\}(?!\})", parameter, template.removeprefix("~"))


def hook_targets(linker: Linker, classes: Sequence[Entity], methods: Sequence[str]) -> tuple[int, ...]:
    """Those of the methods that each class has, or else the class."""
    found = [
        entity
        for owner in classes
        for entity in [each for name in methods for each in linker.declared_in(owner, name + CALLED)] or [owner]
    ]
    return tuple(each.key for each in found if each.has_symbol)


def route_name(controller: str, action: str) -> str:
    return f"{controller}.{action}"


def view_paths(folder: str, name: str) -> tuple[str, ...]:
    """Where a view of that name is looked for."""
    return (name.lstrip("~/"),) if name.endswith(".cshtml") else (f"{folder}/{name}.cshtml", f"Shared/{name}.cshtml")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    has_verbs = any(_HTTP.fullmatch(site.name) for site in sites)
    for owner in map(unit.entity, range(0 if unit.is_test else len(unit.links.declarations))):
        is_class = owner.declaration.form == "class" and owner.has_symbol and not owner.has(Flag.ABSTRACT)
        if is_class and (has_verbs or owner.declaration.name.endswith("Controller")):
            yield from _Controller(linker, owner, sites).facts()


class _Controller:
    def __init__(self, linker: Linker, owner: Entity, sites: Sequence[Site]) -> None:
        self.linker = linker
        self.owner = owner
        self.name = owner.declaration.name.removesuffix("Controller")
        self._sites = sites_by_symbol(sites)
        self._lineage = [
            each for each in entities(linker.mro(owner)) if each.has_symbol and not each.has(Flag.ABSTRACT)
        ]
        self._libraries = {each.name for each in linker.mro(owner) if isinstance(each, External)}
        self.area = next((fill(each, "{0}")[0] for each in self._inherited("Area")), "")

    def facts(self) -> Iterator[AnyFact]:
        for method in self._methods(self.owner):
            yield from self._views_and_redirects(method)
        if self.linker.declared_in(self.owner, ABSTRACT):
            return
        actions = {
            each.local_id.partition(".")[2]: each for owner in self._lineage[::-1] for each in self._methods(owner)
        }
        routers: set[tuple[str, str]] = set()
        for action in filter(self._is_action, actions.values()):
            for parent, route in self._routes(action):
                routers.add((parent, route.router))
                yield route
            yield from self._filters(action, symbol_router(action.key))
        for parent, router in sorted(routers):
            yield Mount(**self._at(self.owner), parent=parent, child=router)
            yield from (hook for each in self._lineage for hook in self._filters(each, router))

    def _methods(self, owner: Entity) -> list[Entity]:
        keys = (key for key in self.linker.member_names(owner) if key.endswith(CALLED))
        found = (each for key in keys for each in self.linker.declared_in(owner, key))
        return [each for each in found if each.has_symbol and each.unit is owner.unit]

    def _is_action(self, method: Entity) -> bool:
        is_callback = method.has(Flag.OVERRIDE) and method.declaration.name.startswith(("On", "Dispose"))
        if is_callback or method.has(Flag.STATIC) or self._attributes(method, "NonAction", "ChildActionOnly"):
            return False
        is_controller = self._inherited("Route", "ApiController") or any("Controller" in x for x in self._libraries)
        has_verb = any(_HTTP.fullmatch(each.name) for each in self._attributes(method))
        return has_verb or bool(is_controller and method.has(Flag.ENTRY))

    def _attributes(self, entity: Entity, *names: str) -> list[Match]:
        """All of them, where no name is given."""
        found = ((name_of(each).removesuffix("Attribute"), each) for each in decorators(self.linker, entity))
        return [Match(self.linker, call, name, 0, 0, entity) for name, call in found if not names or name in names]

    def _inherited(self, *names: str) -> list[Match]:
        return next(filter(None, (self._attributes(each, *names) for each in self._lineage)), [])

    def _at(self, entity: Entity, attribute: Match | None = None) -> Place:
        """What is inherited from another file is placed at the class."""
        if entity.unit is not self.owner.unit:
            entity, attribute = self.owner, None
        line = line_of(attribute.call if attribute else None, self._sites.get(entity.declaration.symbol, ()))
        return Place(framework=ASPNET, line=line, source=entity.key)

    def _action_name(self, action: Entity) -> str:
        named = (fill(each, "{0}")[0] for each in self._attributes(action, "ActionName"))
        return next(named, action.declaration.name.removesuffix("Async"))

    def _routes(self, action: Entity) -> Iterator[tuple[str, Route]]:
        """Each with the router that its own is mounted on."""
        name = self._action_name(action)
        tokens = {"controller": self.name, "action": name, "area": self.area}
        for parent, attribute, verb, url in self._templates(action, name):
            yield (
                parent,
                Route(
                    **self._at(action, attribute),
                    router=f"{symbol_router(self.owner.key)} on {parent}",
                    verb=verb,
                    url=plain_url(_TOKEN.sub(lambda found: tokens[found[1].lower()], url)).strip("/"),
                    handlers=(action.key,),
                    name=route_name(self.name, name),
                ),
            )

    def _templates(self, action: Entity, name: str) -> Iterator[tuple[str, Match | None, str, str]]:
        """An attribute with a verb and no template restricts those with a template and no verb."""
        marks = [each for each in self._attributes(action) if _HTTP.fullmatch(each.name) or each.name == "Route"]
        written = [(each, url) for each in marks if each.call.parts[1:] for url in self._urls(each)]
        bare = [each for each in marks if all(each is not other for other, _ in written)]
        allowed = [_verb(each) for each in bare] + [
            verb for each in self._attributes(action, "AcceptVerbs") for verb in verbs(each, "{0:.@text|0:.@name}")
        ]
        is_web_api = "ApiController" in self._libraries
        allowed = allowed or [_verb_in_name(name) if is_web_api else ANY]
        prefixes = [url for each in self._inherited("Route", "RoutePrefix") for url in self._urls(each)]
        for (attribute, url), prefix in product(written, prefixes or [""]):
            whole = url if url.startswith(("/", "~/")) else joined(prefix, url)
            yield from (
                (ROOT, attribute, each, whole)
                for each in (allowed if attribute.name == "Route" else [_verb(attribute)])
            )
        if written and (not bare or any(each.name == "Route" for each, _ in written)):
            return
        parent = ROOT if prefixes else WEB_API if is_web_api else CONVENTIONAL
        for verb, url in product(allowed, prefixes or self._by_convention(action, name, is_web_api)):
            yield parent, next(iter(bare), None), verb, url

    def _urls(self, attribute: Match) -> list[str]:
        """Empty where it only has a name or an order."""
        has_template = any(
            each.term.op != Op.KEYWORD or each.term.name == "template" for each in attribute.call.parts[1:]
        )
        return fill(attribute, "{0|template}") if has_template else []

    def _by_convention(self, action: Entity, name: str, is_web_api: bool) -> list[str]:
        """That of the templates that every project starts with."""
        has_id = any(each.name.lower() == "id" for each in action.declaration.parameters)
        if is_web_api:
            return ["[controller]/{id}" if has_id else "[controller]"]
        start = "[area]/[controller]" if self.area else "[controller]"
        return [f"{start}/[action]" + ("/{id?}" if has_id else ""), *([start] if name == "Index" else [])]

    def _filters(self, entity: Entity, router: str) -> Iterator[Hook]:
        for attribute in self._attributes(entity):
            # `ServiceFilter` and `TypeFilter` name the class that does the work.
            is_indirect = attribute.name in ("ServiceFilter", "TypeFilter") and attribute.call.parts[1:]
            named = attribute.call.parts[1] if is_indirect else attribute.call.parts[0]
            named = named.parts[-1] if named.term.op == Op.HOLDS else named
            classes = declarations(self.linker, named)
            bases = [base.name for each in classes for base in self.linker.mro(each) if isinstance(base, External)]
            if any(_FILTER.fullmatch(each.removesuffix("Attribute")) for each in (attribute.name, *bases)):
                yield Hook(
                    **self._at(entity, attribute),
                    name=name_of(named).removesuffix("Attribute"),
                    targets=hook_targets(self.linker, classes, _FILTER_METHODS),
                    is_external=not classes,
                    router=router,
                )

    def _views_and_redirects(self, method: Entity) -> Iterator[Use | Request]:
        for site in self._sites.get(method.declaration.symbol, ()):
            if site.use != "call" or site.name not in ("View", "PartialView", "RedirectToAction"):
                continue
            at = site_place(ASPNET, method.unit, site)
            given = [texts(self.linker, each) for each in Expression(method.unit, site.term).parts[1:3]]
            names, others, *_ = *given, (), ()
            if site.name == "RedirectToAction":
                for action, controller in product(names or [HOLE], others or [self.name]):
                    yield Request(**at, verb="GET", route=route_name(controller, action))
                continue
            folder = "/".join(filter(None, (self.area, "Views", self.name)))
            for name in names or [self._action_name(method) if method.has(Flag.ENTRY) else HOLE]:
                yield Use(**at, channel="template", key=name, other_keys=view_paths(folder, name))


def _verb(attribute: Match) -> str:
    return attribute.name.removeprefix("Http").upper()


def _verb_in_name(action: str) -> str:
    """How Web API takes it."""
    return next((verb for verb in VERBS[:7] if action.upper().startswith(verb)), "POST")
