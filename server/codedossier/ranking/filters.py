"""Which rows of the symbol table a filter lets through."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from itertools import compress

import numpy as np
from pathspec import GitIgnoreSpec

from codedossier.graph.walk import all_reached, neighbours
from codedossier.model import DossierError, NotFound, UsageError
from codedossier.ranking.presets import check_labels, expand
from codedossier.ranking.view import Rows, View
from codedossier.settings import Filter, Inclusion, Settings
from codedossier.signals import find_numeric_signal
from codedossier.signals.labels import as_shown
from codedossier.signals.signal import age_of
from codedossier.store.arrays import Mask
from codedossier.store.graph import CALLING, USING
from codedossier.store.history.commit_search import commits_by, commits_for_ticket
from codedossier.store.history.reading import changed_by, commits_with_prefix
from codedossier.wording import unknown_name

MAX_WILDCARDS = 10

# Gives the key of the symbol that a user's words refer to.
FindKey = Callable[[str], int]


def with_defaults(settings: Settings, asked: Filter, defaults: Filter) -> list[Filter]:
    """All that was asked, and the preset's filter except where that would undo it.

    A preset that leaves tests out must still show them to somebody who asks for tests.
    """
    own = list(expand(settings, asked))
    wanted_roles = [role for part in own for role in part.roles]
    wanted_kinds = [kind for part in own for kind in part.kinds]
    wants_tests = "test" in (*wanted_roles, *wanted_kinds) or any(part.tests in ("include", "only") for part in own)
    wants_prose = "section" in wanted_kinds or any(part.documentation in ("include", "only") for part in own)

    def yielding(part: Filter) -> Filter:
        roles, kinds = list(part.roles), list(part.kinds)
        if wants_tests:
            roles, kinds = roles and [*roles, "test"], kinds and [*kinds, "test"]
        if wants_prose:
            roles, kinds = roles and [*roles, "documentation"], kinds and [*kinds, "section", "block"]
        return part.model_copy(
            update={
                "roles": () if wanted_roles else tuple(roles),
                "kinds": () if wanted_kinds else tuple(kinds),
                "tests": None if wants_tests else part.tests,
                "documentation": None if any(other.documentation for other in own) else part.documentation,
            }
        )

    return own + [yielding(part) for part in expand(settings, defaults)]


def select(view: View, filters: Sequence[Filter], find_key: FindKey) -> Mask:
    mask = np.ones(len(view.symbol_table.rows), bool)
    for conditions in filters:
        for passing in (
            *_by_file(view, conditions),
            *_by_symbol(view, conditions),
            *_by_commits(view, conditions),
            *_by_graph(view, conditions, find_key),
        ):
            mask &= passing
        rows = np.flatnonzero(mask)
        for passing in _by_signals(view, conditions, rows):
            mask[rows] &= passing
    return mask


def _inclusion(choice: Inclusion | None, members: Callable[[], Mask]) -> Iterator[Mask]:
    if choice in ("only", "exclude"):
        yield members() if choice == "only" else ~members()


def _matching(globs: Iterable[str], paths: Sequence[str]) -> Mask:
    """A PathSpec would give the same, and take ten times as long for each path."""
    matches = np.zeros(len(paths), bool)
    for glob in globs:
        # Each wildcard multiplies the ways in which a match can fail.
        if glob.count("*") > MAX_WILDCARDS:
            raise UsageError(f"paths: a glob may have at most {MAX_WILDCARDS} asterisks")
        try:
            patterns = GitIgnoreSpec.from_lines([glob.removeprefix("./")]).patterns
        except (ValueError, re.error) as error:
            raise UsageError(f"paths: {error}") from None
        for pattern in patterns:
            if pattern.regex and pattern.include:
                matches |= np.fromiter(map(bool, map(pattern.regex.search, paths)), bool)
    return matches


def _by_file(view: View, conditions: Filter) -> Iterator[Mask]:
    symbol_table = view.symbol_table
    if conditions.paths:
        paths, wanted = (
            [file.path for file in symbol_table.files.values()],
            [g for g in conditions.paths if g[:1] != "!"],
        )
        passes = ~_matching((glob[1:] for glob in conditions.paths if glob[:1] == "!"), paths)
        yield symbol_table.in_files(
            compress(symbol_table.files, passes & _matching(wanted, paths) if any(wanted) else passes)
        )
    if languages := {language.lower() for language in conditions.languages}:
        known = {file.language for file in symbol_table.files.values()}
        if known and not languages & known:
            raise UsageError(unknown_name("language in this workspace", min(languages), known))
        yield symbol_table.in_files(file.id for file in symbol_table.files.values() if file.language in languages)
    if conditions.roles:
        yield symbol_table.with_roles(conditions.roles)
    yield from _inclusion(conditions.documentation, lambda: symbol_table.with_roles(["documentation"]))


def _by_symbol(view: View, conditions: Filter) -> Iterator[Mask]:
    if conditions.kinds:
        yield view.symbol_table.with_kinds(conditions.kinds)
    yield from _inclusion(conditions.tests, lambda: view.symbol_table.is_test)


def changed_rows(view: View, commit_ids: Iterable[int]) -> Mask:
    changes = changed_by(view.db, commit_ids)
    if view.level == "file":
        return view.symbol_table.in_files(file for _, file, key in changes if key is None)
    return view.symbol_table.with_keys(key for _, _, key in changes if key is not None)


def _by_commits(view: View, conditions: Filter) -> Iterator[Mask]:
    if conditions.author:
        yield changed_rows(view, commits_by(view.db, conditions.author))
    if conditions.task_id:
        yield changed_rows(view, commits_for_ticket(view.db, conditions.task_id))
    if conditions.commit:
        commits = commits_with_prefix(view.db, conditions.commit.lower())
        if len({commit.sha for commit in commits}) != 1:
            how_many = "several commits in the history start" if commits else "no commit in the history starts"
            raise (DossierError if commits else NotFound)(f"commit: {how_many} with {conditions.commit}")
        yield changed_rows(view, [commit.id for commit in commits])


def _by_graph(view: View, conditions: Filter, find_key: FindKey) -> Iterator[Mask]:
    db, symbol_table = view.db, view.symbol_table
    if conditions.calls:
        yield symbol_table.with_keys(neighbours(db, {find_key(conditions.calls)}, "callers", USING))
    if conditions.called_by:
        yield symbol_table.with_keys(neighbours(db, {find_key(conditions.called_by)}, "callees", CALLING))
    if conditions.reachable_from:
        start = {find_key(conditions.reachable_from)}
        yield symbol_table.with_keys(all_reached(start, lambda near: neighbours(db, near, "callees", CALLING)))


def _age_at_start_of(day: date) -> np.float32:
    return np.float32(age_of(datetime.combine(day, time(), UTC).timestamp()))


def _by_signals(view: View, conditions: Filter, rows: Rows) -> Iterator[Mask]:
    """An unknown value meets no condition."""
    for bounds, compare in ((conditions.min, np.greater_equal), (conditions.max, np.less_equal)):
        for name, bound in bounds.items():
            signal, level = find_numeric_signal(name, view.level)
            shown = as_shown(signal, view.column(level, signal.name, rows))
            yield compare(np.floor(shown) if signal.form == "age" else shown, np.float32(np.clip(bound, -1e38, 1e38)))
    for name, wanted in conditions.labels.items():
        check_labels(name, wanted, view.level)
        yield view.has_label(name, wanted, rows)
    if conditions.modified_after:
        yield view.column(view.level, "ageDays", rows) <= _age_at_start_of(conditions.modified_after)
    if conditions.modified_before:
        yield view.column(view.level, "ageDays", rows) > _age_at_start_of(conditions.modified_before)
    if conditions.owner:
        names = view.signal_table.scale(view.db, view.level, "owner").names
        fitting = [number for number, name in enumerate(names) if conditions.owner.casefold() in name.casefold()]
        yield np.isin(view.column(view.level, "owner", rows), fitting)
