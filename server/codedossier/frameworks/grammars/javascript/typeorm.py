"""TypeORM's entities, and the calls of repositories, managers and active records that read or write them."""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.literals import entries, items
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.frameworks.selectors import Match, fill
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, Instance, Unit
from codedossier.ir.wiring import Offer, Tie

_READS = """find findBy findOne findOneBy findOneOrFail findOneByOrFail findAndCount findAndCountBy findByIds count
    countBy exists existsBy sum average minimum maximum createQueryBuilder"""
_WRITES = "save insert update upsert delete softDelete remove softRemove restore recover increment decrement clear"
_BASES = dict.fromkeys(_READS.split(), "reads") | dict.fromkeys(_WRITES.split(), "writes")
_MAX_STEPS = 6


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer | Tie]:
    for site in (each for each in sites if each.use == "call" and (each.name in _BASES or each.name == "Entity")):
        match = Match(linker, Expression(unit, site.term), site.name, site.line, unit.key_of(site.source))
        if any(each.name.startswith("typeorm.") for each in origins(linker, match.call.parts[0])):
            yield from _tables(match) if site.name == "Entity" else _ties(match)


def _tables(match: Match) -> Iterator[Offer]:
    for model in (each for each in match.call.unit.links.declarations if match.call.position in each.decorators):
        for written in fill(match, "{0.name|0.@text}"):
            table = (written or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", model.name)).lower()
            source = match.source
            yield Offer(
                framework="typeorm", line=match.line, source=source, channel="query", key=table, targets=(source,)
            )


def _ties(match: Match) -> Iterator[Tie]:
    linker, (callee, *arguments) = match.linker, match.call.parts
    if callee.term.op != Op.MEMBER:
        return
    models = _models(linker, callee.parts[0])
    if not models and arguments:
        models = [each for each in declarations(linker, arguments[0]) if _is_model(linker, each)]
        arguments = arguments[1:]
    for model in dict.fromkeys(models):
        used = [(model.declaration.name, model, _BASES[match.name])]
        for name, basis in _columns(linker, match.name, arguments):
            columns = entities(linker.member(Instance(model), name))
            used += [(f"{model.declaration.name}.{name}", each, basis) for each in columns if each.has_symbol]
        for name, target, basis in used:
            yield Tie(
                framework="typeorm",
                line=match.line,
                source=match.source,
                channel="query",
                name=name,
                targets=(target.key,),
                basis=basis,
            )


def _is_model(linker: Linker, entity: Entity) -> bool:
    callees = (Expression(entity.unit, each).parts[0] for each in linker.as_written(entity).decorators)
    return entity.has_symbol and any(each.term.name in ("Entity", "ViewEntity", "ChildEntity") for each in callees)


def _models(linker: Linker, value: Expression, steps: int = 0) -> list[Entity]:
    """`Repository<User>`, `getRepository(User)` and `User` itself all say which."""
    named = declarations(linker, value)
    if models := [each for each in named if _is_model(linker, each)]:
        return models
    if value.term.op == Op.CALL:
        further = value.parts[1:2] if value.parts[0].term.name.endswith("Repository") else value.parts[0].parts[:1]
    elif value.term.op in (Op.NAME, Op.MEMBER, Op.DECLARED):
        written = [(each.unit, linker.as_written(each)) for each in named]
        further = [Expression(unit, term) for unit, each in written for term in (each.value, *each.bases)]
    else:
        further = value.parts
    return [each for part in further for each in _models(linker, part, steps + 1)] if steps < _MAX_STEPS else []


def _columns(linker: Linker, method: str, arguments: list[Expression]) -> Iterator[tuple[str, str]]:
    for place, argument in enumerate(arguments[:2]):
        is_written = (method, place) in (("save", 0), ("insert", 0), ("upsert", 0), ("update", 1))
        options = entries(linker, argument) if _BASES[method] == "reads" else {}
        clauses = [options[each] for each in ("where", "select", "order", "relations") if each in options]
        for clause in clauses or [argument]:
            for part in items(linker, clause) or (clause,):
                yield from ((name, "writes" if is_written else "reads") for name in entries(linker, part))
