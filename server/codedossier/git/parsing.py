"""Parsing what git's plumbing prints. Git may die at any byte, so a record that is not whole is left out."""

import re
from binascii import unhexlify
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, NamedTuple

_NAME = rb"[0-9a-f]{40}(?:[0-9a-f]{24})?"
_PARENTS = re.compile(rb"^(%b(?: %b)*)\n" % (_NAME, _NAME), re.MULTILINE)
MESSAGE_FORMAT = "%at%x00%ct%x00%an%x00%ae%x00%s%x00%b%x00"
_MESSAGE = re.compile(rb"commit (%b)\n" % _NAME + rb"([^\0]*)\0" * 6)
# A commit's name, or one changed file: modes and blobs, a status, and a second path after a rename.
_RAW_RECORD = re.compile(
    rb"(%b)\0|:+((?:[0-7]{6} ){2,})((?:%b )+)(?:R\d+\0([^\0]*)|[A-Z]+)\0([^\0]*)\0" % (_NAME, _NAME)
)
_TREE_ENTRY = re.compile(rb"(\d{6}) \w+ (%b)\t([^\0]*)\0" % _NAME)
_OBJECT_HEADING = re.compile(rb"%b \w+ (\d{1,19})\n" % _NAME)
# The last second of the year 9999.
_LATEST_TIME = 253_402_300_799


class Blob(NamedTuple):
    """One version of a file. Paths in this package are git's own, from the top of the repository."""

    path: str
    id: bytes


class FileChange(NamedTuple):
    # None for a file that is new, or gone.
    old: Blob | None
    new: Blob | None


class Message(NamedTuple):
    time: int = 0
    commit_time: int = 0
    name: str = ""
    email: str = ""
    subject: str = ""
    body: str = ""


# By commit: the files that it has unlike any parent, with the blob that each parent has there.
NewBlobs = dict[str, list[tuple[Blob, list[bytes]]]]


def parents(output: bytes) -> dict[str, list[str]]:
    return {sha: others for sha, *others in (line.decode().split() for line in _PARENTS.findall(output))}


def messages(output: bytes) -> dict[str, Message]:
    return {
        sha.decode(): Message(_seconds(time), _seconds(commit_time), *map(_text, texts))
        for sha, time, commit_time, *texts in _MESSAGE.findall(output)
    }


def new_blobs(output: bytes) -> NewBlobs:
    found: NewBlobs = {}
    files: list[tuple[Blob, list[bytes]]] = []
    for sha, modes, ids, _, path in _RAW_RECORD.findall(output):
        if sha:
            files = found[sha.decode()] = []
        elif len(blobs := _file_ids(modes, ids)) > 1 and any(blobs[-1]):
            files.append((Blob(_text(path), blobs.pop()), blobs))
    return found


def file_changes(output: bytes) -> Iterator[FileChange]:
    for _, modes, ids, old_path, path in _RAW_RECORD.findall(output):
        if len(blobs := _file_ids(modes, ids)) == 2:
            old, new = blobs
            yield FileChange(
                Blob(_text(old_path or path), old) if any(old) else None, Blob(_text(path), new) if any(new) else None
            )


def tree_files(output: bytes) -> list[Blob]:
    return [Blob(_text(path), unhexlify(blob)) for mode, blob, path in _TREE_ENTRY.findall(output) if _is_file(mode)]


def read_object(answer: IO[bytes], max_bytes: int) -> tuple[bytes | None, bool]:
    """Its content, cut one byte past the limit, and whether the stream now stands at the next answer."""
    line = answer.readline()
    if not (heading := _OBJECT_HEADING.fullmatch(line)):
        return None, line.endswith(b" missing\n")
    size = int(heading[1])
    content = answer.read(min(size, max_bytes + 1))
    if len(content) > max_bytes:
        return content, False
    return (content, True) if answer.read(1) == b"\n" else (None, False)


def _seconds(output: bytes) -> int:
    """Git keeps any date that it was given, and prints none where it cannot read it."""
    return min(int(output[:20]), _LATEST_TIME) if output.isdigit() else 0


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _is_file(mode: bytes) -> bool:
    return mode.startswith(b"100")


@lru_cache(64)
def _has_other_mode(modes: bytes) -> bool:
    return any(not mode.startswith((b"100", b"000")) for mode in modes.split())


def _file_ids(modes: bytes, ids: bytes) -> list[bytes]:
    """A link or a submodule is as good as no file, for which git writes zeros."""
    blobs = list(map(unhexlify, ids.split()))
    if _has_other_mode(modes):
        return [blob if _is_file(mode) else bytes(len(blob)) for mode, blob in zip(modes.split(), blobs, strict=False)]
    return blobs
