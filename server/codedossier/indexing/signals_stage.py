"""The last stage: every signal over the whole workspace."""

from pathlib import Path

from codedossier.indexing.stage import StageRun
from codedossier.signals import all_providers
from codedossier.signals.standings import StoredColumn, measure_workspace
from codedossier.store.database import get_meta, set_meta, snapshot

STATE_KEY = "standings.state"
EDITION_KEY = "standings.edition"


def _measure(database: Path) -> list[StoredColumn]:
    with snapshot(database) as db:
        return list(measure_workspace(db))


def update(run: StageRun) -> None:
    with run.database.read() as db:
        state = repr([provider.state(db) for provider in all_providers()])
        if state == get_meta(db, STATE_KEY) and not run.rebuild:
            return
    run.report(0, 1)
    columns = run.child.call(_measure, run.database.path)
    with run.database.write() as db:
        db.executemany(
            "INSERT INTO standings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET scale = ?3, data = ?4"
            " WHERE scale != ?3 OR data != ?4",
            columns,
        )
        set_meta(db, STATE_KEY, state)
        set_meta(db, EDITION_KEY, get_meta(db, EDITION_KEY, 0) + 1)
