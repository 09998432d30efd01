"""A frontend's hold on one root. It owns the index or relays to whoever does, and takes over when they leave."""

import logging
import queue
import sqlite3
import threading
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from filelock import FileLock, Timeout

from codedossier.embedding.choice import embedding_settings
from codedossier.host.location import LOCK_FILE, LOG_FILE, index_folder
from codedossier.host.messages import Ask, Host, Listener, OwnerGone, Refresh, Request
from codedossier.host.relay import Relay
from codedossier.model import Cancelled, DossierError
from codedossier.workers.memory import settle_in

if TYPE_CHECKING:
    from codedossier.host.owner import Owner

_RETRY_SECONDS = 0.03
_SECONDS_BETWEEN_LOOKS = 1
_MAX_SECONDS_TO_REACH_OWNER = 30


class _MaskingFormatter(logging.Formatter):
    """An error may quote a query, a file or a service's address."""

    def format(self, record: logging.LogRecord) -> str:
        from codedossier.syntax.secrets import mask_text  # A command that only relays has no other use for it.

        return mask_text(super().format(record))


class Workspace:
    def __init__(self, root: Path, listener: Listener, is_server: bool) -> None:
        self.root = root
        self.folder = index_folder(root)
        self._make_folder()
        self._listener = listener
        self._is_server = is_server
        self._lock = FileLock(self.folder / LOCK_FILE, thread_local=False)
        self._log = RotatingFileHandler(self.folder / LOG_FILE, "a", 1_000_000, 1, "utf-8", delay=True)
        self._log.setFormatter(_MaskingFormatter("%(asctime)s %(name)s: %(message)s"))
        self._host: Host | None = None
        self._connecting = threading.Lock()
        self._refreshing = threading.Lock()
        self._due: queue.SimpleQueue[Refresh] = queue.SimpleQueue()
        self._is_closed = False
        if is_server:
            settle_in()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def ask(self, operation: str, arguments: object, cancelled: threading.Event | None = None) -> dict[str, Any]:
        self.catch_up()
        ask = Ask(operation, arguments, not self._is_server, embedding_settings())
        return self._send(ask, cancelled or threading.Event())

    def refresh_soon(self, changed: str | None = None) -> None:
        """Returns at once, yet the owner hears of the change before any later question. It may be to any path."""
        self._due.put(Refresh(None if changed is None else [changed]))
        threading.Thread(target=self._catch_up_quietly, daemon=True).start()

    def catch_up(self) -> None:
        """Connects, and has the owner look for changes if a refresh is due."""
        with self._refreshing:
            self._connect()
            while not self._due.empty():
                self._send(self._due.get(), threading.Event())

    def _catch_up_quietly(self) -> None:
        # The next question meets the same error, and has somebody to tell.
        with suppress(DossierError):
            self.catch_up()

    def close(self) -> None:
        self._is_closed = True
        with self._connecting:
            self._let_go()

    def _let_go(self) -> None:
        if self._host:
            self._host.close()
        self._host = None
        logging.getLogger("codedossier").removeHandler(self._log)
        with suppress(OSError):
            self._log.close()
        self._lock.release()

    def _make_folder(self) -> None:
        """For this user alone: it holds their code, and the key to the relay."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise DossierError(f"cannot create {error.filename}: {error.strerror}. Set DOSSIER_HOME") from None

    def _send(self, request: Request, cancelled: threading.Event) -> dict[str, Any]:
        while True:
            with suppress(OwnerGone):
                return self._connect().handle(request, cancelled)

    def _connect(self) -> Host:
        with self._connecting:
            if self._is_closed:
                raise Cancelled
            if not self._host or self._host.is_gone():
                self._let_go()
                self._host = self._own_or_relay()
                if self._is_server:
                    with suppress(OwnerGone):
                        self._host.handle(Refresh(), threading.Event())
            return self._host

    def _own_or_relay(self) -> Host:
        """Between taking the lock and listening, or the reverse, an owner is neither there nor gone."""
        deadline = time.monotonic() + _MAX_SECONDS_TO_REACH_OWNER
        while time.monotonic() < deadline and not self._is_closed:
            self._make_folder()
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
                return self._own()
            with suppress(OwnerGone):
                relay = Relay(self.folder, self._listener)
                if self._is_server:
                    threading.Thread(target=self._succeed, args=(relay,), daemon=True).start()
                return relay
            time.sleep(_RETRY_SECONDS)
        raise DossierError(f"another process holds {self._lock.lock_file} and does not answer")

    def _own(self) -> Host:
        from codedossier.host.owner import Owner  # A process that only relays never loads the stores.

        logging.getLogger("codedossier").addHandler(self._log)
        # A full disk would have each entry printed, with a traceback of its own.
        logging.raiseExceptions = False
        try:
            owner = Owner(self.root, self.folder, self._listener)
        except BaseException as error:
            self._lock.release()
            if isinstance(error, OSError | sqlite3.Error):
                raise DossierError(f"the index in {self.folder} could not be opened: {error}") from None
            raise
        threading.Thread(target=self._look_after, args=(owner,), daemon=True).start()
        return owner

    def _look_after(self, owner: "Owner") -> None:
        """An owner whose lock has been deleted must stop writing, since another process can take its place."""
        while not owner.is_gone():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            owner.stay_reachable()
        self._catch_up_quietly()

    def _succeed(self, relay: Relay) -> None:
        """Keeps the index fresh for an editor that happens to ask nothing when the owner leaves."""
        relay.gone.wait()
        self._catch_up_quietly()
