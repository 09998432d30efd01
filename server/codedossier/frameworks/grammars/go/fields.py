"""A router that is kept in a struct is known by its field, which is mounted on whatever is assigned to it."""

from collections.abc import Iterator, Sequence
from itertools import product

from codedossier.frameworks.loading import wiring_rules
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.places import site_place
from codedossier.frameworks.routers import routers
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import Mount
from codedossier.languages.shared.literals import ASSIGNMENT


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Mount]:
    for site in (each for each in sites if each.name == ASSIGNMENT):
        _, field, value = Expression(unit, site.term).parts
        for table in wiring_rules("go", linker.own_rules).tables:
            for parent, child in product(routers(linker, table, value), routers(linker, table, field)):
                yield Mount(**site_place(table.name, unit, site), parent=parent, child=child)
