"""The configuration files that say where modules are, and cannot be understood."""

import fnmatch
from collections import defaultdict
from functools import lru_cache
from sqlite3 import Connection

from codedossier.languages import all_languages
from codedossier.store.files import file_at, read_text
from codedossier.store.graph import all_paths


def configuration_problems(db: Connection) -> list[str]:
    patterns = {pattern for language in all_languages() for pattern in language.manifests}
    paths = defaultdict(list)
    for path in all_paths(db):
        paths[path.rpartition("/")[2]].append(path)
    named = sorted((path, each) for each in patterns for name in fnmatch.filter(paths, each) for path in paths[name])
    files = [(file, pattern) for path, pattern in named if (file := file_at(db, path))]
    return [
        f"{file.path} cannot be understood, so imports are resolved without it: {problem}"
        for file, pattern in files
        if file.role not in ("test", "vendored") and (problem := _problem(pattern, read_text(db, file.id)))
    ]


@lru_cache(1000)
def _problem(pattern: str, text: str) -> str:
    read = next(language.manifests[pattern] for language in all_languages() if pattern in language.manifests)
    try:
        read(text)
    except RecursionError:
        return "it is nested too deeply"
    except ValueError as error:
        return str(error) if text.strip() else ""
    return ""
