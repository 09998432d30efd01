"""The channel between the owner and other processes: a local socket or named pipe that carries JSON.

Its address and key stand in the index's folder, which only the user can read.
"""

import os
import queue
import secrets
import shutil
import socket
import sys
import tempfile
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import count
from multiprocessing import AuthenticationError, connection
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from codedossier.host.messages import Event, Host, Listener, OwnerGone, Request
from codedossier.model import Cancelled, DossierError, UsageError

_Link: TypeAlias = "connection._ConnectionBase[Any, Any]"

_CONTACT_FILE = "relay.json"
_SOCKET_FOLDER_PREFIX = "dossier-relay-"
_POLL_SECONDS = 0.05
# While a reply takes longer than the first, the owner is asked for signs of life. It has the second to give one.
_SECONDS_BETWEEN_CHECKS, MAX_SILENT_SECONDS = 2, 10


class _Contact(Struct):
    address: str
    key: bytes
    pid: int | None = None


class _Call(Struct, tag=True):
    number: int
    request: Request


class _Cancel(Struct, tag=True):
    number: int


class _Result(Struct, tag=True):
    number: int
    value: dict[str, Any]


class _Failure(Struct, tag=True):
    number: int
    message: str
    data: dict[str, Any]
    is_usage: bool


class _Channel:
    """A connection whose sending never blocks, so that a suspended peer cannot hold anybody up."""

    def __init__(self, link: _Link) -> None:
        self._link = link
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._deliver, daemon=True).start()

    def send(self, message: Struct) -> None:
        self._outbox.put(msgspec.json.encode(message))

    def receive(self, kind: Any) -> Any:
        """None once the peer is gone, or has sent something that is no such message."""
        try:
            return msgspec.json.decode(self._link.recv_bytes(), type=kind)
        except (EOFError, OSError, ValueError, RecursionError):
            return None

    def close(self) -> None:
        self._outbox.put(None)

    def _deliver(self) -> None:
        with suppress(OSError):
            while message := self._outbox.get():
                self._link.send_bytes(message)
            if sys.platform == "win32":
                self._link.close()
            else:
                # Closing would not wake the thread that is reading, nor tell the peer.
                with socket.socket(fileno=os.dup(self._link.fileno())) as duplicate:
                    duplicate.shutdown(socket.SHUT_RDWR)


def _read_contact(folder: Path) -> _Contact | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / _CONTACT_FILE).read_bytes(), type=_Contact)
    return None


def _new_address() -> str:
    if sys.platform == "win32":
        return rf"\\.\pipe\dossier-{secrets.token_hex(16)}"
    # A socket's path holds about 100 bytes, too few for the index's own folder.
    return f"{tempfile.mkdtemp(prefix=_SOCKET_FOLDER_PREFIX)}/socket"


def _remove_socket(contact: _Contact) -> None:
    if (socket_folder := Path(contact.address).parent).name.startswith(_SOCKET_FOLDER_PREFIX):
        shutil.rmtree(socket_folder, ignore_errors=True)


class RelayServer:
    def __init__(self, folder: Path, host: Host) -> None:
        self._folder = folder
        self._host = host
        self._channels: set[_Channel] = set()
        self._is_closed = False
        # That of an owner that was killed.
        if earlier := _read_contact(folder):
            _remove_socket(earlier)
        self._listen()
        self.stay_reachable()

    def stay_reachable(self) -> None:
        """A cleaner may delete the socket or the contact file, and a full disk may have refused the file."""
        with suppress(OSError):
            if sys.platform != "win32" and not Path(self._contact.address).exists():
                self._stop_listening()
                self._listen()
            if _read_contact(self._folder) != self._contact:
                (self._folder / _CONTACT_FILE).write_bytes(msgspec.json.encode(self._contact))

    def broadcast(self, event: Event) -> None:
        for channel in list(self._channels):
            channel.send(event)

    def close(self) -> None:
        self._is_closed = True
        with suppress(OSError):
            # Only a connection wakes the thread that is waiting for one.
            connection.Client(self._contact.address).close()
        self._stop_listening()
        for channel in list(self._channels):
            channel.close()

    def _listen(self) -> None:
        self._contact = _Contact(_new_address(), secrets.token_bytes(32), os.getpid())
        self._listener = connection.Listener(self._contact.address, backlog=32)
        threading.Thread(target=self._accept, args=(self._listener,), name="relay", daemon=True).start()

    def _stop_listening(self) -> None:
        # Its socket may be gone. Left open, it would print a traceback for that when the process ends.
        with suppress(OSError):
            self._listener.close()
        _remove_socket(self._contact)

    def _accept(self, listener: connection.Listener) -> None:
        with suppress(OSError):
            while (link := listener.accept()) and not self._is_closed:
                threading.Thread(target=self._serve, args=(link,), daemon=True).start()

    def _serve(self, link: "connection.Connection[Any, Any]") -> None:
        try:
            connection.deliver_challenge(link, self._contact.key)
            connection.answer_challenge(link, self._contact.key)
        except (AuthenticationError, EOFError, OSError):
            link.close()
            return
        channel = _Channel(link)
        self._channels.add(channel)
        running: dict[int, threading.Event] = {}
        while not self._is_closed and (message := channel.receive(_Call | _Cancel)):
            if isinstance(message, _Call):
                running[message.number] = threading.Event()
                threading.Thread(target=self._answer, args=(channel, message, running), daemon=True).start()
            elif cancelled := running.get(message.number):
                cancelled.set()
        self._channels.discard(channel)
        channel.close()
        for cancelled in list(running.values()):
            cancelled.set()

    def _answer(self, channel: _Channel, call: _Call, running: dict[int, threading.Event]) -> None:
        try:
            channel.send(_Result(call.number, self._host.handle(call.request, running[call.number])))
        except DossierError as error:
            channel.send(_Failure(call.number, str(error), error.data, isinstance(error, UsageError)))
        except OwnerGone:
            channel.close()
        finally:
            running.pop(call.number, None)


