import json
import random
import re
from itertools import permutations

import networkx
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from codedossier.frontends.architecture_page import architecture_page
from codedossier.graph.layering import layers, tangles
from codedossier.model import DossierError
from codedossier.settings import BadSetting, parse_settings
from editors.programs import chromium_program
from editors.vscode import BROWSER_FLAGS

APP = """
    #- app/web/views.py
    from app.orders.cart import checkout, total
    from app.base.money import cents
    from app.base.signals import paid
    def show(): return total(), checkout(), cents()
    def banner(): ...
    def thank(sender): ...
    paid.connect(thank)
    #- app/orders/cart.py
    from app.base.money import cents
    from app.base.signals import paid
    def total(): return cents()
    def checkout():
        from app.web.views import banner
        banner()
        paid.send(None)
    #- app/orders/codes.py
    CODES = 0
    #- app/base/money.py
    from typing import TYPE_CHECKING
    if TYPE_CHECKING:
        import app.orders.codes
    def cents(): ...
    #- app/base/signals.py
    from django.dispatch import Signal
    paid = Signal()
    #- app/base/test_money.py
    from app.web.views import show
    def test_it(): show()
    #- app/labels/names.py
    NAMES = 0
    #- app/labels/loader.py
    FILE = "codes.py"
"""


@pytest.fixture(scope="module")
def app(shared_project):
    shared_project.commit("Start", APP)
    together = ("app/orders/codes.py", "app/labels/names.py", "app/labels/loader.py", "app/base/money.py")
    for number in range(5):
        texts = {path: (shared_project.root / path).read_text() for path in together}
        shared_project.commit(f"Add code {number}", {p: f"{text}\nN{number} = 1\n" for p, text in texts.items()})
    return shared_project


def pairs(edges):
    return [(edge["source"], edge["target"]) for edge in edges]


def test_modules_stand_in_layers_and_tests_have_no_part(app):
    found = app.ask("architecture")
    layer = {module["path"]: module["layer"] for module in found["modules"]}
    assert layer == {"app/web": 2, "app/orders": 1, "app/base": 0, "app/labels": 0}
    assert ("app/base", "app/web") not in pairs(found["dependencies"])
    assert pairs(each for each in found["dependencies"] if each["isImplied"]) == [("app/web", "app/base")]
    assert [(link["channel"], *pairs([link])) for link in found["links"]] == [("event", ("app/orders", "app/web"))]


def test_a_violation_has_its_lines_and_a_cycle_its_cut(app):
    found = app.ask("architecture")
    sites = [(site["path"], site["line"], site["text"]) for each in found["violations"] for site in each["sites"]]
    assert sites == [("app/base/money.py", 3, "import app.orders.codes"), ("app/orders/cart.py", 6, "banner()")]
    (cycle,) = found["cycles"]
    assert cycle["modules"] == ["app/web", "app/orders", "app/base"] and cycle["isCheapest"]
    assert pairs(cycle["cut"]) == [("app/orders", "app/web"), ("app/base", "app/orders")]
    assert "app/orders/cart.py:6 │ banner()" in app.text("architecture")


def test_silent_coupling_leaves_out_files_that_name_each_other(app):
    found = {tuple(pair["paths"]): pair for pair in app.ask("architecture")["silentCoupling"]}
    assert found["app/labels/names.py", "app/orders/codes.py"]["subject"] == "Add code 4"
    assert not {(path, "app/orders/codes.py") for path in ("app/base/money.py", "app/labels/loader.py")} & set(found)
    assert app.ask("architecture", scope="app/web")["silentCoupling"] == []


def test_a_scope_shows_the_inside_of_a_folder(app):
    found = app.ask("architecture", scope="app/base")
    assert {module["path"] for module in found["modules"]} == {"app/base/money.py", "app/base/signals.py"}
    with pytest.raises(DossierError, match="has to be a folder"):
        app.ask("architecture", scope="app/base/money.py")


def test_without_history_there_is_the_structure_and_names_stay_text(project):
    assert project.ask("architecture")["modules"] == []
    name = "x`]; click n0 (#1) $$&"
    project.write({f"{name}/a.js": "import {b} from '../lib/b.js'; b()", "lib/b.js": "export function b() {}"})
    found = project.ask("architecture")
    assert pairs(found["dependencies"]) == [(name, "lib")]
    assert "structure alone" in found["notes"][0]
    _, node, *_, note = project.text("architecture", format="mermaid").splitlines()
    assert note.startswith("  %% This is the structure alone")
    label = node.removeprefix('  n0["').removesuffix('"]')
    assert label.startswith("x#96;") and not set(label) & set('`]"()$& ')


@pytest.mark.parametrize("seed", range(12))
def test_a_cut_leaves_no_cycle_and_a_small_one_is_the_cheapest(seed):
    chance, size = random.Random(seed), 6 if seed % 2 else 40
    uses = np.array([[chance.choice([0, 0, 0, 1, 9]) * (a != b) for a in range(size)] for b in range(size)])
    kept = uses.copy()
    for edge in (edge for tangle in tangles(uses) for edge in tangle.cut):
        kept[edge] = 0
    assert networkx.is_directed_acyclic_graph(networkx.DiGraph(kept))
    heights = layers(kept > 0)
    assert all(heights[source] > heights[target] for source, target in np.argwhere(kept))
    assert list(heights == 0) == list(~kept.any(axis=1))
    if size == 6:
        costs = (np.tril(uses[np.ix_(order, order)]).sum() for order in permutations(range(size)))
        assert (uses - kept).sum() == min(costs)


