"""How files were linked before a change: the index, with the earlier versions of the changed files laid over it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.ir.links import decode_links
from codedossier.ir.values import Unit
from codedossier.languages import language_of
from codedossier.linking.binding import link_file
from codedossier.linking.changes import index_entries
from codedossier.linking.linker import Linker
from codedossier.linking.relink import link_text
from codedossier.store.database import snapshot
from codedossier.store.graph import LinkedFile
from codedossier.store.symbols import StoredSymbol
from codedossier.syntax.roles import is_test_path
from codedossier.workers.memory import collection_put_off


class EarlierFile(NamedTuple):
    text: str
    symbols: list[StoredSymbol]
    # Encoded. Empty for what is not code.
    links: bytes


# By each changed path. None where there was no such file.
EarlierFiles = Mapping[str, EarlierFile | None]


class EarlierLinker(Linker):
    def __init__(self, db: Connection, earlier: EarlierFiles) -> None:
        super().__init__(db)
        self._earlier = earlier
        self._declared: dict[str, list[tuple[str, str]]] = {}
        for path, file in earlier.items():
            language = language_of(path)
            self._units[path] = None
            if file and file.links and language and language.rules:
                unit = self._units[path] = Unit(path, decode_links(file.links), language.rules, is_test_path(path))
                for key, namespace in index_entries(language.rules, unit.links):
                    self._declared.setdefault(key, []).append((namespace, path))

    def text(self, path: str) -> str | None:
        if path not in self._earlier:
            return super().text(path)
        return file.text if (file := self._earlier[path]) else None

    def paths_named(self, name: str) -> Sequence[str]:
        existed = (path for path, file in self._earlier.items() if file)
        unchanged = (path for path in super().paths_named(name) if path not in self._earlier)
        return sorted([*unchanged, *(path for path in existed if path.rpartition("/")[2] == name)])

    def _read_index(self, key: str) -> dict[str, list[str]]:
        present = super()._read_index(key).items()
        unchanged = [(namespace, path) for namespace, paths in present for path in paths if path not in self._earlier]
        merged: dict[str, list[str]] = {}
        for namespace, path in sorted([*unchanged, *self._declared.get(key, ())]):
            merged.setdefault(namespace, []).append(path)
        return merged


@collection_put_off()
def link_earlier(database: Path, earlier: EarlierFiles, paths: Iterable[str]) -> dict[str, LinkedFile]:
    """Links those of `paths` that were source files then, or changed texts."""
    with snapshot(database) as db:
        linker, linked = EarlierLinker(db, earlier), dict[str, LinkedFile]()
        for path in paths:
            if unit := linker.unit(path):
                linked[path] = link_file(linker, 0, unit)
            elif file := earlier.get(path):
                linked[path] = link_text(0, path, file.text, file.symbols)
        return linked
