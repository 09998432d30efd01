"""Where the risk lies in a folder or in the whole workspace."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from codedossier.operations.answers.assessment import LEVEL_STYLES, AssessedSymbol, assess_symbols
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import in_scope, scope_prefix
from codedossier.operations.answers.measures import signal_spans, symbols_at, view_of
from codedossier.operations.answers.parts import Scope
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.ranking.risk import RiskLevel, risk_levels, scores, source_functions
from codedossier.ranking.view import Rows, View
from codedossier.signals.coverage.reports import coverage_notes
from codedossier.store.history.reading import caveats
from codedossier.wording import counted

_HOTSPOTS_PER_FILE = 3
_DEBT_WEIGHTS = {"lines": 1.0, "complexity": 1.0, "nesting": 0.4, "fanOut": 0.5}
_SILO_SHARE = 90
# A shorter file is soon learnt by somebody else.
_LEAST_SILO_LINES = 100


class MapParameters(Parameters):
    scope: Scope = None
    limit: int = Field(10, ge=1, le=10_000, description="How many entries each list may have.")


class Silo(Part):
    path: str
    owner: str
    # Of the file's lines, from 0 to 100.
    owner_share: float
    lines: int
    fan_in: int | None


class RiskMap(Answer):
    scope: str
    # The number of source functions at each level.
    levels: dict[RiskLevel, int]
    hotspots: list[AssessedSymbol]
    # The worst function of each folder that the hotspots leave out.
    elsewhere: list[AssessedSymbol]
    # Far too big or tangled, however quiet.
    structural_debt: list[AssessedSymbol]
    knowledge_silos: list[Silo]

    def is_empty(self) -> bool:
        return not any(self.levels.values())


def _render_functions(title: str, functions: list[AssessedSymbol]) -> Text:
    if functions:
        yield row()
        yield heading(title)
    for found in functions:
        yield row(Span(f"{found.level:<8}", LEVEL_STYLES[found.level]), *found.title())
        yield row(" " * 8, faint(" ".join(found.reasons)))


def _render(found: RiskMap) -> Text:
    tally = ", ".join(f"{number:,} {level}" for level, number in found.levels.items() if number)
    yield row(
        Span(found.scope or "The workspace", "place"),
        f"  {counted(sum(found.levels.values()), 'function')}",
        faint(f"  {tally}"),
    )
    yield from _render_functions("Hotspots", found.hotspots)
    yield from _render_functions("Trouble in other folders", found.elsewhere)
    if found.structural_debt:
        yield row()
        yield heading("Structural debt")
    for function in found.structural_debt:
        sizes = {name: function.signals[name] for name in ("lines", "complexity")}
        yield row("  ", *function.title(), "  ", *signal_spans(sizes))
    if found.knowledge_silos:
        yield row()
        yield heading("Knowledge silos")
    for silo in found.knowledge_silos:
        share = f"  {silo.owner} wrote {silo.owner_share:.0f}% of {counted(silo.lines, 'line')}"
        yield row("  ", Span(silo.path, "place"), share)


def functions_in_scope(view: View, prefix: str) -> Rows:
    in_folder = view.symbol_table.in_files(
        file.id for file in view.symbol_table.files.values() if in_scope(file.path, prefix)
    )
    return np.flatnonzero(source_functions(view) & in_folder)


def _spread(view: View, high: Sequence[int], medium: Sequence[int], limit: int) -> tuple[list[int], list[int]]:
    """The worst rows; and then the worst of each folder that those do not cover.

    Where not all of a level fit, a few from any one file go first. No medium one takes the place of a high one.
    """
    ranks: dict[int, tuple[bool, bool]] = {}
    by_folder: defaultdict[str, list[int]] = defaultdict(list)
    taken: Counter[int] = Counter()
    for number, position in enumerate([*high, *medium]):
        file = int(view.symbol_table.file_ids[position])
        by_folder[posixpath.dirname(view.symbol_table.files[file].path)].append(position)
        taken[file] += 1
        ranks[position] = number >= len(high), taken[file] > _HOTSPOTS_PER_FILE
    chosen = set(sorted(ranks, key=ranks.__getitem__)[:limit])
    hotspots = [position for position in ranks if position in chosen]
    return hotspots, [rows[0] for rows in by_folder.values() if rows[0] not in hotspots][:limit]


def _structural_debt(view: View, rows: Rows, limit: int) -> list[int]:
    is_long = view.has_label("lines", ["decomposition-candidate"], rows)
    rows = rows[is_long | view.has_label("complexity", ["extreme"], rows)]
    worst: list[int] = rows[np.argsort(-sum(view.weigh(_DEBT_WEIGHTS, rows).values()), kind="stable")[:limit]].tolist()
    return worst


def _silos(view: View, rows: Rows, limit: int) -> list[Silo]:
    rows = rows[np.unique(view.symbol_table.file_ids[rows], return_index=True)[1]]
    owner, share, lines, fan_in = (
        view.column("file", name, rows) for name in ("owner", "ownerShare", "lines", "fanIn")
    )
    names = view.signal_table.scale(view.db, "file", "owner").names
    silos = [
        Silo(
            path=view.symbol_table.files[int(view.symbol_table.file_ids[rows[at]])].path,
            owner=names[int(owner[at])],
            owner_share=round(float(share[at]), 1),
            lines=int(lines[at]),
            fan_in=None if np.isnan(fan_in[at]) else int(fan_in[at]),
        )
        for at in np.flatnonzero((share >= _SILO_SHARE) & (lines >= _LEAST_SILO_LINES))
    ]
    # The more there is to learn, and the more that depends on it, the more its owner would be missed.
    return sorted(silos, key=lambda silo: (-silo.lines * np.log2(2 + (silo.fan_in or 0)), silo.path))[:limit]


@operation(needs=["graph", "history", "signals"], render=_render)
def risk_map(context: Context, asked: MapParameters) -> RiskMap:
    """Rank the riskiest functions of a folder or the workspace, with structural debt and knowledge silos apart.

    Use it to decide where to look or what to clean up. For every function of one file, use risk_overlay.
    """
    view, prefix = view_of(context), scope_prefix(context, asked.scope)
    rows = functions_in_scope(view, prefix)
    rows = rows[np.argsort(-scores(view, rows), kind="stable")]
    levels = risk_levels(view, rows)
    high, medium = (rows[levels == level].tolist() for level in ("high", "medium"))
    hotspots, elsewhere = _spread(view, high, medium, asked.limit)
    unlisted = len(set(high) - {*hotspots, *elsewhere})

    def described(chosen: list[int]) -> list[AssessedSymbol]:
        return assess_symbols(context, symbols_at(context, np.array(chosen, np.intp)))

    is_unversioned = any(
        file.repository is None for file in view.symbol_table.files.values() if in_scope(file.path, prefix)
    )
    return RiskMap(
        scope=prefix,
        levels={level: int((levels == level).sum()) for level in LEVEL_STYLES},
        hotspots=described(hotspots),
        elsewhere=described(elsewhere),
        structural_debt=described(_structural_debt(view, rows, asked.limit)),
        knowledge_silos=_silos(view, rows, asked.limit),
        notes=[
            *([f"Not listed: {unlisted:,} more of high risk. Raise `limit` for them."] if unlisted else []),
            *caveats(context.db).values(),
            *(["Files outside git have no history."] if is_unversioned else []),
            *coverage_notes(context.db),
        ],
    )
