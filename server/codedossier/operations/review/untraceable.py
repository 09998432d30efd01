"""The changed files on which any test may depend, with nothing in the graph to show for it."""

from collections.abc import Iterator

from codedossier.languages import language_of
from codedossier.languages.unread import is_unread_program
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.versions import FilePair, Version
from codedossier.store.files import skipped_files
from codedossier.syntax.roles import is_inert, role_of


def top_level(version: Version | None) -> dict[int, str]:
    """By number, the lines of code that lie in no function, class or the like."""
    if not version or not (language := language_of(version.path)):
        return {}
    held = {n for each in version.symbols if each.kind != "block" for n in range(each.comment_line, each.end_line + 1)}
    lines = ((number, line.strip()) for number, line in enumerate(version.lines, 1) if number not in held)
    return {number: line for number, line in lines if line and not line.startswith(language.comments)}


def _untraceable(path: str, pair: FilePair | None, is_new: bool) -> str | None:
    """What it is, or None if it can be traced or does not matter. It has no pair if the index skips it."""
    version = pair and (pair.new or pair.old)
    role = version.role if version else role_of(path, "")
    is_template = version and any(each.kind == "template" for each in version.symbols)
    if role == "documentation" or is_template or is_inert(path):
        return None
    if role in ("configuration", "migration"):
        return "shared configuration" if role == "configuration" else "a migration"
    if language_of(path):
        return "not indexed" if not pair else "gone, with its top-level code" if _is_script_gone(pair) else None
    if is_unread_program(path):
        return "in a language that is not read"
    # A new data file matters only to the code that was changed to read it.
    return "a lock file or other generated data" if role == "generated" else None if is_new else "a data file"


def _is_script_gone(pair: FilePair) -> bool:
    old = pair.old
    return bool(old and not pair.new and top_level(old) and all(each.kind == "block" for each in old.symbols))


def untraceable_files(comparison: Comparison) -> dict[str, str]:
    """What each is, by its path."""
    files = {**dict.fromkeys(_changed_unindexed(comparison)), **comparison.files}
    reports, in_base = comparison.context.index.settings.coverage, comparison.sides.base_ids
    found = ((path, _untraceable(path, pair, path not in in_base)) for path, pair in files.items())
    return {path: what for path, what in found if what and path not in reports}


def _changed_unindexed(comparison: Comparison) -> Iterator[str]:
    skipped, indexed = skipped_files(comparison.context.db), comparison.context.index.symbol_table.files.values()
    gone = comparison.sides.base_ids.keys() - {file.path for file in indexed} - comparison.files.keys()
    paths = sorted(path for path in (gone | skipped.keys()) - comparison.sides.left_out if not is_inert(path))
    return filter(comparison.sides.differ_at, paths)
