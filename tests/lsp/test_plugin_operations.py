"""What the plugins draw. These need no server: tests/editors asks for each over the protocol."""

import json
import re
from datetime import timedelta, timezone

import pytest

from codedossier.model import DossierError

BODY = "(items):\n    prices = [item.price * item.count for item in items]\n    discount = min(prices) / 2\n"


def tiles(tile):
    yield tile
    for child in tile["children"]:
        yield from tiles(child)


def test_a_revision_follows_a_function_through_a_rename_and_a_move(project):
    other = "def other():\n    return 'something else entirely'\n\n\n"
    first, second = f"def total{BODY}    return sum(prices)\n", f"def total{BODY}    return sum(prices) - discount\n"
    renamed = second.replace("total", "amount")
    added = project.commit("Add", {"a.py": other + first})
    edited = project.commit("Edit", {"a.py": other + second})
    was_renamed = project.commit("Rename", {"a.py": other + renamed})
    project.clock = project.clock.astimezone(timezone(timedelta(hours=-8)))
    moved = project.commit("Move", {"a.py": other, "b.py": renamed})

    def sides(sha, symbol="amount"):
        revision = project.ask("revision", symbol=symbol, sha=sha)
        return [side and (side["path"], side["text"]) for side in (revision["before"], revision["after"])]

    assert sides(added) == [None, ("a.py", first)]
    assert sides(edited[:8]) == [("a.py", first), ("a.py", second)]
    assert sides(was_renamed) == [("a.py", second), ("a.py", renamed)]
    assert sides(moved) == [("a.py", renamed), ("b.py", renamed)]
    assert sides(moved, "a.py") == [("a.py", other + renamed), ("a.py", other)]
    title = project.ask("commit_diff", symbol="amount", sha=moved)["title"]
    assert title == f"Moved unchanged from a.py · Move · Ada · 2024-01-04 · {moved[:8]}"
    assert project.ask("dated_history", symbol="amount")["commits"][0]["date"] == "2024-01-04T16:00:00-08:00"
    with pytest.raises(DossierError, match="not in its history"):
        sides(edited, "other")
    with pytest.raises(DossierError, match="sha"):
        sides("--output=x")


def test_a_revision_masks_a_secret_that_has_since_been_removed(project):
    project.commit("Add", {"a.py": "def connect():\n    password = 'q7Lm2xV9tR4zK8wB'\n"})
    removed = project.commit("Remove", {"a.py": "def connect():\n    password = read()\n"})
    before = project.ask("revision", symbol="connect", sha=removed)["before"]["text"]
    assert "password = '" in before and "q7Lm2xV9tR4zK8wB" not in before


@pytest.mark.parametrize(
    ("edit", "line", "expected"),
    [
        (lambda text: text, 6, "with_tax"),
        (lambda text: text, 3, None),
        (lambda text: "\n" * 4 + text, 6, "rate"),
        (lambda text: text + "    typed = 1\n", 7, "with_tax"),
        (lambda text: text.replace("(amount,", "(amount, extra,"), 5, "with_tax"),
    ],
)
def test_the_symbol_around_a_line_follows_unsaved_text(shop, edit, line, expected):
    text = edit((shop.root / "shop/tax.py").read_text())
    symbol = shop.ask("symbol_around", path="shop/tax.py", text=text, line=line, column=0)["symbol"]
    assert (symbol and symbol["name"]) == expected


def test_a_picture_has_two_steps_each_way_and_marks_the_risky_ones(shop):
    picture = shop.ask("call_picture", symbol="Cart.total")
    names = {box["id"]: box["sign"] + box["label"] for box in picture["boxes"]}
    assert {(names[arrow["source"]], names[arrow["target"]]) for arrow in picture["arrows"]} == {
        ("handle_order", "▲checkout"),
        ("▲checkout", "total"),
        ("total", "with_tax"),
        ("with_tax", "rate"),
    }


def test_a_picture_of_no_path_says_what_might_bridge_the_gap(shop):
    picture = shop.ask("call_picture", symbol="describe", target="rate")
    assert (picture["title"], picture["arrows"]) == ("No path from describe to rate", [])
    assert "An ambiguous call at shop/invoice.py:10 may run Cart.total." in picture["notes"]


