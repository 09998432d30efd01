"""The lines with which one file depends on others."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from codedossier.linking.binding import Binder
from codedossier.linking.linker import Linker
from codedossier.operations.answers.declaration import Context
from codedossier.operations.architecture.structure import LAYERED
from codedossier.store.arrays import as_keys, locate
from codedossier.store.files import File
from codedossier.store.graph import LinkedSite, imported_paths, sites_in_file
from codedossier.store.links import links_in_file


class Use(NamedTuple):
    line: int
    target: str
    # None for an import.
    site: LinkedSite | None


class UseReader:
    def __init__(self, context: Context) -> None:
        self._context, self._table = context, context.index.symbol_table

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._context.db)

    def targets(self, file: File) -> Iterator[tuple[LinkedSite, str]]:
        """Every site and link, with the path of each symbol that it leads to or may lead to."""
        db, table = self._context.db, self._table
        sites = [*sites_in_file(db, file.id), *(link.as_site() for link in links_in_file(db, file.id))]
        pairs = [(site, key) for site in sites for key in site.targets]
        rows, is_known = locate(table.keys, as_keys(key for _, key in pairs))
        for (site, _), row, is_there in zip(pairs, rows.tolist(), is_known.tolist(), strict=True):
            if is_there:
                yield site, table.files[int(table.file_ids[row])].path

    def _imports(self, file: File) -> Iterator[Use]:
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
        found = [
            Use(site.line, path, site)
            for site, path in self.targets(file)
            if path in targets and site.status == "resolved" and site.relation in LAYERED
            if not self._table.is_test[self._table.find([site.source])].any()
        ]
        # Where a use is known, its line says more than the import's.
        if unused := set(imported_paths(self._context.db, file.id)).intersection(targets) - {u.target for u in found}:
            found += (use for use in self._imports(file) if use.target in unused)
        return sorted({use[:2]: use for use in found}.values(), key=lambda use: use[:2])
