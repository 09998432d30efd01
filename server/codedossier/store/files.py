"""The files of an index, and their text."""

import zlib
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.model import Role
from codedossier.store.database import LISTED, get_meta, listed


class File(NamedTuple):
    id: int
    path: str
    repository: str | None
    blob: str
    generation: int
    language: str
    role: Role
    lines: int


_SELECT = f"SELECT {', '.join(File._fields)} FROM files"


def generation(db: Connection) -> int:
    """Rises whenever a file is added, changed or removed."""
    return int(get_meta(db, "generation", 0))


def all_files(db: Connection) -> list[File]:
    return list(map(File._make, db.execute(f"{_SELECT} ORDER BY path")))


def files_by_id(db: Connection, ids: Iterable[int]) -> dict[int, File]:
    return {row[0]: File._make(row) for row in db.execute(f"{_SELECT} WHERE id IN {LISTED}", [listed(ids)])}


def file_at(db: Connection, path: str) -> File | None:
    row = db.execute(f"{_SELECT} WHERE path = ?", [path]).fetchone()
    return File._make(row) if row else None


def repository_heads(db: Connection) -> dict[str, str | None]:
    return dict(db.execute("SELECT path, head FROM repositories"))


def pack_text(text: str) -> bytes:
    return zlib.compress(text.encode(), 3)


def read_text(db: Connection, file_id: int) -> str:
    return zlib.decompress(db.execute("SELECT text FROM contents WHERE file = ?", [file_id]).fetchone()[0]).decode()


def read_links(db: Connection, file_id: int) -> bytes:
    return bytes(db.execute("SELECT links FROM contents WHERE file = ?", [file_id]).fetchone()[0])


def read_gists(db: Connection, places: Iterable[Sequence[int]]) -> dict[int, str]:
    """The text of each (file id, symbol key, gist key) that is still there, by key."""
    query = "SELECT key, text FROM gists WHERE file = ? AND symbol = ? AND key = ?"
    return {key: text for place in places for key, text in db.execute(query, place)}


def files_changed_since(db: Connection, earlier_generation: int) -> list[int]:
    return [file for (file,) in db.execute("SELECT id FROM files WHERE generation > ?", [earlier_generation])]
