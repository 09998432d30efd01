"""Bringing the stored commits in line with the ancestors of a repository's head."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from sqlite3 import Connection

from codedossier.git.objects import Objects
from codedossier.git.parsing import Message, NewBlobs
from codedossier.history.commits.ancestry import version_key
from codedossier.history.commits.messages import (
    co_authors,
    picked_from,
    reverted_shas,
    searched_body,
    shown_subject,
    ticket_ids,
)
from codedossier.history.repository import Repository
from codedossier.store.database import snapshot
from codedossier.store.history.commits import commit_shas, id_and_depth, last_commit_id
from codedossier.store.history.rows import CommitRow, LogBatch
from codedossier.syntax.extract import has_outline

_COMMITS_PER_BATCH = 4000
_UNREAD = Message()


def read_log(repository: Repository, stored_head: str | None) -> Iterator[LogBatch]:
    """`stored_head` is given if the stored commits are known to be its ancestors."""
    with repository.open() as objects:
        # A snapshot that lasted while the batches are written would make the write-ahead log hold them all.
        with snapshot(repository.database) as db:
            parents, dropped, is_whole = _difference(db, objects, repository, stored_head)
            shas = list(oldest_first(parents))
            places = _places(db, repository.path, shas, parents)
        yield LogBatch(len(parents), is_whole, dropped, [], [])
        for batch, messages, new_blobs in _read_ahead(objects, shas):
            commits, versions = [], []
            for sha in batch:
                (commit_id, depth), files = places[sha], new_blobs.get(sha, [])
                time, commit_time, name, email, subject, body = messages.get(sha, _UNREAD)
                row = CommitRow(
                    id=commit_id,
                    repository=repository.path,
                    sha=bytes.fromhex(sha),
                    parents=json.dumps([places[parent][0] for parent in parents[sha]]),
                    depth=depth,
                    author_time=time,
                    commit_time=commit_time,
                    time=time,
                    order_time=time,
                    name=name,
                    email=email,
                    co_authors="\n".join(f"{other} <{address}>" for other, address in co_authors(body)),
                    picked_from=picked_from(body),
                    reverts=" ".join(reverted_shas(body)),
                    subject=shown_subject(subject),
                    body=searched_body(body),
                    tickets=" ".join(ticket_ids(f"{subject}\n{body}")),
                    breadth=sum(any(earlier[0]) and has_outline(blob.path) for blob, earlier in files),
                )
                commits.append(row)
                versions += [(version_key(repository.path, blob), commit_id, b"".join(old)) for blob, old in files]
            yield LogBatch(len(shas), len(new_blobs) == len(messages) == len(batch), [], commits, sorted(versions))


def _read_ahead(objects: Objects, shas: list[str]) -> Iterator[tuple[list[str], dict[str, Message], NewBlobs]]:
    """In batches. Git reads the next, which takes about as long, while one is made into rows."""

    def read(start: int) -> tuple[list[str], dict[str, Message], NewBlobs]:
        batch = shas[start : start + _COMMITS_PER_BATCH]
        return batch, objects.messages(batch), objects.new_blobs(batch)

    with ThreadPoolExecutor(1) as thread:
        ahead = None
        for start in range(0, len(shas), _COMMITS_PER_BATCH):
            ready, ahead = ahead, thread.submit(read, start)
            if ready:
                yield ready.result()
        if ahead:
            yield ahead.result()


def _difference(
    db: Connection, objects: Objects, repository: Repository, stored_head: str | None
) -> tuple[dict[str, list[str]], list[int], bool]:
    """The parents of each commit that is new, the ids of those to drop, and whether git had them all."""
    if stored_head:
        parents, is_whole = objects.parents(repository.head, f"^{stored_head}")
        if is_whole and any(stored_head in each for each in parents.values()):
            # Where commit dates run backwards, git lists some that it should have left out.
            return {sha: parents[sha] for sha in parents if not id_and_depth(db, repository.path, sha)}, [], True
    parents, is_whole = objects.parents(repository.head)
    rows = commit_shas(db, repository.path)
    dropped = [commit_id for commit_id, sha in rows if parents.pop(sha.hex(), None) is None]
    return parents, dropped, is_whole


def oldest_first(parents: dict[str, list[str]]) -> Iterator[str]:
    """It ends even if the parents make a cycle."""
    waiting, entered, done = list(parents), set(), set()
    while waiting:
        sha = waiting[-1]
        if sha not in entered:
            entered.add(sha)
            waiting += [parent for parent in parents[sha] if parent in parents and parent not in entered]
        elif waiting.pop() not in done:
            done.add(sha)
            yield sha


def _places(
    db: Connection, repository: str, shas: list[str], parents: dict[str, list[str]]
) -> dict[str, tuple[int, int]]:
    """The id and depth of each new commit and of its parents. A dropped commit that returns has its id again."""
    places: dict[str, tuple[int, int]] = {}
    for new_id, sha in enumerate(shas, last_commit_id(db) + 1):
        for parent in parents[sha]:
            if parent not in places:
                places[parent] = id_and_depth(db, repository, parent) or (0, 0)
        stored = id_and_depth(db, repository, sha)
        depth = 1 + max((places[parent][1] for parent in parents[sha]), default=0)
        places[sha] = stored[0] if stored else new_id, depth
    return places
