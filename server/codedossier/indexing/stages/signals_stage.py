"""The last stage: every signal over the whole workspace."""

from pathlib import Path
from sqlite3 import Connection

from codedossier.indexing.stages.stage import StageRun
from codedossier.signals import all_providers
from codedossier.signals.refresh import Rewrites, Subjects, refresh, subjects_of
from codedossier.store.database import get_meta, set_meta, snapshot
from codedossier.store.symbol_table import SavedRoster, save_roster, saved_roster
from codedossier.workers.memory import give_back_freed_memory

_STATE_KEY = "standings.state"
EDITION_KEY = "standings.edition"
# The saved roster is large, so it is written again only when this share of the files has changed.
_ROSTER_DRIFT = 0.01


def _state(db: Connection) -> str:
    return repr([provider.state(db) for provider in all_providers()])


def is_behind(db: Connection) -> bool:
    return bool(_state(db) != get_meta(db, _STATE_KEY))


def _read_subjects(db: Connection) -> tuple[tuple[Subjects, Subjects], SavedRoster | None]:
    """With the roster, if it is worth saving again."""
    saved = saved_roster(db)
    roster = saved.at(db)
    drift = sum(file.generation > saved.generation for file in roster.files.values())
    drift += len(saved.files.keys() - roster.files.keys())
    return subjects_of(roster), roster.to_save() if drift > _ROSTER_DRIFT * len(roster.files) else None


def _measure(database: Path) -> tuple[str, Rewrites, SavedRoster | None]:
    with snapshot(database) as db:
        subjects, roster = _read_subjects(db)
        give_back_freed_memory()
        return _state(db), refresh(db, subjects), roster


def update(run: StageRun) -> None:
    with run.database.read() as db:
        if not is_behind(db):
            return
    run.report(0, 1)
    # Memory peaks during this stage, and the earlier ones have just freed some.
    give_back_freed_memory()
    state, rewrites, roster = run.child.call(_measure, run.database.path)
    with run.database.write() as db:
        rewrites.save(db)
        if roster:
            save_roster(db, roster)
        set_meta(db, _STATE_KEY, state)
        if rewrites != Rewrites():
            set_meta(db, EDITION_KEY, get_meta(db, EDITION_KEY, 0) + 1)
