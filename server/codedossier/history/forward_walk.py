"""Following the symbols of a past commit forwards, to see which of them each later commit edited.

Today's histories could not tell, since they know only the code that survived. The comparisons are those of the walk
back with the two texts changing places, so that a definition's predecessor is what became of it.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from codedossier.git.objects import Objects
from codedossier.git.parsing import Blob, FileChange, Message
from codedossier.history.commits.classification import MAX_FIX_BRANCH_COMMITS, Classifier
from codedossier.history.commits.fixes import merges_fix_branch
from codedossier.history.commits.log import oldest_first
from codedossier.history.commits.messages import shown_subject
from codedossier.history.compare.changeset import Changeset
from codedossier.history.compare.edits import Edit, Span, span_of
from codedossier.history.compare.texts import Outliner, Text, Texts, Unreadable
from codedossier.history.repository import Repository, read_repository_info
from codedossier.history.steps import definition_step
from codedossier.model import symbol_key
from codedossier.store.database import snapshot
from codedossier.store.files import all_files
from codedossier.store.history.reading import Discount
from codedossier.store.history.traced import indexed_definitions
from codedossier.syntax.extract import has_outline


class LaterCommit(NamedTuple):
    sha: str
    subject: str
    is_fix: bool
    discounted: Discount | None
    # The keys, in the past index, of the symbols that it edited or deleted. Cosmetic changes and moves are no edits.
    symbols: list[int]


class _Followed(NamedTuple):
    """The last seen version of a file, and where past symbols stand in it."""

    text: Text
    spans: list[tuple[int, Span]]


def follow_forwards(
    outliner: Outliner, past: Repository, until: str, fix_patterns: tuple[str, ...]
) -> list[LaterCommit]:
    """The commits that `until` has and the past index's head has not, oldest first and without merges."""
    info = read_repository_info(past._replace(head=until))
    past, classifier = past._replace(prefix=info.prefix), Classifier(info, fix_patterns)
    with past.open() as objects:
        texts = Texts(objects, past.encoding, outliner)
        files = dict(_past_files(past, texts))
        parents, _ = objects.parents(until, f"^{past.head}")
        messages = objects.messages(list(parents)) if parents else {}
        from_fix_branches = set(_from_fix_branches(objects, parents, messages))
        commits: list[LaterCommit] = []
        made: dict[tuple[str, int, str], int] = {}
        for sha in oldest_first(parents):
            if len(parents[sha]) != 1:
                continue
            changes, message = objects.changes(sha, parents[sha][0]) or [], messages[sha]
            breadth = sum(bool(old and new and old.path == new.path and has_outline(new.path)) for old, new in changes)
            discounted = classifier.discount(sha, message.name, message.email, message.subject, breadth)
            # A pick or a rebase keeps all of these but the date of the commit.
            if (
                made.setdefault((message.email, message.time, message.subject), message.commit_time)
                != message.commit_time
            ):
                discounted = discounted or "picked"
            is_fix = classifier.is_fix(message.subject, sha in from_fix_branches)
            edited = sorted(_apply(files, texts, changes, message.subject))
            commits.append(LaterCommit(sha, shown_subject(message.subject), is_fix, discounted, edited))
    return commits


def _past_files(past: Repository, texts: Texts) -> Iterator[tuple[str, _Followed]]:
    with snapshot(past.database) as db:
        for file in all_files(db):
            if definitions := indexed_definitions(db, file.id):
                with suppress(Unreadable):
                    text = texts.read(Blob(past.git_path(file.path), bytes.fromhex(file.blob)))
                    spans = [(symbol_key(file.path, each.local_id), span_of(each)) for each in text.learn(definitions)]
                    yield text.blob.path, _Followed(text, spans)


def _from_fix_branches(objects: Objects, parents: dict[str, list[str]], messages: dict[str, Message]) -> Iterator[str]:
    for sha, sides in parents.items():
        if len(sides) > 1 and merges_fix_branch(messages[sha].subject):
            merged, _ = objects.parents(*sides[1:], f"^{sides[0]}")
            if len(merged) <= MAX_FIX_BRANCH_COMMITS:
                yield from merged


def _apply(files: dict[str, _Followed], texts: Texts, changes: list[FileChange], subject: str) -> set[int]:
    """Moves the symbols past one commit, and returns those that it edited."""
    undoing = Changeset(texts, lambda: [FileChange(new, old) for old, new in changes])
    edited: set[int] = set()
    arrivals: list[tuple[Text, list[tuple[int, Span]]]] = []
    for old, new in changes:
        if not old or old.path not in files:
            continue
        with suppress(Unreadable):
            text, spans = _carry(files[old.path], texts.read(old))
            edit = undoing.edit(new, old) if new else None
            if edit:
                untouched, spans = edit.split_untouched(spans)
                files[edit.old.blob.path] = _Followed(edit.old, untouched)
            for key, span in spans:
                successor = (edit.find(span) if edit else None) or undoing.find_moved(text, span)
                if successor:
                    arrivals.append((successor.text, [(key, successor.span)]))
                if not successor or (
                    (step := definition_step(text, span, successor, edit, subject)) and not step.discount
                ):
                    edited.add(key)
    for text, spans in arrivals:
        followed = files[text.blob.path] = _carry(files.get(text.blob.path, _Followed(text, [])), text)
        followed.spans.extend(spans)
    return edited


def _carry(followed: _Followed, text: Text) -> _Followed:
    """To a version that no single commit leads to: one that a merge made, or one on another branch."""
    if followed.text.blob == text.blob:
        return followed
    edit = Edit(text, followed.text)
    spans, others = edit.split_untouched(followed.spans)
    with suppress(Unreadable):
        spans += [(key, successor.span) for key, span in others if (successor := edit.find(span))]
    return _Followed(text, spans)
