"""Starting a build from another, so that only the difference is worked out: from a sibling work tree's, or from one
that an earlier release made."""

import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from codedossier.git.commands import CommandError, open_git
from codedossier.indexing.fingerprint import outdated_stages
from codedossier.indexing.outcomes import read_outcome
from codedossier.indexing.scrubbing import has_present_masking
from codedossier.indexing.stores import KEYWORD_FOLDERS
from codedossier.store.database import DATABASE_FILE, Damaged, copy_database, snapshot
from codedossier.store.upgrade import has_same_tables, reset_stages


def sibling_roots(root: Path) -> list[Path]:
    if not (root / ".git").exists():
        return []
    try:
        lines = open_git(root).worktree("list", "--porcelain").split("\n")
    except CommandError:
        return []
    roots = [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]
    return [other for other in roots if other != root]


def has_other_rules(build: Path) -> bool:
    with suppress(Damaged, sqlite3.Error), snapshot(build / DATABASE_FILE) as db:
        return bool(outdated_stages(db))
    return False


def copy_first_finished(builds: Iterable[Path], target: Path) -> None:
    for build in builds:
        with suppress(Damaged, sqlite3.Error), snapshot(build / DATABASE_FILE) as db:
            if read_outcome(db, "history").basis and copy_build(build, target):
                return


def copy_build(build: Path, target: Path) -> bool:
    """Less the work of the stages whose rules have changed. Its owner may be at work.

    Where it cannot be used, the target stays empty.
    """
    try:
        with snapshot(build / DATABASE_FILE) as db:
            outdated = {stage.name: stage.schema for stage in outdated_stages(db)}
            if not (has_present_masking(db) and has_same_tables(db, but_for=outdated.values())):
                return False
            copy_database(db, target / DATABASE_FILE)
        reset_stages(target / DATABASE_FILE, outdated)
    except (Damaged, sqlite3.Error):
        for file in target.iterdir():
            file.unlink()
        return False
    # A copy that a write has overtaken does not match the database, and is made again from that.
    for name in KEYWORD_FOLDERS:
        with suppress(OSError):
            shutil.copytree(build / name, target / name)
    return True
