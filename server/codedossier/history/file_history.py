"""The history of one version of a file and of its definitions, as it is stored."""

import numpy as np
from msgspec import Struct, field, msgpack

from codedossier.git.parsing import Blob
from codedossier.history.compare.diff import Positions
from codedossier.history.compare.edits import Span
from codedossier.store.history.reading import ChangeKind, Discount
from codedossier.store.packing import compress, decompress

# Stands for the work tree where a commit's id is expected, and as the writer of a blank line.
NO_COMMIT = 0


class Step(Struct, array_like=True, gc=False):
    kind: ChangeKind
    path: str
    added: int
    deleted: int
    is_cosmetic: bool = False
    # The path and name of the function that the code was taken out of.
    source: tuple[str, str] | None = None

    @property
    def discount(self) -> Discount | None:
        if self.kind == "reformatted":
            return "whitespace"
        if self.kind == "moved" and not self.added and not self.deleted:
            return "move"
        return "cosmetic" if self.is_cosmetic else None


class Trail(Struct, array_like=True, eq=False):
    """What commits did to one definition or file."""

    steps: dict[int, Step] = field(default_factory=dict)
    is_cut_short: bool = False

    def extend(self, earlier: "Trail") -> None:
        self.steps.update(earlier.steps)
        self.is_cut_short |= earlier.is_cut_short


class DefinitionTrail(Struct, array_like=True):
    local_id: str
    name: str
    name_row: int
    trail: Trail


class Waypoint(Struct, array_like=True):
    """What of a paused file history waits at one older version."""

    blob: Blob
    # That version's origin.
    commit_id: int
    earlier: list[bytes | None]
    # Trails are given by their positions in `FileHistory.trails`.
    files: list[int] = []
    definitions: list[tuple[int, Span]] = []
    # Rows of that version, and the rows of the traced one that they stand for.
    rows: list[int] = []
    own_rows: list[int] = []


class FileHistory(Struct, array_like=True):
    file: Trail
    definitions: list[DefinitionTrail]
    # For each line, the commit that wrote it.
    writers: list[int]
    # Git had every object.
    is_whole: bool = True
    # Where it goes on. Empty once it is finished.
    frontier: list[Waypoint] = []

    def trails(self) -> list[Trail]:
        return [self.file, *(each.trail for each in self.definitions)]

    def writer_array(self) -> Positions:
        return np.array(self.writers, dtype=np.intp)


_decoder = msgpack.Decoder(FileHistory)


def pack(file_history: FileHistory) -> bytes:
    return compress(msgpack.encode(file_history))


def unpack(packed: bytes) -> FileHistory:
    return _decoder.decode(decompress(packed))
