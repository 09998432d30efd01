"""The builds of one index. There is one, and during a rebuild two: the old answers until the new is complete.

A forced rebuild, a new release's rules, a snapshot and a damaged file all come down to starting a build. Their folders
are all the state there is, so after a crash the next owner goes on where this one stopped.
"""

import logging
import math
import shutil
import sqlite3
import threading
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from codedossier.indexing.build import Build, Duties
from codedossier.indexing.files.discovery import WorkTree
from codedossier.indexing.inputs import Inputs
from codedossier.indexing.pipeline import Closed, OnChange, StageProgress
from codedossier.indexing.room import Shortage, is_lack_of_room
from codedossier.indexing.scrubbing import scrub
from codedossier.indexing.seeds import copy_build, has_other_rules
from codedossier.indexing.workspace_settings import Check
from codedossier.model import STAGE_NAMES, DossierError, StageName
from codedossier.vectors.embeddings import Embeddings

log = logging.getLogger(__name__)

# Fills an empty folder with stores to start from.
Seed = Callable[[Path], object]

_PREFIX = "build-"
# A folder has such a name while it is being filled or removed, so that half of one is never taken for a build.
_SCRAP = "scrap-"


def _number(build_folder: Path) -> int:
    return int(build_folder.name.removeprefix(_PREFIX))


def build_folders(index_folder: Path) -> list[Path]:
    """The oldest first."""
    folders = [folder for folder in index_folder.glob(f"{_PREFIX}*") if folder.name.removeprefix(_PREFIX).isdecimal()]
    return sorted(folders, key=_number)


