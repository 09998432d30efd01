"""Starting an index from that of another work tree of the same repository, so that only the difference is read."""

import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from codedossier.git.commands import CommandError, open_git
from codedossier.indexing.builds import build_folders
from codedossier.indexing.fingerprint import has_present_rules
from codedossier.indexing.index import KEYWORD_FOLDERS
from codedossier.indexing.outcomes import read_outcome
from codedossier.indexing.scrubbing import has_present_masking
from codedossier.store.database import DATABASE_FILE, Damaged, copy_database, snapshot


def sibling_roots(root: Path) -> list[Path]:
    if not (root / ".git").exists():
        return []
    try:
        lines = open_git(root).worktree("list", "--porcelain").split("\n")
    except CommandError:
        return []
    roots = [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]
    return [other for other in roots if other != root]


def copy_build(index_folders: Iterable[Path], target: Path) -> None:
    """Copies the first that is finished and has this release's rules, if any has. Its owner may be at work."""
    for build in (build for folder in index_folders for build in build_folders(folder)):
        with suppress(Damaged, sqlite3.Error), snapshot(build / DATABASE_FILE) as db:
            if has_present_rules(db) and has_present_masking(db) and read_outcome(db, "history").basis:
                copy_database(db, target / DATABASE_FILE)
                # A copy that a write has overtaken does not match the database, and is made again from that.
                for name in KEYWORD_FOLDERS:
                    with suppress(OSError):
                        shutil.copytree(build / name, target / name)
                return
