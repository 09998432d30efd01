"""The history of one version of a file and of its definitions, as it is stored."""

import numpy as np
from msgspec import Struct, field, msgpack

from codedossier.history.compare.diff import Positions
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


class FileHistory(Struct, array_like=True):
    file: Trail
    definitions: list[DefinitionTrail]
    # For each line, the commit that wrote it.
    writers: list[int]
    # Git had every object.
    is_whole: bool = True

    def writer_array(self) -> Positions:
        return np.array(self.writers, dtype=np.intp)


_decoder = msgpack.Decoder(FileHistory)


def pack(file_history: FileHistory) -> bytes:
    return compress(msgpack.encode(file_history))


def unpack(packed: bytes) -> FileHistory:
    return _decoder.decode(decompress(packed))
