"""The last stage: every signal over the whole workspace."""

from pathlib import Path
from sqlite3 import Connection

from codedossier.indexing.stage import StageRun
from codedossier.signals import all_providers
from codedossier.signals.standings import StoredColumn, measure_workspace
from codedossier.store.database import get_meta, set_meta, snapshot

_STATE_KEY = "standings.state"
EDITION_KEY = "standings.edition"


def _state(db: Connection) -> str:
    return repr([provider.state(db) for provider in all_providers()])


def is_behind(db: Connection) -> bool:
    return bool(_state(db) != get_meta(db, _STATE_KEY))


def _measure(database: Path) -> list[StoredColumn]:
    with snapshot(database) as db:
        return list(measure_workspace(db))


def update(run: StageRun) -> None:
    with run.database.read() as db:
        state = _state(db)
        if not (run.rebuild or is_behind(db)):
            return
    run.report(0, 1)
    columns = run.child.call(_measure, run.database.path)
    with run.database.write() as db:
        db.executemany(
            "INSERT INTO standings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET scale = ?3, data = ?4"
            " WHERE scale != ?3 OR data != ?4",
            columns,
        )
        set_meta(db, _STATE_KEY, state)
        set_meta(db, EDITION_KEY, get_meta(db, EDITION_KEY, 0) + 1)
