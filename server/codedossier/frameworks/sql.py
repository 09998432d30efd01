"""SQL that is written in strings, in any language. The text is the evidence, since a cursor's type is seldom known."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.places import Place, site_place
from codedossier.frameworks.texts.schemas import CREATE_TABLE, created
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import HOLE, Offer, Use

# What drivers and their helpers call the methods that take a statement.
_RUNS_SQL = re.compile(
    r"(?:must|named)?(?:exec|query|prepare|select)\w*|(?:batch)?update|addbatch|raw|text|run|(?:find|count)_by_sql"
    r"|createnativequery|fetch(?:row|val|_one|_all)?",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"[\s(]*(?:select\s.*\sfrom\s|insert\s+(?:\w+\s+){0,2}into\s|update\s.*\sset\s|delete\s+from\s|with\s.*\sas\s*\()",
    re.IGNORECASE | re.DOTALL,
)
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\$\d+|\?\d*|(?<![:\w]):\w+|#\{[^{}]*\}")
# Stands for a hole, which may be a value or a table.
_COMPUTED = "computed_at_run_time"
_DIALECTS = ("postgres", "mysql", "tsql")
# Go passes a context first, and sqlx where the rows go.
_PLACES = 3


def sql_facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Use | Offer]:
    for site in sites:
        if site.use == "call" and _runs_sql(site.name):
            for argument in Expression(unit, site.term).parts[1 : 1 + _PLACES]:
                for text in texts(linker, argument):
                    at = site_place("sql", unit, site)
                    yield from table_uses(at, text)
                    # Some applications keep their migrations in code.
                    yield from (created(found, site.line, at["source"]) for found in CREATE_TABLE.finditer(text))


def table_uses(at: Place, statement: str) -> list[Use]:
    return [Use(**at, channel="query", key=table, basis=access) for table, access in tables_in(statement)]


@lru_cache(50_000)
def _runs_sql(name: str) -> bool:
    return bool(_RUNS_SQL.fullmatch(name))


@lru_cache(1000)
def tables_in(text: str) -> tuple[tuple[str, str], ...]:
    """Each in lower case, with whether it `reads` or `writes` it. One that is computed at run time is a hole."""
    if not _STATEMENT.match(text):
        return ()
    # It takes a fifth of a second to load, and most workspaces have no SQL.
    import sqlglot
    from sqlglot import exp

    plain = _PLACEHOLDER.sub("NULL", text).replace(HOLE, _COMPUTED)
    # A statement that ends in a computed clause is read without that.
    for attempt, dialect in (
        (each, dialect) for each in (plain, plain.partition(_COMPUTED)[0]) for dialect in _DIALECTS
    ):
        try:
            statement = sqlglot.parse_one(attempt, dialect=dialect)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        changes = statement.find_all(exp.Insert, exp.Update, exp.Delete)
        written = {id(change.this.find(exp.Table)) for change in changes if isinstance(change.this, exp.Expression)}
        temporary = {each.alias.lower() for each in statement.find_all(exp.CTE)} | {""}
        found = {
            (HOLE if _COMPUTED in table.name else table.name.lower(), "writes" if id(table) in written else "reads")
            for table in statement.find_all(exp.Table)
            if table.name.lower() not in temporary
        }
        return tuple(sorted(found))
    return ((HOLE, "reads"),)
