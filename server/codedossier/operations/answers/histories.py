"""A history as answers give it: its commits, its owners, and why some of it is missing."""

from datetime import UTC, datetime
from sqlite3 import Connection

from codedossier.operations.answers.blind_spots import no_repository
from codedossier.operations.answers.declaration import Part
from codedossier.store.files import File
from codedossier.store.history.reading import (
    Change,
    ChangeKind,
    Discount,
    History,
    caveats,
    file_histories,
    symbol_histories,
)
from codedossier.store.symbols import StoredSymbol


class Commit(Part):
    sha: str
    author: str
    co_authors: list[str]
    date: str
    subject: str
    is_fix: bool
    counted: bool
    not_counted_because: Discount | None
    change: ChangeKind
    path: str
    # The function that the commit took this one's code out of, as `path::name`.
    extracted_from: str | None
    lines_added: int
    lines_deleted: int
    task_ids: list[str]

    @classmethod
    def of(cls, change: Change) -> "Commit":
        commit = change.commit
        return cls(
            sha=commit.sha,
            author=commit.author,
            co_authors=[person for person in commit.people if person != commit.author],
            date=datetime.fromtimestamp(commit.time, UTC).isoformat(),
            subject=commit.subject,
            is_fix=commit.is_fix,
            counted=change.counted,
            not_counted_because=change.discounted,
            change=change.kind,
            path=change.path,
            extracted_from=change.source,
            lines_added=change.added,
            lines_deleted=change.deleted,
            task_ids=list(commit.tickets),
        )


class Owner(Part):
    name: str
    # Of the lines that are there today, from 0 to 1.
    share: float


def history_of(db: Connection, symbol: StoredSymbol | None, file: File) -> History | None:
    """The symbol's, or without one the file's."""
    histories = symbol_histories(db, [symbol.key]) if symbol else file_histories(db, [file.id])
    return next((found for _, found in histories), None)


def owners_of(found: History) -> list[Owner]:
    return [Owner(name=name, share=round(share, 4)) for name, share in found.owners]


def history_caveats(db: Connection, file: File) -> list[str]:
    if file.repository is None:
        return [f"History is missing: {no_repository(db, file.path)}."]
    return [caveat] if (caveat := caveats(db).get(file.repository)) else []
