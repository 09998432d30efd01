"""A fingerprint of the code that shapes an index, so that it is rebuilt unasked when a release changes that."""

from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from sqlite3 import Connection

from codedossier.store.database import get_meta

RULES_KEY = "rules"
_PACKAGE = Path(__file__).parent.parent
_SHAPING = ("ir", "languages", "syntax", "store", "git", "graph", "linking", "history", "signals", "indexing")


@cache
def fingerprint() -> str:
    digest = blake2b(version("tree-sitter-language-pack").encode(), digest_size=8)
    for layer in _SHAPING:
        for file in sorted((_PACKAGE / layer).rglob("*.*"), key=Path.as_posix):
            if file.suffix != ".pyc":
                # Git may have changed the line endings of a checkout, and a snapshot from elsewhere should still fit.
                digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def has_present_rules(db: Connection) -> bool:
    return bool(get_meta(db, RULES_KEY) == fingerprint())
