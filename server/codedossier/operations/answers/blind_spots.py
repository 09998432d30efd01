"""What an answer says of the parts of a workspace that were not looked at."""

from collections.abc import Iterator
from sqlite3 import Connection

from codedossier.languages import language_of
from codedossier.languages.unread import is_unread_program, unread_suffixes
from codedossier.operations.answers.declaration import Operation
from codedossier.operations.answers.text import printable
from codedossier.store.files import count_by_language, read_gaps, skipped_files
from codedossier.syntax.roles import role_of
from codedossier.wording import counted, first_few

_SHOWN = 3
# The reasons for skipping a path that may stand for a whole folder of code.
_HIDING_FOLDERS = ("unreadable", "a submodule")


def is_own_code(path: str) -> bool:
    """In a language that is read or in any other, and written by the project's own people."""
    is_code = bool(language_of(path)) or is_unread_program(path)
    return is_code and role_of(path, "") not in ("vendored", "generated")


def skipped_code(db: Connection) -> dict[str, str]:
    """Each path with its reason. What a link leads to is not the workspace's, or is indexed in its own place."""
    return {
        path: reason
        for path, reason in skipped_files(db).items()
        if reason.startswith(_HIDING_FOLDERS) or (is_own_code(path) and not reason.endswith("symbolic link"))
    }


def no_repository(db: Connection, path: str = "") -> str:
    """Why a path is taken to be outside git. The lasting notes have git's own words."""
    is_refused = any(not folder or path.startswith(f"{folder}/") for folder in read_gaps(db).refusals)
    return "git refuses its repository" if is_refused else "it is not in a git repository"


def blind_spots(db: Connection, operation: Operation, is_empty: bool) -> Iterator[str]:
    yield from _lasting_notes(db)
    if is_empty:
        yield from _notes_on_nothing_found(db, searched_text=operation.name == "search")


def _lasting_notes(db: Connection) -> Iterator[str]:
    """These bear on any answer."""
    gaps = read_gaps(db)
    if gaps.left_out:
        yield f"This is a sparse checkout: {counted(gaps.left_out, 'tracked file')} could not be looked at."
    for folder, reason in list(gaps.refusals.items())[:_SHOWN]:
        where = f"the repository in {printable(folder)}" if folder else "this repository"
        yield f"There is no history, since git refuses {where}: {printable(reason)}"


def _notes_on_nothing_found(db: Connection, searched_text: bool) -> Iterator[str]:
    if skipped := skipped_code(db):
        listed = first_few([f"{path} ({reason.partition(':')[0]})" for path, reason in skipped.items()], _SHOWN)
        yield f"Not looked at: {printable(listed)}. `status` lists all that was skipped."
    if not searched_text and (counts := count_by_language(db, [suffix[1:] for suffix in unread_suffixes()])):
        listed = first_few([counted(files, f".{suffix} file") for suffix, files in counts.items()], _SHOWN)
        yield f"No symbols or calls are read from {listed}. Search covers their text."
