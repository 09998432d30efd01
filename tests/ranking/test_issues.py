"""What a pasted issue finds. No model is needed for any of it."""

import pytest

from project import word

FILES = '''
    #- shop/checkout.py
    from shop.money import settle

    def check_out(basket):
        return settle(basket)

    def reserve(item, count):
        if count > item.stock:
            raise ValueError(f"only {item.stock} of {item.name} are left in stock")

    def restock(item):
        """Counts what is left in stock, and only of those items that are sold. Left in stock, left in stock."""
        item.stock += 1

    def warn(page):
        page.flash(translate("basket_gone"))
    #- shop/money.py
    def settle(lines):
        return _squeeze(lines)

    def _squeeze(figure):
        return round(figure, 1)

    def _stretch(figure):
        return round(figure, 3)
    #- shop/clock.py
    def shift(moment):
        return moment

    def stamp(moment):
        return str(moment)
    #- shop/web.py
    from flask import Flask

    app = Flask(__name__)

    @app.get("/vouchers/<code>")
    def look_up(code):
        return code
    #- lint/to_json.py
    class ToJSON:
        def on_def(self, node):
            return node
    #- lint/methods.py
    class SingletonMethod:
        def check_definitions(self, node):
            """Finds a false negative with singleton method definitions."""
            return node.singleton and node.method
    #- locales/en.yml
    en:
      greeting: Welcome back
      basket_gone: "Your basket expired after %{minutes} minutes"
    #- locales/zh.yml
    zh:
      basket_gone: 购物车已经过期，请重新选择商品
'''
TRACE = """Traceback (most recent call last):
  File "/srv/shop/checkout.py", line 4, in check_out
  File "/srv/shop/money.py", line 2, in settle
TypeError: not a number"""


@pytest.fixture(scope="module")
def shop(shared_project):
    project = shared_project.write({"filler.py": "".join(f"def {word(n)}():\n    pass\n" for n in range(200))})
    project.commit("Start", FILES)
    clock = (project.root / "shop/clock.py").read_text()
    clock = clock.replace("return moment", "return moment + 1")
    message = "Adjust\n\nDeliveries came early under daylight saving. password=hunter2xyz\n\nSigned-off-by: Zebedee"
    project.commit(message, {"shop/clock.py": clock})
    test = "def test_receipts_show_the_weekday():\n    pass\n"
    project.commit("More", {"shop/clock.py": clock.replace("str(", "repr("), "tests/test_receipts.py": test})
    project.ask("index")
    return project


def hits(project, query, **arguments):
    return {hit["name"]: hit for hit in project.ask("search", query=query, **arguments)["results"]}


def test_the_names_in_its_code_are_followed_down_the_calls(shop):
    found = hits(shop, "Cents go missing\nThe last digit is lost when it rounds.\n```\ncheck_out(mine)\n```")
    assert found["check_out"]["why"]["mention"] > 0
    assert found["_squeeze"]["why"]["callers"] > 0
    assert found["_squeeze"]["score"] > found.get("_stretch", {"score": 0})["score"]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("ValueError: only 3 of Teapot are left in stock", "reserve"),
        ("only 3 of Teapot are left in stock", "reserve"),
        ('why do I get "Your basket expired after 20 minutes"', "warn"),
        ("页面提示“购物车已经过期，请重新选择商品”", "warn"),
    ],
)
def test_a_message_finds_what_writes_it(shop, query, first):
    answer = shop.ask("search", query=query)
    assert (answer["results"][0]["name"], answer["confidence"]) == (first, "strong")


def test_in_an_issue_a_message_and_a_url_are_evidence(shop):
    found = hits(
        shop, 'Cannot pay\nI open https://shop.test/vouchers/X1 and see "Your basket expired after 5 minutes".'
    )
    assert 0 < found["warn"]["why"]["quote"] < 1 and 0 < found["look_up"]["why"]["mention"] < 1


