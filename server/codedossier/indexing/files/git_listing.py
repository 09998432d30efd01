"""What git says of the files in a folder."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from codedossier.git.commands import CommandError, open_git
from codedossier.model import Interrupted
from codedossier.syntax.source import decode

# These say that there is no work tree here, and nothing of a repository that is broken or not to be trusted.
_NO_WORK_TREE = re.compile(r"not a git repository \(or any|must be run in a work tree|cannot use bare repository")


class GitListing(NamedTuple):
    # Each path with its letter from `ls-files -t`. That of a file which a sparse checkout leaves out is `S`.
    tags: dict[str, str]
    # Each with the cause.
    unreadable_folders: list[tuple[str, str]]
    head: str | None


class Refusal(NamedTuple):
    """There is a repository, and git will not read it."""

    reason: str


def _ask(folder: Path, command: str, *arguments: str) -> tuple[str | None, str]:
    """What git printed, or None where it failed or is missing; and its warnings."""
    try:
        status, output, warnings = getattr(open_git(folder), command)(
            *arguments, with_extended_output=True, with_exceptions=False, stdout_as_string=False
        )
    except CommandError:
        return None, ""
    if status < 0:
        raise Interrupted("git was killed")
    return None if status else os.fsdecode(output), warnings


def list_files(folder: Path) -> GitListing | Refusal | None:
    """None where git is missing, or the folder is in no work tree."""
    output, warnings = _ask(folder, "ls_files", "-ztco", "--exclude-standard")
    if output is None:
        reason = " ".join(re.sub(r"(?m)^(fatal|error): (.*?)\.?$", r"\2.", warnings).split())
        return Refusal(reason) if reason and not _NO_WORK_TREE.search(reason) else None
    return GitListing(
        {row[2:]: row[0] for row in output.split("\0") if row},
        re.findall(r"could not open directory '(.*)/': (.*)", warnings),
        _ask(folder, "rev_parse", "-q", "--verify", "HEAD")[0],
    )


def is_git_folder(folder: Path) -> bool:
    """Such as a bare repository, whatever its name."""
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))  # noqa: PTH110


def excluded_patterns(folder: Path) -> list[str]:
    """What the user keeps out of a repository that git refuses, beside its `.gitignore` files."""
    chosen, _ = _ask(folder, "config", "--global", "--path", "core.excludesFile")
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git/ignore"
    patterns: list[str] = []
    for file in (Path(chosen or usual), folder / ".git/info/exclude"):
        with suppress(OSError):
            patterns += decode(file.read_bytes(), "utf-8").split("\n")
    return patterns
