"""A small repository with one of everything that an editor can show."""

from datetime import timedelta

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