STATED = """
    #- .dossier.toml
    layers = ["web", ["orders", "stock"], "base", "gone"]
    #- web/views.py
    from orders.cart import total
    def show(): return total()
    #- web/forms.py
    def parse(): ...
    #- orders/cart.py
    from web.views import show
    def total():
        return sum(price * count for price, count in show())
    #- stock/shelf.py
    def count(): ...
    #- base/money.py
    def cents(): ...
    #- base/audit.rb
    class Audit
      def log(entry) = Stamp.new.format(entry)
    end
    #- base/stamp.rb
    class Stamp
      def format(entry)
        [entry.time, entry.text, entry.author].compact.join(" ")
      end
    end
    #- tool.py
    import web.views
"""


def test_stated_layers_hold_and_review_reports_only_new_violations(project):
    project.commit("Start", STATED)
    found = project.ask("architecture")
    layer = {module["path"]: module["layer"] for module in found["modules"]}
    assert layer == {"web": 3, "orders": 2, "stock": 2, "base": 1}
    assert found["isStated"] and pairs(found["violations"]) == [("orders", "web")]
    assert "gone" in found["notes"][0] and "1 source file" in found["notes"][1]

    (project.root / "orders/cart.py").rename(project.root / "orders/basket.py")
    (project.root / "base/stamp.rb").rename(project.root / "web/stamp.rb")
    project.write("""
        #- web/views.py
        from orders.basket import total
        def show(): return total()
        #- stock/shelf.py
        from orders.basket import total
        from base.money import cents
        def count(): total(), cents()
        #- base/money.py
        import web.forms
        def cents(): ...
        #- base/test_money.py
        import web.forms
        #- tool.py
        import web.forms
    """)
    findings = [each for each in project.ask("review")["findings"] if each["rule"] == "layers"]
    assert [(each["path"], each["line"]) for each in findings] == [("base/audit.rb", 2), ("base/money.py", 1)]
    assert findings[1]["message"] == "base now depends on web/forms.py though web is a higher layer."


def test_namespaces_and_guesses_make_no_dependency(project):
    project.write("""
        #- boot/shop.rb
        module Shop
          class Boot; end
        end
        #- lib/tax.rb
        module Shop
          class Tax
            def rate(order) = order.country_of_delivery
          end
        end
        #- app/order.rb
        class Purchase
          def country_of_delivery = Shop::Tax.new
        end
    """)
    assert pairs(project.ask("architecture")["dependencies"]) == [("app", "lib")]


def test_a_template_stands_below_the_view_that_hands_it_a_model(project):
    project.write("""
        #- shop/views.py
        from django.shortcuts import render
        class Order:
            def total(self): ...
            def tax(self): ...
        def show(request): return render(request, "order.html", {"order": Order()})
        #- templates/order.html
        {% block a %}{{ order.total }}
        {{ order.tax }}
        {{ order.total }}{% endblock %}
    """)
    assert "order.html" in project.text("callers", symbol="Order.total")
    assert pairs(project.ask("architecture")["dependencies"]) == [("shop", "templates")]


def test_a_file_that_passes_names_on_closes_no_cycle(project):
    files = {f"shop/{name}/code.py": f"def {name}(): ...\n" for name in ("cart", "tax", "stock")}
    files["shop/__init__.py"] = "".join(f"from shop.{name}.code import {name}\n" for name in ("cart", "tax", "stock"))
    files["shop/cart/code.py"] = "from shop import tax\ndef cart(): tax()\n"
    found = project.write(files).ask("architecture")
    assert ("shop/cart", "shop/tax") in pairs(found["dependencies"]) and not found["cycles"]


@pytest.mark.parametrize(
    ("layers", "problem"),
    [
        ('"app"', "should be a list"),
        ('["a", ["b", "a"]]', "'a' is named twice"),
        ("[[]]", "empty"),
        ('["!a"]', "no files"),
    ],
)
def test_bad_layers_are_named(layers, problem):
    with pytest.raises(BadSetting, match=f"layers: .*{problem}"):
        parse_settings(f"layers = {layers}")


def test_the_page_holds_names_as_data(app):
    found = app.ask("architecture") | {"scope": "</title></script><img src=x>"}
    page = architecture_page(found)
    assert "<img" not in page and not re.search(r"(src|href)=\"", page)
    assert json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1]) == found


def test_the_page_draws_the_layers_and_a_click_shows_a_modules_ties(app):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium_program(), args=BROWSER_FLAGS) as browser,
    ):
        page = browser.new_page()
        page.set_content(architecture_page(app.ask("architecture")))
        expect(page.locator(".layer")).to_have_count(3)
        expect(page.locator("path.against")).to_have_count(2)
        expect(page.locator("#findings")).to_contain_text("app/orders/cart.py:6")
        page.get_by_role("button", name="app/base").click()
        expect(page.locator("#findings")).to_contain_text("These depend on it")
        expect(page.locator("path.against")).to_have_count(1)
        expect(page.locator("button.unrelated")).to_contain_text("app/labels")
