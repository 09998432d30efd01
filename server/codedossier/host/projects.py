"""The user's indexes, of every release, and the names that they have given to workspaces."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from codedossier.host.location import FORMAT_VERSION, LOCK_FILE, ROOT_FILE, checked_root
from codedossier.model import DossierError, UsageError
from codedossier.user_files import home, read_user_file, user_folder, write_user_file
from codedossier.wording import unknown_name

_NAMES_FILE = "projects.json"
_INDEX_FOLDER = re.compile(r".*-[0-9a-f]{12}-v(\d+)")
_SECONDS_PER_DAY = 86_400


class Project(NamedTuple):
    root: Path
    folder: Path
    name: str | None
    size_bytes: int
    # Seconds since 1970.
    used_at: float
    is_open: bool
    is_of_this_release: bool

    @property
    def idle_days(self) -> float:
        return 0 if self.is_open else max(time.time() - self.used_at, 0) / _SECONDS_PER_DAY


def _names() -> dict[str, str]:
    return read_user_file(_NAMES_FILE, dict[str, str]) or {}


def name_project(root: Path, name: str | None) -> None:
    """A workspace has one name, which None takes away."""
    if name is not None and not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise UsageError(f"{name!r} cannot be a name: use up to 64 letters, digits, dots and dashes")
    user_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(user_folder() / f"{_NAMES_FILE}.lock"):
        names = {other: path for other, path in _names().items() if path != str(root)}
        if name in names:
            raise DossierError(f"{name} is the name of {names[name]}. Rename or remove that project first")
        write_user_file(_NAMES_FILE, names | ({name: str(root)} if name else {}))


def _named(folder_or_name: Path) -> Path:
    """A folder that exists comes first, so that giving a name never changes what a path means."""
    if folder_or_name.is_dir() or len(folder_or_name.parts) != 1 or not (names := _names()):
        return folder_or_name
    if (name := str(folder_or_name)) not in names:
        raise UsageError(f"there is no folder {name}, and an {unknown_name('project', name, names)}")
    return Path(names[name])


def chosen_root(folder_or_name: Path) -> Path:
    return checked_root(_named(folder_or_name))


def folder_size(folder: Path) -> int:
    size = 0
    for file in folder.rglob("*"):
        # Its owner may be at work.
        with suppress(OSError):
            size += file.stat().st_size if file.is_file() else 0
    return size


def _is_open(folder: Path) -> bool:
    with suppress(Timeout), FileLock(folder / LOCK_FILE, blocking=False):
        return False
    return True


def all_projects() -> list[Project]:
    """The latest used first."""
    names, projects = {root: name for name, root in _names().items()}, []
    for root_file in home().glob(f"*/{ROOT_FILE}"):
        if version := _INDEX_FOLDER.fullmatch((folder := root_file.parent).name):
            root, used_at = os.fsdecode(root_file.read_bytes()), root_file.stat().st_mtime
            is_ours = int(version[1]) == FORMAT_VERSION
            size = folder_size(folder)
            projects.append(Project(Path(root), folder, names.get(root), size, used_at, _is_open(folder), is_ours))
    return sorted(projects, key=lambda project: (project.idle_days, project.root))


def remove_index(project: Project) -> None:
    try:
        with FileLock(project.folder / LOCK_FILE, blocking=False):
            for entry in project.folder.iterdir():
                if entry.is_dir():
                    shutil.rmtree(entry)
                elif entry.name != LOCK_FILE:
                    entry.unlink()
    except Timeout:
        raise DossierError(f"the index of {project.root} is in use. Close the editor or agent that has it") from None
    # Windows deletes no file that is open, so the lock goes last.
    shutil.rmtree(project.folder, ignore_errors=True)


def remove_project(folder_or_name: Path) -> list[Project]:
    """Removes a workspace's indexes and its name. The workspace need not exist any more."""
    root = _named(folder_or_name).resolve()
    projects = [project for project in all_projects() if project.root == root]
    if not projects and str(root) not in _names().values():
        raise DossierError(f"{root} has no index. `dossier projects` lists those that have")
    for project in projects:
        remove_index(project)
    if str(root) in _names().values():
        name_project(root, None)
    return projects


def stale_projects(idle_days: float) -> list[Project]:
    closed = [project for project in all_projects() if not project.is_open]
    return [project for project in closed if project.idle_days >= idle_days or not project.root.is_dir()]
