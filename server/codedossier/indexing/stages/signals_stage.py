"""The last stage: every signal over the whole workspace."""

from pathlib import Path
from sqlite3 import Connection

from codedossier.indexing.stages.stage import StageRun
from codedossier.signals import all_providers
from codedossier.signals.refresh import Rewrites, Subjects, refresh, subjects_of
from codedossier.store.database import get_meta, set_meta, snapshot
from codedossier.store.symbol_table import SavedSymbolTable, save_symbol_table, saved_symbol_table
from codedossier.workers.memory import give_back_freed_memory

_STATE_KEY = "signals.state"
EDITION_KEY = "signals.edition"
# The saved symbol table is large, so it is written again only when this share of the files has changed.
_SYMBOL_TABLE_DRIFT = 0.01


def _state(db: Connection) -> str:
    return repr([provider.state(db) for provider in all_providers()])


def is_behind(db: Connection) -> bool:
    return bool(_state(db) != get_meta(db, _STATE_KEY))


def _read_subjects(db: Connection) -> tuple[tuple[Subjects, Subjects], SavedSymbolTable | None]:
    """With the symbol table, if it is worth saving again."""
    saved = saved_symbol_table(db)
    symbol_table = saved.at(db)
    drift = sum(file.generation > saved.generation for file in symbol_table.files.values())
    drift += len(saved.files.keys() - symbol_table.files.keys())
    return subjects_of(symbol_table), symbol_table.to_save() if drift > _SYMBOL_TABLE_DRIFT * len(
        symbol_table.files
    ) else None


def _measure(database: Path) -> tuple[str, Rewrites, SavedSymbolTable | None]:
    with snapshot(database) as db:
        subjects, symbol_table = _read_subjects(db)
        give_back_freed_memory()
        return _state(db), refresh(db, subjects), symbol_table


def update(run: StageRun) -> None:
    with run.database.read() as db:
        if not is_behind(db):
            return
    run.report(0, 1)
    # Memory peaks during this stage, and the earlier ones have just freed some.
    give_back_freed_memory()
    state, rewrites, symbol_table = run.child.call(_measure, run.database.path)
    with run.database.write() as db:
        rewrites.save(db)
        if symbol_table:
            save_symbol_table(db, symbol_table)
        set_meta(db, _STATE_KEY, state)
        if rewrites != Rewrites():
            set_meta(db, EDITION_KEY, get_meta(db, EDITION_KEY, 0) + 1)
