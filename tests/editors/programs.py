"""Finds the real editors."""

import os
import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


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
