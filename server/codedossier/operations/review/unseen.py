"""What a review could not see, though a finding might lie in it. `--fail-on` passes none of this."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from codedossier.git.objects import Objects
from codedossier.graph.possible import written_name
from codedossier.languages.unread import is_unread_program
from codedossier.operations.answers.blind_spots import is_own_code, skipped_code
from codedossier.operations.answers.text import printable
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.revisions import Sides
from codedossier.store.files import all_files, read_text, repository_heads
from codedossier.syntax.source import decode, whole_words
from codedossier.wording import counted, first_few

# More than this are not read for names, and count as unseen.
_MAX_FILES_READ = 5_000
_MAX_BYTES_READ = 50_000_000
_SHOWN = 5


def find_unseen(comparison: Comparison, converted: Collection[str]) -> Iterator[str]:
    db, sides = comparison.context.db, comparison.sides
    programs = [path for path in comparison.files if is_unread_program(path) and is_own_code(path)]
    left_out = [path for path in sides.left_out if is_own_code(path)]
    skipped = [path for path, reason in skipped_code(db).items() if not reason.startswith("a submodule")]
    sentences = {
        "These changed, and are in a language that is not read": programs,
        "These changed, and the index skips them": filter(sides.differ_at, skipped),
        "These changed, and the sparse checkout leaves them out": filter(sides.differ_at, left_out),
        "These changed, and git stores them through a filter": filter(is_own_code, converted),
        "These nested repositories changed, and are not reviewed": _changed_repositories(comparison),
    }
    for sentence, paths in sentences.items():
        if found := sorted(paths):
            yield f"{sentence}: {_listed(found)}."
    yield from _unseen_uses(comparison, [*skipped, *left_out])


def _listed(paths: list[str]) -> str:
    return printable(first_few(paths, _SHOWN))


def _changed_repositories(comparison: Comparison) -> Iterator[str]:
    db, sides = comparison.context.db, comparison.sides
    heads = {path: head for path, head in repository_heads(db).items() if path}
    yield from (path for path in sides.submodules - heads.keys() if sides.differ_at(path))
    files = all_files(db) if heads else []
    for folder, head in heads.items():
        blobs = {file.path.removeprefix(f"{folder}/"): file.blob for file in files if file.repository == folder}
        has_moved = folder in sides.submodules and head != sides.base_ids.get(folder)
        if has_moved or _has_uncommitted_code(Sides(sides.root / folder, head), blobs):
            yield folder


def _has_uncommitted_code(sides: Sides, blobs: Mapping[str, str]) -> bool:
    suspects = (path for path in sides.base_ids.keys() | blobs if sides.base_ids.get(path) != blobs.get(path))
    return any(is_own_code(path) and sides.differ_at(path) for path in suspects)


def _unseen_uses(comparison: Comparison, unindexed: list[str]) -> Iterator[str]:
    """Files without calls that name something which the change removes, or whose parameters it changes."""
    if not (names := {written_name(change.old.symbol) for change in comparison.breaking.values() if change.old}):
        return
    db, pattern = comparison.context.db, whole_words(*names)
    programs = [file for file in all_files(db) if is_unread_program(file.path) and is_own_code(file.path)]
    suspects = [file.path for file in programs if pattern.search(read_text(db, file.id))]
    if len(unindexed) > _MAX_FILES_READ:
        yield f"Uses of what changed were not looked for in {counted(len(unindexed), 'file')} outside the index."
    else:
        with closing(Objects(comparison.sides.root)) as objects:
            texts = ((path, _read(comparison, objects, path)) for path in unindexed)
            suspects += [path for path, text in texts if text is None or pattern.search(text)]
    if suspects:
        yield f"These may use what changed, and their calls are not read: {_listed(sorted(suspects))}."


def _read(comparison: Comparison, objects: Objects, path: str) -> str | None:
    """None for a file that cannot be read."""
    sides = comparison.sides
    is_on_disk = not sides.commit and path not in sides.left_out
    data = _from_disk(sides.root / path) if is_on_disk else objects.read(sides.id_after(path) or "", _MAX_BYTES_READ)
    if data is None or len(data) > _MAX_BYTES_READ:
        return None
    return decode(data, comparison.context.index.settings.encoding)


def _from_disk(file: Path) -> bytes | None:
    with suppress(OSError):
        # Opening a pipe would wait for ever.
        if os.path.isfile(file):  # noqa: PTH113
            with file.open("rb") as opened:
                return opened.read(_MAX_BYTES_READ + 1)
    return None
