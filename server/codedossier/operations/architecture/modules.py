"""Divides the files of a scope into modules: by their folders, or as the settings state."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Literal, NamedTuple

from codedossier.file_types import globs
from codedossier.settings import MAX_MODULES
from codedossier.store.files import File

# `files` are those of a folder that no other module holds, and `stated` those that fit a glob of the settings.
ModuleKind = Literal["folder", "file", "files", "stated"]

# Large folders are opened until there are this many modules of some size.
_ENOUGH_MODULES = 6
_SIZABLE_SHARE = 0.02
_LARGE_SHARE = 0.2
# A folder with this share of the code around it is only a way in, like `src`.
_WAY_IN_SHARE = 0.7
# More files than this, beside the folders that hold most of the code, are one module with the tiny folders.
_MOST_LONE_FILES = 12
_TINY_SHARE = 0.01
# A long file is often a table or a translation.
_MOST_LINES_COUNTED = 300
_MINOR_DISCOUNT = 10


class Group(NamedTuple):
    path: str
    kind: ModuleKind
    files: list[File]

    @property
    def lines(self) -> int:
        return sum(file.lines for file in self.files)


class _Part(NamedTuple):
    """A folder or a file, while they are being divided."""

    group: Group
    # How much it counts in that.
    size: int
    children: list["_Part"]

    @property
    def holds_folders(self) -> bool:
        """Whether most of its code lies further down. A folder of files is a module however large it is."""
        return 2 * sum(child.size for child in self.children if child.children) > self.size


def _tree(folder: str, files: list[File], minor: Container[int]) -> _Part:
    start, below, children = len(folder) + 1 if folder else 0, defaultdict[str, list[File]](list), []
    for file in files:
        if (end := file.path.find("/", start)) >= 0:
            below[file.path[:end]].append(file)
        else:
            size = 1 + min(file.lines, _MOST_LINES_COUNTED) // (_MINOR_DISCOUNT if file.id in minor else 1)
            children.append(_Part(Group(file.path, "file", [file]), size, []))
    children += (_tree(path, inside, minor) for path, inside in below.items())
    return _Part(Group(folder, "folder", files), sum(child.size for child in children), children)


def _is_nearly_all(folder: _Part, total: int) -> bool:
    """Then its files are the modules, as in a library of one package."""
    return folder.size == total or (folder.size > _WAY_IN_SHARE * total and len(folder.children) >= _ENOUGH_MODULES)


def _opened(folder: _Part, total: int) -> Iterator[_Part]:
    children, lone = folder.children, [child for child in folder.children if not child.children]
    if len(lone) > _MOST_LONE_FILES and 2 * sum(each.size for each in lone) < total:
        rest = [child for child in children if not child.children or child.size < _TINY_SHARE * total]
        children = [child for child in children if child.children and child.size >= _TINY_SHARE * total]
        files = [file for each in rest for file in each.group.files]
        yield _Part(Group(folder.group.path, "files", files), sum(each.size for each in rest), [])
    for child in children:
        is_way_in = child.holds_folders and child.size > _WAY_IN_SHARE * folder.size
        yield from _opened(child, total) if child.children and (is_way_in or _is_nearly_all(child, total)) else [child]


def _within_limit(groups: list[Group]) -> list[Group]:
    """The smallest join the rest of their folder."""
    by_size = sorted(groups, key=lambda group: -group.lines)
    kept = {(group.path, group.kind): group._replace(files=[*group.files]) for group in by_size[:MAX_MODULES]}
    for group in by_size[MAX_MODULES:]:
        folder = group.path if group.kind == "files" else posixpath.dirname(group.path)
        kept.setdefault((folder, "files"), Group(folder, "files", [])).files.extend(group.files)
    return list(kept.values())


def _groups(parts: list[_Part]) -> list[Group]:
    groups = (group._replace(path=group.path or ".") for group in _within_limit([part.group for part in parts]))
    return sorted(groups, key=lambda group: group.path)


def modules_by_folder(
    files: list[File], folder: str, minor: Container[int], cost: Callable[[list[Group]], int]
) -> list[Group]:
    """In the order of their paths. All the files lie in the folder, and the `minor` ones count for little.

    A large folder is also opened where that halves the `cost`: its parts may stand in different layers.
    """
    whole = _tree(folder, files, minor)
    parts = list(_opened(whole, total := whole.size))

    def large() -> list[_Part]:
        return [part for part in parts if part.size > _LARGE_SHARE * total and part.holds_folders]

    def opening(chosen: list[_Part]) -> list[_Part]:
        paths = {part.group.path for part in chosen}
        return [each for part in parts for each in (_opened(part, total) if part.group.path in paths else [part])]

    while large() and sum(part.size >= _SIZABLE_SHARE * total for part in parts) < _ENOUGH_MODULES:
        parts = opening(large())
    for part in large():
        if 2 * cost(_groups(opened := opening([part]))) < cost(_groups(parts)):
            parts = opened
    return _groups(parts)


class StatedLayers:
    """The settings list them from the top down."""

    def __init__(self, layers: Sequence[Sequence[str]]) -> None:
        self.layer_of = {glob: len(layers) - 1 - place for place, layer in enumerate(layers) for glob in layer}
        self._specs = [(glob, globs((glob,))) for glob in sorted(self.layer_of, key=len, reverse=True)]

    def module_of(self, path: str) -> str | None:
        """The longest glob that fits, so that a folder can have another layer than the one around it."""
        return next((glob for glob, spec in self._specs if spec.match_file(path)), None)

    def is_upward(self, source: str, target: str) -> bool:
        """For two paths. A file that has no layer may use any, and be used by any."""
        lower, upper = self.module_of(source), self.module_of(target)
        return lower is not None and upper is not None and self.layer_of[lower] < self.layer_of[upper]

    def modules(self, files: list[File]) -> list[Group]:
        groups = {glob: Group(glob, "stated", []) for glob in sorted(self.layer_of)}
        for file in files:
            if glob := self.module_of(file.path):
                groups[glob].files.append(file)
        return [group for group in groups.values() if group.files]
