"""Judging commits: who wrote them, which are fixes, and which say nothing about the code that they touch."""

import re
from functools import cache
from itertools import islice
from typing import NamedTuple

from codedossier.history.ancestry import Ancestry
from codedossier.history.fixes import is_fix, merges_fix_branch
from codedossier.history.mailmap import Mailmap
from codedossier.history.messages import is_bot, is_sweeping
from codedossier.history.repository import Repository, Survey
from codedossier.store.database import LISTED, listed, snapshot
from codedossier.store.history import Discount

# A longer branch is a line of development, whatever it is called.
_MAX_FIX_BRANCH_COMMITS = 20


class Verdict(NamedTuple):
    author: str
    is_fix: bool
    discounted: Discount | None
    commit_id: int


class Judgement(NamedTuple):
    verdicts: list[Verdict]
    # Each commit that a merge of a fix branch brought in, and that merge.
    fix_branches: list[tuple[int, int]]
    # The least depth of a commit that has become ignored, or is so no longer. Lineages from there on are wrong.
    upset_depth: int | None


def judge(repository: Repository, found: Survey, fix_patterns: tuple[str, ...]) -> Judgement:
    mailmap, patterns = Mailmap(found.mailmap), [re.compile(pattern) for pattern in fix_patterns]

    @cache
    def identify(name: str, email: str) -> tuple[str, bool]:
        return mailmap.name_of(name, email), is_bot(name, email)

    with snapshot(repository.database) as db:
        ancestry = Ancestry(db, repository.path)
        unjudged = "FROM commits WHERE repository = ? AND NOT is_judged AND NOT is_dropped"
        branches = []
        for merge, subject in db.execute(f"SELECT id, subject {unjudged} AND parents LIKE '%,%'", [repository.path]):
            if merges_fix_branch(subject):
                commit_ids = list(islice(ancestry.merged_by(ancestry.node(merge)), _MAX_FIX_BRANCH_COMMITS + 1))
                if len(commit_ids) <= _MAX_FIX_BRANCH_COMMITS:
                    branches += [(commit_id, merge) for commit_id in commit_ids]
        newly_merged = {commit_id for commit_id, _ in branches}
        columns = "id, sha, depth, name, email, subject, breadth, discounted"
        rows = db.execute(
            f"SELECT {columns}, id IN (SELECT commit_id FROM fix_branches) FROM commits"
            f" WHERE id IN (SELECT id {unjudged}) OR id IN {LISTED}",
            [repository.path, listed(newly_merged)],
        )
        verdicts, upset_depths = [], []
        for commit_id, sha, depth, name, email, subject, breadth, earlier, was_merged in rows:
            author, by_bot = identify(name, email)
            discounted = _discount(found, sha.hex(), by_bot, is_sweeping(subject, breadth))
            fixes = is_fix(subject, is_from_fix_branch=was_merged or commit_id in newly_merged)
            fixes = fixes or any(pattern.search(subject) for pattern in patterns)
            verdicts.append(Verdict(author, fixes, discounted, commit_id))
            if (earlier == "ignored") != (discounted == "ignored"):
                upset_depths.append(depth)
    return Judgement(verdicts, branches, min(upset_depths, default=None))


def _discount(found: Survey, sha: str, by_bot: bool, sweeps: bool) -> Discount | None:
    if sha in found.boundary:
        return "boundary"
    if sha in found.ignored:
        return "ignored"
    if by_bot:
        return "bot"
    return "sweeping" if sweeps else None
