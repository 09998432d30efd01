"""A symbol, together with all that must keep the same name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from codedossier.languages import language_of, stub_paths
from codedossier.linking.mentions import Mention
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.lookup import file_of
from codedossier.operations.review.names import declared_names, owner_name, spellings
from codedossier.operations.review.versions import Version, indexed_version
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_named


@dataclass(frozen=True)
class Subject:
    symbol: StoredSymbol
    # Its overrides and what they override, its stubs, its other accessors and its constructors.
    relatives: Sequence[StoredSymbol]
    # Those that it declares, and those together with what frameworks derive from them.
    names: set[str]
    spellings: set[str]
    # The other symbols of those names.
    namesakes: Sequence[StoredSymbol]

    @cached_property
    def keys(self) -> set[int]:
        return {each.key for each in (self.symbol, *self.relatives)}

    @cached_property
    def owner(self) -> str:
        return owner_name(self.symbol)

    @cached_property
    def lines_of_namesakes(self) -> set[tuple[str, int]]:
        return {(each.path, each.line) for each in self.namesakes}


def subject_of(
    context: Context, version: Version, symbols: Sequence[StoredSymbol], mentions: Mapping[str, list[Mention]]
) -> Subject:
    symbol, keys = symbols[0], {each.key for each in symbols}
    names = declared_names(version, symbol)
    named = [each for name in names for each in symbols_named(context.db, name) if each.name == name]
    named = [each for each in named if each.kind not in ("block", "section", "test")]
    overrides = [{each.source, *each.targets} for own in mentions.values() for each in own if each.form == "override"]
    while related := {key for group in overrides if group & keys for key in group} - keys:
        keys |= related
    known = [*symbols, *(each for each in named if each.key in keys)]
    keys |= {each.key for each in named if any(_is_twin(each, member) for member in known)}
    keys |= _other_parts(context, version, symbol, named)
    relatives = list(symbols_by_key(context.db, keys - {symbol.key}).values())
    return Subject(symbol, relatives, names, spellings(version, symbol), [x for x in named if x.key not in keys])


def _other_parts(context: Context, version: Version, symbol: StoredSymbol, namesakes: list[StoredSymbol]) -> set[int]:
    """Of a class that is written in several files."""

    def namespaces(version: Version, symbol: StoredSymbol) -> set[str]:
        return {each.declaration.namespace for each in version.entities(symbol)} - {""}

    own = namespaces(version, symbol)
    others = (each for each in namesakes if own and each.kind == "class")
    return {each.key for each in others if own & namespaces(indexed_version(context, file_of(context, each)), each)}


def _is_twin(other: StoredSymbol, symbol: StoredSymbol) -> bool:
    """A constructor, a stub or another accessor. An overload is a method of its own."""
    language = language_of(symbol.path)
    if other.parent == symbol.key:
        return symbol.kind == "class"
    if other.qualified_name != symbol.qualified_name or not language or (language.overloads and symbol.kind != "class"):
        return False
    return other.path in (symbol.path, *stub_paths(symbol.path)) or symbol.path in stub_paths(other.path)
