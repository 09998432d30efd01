"""From a change to the code whose tests are wanted, and from there to its tests."""

import posixpath
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from codedossier.graph.possible import files_naming, written_name
from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.likely_tests import TestFile, cut_short, subject_of, suite_of
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import printable
from codedossier.operations.review.changes import Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.tests_section import TestsSection, Uncovered
from codedossier.operations.review.untraceable import top_level, untraceable_files
from codedossier.operations.review.versions import FilePair
from codedossier.ranking.testing.likelihood import Subject
from codedossier.ranking.testing.selection import Selection, select_tests
from codedossier.ranking.testing.suite import Suite
from codedossier.signals.coverage.reports import coverage_notes
from codedossier.signals.providers.coverage import share_run
from codedossier.store.coverage import Lines, line_coverage
from codedossier.store.graph import sites_in_file
from codedossier.store.symbols import StoredSymbol

# With more changed symbols than this, those of one file are ranked as one.
_MAX_SUBJECTS = 100


class ChangeTests(NamedTuple):
    selection: Selection
    # Why all tests should be run.
    run_all: list[str]
    untested: list[StoredSymbol]


def _loose_users(suite: Suite, gone: StoredSymbol) -> list[int]:
    """What still names a symbol that is no longer there."""
    files = files_naming(suite.db, [gone])
    return [site.source for file in files for site in suite.loose_sites(file).get(written_name(gone), ())]


def _subject(comparison: Comparison, suite: Suite, change: Change) -> Subject:
    users = _loose_users(suite, change.old.symbol) if change.old and change.kind != "edited" else []
    if not change.new:
        return Subject(change.body.symbol, "\n".join(change.body.code), users)
    subject = subject_of(comparison.context, change.new.symbol)
    return subject._replace(keys=[*subject.keys, *users])


def _merged(subjects: list[Subject]) -> list[Subject]:
    by_file = groupby(sorted(subjects, key=lambda each: each.symbol.path), lambda each: each.symbol.path)
    groups = (list(group) for _, group in by_file)
    return [group[0]._replace(keys=[key for each in group for key in each.keys]) for group in groups]


def _changes_as_a_whole(comparison: Comparison, pair: FilePair, has_changed_symbols: bool) -> bool:
    """Code at the top of a file bears on all of it, unless it is only the imports that a changed function needs."""
    old, new = map(top_level, pair)
    if not pair.new or not pair.new.symbols or list(old.values()) == list(new.values()):
        return False
    written = new.keys() & pair.written_lines
    sites = sites_in_file(comparison.context.db, pair.new.symbols[0].file)
    return not has_changed_symbols or any(site.line in written and site.is_call for site in sites)


def whole_file(symbols: list[StoredSymbol], lines: list[str]) -> Subject:
    name = posixpath.basename(symbols[0].path)
    return Subject(symbols[0]._replace(name=name, kind="block"), "\n".join(lines), [each.key for each in symbols])


def _is_run(function: StoredSymbol, lines: Lines | None) -> bool:
    return bool(lines and share_run(lines, function.line, function.end_line) > 0)


def _run_unseen(suite: Suite, wholes: list[Subject], selection: Selection) -> dict[str, str]:
    """By path, the changed code that runs when its file is loaded, or when a test runner calls for it."""
    loaded = (each.symbol for each in wholes if each in selection.unreached)
    shared = (each.symbol for each in (*wholes, *selection.unreached) if each.symbol.is_test and each.keys)
    reasons = {each.path: "run when it is loaded, and no way from a test to it is known" for each in loaded}
    reasons |= {each.path: "set-up that tests share" for each in shared}
    test_files = set(suite.paths.values())
    return {path: reason for path, reason in reasons.items() if path not in test_files}


def tests_of_change(comparison: Comparison, suite: Suite, is_thorough: bool = False) -> ChangeTests:
    subjects = [_subject(comparison, suite, change) for change in comparison.changes]
    with_changes = {subject.symbol.path for subject in subjects}
    wholes = [
        whole_file(pair.new.symbols, pair.new.lines)
        for path, pair in comparison.files.items()
        if pair.new and pair.new.role != "documentation" and _changes_as_a_whole(comparison, pair, path in with_changes)
    ]
    ranked = [*(_merged(subjects) if len(subjects) > _MAX_SUBJECTS else subjects), *wholes]
    changed = {file for file, path in suite.paths.items() if path in comparison.files}
    stop = comparison.context.stop_if_cancelled
    selection = select_tests(suite, ranked, stop, is_thorough=is_thorough, changed=changed)
    reasons = _run_unseen(suite, wholes, selection) | untraceable_files(comparison)
    unreached = {key for subject in selection.unreached for key in subject.keys}
    functions = [body.symbol for body in comparison.written if body.symbol.kind in CALLABLE_KINDS]
    # A report knows better than the graph whether a function is run.
    coverage = line_coverage(suite.db, {each.file for each in functions})
    untested = [each for each in functions if each.key in unreached and not _is_run(each, coverage.get(each.file))]
    run_all = [f"{printable(path)} changed, which is {what}." for path, what in sorted(reasons.items())]
    return ChangeTests(selection, run_all, untested)


def _uncovered(comparison: Comparison) -> Iterator[Uncovered]:
    coverage = line_coverage(comparison.context.db, {body.symbol.file for body in comparison.written})
    for body in (body for body in comparison.written if body.symbol.file in coverage):
        written = comparison.files[body.version.path].written_lines.keys() & body.numbers
        if missed := [line for line in coverage[body.symbol.file].missed if line in written]:
            yield Uncovered.of(body.symbol, lines=missed)


def add_tests(comparison: Comparison, section: TestsSection, notes: list[str]) -> None:
    found = tests_of_change(comparison, suite_of(comparison.context))
    section.tests = list(map(TestFile.of, found.selection.files))
    section.run_all = found.run_all
    section.untested = list(map(Symbol.of, found.untested))
    section.uncovered = list(_uncovered(comparison))
    notes += [*cut_short(found.selection), *coverage_notes(comparison.context.db)]
