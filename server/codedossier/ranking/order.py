"""From relevance to the order of a page: roles, a preset's signals, and room for other files."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from codedossier.model import KINDS, ROLES, Kind, Role
from codedossier.ranking.relevance import Scored
from codedossier.ranking.view import Rows, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.arrays import distinct

# The share of its relevance that a hit loses for not being a function in source.
_ROLE_DISCOUNTS: Mapping[Role, float] = {
    "source": 0,
    "configuration": 0.25,
    "documentation": 0.2,
    "test": 0.33,
    "migration": 0.35,
    "generated": 0.5,
    "vendored": 0.4,
}
_KIND_DISCOUNTS: Mapping[Kind, float] = {"class": 0.15, "field": 0.15, "block": 0.15}
_HITS_PER_FILE_AT_FULL_SCORE = 4
_CROWDING_DISCOUNT = 0.08


def role_discounts(view: View, chosen: Rows) -> Numbers:
    rows = view.symbol_table.rows[chosen]
    by_role = np.array([_ROLE_DISCOUNTS[role] for role in ROLES], np.float32)[view.symbol_table.roles[chosen]]
    by_role[rows["is_test"]] = by_role[rows["is_test"]].clip(min=_ROLE_DISCOUNTS["test"])
    by_kind = np.array([_KIND_DISCOUNTS.get(kind, 0) for kind in KINDS], np.float32)[rows["kind"]]
    discounts: Numbers = 1 - (1 - by_role) * (1 - by_kind)
    return discounts


def discount_roles(view: View, scored: Scored) -> None:
    scored.parts["role"] = scored.parts.get("role", 0) - scored.total * role_discounts(view, scored.rows)


def apply_weights(view: View, scored: Scored, weights: Mapping[str, float], strength: float) -> None:
    """The signals raise a hit by a share of its own relevance, so they cannot lift an irrelevant one."""
    room = scored.total * np.float32(strength)
    scored.parts |= {name: room * part for name, part in view.weigh(weights, scored.rows).items()}


def discount_crowding(view: View, scored: Scored) -> None:
    """Each further hit from one file loses a little more, so that it cannot fill the page."""
    total, files, seen = scored.total, view.symbol_table.file_ids[scored.rows].tolist(), Counter[int]()
    discounts = np.zeros(len(total), np.float32)
    for position in np.argsort(-total, kind="stable").tolist():
        seen[files[position]] += 1
        too_many = max(seen[files[position]] - _HITS_PER_FILE_AT_FULL_SCORE, 0)
        discounts[position] = 1 - (1 - _CROWDING_DISCOUNT) ** too_many
    scored.parts["crowding"] = -total * discounts


def count_hits(view: View, scored: Scored) -> int:
    count = len(distinct(view.symbol_table.file_ids[scored.rows]) if view.level == "file" else scored.rows)
    return min(count, scored.most_hits or count)


def best_first(view: View, scored: Scored, limit: int | None = None) -> Rows:
    """Positions in `scored`, one for each file at the level of files. Ties go by path, then by line."""
    total, positions = scored.total, np.arange(len(scored.rows))
    if limit and limit < len(total) and view.level == "symbol":
        positions = positions[total >= np.partition(total, -limit)[-limit]]
    order = positions[np.lexsort((view.symbol_table.places(scored.rows[positions]), -total[positions]))]
    if view.level == "file":
        order = order[np.sort(np.unique(view.symbol_table.file_ids[scored.rows[order]], return_index=True)[1])]
    return order[: scored.most_hits][:limit]
