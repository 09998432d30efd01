"""Django's URL patterns, and the routers of REST framework.

Each `path(…)` is a router of its own, mounted on whatever lists it: a module's `urlpatterns`, or an `include`.
"""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument, is_literally
from codedossier.frameworks.joining.urls import ANY
from codedossier.frameworks.literals import entries
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.frameworks.places import Place
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import definitions, name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import HOLE, WHOLE_PROJECT, AnyFact, Mount, Route

_PATTERN = compiled(["django.{urls,urls.conf,conf.urls}.{path,re_path,url}"])
_INCLUDE = compiled(["django.{urls,urls.conf,conf.urls}.include"])
_ADMIN_SITE = compiled(["django.contrib.admin.*.urls"])
_PASSES_PATTERNS = compiled(["django.conf.urls.i18n.i18n_patterns", "rest_framework.*.format_suffix_patterns"])
_REST_ROUTER = compiled(["rest_framework{,_nested}.routers.{,Nested}{Default,Simple}Router"])
_LISTS_VERBS = compiled(["django.views.decorators.http.require_http_methods", "rest_framework.decorators.api_view"])
_REQUIRES_VERB = compiled(["django.views.decorators.http.require_{GET,POST,safe}"])
_ACTION = compiled(["rest_framework.decorators.action"])
# These answer only the verbs that a subclass has methods for.
_BARE_VIEW = compiled(["django.views.{,generic.,generic.base.}View", "rest_framework.*.{,Generic}APIView", "*Mixin"])

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
# What the library's own `get` and `post` call.
_STEPS = ["form_valid", "get_context_data", "get_queryset", "get_object", "get_redirect_url"]
_STEPS += ["list", "create", "retrieve", "update", "destroy", "perform_create", "perform_update", "perform_destroy"]
# A viewset's action: its verb, whether it is for one object, the library's classes that have it, and what those call.
_ACTIONS = {
    "list": ("GET", False, ("ModelViewSet", "ReadOnlyModelViewSet", "ListModelMixin"), "get_queryset"),
    "create": ("POST", False, ("ModelViewSet", "CreateModelMixin"), "perform_create"),
    "retrieve": ("GET", True, ("ModelViewSet", "ReadOnlyModelViewSet", "RetrieveModelMixin"), "get_object"),
    "update": ("PUT", True, ("ModelViewSet", "UpdateModelMixin"), "perform_update"),
    "partial_update": ("PATCH", True, ("ModelViewSet", "UpdateModelMixin"), "update"),
    "destroy": ("DELETE", True, ("ModelViewSet", "DestroyModelMixin"), "perform_destroy"),
}
_GROUP = re.compile(r"\((?!\?:)(?:\?P<(\w+)>)?((?:[^()]|\([^()]*\))*)\)")
_GROUP_KINDS = {r"\d+": ":int", "[0-9]+": ":int", ".*": ":path", ".+": ":path"}
_MAX_NESTING = 16


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = PythonFile(linker, unit, sites, "django")
    for at, call in file.calls(("path", "re_path", "url")) if file.imports("django") else ():
        if file.is_named(call.parts[0], _PATTERN):
            yield from _pattern(file, at, call)
    for at, call in file.calls(("register",)):
        for router in file.made_by(call.receiver, _REST_ROUTER):
            yield from _viewset(file, at, call, router)
    own = unit.module.declaration.members or {}
    for variable in map(unit.entity, own.get("urlpatterns", ())):
        # An imported list is this module's too.
        at = file.inside(variable) if variable.has_symbol else Place(framework="django", line=1, source=0)
        for child in _listed(file, file.value(variable)):
            yield Mount(**at, parent=_of_module(unit), child=child)
    for at, call in file.calls(("append", "extend", "insert")) if "urlpatterns" in own else ():
        if (receiver := call.receiver) and receiver.term.name == "urlpatterns":
            yield from (Mount(**at, parent=_of_module(unit), child=each) for each in _listed(file, call.parts[-1]))
    for variable in map(unit.entity, own.get("ROOT_URLCONF", ())):
        for module in file.module(file.text(file.value(variable))) if variable.has_symbol else ():
            yield Mount(**file.inside(variable), parent=WHOLE_PROJECT + "django", child=_of_module(module.unit))


def _of_module(unit: Unit) -> str:
    return f"urlpatterns in {unit.path}"


def _of_call(file: PythonFile, call: Expression) -> str:
    return f"pattern {file.linker.digest(call.unit, call.position)} in {call.unit.path}"


def _listed(file: PythonFile, patterns: Expression) -> list[str]:
    """The routers in a list of patterns, however it is put together."""
    found: list[str] = []
    level = [patterns]
    for _ in range(_MAX_NESTING):
        inner: list[Expression] = []
        for each in level:
            found += (_of_call(file, call) for call in file.made_by(each, _PATTERN))
            inner += _parts_of_list(file, each)
            if each.term.op == Op.MEMBER and each.term.name == "urls":
                found += (_of_call(file, call) for call in file.made_by(each.parts[0], _REST_ROUTER))
        level = list(dict.fromkeys(inner))
    return list(dict.fromkeys(found))


