"""What the history stage's workers hand to the owner, to be written."""

from typing import NamedTuple

from codedossier.store.history.reading import Discount


class CommitRow(NamedTuple):
    id: int
    repository: str
    sha: bytes
    parents: str
    depth: int
    author_time: int
    commit_time: int
    time: int
    order_time: int
    name: str
    email: str
    co_authors: str
    subject: str
    body: str
    picked_from: bytes | None
    reverts: str
    tickets: str
    breadth: int


class LogBatch(NamedTuple):
    """Parents come before their children, so the work may stop after any batch."""

    # How many commits are new in all.
    total: int
    # Git had every commit and tree.
    is_whole: bool
    dropped: list[int]
    commits: list[CommitRow]
    versions: list[tuple[int, int, bytes]]


class Classification(NamedTuple):
    author: str
    people: str
    is_fix: bool
    discounted: Discount | None
    commit_id: int


class Classified(NamedTuple):
    classifications: list[Classification]
    # Each commit that a merge of a fix branch brought in, and that merge.
    fix_branches: list[tuple[int, int]]
    # The least depth of a commit that has become ignored, or is so no longer. Histories from there on are wrong.
    upset_depth: int | None


class Redating(NamedTuple):
    head_time: int | None
    # The time, order time and id of each commit for which those have changed.
    rows: list[tuple[int, int, int]]


class HistoryRow(NamedTuple):
    file: int
    # What it was made from.
    generation: int
    basis: str
    packed: bytes
    commit_ids: list[int]


class FileHistoryRow(NamedTuple):
    path: str
    origin: int
    is_whole: bool
    packed: bytes


class Traced(NamedTuple):
    file_histories: list[FileHistoryRow]
    paused: list[FileHistoryRow]
    histories: list[HistoryRow]
