"""Chroma's collections, embedded or on a server. Every function here runs in the one child process that opens them."""

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import numpy as np
from filelock import FileLock

from codedossier.model import DossierError
from codedossier.network import is_this_machine
from codedossier.store.arrays import Keys, as_keys
from codedossier.store.vectors import Packed, Vectors, pack

if TYPE_CHECKING:
    from chromadb import Collection
    from chromadb.api import ClientAPI
    from chromadb.config import Settings

# Tests are kept apart, where they are kept at all, so that they cannot crowd source out of the nearest.
SOURCE, TESTS = "source", "tests"
_IDS_PER_PAGE = 20_000
# Chroma takes each of its settings from a variable of that name, in either case. The rest start with `chroma_`.
UNPREFIXED_SETTINGS = {
    *("allow_reset", "anonymized_telemetry", "environment", "is_persistent", "migrations"),
    *("migrations_hash_algorithm", "persist_directory", "tenant_id", "topic_namespace", "worker_memberlist_name"),
}

_collections: "dict[str, Collection]" = {}
_locks: list[FileLock] = []


class Server(NamedTuple):
    url: str
    token: str
    tenant: str
    database: str
    # What the names of its collections start with.
    prefix: str


def _settings(may_use_proxy: bool) -> "Settings":
    """What the user has set for their own work with Chroma must not steer this one."""
    for name in list(os.environ):
        if name.lower().startswith("chroma_") or name.lower() in UNPREFIXED_SETTINGS:
            del os.environ[name]
    if not may_use_proxy:
        os.environ["no_proxy"] = "*"
    # Chroma takes endpoints and classes to load from a `.env` in the current folder, which is the user's repository.
    os.chdir(Path(__file__).parent)
    from chromadb.config import Settings  # Half a second that only this process should pay.

    return Settings(anonymized_telemetry=False)


def _open(client: "ClientAPI", name: str) -> "Collection":
    return client.get_or_create_collection(name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None)


def open_embedded(folder: Path, is_trusted: bool) -> Keys:
    """Returns the keys that it holds. A second writer corrupts it silently, so a dead owner's child is kept out."""
    settings = _settings(may_use_proxy=False)
    from chromadb import PersistentClient

    _locks.append(lock := FileLock(folder.with_suffix(".lock")))
    lock.acquire(timeout=30)
    if not is_trusted:
        shutil.rmtree(folder, ignore_errors=True)
    collection = _collections[SOURCE] = _open(PersistentClient(folder, settings), "gists")
    starts = range(0, collection.count(), _IDS_PER_PAGE)
    pages = (collection.get(include=[], limit=_IDS_PER_PAGE, offset=start)["ids"] for start in starts)
    return np.sort(as_keys(int(vector_key) for page in pages for vector_key in page))


def open_shared(server: Server, model: int) -> str:
    """Returns what tells these collections from later ones of the same names."""
    settings = _settings(may_use_proxy=not is_this_machine(urlsplit(server.url).hostname or ""))
    from chromadb import HttpClient

    # Chroma's own service reads the first header, and most proxies the second.
    headers = {"X-Chroma-Token": server.token, "Authorization": f"Bearer {server.token}"} if server.token else {}
    try:
        client = HttpClient(
            server.url, headers=headers, settings=settings, tenant=server.tenant, database=server.database
        )
    except ValueError as error:
        # Chroma says the same of a bad certificate as of a server that is down.
        raise DossierError(str(error.__context__ or error)) from None
    for part in (SOURCE, TESTS):
        _collections[part] = _open(client, f"{server.prefix}-{model:x}-{part}")
    return " ".join(str(collection.id) for collection in _collections.values())


def _ids(vector_keys: Keys) -> list[str]:
    return list(map(str, vector_keys.tolist()))


def add(part: str, vector_keys: Keys, vectors: Packed | Vectors) -> None:
    """A key that is there already stays as it is."""
    _collections[part].add(ids=_ids(vector_keys), embeddings=vectors.astype(np.float32))


def delete(vector_keys: Keys) -> None:
    _collections[SOURCE].delete(ids=_ids(vector_keys))


def held(part: str, vector_keys: Keys) -> Keys:
    return as_keys(map(int, _collections[part].get(ids=_ids(vector_keys), include=[])["ids"]))


def fetch(part: str, vector_keys: Keys) -> tuple[Keys, Packed] | None:
    found = _collections[part].get(ids=_ids(vector_keys), include=["embeddings"])
    return (as_keys(map(int, found["ids"])), pack(np.array(found["embeddings"], np.float32))) if found["ids"] else None


def nearest(query: Vectors, limit: int) -> Keys:
    found = _collections[SOURCE].query(query_embeddings=query[None], n_results=limit, include=[])
    return as_keys(map(int, found["ids"][0]))
