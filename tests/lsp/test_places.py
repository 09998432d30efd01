"""Places of the index in text that is not saved. These need no server."""

import pytest

CART = """class Cart:
    def total(self):
        prices = self.prices()
        return sum(prices)

    def prices(self):
        return []
"""
TILL = """class Till {
    int open(int coins) {
        return coins;
    }

    int close() {
        return open(0);
    }
}
"""
SHELF = "class Shelf\n  def fill(items)\n    items.each(&:put)\n  end\nend\n"
USE = "from cart import Cart as Basket\n\n\ndef buy(total):\n    total = Basket().total()\n"


@pytest.fixture(scope="module")
def code(shared_project):
    shared_project.write({"cart.py": CART, "Till.java": TILL, "shelf.rb": SHELF, "use.py": USE}).ask("index")
    return shared_project


def marked(code, texts, **place):
    (found,) = code.ask("places", places=[place], texts=texts)["ranges"]
    return found["line"], found["startColumn"], found["lineText"][found["startColumn"] :]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n" * 12 + CART, (15, 8, "prices")),
        ("\ufeff" + ("\n" + CART).replace("\n", "\r\n"), (4, 8, "prices")),
        (CART.replace("        prices = self.prices()", "        x = 1\n        all = self.prices()"), (4, 8, "all")),
        (CART.replace("        prices = self.prices()\n", ""), (3, 8, "return")),
        (CART.replace("        prices = self.prices()\n", "") + "\nprices = self.prices()\n", (8, 0, "prices")),
        ("", (1, 0, "")),
    ],
    ids=["shifted", "BOM and CRLF", "edited", "deleted", "cut and pasted", "emptied"],
)
def test_a_line_is_followed(code, text, expected):
    line, column, written = marked(code, {"cart.py": text}, path="cart.py", line=3)
    assert (line, column, written.partition(" ")[0]) == expected


def test_a_use_is_marked_as_it_is_spelt_and_a_symbol_is_found_by_its_id(code):
    assert marked(code, {}, path="use.py", line=5, uses="cart.py::Cart.total") == (5, 21, "total")
    assert marked(code, {}, path="use.py", line=5, uses="cart.py::Cart") == (5, 12, "Basket")
    assert marked(code, {}, path="cart.py", line=1, id="cart.py::Cart.prices") == (6, 8, "prices")
    assert marked(code, {}, path="absent.py", line=7) == (7, 0, "")


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("cart.py", "sum(prices)\n", "sum(prices)\n\n    def fresh(self):\n        return 1§\n", "new"),
        ("cart.py", "sum(prices)\n", "sum(prices)\n\n    def fresh(self§):\n", "new"),
        ("cart.py", "return []\n", "return []\n\n\ndef fresh():\n    return 1§\n", "new"),
        ("cart.py", "sum(prices)\n", "sum(prices)\n        more§\n", "total"),
        ("cart.py", "        return sum", '        x = """\ntext§\n"""\n        return sum', "total"),
        ("cart.py", "total(self):\n        prices", "amount(self):\n        §prices", "new"),
        ("Till.java", "    int close", "    int fresh() {\n        return 1§;\n    }\n\n    int close", "new"),
        ("Till.java", "int open(int coins) {", "long open(int coins)§ {", "open"),
        ("Till.java", "return coins;", "coins++;\n        return 2 * coins§;", "open"),
        ("shelf.rb", "  end\n", "  rescue Full\n    retry§\n  end\n", "fill"),
        ("shelf.rb", "  end\n", "  end\n\n  def fresh\n    1§\n  end\n", "new"),
    ],
)
def test_new_code_reads_as_new(code, path, old, new, expected):
    before, _, after = (code.root / path).read_text().replace(old, new, 1).partition("§")
    around = code.ask("symbol_around", path=path, text=before + after, line=before.count("\n") + 1, column=0)
    assert ("new" if around["isNew"] else around["symbol"]["name"]) == expected
    assert not (around["isNew"] and around["symbol"])


@pytest.mark.parametrize(
    ("path", "old", "new", "line"),
    [
        ("cart.py", "    def total(self):", "    # Was total(self):\n    def amount(self):", None),
        ("cart.py", "    def total(self):", "    # def total(self):\n    def amount(self):", None),
        ("cart.py", "    def total(self):", "    def amount(self):\n        self.total()", None),
        ("cart.py", "    def total(self):", "    def total_price(self):", None),
        ("cart.py", "    def total(self):", "    # The total.\n    async def total(self, more):", 3),
        (
            "Till.java",
            "    int open(int coins) {",
            "    /**\n     * Was open.\n     */\n    int start(int coins) {",
            None,
        ),
    ],
)
def test_a_lens_stands_on_a_definition(code, path, old, new, line):
    text = (code.root / path).read_text().replace(old, new)
    lenses = code.ask("lenses", path=path, text=text, parts=["callers"])["lenses"]
    lines = [lens["range"]["line"] for lens in lenses if "total" in lens["id"] or "open" in lens["id"]]
    assert lines == ([line] if line else [])


def test_a_pinned_symbol_is_followed_through_a_rename_and_not_to_a_neighbour(code):
    def now(symbol, *names):
        ids = [f"cart.py::{name}" for name in names]
        return code.ask("follow", symbol=f"cart.py::{symbol}", neighbours=ids)["symbol"]

    assert now("Cart.sum", "Cart", "Cart.sum", "Cart.prices") == "cart.py::Cart.total"
    assert now("Bag.prices", "Bag", "Bag.total", "Bag.prices") == "cart.py::Cart.prices"
    assert now("Cart.gone", "Cart", "Cart.total", "Cart.gone", "Cart.prices") is None
