"""The commands that run some test files."""

import posixpath
import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from re import search
from typing import NamedTuple, Self

from codedossier.languages import language_of
from codedossier.languages.runner import Arguments, Folder, Runner, TestFile, as_argument
from codedossier.operations.answers.declaration import Context, Part
from codedossier.store.files import File, file_at, read_text, skipped_files
from codedossier.store.symbols import symbols_in_file


class Command(Part):
    runner: str
    # Where to run it, from the root of the workspace: `.` for the root itself.
    folder: str
    # The program and its arguments, for running without a shell.
    arguments: Arguments
    # The same for a POSIX shell at the root of the workspace.
    command: str

    @classmethod
    def of(cls, runner: Runner, folder: Folder, arguments: Arguments) -> Self:
        line = shlex.join(arguments)
        line = f"(cd {shlex.quote(as_argument(folder.path))} && {line})" if folder.path else line
        return cls(runner=runner.name, folder=folder.path or ".", arguments=arguments, command=line)


class Commands(NamedTuple):
    commands: list[Command]
    # The paths of the files for which no runner is known.
    without_runner: list[str]


def _text_reader(context: Context) -> Callable[[str], str | None]:
    skipped = skipped_files(context.db)

    @cache
    def text_at(path: str) -> str | None:
        file = file_at(context.db, path)
        return read_text(context.db, file.id) if file else "" if path in skipped else None

    return text_at


def _runner_of(path: str, text_at: Callable[[str], str | None]) -> tuple[Runner, Folder] | None:
    language, parts = language_of(path), path.split("/")
    runners = [each for each in (language.runners if language else ()) if search(each.paths, path)]
    runners = [each for each in runners if not each.text or search(each.text, text_at(path) or "")]
    folders = [Folder("/".join(parts[:depth]), text_at) for depth in reversed(range(len(parts)))]
    for folder in folders:
        for runner in (each for each in runners if each.recognises(folder)):
            return runner, next(filter(runner.recognises, reversed(folders))) if runner.is_outermost else folder
    return None


def _spell(context: Context, runner: Runner, folder: Folder, files: list[File], is_all: bool) -> Iterable[Arguments]:
    if is_all and runner.whole:
        return [runner.whole(folder)]
    # In the suite's own order, since tests that leak state may pass in no other.
    files = sorted(files, key=lambda file: file.path)
    return runner.some(folder, [TestFile(_within(folder, file.path), list(_tests_in(context, file))) for file in files])


def _within(folder: Folder, path: str) -> str:
    return path.removeprefix(posixpath.join(folder.path, ""))


def _tests_in(context: Context, file: File) -> Iterator[str]:
    return (each.qualified_name for each in symbols_in_file(context.db, file.id) if each.kind == "test")


def commands_for(context: Context, file_ids: Iterable[int], is_all: bool) -> Commands:
    """The runner of the first file comes first. With `is_all`, the files only say which runners there are."""
    text_at, without_runner = _text_reader(context), []
    groups: dict[tuple[Runner, Folder], list[File]] = {}
    for file in map(context.index.symbol_table.files.__getitem__, file_ids):
        if found := _runner_of(file.path, text_at):
            groups.setdefault(found, []).append(file)
        else:
            without_runner.append(file.path)
    commands = [
        Command.of(runner, folder, arguments)
        for (runner, folder), files in groups.items()
        for arguments in _spell(context, runner, folder, files, is_all)
    ]
    return Commands(commands, without_runner)
