from datetime import timedelta

import pytest

QUIET = "".join(f"def quiet_{number}(x):\n    return clamp(x + {number})\n\n\n" for number in range(30))


def settle(version):
    branches = "".join(f"    if order.kind == {number}:\n        total += {number}\n" for number in range(35))
    body = f"    total = {version}\n{branches}    return clamp(total)\n"
    return f"from shop.quiet import clamp\n\n\ndef settle(order):\n{body}"


@pytest.fixture(scope="module")
def shop(shared_project):
    """Thirty quiet functions around one hub, and one long function that keeps being fixed."""
    project = shared_project
    project.commit(
        "Open the shop",
        {
            "shop/quiet.py": f"def clamp(x):\n    return max(x, 0)\n\n\n{QUIET}",
            "shop/billing.py": settle(0),
            "shop/auth/login.py": "def log_in(user):\n    return user.verify(0)\n",
            "shop/api.py": """\
from shop.billing import settle
from shop.quiet import clamp, quiet_0


def pay(order):
    quiet_0(1)
    return settle(order)
""",
            "tests/test_quiet.py": "from shop.quiet import quiet_0\n\n\ndef test_quiet():\n    quiet_0(1)\n",
            "README.md": "# Shop\n\nOrders settle at night.\n",
        },
    )
    project.commit("Fix a crash at login", {"shop/auth/login.py": "def log_in(user):\n    return user.verify(1)\n"})
    for version, subject in enumerate(["Fix rounding (SHOP-7)", "Add gifts", "Fix a crash", "Fix totals (#12)"], 1):
        project.last = project.commit(subject, {"shop/billing.py": settle(version)}, "Grace", timedelta(days=200))
    return project
