"""The files of the index as the resolver sees them. Every read is noted, so that an edit can find its dependants."""

from collections.abc import Callable, Collection, Container, Sequence
from functools import cache, cached_property
from sqlite3 import Connection

from codedossier.ir.links import Declaration, Links, Op, Term, decode_links
from codedossier.ir.rules import Rules
from codedossier.ir.values import Entity, Unit
from codedossier.languages import language_of
from codedossier.linking.changes import (
    MAX_FILES_BY_NAME,
    Dependency,
    all_files_dependency,
    few_files_dependency,
    file_name_dependency,
    holders_dependency,
    index_key,
    member_dependency,
    namespace_dependency,
    path_dependency,
    text_dependency,
)
from codedossier.linking.memo import Memo
from codedossier.store import graph
from codedossier.store.files import file_at, read_text
from codedossier.syntax.extract import read_prelude
from codedossier.syntax.roles import is_test_path


def _empty_unit(rules: Rules, namespace: str = "") -> Unit:
    return Unit("", Links.of([], [Term(Op.UNKNOWN)], [Declaration("module", "", namespace=namespace)], []), rules)


@cache
def _prelude(rules: Rules) -> Entity:
    return (Unit("", read_prelude(rules.prelude), rules) if rules.prelude else _empty_unit(rules)).module


class Sources:
    def __init__(self, db: Connection) -> None:
        self.memo = Memo()
        self.remember = self.memo.remember
        self.own_rules = graph.own_rules(db)
        self._db = db
        self._units: dict[str, Unit | None] = {}
        self._namespaces: dict[tuple[str, str], Entity] = {}
        self._index: dict[str, dict[str, list[str]]] = {}

    def unit(self, path: str) -> Unit | None:
        self.memo.note(path_dependency(path))
        return self._load(path)

    def _load(self, path: str) -> Unit | None:
        """For a path that came from the index, where its coming or going shows too."""
        if path not in self._units:
            language = language_of(path)
            packed = graph.links_at(self._db, path) if language else b""
            rules = language and language.rules
            self._units[path] = (
                Unit(path, decode_links(packed), rules, is_test_path(path)) if packed and rules else None
            )
        return self._units[path]

    def text(self, path: str) -> str | None:
        self.memo.note(text_dependency(path))
        file = file_at(self._db, path)
        return read_text(self._db, file.id) if file else None

    def paths_named(self, name: str) -> Sequence[str]:
        self.memo.note(file_name_dependency(name))
        return self._paths_by_name.get(name, ())

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in graph.all_paths(self._db):
            paths.setdefault(path.rpartition("/")[2], []).append(path)
        return paths

    def prelude(self, rules: Rules) -> Entity:
        return _prelude(rules)

    def namespace(self, rules: Rules, name: str) -> Entity:
        key = rules.family, name
        if key not in self._namespaces:
            self._namespaces[key] = _empty_unit(rules, name).module
        return self._namespaces[key]

    def declaring(self, rules: Rules, name: str) -> Collection[str]:
        return self._look_up(rules, name, holders_dependency)

    def watch(self, namespace: str) -> None:
        self.memo.note(namespace_dependency(namespace))

    def watched_declaring(self, rules: Rules, name: str) -> Container[str]:
        return self._look_up(rules, name, member_dependency)

    def paths_in(self, rules: Rules, namespace: str, name: str) -> Sequence[str]:
        """Where the files are many, this notes only those that are named after it. See `note_all_paths`."""
        self.memo.note(namespace_dependency(namespace))
        return self._look_up(rules, name, member_dependency).get(namespace, ())

    def note_all_paths(self, rules: Rules, name: str, paths: Sequence[str]) -> None:
        if len(paths) > MAX_FILES_BY_NAME:
            self.memo.note(all_files_dependency(index_key(rules.family, name)))

    def few_paths(self, rules: Rules, name: str) -> set[str] | None:
        """The files that declare a member of that name in any namespace. None if they are many."""
        found: set[str] = set()
        for paths in self._look_up(rules, name, few_files_dependency).values():
            found.update(paths[: MAX_FILES_BY_NAME + 1])
            if len(found) > MAX_FILES_BY_NAME:
                return None
        return found

    def _look_up(self, rules: Rules, name: str, dependency: Callable[[str], Dependency]) -> dict[str, list[str]]:
        key = index_key(rules.family, name)
        self.memo.note(dependency(key))
        if key not in self._index:
            self._index[key] = self._read_index(key)
        return self._index[key]

    def _read_index(self, key: str) -> dict[str, list[str]]:
        return graph.paths_declaring(self._db, key)