def test_frames_decide_only_where_there_is_nothing_else(shop):
    assert list(hits(shop, TRACE))[:2] == ["settle", "check_out"]
    found = hits(shop, f"`restock` counts the stock of sold items twice\nIt is left in stock. Later on:\n{TRACE}")
    assert next(iter(found)) == "restock" and found["settle"]["why"]["frame"] > 0


def test_in_a_short_query_a_name_that_fits_one_symbol_is_decisive(shop):
    query = "Fix a false negative for `Lint/ToJSON` with singleton method definitions"
    assert next(iter(hits(shop, query))) == "ToJSON"
    assert next(iter(hits(shop, query, kinds=["method"]))) == "on_def"


def test_a_commits_body_finds_what_it_edited_but_its_secrets_and_trailers_do_not(shop):
    assert next(iter(hits(shop, "daylight saving"))) == "shift"
    assert hits(shop, "hunter xyz") == hits(shop, "Zebedee") == {}


def test_a_commit_in_an_issue_is_evidence_and_one_in_a_link_to_a_file_is_none(shop):
    sha = shop.git("rev-parse", "HEAD~")
    found = hits(shop, f"`restock` counts the stock twice\nIt is left in stock, and has been since {sha}.")
    assert next(iter(found)) == "restock" and 0 < found["shift"]["why"]["commit"] < 1
    assert "shift" not in hits(shop, f"stock https://example.com/shop/blob/{sha}/README")


def test_a_matching_test_finds_what_changed_with_it(shop):
    assert hits(shop, "receipts show no weekday", tests="exclude")["stamp"]["why"]["tests"] > 0


@pytest.mark.parametrize(("files", "found"), [(100, {"lift"}), (101, set())])
def test_a_commit_that_adds_very_many_files_is_no_precedent(project, files, found):
    project.commit("Bring in the zeppelin", {f"{word(number)}.py": "def lift(): ...\n" for number in range(files)})
    assert set(project.found("zeppelin", mode="keyword")) == found


def test_messages_follow_an_amended_commit(project):
    project.commit("Start", {"a.py": "def first():\n    pass\n"})
    project.commit("Feed the walrus", {"a.py": "def first():\n    return 1\n"})
    assert project.found("walrus") == ["first"]
    project.git("commit", "--amend", "-m", "Feed the badger")
    assert (project.found("walrus"), project.found("badger")) == ([], ["first"])


def test_a_filter_that_leaves_out_every_match_says_so(shop):
    answer = shop.ask("search", query="daylight saving path:lint/**")
    assert answer["confidence"] == "none" and answer["notes"][0].startswith("The filters leave out all that matches")


def test_confidence(shop):
    assert shop.ask("search", query="restock")["confidence"] == "strong"
    assert shop.ask("search", preset="hotspots")["confidence"] is None
    weak = shop.ask("search", query="Pods return to pending after the autoscaler drains a node", limit=50)
    assert weak["confidence"] == "weak" and "weak" in weak["notes"][0]
    assert 0 < len(weak["results"]) == weak["total"] <= 10


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("![screenshot of the basket](https://example.com/stock.png)", None),
        ("https://example.com/stock/basket.png", None),
        ("Корзина пуста после входа\nПомогите, пожалуйста", None),
        ("Der Bestand stimmt nicht\nNach `restock(artikel)` fehlt einer.", "restock"),
        ("### Describe the bug\nDeliveries are early since daylight saving\n### Version\n2.1", "shift"),
        (
            "".join(f"INFO served {word(n)}y\n" for n in range(2400)) + "ERROR only 1 of Cup are left in stock",
            "reserve",
        ),
    ],
    ids=["picture", "link", "russian", "german", "no title", "log"],
)
def test_odd_issues_get_an_answer_or_a_plain_none(shop, query, first):
    answer = shop.ask("search", query=query)
    assert next((hit["name"] for hit in answer["results"]), None) == first
    assert (answer["confidence"] == "none") == (first is None)
