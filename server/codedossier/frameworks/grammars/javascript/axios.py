"""`axios.defaults.baseURL = "/api"`, which holds for the whole project."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression, names_of
from codedossier.frameworks.places import site_place
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import HOLE, Offer
from codedossier.languages.shared.literals import ASSIGNMENT

_KEY = "axios.defaults.baseURL"


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer]:
    for site in (each for each in sites if each.name == ASSIGNMENT):
        _, target, value = Expression(unit, site.term).parts
        if _KEY in names_of(linker, target):
            at, known = site_place("axios", unit, site), texts(linker, value)
            default = known[0] if len(known) == 1 else HOLE
            yield Offer(**at, channel="config", key=_KEY, targets=(at["source"],), default=default)
