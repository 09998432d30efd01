"""`context` gives a task its code and all around it, and `symbol` several definitions, in one call."""

import pytest

from codedossier.model import DossierError
from codedossier.operations.catalog import find_operation
from project import word

TASK = "A refund for a cancelled order is paid twice"
APP = """
    #- shop/web.py
    from flask import Flask

    from shop.orders import cancel_order

    app = Flask(__name__)

    @app.post("/orders/<int:number>/stop")
    def stop(number):
        return cancel_order(number)
    #- shop/orders.py
    from shop.ledger.steps import settle

    def cancel_order(order):
        order.is_cancelled = True
        return settle(order)
    #- shop/ledger/steps.py
    from shop.ledger.refunds import pay_refund

    def settle(thing):
        return pay_refund(thing)
    #- shop/ledger/bonus.py
    def grant_bonus(member):
        amount = member.total - member.fees
        entry = member.ledger.append(amount)
        member.account.credit(amount, entry)
        return entry
    #- shop/club.py
    from shop.ledger.bonus import grant_bonus

    def renew(member):
        return grant_bonus(member)
    #- tests/test_refunds.py
    from shop.ledger.refunds import pay_refund

    def test_it_is_credited():
        assert pay_refund(None)
    #- tests/test_club.py
    from shop.club import renew

    def test_renewal():
        assert renew(None)
    #- pytest.ini
    [pytest]
"""


def refunds(version):
    return f"""def pay_refund(order):
    amount = order.total - order.fees - {version}
    entry = order.ledger.append(amount)
    order.account.credit(amount, entry)
    return entry
"""


@pytest.fixture(scope="module")
def shop(shared_project):
    filler = "".join(f"    {word(n)} = order.{word(n + 1)}()\n" for n in range(300))
    shared_project.write(APP).commit("Open the shop", {"shop/report.py": f"def order_report(order):\n{filler}"})
    subjects = ["Give money back", "Fix a refund that was paid twice\n\nThe bank calls back again.", "Round", "Tidy"]
    for version, subject in enumerate(subjects):
        files = {"shop/ledger/refunds.py": refunds(version), "rates.yml": f"fee: {version}\n"}
        shared_project.commit(subject, files | {"Dockerfile": f"FROM python:3.1{version}\n"})
    return shared_project


def test_one_answer_has_the_code_and_all_around_it(shop):
    brief = shop.ask("context", query=TASK)
    assert {each["name"] for each in brief["code"][:2]} == {"pay_refund", "cancel_order"}
    assert next(each["code"] for each in brief["code"] if each["name"] == "pay_refund") + "\n" == refunds(3)
    paths = [[each["route"], *(step["name"] for step in each["steps"])] for each in brief["paths"]]
    assert paths == [["POST /orders/{number}/stop", "stop", "cancel_order", "settle", "pay_refund"]]
    assert brief["tests"][0]["path"] == "tests/test_refunds.py"
    assert brief["commands"][0]["arguments"][-1] == "tests/test_refunds.py"
    assert (brief["commits"][0]["body"], brief["commits"][0]["changed"]) == (
        "The bank calls back again.",
        ["pay_refund"],
    )
    assert [each["path"] for each in brief["coChanges"]] == ["rates.yml"]


def test_the_example_is_like_the_first_function_and_not_among_the_code(shop):
    brief = shop.ask("context", query="pay_refund")
    assert brief["example"]["name"] == "grant_bonus"
    assert brief["example"]["id"] not in [each["id"] for each in brief["code"]]


@pytest.mark.parametrize("budget", [100, 300, 1000, 2500])
def test_the_text_fills_its_budget_and_keeps_to_it(shop, budget):
    text = shop.text("context", query="the report of an order", budget=budget)
    assert "def order_report" in text and "to line 301" in text
    assert 0.5 * budget < len(text.encode()) / 3.5 <= budget


def test_no_line_of_code_is_shown_twice(shop):
    shop.write({"shop/kettle.py": "class Kettle:\n    size = 2\n\n    def boil_kettle(self):\n        return 100\n"})
    text = shop.text("context", query="boil the kettle")
    assert [text.count(line) for line in ("class Kettle", "def boil_kettle", "return 100")] == [1, 1, 1]


def test_a_task_about_other_code_gets_nothing(shop):
    assert shop.text("context", query="zebra quasar").startswith("Nothing relevant was found.")
    assert shop.ask("context", query="is:production")["code"] == []


def test_the_command_takes_a_task_in_several_words(shop):
    assert shop.run_json("context", *TASK.split())["code"] == shop.ask("context", query=TASK)["code"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"symbol": "settle", "symbols": ["renew", "nowhere", "settle"]},
        {"symbol": ["settle", "renew", "nowhere"]},
        {"symbols": ["nowhere", "settle", "renew"]},
    ],
)
def test_symbol_shows_several_and_names_those_that_it_cannot(shop, arguments):
    found = shop.ask("symbol", **arguments)
    assert [each["symbol"]["name"] for each in (found, *found["others"])] == ["settle", "renew"]
    assert len(found["notes"]) == 1 and "no symbol is named 'nowhere'" in found["notes"][0]
    assert "def renew" in shop.text("symbol", **arguments)


def test_symbol_fails_where_it_can_show_none(shop):
    with pytest.raises(DossierError, match="nowhere"):
        shop.ask("symbol", symbols=["nowhere", "nothing"])


def test_the_parts_of_a_score_show_only_when_asked_for(shop):
    assert "words +" not in shop.text("search", query=TASK)
    assert "words +" in shop.text("search", query=TASK, explain=True, detail="locations")
    assert shop.ask("search", query=TASK)["results"][0]["why"]["words"] > 0


def test_long_folders_are_spelt_once_and_taken_back_as_shown(project):
    main, test = (f"src/{each}/java/org/example/bookshop" for each in ("main", "test"))
    package = "package org.example.bookshop;\n"
    project.write(
        {
            f"{main}/Till.java": f"{package}class Till {{ void ring() {{}} }}\n",
            f"{main}/Sale.java": f"{package}class Sale {{ void close(Till till) {{ till.ring(); }} }}\n",
            f"{main}/Loan.java": f"{package}class Loan {{ void close(Till till) {{ till.ring(); }} }}\n",
            f"{test}/FakeTill.java": f"{package}class FakeTill extends Till {{ void ring() {{ super.ring(); }} }}\n",
        }
    )
    text = project.text("callers", symbol="Till.ring")
    assert text.startswith("… stands for java/org/example/bookshop\n") and text.count("bookshop") == 1
    assert "src/main/…/Sale.java:2" in text
    whole = find_operation("callers").text_within(project.ask("callers", symbol="Till.ring"), 1000, whole_paths=True)
    assert f"{main}/Sale.java:2" in whole
    for written in ("src/main/…/Sale.java:2", "src/main/.../Sale.java:2", "…/Sale.java:2"):
        assert project.ask("symbol", symbol=written)["path"] == f"{main}/Sale.java"

    callees = project.ask("callees", symbol="Sale.close")
    assert [each["qualifiedName"] for each in callees["callees"]] == ["Till.ring"]
    assert callees["notes"] == ["Left out: 1 override in tests."]
