"""What Dossier needs of the machine, and no installer checks."""

import sqlite3

from codedossier.model import DossierError

# For `RETURNING`, and for Chroma.
_OLDEST_SQLITE = (3, 35)


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise DossierError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and Dossier needs {'.'.join(map(str, _OLDEST_SQLITE))}"
            " or later. Install Dossier with a Python that brings its own: `uv tool install --managed-python`"
        )
