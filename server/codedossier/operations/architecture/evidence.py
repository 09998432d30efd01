"""The lines with which one file depends on others."""

from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from codedossier.languages import all_languages
from codedossier.linking.binding import Binder
from codedossier.linking.linker import Linker
from codedossier.operations.answers.declaration import Context
from codedossier.operations.architecture.structure import LAYERED
from codedossier.store.arrays import Keys, as_keys, locate
from codedossier.store.file_ties import namespaces, sites_and_links, tie_kind
from codedossier.store.files import File
from codedossier.store.graph import LinkedSite, imported_paths
from codedossier.store.symbols import symbols_in_file


class Use(NamedTuple):
    line: int
    target: str
    # None for an import.
    site: LinkedSite | None


class UseReader:
    def __init__(self, context: Context) -> None:
        self._context, self._table = context, context.index.symbol_table
        self._imports = cache(lambda file: list(self._bind_imports(file)))

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._context.db)

    @cached_property
    def namespaces(self) -> Keys:
        """Of the languages in which a name is found without an import."""
        languages = [each.name for each in all_languages() if each.rules and each.rules.implicit_imports]
        return namespaces(self._context.db, languages)

    def paths_of(self, keys: Keys) -> list[str]:
        """Empty for a namespace, and for a symbol that has just gone."""
        rows, is_known = locate(self._table.keys, keys)
        is_known &= ~locate(self.namespaces, keys)[1]
        files, file_ids = self._table.files, self._table.file_ids
        found = zip(file_ids[rows].tolist(), is_known.tolist(), strict=True)
        return [files[file].path if known else "" for file, known in found]

    def _bind_imports(self, file: File) -> Iterator[Use]:
        """Imports are stored without their lines, so these are bound again."""
        if not (unit := self._linker.unit(file.path)):
            return
        binder = Binder(self._linker, file.id, unit)
        for site in (each for each in unit.links.sites() if each.use in ("import", "deferred import")):
            binder.bind(site)
            yield from (Use(site.line, path, None) for path in binder.linked.imports)
            binder.linked.imports.clear()

    def uses(self, file: File, targets: Collection[str]) -> list[Use]:
        """In the order of their lines, one for each line and target."""
        tests = {symbol.key for symbol in symbols_in_file(self._context.db, file.id) if symbol.is_test}
        sites = (site for site in sites_and_links(self._context.db, file.id) if site.source not in tests)
        pairs = [(site, key) for site in sites if tie_kind(site) in LAYERED for key in site.targets]
        paths = self.paths_of(as_keys(key for _, key in pairs))
        found = [Use(site.line, path, site) for (site, _), path in zip(pairs, paths, strict=True) if path in targets]
        # Where a use is known, its line says more than the import's.
        if unused := set(imported_paths(self._context.db, file.id)).intersection(targets) - {u.target for u in found}:
            found += (use for use in self._imports(file) if use.target in unused)
        return sorted({use[:2]: use for use in found}.values(), key=lambda use: use[:2])
