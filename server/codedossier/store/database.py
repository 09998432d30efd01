"""Connections to an index's SQLite files. The owner writes; its threads and child processes read."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from codedossier.model import text_key

DATABASE_FILE = "index.db"
# Binds a list of any length as one parameter: `f"key IN {LISTED}", [listed(keys)]`.
LISTED = "(SELECT value FROM json_each(?))"


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


def index_schema() -> str:
    return "\n".join(file.read_text("utf-8") for file in sorted((Path(__file__).parent / "schema").glob("*.sql")))


def _connect(path: Path) -> Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=30)
    db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000")
    return db


@contextmanager
def snapshot(path: Path) -> Iterator[Connection]:
    """A read-only view that later writes do not change."""
    with closing(_connect(path)) as db:
        db.executescript("PRAGMA query_only = ON; BEGIN")
        yield db


def _has_schema(path: Path, version: int) -> bool:
    try:
        with snapshot(path) as db:
            return bool(db.execute("PRAGMA user_version").fetchone()[0] == version)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        return False


class Database:
    """One SQLite file, as its owner holds it. A file that is damaged or has another schema starts afresh."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        version = text_key(schema) % 2**31
        is_usable = _has_schema(path, version)
        if not is_usable:
            for file in path.parent.glob(f"{path.name}*"):
                file.unlink()
        self._writer = _connect(path)
        self._writing = threading.Lock()
        self._writer.execute("PRAGMA cache_size = -32000")
        if not is_usable:
            self._writer.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT"
            )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with snapshot(self.path) as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Readers see none of it until it ends, and other writers wait."""
        with self._writing, self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def close(self) -> None:
        with self._writing:
            self._writer.close()


def get_meta(db: Connection, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
    return row[0] if row else default


def set_meta(db: Connection, key: str, value: str | int | float | bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])
