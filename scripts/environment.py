"""The checkout's own virtual environment, made on first use and again when the dependencies change."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from platforms import PYTHONS, why_not_this_python

CHECKOUT = Path(__file__).resolve().parent.parent
_FOLDER = CHECKOUT / ".venv"
PROGRAMS = _FOLDER / ("Scripts" if os.name == "nt" else "bin")


def _first_failure(commands: Sequence[list[str]]) -> str | None:
    """They talk on stderr, leaving stdout to the answer."""
    for command in commands:
        if status := subprocess.call(command, cwd=CHECKOUT, stdout=sys.stderr):
            return f"`{' '.join(command)}` failed with status {status}"
    return None


def install_once(stamp: Path, inputs: list[str], *commands: list[str], fallback: Sequence[list[str]] = ()) -> None:
    """Runs the commands unless they have run for these files."""
    digest = hashlib.sha256(b"".join((CHECKOUT / name).read_bytes() for name in inputs)).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing into {stamp.parent.name}. This is done once.", file=sys.stderr)
    if (failure := _first_failure(commands)) and fallback:
        print(f"{failure}. Trying a slower way.", file=sys.stderr)
        failure = _first_failure(fallback)
    if failure:
        sys.exit(failure)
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
    python, make_venv = str(PROGRAMS / "python"), [choose_python(), "-m", "venv", *clear, str(_FOLDER)]
    install = ["pip", "install", "--quiet", "--constraint", "constraints.txt"]
    project = ["--editable", ".[dev]" if for_development else "."]
    if found := shutil.which("uv"):
        uv, preparation = [found], [[*make_venv, "--without-pip"]]
    elif find_spec("pip"):
        # A pip of its own would take as long to set up as all the rest.
        bring_uv = [sys.executable, "-m", "pip", "--python", python, *install[1:], "uv"]
        uv, preparation = [python, "-m", "uv"], [[*make_venv, "--without-pip"], bring_uv]
    else:
        uv, preparation = [python, "-m", "uv"], [make_venv, [python, "-m", *install, "uv"]]
    # Compiling is most of what an install costs, and a user's commands import a small part of it. The tests start
    # thousands of processes, perhaps with a Python that is told to write no bytecode.
    compiling = [[python, "-m", "compileall", "-q", "server"]] if for_development else []
    install_once(
        _FOLDER / ("installed-for-development" if for_development else "installed"),
        ["pyproject.toml", "constraints.txt"],
        *preparation,
        [*uv, *install, "--python", python, *["--compile-bytecode"] * for_development, *project],
        *compiling,
        # uv does not read pip's settings, which may name the only index that can be reached.
        fallback=[make_venv, [python, "-m", *install, *project], *compiling],
    )
