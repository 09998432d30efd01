"""The interface that the owner offers, to its own process and over the relay alike."""

import threading
from collections.abc import Callable
from typing import Any, Protocol

from msgspec import Struct

from codedossier.model import StageName


class Ask(Struct, tag=True):
    operation: str
    arguments: Any
    # A command has the workspace looked over first, and waits for what it needs. A server answers promptly.
    is_command: bool
    # Only the owner's own are in force, so an asker whose differ is told.
    embedding_settings: dict[str, str] = {}


class Refresh(Struct, tag=True):
    """Something may have changed: bring every stage up to date, in the background. Servers send this."""

    # The paths that have changed, where it can be no others.
    changed: list[str] | None = None


Request = Ask | Refresh


class Event(Struct, tag=True):
    """A stage has made progress, or has ended."""

    stage: StageName
    done: int
    total: int
    has_ended: bool
    generation: int
    # Whether no stage has more to do, vectors aside: they may take hours, and no answer is wrong without them.
    is_settled: bool = False


Listener = Callable[[Event], None]


class Host(Protocol):
    def handle(self, request: Request, cancelled: threading.Event) -> dict[str, Any]:
        """Raises DossierError."""

    def is_gone(self) -> bool: ...

    def close(self) -> None: ...


class OwnerGone(Exception):
    """The owner left before it answered. Somebody has to take over."""
