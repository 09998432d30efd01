"""Installs what the tests need and runs them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys

from environment import CHECKOUT, PROGRAMS, install_once, install_server

# Many tests wait for a watcher or an editor, so there is one more worker than there are cores.
_WORKERS = min((os.cpu_count() or 1) + 1, 4)
# Tests in one file share an index or an editor, so a file stays on one worker.
_IN_PARALLEL = ["--numprocesses", str(_WORKERS), "--dist", "loadfile"]

if __name__ == "__main__":
    npm = shutil.which("npm") or sys.exit("The extension's tests need Node.js, and npm is not on the PATH")
    install_server(for_development=True)
    install_once(CHECKOUT / "node_modules" / ".installed", ["package-lock.json"], [npm, "ci"])
    # Without bytecode, each of thousands of processes would compile whatever has been edited.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.exit(subprocess.call([PROGRAMS / "python", "-m", "pytest", *_IN_PARALLEL, *sys.argv[1:]], cwd=CHECKOUT))