class Builds:
    def __init__(
        self,
        root: Path,
        folder: Path,
        check_settings: Check,
        on_change: OnChange,
        holds_lock: Callable[[], bool],
        first_seed: Seed,
    ) -> None:
        self.root = root
        self.folder = folder
        self.embeddings = Embeddings(folder)
        # Why changes are noticed late, if they are.
        self.watching_note: str | None = None
        self.shortage = Shortage(folder)
        # Rises when a build is started or dropped, or the vectors are. A request that sees it rise starts over.
        self.changes = 0
        self._check_settings = check_settings
        self._on_change = on_change
        self._holds_lock = holds_lock
        self._is_serving = self._is_closed = False
        self._waiting_commands: set[object] = set()
        self._changing = threading.RLock()
        for leftover in folder.glob(f"{_SCRAP}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        self._open: list[Build] = []
        try:
            for unmasked in scrub(build_folders(folder), self.embeddings):
                with self._scrap_folder() as scrap:
                    unmasked.rename(scrap)
            # Before it is opened, which would empty one whose tables are no longer this release's.
            if (folders := build_folders(folder)) and has_other_rules(folders[-1]) and not self.shortage.note:
                with self._giving_up_without_room(), self._seeded(partial(copy_build, folders[-1])) as draft:
                    draft.rename(self._next_folder())
            self._open_all(build_folders(folder))
            if not self._open:
                self.start(first_seed)
            self.settle()
        except BaseException:
            self.close()
            raise

    @property
    def answering(self) -> Build:
        return self._open[0]

    @property
    def newest(self) -> Build:
        return self._open[-1]

    def serve(self) -> None:
        """From now on all is kept loaded, and a new build gets under way unasked."""
        with self._changing:
            self._is_serving = self.embeddings.keeps_chroma = True

    @contextmanager
    def in_foreground(self) -> Iterator[None]:
        """While somebody waits for a command, the jobs that start do not yield to other programs."""
        self._waiting_commands.add(command := object())
        try:
            yield
        finally:
            self._waiting_commands.remove(command)

    def refresh(self, changed: Collection[str] | None = None) -> None:
        for build in self._open:
            build.request(STAGE_NAMES, changed)

    def note_open(self, path: str) -> None:
        for build in self._open:
            build.inputs.note_open(path)

    def start(self, seed: Seed | None = None) -> None:
        """Starts a build, in the place of any that is not yet answering. If the seed fails, nothing has changed."""
        self._check_open()
        # The seed may take long, and requests go on meanwhile.
        with self._seeded(seed) as draft, self._changing:
            self._check_open()
            new = self._open_or_remove(draft.rename(self._next_folder()))
            self._keep([*self._open[:1], new])
            self.shortage.forget()
            if self._is_serving:
                new.request(STAGE_NAMES)

    def finish(self, cancelled: threading.Event) -> tuple[Build, int]:
        """Brings every stage up to date. Returns the build that then answers, and the request that was waited for."""
        self.embeddings.keeps_chroma = True
        with self._changing:
            is_rebuild = self.newest.is_outdated or len(self._open) > 1
            # Somebody has asked, so one that lacked room is tried again.
            if self.newest.is_outdated:
                self._start_successor()
        while True:
            changes, build = self.changes, self.newest
            request = build.request(STAGE_NAMES)
            # Another request may start a build in this one's place.
            with suppress(Closed):
                build.pipeline.wait(STAGE_NAMES, request, math.inf, cancelled)
            self.settle()
            if is_rebuild and (shortage := self.shortage.note):
                raise DossierError(shortage)
            if changes == self.changes:
                return self.answering, request

    def settle(self, damaged: Path | None = None) -> None:
        """Acts on what has come to light: repairs damage, rebuilds what is outdated, switches to a complete build."""
        with self._changing:
            self._check_open()
            for file in {damaged, *(build.damaged for build in self._open)}:
                self._repair(file)
            if self.newest.is_outdated and not self.shortage.note:
                self._start_successor()
            if self._is_complete(self.newest) or not self.answering.has_symbols:
                self._keep([self.newest])
            elif len(self._open) > 1 and (failure := self._lack_of_room(self.newest)):
                self._keep([self.answering])
                self.shortage.remember(failure)
            elif len(self._open) > 1:
                self._keep([self.answering, self.newest])

    def close(self) -> None:
        with self._changing:
            self._is_closed = True
        self.embeddings.stop()
        for build in self._open:
            build.close()
        self.embeddings.database.close()

    @contextmanager
    def _scrap_folder(self) -> Iterator[Path]:
        """A new name. Whatever has it afterwards is removed."""
        scrap = self.folder / f"{_SCRAP}{uuid.uuid4().hex}"
        try:
            yield scrap
        finally:
            shutil.rmtree(scrap, ignore_errors=True)

    @contextmanager
    def _seeded(self, seed: Seed | None) -> Iterator[Path]:
        with self._scrap_folder() as draft:
            draft.mkdir()
            if seed:
                seed(draft)
            yield draft

    @contextmanager
    def _giving_up_without_room(self) -> Iterator[None]:
        """For a step of a rebuild that nobody asked for. The index that answers must not fail with it."""
        try:
            yield
        except (OSError, ValueError, sqlite3.Error) as error:
            if not is_lack_of_room(str(error)):
                raise
            self.shortage.remember(str(error))

    def _lack_of_room(self, build: Build) -> str | None:
        failures = (stage.note or "" for stage in build.pipeline.stages.values() if stage.has_failed)
        return next(filter(is_lack_of_room, failures), None)

    def _open_all(self, folders: list[Path]) -> None:
        self._open.extend(map(self._open_build, folders[:1]))
        for folder in folders[1:]:
            with self._giving_up_without_room():
                self._open.append(self._open_or_remove(folder))

    def _open_or_remove(self, folder: Path) -> Build:
        try:
            return self._open_build(folder)
        except Exception:
            self._remove(folder)
            raise

    def _remove(self, folder: Path) -> None:
        # Windows refuses while a request still reads it. The next owner then finds it outdone again.
        with suppress(OSError), self._scrap_folder() as scrap:
            folder.rename(scrap)

    def _start_successor(self) -> None:
        """Of an outdated build. Where only rules have changed, the other stages' work still holds."""
        outdated = self.newest
        with self._giving_up_without_room():
            self.start(None if outdated.inputs.was_read_otherwise else partial(copy_build, outdated.folder))

    def _next_folder(self) -> Path:
        return self.folder / f"{_PREFIX}{max(map(_number, build_folders(self.folder)), default=0) + 1}"

    def _check_open(self) -> None:
        if self._is_closed or not self._holds_lock():
            raise Closed

    def _repair(self, damaged: Path | None) -> None:
        if damaged == self.embeddings.database.path:
            self.embeddings.start_afresh()
            for each in self._open:
                each.damaged = None
            self.newest.request(["vectors"], ())
        elif damaged and any(damaged.is_relative_to(build.folder) for build in self._open):
            if damaged.is_relative_to(self.newest.folder):
                self.start()
            self._keep([build for build in self._open if not damaged.is_relative_to(build.folder)])
        else:
            return
        log.warning("%s was damaged, and is being made again", damaged)
        self.changes += 1

    def _is_complete(self, build: Build) -> bool:
        """Search goes on without vectors, and the older build would have none of the missing ones either."""
        stages = build.pipeline.stages.items()
        return all(stage.answered and (name == "vectors" or not stage.has_failed) for name, stage in stages)

    def _keep(self, kept: list[Build]) -> None:
        self.changes += kept != self._open
        dropped, self._open = [build for build in self._open if build not in kept], kept
        for build in dropped:
            build.close()
            self._remove(build.folder)
        if dropped and self._is_serving:
            # Its stages' ending has editors ask again.
            self.answering.request(STAGE_NAMES, ())

    def _open_build(self, folder: Path) -> Build:
        def on_change(stage: StageName, progress: StageProgress) -> None:
            self._on_change(stage, progress)
            if not progress.is_running and (len(self._open) > 1 or build.damaged or build.is_outdated):
                # This thread is the build's own, and cannot wait for it to close.
                threading.Thread(target=self._settle_quietly, daemon=True).start()

        def duties() -> Duties:
            embeddings = self.embeddings if build is self.newest else None
            return Duties(embeddings, self._is_serving, self._is_serving and not self._waiting_commands)

        build = Build(folder, Inputs(self.root, WorkTree(self.root), self._check_settings), on_change, duties)
        return build

    def _settle_quietly(self) -> None:
        try:
            with suppress(Closed):
                self.settle()
        except Exception:
            # The next request settles too, and has somebody to tell.
            log.exception("A build could not be started or removed")
