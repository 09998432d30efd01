"""Finds the real editors, and waits on them."""

import os
import shutil
import time
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
# Only a failing test waits this long.
PATIENCE_SECONDS = int(os.environ.get("DOSSIER_TEST_PATIENCE", 90))


def require(found, what, remedy="scripts/install-editors.sh installs it"):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing: {remedy}")
    return found


def neovim_program():
    return require(shutil.which("nvim", path=CHECKOUT / ".tools/nvim/bin") or shutil.which("nvim"), "Neovim")


def code_server_command():
    """Its own launcher would split arguments at spaces, and run whichever node is on the PATH."""
    prefix = CHECKOUT / ".tools/code-server"
    require(prefix.exists(), "VS Code (code-server)")
    return [prefix / "bin/node", prefix / "share/code-server/out/node/entry.js"]


def chromium_program():
    return require(shutil.which("chromium"), "Chromium")


def eventually(look, holds=bool, seconds=PATIENCE_SECONDS):
    """What `look` returns, as soon as `holds` is true of it."""
    deadline = time.monotonic() + seconds
    while not holds(seen := look()):
        assert time.monotonic() < deadline, f"still {seen!r}"
        time.sleep(0.05)
    return seen
