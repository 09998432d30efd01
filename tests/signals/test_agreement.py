"""A lens, a hover and a view give one figure, or say that theirs is an estimate."""

import pytest

FILES = """
    #- cart.py
    class Cart:
        class Line:
            def price(self): ...
        def total(self): ...
    def cart_total(cart: Cart):
        return cart.total()
    def much_used(): ...
    #- test_cart.py
    from cart import Cart, cart_total
    def test_total(cart):
        cart_total(cart)
    def test_price(line: Cart.Line):
        line.price()
    #- go.mod
    module shop
    #- stock.go
    package shop
    type Stock struct{}
    func (s Stock) Count() int { return 1 }
    #- stock_test.go
    package shop
    var stock Stock
    func TestCount(t *testing.T) { stock.Count() }
"""
MANY = "from cart import much_used\n" + "".join(f"def test_{number}():\n    much_used()\n" for number in range(400))


@pytest.fixture(scope="module")
def shop(shared_project):
    shared_project.write(FILES).write({"test_many.py": MANY}).ask("index")
    return shared_project


@pytest.mark.parametrize(("symbol", "tests"), [("Cart", 2), ("Cart.Line", 1), ("Stock", 1)])
def test_the_tests_of_a_class_are_those_of_its_members_too(shop, symbol, tests):
    assert shop.ask("impact", symbol=symbol)["testsTotal"] == tests
    assert shop.ask("symbol", symbol=symbol)["signals"]["testCount"].items() >= {"value": tests}.items()


def test_an_estimate_is_marked_as_one(shop):
    estimate, exact = (shop.ask("symbol", symbol=name)["signals"]["testCount"] for name in ("much_used", "cart_total"))
    assert estimate["isEstimate"] and exact == {"value": 1, "label": "tested"}
    titles = [lens["titles"]["tests"] for lens in shop.ask("lenses", path="cart.py", parts=["tests"])["lenses"]]
    assert titles[-2:] == ["1 test", f"about {estimate['value']} tests"]
    assert f"testCount about {estimate['value']}" in shop.text("symbol", symbol="much_used")
