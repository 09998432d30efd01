"""How each stage's last run ended. It is stored, so that a process which has not run a stage can still report it."""

from sqlite3 import Connection

from msgspec import Struct, json

from codedossier.model import StageName
from codedossier.store.database import Database, get_meta, set_meta
from codedossier.store.files import generation, repository_heads


class Outcome(Struct):
    # What the workspace was like.
    basis: str = ""
    note: str | None = None
    has_failed: bool = False


def present_basis(db: Connection) -> str:
    return repr((generation(db), repository_heads(db)))


def read_outcome(db: Connection, stage: StageName) -> Outcome:
    return json.decode(get_meta(db, f"{stage}.outcome", b"{}"), type=Outcome)


def save_outcome(database: Database, stage: StageName, outcome: Outcome) -> None:
    with database.read() as db:
        if read_outcome(db, stage) == outcome:
            return
    with database.write() as db:
        set_meta(db, f"{stage}.outcome", json.encode(outcome))
