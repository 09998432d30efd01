"""Commits as an editor lists and opens them, and the branches that it offers to compare with."""

from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import datetime
from typing import Literal

from codedossier.git.commands import CommandError
from codedossier.git.objects import Objects
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.histories import Commit, history_of
from codedossier.operations.answers.lookup import find_symbol_or_file
from codedossier.operations.answers.text import printable
from codedossier.operations.risk.history import HistoryAnswer, HistoryParameters, history
from codedossier.operations.risk.revision import Revision, RevisionParameters, revision
from codedossier.operations.risk.why import Why, WhyParameters, Writer, why
from codedossier.store.files import file_at

_MAX_BRANCHES = 500
_SUBJECT_WIDTH = 60


class CommitDiff(Revision):
    # The commit's subject, author and day, and where the code came from if it was moved.
    title: str


class Branch(Part):
    name: str
    kind: Literal["local", "remote"]
    subject: str
    is_current: bool


class Branches(Answer):
    # The most recently changed first.
    branches: list[Branch]


def date_as_authors_did(context: Context, path: str, commits: Sequence[Commit | Writer]) -> None:
    """The index has instants alone, and in UTC a commit of the evening may fall on another day."""
    file = file_at(context.db, path)
    if not commits or not file or file.repository is None:
        return
    with closing(Objects(context.index.root / file.repository)) as git:
        listed, _ = git.output("rev_list", "--no-walk", "--stdin", "--format=%H %aI", lines=[c.sha for c in commits])
    written = dict(line.partition(" ")[::2] for line in listed.decode().splitlines())
    for commit in commits:
        # Git keeps any date that it was given.
        with suppress(KeyError, ValueError):
            zone = datetime.fromisoformat(written[commit.sha]).tzinfo
            commit.date = datetime.fromisoformat(commit.date).astimezone(zone).isoformat()


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1].rstrip()}…"


@operation(needs=["history"], render=None, is_tool=False)
def dated_history(context: Context, asked: HistoryParameters) -> HistoryAnswer:
    """The answer of `history`, with each date in its author's time zone."""
    answer = history.run(context, asked)
    assert isinstance(answer, HistoryAnswer)
    date_as_authors_did(context, answer.path, answer.commits)
    return answer


@operation(needs=["history"], render=None, is_tool=False)
def dated_why(context: Context, asked: WhyParameters) -> Why:
    """The answer of `why`, with each date in its author's time zone."""
    answer = why.run(context, asked)
    assert isinstance(answer, Why)
    date_as_authors_did(context, answer.path, answer.commits)
    return answer


@operation(needs=["history"], render=None, is_tool=False)
def commit_diff(context: Context, asked: RevisionParameters) -> CommitDiff:
    """The answer of `revision`, with a title that says whose commit it is."""
    sides, (symbol, file) = revision.run(context, asked), find_symbol_or_file(context, asked.symbol)
    found = history_of(context.db, symbol, file)
    assert isinstance(sides, Revision) and found
    commit = Commit.of(next(each for each in found.changes if each.commit.sha.startswith(asked.sha)))
    date_as_authors_did(context, file.path, [commit])
    parts = [shortened(commit.subject, _SUBJECT_WIDTH), commit.author, commit.date[:10], commit.sha[:8]]
    if before := sides.before:
        is_same = before.text == sides.after.text
        if before.path != sides.after.path:
            parts.insert(0, f"Moved {'unchanged ' * is_same}from {before.path}")
        elif is_same:
            parts.insert(0, "Moved unchanged within its file" if commit.change == "moved" else "Unchanged")
    return CommitDiff(before=sides.before, after=sides.after, title=printable(" · ".join(parts)))


@operation(needs=(), render=None, is_tool=False)
def branches(context: Context, asked: Parameters) -> Branches:
    """The workspace's branches."""
    fields = "%(HEAD)%00%(refname)%00%(refname:short)%00%(symref)%00%(contents:subject)"
    options, listed = (f"--format={fields}", "--sort=-committerdate", f"--count={_MAX_BRANCHES}"), b""
    with suppress(CommandError), closing(Objects(context.index.root)) as git:
        listed, _ = git.output("for_each_ref", *options, "refs/heads", "refs/remotes")
    rows = (line.decode(errors="replace").split("\0") for line in listed.split(b"\n") if line)
    found = [
        Branch(name=name, kind="local" if "refs/heads/" in ref else "remote", subject=subject, is_current=head == "*")
        for head, ref, name, points_to, subject in rows
        if not points_to
    ]
    return Branches(branches=sorted(found, key=lambda branch: branch.kind))
