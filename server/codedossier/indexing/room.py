"""What an index remembers of a rebuild that ran out of disk, so that no process starts the same one again."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

_FILE = "no-room"
# A failure comes as text, since it may be a worker's or tantivy's. To SQLite, a quota or a limit is an I/O error.
_SYMPTOMS = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "disk is full", "disk I/O error")
# With less than this more, another attempt would hardly get further.
_MORE_ROOM_BYTES = 200_000_000


def is_lack_of_room(failure: str) -> bool:
    return any(symptom in failure for symptom in _SYMPTOMS)


class Shortage:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._free_bytes, self._failure = 0, ""
        with suppress(OSError, ValueError):
            free_bytes, failure = (folder / _FILE).read_text("utf-8").split(" ", 1)
            self._free_bytes, self._failure = int(free_bytes), failure

    @property
    def note(self) -> str | None:
        """None where no rebuild was given up, or the disk has been cleared since."""
        if self._failure and shutil.disk_usage(self._folder).free > self._free_bytes + _MORE_ROOM_BYTES:
            self.forget()
        if not self._failure:
            return None
        return (
            f"A rebuild ran out of disk ({self._failure}) and was removed, so the earlier index answers. "
            "Clear some disk before you start it again."
        )

    def remember(self, failure: str) -> None:
        """Call it once the rebuild's files are gone."""
        self._free_bytes, self._failure = shutil.disk_usage(self._folder).free, failure
        with suppress(OSError):
            (self._folder / _FILE).write_text(f"{self._free_bytes} {failure}", "utf-8")

    def forget(self) -> None:
        self._failure = ""
        (self._folder / _FILE).unlink(missing_ok=True)
