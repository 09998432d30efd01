"""How well a score foretold which functions would need a fix."""

from collections.abc import Sequence

import numpy as np

from codedossier.history.forward_walk import LaterCommit
from codedossier.ranking.risk import source_functions
from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import Mask


class Outcomes:
    """The source functions of a past index, and which of them each later fix edited."""

    def __init__(self, view: View, later: Sequence[LaterCommit]) -> None:
        self.rows: Rows = np.flatnonzero(source_functions(view))
        self.lines = view.column("symbol", "lines", self.rows)
        positions = {key: position for position, key in enumerate(view.symbol_table.keys[self.rows].tolist())}
        fixes = (commit.symbols for commit in later if commit.is_fix and not commit.discounted)
        edits = ([positions[key] for key in keys if key in positions] for keys in fixes)
        self.fixes = [edited for edited in edits if edited]
        self.is_fixed: Mask = np.zeros(len(self.rows), bool)
        for edited in self.fixes:
            self.is_fixed[edited] = True

    def auc(self, scores: Numbers) -> float | None:
        """The chance that a function which was fixed scores above one which was not. A tie counts half."""
        fixed, others = scores[self.is_fixed], np.sort(scores[~self.is_fixed])
        if not len(fixed) or not len(others):
            return None
        beaten = np.searchsorted(others, fixed, "left") + np.searchsorted(others, fixed, "right")
        return float(beaten.mean() / 2 / len(others))

    def share_in_top_tenth(self, scores: Numbers) -> float | None:
        """The share of fixes that edited one of the highest-scoring functions, taken up to a tenth of all lines."""
        if not self.fixes:
            return None
        order = np.argsort(-scores, kind="stable")
        lines_before = np.cumsum(self.lines[order]) - self.lines[order]
        is_top = np.zeros(len(order), bool)
        is_top[order[lines_before < self.lines.sum() / 10]] = True
        return sum(bool(is_top[edited].any()) for edited in self.fixes) / len(self.fixes)
