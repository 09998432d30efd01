"""One repository of a workspace, and what it says about how its history is to be read."""

import os
import posixpath
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.git.objects import Objects
from codedossier.model import DossierError
from codedossier.store.database import snapshot
from codedossier.store.files import file_at, files_by_id, is_masked, read_text
from codedossier.syntax.secrets import mask_file
from codedossier.syntax.source import MAX_FILE_BYTES, decode, most_bytes, source_text

MAILMAP = ".mailmap"
IGNORE_REVS = ".git-blame-ignore-revs"


class Repository(NamedTuple):
    """All that a child process needs to work on it."""

    database: Path
    root: Path
    # The folder in the workspace where git is run.
    path: str
    head: str
    encoding: str
    # That folder as git names it: empty, or with a final slash.
    prefix: str = ""

    @property
    def folder(self) -> Path:
        return self.root / self.path

    def open(self) -> closing[Objects]:
        return closing(Objects(self.folder))

    def with_prefix(self, objects: Objects) -> "Repository":
        prefix = objects.output("rev_parse", "--show-prefix")[0].decode(errors="replace").removesuffix("\n")
        return self._replace(prefix=prefix)

    def written_text(self, db: Connection, file_id: int) -> str:
        """An indexed file's text with its secrets, so that a masked line is not taken for an edited one."""
        stored = read_text(db, file_id)
        if is_masked(db, file_id):
            path = files_by_id(db, [file_id])[file_id].path
            with suppress(OSError), (self.root / path).open("rb") as file:
                if mask_file(path, text := source_text(path, file.read(most_bytes(path)), self.encoding)) == stored:
                    return text
        return stored

    def git_path(self, workspace_path: str) -> str:
        return self.prefix + workspace_path.removeprefix(f"{self.path}/" if self.path else "")

    def workspace_path(self, git_path: str) -> str:
        """Code may once have stood outside the workspace, and its path then starts with `..`."""
        if not git_path.startswith(self.prefix):
            return posixpath.relpath(f"/{git_path}", f"/{self.prefix}")
        return posixpath.join(self.path, git_path.removeprefix(self.prefix))


class RepositoryInfo(NamedTuple):
    prefix: str
    mailmap: str
    ignored: frozenset[str]
    # The commits at which a shallow clone ends.
    boundary: frozenset[str]
    # A fetch may deepen a clone or fill its gaps and leave the head where it was. It then changes one of these.
    # They are relative to the repository's folder.
    shallow_file: str
    # A small fetch writes no pack, and one that git makes for a missing object writes no FETCH_HEAD.
    fetch_marks: list[str]


def read_repository_info(repository: Repository) -> RepositoryInfo:
    with repository.open() as objects:
        asked = ["--show-prefix", "--git-path", "shallow", "--git-path", "objects/pack", "--git-path", "FETCH_HEAD"]
        output, succeeded = objects.output("rev_parse", *asked)
        if not succeeded:
            raise DossierError(f"git cannot read the repository in {repository.folder}")
        # A folder's name may hold a line feed.
        prefix, *paths, _ = output.decode(errors="replace").rsplit("\n", 4)
        shallow_file, *fetch_marks = (_relative(repository.folder / path, repository.folder) for path in paths)
        boundary: list[str] = []
        with suppress(FileNotFoundError):
            boundary = (repository.folder / shallow_file).read_text().split()
        mailmap, ignored = (_top_file(repository, objects, prefix, name) for name in (MAILMAP, IGNORE_REVS))
        shas = frozenset(line.partition("#")[0].strip().lower() for line in ignored.split("\n"))
    return RepositoryInfo(prefix, mailmap, shas, frozenset(boundary), shallow_file, fetch_marks)


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        # On Windows, a linked work tree may lie on another drive than its repository.
        return path.as_posix()


def _top_file(repository: Repository, objects: Objects, prefix: str, name: str) -> str:
    """As it was indexed, which for the index of a past commit is as it was then. Failing that, as the head has it."""
    with snapshot(repository.database) as db:
        if not prefix and (file := file_at(db, posixpath.join(repository.path, name))):
            return read_text(db, file.id)
    return decode(objects.read(f"{repository.head}:{name}", MAX_FILE_BYTES) or b"", "utf-8")
