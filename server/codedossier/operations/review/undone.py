"""Fixes that a change takes back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice

from codedossier.history.lines.undoing import Deletion, Hunk, Undoing, code_lines, find_undoings
from codedossier.history.repository import Repository
from codedossier.languages import language_of
from codedossier.operations.answers.sites import MAX_SITE_TEXT
from codedossier.operations.review.changes import Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Finding, Location
from codedossier.operations.review.versions import FilePair
from codedossier.store.files import repository_heads

# The lines of each may have to be followed through its whole history.
MAX_FILES = 30

# It comes and goes with the code that needs it, and fixes nothing itself.
_IMPORT = re.compile(r"(?:import|from|require|use|using [\w.]+;|#include)(?: |$)")


def deletions_by_path(files: Mapping[str, FilePair], changes: Iterable[Change]) -> dict[str, list[Deletion]]:
    written = {" ".join(line.split()) for pair in files.values() for line in pair.written_lines.values()}
    removed = defaultdict[str, set[int]](set)
    for symbol in (each.body.symbol for each in changes if each.kind == "removed"):
        removed[symbol.path].update(range(symbol.start_line, symbol.end_line + 1))
    return {path: own for path, pair in files.items() if (own := list(_deletions(pair, written, removed[path])))}


def _undoings(comparison: Comparison, notes: list[str]) -> list[Undoing]:
    index, head = comparison.context.index, repository_heads(comparison.context.db)[""]
    by_path = deletions_by_path(comparison.files, comparison.changes)
    if len(by_path) > MAX_FILES:
        notes.append(f"Undone fixes were looked for in the first {MAX_FILES} files that lose code.")
    if not by_path or not head:
        return []
    blob_ids = {path: comparison.sides.base_ids[path] for path in islice(by_path, MAX_FILES)}
    repository = Repository(index.database_file, index.root, "", head, index.settings.encoding)
    deletions = [each for path in blob_ids for each in by_path[path]]
    return comparison.sandbox.call_with_parser(find_undoings, repository, blob_ids, deletions)


def _deletions(pair: FilePair, written: set[str], removed: set[int]) -> Iterator[Deletion]:
    """A line that is written again elsewhere has moved. With a function, the fault that was fixed in it goes too."""
    old, new = pair
    if not old or not new or old.role != "source" or not language_of(old.path):
        return
    before, after = code_lines(old.path, old.lines), code_lines(new.path, new.lines)
    numbers = [n for n in pair.deleted_lines if n in before and n not in removed and before[n] not in written]
    numbers = [number for number in numbers if not _IMPORT.match(before[number])]
    for _, group in groupby(numbers, lambda number: pair.replacement_of(number).start):
        own = list(group)
        replacement = [after[number] for number in pair.replacement_of(own[0]) if number in after]
        yield Deletion(old.path, own, Hunk([before[number] for number in own], replacement))


def find_undone(comparison: Comparison, notes: list[str]) -> list[Finding]:
    by_fix = defaultdict(list)
    for each in _undoings(comparison, notes):
        if each.degree != "rewrites":
            by_fix[each.fix.sha].append(each)
    return [_finding(comparison, own) for own in by_fix.values()]


def _finding(comparison: Comparison, undone: list[Undoing]) -> Finding:
    fix, places = undone[0].fix, list[Location]()
    for each in undone:
        pair = comparison.files[each.path]
        line = max(1, min(pair.replacement_of(each.numbers[0]).start, len(comparison.lines(each.path))))
        text = f"was: {pair.deleted_lines[each.numbers[0]].strip()}"[:MAX_SITE_TEXT]
        places.append(Location(path=each.path, line=line, text=text))
    is_reversed = any(each.degree == "reverses" for each in undone)
    deed = "puts back what a fix replaced" if is_reversed else "takes out what a fix added"
    return Finding(
        rule="undoesFix",
        severity="warning",
        message=f"This {deed}: {fix.sha[:10]} {fix.subject}",
        path=places[0].path,
        line=places[0].line,
        related=places,
        commit=fix.sha,
    )
