"""The least of an LSP and an MCP client, over stdio. They cost little beside the server, and survive its death."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import psutil

DOSSIER = [sys.executable, "-P", "-m", "codedossier"]

# Hears the method and parameters of what a server sends unasked, while a request waits for its answer.
Listener = Callable[[str, Any], None]


class ServerGone(Exception):
    pass


class Refused(Exception):
    """The server answered with an error."""


class _Client:
    def __init__(self, root: Path, program: Sequence[str], listener: Listener | None = None) -> None:
        self.root = root
        self._listener = listener
        self.process = subprocess.Popen(program, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self._outgoing, self._incoming = self.process.stdin, self.process.stdout
        self._numbers = count(1)

    def _framed(self, body: bytes) -> bytes:
        return body + b"\n"

    def _receive(self) -> bytes:
        return self._incoming.readline()

    def _send(self, **message: object) -> None:
        try:
            self._outgoing.write(self._framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))
            self._outgoing.flush()
        except OSError:
            raise ServerGone from None

    def notify(self, method: str, parameters: object) -> None:
        self._send(method=method, params=parameters)

    def request(self, method: str, parameters: object) -> Any:
        self._send(id=(number := next(self._numbers)), method=method, params=parameters)
        while True:
            try:
                message = json.loads(self._receive())
            except ValueError:
                raise ServerGone from None
            if message.get("id") == number and "method" not in message:
                if "error" in message:
                    raise Refused(message["error"]["message"])
                return message["result"]
            if "id" in message and "method" in message:
                self._send(id=message["id"], result=None)
            if self._listener and "method" in message:
                self._listener(message["method"], message.get("params"))

    def close(self) -> None:
        with suppress(OSError):
            self._outgoing.close()
        self.process.wait()
        self._incoming.close()


class Editor(_Client):
    def __init__(
        self, root: Path, listener: Listener | None = None, program: Sequence[str] = (*DOSSIER, "lsp")
    ) -> None:
        super().__init__(root, program, listener)

    def initialize(self) -> None:
        uri = self.root.as_uri()
        place = {"rootUri": uri, "workspaceFolders": [{"uri": uri, "name": self.root.name}], "processId": None}
        self.request("initialize", {**place, "capabilities": {}, "initializationOptions": {"plugin": "neovim"}})
        self.notify("initialized", {})

    def _framed(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def _receive(self) -> bytes:
        headers = dict(line.split(b":", 1) for line in iter(lambda: self._incoming.readline().strip(), b""))
        return self._incoming.read(int(headers.get(b"Content-Length", 0)))

    def document(self, path: str) -> dict[str, Any]:
        return {"textDocument": {"uri": (self.root / path).as_uri()}}

    def ask(self, operation: str, **arguments: object) -> Any:
        return self.request(f"dossier/{operation}", arguments)

    def text(self, operation: str, **arguments: object) -> str:
        return str(self.request("dossier/text", {"operation": operation, "arguments": arguments})["text"])


class Agent(_Client):
    def __init__(self, root: Path) -> None:
        super().__init__(root, [*DOSSIER, "mcp"])

    def initialize(self) -> None:
        client = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.notify("notifications/initialized", {})

    def text(self, operation: str, **arguments: object) -> str:
        result = self.request("tools/call", {"name": operation, "arguments": arguments})
        if result.get("isError"):
            raise Refused(result["content"][0]["text"])
        return str(result["content"][0]["text"])


def git(root: Path, *words: str) -> str:
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    done = subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)
    return done.stdout.decode(errors="replace")


def family(pid: int) -> Iterator[psutil.Process]:
    """A process and all below it."""
    with suppress(psutil.Error):
        yield (process := psutil.Process(pid))
        yield from process.children(recursive=True)
