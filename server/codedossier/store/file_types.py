"""The languages and tests that a build's files were read by."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from sqlite3 import Connection

from msgspec import json
from msgspec.structs import replace

from codedossier.file_types import FileTypes, using
from codedossier.store.database import Database, get_meta, set_meta

_KEY = "fileTypes"


def read_file_types(db: Connection) -> FileTypes:
    return json.decode(get_meta(db, _KEY, "{}"), type=FileTypes)


def save_file_types(db: Connection, file_types: FileTypes) -> None:
    set_meta(db, _KEY, json.encode(file_types, order="sorted").decode())


def save_scripts(db: Connection, changed: Mapping[str, str]) -> None:
    """Empty text for a file that is no script."""
    stored = read_file_types(db)
    scripts = {path: name for path, name in {**stored.scripts, **changed}.items() if name}
    if scripts != stored.scripts:
        save_file_types(db, replace(stored, scripts=scripts))


def file_types_of(database: Database) -> AbstractContextManager[None]:
    """Puts them in force, as they are stored now."""
    with database.read() as db:
        return using(read_file_types(db))
