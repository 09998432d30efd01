import json

import pytest

from codedossier.model import DossierError, UsageError
from shop import open_shop


@pytest.fixture(scope="module")
def committed_shop(shared_project):
    open_shop(shared_project).git("tag", "opened")
    return shared_project


@pytest.fixture
def shop(committed_shop):
    yield committed_shop
    committed_shop.git("checkout", "-qfB", "main", "opened")
    committed_shop.git("clean", "-qfd")


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write({path: text.replace(old, new)})


def findings(review):
    return [
        (each["rule"], each["severity"], [f"{p['path']}:{p['line']}" for p in each["related"]])
        for each in review["findings"]
    ]


def changes(review):
    return {each["id"]: each["change"] for each in review["changes"]}


def test_comments_and_line_endings_are_no_change(shop):
    assert "no change" in shop.text("review")
    shop.write({"shop/cart.py": (shop.root / "shop/cart.py").read_bytes().replace(b"\n", b"\r\n")})
    edit(shop, "shop/tax.py", "def rate(country):\n", 'def rate(country):\n    """Doc."""\n    # Why.\n')
    review = shop.ask("review")
    assert review["files"] == [{"path": "shop/tax.py", "change": "edited"}] and not review["changes"]


def test_an_ordinary_edit_is_ordered_and_gets_its_tests_and_reviewers(shop):
    edit(shop, "shop/tax.py", "0.2 if", "0.25 if")
    edit(shop, "shop/checkout.py", "price -= 7\n", "price -= 8\n")
    shop.git("config", "user.name", "Grace")
    review = shop.ask("review")
    assert [each["name"] for each in review["changes"]] == ["checkout", "rate"]
    assert "Its risk is high." in review["changes"][0]["reasons"]
    assert [(each["path"], each["tests"], each["distance"]) for each in review["tests"]] == [
        ("tests/test_tax.py", 1, 2)
    ]
    assert [each["name"] for each in review["untested"]] == ["checkout"]
    assert [each["name"] for each in review["reviewers"]] == ["Ada"]
    assert not review["findings"]


def test_a_new_parameter_leaves_behind_the_calls_that_lack_it(shop):
    edit(shop, "shop/tax.py", "with_tax(amount, country)", "with_tax(amount, country, day=None)")
    assert not shop.ask("review")["findings"]
    edit(shop, "shop/tax.py", "day=None", "day")
    edit(shop, "shop/cart.py", "country)\n", "country, None)\n")
    assert findings(shop.ask("review")) == [("leftBehind", "error", ["shop/invoice.py:6", "tests/test_tax.py:5"])]


def test_a_rename_leaves_behind_the_uses_of_the_old_name_and_no_namesake(shop):
    shop.commit("Add a namesake", {"other.py": "def f(thing):\n    return thing.with_tax(1, 2), 'with_tax'\n"})
    for path in ("shop/tax.py", "shop/cart.py", "tests/test_tax.py"):
        edit(shop, path, "with_tax", "gross")
    edit(shop, "shop/invoice.py", "class Invoice", "# A new line.\nclass Invoice")
    review = shop.ask("review")
    assert changes(review)["shop/tax.py::gross"] == "renamed"
    assert findings(review) == [("leftBehind", "error", ["shop/invoice.py:1", "shop/invoice.py:7"])]


def test_a_deleted_file_leaves_its_callers_behind_and_a_moved_one_does_not(shop):
    shop.git("mv", "shop/tax.py", "shop/vat.py")
    for path in ("shop/invoice.py", "shop/cart.py", "tests/test_tax.py"):
        edit(shop, path, "shop.tax", "shop.vat")
    review = shop.ask("review")
    assert changes(review) == {"shop/vat.py::rate": "moved", "shop/vat.py::with_tax": "moved"}
    assert not review["findings"]
    shop.write({"shop/vat.py": None})
    places = ["shop/cart.py:9", "shop/invoice.py:6", "tests/test_tax.py:5"]
    assert findings(shop.ask("review")) == [("leftBehind", "error", places)]


