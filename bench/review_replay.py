"""Replays real commits as uncommitted changes, and prints what `review` finds in each.

    .venv/bin/python bench/review_replay.py ~/src/flask ~/src/gin --commits 50
    .venv/bin/python bench/review_replay.py ~/src/flask --commits 15 --withhold

Merged commits seldom leave a caller behind, so `--withhold` makes the fault: it takes commits that rewrite the first
line of a definition in one file and a line with its name in another, and leaves that other file as it was. They are
chosen by text alone, so that the call graph has no say. Not every such case is a fault: read the lines that it prints.
"""

import argparse
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from codedossier.host.workspace import Workspace
from codedossier.languages import language_of
from codedossier.syntax.roles import is_test_path

DEFINITION = re.compile(
    r"\b(?:def|func|function|fn|class|interface|module|export const)\s+(?:\([^)]*\)\s*|self\.)?(\w{4,})"
    r"|\b(?:public|protected|private|static)\s[^=(]*\s(\w{4,})\("
)
# A wider commit is a sweep or a reformatting.
MAX_FILES_WITH_A_FAULT = 15
SHOWN_LINES = 4


class Case(NamedTuple):
    sha: str
    subject: str
    withheld: str | None = None
    # The diff's lines that define and use the name.
    evidence: tuple[str, ...] = ()


def git(root: Path, *words: str) -> str:
    return subprocess.run(["git", *words], cwd=root, check=True, capture_output=True).stdout.decode(errors="replace")


def source_edits(root: Path, sha: str) -> dict[str, list[str]]:
    """The added and deleted lines of each source file, with their signs."""
    show = ["show", "--format=", "--no-renames", sha]
    paths = [path for path in git(root, *show, "--name-only", "-z").split("\0") if language_of(path)]
    patches = git(root, *show, "-U0", "-w", "--", *paths).split("diff --git a/")[1:] if paths else []
    return {
        header.partition(" b/")[0]: [line for line in hunks.split("\n") if line.startswith(("+", "-"))]
        for header, _, hunks in (patch.partition("\n@@") for patch in patches)
    }


def defined_names(lines: list[str]) -> set[str]:
    return {found[1] or found[2] for line in lines if line[0] == "-" and (found := DEFINITION.search(line))}


def with_a_fault(root: Path, case: Case, edits: dict[str, list[str]]) -> Case | None:
    edited = git(root, "show", "--format=", "--name-only", "--no-renames", "--diff-filter=M", case.sha).split("\n")
    for path in sorted(edits.keys() & edited, key=lambda path: (is_test_path(path), path)):
        others = [line for other, lines in edits.items() if other != path for line in lines]
        for name in sorted(defined_names(others) - defined_names(edits[path])):
            word = re.compile(rf"\b{name}\b")
            if uses := [line for line in edits[path] if line[0] == "-" and word.search(line)]:
                definitions = [line for line in others if word.search(line) and DEFINITION.search(line)]
                evidence = (*definitions[:SHOWN_LINES], f"in {path}:", *uses[:SHOWN_LINES])
                return case._replace(withheld=path, evidence=evidence)
    return None


def cases(root: Path, withhold: bool) -> Iterator[Case]:
    """Commits that change source code, newest first."""
    for line in git(root, "log", "--min-parents=1", "--no-merges", "--format=%h %s").splitlines():
        sha, _, subject = line.partition(" ")
        case, edits = Case(sha, subject), source_edits(root, sha)
        if edits and not withhold:
            yield case
        elif 1 < len(edits) <= MAX_FILES_WITH_A_FAULT and (faulty := with_a_fault(root, case, edits)):
            yield faulty


def replay(workspace: Workspace, case: Case) -> list[str]:
    """Prints the findings, and returns their rules."""
    git(workspace.root, "checkout", "--quiet", "--force", "--detach", case.sha)
    git(workspace.root, "reset", "--quiet", "--soft", "HEAD^")
    if case.withheld:
        git(workspace.root, "checkout", "--quiet", "HEAD", "--", case.withheld)
    findings = workspace.ask("review", {})["findings"]
    if findings or case.withheld:
        print(f"{case.sha} {case.subject}")
    for line in case.evidence:
        print(f"    | {' '.join(line.split())[:160]}")
    for finding in findings:
        print(f"  {finding['severity']} {finding['rule']} {finding['path']}:{finding['line']} {finding['message']}")
        for place in finding["related"][:SHOWN_LINES]:
            print(f"      {place['path']}:{place['line']} {place['text']}")
    return [finding["rule"] for finding in findings]


def add_work_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work", type=Path, help="Keep the clones and their indexes in this folder, for the next run.")


@contextmanager
def scratch_clone(repository: Path, work: Path | None) -> Iterator[Path]:
    """At the repository's head, with an index of its own."""
    with TemporaryDirectory() as temporary:
        scratch, repository = (work or Path(temporary)).resolve(), repository.resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        if not (root := scratch / repository.name).exists():
            git(scratch, "clone", "--quiet", "--shared", str(repository))
        git(root, "checkout", "--quiet", "--force", "--detach", git(repository, "rev-parse", "HEAD").strip())
        git(root, "clean", "-qfd")
        os.environ["DOSSIER_HOME"] = str(scratch / "home")
        yield root


def measure(root: Path, options: argparse.Namespace) -> None:
    chosen = list(islice(cases(root, options.withhold), options.skip, options.skip + options.commits))
    with Workspace(root, lambda event: None, is_server=False) as workspace:
        found = [replay(workspace, case) for case in reversed(chosen)]
    by_rule = dict(Counter(rule for rules in found for rule in rules))
    quiet = sum(not rules for rules in found)
    print(f"{root.name}: {len(found)} commits, {quiet} with no finding. {by_rule}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=50, help="How many to replay in each repository.")
    parser.add_argument("--skip", type=int, default=0, help="Pass over this many, such as those that were tuned on.")
    parser.add_argument("--withhold", action="store_true", help="Leave a file of callers as it was.")
    add_work_option(parser)
    options = parser.parse_args()
    for repository in options.repositories:
        with scratch_clone(repository, options.work) as root:
            measure(root, options)


if __name__ == "__main__":
    main()
