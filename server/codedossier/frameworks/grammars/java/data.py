"""JPA's entities, Spring Data's repositories and MyBatis's mappers."""

import re
from collections.abc import Iterator, Sequence

import inflection

from codedossier.frameworks.grammars.java.annotations import (
    JavaFile,
    annotation,
    classes_held,
    classes_in,
    classes_of,
    field_tie,
    full_name,
)
from codedossier.frameworks.origins import Expression, declarations
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import fill
from codedossier.ir.links import Flag, Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, Instance, Unit
from codedossier.ir.wiring import AnyFact, Offer, Tie, Use

_ENTITY = compiled(["{jakarta,javax}.persistence.Entity"])
_TABLE = compiled([
    "{jakarta,javax}.persistence.Table",
    "org.springframework.data.relational.core.mapping.Table",
    "com.baomidou.mybatisplus.*.TableName",
])  # fmt: skip
_ENTITY_MANAGER = compiled(["{jakarta,javax}.persistence.EntityManager.*", "org.hibernate.*Session{,()}.*"])
_MANAGER_READS = ("find", "getReference", "get", "load")
_MANAGER_WRITES = ("persist", "merge", "remove", "save", "saveOrUpdate", "update", "delete")
_QUERY = compiled(["org.springframework.data.*.{Query,NativeQuery,Procedure}"])
_MODIFYING = compiled(["org.springframework.data.*.Modifying"])
_MAPPER = compiled(["org.apache.ibatis.annotations.Mapper"])
_INLINE_STATEMENT = compiled(["org.apache.ibatis.annotations.{Select,Insert,Update,Delete}{,Provider}"])

_READS = re.compile(r"(find|read|get|query|search|stream|count|exists)(?![a-z]|Class$)")
_WRITES = re.compile(r"(save|insert|delete|remove)(?![a-z])")
_JOINTS = re.compile(r"(?:OrderBy|And|Or|Asc|Desc)(?=[A-Z]|$)")
_OPERATOR = re.compile(
    r"(Is)?(Not)?(Between|(Less|Greater)Than(Equal)?|Before|After|Null|Empty|Like|(Start|End)(ing|s)With|Contain(ing|s)"
    r"|In|True|False|Equals|Exists|Near|Within|(Matches)?Regex)?((All)?Ignor(e|ing)Case)?"
)


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = JavaFile(linker, unit, sites, "spring-data")
    for owner in file.declared("class"):
        if owner.has(Flag.ABSTRACT):
            yield from _derived_queries(file, owner)
            yield from _statements(JavaFile(linker, unit, sites, "mybatis"), owner)
        elif owner.declaration.decorators:
            for table in _tables(linker, owner):
                yield Offer(**file.at(owner), channel="query", key=table, targets=(owner.key,))
    yield from _repository_calls(file)
    if any(site.name in ("EntityManager", "Session", "SessionFactory") for site in sites):
        yield from _manager_calls(JavaFile(linker, unit, sites, "jpa"))


def _tables(linker: Linker, model: Entity) -> list[str]:
    """Without a name of its own, Boot writes the class's in snake case, and plain JPA as it is."""
    entity, table = annotation(linker, model, _ENTITY), annotation(linker, model, _TABLE)
    if table and (name := fill(table, "{name|value|0}")[0]):
        return [name.strip('`"').lower()]
    name = (entity and fill(entity, "{name}")[0]) or model.declaration.name
    return [inflection.underscore(name), name.lower()] if entity or table else []


def _tie(file: JavaFile, model: Entity, line: int, source: int, basis: str) -> Tie:
    name = next(iter(_tables(file.linker, model)), model.declaration.name)
    targets = (model.key,)
    return Tie(
        framework=file.framework, line=line, source=source, channel="query", name=name, targets=targets, basis=basis
    )


def _models(linker: Linker, repository: Entity) -> tuple[Entity, ...]:
    def find() -> Iterator[Entity]:
        for each in linker.mro(repository):
            if (
                isinstance(each, Instance)
                and not each.entity.unit.path
                and each.entity.declaration.name == "Repository"
            ):
                yield from (model for model in classes_in(sum(each.arguments[:1], ())) if model.has_symbol)

    return linker.remember((repository, "models"), lambda: tuple(find()))


