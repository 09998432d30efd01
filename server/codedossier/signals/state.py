"""Whether the signal table reflects the other stages' work."""

from sqlite3 import Connection

from codedossier.signals import all_providers
from codedossier.store.database import get_meta, set_meta

_STATE_KEY, _EDITION_KEY = "signals.state", "signals.edition"


def providers_state(db: Connection) -> str:
    return repr([provider.state(db) for provider in all_providers()])


def is_behind(db: Connection) -> bool:
    return bool(providers_state(db) != get_meta(db, _STATE_KEY))


def edition(db: Connection) -> int:
    """Rises whenever a value in the table changes."""
    return int(get_meta(db, _EDITION_KEY, 0))


def save_state(db: Connection, state: str, has_changed: bool) -> None:
    set_meta(db, _STATE_KEY, state)
    set_meta(db, _EDITION_KEY, edition(db) + has_changed)
