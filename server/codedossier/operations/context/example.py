"""Code to follow: like the code of a task, near to it, and proven."""

from collections.abc import Collection

import numpy as np
from rapidfuzz.distance import Prefix

from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.measures import symbols_at
from codedossier.operations.find.similar import likeness_by_text
from codedossier.ranking.filters import select
from codedossier.ranking.presets import expand, find_preset
from codedossier.ranking.view import View
from codedossier.store.symbols import StoredSymbol

_CANDIDATES = 15
_LEAST_LIKENESS = 0.2
# Of the preset's score, from 0 to 1.
_LEAST_PROVEN = 0.35
_LEAST_LINES = 4
# Each step from folder to folder leaves this much of an example's worth.
_PER_FOLDER = 0.7


def _folders_apart(one: str, other: str) -> int:
    own, others = one.split("/")[:-1], other.split("/")[:-1]
    return len(own) + len(others) - 2 * Prefix.similarity(own, others)


def proven_like(context: Context, view: View, symbol: StoredSymbol, said: Collection[int]) -> StoredSymbol | None:
    preset, table = find_preset(context.index.settings, "proven"), view.symbol_table
    allowed = select(view, list(expand(context.index.settings, preset.filter)), int) & ~table.with_keys(said)
    rows, likeness = likeness_by_text(
        context, view, symbol, allowed & (table.rows["lines"] >= _LEAST_LINES), _CANDIDATES
    )
    proven = np.sum(list(view.weigh(preset.weights, rows).values()), axis=0)
    worth = {
        other: alike * trusted * _PER_FOLDER ** _folders_apart(symbol.path, other.path)
        for other, alike, trusted in zip(symbols_at(context, rows), likeness, proven, strict=True)
        if alike >= _LEAST_LIKENESS and trusted >= _LEAST_PROVEN and other.language == symbol.language
    }
    return max(worth, key=worth.__getitem__, default=None)
