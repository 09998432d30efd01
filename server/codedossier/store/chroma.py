"""The Chroma collection. Every function here runs in the one child process that may open it.

Chroma can survive a kill in a state that opens normally and answers wrongly, and a second writer corrupts it
silently. So a stamp vouches for the folder, it is absent during every write, and a lock keeps out the child of a
dead owner.
"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock

from codedossier.store.roster import Keys, as_keys
from codedossier.store.vectors import Packed, Vectors

if TYPE_CHECKING:
    from chromadb import Collection

_IDS_PER_PAGE = 20_000

_open: "tuple[FileLock, Collection] | None" = None


def _stamp_file(folder: Path) -> Path:
    return folder / "stamp"


def read_stamp(folder: Path) -> str:
    """Safe in any process."""
    try:
        return _stamp_file(folder).read_text("utf-8", "replace")
    except FileNotFoundError:
        return ""


def write_stamp(folder: Path, stamp: str) -> None:
    _stamp_file(folder).write_text(stamp, "utf-8")


def remove_stamp(folder: Path) -> None:
    _stamp_file(folder).unlink(missing_ok=True)


def _collection() -> "Collection":
    assert _open
    return _open[1]


def open_collection(folder: Path, stamp_prefix: str) -> Keys:
    """Starts from empty unless the stamp has this prefix. Returns the gists that the collection holds."""
    import chromadb  # Half a second that only this process should pay.

    global _open
    lock = FileLock(folder.with_suffix(".lock"))
    lock.acquire(timeout=30)
    if not read_stamp(folder).startswith(stamp_prefix):
        shutil.rmtree(folder, ignore_errors=True)
    client = chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))
    collection = client.get_or_create_collection(
        "gists", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
    )
    _open = lock, collection
    starts = range(0, collection.count(), _IDS_PER_PAGE)
    pages = (collection.get(include=[], limit=_IDS_PER_PAGE, offset=start)["ids"] for start in starts)
    return as_keys(int(gist) for page in pages for gist in page)


def add(gists: Keys, packed: Packed) -> None:
    _collection().add(ids=list(map(str, gists.tolist())), embeddings=packed.astype(np.float32))


def delete(gists: Keys) -> None:
    _collection().delete(ids=list(map(str, gists.tolist())))


def nearest(query: Vectors, limit: int) -> Keys:
    return as_keys(map(int, _collection().query(query_embeddings=query[None], n_results=limit, include=[])["ids"][0]))
