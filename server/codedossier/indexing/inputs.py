"""The workspace as one build follows it: its files and settings, and what editors and the watcher have told."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from codedossier.file_types import FileTypes
from codedossier.indexing.files.discovery import Tree
from codedossier.indexing.workspace_settings import Check, load_settings
from codedossier.settings import Settings
from codedossier.store.database import Database, get_meta, set_meta
from codedossier.store.file_types import read_file_types, save_file_types

_OPEN_FILES_REMEMBERED = 30


class YieldingLock:
    """Between two threads. The one that holds it long can see that the other waits, and lets it go first."""

    def __init__(self) -> None:
        self._lock, self._turn = threading.Lock(), threading.Lock()

    @property
    def is_wanted(self) -> bool:
        return self._turn.locked()

    @contextmanager
    def held_first(self) -> Iterator[None]:
        with self._turn, self._lock:
            yield

    @contextmanager
    def held_last(self) -> Iterator[None]:
        with self._turn:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()


class Inputs:
    def __init__(self, root: Path, tree: Tree, check_settings: Check = lambda settings: None) -> None:
        self.root, self.tree = root, tree
        self.settings = Settings()
        self.settings_problem: str | None = None
        # The build's files were read in another encoding, or as other languages or tests, than the settings now say.
        self.was_read_otherwise = False
        # When the last scan that found a change was asked for, and the last of every file, on the monotonic clock.
        self.changed_at = 0.0
        self.whole_scan_at = self._told_at = time.monotonic()
        # Held while a file's rows change, and by the graph stage, which must see them all hold still.
        self.files_lock = YieldingLock()
        # The graph has the saved files, and is in a long run over those that they affect.
        self.is_linking_dependants = False
        self._check_settings = check_settings
        # The latest last. No editor says when it closes one.
        self._open_files: list[str] = []
        # None where any path may have changed.
        self._changed: set[str] | None = None
        self._lock = threading.Lock()

    def reload_settings(self, database: Database) -> Settings:
        self.settings, self.settings_problem = load_settings(self.root, database, self._check_settings)
        wanted = FileTypes(tuple(self.settings.languages.items()), self.settings.tests)
        with database.read() as db:
            encoding, stored = get_meta(db, "encoding"), read_file_types(db)
        if not encoding:
            with database.write() as db:
                set_meta(db, "encoding", encoding := self.settings.encoding)
                save_file_types(db, stored := wanted)
        self.was_read_otherwise |= encoding != self.settings.encoding or replace(stored, scripts={}) != wanted
        return self.settings

    def note_open(self, path: str) -> None:
        with self._lock:
            self._open_files = [*(each for each in self._open_files if each != path), path][-_OPEN_FILES_REMEMBERED:]

    def open_files(self) -> frozenset[str]:
        return frozenset(self._open_files)

    def note_changed(self, paths: Collection[str] | None) -> None:
        with self._lock:
            self._changed = None if paths is None or self._changed is None else self._changed.union(paths)
            self._told_at = time.monotonic()
            self.whole_scan_at = self._told_at if paths is None else self.whole_scan_at

    def take_changed(self) -> tuple[set[str] | None, float]:
        """The paths that may have changed since the last call, and when that was last told."""
        with self._lock:
            changed, self._changed = self._changed, set()
            return changed, self._told_at
