"""The period of history that a backtest looks at."""

from pathlib import Path
from typing import NamedTuple

from codedossier.git.objects import Objects
from codedossier.history.commits.clocks import Dated, repair_dates
from codedossier.model import DossierError, UsageError

_DEFAULT_SECONDS = 2 * 365 * 86_400


class Moment(NamedTuple):
    sha: str
    time: int


def choose_period(folder: Path, start: str | None, end: str) -> tuple[Moment, Moment]:
    """By default it starts two years before its end, but leaves at least half of the commits before it."""
    objects = Objects(folder)
    last = _resolve(objects, end)
    if start is None:
        line = first_parent_line(objects, last.sha)
        if len(line) < 2:
            raise DossierError(f"{end} has no earlier commit to test from")
        *_, earliest = candidates = line[1 : len(line) // 2 + 1]
        return next((each for each in candidates if each.time <= line[0].time - _DEFAULT_SECONDS), earliest), line[0]
    first = _resolve(objects, start)
    if first == last or not objects.output("merge_base", "--is-ancestor", first.sha, last.sha)[1]:
        raise UsageError(f"{start} does not come before {end}")
    return first, last


def first_parent_line(objects: Objects, sha: str) -> list[Moment]:
    """Newest first."""
    output = objects.output("rev_list", "--first-parent", "--reverse", "--timestamp", sha, "--")[0].decode()
    line = [Moment(each, int(time)) for time, each in map(str.split, output.splitlines())]
    dates = repair_dates({number: Dated([number - 1], each.time, each.time) for number, each in enumerate(line, 1)})
    return [Moment(each.sha, dates[number].commit_time) for number, each in enumerate(line, 1)][::-1]


def _resolve(objects: Objects, revision: str) -> Moment:
    output, is_commit = objects.output("rev_parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}")
    sha = output.decode().strip()
    if not is_commit or not sha.isalnum():
        raise UsageError(f"{revision!r} is not a commit of this repository")
    return Moment(sha, objects.messages([sha])[sha].commit_time)
