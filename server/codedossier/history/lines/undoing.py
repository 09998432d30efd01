"""The fixes that wrote the lines which a change deletes, and how far the change takes each back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq, MatchingBlock

from codedossier.git.objects import Objects
from codedossier.git.parsing import Blob
from codedossier.history.commits.ancestry import Ancestry
from codedossier.history.compare.texts import Outliner, Texts, Unreadable
from codedossier.history.repository import Repository
from codedossier.history.tracing import open_tools
from codedossier.languages import language_of
from codedossier.store.history.reading import Commit, commits_with_prefix

# From the weakest: it rewrites the fix's lines, takes out what the fix only added, or puts back what the fix replaced.
Degree = Literal["rewrites", "removes", "reverses"]

# A wider commit does more than fix a fault.
_MAX_FIX_FILES = 12
_MAX_FIXES = 40
_LEAST_LIKENESS = 90


class Hunk(NamedTuple):
    """Lines of code that give way to others, without their indentation."""

    old: list[str]
    new: list[str]


class Deletion(NamedTuple):
    """A hunk of a change."""

    path: str
    # Of the old lines, in the base.
    numbers: list[int]
    hunk: Hunk


class Undoing(NamedTuple):
    fix: Commit
    degree: Degree
    path: str
    # Those of the base that the fix wrote.
    numbers: list[int]


def code_lines(path: str, lines: Sequence[str]) -> dict[int, str]:
    """By number. A comment says nothing, and nor does a line that only closes a block."""
    comments = language.comments if (language := language_of(path)) else ()
    numbered = ((number, " ".join(line.split())) for number, line in enumerate(lines, 1))
    return {
        n: line for n, line in numbered if line.strip("{}()[];,* ") not in ("", "end") and not line.startswith(comments)
    }


def find_undoings(
    outliner: Outliner, repository: Repository, blob_ids: Mapping[str, str], deletions: Sequence[Deletion]
) -> list[Undoing]:
    """Runs in a child process. `blob_ids` are those of the base, by path."""
    with open_tools(repository, outliner) as (db, objects, texts, ancestry, walk):
        prefix, histories = repository.with_prefix(objects).prefix, {}
        for path, blob_id in blob_ids.items():
            if origin := ancestry.origin(blob := Blob(prefix + path, bytes.fromhex(blob_id))):
                rows = [number - 1 for each in deletions if each.path == path for number in each.numbers]
                with suppress(Unreadable):
                    histories[path] = walk.follow_lines(texts.read(blob), origin, np.array(rows))
        walk.run()
        written: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, each in enumerate(deletions):
            for number in each.numbers if each.path in histories else ():
                written[histories[each.path].writers[number - 1]][position].append(number)
        shas = {commit_id: ancestry.node(commit_id).sha.hex() for commit_id in written if commit_id > 0}
        commits = (commit for sha in shas.values() for commit in commits_with_prefix(db, sha, repository.path))
        found = []
        for fix in [commit for commit in commits if commit.is_fix][:_MAX_FIXES]:
            hunks = list(_hunks_of(objects, texts, ancestry, fix))
            for position, numbers in written[fix.id].items() if hunks else ():
                deletion = deletions[position]
                found.append(Undoing(fix, _degree(hunks, deletion.hunk), deletion.path, numbers))
        return found


def _hunks_of(objects: Objects, texts: Texts, ancestry: Ancestry, fix: Commit) -> Iterator[Hunk]:
    """In any file, since the lines may have moved since."""
    parents = ancestry.node(fix.id).parents
    changes = (
        objects.changes(fix.sha, ancestry.node(parents[0]).sha.hex()) if len(parents) == 1 and parents[0] else None
    )
    edited = [(old, new) for old, new in changes or () if old and new and language_of(new.path)]
    for pair in edited if len(edited) <= _MAX_FIX_FILES else ():
        with suppress(Unreadable):
            old, new = (list(code_lines(blob.path, texts.read(blob).lines).values()) for blob in pair)
            edits = LCSseq.opcodes(old, new).as_matching_blocks()
            for before, after in pairwise([MatchingBlock(0, 0, 0), *edits]):
                if added := new[before.b + before.size : after.b]:
                    yield Hunk(old[before.a + before.size : after.a], added)


def _degree(fix: Sequence[Hunk], change: Hunk) -> Degree:
    deleted, written = set(change.old), " ".join(change.new)
    undone = [each for each in fix if 2 * len(deleted.intersection(each.new)) > len(set(each.new))]
    for replaced, fixed in ((" ".join(each.old), " ".join(each.new)) for each in undone if each.old):
        likeness = fuzz.ratio(written, replaced)
        if likeness >= _LEAST_LIKENESS and likeness > fuzz.ratio(written, fixed):
            return "reverses"
    if any(each.old and set(each.old) <= set(change.new) for each in undone):
        return "reverses"
    added = {line for each in undone if not each.old for line in each.new}
    return "removes" if not change.new and 2 * len(deleted & added) > len(deleted) else "rewrites"
