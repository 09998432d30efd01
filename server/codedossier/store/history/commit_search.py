"""Finding commits by who made them, or what for."""

from sqlite3 import Connection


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
