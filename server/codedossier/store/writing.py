"""Writing files and their symbols."""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.model import Role
from codedossier.store.database import LISTED, listed
from codedossier.store.symbols import StoredSymbol

# The file of a symbol that is not in the index.
NO_FILE = -1

# A symbol's complexity, its nesting, and its characters less those around each line.
Shape = tuple[int, int, int]

_AS_THEY_ARE = [
    field for field in StoredSymbol._fields if field not in ("file", "path", "language", "local_id", "route")
]
_COLUMNS = ["file", "ordinal", "id_suffix", "complexity", "nesting", "characters", *_AS_THEY_ARE]
# A file named `a.py::b` could claim another file's ids; the later symbol then wins.
_SAVE_SYMBOL = f"INSERT OR REPLACE INTO symbols ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_plain_columns = attrgetter(*_AS_THEY_ARE)


class Extracted(NamedTuple):
    language: str
    role: Role
    # The language that its first line names, where its own name does not say.
    script: str
    lines: int
    garbled: bool
    masked: bool
    symbols: list[StoredSymbol]
    shapes: list[Shape]
    # The symbol's key, which of its parts, and the text's key.
    vector_keys: list[tuple[int, int, int]]
    packed_links: bytes
    packed_text: bytes
    packed_embedding_texts: bytes
    # For BM25. SQLite does not keep them, since they can be made again from the text.
    packed_entries: bytes


class Version(NamedTuple):
    """Which version of a file was read."""

    repository: str | None
    stamp: str
    blob: str


def stored_stamps(db: Connection) -> dict[str, tuple[str | None, str]]:
    """Each file's repository and stamp."""
    rows = db.execute("SELECT path, repository, stamp FROM files")
    return {path: (repository, stamp) for path, repository, stamp in rows}


def stored_versions(db: Connection, paths: Iterable[str]) -> dict[str, Version]:
    rows = db.execute(f"SELECT path, repository, stamp, blob FROM files WHERE path IN {LISTED}", [listed(paths)])
    return {path: Version(*rest) for path, *rest in rows}


def stored_skips(db: Connection) -> dict[str, tuple[str, str]]:
    """The stamp of each skipped path, and the reason."""
    return {path: (stamp, reason) for path, stamp, reason in db.execute("SELECT path, stamp, reason FROM skipped")}


def save_file(db: Connection, path: str, version: Version, generation: int, file: Extracted) -> int:
    """Returns its id."""
    columns = "repository, stamp, blob, generation, language, role, lines, garbled, masked"
    (file_id,) = db.execute(
        f"INSERT INTO files (path, {columns}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
        f" ON CONFLICT (path) DO UPDATE SET ({columns}) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) RETURNING id",
        [path, *version, generation, file.language, file.role, file.lines, file.garbled, file.masked],
    ).fetchone()
    for table in ("contents", "symbols", "gists"):
        db.execute(f"DELETE FROM {table} WHERE file = ?", [file_id])
    contents = [file_id, file.packed_links, file.packed_text, file.packed_embedding_texts]
    db.execute("INSERT INTO contents VALUES (?, ?, ?, ?)", contents)
    rows = [
        (file_id, ordinal, symbol.local_id.removeprefix(symbol.qualified_name), *shape, *_plain_columns(symbol))
        for ordinal, (symbol, shape) in enumerate(zip(file.symbols, file.shapes, strict=True))
    ]
    db.executemany(_SAVE_SYMBOL, rows)
    db.executemany(
        "INSERT OR REPLACE INTO gists VALUES (?, ?, ?, ?)", [(file_id, *vector_key) for vector_key in file.vector_keys]
    )
    return int(file_id)


def restamp_file(db: Connection, path: str, stamp: str) -> None:
    db.execute("UPDATE files SET stamp = ? WHERE path = ?", [stamp, path])


def remove_files(db: Connection, paths: Iterable[str]) -> None:
    db.execute(f"DELETE FROM files WHERE path IN {LISTED}", [listed(paths)])


def save_skips(db: Connection, skips: Mapping[str, tuple[str, str]]) -> None:
    db.execute("DELETE FROM skipped")
    db.executemany("INSERT INTO skipped VALUES (?, ?, ?)", [(path, *skip) for path, skip in skips.items()])


def save_heads(db: Connection, heads: Mapping[str, str | None]) -> None:
    db.execute("DELETE FROM repositories")
    db.executemany("INSERT INTO repositories VALUES (?, ?)", heads.items())
