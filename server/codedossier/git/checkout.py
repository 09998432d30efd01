"""What git knows of a work tree. It is asked nothing that would run one of the repository's filters."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from codedossier.git.objects import Objects

# What `ls-files -zts --debug` prints for each file.
_STAGED = re.compile(r"(.) \d+ (\w+) \d\t([^\0]*)\0.*\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+).*\n")
# With these, a file's bytes on disk are not those of its blob, line endings aside.
_CONVERSIONS = ("filter", "ident", "working-tree-encoding")


class Staged(NamedTuple):
    id: str
    # A sparse checkout keeps it off the disk.
    is_left_out: bool
    # The file's modification time in nanoseconds and its size, when git last found it to match.
    stamp: tuple[int, int]


def staged_files(folder: Path) -> dict[str, Staged]:
    output = os.fsdecode(Objects(folder).output("ls_files", "-zts", "--debug")[0])
    return {
        path: Staged(blob, tag == "S" and not os.path.lexists(folder / path), (int(s) * 10**9 + int(ns), int(size)))
        for tag, blob, path, s, ns, size in _STAGED.findall(output)
    }


def converted_paths(folder: Path, paths: Collection[str]) -> set[str]:
    """Those that git stores through a filter, as for LFS and git-crypt."""
    if not paths:
        return set()
    output, _ = Objects(folder).output("check_attr", "--stdin", "-z", *_CONVERSIONS, lines=paths, end="\0")
    fields = os.fsdecode(output).split("\0")
    return {
        path for path, value in zip(fields[::3], fields[2::3], strict=False) if value not in ("unspecified", "unset")
    }


def present_id(folder: Path, path: str, staged: Staged | None) -> str | None:
    """The id that git would give what stands at a path, or one that differs from any where that takes a filter."""
    file = folder / path
    if staged and (staged.is_left_out or file.is_dir()):
        return staged.id
    try:
        status = file.stat()
    except OSError:
        return None
    # Some builds of git keep whole seconds.
    times = (status.st_mtime_ns, status.st_mtime_ns // 10**9 * 10**9)
    if staged and staged.stamp in ((time, status.st_size % 2**32) for time in times):
        return staged.id
    return Objects(folder).output("hash_object", "--no-filters", "--", path)[0].decode().strip() or None


def is_legible(stored: Iterable[str], checked_out: Iterable[str]) -> bool:
    """Some filters only tidy a file's lines. One that encrypts it, or stores a pointer to it, leaves none of them."""
    return not set(filter(str.strip, checked_out)).isdisjoint(stored)
