"""Co-authors are authors, and bots own nothing."""

import pytest

TRAILERS = """

Co-authored-by: bea <old@example.com>
co-authored-by: Ada Again <ada@example.com>
Co-authored-by: dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>
Co-authored-by: Copilot <2+Copilot@users.noreply.github.com>
"""


def rate(number):
    return f"def rate(total):\n    fee = total * {number}\n    return fee + {number}\n"


@pytest.fixture(scope="module")
def shop(shared_project):
    shared_project.commit("Start", {".mailmap": "Bea <bea@example.com> <old@example.com>\n", "b.py": "def b(): ...\n"})
    shared_project.commit(f"Write{TRAILERS}", {"a.py": rate(1)})
    shared_project.commit("Update", {"a.py": rate(2), "c.py": "def made(): ...\n"}, author="pre-commit-ci[bot]")
    return shared_project


def test_the_answer_names_people_alone(shop):
    found = shop.ask("history", symbol="rate")
    assert [commit["coAuthors"] for commit in found["commits"]] == [[], ["Bea"]]
    assert found["owners"] == [{"name": "Ada", "share": 1}]
    assert "(with Bea)" in shop.text("history", symbol="rate")
    assert shop.ask("history", symbol="made")["owners"] == []


def test_filters_and_signals(shop):
    assert shop.found("", author="Bea") == shop.found("", min={"contributorCount": 2}) == ["rate"]
    assert shop.found("", min={"contributorCount": 3}) == shop.found("", owner="pre-commit") == []
    assert "rate" in shop.found("", owner="Ada")


def test_a_co_author_can_review(shop):
    shop.git("config", "user.name", "Ada")
    shop.write({"a.py": rate(3)})
    assert [reviewer["name"] for reviewer in shop.ask("review")["reviewers"]] == ["Bea"]
