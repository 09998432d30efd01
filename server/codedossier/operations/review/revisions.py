"""The two sides of a review, as git knows them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from codedossier.history.objects import Objects
from codedossier.model import DossierError, UsageError


class Sides(NamedTuple):
    # None before the first commit.
    base: str | None
    # None for the working tree.
    commit: str | None
    # The commits between the two. They are the change, so they say nothing about how the code used to be treated.
    own_commits: frozenset[str]
    # Who is making the uncommitted part.
    user: str


def _printed(objects: Objects, command: str, *arguments: str) -> str:
    return objects.output(command, *arguments)[0].decode(errors="replace").strip()


def _resolve(objects: Objects, revision: str) -> str:
    # Two steps, because a suffix would become part of the pattern in `:/text`.
    named = _printed(objects, "rev_parse", "--verify", "-q", "--end-of-options", revision)
    if not named.isalnum() or not (sha := _printed(objects, "rev_parse", "--verify", "-q", f"{named}^{{commit}}")):
        raise UsageError(f"{revision!r} is not a commit of this repository. Give a branch, a tag or a commit's id")
    return sha


def _fork_point(objects: Objects, base: str, tip: str) -> str:
    if sha := _printed(objects, "merge_base", _resolve(objects, base), tip):
        return sha
    raise DossierError(f"{base} shares no history with {tip[:10]}. In a shallow clone, fetch more of it")


def _parent(objects: Objects, sha: str) -> str | None:
    parent = _printed(objects, "rev_parse", "--verify", "-q", f"{sha}^")
    if not parent and "\nparent " in _printed(objects, "cat_file", "commit", sha).partition("\n\n")[0]:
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
    between = _printed(objects, "rev_list", tip, *([f"^{start}"] if start else []), "--").split() if tip else []
    return Sides(start, target, frozenset(between), "" if target else _printed(objects, "config", "user.name"))


def paths_left_out(root: Path) -> set[str]:
    """Those that a sparse checkout keeps off the disk. They are not deleted."""
    entries = os.fsdecode(Objects(root).output("ls_files", "-zt")[0]).split("\0")
    return {entry[2:] for entry in entries if entry.startswith("S ")}
