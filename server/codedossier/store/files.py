"""The files of an index, and their text."""

import re
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from msgspec import Struct, json, msgpack

from codedossier.model import Role
from codedossier.store.database import LISTED, get_meta, listed, set_meta
from codedossier.store.packing import decompress


class File(NamedTuple):
    id: int
    path: str
    repository: str | None
    blob: str
    generation: int
    language: str
    role: Role
    lines: int


class Gaps(Struct):
    """What keeps a part of the workspace out of the index, beside the files that are skipped."""

    # By the folder of each repository that git refuses, its reason.
    refusals: dict[str, str] = {}
    # The number of tracked files that sparse checkouts keep off the disk.
    left_out: int = 0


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


def all_file_ids(db: Connection) -> set[int]:
    return {file for (file,) in db.execute("SELECT id FROM files")}


def files_matching(db: Connection, pattern: str) -> dict[int, str]:
    """Their paths, by id. Only `*` is special, and it matches slashes too."""
    return dict(db.execute("SELECT id, path FROM files WHERE path GLOB ?", [re.sub(r"[\[?]", r"[\g<0>]", pattern)]))


def is_folder(db: Connection, path: str) -> bool:
    return bool(db.execute("SELECT 1 FROM files WHERE path > ?1 || '/' AND path < ?1 || '0'", [path]).fetchone())


def garbled_paths(db: Connection) -> list[str]:
    """The files that the encoding could not read in full."""
    return [path for (path,) in db.execute("SELECT path FROM files WHERE garbled ORDER BY path")]


def count_files(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM files").fetchone()[0])


def count_lines(db: Connection) -> int:
    return int(db.execute("SELECT total(lines) FROM files").fetchone()[0])


def count_all_by_language(db: Connection) -> dict[str, int]:
    """Files of every role, the commonest language first."""
    return dict(db.execute("SELECT language, count(*) FROM files GROUP BY 1 ORDER BY 2 DESC, 1"))


def repository_heads(db: Connection) -> dict[str, str | None]:
    return dict(db.execute("SELECT path, head FROM repositories"))


def count_by_language(db: Connection, languages: Iterable[str]) -> dict[str, int]:
    """The files that the project's own people wrote as code, the commonest language first."""
    query = f"""SELECT language, count() FROM files WHERE language IN {LISTED} AND role IN ('source', 'test')
                GROUP BY 1 ORDER BY 2 DESC, 1"""
    return dict(db.execute(query, [listed(languages)]))


def skipped_files(db: Connection) -> dict[str, str]:
    """Each path with the reason."""
    return dict(db.execute("SELECT path, reason FROM skipped"))


def read_gaps(db: Connection) -> Gaps:
    return json.decode(get_meta(db, "gaps", b"{}"), type=Gaps)


def save_gaps(db: Connection, gaps: Gaps) -> None:
    set_meta(db, "gaps", json.encode(gaps))


def _content(db: Connection, file_id: int, column: str) -> bytes:
    return decompress(db.execute(f"SELECT {column} FROM contents WHERE file = ?", [file_id]).fetchone()[0])


def read_text(db: Connection, file_id: int) -> str:
    return _content(db, file_id, "text").decode()


def is_masked(db: Connection, file_id: int) -> bool:
    return bool(db.execute("SELECT masked FROM files WHERE id = ?", [file_id]).fetchone()[0])


def read_links(db: Connection, file_id: int) -> bytes:
    return _content(db, file_id, "links")


def read_embedding_texts(db: Connection, places: Iterable[Sequence[int]]) -> dict[int, str]:
    """The text of each (file id, symbol key, vector key) that is still there, by key."""
    wanted = [(file, key) for file, _, key in places]
    rows = db.execute(f"SELECT file, gists FROM contents WHERE file IN {LISTED}", [listed(file for file, _ in wanted)])
    texts = {file: msgpack.decode(decompress(packed)) for file, packed in rows}
    return {key: texts[file][key] for file, key in wanted if key in texts.get(file, ())}


def all_vector_keys(db: Connection) -> list[int]:
    return [key for (key,) in db.execute("SELECT key FROM gists")]


def files_changed_since(db: Connection, earlier_generation: int) -> list[int]:
    return [file for (file,) in db.execute("SELECT id FROM files WHERE generation > ?", [earlier_generation])]
