"""A wrong clock disturbs neither the order of commits nor their ages."""

import pytest

from codedossier.history.commits.clocks import Dated, repair_dates
from codedossier.store.history.reading import head_times

DAY = 86_400
START = 1_700_000_000
FUTURE, PAST = START + 30_000 * DAY, START - 8000 * DAY


@pytest.mark.parametrize("wrong", [FUTURE, 0, 3600, PAST, START + 400 * DAY])
@pytest.mark.parametrize("whose", ["author", "committer", "both"])
@pytest.mark.parametrize("places", [(2,), (3, 4), (0,), (7,)])
def test_dates_stay_near_the_truth_and_in_order(wrong, whose, places):
    truth = [START + 3 * DAY * number for number in range(8)]
    commits = {}
    for number, time in enumerate(truth):
        authored = wrong if number in places and whose != "committer" else time
        committed = wrong if number in places and whose != "author" else time
        commits[number + 1] = Dated([number] if number else [], authored, committed)
    dates = list(repair_dates(commits).values())
    assert [each.order_time for each in dates] == sorted(each.order_time for each in dates)
    # Nothing contradicts an early first commit, or a late last one that is not in the future.
    if (wrong, places) not in [(PAST, (0,)), (START + 400 * DAY, (7,))]:
        for each, time in zip(dates, truth, strict=True):
            assert abs(each.author_time - time) <= 6 * DAY
            assert abs(each.commit_time - time) <= 6 * DAY


def test_a_rebased_commit_keeps_its_date_and_stands_above_its_parent():
    dates = repair_dates({1: Dated([], START, START), 2: Dated([1], START - 30 * DAY, START + DAY)})
    assert dates[2] == (START - 30 * DAY, START + DAY, START)


def test_later_commits_put_a_date_right_as_a_fresh_index_would(repo, trace):
    def times(index):
        commits = [change.commit for change in index.history("a.py::rate").changes]
        with index.database.read() as db:
            return [(commit.subject, commit.time) for commit in commits], head_times(db)

    start = repo.clock
    for number, year in enumerate([2024, 2025, 2024, 2024, 2099]):
        repo.clock = start.replace(year=year, month=number + 1)
        repo.commit(str(number), {"a.py": f"def rate():\n    return {number}\n"})
        repo.update()
    commits, head_time = times(repo)
    assert [subject for subject, _ in commits] == ["4", "3", "2", "1", "0"]
    assert max(time for _, time in commits) == head_time[""] < start.replace(month=5).timestamp()
    assert times(repo) == times(trace(repo.root))
