"""Telling which commits of one history are the same change, picked or rebased onto another branch."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping

from codedossier.history.commits.ancestry import Ancestry, Node
from codedossier.history.file_history import Step

# An author may well have called two different commits "wip" or "fix tests".
_LEAST_TELLING_WORDS = 3
# More commits than this with the same signs are a script's.
_MAX_COPIES = 12


def repeated_commits(ancestry: Ancestry, steps: Mapping[int, Step]) -> set[int]:
    """Of each change that reached the history along several branches, all commits but the first to be made."""
    groups: defaultdict[Hashable, list[Node]] = defaultdict(list)
    for commit_id, step in steps.items() if len(steps) > 1 else ():
        commit = ancestry.node(commit_id)
        for sign in _signs(commit, step):
            groups[sign].append(commit)
    repeated = set()
    for group in (group for group in groups.values() if 1 < len(group) <= _MAX_COPIES):
        group.sort(key=lambda commit: (bool(commit.picked_from), commit.commit_time, commit.sha))
        for position, commit in enumerate(group):
            if any(_is_copy(ancestry, commit, earlier) for earlier in group[:position]):
                repeated.add(commit.id)
    return repeated


def _signs(commit: Node, step: Step) -> Iterator[Hashable]:
    """What a copy shares with its original: one names the other, or git kept the date, or the change is as large."""
    yield commit.picked_from or commit.sha
    yield commit.email, commit.author_time
    if commit.title.count(" ") + 1 >= _LEAST_TELLING_WORDS:
        yield commit.email, commit.title, step.added, step.deleted


def _is_copy(ancestry: Ancestry, commit: Node, earlier: Node) -> bool:
    is_named = commit.picked_from in (earlier.sha, earlier.picked_from) and bool(commit.picked_from)
    is_alike = is_named or commit.title in earlier.title or earlier.title in commit.title
    # In one line of commits, the change was undone between the two.
    return is_alike and not ancestry.descends(max(commit, earlier), min(commit, earlier))
