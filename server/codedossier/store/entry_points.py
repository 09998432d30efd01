"""The symbols that something outside the code starts."""

from collections.abc import Iterable
from sqlite3 import Connection

from codedossier.store.database import LISTED, listed
from codedossier.store.graph import RELATIONS


def listeners_among(db: Connection, keys: Iterable[int]) -> set[int]:
    query = f"SELECT target FROM edges WHERE target IN {LISTED} AND relation = {RELATIONS.index('event')}"
    return {key for (key,) in db.execute(query, [listed(keys)])}


def entry_points_among(db: Connection, keys: Iterable[int]) -> set[int]:
    query = f"SELECT symbol FROM implicit_uses WHERE symbol IN {LISTED} AND reason = 'entry point'"
    return {key for (key,) in db.execute(query, [listed(keys)])}
