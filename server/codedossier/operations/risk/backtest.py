"""Whether the risk score would have pointed at the functions that later needed fixing."""

from datetime import UTC, datetime

import numpy as np
from pydantic import Field

from codedossier.history.commits.period import Moment, choose_period
from codedossier.history.forward_walk import LaterCommit, follow_forwards
from codedossier.history.repository import Repository
from codedossier.indexing.snapshot import IndexSnapshot
from codedossier.model import DossierError
from codedossier.operations.answers.assessment import LEVEL_STYLES
from codedossier.operations.answers.blind_spots import no_repository
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.parts import GitRevision
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.ranking.backtest_metrics import Outcomes
from codedossier.ranking.risk import RiskLevel, assess, scores
from codedossier.ranking.view import View
from codedossier.store.files import repository_heads
from codedossier.store.history.reading import caveats
from codedossier.wording import counted

# With fewer functions fixed, the standard error of an AUC is above 0.05.
_ENOUGH_FIXED = 30
_RANKING_NAMES = {"risk": "risk score", "length": "length alone", "churn": "churn alone"}


class BacktestParameters(Parameters):
    commit: GitRevision | None = Field(
        None, description="The past commit. Default: two years back, or halfway through a younger history."
    )
    until: GitRevision = Field("HEAD", description="The last commit whose fixes count.")


class Point(Part):
    sha: str
    date: str

    @classmethod
    def of(cls, moment: Moment) -> "Point":
        return cls(sha=moment.sha, date=datetime.fromtimestamp(moment.time, UTC).isoformat())


class Ranking(Part):
    # From 0 to 1. None where no function was fixed.
    auc: float | None
    fixes_in_top_tenth: float | None


class LevelOutcome(Part):
    functions: int
    fixed: int


class Backtest(Answer):
    commit: Point
    until: Point
    functions: int
    later_commits: int
    # The later fixes that edited any of those functions, and how many functions they edited.
    fixes: int
    fixed_functions: int
    rankings: dict[str, Ranking]
    levels: dict[RiskLevel, LevelOutcome]


def _render(found: Backtest) -> Text:
    start, end = (f"{point.sha[:10]} ({point.date[:10]})" for point in (found.commit, found.until))
    yield heading(f"{counted(found.functions, 'function')} scored as of {start}")
    yield row(
        f"Of {counted(found.later_commits, 'commit')} from there to {end}, "
        f"{counted(found.fixes, 'fix', 'fixes')} edited {found.fixed_functions:,} of them."
    )
    if found.rankings["risk"].auc is None:
        return
    yield row()
    yield row(faint(f"{'':<14} {'AUC':>5}  fixes in the top tenth of lines"))
    for name, ranking in found.rankings.items():
        yield row(f"{_RANKING_NAMES[name]:<14} {ranking.auc:>5.2f}  {ranking.fixes_in_top_tenth:.0%}")
    yield row(faint("AUC is the chance that a function which was fixed outranked one which was not; 0.50 is a guess."))
    yield row()
    for level, outcome in found.levels.items():
        if outcome.functions:
            share = f"{outcome.fixed / outcome.functions:>4.0%} were fixed"
            yield row(
                Span(f"{level:<8}", LEVEL_STYLES[level]), share, faint(f"  {outcome.fixed:,} of {outcome.functions:,}")
            )


def later_commits(past: IndexSnapshot, until: str) -> list[LaterCommit]:
    """Each commit up to `until`, classified, with the symbols of the past index that it edited."""
    head = repository_heads(past.db)[""]
    assert head
    repository = Repository(past.database_file, past.root, "", head, past.settings.encoding)
    with past.sandbox() as sandbox:
        return sandbox.call_with_parser(follow_forwards, repository, until, past.settings.history.fix_patterns)


@operation(needs=["symbols"], render=_render, is_tool=False)
def backtest(context: Context, asked: BacktestParameters) -> Backtest:
    """Score the functions of a past commit, and see whether the later fixes fell where the risk was high.

    It shows how far to trust the risk overlay on this code. The past commit is indexed afresh, which takes about as
    long as the first index did, without vectors.
    """
    root = context.index.root
    if not (heads := repository_heads(context.db)).get(""):
        cause = "its branch has none" if "" in heads else no_repository(context.db)
        raise DossierError(f"a backtest needs commits of {root}, and {cause}")
    start, end = choose_period(root, asked.commit, asked.until)
    with context.index.at_commit(start.sha, context.cancelled, afresh=True) as past:
        later, view = later_commits(past, end.sha), View(past.db, past.symbol_table, past.signal_table)
        outcomes = Outcomes(view, later)
        churn = np.nan_to_num(view.column("symbol", "recentChurn", outcomes.rows))
        rankings = {"risk": scores(view, outcomes.rows), "length": outcomes.lines, "churn": churn}
        levels = np.array([risk.level for risk in assess(view, outcomes.rows)], str)
        notes = list(caveats(past.db).values())
    fixed = int(outcomes.is_fixed.sum())
    if fixed < _ENOUGH_FIXED:
        notes.append("Too few functions were fixed to tell skill from luck. Try an earlier `commit`.")
    return Backtest(
        commit=Point.of(start),
        until=Point.of(end),
        functions=len(outcomes.rows),
        later_commits=len(later),
        fixes=len(outcomes.fixes),
        fixed_functions=fixed,
        rankings={
            name: Ranking(auc=outcomes.auc(values), fixes_in_top_tenth=outcomes.share_in_top_tenth(values))
            for name, values in rankings.items()
        },
        levels={
            level: LevelOutcome(
                functions=int((levels == level).sum()), fixed=int(outcomes.is_fixed[levels == level].sum())
            )
            for level in LEVEL_STYLES
        },
        notes=notes,
    )