def _parts_of_list(file: PythonFile, patterns: Expression) -> Iterator[Expression]:
    if patterns.term.op == Op.SPREAD:
        yield from patterns.parts
    elif patterns.term.op in (Op.NAME, Op.MEMBER):
        # One step at a time, since `router.urls` has no maker.
        named = declarations(file.linker, patterns)
        yield from (file.value(each) for each in named if each.declaration.form == "variable")
    for maker in filter(None, (each.made_by for each in origins(file.linker, patterns))):
        is_list = maker.term.op in (Op.LIST, Op.CONCAT)
        if is_list or (maker.term.op == Op.CALL and file.is_named(maker.parts[0], _PASSES_PATTERNS)):
            yield from maker.parts[1:]


def url_of_regex(regex: str) -> str:
    """What is optional is left out. What is neither literal nor a group becomes a hole."""
    groups: list[str] = []

    def set_aside(group: re.Match[str]) -> str:
        groups.append(f"{{{group[1] or 'value'}{_GROUP_KINDS.get(group[2], '')}}}")
        return "\1"

    url = re.sub(r"\(\?:(?:[^()]|\([^()]*\))*\)\?", "", regex.removeprefix("^").removesuffix("$").removesuffix(r"\Z"))
    url = _GROUP.sub(set_aside, re.sub(r"(?<!\()\.[*+]$", "(?P<rest>.*)", url))
    url = re.sub(r"(?<=[/\x01])\?", "", url)
    url = re.sub(r"\\([^\w])|\\\w|[][()|?*+{}^]", lambda sign: sign[1] or HOLE, url)
    return re.sub("\1", lambda _: groups.pop(0) if groups else HOLE, url)


def _pattern(file: PythonFile, at: Place, call: Expression) -> Iterator[AnyFact]:
    router, view = _of_call(file, call), argument(call, "1", "view")
    urls = file.texts(argument(call, "0", "route", "regex"))
    if name_of(call) != "path":
        urls = [url_of_regex(each) for each in urls]
    if not view:
        return
    includes = file.made_by(view, _INCLUDE)
    if _is_library_site(file, view, includes):
        # At the root it would claim every URL that nothing else answers.
        for url in filter(None, urls):
            yield Route(**at, router=router, verb=ANY, url=url + "{rest:path}", handlers=(), is_external=True)
        return
    # `urlpatterns = [path(settings.ROOT, include(urlpatterns))]` moves the site, whose patterns are mounted anyway.
    if urls == [HOLE] and any(each.parts[-1].term.name == "urlpatterns" for each in includes):
        return
    if includes:
        for child, namespace in (each for include in includes for each in _included(file, include)):
            name = f"{namespace}:" if namespace else ""
            yield from (Mount(**at, parent=router, child=child, url=url, name=name) for url in urls)
        return
    # Decorators may be applied on the spot.
    while view.term.op == Op.CALL and name_of(view) != "as_view" and (inner := _wrapped(file, view)):
        yield file.hook(at, view.parts[0], router)
        view = inner
    name = file.text(argument(call, "3", "name"))
    is_external = any(each.is_external for each in origins(file.linker, view))
    for verb, handlers in _handlers(file, view).items():
        keys = tuple(dict.fromkeys(each.key for each in handlers))
        for url in urls:
            yield Route(**at, router=router, verb=verb, url=url, handlers=keys, is_external=is_external, name=name)


def _is_library_site(file: PythonFile, view: Expression, includes: list[Expression]) -> bool:
    """Such as `admin.site.urls`, or `include("allauth.urls")`."""
    dotted = [file.text(argument(each, "0", "arg")) for each in includes]
    is_foreign = any(HOLE not in each and not file.module(each) for each in dotted)
    return is_foreign or file.is_named(view, _ADMIN_SITE)


def _wrapped(file: PythonFile, call: Expression) -> Expression | None:
    inner = argument(call, "0")
    if not inner or inner.term.op == Op.CALL:
        return inner
    return inner if any(each.declaration.form == "function" for each in definitions(file.linker, inner)) else None


def _included(file: PythonFile, include: Expression) -> Iterator[tuple[str, str]]:
    """Each router, with its namespace."""
    patterns, namespace = argument(include, "0", "arg"), file.text(argument(include, "1", "namespace"))
    if len(pair := file.items(patterns)) == 2 and HOLE not in (application := file.text(pair[1])):
        patterns, namespace = pair[0], namespace or application
    if not patterns:
        return
    named = [*file.module(file.text(patterns)), *declarations(file.linker, patterns)]
    for module in (each for each in named if each.declaration.form == "module"):
        variables = file.linker.declared_in(module, "app_name")
        yield _of_module(module.unit), namespace or file.text(file.value(variables[-1]) if variables else None)
    yield from ((child, namespace) for child in _listed(file, patterns))


