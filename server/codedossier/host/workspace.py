"""A frontend's hold on one root. It owns the index or relays to whoever does, and takes over when they leave."""

import logging
import threading
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from filelock import FileLock, Timeout

from codedossier.host.location import index_folder
from codedossier.host.messages import Ask, Host, Listener, OwnerGone, Refresh, Request
from codedossier.host.relay import Relay
from codedossier.model import Cancelled, DossierError

_RETRY_SECONDS = 0.03
_MAX_SECONDS_TO_REACH_OWNER = 30


class Workspace:
    def __init__(self, root: Path, listener: Listener, is_server: bool) -> None:
        self.root = root
        try:
            self.folder = index_folder(root)
        except OSError as error:
            raise DossierError(f"cannot create {error.filename}: {error.strerror}. Set DOSSIER_HOME") from None
        self._listener = listener
        self._is_server = is_server
        self._lock = FileLock(self.folder / "owner.lock", thread_local=False)
        self._log = RotatingFileHandler(self.folder / "dossier.log", "a", 1_000_000, 1, "utf-8", delay=True)
        self._log.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
        self._host: Host | None = None
        self._connecting = threading.Lock()
        self._refreshing = threading.Lock()
        self._is_refresh_due = False
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def ask(self, operation: str, arguments: object, cancelled: threading.Event | None = None) -> dict[str, Any]:
        self.catch_up()
        return self._send(Ask(operation, arguments, is_command=not self._is_server), cancelled or threading.Event())

    def refresh_soon(self) -> None:
        """Returns at once, yet the owner hears of the change before any later question."""
        self._is_refresh_due = True
        threading.Thread(target=self._catch_up_quietly, daemon=True).start()

    def catch_up(self) -> None:
        """Connects, and has the owner look for changes if a refresh is due."""
        with self._refreshing:
            self._connect()
            if self._is_refresh_due:
                self._is_refresh_due = False
                self._send(Refresh(), threading.Event())

    def _catch_up_quietly(self) -> None:
        # The next question meets the same error, and has somebody to tell.
        with suppress(DossierError):
            self.catch_up()

    def close(self) -> None:
        self._is_closed = True
        with self._connecting:
            if self._host:
                self._host.close()
            self._host = None
            logging.getLogger("codedossier").removeHandler(self._log)
            self._log.close()
            self._lock.release()

    def _send(self, request: Request, cancelled: threading.Event) -> dict[str, Any]:
        while True:
            with suppress(OwnerGone):
                return self._connect().handle(request, cancelled)

    def _connect(self) -> Host:
        with self._connecting:
            if self._is_closed:
                raise Cancelled
            if not self._host or (isinstance(self._host, Relay) and self._host.gone.is_set()):
                self._host = self._own_or_relay()
                if self._is_server:
                    with suppress(OwnerGone):
                        self._host.handle(Refresh(), threading.Event())
            return self._host

    def _own_or_relay(self) -> Host:
        """Between taking the lock and listening, or the reverse, an owner is neither there nor gone."""
        deadline = time.monotonic() + _MAX_SECONDS_TO_REACH_OWNER
        while time.monotonic() < deadline and not self._is_closed:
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
        try:
            return Owner(self.root, self.folder, self._listener)
        except BaseException:
            self._lock.release()
            raise

    def _succeed(self, relay: Relay) -> None:
        """Keeps the index fresh for an editor that happens to ask nothing when the owner leaves."""
        relay.gone.wait()
        self._catch_up_quietly()
