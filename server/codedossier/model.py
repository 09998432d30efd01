"""The vocabulary that every layer shares. Lines count from 1, and a range includes its last line."""

from hashlib import blake2b
from typing import Any, Literal, get_args

from msgspec import Struct

Kind = Literal["function", "method", "class", "field", "template", "block", "test", "section"]
Role = Literal["source", "test", "documentation", "configuration", "migration", "generated", "vendored"]
# How a framework ties one piece of code to another.
Channel = Literal["route", "request", "template", "hook", "event", "query", "config"]
# What a signal is measured for.
Level = Literal["symbol", "file"]
StageName = Literal["symbols", "graph", "history", "vectors", "signals"]

KINDS: tuple[Kind, ...] = get_args(Kind)
ROLES: tuple[Role, ...] = get_args(Role)
STAGE_NAMES: tuple[StageName, ...] = get_args(StageName)
CALLABLE_KINDS: tuple[Kind, ...] = ("function", "method")


class DossierError(Exception):
    """A failure whose message is written for the user. `data` holds what a program needs to try again."""

    def __init__(self, message: str, data: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.data = data or {}


class UsageError(DossierError):
    """The request itself is wrong, and would be on any workspace."""


class NotFound(DossierError):
    """No symbol or file of the index is what the request names."""


class Cancelled(DossierError):
    def __init__(self) -> None:
        super().__init__("the request was cancelled")


class Interrupted(DossierError):
    """A process that was doing the work died. The work can be tried again."""


class Definition(Struct, kw_only=True):
    """A symbol as its own file shows it."""

    name: str
    qualified_name: str
    # Unique in the file: the qualified name, then parameter types for an overload, then `~n` in source order.
    local_id: str
    kind: Kind
    # Where the name stands. The column counts characters from 0.
    line: int
    column: int
    # Decorators, signature and body.
    start_line: int
    end_line: int
    # The first line of the leading comment, or `start_line` where there is none.
    comment_line: int
    # The first and last line of a doc comment that stands inside the body.
    docstring: tuple[int, int] | None = None
    # The position of the enclosing definition in the file's list.
    parent: int | None = None
    # Each parameter's type where the language overloads on types, else its name.
    parameters: tuple[str, ...] = ()
    # One plus the number of branches, and how deep they nest.
    complexity: int = 1
    nesting: int = 0
    # It is there only for tests, though its file is not.
    is_test_code: bool = False


class FileFacts(Struct, kw_only=True):
    """All that is known from one file's path and text."""

    language: str
    role: Role
    # In source order, a parent before its children. Every line that is not blank lies in one.
    definitions: list[Definition]
    # Call sites, imports and the like, encoded. Only the graph reads them.
    links: bytes = b""


def text_key(text: str) -> int:
    """A 63-bit key. Being a hash, it is the same in every index and any process can work it out."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def symbol_id(path: str, local_id: str) -> str:
    return f"{path}::{local_id}"


def symbol_key(path: str, local_id: str) -> int:
    return text_key(symbol_id(path, local_id))
