"""How often a commit that undoes a fix went wrong, beside other commits. This decides what `undoesFix` reports.

    .venv/bin/python bench/undone_fixes.py ~/src/healthchecks ~/src/lobsters --commits 600

A commit went wrong if a later one reverts it by its id, or if a fix rewrote one of its lines within 60 days, as
`git blame` sees it. One that only deletes leaves no line, so for it a fix that writes a deleted line again counts too.
A commit that is itself a revert undoes on purpose: those of fixes show how many undoings are seen at all.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, get_args

from codedossier.git.objects import Objects
from codedossier.history.lines.undoing import Degree, Deletion, find_undoings
from codedossier.history.repository import Repository
from codedossier.host.workspace import Workspace
from codedossier.indexing.stages.extraction import extract_all
from codedossier.indexing.stages.parser_guard import call_with_parser
from codedossier.languages import language_of
from codedossier.operations.review.changes import find_changes
from codedossier.operations.review.undone import deletions_by_path
from codedossier.operations.review.versions import FilePair, extracted_version
from codedossier.store.database import snapshot
from codedossier.store.history.reading import Commit, commits_with_prefix
from codedossier.store.writing import Extracted
from codedossier.syntax.roles import is_test_path
from codedossier.syntax.source import MAX_FILE_BYTES
from codedossier.workers.child import Child
from review_replay import add_work_option, git, scratch_clone

WINDOW_SECONDS = 60 * 24 * 3600
MAX_FILES = 10
DEGREES: tuple[Degree, ...] = get_args(Degree)


class Replayed(NamedTuple):
    commit: Commit
    # The strongest, or "none".
    degree: str
    deletions: list[Deletion]
    written: set[str]


def replay(repository: Repository, objects: Objects, child: Child, commit: Commit, parent: str) -> Replayed | None:
    """None unless it edits a few files of source code."""
    changes = [(old, new) for old, new in objects.changes(commit.sha, parent) or () if old and new]
    changes = [(old, new) for old, new in changes if language_of(new.path) and not is_test_path(new.path)]
    if not 0 < len(changes) <= MAX_FILES:
        return None
    files = {}
    for blobs in changes:
        texts = [(blobs[0].path, objects.read(blob.id.hex(), MAX_FILE_BYTES) or b"") for blob in blobs]
        read = (each if isinstance(each, Extracted) else None for each in extract_all(child, texts, "utf-8"))
        files[blobs[0].path] = FilePair(*(extracted_version(blobs[0].path, each) if each else None for each in read))
    by_path = deletions_by_path(files, find_changes(files.values()))
    blob_ids = {old.path: old.id.hex() for old, _ in changes if old.path in by_path}
    deletions = [each for own in by_path.values() for each in own]
    undone = call_with_parser(child, find_undoings, repository, blob_ids, deletions) if deletions else []
    written = {" ".join(line.split()) for pair in files.values() for line in pair.written_lines.values()}
    return Replayed(
        commit, max((each.degree for each in undone), key=DEGREES.index, default="none"), deletions, written
    )


def culprits(root: Path, fix: Replayed, earlier: list[Replayed]) -> Iterator[str]:
    recent = [each for each in earlier if 0 <= fix.commit.time - each.commit.time <= WINDOW_SECONDS]
    blamed = set[str]()
    for path in {each.path for each in fix.deletions}:
        lines = [f"-L{n},{n}" for each in fix.deletions if each.path == path for n in each.numbers]
        since = f"--since={fix.commit.time - WINDOW_SECONDS}"
        blamed.update(
            re.findall(r"(?m)^\w{40}", git(root, "blame", "-wl", since, *lines, f"{fix.commit.sha}^", "--", path))
        )
    for each in recent:
        dropped = {line for deletion in each.deletions for line in deletion.hunk.old if len(line) > 20}
        if each.commit.sha in blamed or dropped & fix.written:
            yield each.commit.sha


def measure(root: Path, count: int) -> Counter[tuple[str, str]]:
    with Workspace(root, lambda event: None, is_server=False) as workspace:
        workspace.ask("review", {})
        database = Path(workspace.ask("prepare_export", {"what": "symbols"})["database"])
        repository, replayed = Repository(database, root, "", "HEAD", "utf-8"), list[Replayed]()
        log = [
            line.split() for line in git(root, "log", "--no-merges", "--min-parents=1", "--format=%H %P").splitlines()
        ]
        with snapshot(database) as db, repository.open() as objects, closing(Child()) as child:
            commits = {sha: commit for sha, _ in log for commit in commits_with_prefix(db, sha)}
            reverts = git(root, "log", "--grep=This reverts commit", "--format=%x00%H %b").split("\0")[1:]
            reverted = {each[:40]: found[1] for each in reverts if (found := re.search(r"commit (\w{40})", each))}
            for sha, parent in log:
                is_wanted = len(replayed) < count or sha in reverted or sha in reverted.values()
                if is_wanted and (each := replay(repository, objects, child, commits[sha], parent)):
                    replayed.append(each)
    fixes = (each for each in replayed[:count] if each.commit.is_fix)
    wrong, counts = (
        {sha for fix in fixes for sha in culprits(root, fix, replayed) if sha != fix.commit.sha},
        Counter[tuple[str, str]](),
    )
    for each in replayed:
        sha = each.commit.sha
        if sha in reverted:
            group = "reverts a fix" if reverted[sha] in commits and commits[reverted[sha]].is_fix else ""
        else:
            group = "was reverted" if sha in reverted.values() else "was fixed" if sha in wrong else "ordinary"
        counts[group, each.degree] += bool(group)
    return counts


def report(title: str, counts: Counter[tuple[str, str]]) -> None:
    print(title)
    for group in ("ordinary", "was fixed", "was reverted", "reverts a fix"):
        total = sum(counts[group, degree] for degree in ("none", *DEGREES))
        print(
            f"  {group:<14}{total:>6}  " + ", ".join(f"{degree} {counts[group, degree]}" for degree in DEGREES),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=600, help="The newest so many, beside all reverted ones.")
    add_work_option(parser)
    options, total = parser.parse_args(), Counter[tuple[str, str]]()
    for repository in options.repositories:
        with scratch_clone(repository, options.work) as root:
            report(root.name, counts := measure(root, options.commits))
        total += counts
    report("In all", total)


if __name__ == "__main__":
    main()