# The addresses at which a handshake is overdue. Later requests fail at once, and do not wait all over again.
_silent: set[str] = set()


def _connect(contact: _Contact, cancelled: threading.Event) -> _Link:
    """Only an owner that is running completes the handshake, so this is also how its life is checked."""
    attempt: Future[_Link | None] = Future()

    def shake_hands() -> None:
        try:
            attempt.set_result(connection.Client(contact.address, authkey=contact.key))
        except (AuthenticationError, EOFError, OSError):
            attempt.set_result(None)

    if contact.address not in _silent:
        threading.Thread(target=shake_hands, daemon=True).start()
        if _arrives(attempt, MAX_SILENT_SECONDS, cancelled):
            if link := attempt.result():
                return link
            raise OwnerGone
        _silent.add(contact.address)
        attempt.add_done_callback(lambda _: _silent.discard(contact.address))
    owner = f"process {contact.pid}" if contact.pid else "another process"
    raise DossierError(f"{owner} has this index open and does not answer. If it is suspended, resume it or end it")


def _arrives(future: Future[Any], seconds: float, cancelled: threading.Event) -> bool:
    """Polls are counted, since the clock also runs while this process is the one that is suspended."""
    for _ in range(round(seconds / _POLL_SECONDS)):
        if cancelled.is_set():
            raise Cancelled
        if wait([future], _POLL_SECONDS).done:
            return True
    return False


class Relay:
    """Another process's owner, as a host. Raises OwnerGone where there is none to reach."""

    def __init__(self, folder: Path, listener: Listener) -> None:
        if not (contact := _read_contact(folder)):
            raise OwnerGone
        self._contact = contact
        self._channel = _Channel(_connect(contact, threading.Event()))
        self.gone = threading.Event()
        self._numbers = count()
        self._waiting: dict[int, Future[_Result | _Failure | None]] = {}
        threading.Thread(target=self._receive, args=(listener,), name="relay", daemon=True).start()

    def handle(self, request: Request, cancelled: threading.Event) -> dict[str, Any]:
        number = next(self._numbers)
        reply = self._waiting[number] = Future()
        self._channel.send(_Call(number, request))
        try:
            outcome = self._await(reply, cancelled)
        except DossierError:
            self._channel.send(_Cancel(number))
            raise
        finally:
            del self._waiting[number]
        if isinstance(outcome, _Failure):
            raise (UsageError if outcome.is_usage else DossierError)(outcome.message, outcome.data)
        return outcome.value

    def is_gone(self) -> bool:
        return self.gone.is_set()

    def close(self) -> None:
        self._channel.close()

    def _await(self, reply: Future[_Result | _Failure | None], cancelled: threading.Event) -> _Result | _Failure:
        while not self.gone.is_set():
            if self._contact.address not in _silent and _arrives(reply, _SECONDS_BETWEEN_CHECKS, cancelled):
                break
            # An owner whose socket has been deleted may answer all the same.
            with suppress(OwnerGone):
                _connect(self._contact, cancelled).close()
        if reply.done() and (outcome := reply.result()):
            return outcome
        raise OwnerGone

    def _receive(self, listener: Listener) -> None:
        while message := self._channel.receive(_Result | _Failure | Event):
            if isinstance(message, Event):
                listener(message)
            elif reply := self._waiting.get(message.number):
                reply.set_result(message)
        self.gone.set()
        for reply in list(self._waiting.values()):
            if not reply.done():
                reply.set_result(None)
