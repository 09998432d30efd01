"""A fingerprint of what shapes each stage's result, so that an index is rebuilt unasked when that changes."""

from collections.abc import Mapping
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from codedossier.model import Stage
from codedossier.settings import Settings

_PACKAGE = Path(__file__).parent.parent
_SYNTAX = ("languages/**/*", "syntax/*")
_SOURCES: Mapping[Stage, tuple[str, ...]] = {
    "symbols": (*_SYNTAX, "indexing/extraction.py", "indexing/passages.py", "store/keywords.py"),
    "graph": (*_SYNTAX, "graph/*"),
    "history": (*_SYNTAX, "history/*"),
    "signals": (*_SYNTAX, "graph/*", "signals/**/*"),
}


@cache
def _digest(pattern: str) -> bytes:
    files = [file for file in sorted(_PACKAGE.glob(pattern)) if file.suffix not in ("", ".pyc") and file.is_file()]
    return blake2b(b"".join(file.read_bytes() for file in files)).digest()


@cache
def _grammars() -> str:
    return version("tree-sitter-language-pack")


def fingerprint(stage: Stage, settings: Settings) -> str:
    chosen = [_grammars(), settings.encoding]
    return blake2b(b"".join(map(_digest, _SOURCES[stage])) + repr(chosen).encode(), digest_size=8).hexdigest()
