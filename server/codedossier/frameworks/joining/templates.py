"""Finds the file that a template's name stands for."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from codedossier.frameworks.joining.projects import Projects
from codedossier.store.links import WiredFile

# Engines look for a name directly under a folder that is called like this.
_ROOTS = ("templates", "views", "jinja2", "jsp")
_TEST_FOLDER = re.compile(r"(?:^|/)tests?/")


class Templates:
    def __init__(self, paths: Iterable[str], projects: Projects) -> None:
        self._projects = projects
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[path.rpartition("/")[2]].append(path)

    def named(self, file: WiredFile, name: str) -> Sequence[str]:
        """Several if it is not known which."""
        asker, candidates = file.path, self._by_name.get(name.rpartition("/")[2], [])
        if name.startswith(("./", "../")):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(asker), name))
            return [path for path in candidates if path == beside]
        ending = f"/{name.lstrip('/')}"
        fitting = [path for path in candidates if f"/{path}".endswith(ending)]
        rooted = [path for path in fitting if f"/{path}".removesuffix(ending).endswith(_ROOTS)]
        # A file deeper in a root has a longer name there, so it is not the one that is meant.
        outside = [path for path in fitting if not set(f"/{path}".removesuffix(ending).split("/")) & set(_ROOTS)]
        # A loader may give each theme or package a prefix: `admin/list.html` is `admin/templates/list.html`.
        prefix, _, rest = ending[1:].partition("/")
        prefixed = [path for path in candidates if f"/{path}".endswith(f"/{prefix}/templates/{rest}")]
        found = self._projects.nearest(asker, rooted or outside or prefixed, lambda path: path)
        # A test's copy of a template stands in for the real one in tests alone.
        return [path for path in found if bool(_TEST_FOLDER.search(path)) == bool(file.is_test)] or found