def test_a_moved_class_is_one_finding_and_not_one_for_each_member(shop):
    shop.commit("Add", {"use.py": "from shop.cart import Cart\ncart = Cart()\ncart.total('GB')\n"})
    shop.git("mv", "shop/cart.py", "shop/basket.py")
    (finding,) = shop.ask("review")["findings"]
    assert finding["message"].startswith("Cart moved to shop/basket.py::Cart")


def test_a_class_that_gives_way_to_a_librarys_leaves_nothing_behind(shop):
    ours = "class Bag:\n    def clear(self): ...\ndef make():\n    return Bag()\n"
    shop.commit("Add", {"bag.py": ours, "use.py": "from bag import make\nmake().clear()\n"})
    review = shop.write({"bag.py": "import collections\ndef make():\n    return collections.deque()\n"}).ask("review")
    assert changes(review)["bag.py::Bag.clear"] == "removed" and not review["findings"]


def test_a_function_that_gives_way_to_an_imported_one_leaves_nothing_behind(shop):
    use = "def half(x):\n    return floor(x / 2)\n"
    shop.commit("Add", {"num.py": f"def floor(x):\n    return int(x)\n{use}"})
    assert not shop.write({"num.py": f"from math import floor\n{use}"}).ask("review")["findings"]
    assert findings(shop.write({"num.py": use}).ask("review")) == [("leftBehind", "error", ["num.py:2"])]


def test_an_override_that_lacks_a_new_parameter(shop):
    shop.commit(
        "Add", {"sale.py": "from shop.cart import Cart\nclass Sale(Cart):\n    def total(self, country): ...\n"}
    )
    edit(shop, "shop/cart.py", "total(self, country)", "total(self, country, day=None)")
    assert findings(shop.ask("review")) == [("leftBehind", "warning", ["sale.py:3"])]


def test_an_override_whose_new_parameter_the_base_class_does_not_pass(shop):
    sale = "from shop.cart import Cart\nclass Sale(Cart):\n    def total(self, country): ...\n"
    shop.commit("Add", {"sale.py": sale})
    edit(shop, "sale.py", "country", "country, day")
    assert findings(shop.ask("review")) == [("leftBehind", "warning", ["shop/checkout.py:6"])]


def test_an_import_that_only_passes_a_name_on_is_left_behind(shop):
    shop.commit("Add", {"api.py": "from shop.web import (\n    handle_order,\n)\n"})
    edit(shop, "shop/web.py", "def handle_order", "def take_order")
    assert findings(shop.ask("review")) == [("leftBehind", "error", ["api.py:2"])]
    edit(shop, "shop/web.py", "def notify", "from elsewhere import handle_order\ndef notify")
    assert not shop.ask("review")["findings"]


def test_a_called_attribute_that_moves_to_a_base_class_leaves_nothing_behind(shop):
    head, field, use = "import decimal\nclass Base:\n    x = 1\n", "    kind = decimal.Decimal\n", "Price().kind(1)\n"
    shop.commit("Add", {"price.py": f"{head}class Price(Base):\n    y = 2\n{field}{use}"})
    review = shop.write({"price.py": f"{head}{field}class Price(Base):\n    y = 2\n{use}"}).ask("review")
    assert changes(review)["price.py::Base.kind"] == "moved" and not review["findings"]


def test_uses_are_left_behind_in_other_languages(project):
    files = """
        #- Tax.java
        class Tax { static int rate(int year) { return 1; } }
        #- Cart.java
        class Cart { int total() { return Tax.rate(2024); } }
        #- tax.rb
        class Tax
          def rate(year) = 1
        end
        #- cart.rb
        Tax.new.rate(2024)
        #- tax.ts
        export function rate(year: number) { return 1 }
        #- cart.ts
        import { rate } from "./tax"
        rate(2024)
    """
    project.commit("Start", files)
    edit(project, "Tax.java", "int year", "int year, int day")
    edit(project, "tax.rb", "rate(year)", "levy(year)")
    edit(project, "tax.ts", "year: number", "year: number, day: number")
    assert sorted(places for _, _, places in findings(project.ask("review"))) == [
        ["Cart.java:1"],
        ["cart.rb:1"],
        ["cart.ts:2"],
    ]


