"""Ties the calls of Prisma's client to the models and columns that its schema offers."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.literals import entries, items
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import Use

_READS = "findUnique findUniqueOrThrow findFirst findFirstOrThrow findMany count aggregate groupBy"
_WRITES = "create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany"
_BASES = dict.fromkeys(_READS.split(), "reads") | dict.fromkeys(_WRITES.split(), "writes")
_CLAUSES = dict.fromkeys(("where", "select", "include", "omit", "orderBy", "cursor"), "reads")
_CLAUSES |= dict.fromkeys(("data", "create", "update"), "writes")
_MAX_DEPTH = 4


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Use]:
    for site in (each for each in sites if each.use == "call" and each.name in _BASES):
        callee, *arguments = Expression(unit, site.term).parts
        if callee.term.op != Op.MEMBER or (delegate := callee.parts[0]).term.op != Op.MEMBER:
            continue
        options = entries(linker, arguments[0]) if arguments else {}
        if not _is_client(linker, callee, bool(options.keys() & _CLAUSES) or site.name.endswith("Many")):
            continue
        model = delegate.term.name[:1].upper() + delegate.term.name[1:]
        used = {(model, _BASES[site.name]): None} | {
            (f"{model}.{column}", basis): None
            for clause, basis in _CLAUSES.items()
            for column in (_columns(linker, options[clause]) if clause in options else ())
        }
        for key, basis in used:
            yield Use(
                framework="prisma",
                line=site.line,
                source=unit.key_of(site.source),
                channel="query",
                key=key,
                basis=basis,
            )


def _is_client(linker: Linker, callee: Expression, looks_like_one: bool) -> bool:
    """A client that is generated into the workspace has no library's name, and nor has a transaction's."""
    client = callee.parts[0].parts[0]
    names = [each.name for each in origins(linker, client) if each.name and not each.name.startswith("global")]
    if names:
        return any("prisma" in name.lower() for name in names)
    is_own = any("prisma" not in each.unit.path.lower() for each in declarations(linker, callee))
    return looks_like_one and not is_own and bool(linker.paths_named("schema.prisma"))


def _columns(linker: Linker, clause: Expression, depth: int = 0) -> Iterator[str]:
    for part in items(linker, clause) or (clause,):
        for key, value in entries(linker, part).items():
            if key in ("AND", "OR", "NOT"):
                yield from _columns(linker, value, depth + 1) if depth < _MAX_DEPTH else ()
            elif not key.startswith("_"):
                yield key
