"""The same server over HTTP, for this machine alone."""

import os
import re
import secrets
import socket
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyHttpUrl
from starlette.types import ASGIApp

from codedossier.frontends.mcp.roots import WorkspaceFinder
from codedossier.frontends.mcp.server import mcp_server
from codedossier.model import DossierError, UsageError

_LOOPBACK = "127.0.0.1"
_TOKEN_VARIABLE = "DOSSIER_MCP_TOKEN"
# A client holds a stream open for as long as it runs.
_SECONDS_TO_SHUT_DOWN = 1


@dataclass(frozen=True)
class _OneToken:
    token: str

    async def verify_token(self, token: str) -> AccessToken | None:
        is_ours = secrets.compare_digest(token.encode(), self.token.encode())
        return AccessToken(token=token, client_id="local", scopes=[]) if is_ours else None


def _given_token() -> str:
    if (token := os.environ.get(_TOKEN_VARIABLE, "").strip()) and not re.fullmatch(r"[!-~]{16,}", token):
        raise UsageError(f"{_TOKEN_VARIABLE} should have at least 16 characters, all ASCII and none a space")
    return token


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"--http: {port} is no port. Give one up to 65535, or 0 for any that is free")
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise DossierError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from None


def _application(finder: WorkspaceFinder, port: int, token: str) -> ASGIApp:
    """A page in a browser is turned away even with the token, also one from another port of this machine."""
    hosts = [f"{_LOOPBACK}:{port}", f"localhost:{port}"]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts])
    # The library wants an issuer, but names it to no client while the server has no URL of its own.
    auth = AuthSettings(issuer_url=AnyHttpUrl(f"http://{hosts[0]}"), resource_server_url=None)
    server = mcp_server(finder)
    return server.streamable_http_app(transport_security=security, auth=auth, token_verifier=_OneToken(token))


def serve_http(root: Path, port: int) -> int:
    """Clients share the server, so none of them may choose its workspace."""
    token = (given := _given_token()) or secrets.token_urlsafe(24)
    with _listen(port) as listener, closing(WorkspaceFinder(root)) as finder:
        port = listener.getsockname()[1]
        application = _application(finder, port, token)
        print(f"Serving {root} at http://{_LOOPBACK}:{port}/mcp", file=sys.stderr)
        print(f"Authorization: Bearer {f'${_TOKEN_VARIABLE}' if given else token}", file=sys.stderr, flush=True)
        config = uvicorn.Config(application, log_level="error", timeout_graceful_shutdown=_SECONDS_TO_SHUT_DOWN)
        uvicorn.Server(config).run([listener])
    return 0
