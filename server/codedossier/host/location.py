"""Where a workspace begins, and where its index is kept."""

import os
import re
from hashlib import blake2b
from pathlib import Path

from codedossier.model import DossierError, UsageError
from codedossier.user_files import home

# Releases with different numbers keep separate indexes. Raise it when the layout of the folder or the relay changes.
FORMAT_VERSION = 1
# Every release keeps these in an index's folder, so that any can list and remove the indexes of any other.
LOCK_FILE, ROOT_FILE = "owner.lock", "root"
LOG_FILE = "dossier.log"


def enclosing_root(folder: Path) -> Path:
    """The git work tree around a folder, else the folder itself."""
    folder = folder.resolve()
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)


def guessed_root(folder: Path) -> Path:
    """An agent or an editor starts a server wherever it happens to be. A home folder is never what was meant."""
    for root in (enclosing_root(folder), folder.resolve()):
        if not Path.home().resolve().is_relative_to(root):
            return root
    raise DossierError(
        f"{folder} is not indexed, since it holds all of your home folder. Open a project's folder, or pass --root PATH"
    )


def checked_root(folder: Path) -> Path:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist")
    return folder.resolve()


def index_folder(root: Path) -> Path:
    name = re.sub(r"[^\w.-]+", "_", root.name, flags=re.ASCII)[:40]
    digest = blake2b(os.fsencode(os.path.normcase(root)), digest_size=6).hexdigest()
    return home() / f"{name}-{digest}-v{FORMAT_VERSION}"
