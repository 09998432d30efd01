"""The two sides of a review, as git knows them."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from codedossier.git.checkout import Staged, present_id, staged_files
from codedossier.git.objects import Objects
from codedossier.model import DossierError, UsageError


@dataclass(frozen=True)
class Sides:
    root: Path
    # None before the first commit.
    base: str | None
    # None for the working tree.
    commit: str | None = None
    # The commits between the two. They are the change, so they say nothing about how the code used to be treated.
    own_commits: frozenset[str] = frozenset()
    # Who is making the uncommitted part.
    user: str = ""

    @cached_property
    def base_ids(self) -> dict[str, str]:
        return {path: blob for path, (_, blob) in self._base_tree.items()}

    @cached_property
    def submodules(self) -> set[str]:
        """Those that the base has."""
        return {path for path, (mode, _) in self._base_tree.items() if mode == "160000"}

    @cached_property
    def left_out(self) -> set[str]:
        """The paths that a sparse checkout keeps off the disk. They are not deleted."""
        return set() if self.commit else {path for path, staged in self._staged.items() if staged.is_left_out}

    def id_after(self, path: str) -> str | None:
        if self.commit:
            return self._commit_tree[path][1] if path in self._commit_tree else None
        return present_id(self.root, path, self._staged.get(path))

    def differ_at(self, path: str) -> bool:
        """By git's own account, for a path whose text the index cannot vouch for."""
        return self.base_ids.get(path) != self.id_after(path)

    @cached_property
    def _base_tree(self) -> dict[str, tuple[str, str]]:
        return Objects(self.root).tree(self.base) if self.base else {}

    @cached_property
    def _commit_tree(self) -> dict[str, tuple[str, str]]:
        return Objects(self.root).tree(self.commit) if self.commit else {}

    @cached_property
    def _staged(self) -> dict[str, Staged]:
        return staged_files(self.root)


def _git_output(objects: Objects, command: str, *arguments: str) -> str:
    return objects.output(command, *arguments)[0].decode(errors="replace").strip()


def _resolve(objects: Objects, revision: str) -> str:
    # Two steps, because a suffix would become part of the pattern in `:/text`.
    named = _git_output(objects, "rev_parse", "--verify", "-q", "--end-of-options", revision)
    if not named.isalnum() or not (sha := _git_output(objects, "rev_parse", "--verify", "-q", f"{named}^{{commit}}")):
        raise UsageError(f"{revision!r} is not a commit of this repository. Give a branch, a tag or a commit's id")
    return sha


def _fork_point(objects: Objects, base: str, tip: str) -> str:
    if sha := _git_output(objects, "merge_base", _resolve(objects, base), tip):
        return sha
    raise DossierError(f"{base} shares no history with {tip[:10]}. In a shallow clone, fetch more of it")


def _parent(objects: Objects, sha: str) -> str | None:
    parent = _git_output(objects, "rev_parse", "--verify", "-q", f"{sha}^")
    if not parent and "\nparent " in _git_output(objects, "cat_file", "commit", sha).partition("\n\n")[0]:
        raise DossierError(f"this shallow clone ends at {sha[:10]}. Fetch its parent to review it")
    return parent or None


def choose_sides(root: Path, head: str | None, base: str | None, commit: str | None) -> Sides:
    objects = Objects(root)
    if commit and (ends := re.fullmatch(r"(.*?)\.\.\.?(.*)", commit)):
        if base:
            raise UsageError("a range has its own base. Give `base`, or a range as `commit`, but not both")
        base, commit = ends[1] or "HEAD", ends[2] or "HEAD"
    target = _resolve(objects, commit) if commit else None
    if base:
        start: str | None = _fork_point(objects, base, target or _resolve(objects, "HEAD"))
    else:
        start = _parent(objects, target) if target else head
    tip = target or head
    between = _git_output(objects, "rev_list", tip, *([f"^{start}"] if start else []), "--").split() if tip else []
    user = "" if target else _git_output(objects, "config", "user.name")
    return Sides(root, start, target, frozenset(between), user)
