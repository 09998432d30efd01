"""How files were linked before a change: the index, with the earlier versions of the changed files laid over it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection

from codedossier.ir.links import decode_links
from codedossier.ir.values import Unit
from codedossier.languages import language_of
from codedossier.linking.binding import link_file
from codedossier.linking.changes import index_entries
from codedossier.linking.linker import Linker
from codedossier.store.database import snapshot
from codedossier.store.graph import LinkedFile
from codedossier.syntax.roles import is_test_path

# The encoded links of each changed path. None where there was no such file.
EarlierLinks = Mapping[str, bytes | None]


class _EarlierLinker(Linker):
    def __init__(self, db: Connection, earlier: EarlierLinks) -> None:
        super().__init__(db)
        self._earlier = earlier
        self._declared: dict[str, list[tuple[str, str]]] = {}
        for path, packed in earlier.items():
            language = language_of(path)
            self._units[path] = None
            if packed and language and language.rules:
                unit = self._units[path] = Unit(path, decode_links(packed), language.rules, is_test_path(path))
                for key, namespace in index_entries(language.rules.family, unit.links):
                    self._declared.setdefault(key, []).append((namespace, path))

    def paths_named(self, name: str) -> Sequence[str]:
        existed = (path for path, packed in self._earlier.items() if packed is not None)
        unchanged = (path for path in super().paths_named(name) if path not in self._earlier)
        return sorted([*unchanged, *(path for path in existed if path.rpartition("/")[2] == name)])

    def _read_index(self, key: str) -> dict[str, list[str]]:
        present = super()._read_index(key).items()
        unchanged = [(namespace, path) for namespace, paths in present for path in paths if path not in self._earlier]
        merged: dict[str, list[str]] = {}
        for namespace, path in sorted([*unchanged, *self._declared.get(key, ())]):
            merged.setdefault(namespace, []).append(path)
        return merged


def link_earlier(database: Path, earlier: EarlierLinks, paths: Iterable[str]) -> dict[str, LinkedFile]:
    """Links those of `paths` that were source files then."""
    with snapshot(database) as db:
        linker = _EarlierLinker(db, earlier)
        return {path: link_file(linker, 0, unit) for path in paths if (unit := linker.unit(path))}