def _repository_calls(file: JavaFile) -> Iterator[Tie]:
    linker, terms = file.linker, file.unit.links.terms
    for site in file.sites:
        callee = terms[site.term].parts[0] if site.use == "call" else site.term
        if terms[callee].op != Op.MEMBER or not terms[callee].name.endswith("()") or site.use == "import":
            continue
        receiver = terms[callee].parts[0]
        # A repository is injected. To leave out what calls return saves evaluating every chain again.
        owners = classes_in(linker.evaluate(file.unit, receiver)) if terms[receiver].op != Op.CALL else []
        for model in (model for owner in owners if owner.has(Flag.ABSTRACT) for model in _models(linker, owner)):
            if basis := _access(linker, site.name, declarations(linker, Expression(file.unit, callee))):
                yield _tie(file, model, site.line, file.at_site(site)["source"], basis)


def _access(linker: Linker, name: str, declared: list[Entity]) -> str:
    if any(annotation(linker, each, _MODIFYING) for each in declared):
        return "writes"
    if _WRITES.match(name):
        return "writes"
    return "reads" if _READS.match(name) or any(annotation(linker, each, _QUERY) for each in declared) else ""


def _manager_calls(file: JavaFile) -> Iterator[Tie]:
    for call in file.calls(_ENTITY_MANAGER, *_MANAGER_READS, *_MANAGER_WRITES):
        basis = "reads" if call.name.rpartition(".")[2] in _MANAGER_READS else "writes"
        for model in (each for given in call.call.parts[1:2] for each in classes_of(file.linker, given)):
            if model.has_symbol:
                yield _tie(file, model, call.line, call.source, basis)


def _abstract_methods(file: JavaFile, owner: Entity) -> list[Entity]:
    return [each for each in file.declared("function") if each.parent is owner and each.has(Flag.ABSTRACT)]


def _derived_queries(file: JavaFile, repository: Entity) -> Iterator[Tie]:
    """`findByOwnerLastNameOrderByAge` uses `owner`, its `lastName`, and `age`."""
    for model in _models(file.linker, repository):
        for method in _abstract_methods(file, repository):
            at, name = file.at(method), method.declaration.name
            if basis := _access(file.linker, name, [method]):
                yield _tie(file, model, at["line"], at["source"], basis)
            criteria = "" if annotation(file.linker, method, _QUERY) else name.partition("By")[2]
            for field in (each for part in _JOINTS.split(criteria) for each in _fields(file.linker, model, part)):
                yield field_tie(at, field, "reads")


def _fields(linker: Linker, model: Entity, criterion: str) -> list[Entity]:
    """The longest name that is a field wins, if the rest is an operator or a path from there."""
    for end in reversed([each.start() for each in re.finditer(r"(?<=.)(?=[A-Z_]|$)", criterion[:200])]):
        found = linker.member(Instance(model), criterion[0].lower() + criterion[1:end])
        for field in (each for each in entities(found) if each.has_symbol and each.declaration.form == "variable"):
            rest = criterion[end:].lstrip("_")
            if _OPERATOR.fullmatch(rest):
                return [field]
            if inner := [each for owner in classes_held(linker, field) for each in _fields(linker, owner, rest)]:
                return [field, *inner]
    return []


def _statements(file: JavaFile, mapper: Entity) -> Iterator[Use]:
    linker, namespace = file.linker, full_name(mapper)
    name = mapper.declaration.name
    stem = re.sub(r"(Mapper|Dao|DAO|Repository)$", "", name)
    paths = (path for each in (name, f"{stem}Mapper", stem) for path in linker.paths_named(f"{each}.xml"))
    if annotation(linker, mapper, _MAPPER) or any(f'"{namespace}"' in (linker.text(path) or "") for path in paths):
        for method in _abstract_methods(file, mapper):
            if not annotation(linker, method, _INLINE_STATEMENT):
                own = method.declaration.name
                yield Use(**file.at(method), channel="query", key=f"{namespace}.{own}", name=f"{name}.{own}")
