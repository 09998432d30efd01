"""The pages and scales of the signal table."""

from dataclasses import dataclass, field
from sqlite3 import Connection

from msgspec import Struct, msgpack

from codedossier.model import Level
from codedossier.store.packing import decompress


class Scale(Struct):
    # The 101 percentiles, for each group of peers.
    percentiles: dict[str, list[float]] = {}
    # For a signal whose values are names: the column holds positions in this list.
    names: list[str] = []


@dataclass
class Rewrites:
    # Level, name, page and data.
    pages: list[tuple[Level, str, int, bytes]] = field(default_factory=list)
    dropped_pages: list[tuple[Level, str, int]] = field(default_factory=list)
    scales: list[tuple[Level, str, bytes]] = field(default_factory=list)

    def save(self, db: Connection) -> None:
        db.executemany("DELETE FROM signal_pages WHERE level = ? AND name = ? AND page = ?", self.dropped_pages)
        db.executemany(
            "INSERT INTO signal_pages VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET data = ?4", self.pages
        )
        db.executemany("INSERT INTO scales VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET scale = ?3", self.scales)


def read_pages(db: Connection, level: Level, name: str) -> dict[int, bytes]:
    rows = db.execute("SELECT page, data FROM signal_pages WHERE level = ? AND name = ? ORDER BY page", [level, name])
    return {page: decompress(data) for page, data in rows}


def read_scale(db: Connection, level: Level, name: str) -> Scale:
    row = db.execute("SELECT scale FROM scales WHERE level = ? AND name = ?", [level, name]).fetchone()
    return msgpack.decode(row[0], type=Scale) if row else Scale()


def page_holding(db: Connection, level: Level, name: str, key: int) -> tuple[int, bytes] | None:
    """The least key that it may hold, and its data."""
    query = "SELECT page, data FROM signal_pages WHERE level = ? AND name = ? AND page <= ? ORDER BY page DESC LIMIT 1"
    row = db.execute(query, [level, name, key]).fetchone()
    return (row[0], decompress(row[1])) if row else None
