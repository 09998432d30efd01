"""The members that a Thymeleaf template reads, known from the model that a controller renders it with."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.java.annotations import JavaFile, among, annotation, classes_in
from codedossier.frameworks.grammars.java.spring_mvc import views
from codedossier.frameworks.joining.members import ITEM, member_key
from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import Match, fill
from codedossier.frameworks.texts.thymeleaf import member_paths
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Reference, Unit, Values, concrete
from codedossier.ir.wiring import Offer

_MODEL = compiled(["org.springframework.{ui.*,web.servlet.ModelAndView.*}", "{java.util.,Mutable}Map.{put,set}"])
_ATTRIBUTE = compiled(["org.springframework.web.bind.annotation.ModelAttribute"])

# The method that sets it, its name, and its type.
_Attribute = tuple[int, str, Values]


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer]:
    file = JavaFile(linker, unit, sites, "thymeleaf")
    rendered = list(views(file))
    attributes = list(_attributes(file)) if rendered else []
    for at, view in rendered if attributes else ():
        for template in linker.paths_named(f"{view.rpartition('/')[2]}.html"):
            if not template.endswith(f"templates/{view.lstrip('/')}.html"):
                continue
            for path in _paths(linker, template):
                named = [each for each in attributes if each[1] == path[0]]
                for _, _, values in [each for each in named if each[0] == at["source"]] or named:
                    if targets := _members(file, values, path[1:]):
                        yield Offer(**at, channel="query", key=member_key(template, path), targets=targets)


def _paths(linker: Linker, template: str) -> tuple[tuple[str, ...], ...]:
    return linker.remember(("member paths", template), lambda: member_paths(linker.text(template) or ""))


def _attributes(file: JavaFile) -> Iterator[_Attribute]:
    linker, unit = file.linker, file.unit
    for call in file.calls(_MODEL, "addAttribute", "addObject", "put", "set"):
        # A map is the model where Spring passes it in.
        if not call.name.startswith("org.") and call.call.parts[0].parts[0].term.op != Op.ARGUMENT:
            continue
        given = call.call.parts[1:]
        values = linker.evaluate(unit, given[-1].position) if given else ()
        names = texts(linker, given[0]) if len(given) > 1 else _names(None, values)
        yield from ((call.source, name, values) for name in names)
    for method in (each for each in file.declared("function") if each.declaration.decorators):
        if stated := annotation(linker, method, _ATTRIBUTE):
            values = linker.evaluate(unit, method.declaration.value)
            yield from ((method.key, name, values) for name in _names(stated, values))
        for parameter in method.declaration.parameters:
            stated = among(linker, [Expression(unit, each) for each in parameter.decorators], _ATTRIBUTE)
            values = linker.evaluate(unit, parameter.type)
            yield from ((method.key, name, values) for name in _names(stated, values))


def _names(stated: Match | None, values: Values) -> list[str]:
    """An attribute without a name has that of its class."""
    classes = (each.declaration.name for each in classes_in(values))
    written = [name for name in fill(stated, "{value|name|0}") if name] if stated else []
    return written or [name[:1].lower() + name[1:] for name in classes]


def _members(file: JavaFile, values: Values, path: tuple[str, ...]) -> tuple[int, ...]:
    """The getter that the last name stands for, and the field of that name."""
    linker, rules, found = file.linker, rules_of(file.unit), list[Values]()
    for name in path:
        stem = name[:1].upper() + name[1:]
        spellings = ["$element"] if name == ITEM else [f"get{stem}()", f"is{stem}()", f"{name}()", name]
        members = (linker.members(rules, concrete(values), each) for each in spellings)
        found = [each[:1] for each in members if entities(each)]
        values = linker.result(first) if found and isinstance(first := found[0][0], Reference) else ()
    return tuple(dict.fromkeys(each.key for members in found for each in entities(members) if each.has_symbol))
