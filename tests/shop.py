"""A small repository with one of everything that an editor can show."""

from datetime import UTC, timedelta, timezone

from project import split_files

HOSTILE_SUBJECT = "Fix <img src=x> [click](command:dossier.showLog) $(zap)"
HOSTILE_AUTHOR = "Eve **bold** [x](command:dossier.restartServer)"

_FILES = """
    #- shop/tax.py
    def rate(country):
        return 0.2 if country == "GB" else 0.1


    def with_tax(amount, country):
        return amount * (1 + rate(country))
    #- shop/cart.py
    from shop.tax import with_tax


    class Cart:
        def __init__(self):
            self.prices = []

        def total(self, country):
            return with_tax(sum(self.prices), country)
    #- shop/invoice.py
    from shop.tax import with_tax


    class Invoice:
        def total(self, country):
            return with_tax(self.amount, country)


    def describe(anything):
        return f"You owe {anything.total('GB')}"
    #- shop/web.py
    from shop.checkout import checkout


    def handle_order(request):
        return checkout(request.cart, request.customer)


    def notify_customer(customer):
        print(customer)
    #- tests/test_tax.py
    from shop.tax import with_tax


    def test_british_prices_gain_a_fifth():
        assert with_tax(10, "GB") == 12
"""

HOSTILE_URL = "/x/$(zap)/[a](b)"

# A web application, whose modules have layers. `store` goes against them once.
SITE = f"""
    #- front/views.py
    import os

    from flask import Flask, render_template

    from store.orders import find_order, place_order

    app = Flask(__name__)


    @app.get("/api/orders/<number>")
    def show_order(number):
        banner = os.environ["SHOP_BANNER"]
        return render_template("order.html", order=find_order(number), banner=banner)


    @app.post("/api/orders")
    def add_order():
        return place_order()


    @app.delete("/api/orders/<number>")
    def drop_order(number):
        return find_order(number)


    @app.get("{HOSTILE_URL}")
    def odd():
        return ""
    #- front/templates/order.html
    <h1>{{{{ banner }}}}</h1>
    #- front/client.js
    export function loadOrder(number) {{
      return fetch(
        `/api/orders/${{number}}`,
      );
    }}
    #- store/orders.py
    from sqlalchemy import Column, Integer, select
    from sqlalchemy.orm import DeclarativeBase, Session


    class Base(DeclarativeBase):
        pass


    class Order(Base):
        __tablename__ = "orders"
        number = Column(Integer)


    def find_order(number):
        return Session().scalar(select(Order))


    def place_order():
        Session().add(Order())
    #- store/audit.py
    from front.views import odd
    #- .env.example
    SHOP_NAME=shop
    SHOP_BANNER=Welcome
"""

_COURIER = """class Courier:
    def __call__(self):
        return "on my way"

    def pack(self):
        return "a box"

    def deliver(self, then: "Courier", wrap):
        parcel = self.pack()
        then = wrap(then, parcel)
        return then()
"""
_FAKE = """
    #- tests/test_courier.py
    from store.courier import Courier


    class Idle(Courier):
        def pack(self):
            return None


    def test_a_parcel_leaves():
        assert Courier().deliver(Courier(), lambda then, parcel: then)
"""

_RETRY = """def retry_with_backoff(send, attempts, delay, log):
    failures = []
    for attempt in range(attempts):
        try:
            response = send(timeout=delay * (attempt + 1))
            if response.status < 500:
                return response
            failures.append(response.status)
        except ConnectionError as error:
            log.warning("attempt %d failed: %s", attempt, error)
            failures.append(error)
        delay = min(delay * 2, 60)
    raise TimeoutError(f"gave up after {attempts} attempts: {failures}")
"""


def _checkout(coupons):
    rules = "".join(
        f"    if customer.coupon == 'SAVE{number}':\n        price -= {number}\n" for number in range(coupons)
    )
    return (
        "from shop import web\nfrom shop.cart import Cart\n\n\n"
        "def checkout(cart: Cart, customer):\n    price = cart.total(customer.country)\n"
        f"{rules}    web.notify_customer(customer)\n    return price\n"
    )


def open_site(project):
    """Its last commit moves `Courier` unchanged, late in the author's evening."""
    project.commit("Open the site\n\nSee <a href='https://a.example'>this</a>.\nFixes #7", SITE)
    project.git("remote", "add", "origin", "https://github.com/example/shop.git")
    project.commit("Deliver", {"store/audit.py": "from front.views import odd\n\n\n" + _COURIER} | split_files(_FAKE))
    project.clock = project.clock.astimezone(timezone(timedelta(hours=-8)))
    project.commit(
        "Give the courier a file", {"store/audit.py": "from front.views import odd\n", "store/courier.py": _COURIER}
    )
    project.clock = project.clock.astimezone(UTC)
    return project


def open_shop(project):
    """`checkout` is long and often fixed; `with_tax` has three callers and three commits; the imports have a cycle."""
    project.write(_FILES).write({"shop/mail.py": _RETRY, "shop/payments.py": _RETRY, "logo.png": b"\x89PNG\0\0"})
    project.commit("Open the shop", {"shop/checkout.py": _checkout(30)})
    tax = (project.root / "shop/tax.py").read_text()
    rounded = tax.replace("amount * (1 + rate(country))", "round(amount * (1 + rate(country)))")
    project.commit("Round prices", {"shop/tax.py": rounded}, author="Grace")
    project.commit(HOSTILE_SUBJECT, {"shop/tax.py": rounded.replace(")))", ")), 2)")}, author=HOSTILE_AUTHOR)
    for coupons in range(31, 41):
        subject = f"Fix coupon {coupons}" if coupons % 2 else f"Add coupon {coupons}"
        project.commit(subject, {"shop/checkout.py": _checkout(coupons)}, after=timedelta(days=9))
    return project
