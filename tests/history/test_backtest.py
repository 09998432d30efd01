"""Scoring a past commit, and finding what came of its functions."""

from datetime import UTC, datetime, timedelta

import pytest

from codedossier.history.commits.period import choose_period
from codedossier.indexing.past import past_build
from codedossier.indexing.snapshot import take_snapshot
from codedossier.model import UsageError
from codedossier.operations.risk.backtest import later_commits
from codedossier.store.symbols import symbols_by_key


def function(name, lines, value=0):
    body = "".join(f"    {name}_{line} = look_up_{name}({line})\n" for line in range(lines))
    return f"def {name}():\n{body}    return {value}\n\n\n"


@pytest.fixture(scope="module")
def shop(shared_project):
    """`busy` and `doomed` are fixed later, and `long` is not."""
    project, long = shared_project, function("long", 20)
    rest = function("doomed", 2) + function("quiet", 1)
    for value in range(4):
        project.commit("Work", {"a.py": function("busy", 15, value) + long, "b.py": rest})
    project.git("tag", "past")
    project.git("switch", "-qc", "fix/busy")
    project.commit("Round down", {"a.py": function("busy", 15, 7) + long})
    project.git("switch", "-q", "main")
    project.commit("Add an import", {"a.py": "import os\n" + function("busy", 15, 3) + long})
    project.git("merge", "--no-ff", "--no-edit", "fix/busy")
    project.commit("Move it out", {"a.py": "import os\n" + long, "c.py": function("busy", 15, 7)})
    project.commit("Rename the file", {"c.py": None, "d.py": function("busy", 15, 7)})
    project.commit("Fix the sign", {"d.py": function("busy", 15, -7) + function("young", 1)})
    project.commit("Fix the indentation", {"a.py": "import os\n" + long.replace("    ", "\t")})
    project.commit("Fix a crash by dropping the cache", {"b.py": function("quiet", 1)})
    return project


def test_later_commits_edit_past_symbols_wherever_they_have_gone(shop):
    past_sha = shop.git("rev-parse", "past")
    with past_build(shop.root, past_sha) as build, take_snapshot(build) as past:
        db = past.db
        found = {
            commit.subject: (commit.is_fix, [symbol.id for symbol in symbols_by_key(db, commit.symbols).values()])
            for commit in later_commits(past, shop.git("rev-parse", "HEAD"))
        }
    assert found == {
        "Round down": (True, ["a.py::busy"]),
        "Add an import": (False, []),
        "Move it out": (False, []),
        "Rename the file": (False, []),
        "Fix the sign": (True, ["a.py::busy"]),
        "Fix the indentation": (False, []),
        "Fix a crash by dropping the cache": (True, ["b.py::doomed"]),
    }


@pytest.mark.parametrize(("days_apart", "commits_back"), [(1, 4), (300, 3)])
def test_by_default_it_looks_back_two_years_and_at_most_halfway(project, days_apart, commits_back):
    project.clock = datetime(2010, 1, 1, tzinfo=UTC)
    shas = [project.commit("Work", after=timedelta(days=days_apart)) for _ in range(9)]
    start, end = choose_period(project.root, None, "HEAD")
    assert (start.sha, end.sha) == (shas[-1 - commits_back], shas[-1])


def test_backtest(shop):
    assert shop.text("backtest", commit="past").splitlines() == [
        f"4 functions scored as of {shop.git('rev-parse', 'past')[:10]} (2024-01-05)",
        f"Of 7 commits from there to {shop.git('rev-parse', 'HEAD')[:10]} (2024-01-12), 3 fixes edited 2 of them.",
        "",
        "                 AUC  fixes in the top tenth of lines",
        "risk score      0.75  67%",
        "length alone    0.50  0%",
        "churn alone     0.75  67%",
        "AUC is the chance that a function which was fixed outranked one which was not; 0.50 is a guess.",
        "",
        "low      50% were fixed  2 of 4",
        "",
        "Too few functions were fixed to tell skill from luck. Try an earlier `commit`.",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"commit": "nowhere"}, "'nowhere' is not a commit"),
        ({"commit": "--all"}, "'--all' is not a commit"),
        ({"commit": "HEAD"}, "HEAD does not come before HEAD"),
        ({"commit": "HEAD", "until": "past"}, "HEAD does not come before past"),
    ],
)
def test_a_wrong_period(shop, arguments, message):
    with pytest.raises(UsageError, match=message):
        shop.ask("backtest", **arguments)
