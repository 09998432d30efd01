"""The models that Eloquent's calls read and write, and the settings that a file in `config` defines."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.origins import Expression
from codedossier.frameworks.places import site_place
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Unit, concrete
from codedossier.ir.wiring import Offer, Tie
from codedossier.languages.language import words
from codedossier.languages.php.eloquent import models
from codedossier.languages.php.reader import SETTING

_READS = words("""
    all avg chunk chunkById count cursor cursorPaginate doesntExist exists find findMany findOrFail findOrNew first
    firstOrFail firstOrNew firstWhere get lazy max min paginate pluck simplePaginate sole sum value
""")
_WRITES = words("""
    create createMany decrement delete destroy firstOrCreate forceCreate forceDelete increment insert insertGetId
    insertOrIgnore restore save saveMany saveOrFail saveQuietly touch truncate update updateOrCreate
    updateQuietly upsert
""")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Tie | Offer]:
    for site in sites:
        if site.name == SETTING:
            at = site_place("laravel", unit, site)
            yield Offer(**at, channel="config", key=unit.links.terms[site.term].name, targets=(at["source"],))
        elif site.use == "call" and (site.name in _READS or site.name in _WRITES):
            yield from _queries(linker, unit, site)


def _queries(linker: Linker, unit: Unit, site: Site) -> Iterator[Tie]:
    call = Expression(unit, site.term)
    if not call.receiver or any(each.has_symbol for each in entities(linker.referents(unit, call.term.parts[0]))):
        return
    at, basis = site_place("eloquent", unit, site), "reads" if site.name in _READS else "writes"
    for receiver in concrete(linker.evaluate(unit, call.receiver.position)):
        for model in (each for each in entities(models(linker, receiver)) if each.has_symbol):
            yield Tie(**at, channel="query", name=model.declaration.name, targets=(model.key,), basis=basis)
