"""Running git so that a repository can neither start a program nor reach the network."""

import os
from pathlib import Path

# Without this, importing GitPython fails on a machine that has no git.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")

from git import Git
from git.exc import CommandError

__all__ = ["CommandError", "Git", "open_git"]

_CONFIGURATION = ["core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.quotePath=false"]
# A third of git's default, since each worker has gits of its own. Packs are mapped whole: the system can drop those.
_MEMORY_LIMIT = "core.deltaBaseCacheLimit=32m"
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # These two are one clone's private view, and would make the same commit mean different things.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    # A partial clone fetches what it misses. The first needs git 2.45; the second stops older ones.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}


def open_git(folder: Path) -> Git:
    git = Git(folder)
    git.set_persistent_git_options(c=[*_CONFIGURATION, _MEMORY_LIMIT])
    git.update_environment(**_ENVIRONMENT)
    return git