def test_a_function_that_becomes_a_wrapped_one_leaves_nothing_behind(shop):
    shop.commit("Add", {"a.ts": "export const f = (x) => x\n", "b.ts": "import { f } from './a'\nf(1)\n"})
    review = shop.write({"a.ts": "import { wrap } from 'lib'\nexport const f = wrap(1)\n"}).ask("review")
    assert changes(review) == {"a.ts::f": "edited"} and not review["findings"]


def test_a_new_copy_is_found_and_an_old_one_is_not(shop):
    edit(shop, "shop/payments.py", "60)", "90)")
    assert not shop.ask("review")["findings"]
    copy = (shop.root / "shop/mail.py").read_text().replace("retry_with_backoff", "persist").replace("failures", "seen")
    shop.write({"shop/sms.py": copy})
    assert findings(shop.ask("review")) == [("duplicate", "warning", ["shop/mail.py:1"])]


def test_a_new_cycle_is_found_and_an_old_one_is_not(shop):
    shop.commit("Add", {"a.py": "import b\ndef ping():\n    b.pong()\n", "b.py": "def pong():\n    pass\n"})
    edit(shop, "shop/web.py", "print(customer)", "print(customer.name)")
    shop.write({"b.py": "import a\ndef pong():\n    a.ping()\n"})
    assert findings(shop.ask("review")) == [
        ("cycle", "warning", ["b.py:3", "a.py:3"]),
        ("cycle", "note", ["b.py:2", "a.py:2"]),
    ]


def test_an_import_for_a_comments_link_closes_no_cycle(shop):
    style = "package a; import b.Out; /** {@link Out} */ public class Style { public static void of() { %s } }"
    out = "package b; import a.Style; public class Out { public static void put() { Style.of(); } }"
    shop.commit("Add", {"a/Style.java": "package a; public class Style {}", "b/Out.java": out})
    assert not shop.write({"a/Style.java": style % ""}).ask("review")["findings"]
    shop.write({"a/Style.java": style % "Out.put();"})
    assert findings(shop.ask("review"))[0] == ("cycle", "warning", ["a/Style.java:1", "b/Out.java:1"])


def test_what_always_changes_along_is_missed_until_it_changes(shop):
    def version(number):
        return {f"{name}.py": f"def {name}():\n" + f"    print({number})\n" * 3 for name in ("dump", "load")}

    for number in range(6):
        shop.commit(f"Format {number}", version(number))
    assert not shop.write({"dump.py": version(5)["dump.py"] + "    return\n"}).ask("review")["findings"]
    shop.write({"dump.py": version(7)["dump.py"]})
    assert findings(shop.ask("review")) == [("companion", "note", ["load.py:1"])]
    assert not shop.write(version(7)).ask("review")["findings"]


def test_a_caller_is_no_companion(shop):
    for number in range(7):
        body = f"    print({number})\n" * 3
        shop.write({"dump.py": f"def dump():\n{body}"})
        if number < 6:
            shop.commit(f"Format {number}", {"save.py": f"from dump import dump\ndef save():\n    dump()\n{body}"})
    assert not shop.ask("review")["findings"]


