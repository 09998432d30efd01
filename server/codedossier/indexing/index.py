"""One build of an index: its stores, its child processes and the pipeline that fills them. Only the owner has one."""

import logging
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from codedossier.indexing.files.discovery import Tree
from codedossier.indexing.fingerprint import RULES_KEY, fingerprint, has_present_rules
from codedossier.indexing.hints import Hints
from codedossier.indexing.outcomes import Outcome, present_basis, read_outcome, save_outcome
from codedossier.indexing.pipeline import Pipeline, StageProgress
from codedossier.indexing.scrubbing import MASKING_KEY
from codedossier.indexing.stages import (
    graph_stage,
    history_stage,
    keyword_sync,
    signals_stage,
    symbols_stage,
    vectors_stage,
)
from codedossier.indexing.stages.stage import StageRun
from codedossier.indexing.workspace_settings import Check, load_settings
from codedossier.model import STAGES, DossierError, Interrupted, Stage
from codedossier.settings import Settings
from codedossier.signals.signal_table import SignalTable
from codedossier.store.database import DATABASE_FILE, Damaged, Database, get_meta, index_schema, set_meta
from codedossier.store.keywords import KeywordIndex
from codedossier.store.symbol_table import SymbolTable
from codedossier.syntax.secrets import MASKING_EDITION
from codedossier.vectors.embeddings import Embeddings
from codedossier.vectors.vector_index import VectorIndex
from codedossier.workers.child import Child
from codedossier.workers.memory import give_back_freed_memory

log = logging.getLogger(__name__)

KEYWORD_FOLDERS = _CODE_FOLDER, _SUBJECTS_FOLDER = "keywords", "subjects"
# After this long a child holds much memory, which it would never give back. Those that a save needs get longer.
_LONG_RUN_SECONDS = {"symbols": 3, "graph": 3, "history": 3, "vectors": 0.7, "signals": 1.5}
# Background work yields to the editor and to requests. Embedding can use every core, so it takes what history leaves.
_NICENESS = {"symbols": 3, "graph": 3, "history": 5, "signals": 5, "vectors": 10}
_RETRIES = 4
_MANY_FILES = 1000


