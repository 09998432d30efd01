"""Finds the file that a template's name stands for."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from codedossier.frameworks.joining.projects import Projects

# Engines look for a name directly under a folder that is called like this.
_ROOTS = ("templates", "views", "jinja2", "jsp")


class Templates:
    def __init__(self, paths: Iterable[str], projects: Projects) -> None:
        self._projects = projects
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[path.rpartition("/")[2]].append(path)

    def named(self, asker: str, name: str) -> Sequence[str]:
        """Several if it is not known which."""
        candidates = self._by_name.get(name.rpartition("/")[2], [])
        if name.startswith(("./", "../")):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(asker), name))
            return [path for path in candidates if path == beside]
        ending = f"/{name.lstrip('/')}"
        fitting = [path for path in candidates if f"/{path}".endswith(ending)]
        rooted = [path for path in fitting if f"/{path}".removesuffix(ending).endswith(_ROOTS)]
        # A file deeper in a root has a longer name there, so it is not the one that is meant.
        outside = [path for path in fitting if not set(f"/{path}".removesuffix(ending).split("/")) & set(_ROOTS)]
        return self._projects.nearest(asker, rooted or outside, lambda path: path)
