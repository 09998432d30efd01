"""What history says: the code that changed in commits with a like message, and together with the tests that match."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from codedossier.ranking.lexical import Lexicon, Terms
from codedossier.ranking.view import Points, View, strongest
from codedossier.store.history.reading import changed_by, history_tables
from codedossier.store.search import focused_commits

_COMMITS = 30
# A wider commit says little about any one of its files.
_MOST_FILES = 10


class Changed(NamedTuple):
    symbols: Points
    # By file id.
    files: Points


def _changed(view: View, commits: Points) -> Changed:
    """A commit's points are shared among what it changed."""
    focused = focused_commits(view.db, commits, _MOST_FILES)
    chosen = strongest({commit: commits[commit] for commit in focused}, _COMMITS)
    changes = [change for change in changed_by(view.db, chosen) if view.symbol_table.files[change[1]].role != "test"]
    counts = Counter((commit, key is None) for commit, _, key in changes)
    changed = Changed(defaultdict(float), defaultdict(float))
    for commit, file, key in changes:
        share = chosen[commit] / math.sqrt(counts[commit, key is None])
        if key is None:
            changed.files[file] += share
        else:
            changed.symbols[key] += share
    return changed


def by_like_commits(view: View, messages: Lexicon, terms: Terms) -> Changed:
    hits = messages.index.search(messages.words(terms), 2 * _COMMITS)
    return _changed(view, {commit: (score / hits[0][1]) ** 3 for commit, score in hits})


def by_tests(view: View, tests: Points) -> Points:
    commits: Points = defaultdict(float)
    for _, table in history_tables(view.db, set(view.symbol_table.file_ids[view.rows_of(tests)].tolist())):
        for position, key in enumerate(table.symbols):
            if key in tests:
                own = table.changes["commit"][table.changes["history"] == position].tolist()
                for commit in own:
                    commits[commit] += tests[key] / math.sqrt(len(own))
    return _changed(view, commits).symbols
