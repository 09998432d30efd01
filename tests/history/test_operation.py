"""The `history` operation, through a whole index."""

import pytest

from codedossier.model import DossierError


def version(number):
    return {
        "cart.py": f"def total():\n    price = base_price()\n    return price * {number}\n\n\ndef quiet(): ...\n",
        "tax.py": f"def rate():\n    return {number}\n",
        "rates.yml": f"rate: {number}\n",
    }


@pytest.fixture(scope="module")
def shop(shared_project):
    shared_project.commit("Add the cart (#1)", version(1))
    shared_project.commit("Fix rounding\n\nCloses SHOP-7.", version(2), author="Bob")
    shared_project.commit("Raise prices", version(3), author="Bob")
    shared_project.commit("Use tabs", {"cart.py": version(3)["cart.py"].replace("    ", "\t")}, author="Cy")
    return shared_project.write({"new.py": "def fresh(): ...\n"})


def test_json(shop):
    answer = shop.ask("history", symbol="total")
    assert answer["commits"][2] == {
        "sha": shop.git("rev-parse", "HEAD~2"),
        "author": "Bob",
        "date": "2024-01-03T00:00:00+00:00",
        "subject": "Fix rounding",
        "coAuthors": [],
        "extractedFrom": None,
        "isFix": True,
        "counted": True,
        "notCountedBecause": None,
        "change": "edited",
        "path": "cart.py",
        "linesAdded": 1,
        "linesDeleted": 1,
        "taskIds": ["SHOP-7"],
    }
    assert answer["owners"] == [{"name": "Ada", "share": 0.6667}, {"name": "Bob", "share": 0.3333}]


def test_text(shop):
    shas = shop.git("log", "--format=%h", "--abbrev=10").split()
    assert shop.text("history", symbol="total", limit=3).splitlines() == [
        "cart.py:1  total",
        "3 commits · 1 fix · 1 more not counted",
        "Owners: Ada 67%, Bob 33%",
        "Tickets: SHOP-7, #1",
        "",
        f"{shas[0]}  2024-01-05  Cy   reformatted │ Use tabs  (not counted: whitespace only)",
        f"{shas[1]}  2024-01-04  Bob  edited      │ Raise prices",
        f"{shas[2]}  2024-01-03  Bob  fix         │ Fix rounding",
        "",
        "Usually changes with",
        "  rates.yml  3 of 3 commits",
        "  tax.py:1  rate  3 of 3 commits",
        "",
        "1 older commit not listed. Raise `limit` to see them.",
    ]


def test_a_file(shop):
    answer = shop.ask("history", symbol="rates.yml")
    assert (answer["symbol"], answer["commitCount"]) == (None, 3)
    assert [each["path"] for each in answer["coChanges"]] == ["cart.py", "tax.py"]


def test_new_code_says_that_it_is_new(shop):
    answer = shop.ask("history", symbol="fresh")
    assert (answer["isKnown"], answer["commits"], answer["notes"]) == (True, [], ["It is not committed yet."])


def test_outside_git_history_is_unknown(project):
    answer = project.write({"a.py": "def a(): ...\n"}).ask("history", symbol="a")
    assert not answer["isKnown"]
    assert answer["notes"] == ["History is missing: it is not in a git repository."]


def test_the_file_that_it_came_from_is_no_companion(project):
    for number in (1, 2, 3):
        project.commit("Edit", version(number))
    total, quiet = version(3)["cart.py"].split("\n\n\n")
    project.commit("Move", {"cart.py": quiet, "total.py": total})
    assert [each["path"] for each in project.ask("history", symbol="total")["coChanges"]] == ["rates.yml", "tax.py"]


def test_a_template_has_a_history_through_a_rename(project):
    page = "<h1>Orders</h1>\n<%= render 'table' %>\n<p>{}</p>\n"
    project.commit("Add the page", {"app/views/orders/list.html.erb": page.format("one")})
    project.commit("Fix the caption", {"app/views/orders/list.html.erb": page.format("two")})
    project.git("mv", "app/views/orders/list.html.erb", "app/views/orders/index.html.erb")
    project.commit("Rename the page")
    answer = project.ask("history", symbol="app/views/orders/index.html.erb:1")
    assert answer["symbol"]["kind"] == "template"
    assert [commit["subject"] for commit in answer["commits"] if commit["counted"]] == [
        "Fix the caption",
        "Add the page",
    ]


def test_a_file_is_found_by_any_spelling_of_its_path(shop):
    for path in ("./cart.py", (shop.root / "cart.py").as_posix()):
        assert shop.ask("history", symbol=path)["path"] == shop.ask("graph", symbol=path)["start"] == "cart.py"
    with pytest.raises(DossierError, match=r"nearest paths:\s+cart.py"):
        shop.ask("history", symbol="src/cart.py")
