"""Taking the work of some stages out of an index's database, and readying one for another machine."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection

from codedossier.model import StageName
from codedossier.store.database import index_schema, schema_parts, schema_version

# Every other table refers to these, so they stay, and their files are read again as if they had been edited.
_FILES = "files.sql"
_OBJECTS = "SELECT name, type, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!'"
# What belongs to the machine that made it, or to stores that are left behind.
_SCRUB = """
    UPDATE files SET stamp = '';
    DELETE FROM skipped;
    DELETE FROM meta WHERE key IN ('identity', 'settings', 'gaps') OR key LIKE '%.stamp'
                        OR (key LIKE 'vectors.%' AND key != 'vectors.rules');
    PRAGMA journal_mode = DELETE;
    VACUUM;
"""

# A table, an index or a trigger: its name, its type and its SQL.
_Object = tuple[str, str, str]


def _wanted(but_for: Iterable[str | None]) -> set[_Object]:
    left_out, wanted, made = set(but_for) - {_FILES}, set[_Object](), set[_Object]()
    with closing(sqlite3.connect(":memory:")) as model:
        for name, script in schema_parts().items():
            model.executescript(script)
            made |= (new := set(model.execute(_OBJECTS)) - made)
            wanted |= set() if name in left_out else new
    return wanted


def has_same_tables(db: Connection, but_for: Iterable[str | None]) -> bool:
    """Whether it has all that this release's schema files make, some of those aside."""
    return _wanted(but_for) <= set(db.execute(_OBJECTS))


def has_only_our_tables(db: Connection) -> bool:
    """Another trigger or a view would be a program."""
    return _wanted(()) == set(db.execute(_OBJECTS))


def reset_stages(database: Path, schemas: Mapping[StageName, str | None]) -> None:
    """Takes the schema file of each stage, by the stage's name."""
    with closing(sqlite3.connect(database)) as db, db:
        for name, kind, _ in set(db.execute(_OBJECTS)) - _wanted(schemas.values()):
            db.execute(f'DROP {kind} IF EXISTS "{name}"')
        for stage, schema in schemas.items():
            db.execute("DELETE FROM meta WHERE key LIKE ?", [f"{stage}.%"])
            if schema == _FILES:
                db.executescript("UPDATE files SET stamp = '', blob = ''; DELETE FROM skipped")
            elif schema:
                db.executescript(schema_parts()[schema])
        db.execute(f"PRAGMA user_version = {schema_version(index_schema())}")


def scrub_for_export(database: Path) -> None:
    with closing(sqlite3.connect(database)) as db:
        db.executescript(_SCRUB)