def _handlers(file: PythonFile, view: Expression) -> dict[str, list[Entity]]:
    """By verb. A class comes after its methods, since its permissions cover the route."""
    if not (call := file.as_view(view)):
        functions = definitions(file.linker, view)
        return dict.fromkeys([verb for each in functions for verb in _verbs(file, each)] or [ANY], functions)
    found: dict[str, list[Entity]] = {}
    for owner in definitions(file.linker, call.parts[0].parts[0]):
        actions = entries(file.linker, mapping) if (mapping := argument(call, "0", "actions")) else {}
        for verb in _VERBS:
            if (methods := file.members(owner, file.text(actions.get(verb)) or verb)) or verb in actions:
                found[verb.upper()] = [*methods, owner]
        if not found or (not actions and not all(map(_BARE_VIEW.fullmatch, file.library_bases(owner)))):
            found[ANY] = [*(each for name in ("dispatch", *_STEPS) for each in file.members(owner, name)), owner]
    return found or {ANY: []}


def _verbs(file: PythonFile, function: Entity) -> list[str]:
    for call in decorators(file.linker, function):
        if file.is_named(call.parts[0], _REQUIRES_VERB):
            return ["POST" if name_of(call).endswith("POST") else "GET"]
        if file.is_named(call.parts[0], _LISTS_VERBS):
            return _verbs_in(file, argument(call, "0", "request_method_list", "http_method_names"))
    return [ANY]


def _verbs_in(file: PythonFile, listed: Expression | None) -> list[str]:
    verbs = [file.text(each).upper() for each in file.items(listed)] if listed else ["GET"]
    return verbs if verbs and HOLE not in verbs else [ANY]


def _viewset(file: PythonFile, at: Place, call: Expression, router: Expression) -> Iterator[Route]:
    prefix, viewset = url_of_regex(file.text(argument(call, "0", "prefix"))), argument(call, "1", "viewset")
    ending = "" if is_literally(argument(router, "trailing_slash"), "False") else "/"
    for owner in definitions(file.linker, viewset) if viewset else ():
        basename = file.text(argument(call, "2", "basename", "base_name")) or _model_name(file, owner)
        key = file.text(file.attribute(owner, "lookup_url_kwarg") or file.attribute(owner, "lookup_field")) or "pk"
        for verb, is_detail, path, name, methods in _actions(file, owner):
            url = "/".join(filter(None, (_nesting(file, router), prefix, f"{{{key}}}" if is_detail else "", path)))
            handlers = tuple(each.key for each in (*methods, owner))
            yield Route(
                **at,
                router=_of_call(file, router),
                verb=verb,
                url=url and url + ending,
                handlers=handlers,
                name=basename and f"{basename}-{name}",
            )


def _nesting(file: PythonFile, router: Expression, depth: int = 0) -> str:
    """`orders/{order_pk}` for `NestedSimpleRouter(parent, "orders", lookup="order")`."""
    parents = file.made_by(argument(router, "0", "parent_router"), _REST_ROUTER) if depth < _MAX_NESTING else []
    if not parents:
        return ""
    prefix = url_of_regex(file.text(argument(router, "1", "parent_prefix")))
    lookup = file.text(argument(router, "lookup")) or "parent"
    return f"{_nesting(file, parents[0], depth + 1)}/{prefix}/{{{lookup}_pk}}".lstrip("/")


def _model_name(file: PythonFile, viewset: Entity) -> str:
    """That of `queryset = Order.objects.filter(…)`."""
    written = file.attribute(viewset, "queryset")
    while written and written.term.op in (Op.CALL, Op.MEMBER):
        if written.term.name == "objects":
            return name_of(written.parts[0]).lower()
        written = written.parts[0]
    return ""


def _actions(file: PythonFile, viewset: Entity) -> Iterator[tuple[str, bool, str, str, list[Entity]]]:
    """The verb, whether it is for one object, the end of its URL and of its name, and its methods."""
    bases = {name.rpartition(".")[2] for name in file.library_bases(viewset)}
    for action, (verb, is_detail, providers, step) in _ACTIONS.items():
        if (methods := file.members(viewset, action)) or bases.intersection(providers):
            yield verb, is_detail, "", "detail" if is_detail else "list", methods or file.members(viewset, step)
    ancestors = [each for each in entities(file.linker.mro(viewset)) if each.unit.path]
    for name in dict.fromkeys(name for each in ancestors for name in file.linker.member_names(each)):
        for method in file.members(viewset, name):
            for call in (each for each in decorators(file.linker, method) if file.is_named(each.parts[0], _ACTION)):
                path = url_of_regex(file.text(argument(call, "url_path"))) or name
                url_name = file.text(argument(call, "url_name")) or name.replace("_", "-")
                for verb in _verbs_in(file, argument(call, "0", "methods")):
                    yield verb, is_literally(argument(call, "1", "detail"), "True"), path, url_name, [method]
