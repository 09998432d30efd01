"""Connections to an index's SQLite files. The owner writes; its threads and child processes read."""

import json
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from zstandard import ZstdError

from codedossier.model import text_key

DATABASE_FILE = "index.db"
# Binds a list of any length as one parameter: `f"key IN {LISTED}", [listed(keys)]`.
LISTED = "(SELECT value FROM json_each(?))"

_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR_SHORT_READ)


class Damaged(Exception):
    """A store's file is gone, or cannot be believed. The owner makes it again, so no user is ever shown this."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


def among(column: str, values: Iterable[int] | None) -> tuple[str, list[str]]:
    """A condition and its parameters. With no list of values, every row meets it."""
    return ("1", []) if values is None else (f"{column} IN {LISTED}", [listed(values)])


@cache
def schema_parts() -> dict[str, str]:
    """By file. A change to a comment or to the layout changes none of them."""
    files = sorted((Path(__file__).parent / "schema").glob("*.sql"))
    return {file.name: " ".join(re.sub(r"--.*", "", file.read_text("utf-8")).split()) for file in files}


def index_schema() -> str:
    return "\n".join(schema_parts().values())


def _connect(path: Path, mode: str) -> Connection:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)
    db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000")
    return db


@contextmanager
def _noticing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except ZstdError as error:
        raise Damaged(path) from error
    except sqlite3.Error as error:
        # An emptied file is a sound database to SQLite, which only misses the tables.
        if getattr(error, "sqlite_errorcode", None) in _DAMAGE_CODES or not (path.exists() and path.stat().st_size):
            raise Damaged(path) from error
        raise


@contextmanager
def snapshot(path: Path) -> Iterator[Connection]:
    """A read-only view that later writes do not change."""
    with _noticing_damage(path), closing(_connect(path, "rw")) as db:
        db.executescript("PRAGMA query_only = ON; BEGIN")
        yield db


@contextmanager
def outside_snapshot(db: Connection) -> Iterator[None]:
    """For long work, which then sees every write. While a snapshot lasts, the write-ahead log can only grow."""
    db.commit()
    yield
    db.execute("BEGIN")


def schema_version(schema: str) -> int:
    return text_key(schema) % 2**31


def _pragma(path: Path, pragma: str) -> object:
    """None where the file is damaged."""
    with suppress(Damaged), snapshot(path) as db:
        return db.execute(f"PRAGMA {pragma}").fetchone()[0]
    return None


def has_schema(path: Path, schema: str) -> bool:
    return _pragma(path, "user_version") == schema_version(schema)


def is_sound(path: Path) -> bool:
    """Reads every page."""
    return _pragma(path, "integrity_check(1)") == "ok"


def copy_database(source: Connection, target: Path) -> None:
    """Safe while its owner, which may be another process, writes."""
    with closing(sqlite3.connect(target)) as copy:
        source.backup(copy)


class Database:
    """One SQLite file, as its owner holds it. A file that is damaged or has another schema starts afresh."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        self._schema = schema
        self._files = [path, *(path.with_name(f"{path.name}-{suffix}") for suffix in ("wal", "shm"))]
        self._writing = threading.Lock()
        self._open(keep=has_schema(path, schema))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        self._check_files()
        with snapshot(self.path) as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Readers see none of it until it ends, and other writers wait."""
        with self._writing, _noticing_damage(self.path), self._writer:
            self._check_files()
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def empty_cache(self) -> None:
        with self._writing:
            self._writer.execute("PRAGMA shrink_memory")

    def erase_deleted(self) -> None:
        """What was deleted lingers in free pages and in the log until both are written anew."""
        with self._writing, _noticing_damage(self.path):
            self._writer.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def start_afresh(self) -> None:
        with self._writing:
            self._writer.close()
            self._open(keep=False)

    def close(self) -> None:
        with self._writing:
            self._writer.close()

    def _open(self, keep: bool) -> None:
        for file in () if keep else self._files:
            file.unlink(missing_ok=True)
        self._writer = _connect(self.path, "rwc")
        self._writer.executescript("PRAGMA cache_size = -32000; PRAGMA journal_mode = WAL")
        if not keep:
            self._writer.executescript(
                f"BEGIN; {self._schema}; PRAGMA user_version = {schema_version(self._schema)}; COMMIT"
            )
        # The first read makes the log's two files.
        self._writer.execute("PRAGMA user_version").fetchall()
        self._inodes = [file.stat().st_ino for file in self._files]

    def _check_files(self) -> None:
        """The writer would go on writing to a deleted file, which no reader sees."""
        with suppress(FileNotFoundError):
            if [file.stat().st_ino for file in self._files] == self._inodes:
                return
        raise Damaged(self.path)


def get_meta(db: Connection, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
    return row[0] if row else default


def set_meta(db: Connection, key: str, value: str | int | float | bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])


def set_meta_once(db: Connection, key: str, value: str | int) -> None:
    db.execute("INSERT OR IGNORE INTO meta VALUES (?, ?)", [key, value])


def delete_meta(db: Connection, key: str) -> None:
    db.execute("DELETE FROM meta WHERE key = ?", [key])
