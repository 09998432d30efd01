"""Writing the history tables. Whatever a crash cuts short, the next run finds from the tables themselves."""

from sqlite3 import Connection

from codedossier.store.database import LISTED, listed, set_meta
from codedossier.store.history.reading import BURST_KEY, REVISION_KEY, files_changed_by, revision
from codedossier.store.history.rows import Classified, CommitRow, LogBatch, Redating, Traced

_DROPPED = "(SELECT id FROM commits WHERE is_dropped)"
_FILES_OF = "(SELECT id FROM files WHERE repository = ?)"
_PARTIAL_FILE_HISTORIES = "FROM file_histories INDEXED BY file_histories_partial WHERE repository = ? AND NOT is_whole"
# A commit that returns keeps its classification until the new one is made, since histories may still show it.
_SAVE_COMMIT = f"""
    INSERT INTO commits ({", ".join(CommitRow._fields)}) VALUES ({", ".join("?" * len(CommitRow._fields))})
    ON CONFLICT DO UPDATE SET is_dropped = 0, is_classified = 0,
        {", ".join(f"{column} = excluded.{column}" for column in CommitRow._fields[1:])}
"""
# A file keeps its first history and its latest two, so that an amend, a rebase or a switch soon comes to one.
_PRUNE_FILE_HISTORIES = """
    WITH own AS (SELECT rowid AS id FROM file_histories WHERE repository = ? AND path = ?)
    DELETE FROM file_histories WHERE rowid IN (
        SELECT id FROM own WHERE id > (SELECT min(id) FROM own) ORDER BY id DESC LIMIT -1 OFFSET 2
    )
"""


def _next_revision(db: Connection) -> int:
    set_meta(db, REVISION_KEY, number := revision(db) + 1)
    return number


def save_state(db: Connection, repository: str, state: bytes, caveat: str | None) -> None:
    query = """INSERT INTO traced_repositories (path, state, caveat) VALUES (?, ?, ?)
               ON CONFLICT DO UPDATE SET state = excluded.state, caveat = excluded.caveat"""
    db.execute(query, [repository, state, caveat])


def remove_repository(db: Connection, repository: str) -> None:
    drop_all(db, repository)
    db.execute("DELETE FROM traced_repositories WHERE path = ?", [repository])


def save_burst_minutes(db: Connection, minutes: float) -> None:
    """It changes how every history reads."""
    set_meta(db, BURST_KEY, minutes)
    db.execute("UPDATE traced_files SET revision = ?", [_next_revision(db)])


def save_log(db: Connection, batch: LogBatch) -> None:
    if batch.dropped:
        db.execute(f"UPDATE commits SET is_dropped = 1 WHERE id IN {LISTED}", [listed(batch.dropped)])
        _unlink_dropped(db)
    db.executemany(_SAVE_COMMIT, batch.commits)
    db.executemany("INSERT OR REPLACE INTO versions VALUES (?, ?, ?)", batch.versions)


def drop_all(db: Connection, repository: str) -> None:
    """Its histories stay readable until new ones replace them."""
    db.execute("UPDATE commits SET is_dropped = 1 WHERE repository = ?", [repository])
    _unlink_dropped(db)
    _drop_file_histories(db, repository, 0)


def _unlink_dropped(db: Connection) -> None:
    db.execute(f"DELETE FROM versions WHERE commit_id IN {_DROPPED}")
    merged = f"FROM fix_branches WHERE merge IN {_DROPPED}"
    db.execute(f"UPDATE commits SET is_classified = 0 WHERE id IN (SELECT commit_id {merged})")
    db.execute(f"DELETE {merged}")


def _drop_file_histories(db: Connection, repository: str, least_depth: int) -> None:
    depth = "coalesce((SELECT depth FROM commits WHERE id = origin), 0)"
    deep, parameters = f"WHERE repository = ? AND {depth} >= ?", [repository, least_depth]
    db.execute(f"DELETE FROM paused_histories {deep}", parameters)
    if db.execute(f"DELETE FROM file_histories {deep}", parameters).rowcount:
        db.execute(f"UPDATE traced_files SET basis = '' WHERE file IN {_FILES_OF}", [repository])