class Index:
    def __init__(
        self,
        root: Path,
        folder: Path,
        tree: Tree,
        check_settings: Check,
        on_change: Callable[[Stage, StageProgress], None],
        embeddings: Embeddings | None = None,
        is_background: Callable[[], bool] = lambda: False,
    ) -> None:
        self.root = root
        self.folder = folder
        self.embeddings = embeddings
        self.on_change = on_change
        self.settings = Settings()
        self.settings_problem: str | None = None
        # A server loads Chroma and the model before they are needed. A single command is quicker without.
        self.is_serving = False
        # A newer build is being filled beside this one, and does the embedding for both.
        self.is_superseded = False
        # The store that a stage found damaged.
        self.damaged: Path | None = None
        # When the last scan that found a change was asked for, and the last of every file, on the monotonic clock.
        self.changed_at, self.whole_scan_at = 0.0, time.monotonic()
        self._tree = tree
        self._check_settings = check_settings
        self.hints = Hints()
        self.keywords = KeywordIndex(folder / _CODE_FOLDER)
        self.subjects = KeywordIndex(folder / _SUBJECTS_FOLDER, has_phrases=False)
        self.database = Database(folder / DATABASE_FILE, index_schema())
        with self.database.write() as db:
            db.execute("INSERT OR IGNORE INTO meta VALUES ('identity', ?)", [uuid.uuid4().hex])
            db.execute("INSERT OR IGNORE INTO meta VALUES (?, ?)", [RULES_KEY, fingerprint()])
            db.execute("INSERT OR IGNORE INTO meta VALUES (?, ?)", [MASKING_KEY, MASKING_EDITION])
            # What it holds was made by other rules, or read in another encoding.
            self.is_outdated = not has_present_rules(db)
            self._finished = {stage for stage in STAGES if read_outcome(db, stage).basis}
        self.was_finished = self._finished == set(STAGES)
        self._is_background = is_background
        self._children: dict[str, Child] = {stage: Child(stage, partial(self._niceness, stage)) for stage in STAGES}
        self._files_lock = threading.Lock()
        self._symbol_table = SymbolTable()
        self._signal_table = SignalTable()
        self._reading_symbol_table = threading.Lock()
        self.pipeline = Pipeline({stage: partial(self._run_stage, stage) for stage in STAGES}, on_change)

    @property
    def vectors(self) -> VectorIndex | None:
        return self.embeddings.answering if self.embeddings else None

    @property
    def has_symbols(self) -> bool:
        """Whether it has been through every file at least once."""
        return "symbols" in self._finished

    @property
    def is_large(self) -> bool:
        return len(self._symbol_table.files) > _MANY_FILES

    def symbol_table(self, db: Connection) -> SymbolTable:
        with self._reading_symbol_table:
            self._symbol_table = self._symbol_table.at(db)
            return self._symbol_table

    def signal_table(self, db: Connection) -> SignalTable:
        signal_table, edition = self._signal_table, get_meta(db, signals_stage.EDITION_KEY, 0)
        if signal_table.edition != edition:
            signal_table = self._signal_table = SignalTable(edition)
        return signal_table

    def request(self, stages: Iterable[Stage], changed: Collection[str] | None = None) -> int:
        """Asks for the stages to catch up. `changed` has all the paths that they lack, where that is known."""
        self.hints.note_changed(changed)
        if changed is None:
            self.whole_scan_at = time.monotonic()
        return self.pipeline.request(stages)

    def close(self) -> None:
        self.pipeline.stop()
        for child in self._children.values():
            child.close()
        self.pipeline.join()
        self.database.close()
        # tantivy has no way to close, and Windows removes no folder whose files are still mapped.
        del self.keywords, self.subjects

    def _niceness(self, stage: Stage) -> int:
        return _NICENESS[stage] if self._is_background() else 0

    def _run_stage(self, stage: Stage, report: Callable[[int, int], None]) -> str | None:
        child, started_at = self._children[stage], time.monotonic()
        try:
            with self.database.read() as db:
                basis = present_basis(db)
            open_files = self.hints.open_files()
            run = StageRun(self.root, self.settings, self.database, child, report, open_files, self._files_lock)
            note = self._update_despite_deaths(stage, run)
            save_outcome(self.database, stage, Outcome(basis, note))
        except Damaged as damage:
            self.damaged = damage.path
            raise
        except DossierError as error:
            # `status` runs the other stages again or calls them pending, but a missing model is worth remembering.
            if stage == "vectors" and not self.pipeline.is_closed:
                with suppress(sqlite3.Error):
                    save_outcome(self.database, stage, Outcome(basis, str(error), has_failed=True))
            raise
        self._finished.add(stage)
        self._tend_children(stage, time.monotonic() - started_at)
        return note

    def _tend_children(self, ended: Stage, seconds: float) -> None:
        if seconds > _LONG_RUN_SECONDS[ended]:
            self._children[ended].stop()
            self.database.empty_cache()
            give_back_freed_memory()
        if self.is_serving and ended == STAGES[-1]:
            # So that the first save is as quick as any other.
            for stage, module in (("symbols", keyword_sync), ("graph", graph_stage), ("history", history_stage)):
                self._children[stage].warm_up(module)

    def _update_despite_deaths(self, stage: Stage, run: StageRun) -> str | None:
        """What a stage has written stays, so each attempt goes on from the one before."""
        for _ in range(_RETRIES):
            try:
                return self._update(stage, run)
            except Interrupted as error:
                log.warning("The %s stage starts again: %s", stage, error)
        return self._update(stage, run)

    def _update(self, stage: Stage, run: StageRun) -> str | None:
        match stage:
            case "symbols":
                self._update_symbols(run)
            case "graph":
                with run.files_lock:
                    return graph_stage.update(run)
            case "history":
                note = history_stage.update(run)
                keyword_sync.sync_subjects(run, self.subjects)
                return note
            case "signals":
                signals_stage.update(run)
            case "vectors" if self.embeddings and not self.is_superseded:
                with self.embeddings.updating:
                    return vectors_stage.update(
                        run, self.embeddings, self.keywords, self._read_symbol_table, self.is_serving
                    )
        return None

    def _read_symbol_table(self) -> SymbolTable:
        with self.database.read() as db:
            return self.symbol_table(db)

    def _update_symbols(self, run: StageRun) -> None:
        self.settings, self.settings_problem = load_settings(self.root, self.database, self._check_settings)
        with self.database.read() as db:
            encoding = get_meta(db, "encoding")
        if not encoding:
            with self.database.write() as db:
                set_meta(db, "encoding", encoding := self.settings.encoding)
        self.is_outdated |= encoding != self.settings.encoding
        run, requested_at = replace(run, settings=self.settings), self.pipeline.requested_at
        if symbols_stage.update(run, self._tree, self.hints.take_changed()):
            self.changed_at = requested_at
        keyword_sync.sync_code(run, self.keywords)
