"""Risk levels, their reasons, and the map."""

from datetime import UTC, datetime, timedelta

import pytest


def function(name, lines, value=0):
    body = "".join(f"    {name}_{line} = look_up_{name}({line})\n" for line in range(lines - 2))
    return f"def {name}():\n{body}    return {value}\n\n\n"


def core(value):
    """Only `troubled` has several things wrong with it."""
    return function("troubled", 70, value) + function("long", 110) + function("calm", 3)


@pytest.fixture(scope="module")
def shop(shared_project):
    filler = "".join(function(f"small{number}", 3) for number in range(80))
    shared_project.commit("Start", {"core/a.py": core(0), "edge/b.py": function("awkward", 30)})
    shared_project.commit("Fill", {"lib/c.py": filler}, author="Bob")
    for value in range(1, 7):
        shared_project.commit("Fix the total", {"core/a.py": core(value)}, author="Bob")
    for value in range(1, 4):
        shared_project.commit("Tune", {"edge/b.py": function("awkward", 30, value)})
    return shared_project


def test_one_signal_alone_is_no_verdict(shop):
    symbols = shop.ask("risk_overlay", path="core/a.py")["symbols"]
    assert {each["name"]: (each["level"], each["reasons"][0]) for each in symbols} == {
        "troubled": ("high", "Longer than most: 70 lines."),
        "long": ("low", "Longer than most: 110 lines."),
        "calm": ("low", "No signal raises a concern."),
    }


def test_what_is_long_and_much_called_but_never_changes_is_not_high(project):
    callers = "".join(f"def caller{number}():\n    return steady()\n\n\n" for number in range(80))
    project.commit("Start", {"a.py": function("steady", 110) + callers})
    steady = project.ask("risk_overlay", path="a.py")["symbols"][0]
    assert (steady["name"], steady["level"], len(steady["reasons"])) == ("steady", "medium", 2)


def test_reasons_and_remedies(shop):
    troubled = shop.ask("risk_overlay", path="core/a.py")["symbols"][0]
    assert troubled["reasons"][1].startswith("Used to change more than most: 7 commits, the last ")
    assert troubled["reasons"][2:] == [
        "Needed more fixes than most: 6 of 7 commits.",
        "One person knows it: Ada wrote 99% of it.",
    ]
    assert troubled["remedies"] == [
        "Add a test: none reaches it through a resolved call.",
        "Split it into smaller functions.",
        "Have somebody other than Ada review or make the next change.",
    ]


def test_a_busy_corner_hides_nothing_on_the_map(shop):
    found = shop.ask("risk_map", limit=1)
    assert found["levels"] == {"high": 2, "medium": 0, "low": 82, "unknown": 0}
    lists = ("hotspots", "elsewhere", "structuralDebt")
    assert [[each["name"] for each in found[name]] for name in lists] == [["troubled"], ["awkward"], ["long"]]
    assert [(silo["path"], silo["owner"]) for silo in found["knowledgeSilos"]] == [("lib/c.py", "Bob")]


def test_a_reason_names_the_signal_whose_label_raised_it_in_the_tense_that_fits(project):
    def tangled(value):
        return f"def tangled(a):\n    return {' or '.join(f'a == {value + step}' for step in range(20))}\n"

    project.clock = datetime.now(UTC) - timedelta(days=30)
    project.commit("Start", {"b.py": "".join(function(f"plain{number}", 9) for number in range(80))})
    for value in range(20):
        project.commit("Fix it" if value % 6 == 5 else "Extend it", {"a.py": tangled(value)})
    (found,) = project.ask("risk_overlay", path="a.py")["symbols"]
    assert (found["signals"]["lines"]["label"], found["signals"]["bugFixRate"]["label"]) == ("small", "healthy")
    assert found["reasons"] == [
        "More branches than most: complexity 20.",
        "Changes more than most: 20 commits, the last 9 days ago.",
        "Needed more fixes than most: 3 of 20 commits.",
    ]
