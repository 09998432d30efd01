"""Reading what has been traced so far, and the files and symbols that it is traced for."""

from collections.abc import Iterator
from sqlite3 import Connection

from codedossier.model import Definition, Kind, Role


def repository_states(db: Connection) -> dict[str, bytes]:
    return dict(db.execute("SELECT path, state FROM traced_repositories"))


def files_by_repository(db: Connection) -> dict[str, tuple[int, int]]:
    """The newest generation among each repository's files, and their number."""
    rows = db.execute("SELECT repository, max(generation), count() FROM files GROUP BY repository")
    return {path: (newest, count) for path, newest, count in rows}


def traced_files(db: Connection, repository: str) -> Iterator[tuple[int, int, int, str, str, int | None, str | None]]:
    """Each file's id, generation, lines, path and blob, then the generation and basis of its stored histories."""
    query = """SELECT id, files.generation, lines, path, blob, traced_files.generation, basis
               FROM files LEFT JOIN traced_files ON file = id WHERE repository = ?"""
    return db.execute(query, [repository])


def file_roles(db: Connection, repository: str) -> dict[int, Role]:
    return dict(db.execute("SELECT id, role FROM files WHERE repository = ?", [repository]))


def stored_file_histories(db: Connection, repository: str) -> set[tuple[str, int]]:
    """The path and origin of each."""
    return set(db.execute("SELECT path, origin FROM file_histories WHERE repository = ?", [repository]))


def whole_origins(db: Connection, repository: str, path: str) -> set[int]:
    """Those for which a whole file history is stored."""
    query = "SELECT origin FROM file_histories WHERE repository = ? AND path = ? AND is_whole"
    return {origin for (origin,) in db.execute(query, [repository, path])}


def packed_file_history(db: Connection, repository: str, path: str, origin: int) -> bytes | None:
    return _packed(db, "file_histories", repository, path, origin)


def paused_file_history(db: Connection, repository: str, path: str, origin: int) -> bytes | None:
    return _packed(db, "paused_histories", repository, path, origin)


def _packed(db: Connection, table: str, *key: str | int) -> bytes | None:
    row = db.execute(f"SELECT packed FROM {table} WHERE repository = ? AND path = ? AND origin = ?", key).fetchone()
    return row[0] if row else None


def indexed_definitions(db: Connection, file: int) -> list[Definition]:
    """Those that `outline` would give. The blocks that it leaves out are named in parentheses."""
    fields = "name", "qualified_name", "local_id", "kind", "line", "column", "start_line", "end_line", "comment_line"
    query = f"""SELECT {", ".join(fields)} FROM symbols
                WHERE file = ? AND kind != 'field' AND NOT (kind = 'block' AND name LIKE '(%') ORDER BY ordinal"""
    return [Definition(**dict(zip(fields, row, strict=True))) for row in db.execute(query, [file])]


def symbol_lines(db: Connection, file: int) -> Iterator[tuple[int, str, Kind, int, int]]:
    """The key, local id, kind, and first and last line of each symbol in a file."""
    return db.execute("SELECT key, local_id, kind, start_line, end_line FROM symbols WHERE file = ?", [file])
