"""Risk levels, their reasons, and the map."""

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
        "troubled": ("high", "Bigger than most: 70 lines."),
        "long": ("low", "Bigger than most: 110 lines."),
        "calm": ("low", "Nothing stands out."),
    }


def test_reasons_and_remedies(shop):
    troubled = shop.ask("risk_overlay", path="core/a.py")["symbols"][0]
    assert troubled["reasons"][1].startswith("Changes often: 7 commits, most recently ")
    assert troubled["reasons"][2:] == [
        "Keeps needing fixes: 6 of 7 commits.",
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
