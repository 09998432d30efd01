"""Django's middleware, the guards and templates of its views, named routes, and its test client."""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.literals import entries
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, origins
from codedossier.frameworks.places import Place
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import definitions
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import HOLE, WHOLE_PROJECT, AnyFact, Hook, Request, Use, symbol_router

_PROJECT = WHOLE_PROJECT + "django"
_MIDDLEWARE_METHODS = ("__call__", "process_request", "process_view", "process_response", "process_exception")
_POLICIES = ("authentication", "permission", "throttle")
_POLICY_METHODS = ("authenticate", "has_permission", "has_object_permission", "allow_request")
_VIEW = compiled(["django.views.*", "django.contrib.*.views.*", "rest_framework.{views,generics,viewsets}.*"])
_ACCESS_MIXIN = compiled(["django.contrib.auth.mixins.*"])
_REVERSE = compiled(["{django.urls,django.urls.base,django.shortcuts,rest_framework.reverse}.reverse{,_lazy}"])
_REDIRECT = compiled(["django.shortcuts.redirect", "django.http.HttpResponse{,Permanent}Redirect"])
_CLIENT = compiled(["{django,rest_framework}.test.{*TestCase.client,*TestCase.async_client,*Client}"])
_CLIENT_FIXTURES = ("fixture client", "fixture admin_client", "fixture async_client")
_URL = re.compile(r"[^\w\0]|\w+://|.*/")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = PythonFile(linker, unit, sites, "django")
    yield from _settings(file)
    for owner in file.declarations("class"):
        if owner.declaration.bases and any(map(_VIEW.fullmatch, file.library_bases(owner))):
            yield from _view_class(file, owner)
    for function in file.declarations("function") if file.imports("django", "rest_framework") else ():
        if function.declaration.decorators and "request" in [each.name for each in function.declaration.parameters[:1]]:
            own = [each for each in decorators(linker, function) if definitions(linker, each)]
            yield from (file.hook(file.inside(function, each), each, symbol_router(function.key)) for each in own)
    for at, call in file.calls(("redirect", "HttpResponseRedirect", "HttpResponsePermanentRedirect")):
        if file.is_named(call.parts[0], _REDIRECT) and (to := argument(call, "0", "to", "redirect_to")):
            for text in file.texts(to) if not _reversals(file, to) else ():
                is_url = HOLE in text or _URL.match(text)
                yield Request(**at, verb="GET", url=text) if is_url else Request(**at, route=text)
    for at, call in file.calls(("get", "post", "put", "patch", "delete", "head", "options")) if unit.is_test else ():
        if call.parts[0].term.op == Op.MEMBER and _is_client(file, call.parts[0].parts[0]):
            yield from _test_requests(file, at, call)


def _settings(file: PythonFile) -> Iterator[Hook]:
    own = file.unit.module.declaration.members or {}
    for name in ("MIDDLEWARE", "MIDDLEWARE_CLASSES", "REST_FRAMEWORK"):
        for variable in (each for each in map(file.unit.entity, own.get(name, ())) if each.has_symbol):
            if name == "REST_FRAMEWORK":
                # Which views they cover depends on each view's own, so they are linked without a router.
                defaults = entries(file.linker, file.value(variable))
                for policy in _POLICIES:
                    for item in file.items(defaults.get(f"DEFAULT_{policy.upper()}_CLASSES")):
                        yield file.hook(file.inside(variable, item), file.text(item), "", _POLICY_METHODS)
                continue
            for item in file.items(file.value(variable)):
                yield file.hook(file.inside(variable, item), file.text(item), _PROJECT, _MIDDLEWARE_METHODS)
    for at, call in file.calls(("append", "insert")) if file.is_settings else ():
        if call.parts[0].term.op == Op.MEMBER and call.parts[0].parts[0].term.name == "MIDDLEWARE":
            yield file.hook(at, file.text(call.parts[-1]), _PROJECT, _MIDDLEWARE_METHODS)


def _view_class(file: PythonFile, owner: Entity) -> Iterator[AnyFact]:
    router = symbol_router(owner.key)
    for name in ("template_name", *(f"{policy}_classes" for policy in _POLICIES)):
        for variable in (each for each in file.members(owner, name) if each.declaration.form == "variable"):
            holder, value = variable if variable.parent is owner else owner, file.value(variable)
            if name != "template_name":
                for item in file.items(value):
                    at = file.inside(holder, item) | {"source": owner.key}
                    yield file.hook(at, item, router, _POLICY_METHODS)
            elif value.term.op != Op.UNKNOWN:
                at = file.inside(holder, value) | {"source": owner.key}
                for key in filter(None, file.texts(value)):
                    yield Use(**at, channel="template", key=key)
    for name in filter(_ACCESS_MIXIN.fullmatch, file.library_bases(owner)):
        targets = tuple(each.key for test in ("test_func", "has_permission") for each in file.members(owner, test))
        yield Hook(**file.inside(owner), name=name.rpartition(".")[2], targets=targets, is_external=True, router=router)


def _is_client(file: PythonFile, receiver: Expression) -> bool:
    if file.is_named(receiver, _CLIENT):
        return True
    # pytest-django's own fixtures are declared nowhere in the workspace.
    fixture = receiver
    while fixture.term.op in (Op.ARGUMENT, Op.CALL):
        fixture = fixture.parts[0]
    is_fixture = fixture.term.op == Op.SPECIAL and fixture.term.name in _CLIENT_FIXTURES
    return is_fixture and not file.linker.evaluate(file.unit, fixture.position)


def _reversals(file: PythonFile, url: Expression) -> list[Expression]:
    """The `reverse(…)` that it is, with or without a query after it."""
    makers = [each.made_by for each in origins(file.linker, url) if each.made_by]
    sums = [each.parts[1:] for each in makers if each.term.op == Op.CONCAT and len(each.parts) > 2]
    starts = [first for first, second, *_ in sums if file.text(second).startswith(("?", "#"))]
    return [call for each in (url, *starts) for call in file.made_by(each, _REVERSE)]


def _test_requests(file: PythonFile, at: Place, call: Expression) -> Iterator[Request]:
    verb, url = call.parts[0].term.name.upper(), argument(call, "0", "path")
    if url and (reversals := _reversals(file, url)):
        for each in reversals:
            yield from (Request(**at, verb=verb, route=name) for name in file.texts(argument(each, "0", "viewname")))
    else:
        yield from (Request(**at, verb=verb, url=each or HOLE) for each in file.texts(url))
