"""What history says: the code that changed in commits with a like message, or with the tests that match."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from codedossier.ranking.lexical import Lexicon, Terms
from codedossier.ranking.view import Points, View, strongest
from codedossier.store.history.reading import history_tables
from codedossier.store.search import focused_commits, source_changed_by

_COMMITS = 30
# A wider commit says little about any one of its files.
_MOST_MODIFIED, _MOST_FILES = 10, 100


class Changed(NamedTuple):
    symbols: Points
    # By file id.
    files: Points


def _like_messages(messages: Lexicon, terms: Terms) -> Points:
    hits = messages.index.search(messages.words(terms), 2 * _COMMITS)
    return {commit: (score / hits[0][1]) ** 3 for commit, score in hits}


def _commits_of(view: View, tests: Points) -> Points:
    commits: Points = defaultdict(float)
    for _, table in history_tables(view.db, set(view.symbol_table.file_ids[view.rows_of(tests)].tolist())):
        for position, key in enumerate(table.symbols):
            if key in tests:
                own = table.changes["commit"][table.changes["history"] == position].tolist()
                for commit in own:
                    commits[commit] += tests[key] / math.sqrt(len(own))
    return commits


def _shared_out(commits: Points, changes: list[tuple[int, int, int | None]]) -> Changed:
    """A commit's points are shared among the symbols that it changed, and among the files."""
    changes = [change for change in changes if change[0] in commits]
    counts = Counter((commit, key is None) for commit, _, key in changes)
    changed = Changed(defaultdict(float), defaultdict(float))
    for commit, file, key in changes:
        share = commits[commit] / math.sqrt(counts[commit, key is None])
        if key is None:
            changed.files[file] += share
        else:
            changed.symbols[key] += share
    return changed


def precedents(view: View, messages: Lexicon, terms: Terms, tests: Points) -> list[Changed]:
    """What changed in the commits whose messages have the terms, and in those that changed the tests."""

    def best(commits: Points) -> Points:
        focused = focused_commits(view.db, commits, _MOST_MODIFIED, _MOST_FILES)
        return strongest({commit: commits[commit] for commit in focused}, _COMMITS)

    groups = [best(_like_messages(messages, terms)), best(_commits_of(view, tests))]
    changes = source_changed_by(view.db, {commit for commits in groups for commit in commits})
    return [_shared_out(commits, changes) for commits in groups]
