"""What coverage reports say of the workspace's files."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from msgspec import msgpack

from codedossier.store.database import among


class Lines(NamedTuple):
    """In order. A line that is in neither has nothing to run."""

    run: list[int]
    missed: list[int]


class Report(NamedTuple):
    path: str
    stamp: str
    problem: str | None
    # The path of each file, the blob that the report describes, and its lines.
    files: Sequence[tuple[str, str, Lines]] = ()


def report_stamps(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, stamp FROM coverage_reports ORDER BY path"))


def report_problems(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, problem FROM coverage_reports WHERE problem NOTNULL ORDER BY path"))


def replace_reports(db: Connection, reports: Iterable[Report]) -> None:
    db.execute("DELETE FROM coverage_reports")
    for report in reports:
        db.execute("INSERT INTO coverage_reports VALUES (?, ?, ?)", report[:3])
        rows = [(path, report.path, blob, msgpack.encode(lines)) for path, blob, lines in report.files]
        db.executemany("INSERT INTO coverage VALUES (?, ?, ?, ?)", rows)


def outdated_paths(db: Connection) -> dict[str, list[str]]:
    """By report, the files that have changed since it was made."""
    paths: dict[str, list[str]] = {}
    query = "SELECT report, path FROM coverage JOIN files USING (path) WHERE coverage.blob != files.blob ORDER BY 1, 2"
    for report, path in db.execute(query):
        paths.setdefault(report, []).append(path)
    return paths


def line_coverage(db: Connection, file_ids: Iterable[int] | None) -> dict[int, Lines]:
    """By id, for the files that a report describes as they are now. A line is run if any report says so."""
    condition, parameters = among("id", file_ids)
    found: dict[int, Lines] = {}
    query = f"SELECT id, coverage.lines FROM coverage JOIN files USING (path, blob) WHERE {condition}"
    for file, packed in db.execute(query, parameters):
        lines, earlier = msgpack.decode(packed, type=Lines), found.get(file, Lines([], []))
        run = {*lines.run, *earlier.run}
        found[file] = Lines(sorted(run), sorted({*lines.missed, *earlier.missed} - run))
    return found


def function_extents(db: Connection, keys: Iterable[int] | None) -> list[tuple[int, int, int, int]]:
    """Key, file, the line of the name and the last line, of the functions and classes in files that a report has."""
    condition, parameters = among("key", keys)
    query = f"""SELECT key, file, line, end_line FROM symbols WHERE kind IN ('function', 'method', 'class')
                AND file IN (SELECT id FROM coverage JOIN files USING (path, blob)) AND {condition}"""
    return db.execute(query, parameters).fetchall()
