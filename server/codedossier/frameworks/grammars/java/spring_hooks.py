"""What Spring runs around a handler: advice, validators, interceptors, filters and access rules."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from codedossier.frameworks.boot_settings import context_path
from codedossier.frameworks.grammars.java.annotations import (
    JavaFile,
    ancestors,
    annotation,
    classes_of,
    descends,
    methods,
    nearest,
)
from codedossier.frameworks.grammars.java.spring_mvc import APPLICATION, CONTROLLER, stars_as_parameters
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.places import Place
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import Match, fill, name_of, select
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Instance, Unit
from codedossier.ir.wiring import HOLE, Hook, symbol_router

_ADVICE = compiled(["org.springframework.web.bind.annotation.{,Rest}ControllerAdvice"])
_AROUND = compiled(["org.springframework.web.bind.annotation.{ModelAttribute,InitBinder,ExceptionHandler}"])
_MAPPING = compiled(["org.springframework.web.bind.annotation.*Mapping"])
_BEAN = compiled(["org.springframework.{stereotype.{Component,Service},context.annotation.Configuration}"])
_FILTER = compiled(
    ["org.springframework.web.{filter.*,server.WebFilter}", "{jakarta,javax}.servlet.{,http.Http}Filter"]
)
_WEB_FILTER = compiled(["{jakarta,javax}.servlet.annotation.WebFilter"])
_ACCESS = compiled([
    "org.springframework.security.*.{PreAuthorize,PostAuthorize,Secured}",
    "{jakarta,javax}.annotation.security.RolesAllowed",
])  # fmt: skip
_SPRING = compiled(["org.springframework.*"])
_BEAN_CALL = re.compile(r"@(\w+)\.(\w+)\(")
_RUN = ("validate", "preHandle", "postHandle", "afterCompletion", "doFilter", "doFilterInternal", "filter")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Hook]:
    file = JavaFile(linker, unit, sites, "spring")
    for entity in (each for each in file.declared("class", "function") if each.declaration.decorators):
        if rule := annotation(linker, entity, _ACCESS):
            yield from _access_rule(file, entity, rule)
        if entity.declaration.form == "class":
            yield from _advice(file, entity)
            yield from _filter(file, entity)
    for call in file.calls(_SPRING, "setValidator", "addValidators", "replaceValidators"):
        binders = (each for each in file.declared("function") if each.key == call.source)
        for router in [router for each in binders for router in _covered_by(linker, each.parent)] or [""]:
            yield from (_given(file, call, each, router) for each in call.call.parts[1:])
    for call in file.calls(_SPRING, "addFilter", "addFilterBefore", "addFilterAfter", "addFilterAt"):
        is_limited = any(site.name in ("securityMatcher", "antMatcher") for site in sites)
        yield from (_given(file, call, each, "" if is_limited else APPLICATION) for each in call.call.parts[1:2])
    for call in file.calls(_SPRING, "addInterceptor"):
        included, excluded = (_patterns(file, call, each) for each in ("addPathPatterns", "excludePathPatterns"))
        # With an exclusion that is not known, neither are the routes that it covers.
        router = "" if HOLE in "".join(excluded) else APPLICATION
        hooks = (_given(file, call, each, router) for each in call.call.parts[1:2])
        yield from (replace(each, included=included, excluded=excluded) for each in hooks)


def _covered_by(linker: Linker, owner: Entity) -> list[str]:
    """The routers that the advice in a class applies to. An empty one where that is not known."""
    if advice := annotation(linker, owner, _ADVICE):
        listed = [each for each in select(advice, "assignableTypes") if isinstance(each, Expression)]
        chosen = [symbol_router(each.key) for written in listed for each in classes_of(linker, written)]
        return chosen or [""] if advice.call.parts[1:] else [APPLICATION]
    return [symbol_router(owner.key)] if nearest(linker, ancestors(linker, owner), CONTROLLER) else []


def _advice(file: JavaFile, owner: Entity) -> Iterator[Hook]:
    for router in _covered_by(file.linker, owner):
        for lineage in methods(file.linker, owner):
            if (kind := nearest(file.linker, lineage, _AROUND)) and not nearest(file.linker, lineage, _MAPPING):
                method = lineage[0]
                at = file.at(owner)
                at["line"] = file.at(method, kind)["line"] if method.parent is owner else at["line"]
                yield Hook(
                    **at,
                    name=method.declaration.name,
                    targets=(method.key,),
                    router=router,
                    is_after=kind.name.endswith("ExceptionHandler"),
                )


def _filter(file: JavaFile, owner: Entity) -> Iterator[Hook]:
    """Boot puts each filter that is a bean before every route."""
    mapping = annotation(file.linker, owner, _WEB_FILTER)
    if mapping or (annotation(file.linker, owner, _BEAN) and descends(file.linker, owner, _FILTER)):
        for pattern in fill(mapping, "{urlPatterns|value|0}") if mapping else ["/*"]:
            yield _of_classes(file, file.at(owner), owner.declaration.name, [owner], *_below(file, pattern, "/*"))


def _below(file: JavaFile, pattern: str, wildcard: str) -> tuple[str, str]:
    """The router and prefix for a pattern. Only one for all that is below a path can be told as such."""
    if not pattern.endswith(wildcard) or "*" in pattern.removesuffix(wildcard):
        return "", ""
    return APPLICATION, context_path(file.linker, file.unit.path) + pattern.removesuffix(wildcard)


def _patterns(file: JavaFile, registration: Match, member: str) -> tuple[str, ...]:
    """Those that a call in the registration's chain gives."""
    calls = (
        each for each in file.calls(_SPRING, member) if registration.call in select(each, "@receiver.addInterceptor()")
    )
    written = (stars_as_parameters(each) for call in calls for each in fill(call, "{0:}"))
    return tuple(context_path(file.linker, file.unit.path) + each for each in written)


def _given(file: JavaFile, call: Match, value: Expression, router: str) -> Hook:
    classes = classes_of(file.linker, value)
    name = (classes and classes[0].declaration.name) or name_of(value)
    return _of_classes(file, file.at_call(call), name, classes, router, "")


def _of_classes(file: JavaFile, at: Place, name: str, classes: list[Entity], router: str, prefix: str) -> Hook:
    run = (file.linker.member(Instance(owner), f"{method}()") for owner in classes for method in _RUN)
    found = [*classes, *(each for members in run for each in entities(members)[:1])]
    targets = tuple(each.key for each in found if each.has_symbol)
    return Hook(**at, name=name, targets=targets, is_external=not classes, router=router, prefix=prefix)


def _access_rule(file: JavaFile, guarded: Entity, rule: Match) -> Iterator[Hook]:
    """Its expression may call the workspace's beans, as `@orders.owns(#id)` does."""
    at, router = file.at(guarded, rule), symbol_router(guarded.key)
    calls = [call for text in fill(rule, "{value|0}") for call in _BEAN_CALL.findall(text)]
    if not calls:
        yield Hook(**at, name=name_of(rule.call), targets=(), is_external=True, router=router)
    for bean, method in calls:
        candidates = file.linker.members_named(rules_of(file.unit), f"{method}()") or ()
        targets = tuple(each.key for each in candidates if _bean_name(file.linker, each.parent) == bean)
        yield Hook(**at, name=f"{bean}.{method}", targets=targets, router=router)


def _bean_name(linker: Linker, owner: Entity) -> str:
    bean, name = annotation(linker, owner, _BEAN), owner.declaration.name
    return (bean and fill(bean, "{value|0}")[0]) or name[:1].lower() + name[1:]
