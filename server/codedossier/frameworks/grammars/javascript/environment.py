"""Reads of `process.env` and `import.meta.env`."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.origins import Expression, origins
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import Use

_ENVIRONMENTS = ("process.env", "node:process.env", "import.meta.env", "Bun.env")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Use]:
    terms = unit.links.terms
    for site in sites:
        term = terms[site.term]
        if site.use != "read" or term.op != Op.MEMBER or terms[term.parts[0]].name != "env":
            continue
        if any(each.name in _ENVIRONMENTS for each in origins(linker, Expression(unit, term.parts[0]))):
            yield Use(
                framework="node", line=site.line, source=unit.key_of(site.source), channel="config", key=term.name
            )
