"""Resolves the pinned dependencies from wheels alone, for each platform and Python that Dossier is said to fit."""

import os
import subprocess
import sys
from itertools import product
from typing import NamedTuple

from environment import CHECKOUT
from platforms import OLDEST, PYTHONS, dotted, why_unsupported


class Target(NamedTuple):
    system: str
    cpu: str
    release: tuple[int, ...]
    name_in_uv: str


_TARGETS = (
    Target("linux", "x86_64", OLDEST["linux"], "x86_64-manylinux_2_28"),
    Target("linux", "aarch64", OLDEST["linux"], "aarch64-manylinux_2_28"),
    Target("macos", "x86_64", OLDEST["macos"], "x86_64-apple-darwin"),
    Target("macos", "arm64", OLDEST["macos"], "aarch64-apple-darwin"),
    Target("macos", "arm64", (14, 0), "aarch64-apple-darwin"),
    Target("win", "amd64", OLDEST["win"], "x86_64-pc-windows-msvc"),
)


def _compile(*words: str, given: str = "", macos: str = "13.0") -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--only-binary=:all:", "--no-header", "--no-annotate"]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    return subprocess.run([*command, *words], cwd=CHECKOUT, env=variables, input=given, capture_output=True, text=True)


def _dependencies() -> str:
    """Each with its version, and a marker for where it is needed. This is the one run that asks the index."""
    oldest = f"--python-version={dotted(PYTHONS[0])}"
    done = _compile("pyproject.toml", "--extra=dev", "--constraint=constraints.txt", "--universal", oldest)
    return sys.exit(done.stderr) if done.returncode else done.stdout


def _versions(requirements: str) -> set[str]:
    return {line.partition(";")[0].strip() for line in requirements.splitlines()}


def _problem(dependencies: str, target: Target, python: tuple[int, int]) -> str | None:
    place = (f"--python-version={dotted(python)}", f"--python-platform={target.name_in_uv}")
    done = _compile("-", "--no-deps", "--offline", *place, given=dependencies, macos=dotted(target.release))
    where = f"{target.system} {dotted(target.release)} on {target.cpu}, Python {dotted(python)}"
    if why_unsupported(target.system, target.cpu, target.release, python):
        return None if done.returncode else f"{where} resolves, and platforms.py refuses it"
    if done.returncode:
        return f"{where}:\n{done.stderr}"
    unpinned = _versions(done.stdout) - _versions((CHECKOUT / "constraints.txt").read_text("utf-8"))
    return f"{where}: constraints.txt lacks {', '.join(sorted(unpinned))}" if unpinned else None


def main() -> None:
    dependencies = _dependencies()
    outcomes = [_problem(dependencies, target, python) for target, python in product(_TARGETS, PYTHONS)]
    if problems := list(filter(None, outcomes)):
        sys.exit("\n".join(problems))
    print(f"All {len(outcomes)} pairs of platform and Python are as platforms.py says.")


if __name__ == "__main__":
    main()
