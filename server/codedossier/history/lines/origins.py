"""Following some lines back through every edit, move and reformatting, to the commits that introduced them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from codedossier.git.objects import Objects
from codedossier.git.parsing import Blob, FileChange, Message
from codedossier.history.commits.ancestry import Ancestry
from codedossier.history.compare.changeset import Changeset
from codedossier.history.compare.diff import Positions
from codedossier.history.compare.texts import Outliner, Text, Texts, Unreadable
from codedossier.history.file_history import NO_COMMIT
from codedossier.history.lines.patches import patch_around
from codedossier.history.lines.rewrites import Rewrite, rewrites_from_elsewhere, rewrites_in_place
from codedossier.history.repository import Repository
from codedossier.history.tracing import open_tools
from codedossier.history.waiting import Waiting
from codedossier.history.walk import Parent, Walk
from codedossier.store.files import File
from codedossier.store.history.reading import UNKNOWN_COMMIT


class Writing(NamedTuple):
    """What one commit did, in one file, to some of the lines."""

    # Empty for the work tree.
    sha: str
    # Where the first of them stood then.
    path: str
    line: int
    # Today's numbers.
    introduced: set[int]
    edited: set[int]
    patch: str


class Origins(NamedTuple):
    # The oldest first.
    writings: list[Writing]
    messages: dict[str, Message]
    # The numbers of the lines that are older than the history which git has.
    cut_short: list[int]


class _LineWalk(Walk):
    """It does not stop at the last commit to change a line. Stored histories do, so it takes nothing from them."""

    def __init__(self, objects: Objects, texts: Texts, ancestry: Ancestry) -> None:
        super().__init__(objects, texts, ancestry, lambda _path, _commit: None)
        self.writings: list[Writing] = []

    def _settle_lines(self, waiting: Waiting, parents: list[Parent], rows: Positions, places: Positions) -> None:
        rewrites = _rewrites(waiting.text, parents[0], set(rows.tolist())) if parents and len(rows) else {}
        edit = parents[0].edit if parents else None
        numbers, written, replaced = defaultdict[bool, set[int]](set), set[int](), set[int]()
        for row, place in zip(rows.tolist(), places.tolist(), strict=True):
            if rewrite := rewrites.get(row):
                with suppress(Unreadable):
                    earlier = np.array(rewrite.old_rows), np.full(len(rewrite.old_rows), place)
                    self._wait_before(parents[0], rewrite.old).lines.append(earlier)
                replaced.update(rewrite.old_rows if edit and rewrite.old is edit.old else ())
            if not (rewrite and rewrite.is_reformatted):
                numbers[bool(rewrite)].add(place + 1)
                written.add(row)
        if written:
            commit, text = waiting.origin.commit, waiting.text
            patch = patch_around(text, edit, written, replaced) if commit.id != NO_COMMIT else ""
            place = commit.sha.hex(), text.blob.path, min(written) + 1
            self.writings.append(Writing(*place, numbers[False], numbers[True], patch))


def _rewrites(text: Text, parent: Parent, rows: set[int]) -> dict[int, Rewrite]:
    found = rewrites_in_place(parent.edit, rows) if parent.edit else {}
    donors = chain([parent.edit] if parent.edit else [], parent.changeset.donors(text.blob))
    return found | rewrites_from_elsewhere(text, rows - found.keys(), donors)


def _committed_version(objects: Objects, head: str, present: Blob, earlier_paths: Sequence[str]) -> Blob | None:
    """Code that differs from the head's may have come from another file since."""

    def at(path: str) -> Blob | None:
        output, is_there = objects.output("rev_parse", "--verify", "--quiet", f"{head}:{path}")
        return Blob(path, bytes.fromhex(output.decode())) if is_there else None

    own = at(present.path)
    return own if own == present else next(filter(None, map(at, earlier_paths)), own)


def find_origins(
    outliner: Outliner, repository: Repository, file: File, numbers: Sequence[int], earlier_paths: Sequence[str]
) -> Origins:
    """Runs in a child process. Paths are the workspace's."""
    with open_tools(repository, outliner) as (db, objects, texts, ancestry, _):
        repository = repository.with_prefix(objects)
        present = Blob(repository.git_path(file.path), bytes.fromhex(file.blob))
        old = _committed_version(objects, repository.head, present, list(map(repository.git_path, earlier_paths)))
        text, walk = texts.provide(present, repository.written_text(db, file.id)), _LineWalk(objects, texts, ancestry)
        work_tree = walk.work_tree_origin(Changeset(texts, lambda: [FileChange(old, present)]))
        followed = walk.follow_lines(text, work_tree, np.array(numbers) - 1)
        walk.run()
        writings = [each._replace(path=repository.workspace_path(each.path)) for each in reversed(walk.writings)]
        shas = list({each.sha for each in writings if each.sha})
        cut_short = [number for number in numbers if followed.writers[number - 1] == UNKNOWN_COMMIT]
        return Origins(writings, objects.messages(shas) if shas else {}, cut_short)
