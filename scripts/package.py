"""Builds the wheel, the sdist and the .vsix into dist/. It needs Python and Node, and installs the rest."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

from environment import CHECKOUT, install_once

_DIST = CHECKOUT / "dist"
# The extension's build makes this environment, with hatchling in it.
_PYTHON = CHECKOUT / ".tools/wheel" / ("Scripts" if os.name == "nt" else "bin") / "python"


def release_version() -> str:
    """The extension looks for its wheel by its own version, so the two must agree."""
    server = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    extension: str = json.loads((CHECKOUT / "package.json").read_text("utf-8"))["version"]
    if server != extension:
        sys.exit(f"pyproject.toml has version {server}, and package.json {extension}")
    return extension


def main() -> None:
    version = release_version()
    npm = shutil.which("npm") or sys.exit("Building the extension needs Node 20 or later, and npm is not on the PATH")
    install_once(CHECKOUT / "node_modules/.installed", ["package-lock.json"], [npm, "ci"])
    build_sdist = [str(_PYTHON), "-m", "hatchling", "build", "--target", "sdist", "--directory", "dist"]
    for command in ([npm, "run", "package"], build_sdist):
        if status := subprocess.call(command, cwd=CHECKOUT, stdout=sys.stderr):
            sys.exit(f"`{' '.join(command)}` failed with status {status}")
    wheel = f"codedossier-{version}-py3-none-any.whl"
    print(shutil.copyfile(_DIST / "server" / wheel, _DIST / wheel))
    print(_DIST / f"codedossier-{version}.tar.gz")
    print(shutil.copyfile(CHECKOUT / "dossier.vsix", _DIST / f"dossier-{version}.vsix"))


if __name__ == "__main__":
    main()
