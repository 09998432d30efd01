"""What a workspace says of its files beyond their names: which language each is in, and which are tests.

Every layer asks for a path's language, so this is not passed down. It is in force for a stage's run or a request, and
goes along with each job into the process that does it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class FileTypes(Struct, frozen=True):
    # Each glob with the name of its language. The last that fits wins.
    languages: tuple[tuple[str, str], ...] = ()
    tests: tuple[str, ...] = ()
    # The language that a file's first line names, by its path.
    scripts: dict[str, str] = {}

    def stated_language(self, path: str) -> str | None:
        return next((name for glob, name in reversed(self.languages) if globs((glob,)).match_file(path)), None)

    def is_test(self, path: str) -> bool | None:
        """None where no glob has a word to say."""
        return globs(self.tests).check_file(path).include if self.tests else None


@lru_cache(256)
def globs(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    """Raises ValueError."""
    from pathspec import GitIgnoreSpec  # Every worker imports this module, and most workspaces state no glob.

    return GitIgnoreSpec.from_lines(patterns)


in_force = ContextVar("file_types", default=FileTypes())  # noqa: B039


@contextmanager
def using(file_types: FileTypes) -> Iterator[None]:
    token = in_force.set(file_types)
    try:
        yield
    finally:
        in_force.reset(token)
