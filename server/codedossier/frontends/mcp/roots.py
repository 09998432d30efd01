"""Which workspace a client means."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from mcp import types
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError
from pydantic import BaseModel, ValidationError

from codedossier.host.location import guessed_root
from codedossier.host.workspace import Workspace

# Clients of the newer protocol cannot be sent requests. They are asked in a tool's result, and call the tool again.
ASK_FOR_ROOTS = types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
_SECONDS_TO_LIST_ROOTS = 5


class _Root(BaseModel):
    # Cursor sends a bare path, which the library's own type refuses.
    uri: str


class _Roots(BaseModel):
    roots: list[_Root]


def _local_path(root: str) -> Path:
    if (uri := urlparse(root)).scheme != "file":
        return Path(root)
    return Path(url2pathname(uri.path if uri.netloc in ("", "localhost") else f"//{uri.netloc}{uri.path}"))


def _folder_among(roots: Sequence[str]) -> Path:
    """Of several, the one in which the server was started, else the first."""
    here = Path.cwd().resolve()
    folders = [path.resolve() for path in map(_local_path, roots) if path.is_absolute() and path.is_dir()]
    return min(folders, key=lambda folder: not here.is_relative_to(folder), default=here)


async def _listed_roots(session: ServerSession, responses: types.InputResponses | None) -> Sequence[str] | None:
    if not (session.client_capabilities and session.client_capabilities.roots):
        return []
    if not session.can_send_request:
        if isinstance(given := (responses or {}).get("roots"), types.ListRootsResult):
            return [str(root.uri) for root in given.roots]
        return None if responses is None else []
    with suppress(MCPError, TimeoutError, ValidationError):
        listed = await asyncio.wait_for(session.send_request(types.ListRootsRequest(), _Roots), _SECONDS_TO_LIST_ROOTS)
        return [root.uri for root in listed.roots]
    return []


class WorkspaceFinder:
    def __init__(self, fixed_root: Path | None) -> None:
        self._fixed_root = fixed_root
        self._workspace: Workspace | None = None
        self._is_settled = False
        self._finding = asyncio.Lock()

    async def find(self, session: ServerSession, responses: types.InputResponses | None = None) -> Workspace | None:
        """None where the client has to be sent `ASK_FOR_ROOTS` first. Raises DossierError."""
        async with self._finding:
            if not self._is_settled:
                if (roots := [] if self._fixed_root else await _listed_roots(session, responses)) is None:
                    return None
                await self._open(self._fixed_root or guessed_root(_folder_among(roots)))
                self._is_settled = True
            return self._workspace

    def forget(self) -> None:
        self._is_settled = False

    def close(self) -> None:
        if self._workspace:
            self._workspace.close()

    async def _open(self, root: Path) -> None:
        if not self._workspace or self._workspace.root != root:
            await asyncio.to_thread(self.close)
            self._workspace = Workspace(root, lambda event: None, is_server=True)
            self._workspace.refresh_soon()