def test_a_picture_keeps_tests_apart_and_says_what_it_leaves_out(project):
    project.write(
        """
        #- app.py
        class App:
            def __call__(self): ...
            def step(self): ...
            def run(self, then: "App", wrap):
                self.step()
                then = wrap(then)
                then()
        #- tests/test_app.py
        from app import App
        class Fake(App):
            def step(self): ...
        def test_run():
            App().run()
        """
    )
    picture = project.ask("call_picture", symbol="App.run")
    assert {box["label"]: box["frame"] for box in picture["boxes"]} == {"run": None, "step": None, "test_run": "Tests"}
    assert picture["notes"] == ["Not drawn: 1 override in tests at distance 1."]
    assert set(picture["legend"]) == {"subject", "test"}
    project.write({"a.py": "def hub(): pass\n" + "".join(f"def f{number}(): hub()\n" for number in range(50))})
    picture = project.ask("call_picture", symbol="hub")
    assert (len(picture["boxes"]), picture["notes"]) == (13, ["Not drawn: 38 more callers at distance 1."])


def test_every_high_risk_function_can_be_reached_though_one_file_has_them_all(project):
    def tangled(value):
        body = "".join(f"    if x == {line}:\n        x += {value}\n" for line in range(35))
        return "".join(f"def big{number}(x):\n{body}\n\n" for number in range(5))

    small = "".join(f"def small{number}():\n    return {number}\n" for number in range(150))
    project.commit("Start", {"a.py": tangled(0), "b.py": small})
    for value in range(1, 6):
        project.commit("Fix the sums", {"a.py": tangled(value)})
    assert [each["level"] for each in project.ask("risk_map", limit=5)["hotspots"]] == ["high"] * 5
    assert "Not listed: 1 more of high risk" in project.ask("risk_map", limit=4)["notes"][0]
    pages = [project.ask("risky_functions", level="high", offset=offset, limit=3) for offset in (0, 3)]
    assert len({each["id"] for page in pages for each in page["functions"]}) == pages[0]["total"] == 5


def test_a_treemaps_tiles_fill_their_parents_in_proportion_to_their_lines(shop):
    treemap = shop.ask("treemap")
    for parent in tiles(treemap["top"]):
        for child in parent["children"]:
            left, top, width, height = child["box"]
            assert width * height == pytest.approx(child["lines"] / parent["lines"], abs=1e-3)
            assert min(left, top) >= 0 and max(left + width, top + height) <= 1.001
    functions = {tile["name"]: tile for tile in tiles(treemap["top"]) if tile["kind"] == "function"}
    at = {measure["name"]: position for position, measure in enumerate(treemap["measures"])}
    assert "test_british_prices_gain_a_fifth" not in functions
    assert [functions["checkout"]["values"][at[name]] for name in ("risk", "commitCount")] == ["high", 11]
    assert [functions[name]["heats"][at["commitCount"]] for name in ("checkout", "rate")] == ["4", "0"]
    assert functions["rate"]["heats"][at["bugFixRate"]] == "?"
    assert [tile["name"] for tile in shop.ask("treemap", scope="shop/tax.py")["top"]["children"]] == [
        "rate",
        "with_tax",
    ]
    assert "no source functions" in shop.ask("treemap", scope="tests")["notes"][0]


def test_the_html_map_is_one_file_in_which_names_stay_data(project, tmp_path):
    project.commit("Start", {"a</script><img src=x>.py": "def f():\n    pass\n", "b.py": "def g():\n    pass\n"})
    assert project.run("risk-map", "--html", str(tmp_path / "map.html")).returncode == 0
    page = (tmp_path / "map.html").read_text("utf-8")
    assert "<img" not in page and not re.search(r"\b(src|href)=\"", page)
    top = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])["top"]
    assert top["children"][0]["path"] == "a</script><img src=x>.py"
    refused = project.run("risk-map", "--html", "b.py")
    assert (refused.returncode, (project.root / "b.py").read_text()) == (2, "def g():\n    pass\n")
