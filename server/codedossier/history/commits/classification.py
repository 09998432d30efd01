"""Classifying commits: who wrote them, which are fixes, and which say nothing about the code that they touch."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from sqlite3 import Connection

from codedossier.git.mailmap import Mailmap
from codedossier.history.commits.ancestry import Ancestry
from codedossier.history.commits.fixes import is_fix, merges_fix_branch
from codedossier.history.commits.messages import is_bot, is_sweeping
from codedossier.history.repository import Repository, RepositoryInfo
from codedossier.store.database import snapshot
from codedossier.store.history.commits import unclassified_commits, unclassified_merges
from codedossier.store.history.reading import Discount
from codedossier.store.history.rows import Classification, Classified

# A longer branch is a line of development, whatever it is called.
MAX_FIX_BRANCH_COMMITS = 20


class Classifier:
    def __init__(self, info: RepositoryInfo, fix_patterns: tuple[str, ...]) -> None:
        self._info = info
        self._patterns = [re.compile(pattern) for pattern in fix_patterns]
        self._is_bot = cache(is_bot)
        self.mailmap = Mailmap(info.mailmap)

    def people(self, name: str, email: str, co_authors: str) -> list[str]:
        """The author first. One person may have signed under several names."""
        signers = [] if self._is_bot(name, email) else [(name, email)]
        signers += (line.removesuffix(">").partition(" <")[::2] for line in co_authors.split("\n") if line)
        by_address: dict[str, str] = {}
        for signer, address in signers:
            by_address.setdefault(address.lower() or signer, self.mailmap.name_of(signer, address))
        return list(dict.fromkeys(by_address.values()))

    def is_fix(self, subject: str, is_from_fix_branch: bool) -> bool:
        by_rule = is_fix(subject, is_from_fix_branch=is_from_fix_branch)
        return by_rule or any(pattern.search(subject) for pattern in self._patterns)

    def discount(self, sha: str, name: str, email: str, subject: str, breadth: int) -> Discount | None:
        if sha in self._info.boundary:
            return "boundary"
        if sha in self._info.ignored:
            return "ignored"
        if self._is_bot(name, email):
            return "bot"
        return "sweeping" if is_sweeping(subject, breadth) else None


def classify_stored(repository: Repository, info: RepositoryInfo, fix_patterns: tuple[str, ...]) -> Classified:
    """Classifies the commits that are new, and those that a merge among them shows to be from a fix branch."""
    classifier = Classifier(info, fix_patterns)
    with snapshot(repository.database) as db:
        branches = list(_fix_branches(db, repository.path))
        newly_merged = {commit_id for commit_id, _ in branches}
        rows = unclassified_commits(db, repository.path, also=newly_merged)
        classifications, upset_depths = [], []
        for commit_id, sha, depth, name, email, co_authors, subject, breadth, earlier, was_merged in rows:
            fixes = classifier.is_fix(subject, was_merged or commit_id in newly_merged)
            discounted = classifier.discount(sha.hex(), name, email, subject, breadth)
            people = "\n".join(classifier.people(name, email, co_authors))
            classifications.append(
                Classification(classifier.mailmap.name_of(name, email), people, fixes, discounted, commit_id)
            )
            if (earlier == "ignored") != (discounted == "ignored"):
                upset_depths.append(depth)
    return Classified(classifications, branches, min(upset_depths, default=None))


def _fix_branches(db: Connection, repository: str) -> Iterator[tuple[int, int]]:
    ancestry = Ancestry(db, repository)
    for merge, subject in unclassified_merges(db, repository):
        if merges_fix_branch(subject):
            commit_ids = list(islice(ancestry.merged_by(ancestry.node(merge)), MAX_FIX_BRANCH_COMMITS + 1))
            if len(commit_ids) <= MAX_FIX_BRANCH_COMMITS:
                yield from ((commit_id, merge) for commit_id in commit_ids)
