"""Calls that may or may not reach a symbol. Stored as pairs they would outnumber the edges twenty to one."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from codedossier.languages import language_named
from codedossier.store.files import files_by_id
from codedossier.store.graph import LinkedSite, files_with_loose_name, sites_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_named


def _family(language_name: str) -> str:
    language = language_named(language_name)
    return language.rules.family if language and language.rules else language_name


def written_name(symbol: StoredSymbol) -> str:
    """A setter is called without its `=`."""
    return symbol.name.removesuffix("=")


def may_reach(site: LinkedSite, symbol: StoredSymbol) -> bool:
    if site.status != "ambiguous":
        return False
    is_member = symbol.kind == "method" or (symbol.kind == "field" and symbol.parent is not None)
    return symbol.key in site.targets if site.targets else is_member and site.name == written_name(symbol)


def files_naming(db: Connection, symbols: Iterable[StoredSymbol]) -> list[int]:
    """The files, in languages that can reach the symbols, that use one of their names without binding it."""
    symbols = list(symbols)
    families = set(map(_family, {symbol.language for symbol in symbols}))
    files = files_by_id(db, files_with_loose_name(db, set(map(written_name, symbols)))).values()
    languages = {name for name in {file.language for file in files} if _family(name) in families}
    ordered = sorted(files, key=lambda file: (file.role == "test", file.path))
    return [file.id for file in ordered if file.language in languages]


def loose_sites(db: Connection, files: Iterable[int]) -> Iterator[tuple[int, LinkedSite]]:
    for file in files:
        yield from ((file, site) for site in sites_in_file(db, file) if site.status in ("ambiguous", "unresolved"))


def candidates(db: Connection, site: LinkedSite, language: str) -> list[StoredSymbol]:
    if site.targets:
        return list(symbols_by_key(db, site.targets).values())
    family = _family(language)
    return [each for each in symbols_named(db, site.name) if may_reach(site, each) and _family(each.language) == family]
