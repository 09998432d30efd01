"""The statements that are written in annotations: Spring Data's JPQL and SQL, and MyBatis's SQL."""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.java.annotations import JavaFile, annotation, classes_held, classes_in, field_tie
from codedossier.frameworks.places import Place
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import fill
from codedossier.frameworks.sql import table_uses
from codedossier.ir.links import Flag, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Instance, Unit
from codedossier.ir.wiring import Tie, Use

_QUERY = compiled(["org.springframework.data.*.{Query,NativeQuery}"])
_STATEMENT = compiled(["org.apache.ibatis.annotations.{Select,Insert,Update,Delete}"])

_QUOTED = re.compile(r"'[^']*'")
_ALIAS = re.compile(r"(?i)\b(?:from|join|update)\s+(?:fetch\s+)?([\w.]+)\s+(?:as\s+)?(\w+)")
_PATH = re.compile(r"(?<![\w.:#])\w+(?:\.\w+)+")
_ASSIGNMENTS = re.compile(r"(?is)\s*update\s.*?\sset\s(.*?)(?:\swhere\s.*)?")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Tie | Use]:
    spring, mybatis = (JavaFile(linker, unit, sites, name) for name in ("spring-data", "mybatis"))
    for method in spring.declared("function"):
        if not (method.declaration.decorators and method.has(Flag.ABSTRACT)):
            continue
        if statement := annotation(linker, method, _STATEMENT):
            yield from table_uses(mybatis.at(method, statement), " ".join(fill(statement, "{value|0}")))
        elif query := annotation(linker, method, _QUERY):
            at = spring.at(method, query)
            for text in fill(query, "{value|0}"):
                aliases = _aliases(linker, method, text)
                yield from _fields_used(linker, at, aliases, text) if aliases else table_uses(at, text)


def _aliases(linker: Linker, method: Entity, query: str) -> dict[str, list[Entity]]:
    """The entity that each stands for. None in SQL, which names tables."""
    aliases: dict[str, list[Entity]] = {}
    for source, alias in _ALIAS.findall(query):
        if fields := _fields_along(linker, aliases, source):
            aliases[alias] = classes_held(linker, fields[-1])
        elif models := classes_in(rules_of(method.unit).lookup(linker, method.parent, source)):
            aliases[alias] = models
    return aliases


def _fields_along(linker: Linker, aliases: dict[str, list[Entity]], path: str) -> list[Entity]:
    alias, *names = path.split(".")
    owners, found = aliases.get(alias, []), list[Entity]()
    for name in names:
        members = [each for owner in owners for each in entities(linker.member(Instance(owner), name))]
        fields = [each for each in members if each.has_symbol and each.declaration.form == "variable"]
        found += fields
        owners = [owner for field in fields for owner in classes_held(linker, field)]
    return found


def _fields_used(linker: Linker, at: Place, aliases: dict[str, list[Entity]], query: str) -> Iterator[Tie]:
    query = _QUOTED.sub("", query)
    update = _ASSIGNMENTS.fullmatch(query)
    written = {each.partition("=")[0].strip() for each in update[1].split(",")} if update else set()
    for path in dict.fromkeys(_PATH.findall(query)):
        for field in _fields_along(linker, aliases, path):
            yield field_tie(at, field, "writes" if path in written else "reads")
