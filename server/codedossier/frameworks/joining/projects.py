"""The projects in a workspace: folders with a manifest. Of rival matches, those in the asker's own project win."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

_MANIFESTS = ("package.json", "pom.xml", "build.gradle", "build.gradle.kts", "go.mod", "Gemfile", "composer.json")
_PYTHON_MANIFESTS = ("manage.py", "pyproject.toml", "setup.py")


def _is_manifest(name: str) -> bool:
    return name in _MANIFESTS or name in _PYTHON_MANIFESTS or name.endswith(".csproj")


class Projects:
    def __init__(self, paths: Iterable[str]) -> None:
        split = (path.rpartition("/") for path in paths)
        self._roots = {folder for folder, _, name in split if _is_manifest(name)}

    def of(self, path: str) -> str:
        while path and (path := path.rpartition("/")[0]) not in self._roots:
            pass
        return path

    def nearest(self, asker: str, candidates: Sequence[T], path_of: Callable[[T], str]) -> Sequence[T]:
        if len(candidates) < 2:
            return candidates
        own = self.of(asker)
        return [each for each in candidates if self.of(path_of(each)) == own] or candidates