def drop_partial_file_histories(db: Connection, repository: str) -> None:
    db.execute(f"DELETE {_PARTIAL_FILE_HISTORIES}", [repository])
    db.execute("DELETE FROM paused_histories WHERE repository = ? AND NOT is_whole", [repository])


def drop_file_histories_at(db: Connection, repository: str, paths: list[str]) -> None:
    db.execute(f"DELETE FROM file_histories WHERE repository = ? AND path IN {LISTED}", [repository, listed(paths)])


def has_partial_file_histories(db: Connection, repository: str) -> bool:
    return bool(db.execute(f"SELECT 1 {_PARTIAL_FILE_HISTORIES}", [repository]).fetchone())


def has_dropped_commits(db: Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM commits WHERE is_dropped").fetchone())


def drop_classifications(db: Connection, repository: str) -> None:
    db.execute("UPDATE commits SET is_classified = 0 WHERE repository = ?", [repository])


def save_classifications(db: Connection, repository: str, classified: Classified) -> None:
    query = "UPDATE commits SET author = ?, people = ?, is_fix = ?, discounted = ?, is_classified = 1 WHERE id = ?"
    db.executemany(query, classified.classifications)
    db.executemany("INSERT OR IGNORE INTO fix_branches VALUES (?, ?)", classified.fix_branches)
    if classified.upset_depth is not None:
        _drop_file_histories(db, repository, classified.upset_depth)
    _revise_histories(db, [classification.commit_id for classification in classified.classifications])


def save_dates(db: Connection, repository: str, redating: Redating) -> None:
    db.execute("UPDATE traced_repositories SET head_time = ? WHERE path = ?", [redating.head_time, repository])
    db.executemany("UPDATE commits SET time = ?, order_time = ? WHERE id = ?", redating.rows)
    _revise_histories(db, [commit_id for *_, commit_id in redating.rows])


def _revise_histories(db: Connection, commit_ids: list[int]) -> None:
    if commit_ids:
        touched = listed(files_changed_by(db, commit_ids))
        db.execute(f"UPDATE traced_files SET revision = ? WHERE file IN {LISTED}", [_next_revision(db), touched])


def save_traced(db: Connection, repository: str, traced: Traced) -> None:
    finished, paused = ([(repository, *row) for row in rows] for rows in (traced.file_histories, traced.paused))
    paths = [(repository, row.path) for row in traced.file_histories]
    db.executemany("INSERT OR IGNORE INTO file_histories VALUES (?, ?, ?, ?, ?)", finished)
    db.executemany(_PRUNE_FILE_HISTORIES, paths)
    db.executemany("DELETE FROM paused_histories WHERE repository = ? AND path = ?", paths)
    db.executemany("INSERT OR REPLACE INTO paused_histories VALUES (?, ?, ?, ?, ?)", paused)
    number = _next_revision(db)
    for file, generation, basis, packed, commit_ids in traced.histories:
        db.execute("DELETE FROM traced_files WHERE file = ?", [file])
        # The symbols stage may have removed the file since.
        query = "INSERT INTO traced_files SELECT id, ?, ?, ? FROM files WHERE id = ?"
        if db.execute(query, [generation, basis, number, file]).rowcount:
            db.execute("INSERT INTO histories VALUES (?, ?)", [file, packed])
            db.execute("INSERT INTO changed_files SELECT ?, value FROM json_each(?)", [file, listed(commit_ids)])


def clear_away(db: Connection) -> None:
    """Once every history is up to date: removes those that git no longer has, and the commits that none needs."""
    query = "SELECT id FROM files LEFT JOIN repositories ON repositories.path = repository WHERE head IS NULL"
    outside_git = listed(file for (file,) in db.execute(query))
    if db.execute(f"DELETE FROM histories WHERE file IN {LISTED}", [outside_git]).rowcount:
        query = f"UPDATE traced_files SET basis = '', revision = ? WHERE file IN {LISTED}"
        db.execute(query, [_next_revision(db), outside_git])
    db.execute("DELETE FROM paused_histories")
    if has_dropped_commits(db):
        db.execute(f"DELETE FROM file_histories WHERE origin IN {_DROPPED}")
        db.execute("DELETE FROM commits WHERE is_dropped")
