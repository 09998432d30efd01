"""The checkout's own virtual environment, made on first use and again when the dependencies change."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platforms import PYTHONS, why_not_this_python

CHECKOUT = Path(__file__).resolve().parent.parent
_FOLDER = CHECKOUT / ".venv"
PROGRAMS = _FOLDER / ("Scripts" if os.name == "nt" else "bin")


def install_once(stamp: Path, inputs: list[str], *commands: list[str]) -> None:
    """Runs the commands unless they have run for these files. They talk on stderr, leaving stdout to the answer."""
    digest = hashlib.sha256(b"".join((CHECKOUT / name).read_bytes() for name in inputs)).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing into {stamp.parent.name}. This takes a minute or two, once.", file=sys.stderr)
    for command in commands:
        if status := subprocess.call(command, cwd=CHECKOUT, stdout=sys.stderr):
            sys.exit(f"`{' '.join(command)}` failed with status {status}")
    stamp.write_text(digest)


def _fits(python: str) -> bool:
    return subprocess.run([python, CHECKOUT / "scripts/platforms.py"], capture_output=True).returncode == 0


def choose_python() -> str:
    """This one if it will do, else the newest on the PATH that will."""
    if not (problem := why_not_this_python()):
        return sys.executable
    others = (shutil.which(f"python{major}.{minor}") for major, minor in reversed(PYTHONS))
    return next((python for python in others if python and _fits(python)), None) or sys.exit(problem)


def install_server(*, for_development: bool) -> None:
    present = shutil.which("python", path=PROGRAMS)
    # `venv` leaves an environment with the Python that first made it.
    clear = ["--clear"] if present and not _fits(present) else []
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt"]
    install_once(
        _FOLDER / ("installed-for-development" if for_development else "installed"),
        ["pyproject.toml", "constraints.txt"],
        [choose_python(), "-m", "venv", *clear, str(_FOLDER)],
        [*pip, "--editable", ".[dev]" if for_development else "."],
        # An editable install is not compiled, and where Python is told to write no bytecode, every start would be slow.
        [str(PROGRAMS / "python"), "-m", "compileall", "-q", "server"],
    )
