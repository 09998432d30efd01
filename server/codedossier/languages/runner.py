"""How a program that runs tests is recognised, and how its command is spelt."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Arguments = list[str]


class Folder(NamedTuple):
    # "" for the root of the workspace.
    path: str
    # The text of the file at a path in the workspace: "" where it was not read, and None where there is none.
    text_at: Callable[[str], str | None]

    def text(self, name: str) -> str:
        return self.text_at(posixpath.join(self.path, name)) or ""

    def has(self, *names: str) -> bool:
        return any(self.text_at(posixpath.join(self.path, name)) is not None for name in names)

    def says(self, pattern: str, *names: str) -> bool:
        return any(re.search(pattern, self.text(name)) for name in names)


class TestFile(NamedTuple):
    # From the folder in which the command is run.
    path: str
    # The qualified names of the tests that are written in it.
    tests: list[str]


@dataclass(frozen=True)
class Runner:
    name: str
    # Whether a folder is the one to run it in.
    recognises: Callable[[Folder], bool]
    # The commands for some test files.
    some: Callable[[Folder, Sequence[TestFile]], Iterable[Arguments]]
    # The command for all tests. Without one, every file is named.
    whole: Callable[[Folder], Arguments] | None = None
    # Patterns that are searched for in a test file's path, and in its text.
    paths: str = ""
    text: str = ""
    # It is run in the outermost folder that it recognises, and not in the nearest.
    is_outermost: bool = False


def as_argument(path: str) -> str:
    """So that it cannot be taken for an option."""
    return path if path[0].isalnum() else f"./{path}"


def by_paths(
    name: str,
    recognises: Callable[[Folder], bool],
    start: Callable[[Folder], Arguments],
    paths: str = "",
    text: str = "",
) -> Runner:
    """One that takes files after its other arguments, and runs all tests when it is given none."""

    def some(folder: Folder, files: Sequence[TestFile]) -> list[Arguments]:
        return [[*start(folder), *(as_argument(file.path) for file in files)]]

    return Runner(name, recognises, some, start, paths, text)
