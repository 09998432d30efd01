"""The members that a template of Django or Jinja reads, by the types of what a view renders it with."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.joining.members import ITEM, Path, member_key
from codedossier.frameworks.literals import entries
from codedossier.frameworks.origins import Expression, arguments
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.texts.jinja import context_users, member_paths
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Reference, Unit, Values, concrete, union
from codedossier.ir.wiring import Offer

_RENDERS = compiled(["{django,flask}.*", "{fastapi,starlette}.templating.*"])
# The place of the template's name. The context follows it.
_PLACES = {"render": 1, "TemplateResponse": 1, "render_to_string": 0, "render_template": 0, "stream_template": 0}
_MAX_TEMPLATES = 32


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer]:
    file = PythonFile(linker, unit, sites, "jinja")
    for at, call in file.calls(_PLACES) if not unit.is_test else ():
        place = _PLACES.get(call.parts[0].term.name)
        if place is None or not file.is_named(call.parts[0], _RENDERS):
            continue
        given = argument(call, str(place + 1), "context")
        context = arguments(call) | (entries(linker, given) if given else {})
        for template in _templates(linker, file.texts(argument(call, str(place), "template_name", "name"))):
            for path in _paths(linker, template):
                if path[0] in context and (targets := _members(linker, context[path[0]], path[1:])):
                    yield Offer(**at, channel="query", key=member_key(template, path), targets=targets)


def _templates(linker: Linker, names: list[str]) -> list[str]:
    """Those of these names, and those that they hand their context on to."""
    waiting, found = list(names), list[str]()
    while waiting and len(found) < _MAX_TEMPLATES:
        name = waiting.pop()
        paths = [each for each in linker.paths_named(name.rpartition("/")[2]) if each.endswith(f"templates/{name}")]
        if len(paths) == 1 and paths[0] not in found:
            found += paths
            waiting += _included(linker, paths[0])
    return found


def _included(linker: Linker, template: str) -> tuple[str, ...]:
    return linker.remember(("jinja includes", template), lambda: context_users(linker.text(template) or ""))


def _paths(linker: Linker, template: str) -> tuple[Path, ...]:
    return linker.remember(("jinja members", template), lambda: member_paths(linker.text(template) or ""))


def _members(linker: Linker, start: Expression, path: Path) -> tuple[int, ...]:
    """Each on the way, after the last loop. A template calls a method without saying so."""
    rules, values, found = rules_of(start.unit), linker.evaluate(start.unit, start.position), list[int]()
    for name in path:
        for step in ("__iter__", "__next__") if name == ITEM else (name,):
            members = linker.members(rules, concrete(values), step)
            found += (
                each.key for each in entities([x for x in members if isinstance(x, Reference)]) if each.has_symbol
            )
            values = _called(linker, linker.contents(members))
        found = [] if name == ITEM else found
    return tuple(dict.fromkeys(found))


def _called(linker: Linker, values: Values) -> Values:
    return union(
        linker.result(each) if isinstance(each, Reference) and each.entity.declaration.form == "function" else (each,)
        for each in values
    )
