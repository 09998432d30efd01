"""Runs `dossier` from this checkout, installing it first if need be."""

import os
import subprocess
import sys

from environment import PROGRAMS, install_server

if __name__ == "__main__":
    try:
        install_server(for_development=False)
        # The install compiled nothing, so without this every start would.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        sys.exit(subprocess.call([PROGRAMS / "dossier", *sys.argv[1:]]))
    except KeyboardInterrupt:
        sys.exit(130)