def test_a_branch_a_commit_and_a_range(shop):
    shop.git("checkout", "-qB", "feature")
    edit(shop, "shop/tax.py", "rate(country):", "rate(country, day):")
    breaking = shop.commit("Take a day", author="Linus")
    edit(shop, "shop/tax.py", "rate(country))", "rate(country, 1))")
    shop.commit("Pass the day", author="Linus")
    shop.git("checkout", "-q", "main")
    shop.commit("Move on", {"later.py": "def later(): ...\n"})
    shop.git("checkout", "-q", "feature")
    shop.write({"new.py": "def fresh(): ...\n"})

    branch = shop.ask("review", base="main")
    assert [each["path"] for each in branch["files"]] == ["new.py", "shop/tax.py"] and not branch["findings"]
    assert "Linus" not in [each["name"] for each in branch["reviewers"]]
    assert findings(shop.ask("review", commit=breaking)) == [("leftBehind", "error", ["shop/tax.py:6"])]
    assert changes(shop.ask("review", commit="main..feature")).keys() == {"shop/tax.py::rate", "shop/tax.py::with_tax"}


def sarif_place(location):
    place = location["physicalLocation"]
    return place["artifactLocation"]["uri"], place["region"]["startLine"]


@pytest.mark.parametrize(
    ("levy", "line"), [("@cached\ndef levy(amount, day):\n    pass\n", 4), ("def other():\n    return 2\n", 3), ("", 2)]
)
def test_a_sarif_result_stands_on_a_line_of_the_change(shop, levy, line):
    first = "def first():\n    pass\n"
    shop.commit("Add", {"a.py": f"{first}@cached\ndef levy(amount):\n    pass\n", "b.py": "import a\na.levy(1)\n"})
    (run,) = json.loads(shop.write({"a.py": first + levy}).run("review", "--format", "sarif").stdout)["runs"]
    assert [sarif_place(result["locations"][0]) for result in run["results"]] == [("a.py", line)]
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])


def test_formats_and_exit_status(shop):
    shop.commit("Add", {"a [b] @c.py": "from shop.tax import rate\nrate('`@all` <img src=x> {0}')\n"})
    edit(shop, "shop/tax.py", "rate(country):", "rate(country, day):")
    done = shop.run("review", "--format", "sarif", "--fail-on", "error")
    (result,) = json.loads(done.stdout)["runs"][0]["results"]
    assert done.returncode == 1 and (result["ruleId"], result["level"]) == ("leftBehind", "error")
    assert sarif_place(result["relatedLocations"][0]) == ("a%20%5Bb%5D%20%40c.py", 2)
    assert "[a \\[b\\] @c.py:2](1)" in result["message"]["text"]
    done = shop.run("review", "--format", "markdown")
    assert done.returncode == 0 and "`a [b] @c.py:2` `` rate('`@all` <img src=x> {0}') ``" in done.stdout

    shop.git("checkout", ".")
    shop.write({"shop/sms.py": (shop.root / "shop/mail.py").read_text()})
    assert [shop.run("review", "--fail-on", level).returncode for level in ("error", "warning")] == [0, 1]


@pytest.mark.parametrize("name", ["base", "commit"])
@pytest.mark.parametrize("revision", ["nowhere", "--output=written", "--all", "^main", "HEAD:shop/tax.py", "-p..main"])
def test_what_is_no_revision_is_refused(shop, name, revision):
    with pytest.raises(UsageError, match="is not a commit"):
        shop.ask("review", **{name: revision})
    assert not shop.git("status", "--porcelain")


def test_a_secret_from_the_base_is_never_shown(shop):
    token = "ghp_" + "a1" * 18
    shop.commit("Add", {"tests/a.test.js": f"test('logs in with {token}', () => {{ run() }})\n"})
    review = shop.write({"tests/a.test.js": None}).ask("review")
    assert "logs in with" in review["changes"][0]["name"] and token not in json.dumps(review)


def test_without_git_without_commits_and_in_a_sparse_checkout(project):
    project.write({"a/one.py": "def one(): ...\n", "b/two.py": "def two(): ...\n"})
    with pytest.raises(DossierError, match="not in a git repository"):
        project.ask("review")
    project.git("init", "-qb", "main")
    assert changes(project.ask("review")) == {"a/one.py::one": "added", "b/two.py::two": "added"}
    project.commit("Start")
    project.git("sparse-checkout", "set", "a")
    assert not (project.root / "b").exists() and not project.ask("review")["files"]
