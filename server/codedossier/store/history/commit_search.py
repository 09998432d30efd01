"""Finding commits by who made them, or what for."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from codedossier.model import text_key
from codedossier.store.database import LISTED, listed

_COMMITS_PER_GROUP = 1000
# A merge changes nothing of its own.
_HAS_CHANGES = "NOT is_dropped AND json_array_length(parents) < 2"


def commits_by(db: Connection, part_of_name: str) -> list[int]:
    wanted = part_of_name.casefold()
    rows = db.execute(
        "SELECT id, author || char(10) || people FROM commits WHERE discounted IS NULL OR discounted != 'boundary'"
    )
    return [commit for commit, names in rows if wanted in names.casefold()]


def commits_for_ticket(db: Connection, ticket: str) -> list[int]:
    """A bare number is taken for `#number`."""
    written = f"#{ticket}" if ticket.isdigit() else ticket.upper()
    query = "SELECT id FROM commits WHERE instr(' ' || upper(tickets) || ' ', ?)"
    return [commit for (commit,) in db.execute(query, [f" {written} "])]


def bodies_of(db: Connection, commit_ids: Iterable[int]) -> dict[int, str]:
    return dict(db.execute(f"SELECT id, body FROM commits WHERE id IN {LISTED}", [listed(commit_ids)]))


def log_state(db: Connection) -> str:
    """Changes when the stored commits may have."""
    return str(text_key(repr(db.execute("SELECT path, state FROM traced_repositories ORDER BY path").fetchall())))


def message_groups(db: Connection) -> dict[int, int]:
    """The number of each run of commit ids, by a hash of what it holds. An id may pass to another commit."""
    query = f"""SELECT id / {_COMMITS_PER_GROUP}, group_concat(id || hex(substr(sha, 1, 4)) || length(subject))
                FROM commits WHERE {_HAS_CHANGES} GROUP BY 1"""
    return {text_key(content): number for number, content in db.execute(query)}


def messages_in_group(db: Connection, number: int) -> Iterator[tuple[int, str, str]]:
    """The id, subject and body of each."""
    query = f"SELECT id, subject, body FROM commits WHERE id >= ? AND id < ? AND {_HAS_CHANGES}"
    return db.execute(query, [number * _COMMITS_PER_GROUP, (number + 1) * _COMMITS_PER_GROUP])
