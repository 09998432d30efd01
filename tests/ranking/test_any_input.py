"""Any string gives an answer or a clear refusal, and a size past a limit gets one that names it."""

import random

import pytest

from codedossier.host.workspace import Workspace
from codedossier.model import DossierError, UsageError
from codedossier.operations.find import duplicates
from codedossier.ranking.inline import INLINE_KEYS

FILES = """
    #- shop/cart.py
    class Cart:
        def total(self):
            return tax(1)


    def tax(amount):
        if amount < 0:
            return 0
        return amount
    #- docs/guide.md
    # Guide

    ## Tax
"""
PIECES = [
    *("Cart", "total", "tax", "shop", "cart.py", "shop/cart.py", "Guide", "python", "hubs", "fanIn", "owner", "only"),
    *("::", ":", ".", "..", "#", "/", "\\", " > ", "(", ")", "~2", "*", "**", "?", "[", "]", "[z-a]", "!", "-", ","),
    *('"', "'", "%", "_", "=", " ", "\n", "\0", "\ud800", "é", "İ", "中", "🎉", "²", "٣", "0", "3", "9" * 400, "1e99"),
    *("2024-02-30", "0001-01-01", "9999-12-31", "abcdef1", "x" * 300),
]


@pytest.fixture(scope="module")
def shop(shared_project):
    """A server, since a command would look for changed files before each answer."""
    shared_project.commit("Start", FILES)
    with Workspace(shared_project.root, lambda event: None, is_server=True) as server:
        server.ask("index", {})
        yield server


def noise(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 3, 6])))


def answers(server, operation, **arguments):
    try:
        server.ask(operation, arguments)
    except DossierError as error:
        assert "failed with" not in str(error), arguments
        return False
    return True


def test_inline_filters(shop):
    chance = random.Random(1)

    def word():
        key = chance.choice([*INLINE_KEYS, "-path", "path"])
        if key in ("min", "max"):
            return f"{key}:{chance.choice(['fanIn', 'file.lines', 'ageDays', 'taskIds'])}={noise(chance)}"
        return chance.choice([f"{key}:{noise(chance)}", f'{key}:"{noise(chance)}"', noise(chance)])

    queries = [" ".join(word() for _ in range(chance.randint(1, 3))) for _ in range(300)]
    assert {answers(shop, "search", query=query) for query in queries} == {True, False}


def test_symbol_references(shop):
    chance = random.Random(2)
    places = [("symbol", "symbol"), ("callers", "symbol"), ("risk_overlay", "path"), ("cycles", "scope")]
    outcomes = {answers(shop, name, **{key: noise(chance)}) for _ in range(120) for name, key in places}
    assert outcomes == {True, False}


def test_duplicates_refuses_a_scope_that_would_take_long(shop, monkeypatch):
    monkeypatch.setattr(duplicates, "MAX_LINES_COMPARED", 3)
    assert shop.ask("duplicates", {"scope": "docs"})["total"] == 0
    with pytest.raises(DossierError, match="shop/ has 4 lines of functions, and at most 3"):
        shop.ask("duplicates", {"scope": "shop"})


@pytest.mark.parametrize(
    ("operation", "arguments", "message"),
    [
        ("search", {"query": "lang:python " * 101}, "at most 100 entries"),
        ("search", {"author": "x" * 2001}, "at most 2000 characters"),
        ("search", {"query": f"path:{'*?' * 11}"}, "at most 10 asterisks"),
        ("search", {"limit": 501}, "500"),
        ("callers", {"symbol": "x" * 2001}, "at most 2000 characters"),
        ("callers", {"symbol": "tax", "depth": 11}, "10"),
        ("cycles", {"scope": "x" * 2001}, "at most 2000 characters"),
        ("similar", {"examples": "tax", "paths": ["x"] * 101}, "at most 100"),
    ],
)
def test_a_refusal_names_its_limit(shop, operation, arguments, message):
    with pytest.raises(UsageError, match=message):
        shop.ask(operation, arguments)
