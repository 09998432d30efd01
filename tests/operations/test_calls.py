from textwrap import dedent

import pytest

from codedossier.graph.walk import caller_counts
from codedossier.model import DossierError, text_key
from codedossier.store.database import snapshot
from codedossier.store.graph import call_counts
from codedossier.store.symbols import symbols_by_key
from codedossier.store.unused import unreferenced_symbols

SHOP = """
    #- store.py
    class Store:
        def save(self): ...

    class Disk(Store):
        size = 0
        def save(self):
            self.size = self.size + 1
            flush()

    class Cache(Disk):
        def save(self):
            super().save()

    def flush(): ...
    def unused(): ...

    class Draft:
        def save(self): ...
    #- cart.py
    from store import Store, flush
    import app

    def checkout(store: Store):
        store.save()
        print(missing())

    def later(queue):
        queue.submit(flush)

    def vague(thing):
        thing.save()

    def ping(): pong()
    def pong(): ping()
    #- app.py
    import cart

    @web.route("/")
    def main():
        cart.checkout(None)

    def hurry():
        cart.vague(None)
    #- test_app.py
    from app import main

    def test_main():
        main()

    def test_nothing(): ...
"""


@pytest.fixture(scope="module")
def shop(shared_project):
    return shared_project.write(SHOP)


def names(symbols):
    return [symbol["qualifiedName"] for symbol in symbols]


def test_callers_come_with_their_sites(shop):
    answer = shop.ask("callers", symbol="flush")
    assert [
        (c["qualifiedName"], s["line"], s["text"], s["basis"], s["relation"])
        for c in answer["callers"]
        for s in c["sites"]
    ] == [
        ("later", 9, "queue.submit(flush)", "import", "passes"),
        ("Disk.save", 8, "flush()", "scope", "calls"),
    ]


def test_a_call_of_a_base_method_reaches_its_overrides_and_says_so(shop):
    assert shop.text("callers", symbol="Disk.save") == dedent("""\
        store.py:6  Disk.save  2 callers
          cart.py:4  checkout
              5 │ store.save()  through Store.save
          store.py:11  Cache.save
             12 │ super().save()

        1 possible caller, by ambiguous names
          cart.py:11  vague
             12 │ thing.save()""")


def test_a_super_call_reaches_no_override(shop):
    assert names(shop.ask("callers", symbol="Cache.save")["callers"]) == ["checkout"]
    assert names(shop.ask("callees", symbol="Cache.save")["callees"]) == ["Disk.save"]


def test_callers_to_a_depth_within_a_limit(shop):
    answer = shop.ask("callers", symbol="Store.save", depth=3, limit=2)
    assert [(c["name"], c["depth"], c["via"]) for c in answer["callers"]] == [
        ("checkout", 1, None),
        ("main", 2, "cart.py::checkout"),
    ]
    assert (answer["total"], answer["notes"]) == (3, ["Listed 2 of 3. Raise `limit` for the rest."])


def test_a_field_has_reads_apart_from_writes(shop):
    (user,) = shop.ask("callers", symbol="Disk.size")["callers"]
    assert sorted(site["relation"] for site in user["sites"]) == ["reads", "writes"]


def test_an_entry_point_says_that_it_is_one(shop):
    assert "entry point" in shop.ask("callers", symbol="app.main")["notes"][0]


def test_callees_name_what_is_not_followed(shop):
    answer = shop.ask("callees", symbol="checkout")
    assert names(answer["callees"]) == ["Store.save", "Disk.save", "Cache.save"]
    assert answer["notes"] == ["Unresolved: missing.", "Outside the workspace: print."]


def test_an_ambiguous_call_is_no_edge(shop):
    answer = shop.ask("callees", symbol="vague")
    assert (answer["callees"], names(answer["possible"])) == (
        [],
        ["Store.save", "Disk.save", "Cache.save", "Draft.save"],
    )


def test_paths_come_shortest_first_in_execution_order(shop):
    assert [names(path["steps"]) for path in shop.ask("trace_path", source="app.main", target="flush")["paths"]] == [
        ["main", "checkout", "Disk.save", "flush"],
        ["main", "checkout", "Cache.save", "Disk.save", "flush"],
    ]


def test_a_search_that_ran_out_of_depth_says_so(shop):
    answer = shop.ask("trace_path", source="app.main", target="flush", maxDepth=2)
    assert answer["paths"] == []
    assert "maxDepth" in answer["notes"][0]


def test_an_ambiguous_call_may_bridge_a_gap(shop):
    answer = shop.ask("trace_path", source="hurry", target="flush")
    assert answer["paths"] == []
    assert [(b["caller"]["name"], b["candidate"]["qualifiedName"]) for b in answer["bridges"]] == [
        ("vague", "Disk.save")
    ]
    assert shop.ask("trace_path", source="flush", target="hurry")["bridges"] == []


def test_a_path_from_a_function_to_itself_is_a_cycle(shop):
    assert [names(p["steps"]) for p in shop.ask("trace_path", source="ping", target="ping")["paths"]] == [
        ["ping", "pong", "ping"]
    ]


def test_cycles(shop):
    answer = shop.ask("cycles")
    assert [group["shortest"] for group in answer["files"]] == [["app.py", "cart.py"]]
    assert [names(group["shortest"]) for group in answer["functions"]] == [["ping", "pong"]]
    assert shop.ask("cycles", scope="store.py")["totals"] == {"file": 0, "function": 0}


def test_impact(shop):
    answer = shop.ask("impact", symbol="Cache.save")
    assert [(each["name"], each["distance"]) for each in answer["dependants"]] == [("checkout", 1), ("main", 2)]
    assert (names(answer["tests"]), answer["testFiles"]) == (["test_main"], {"test_app.py": 1})


def test_a_hierarchy_as_a_tree(shop):
    assert shop.text("graph", symbol="Store", relations=["extends", "contains"], depth=2) == dedent("""\
        store.py:1  Store
          extended by
            store.py:4  Disk
              store.py:10  Cache
          contains
            store.py:2  Store.save
          contained in
            store.py""")


def test_imports_as_mermaid(shop):
    assert shop.text("graph", symbol="store.py", relations=["imports"], format="mermaid") == dedent("""\
        flowchart LR
          n0["store.py"]
          n1["cart.py"]
          n1 -->|imports| n0""")


def test_export(shop):
    rows = {(row["path"], row["line"], row["name"]): row for row in shop.export("calls")}
    assert [(t["path"], t["line"]) for t in rows["cart.py", 5, "save"]["targets"]] == [("store.py", 2)]
    assert [
        rows[key]["status"] for key in [("cart.py", 6, "print"), ("cart.py", 6, "missing"), ("cart.py", 12, "save")]
    ] == [
        "external",
        "unresolved",
        "ambiguous",
    ]


def test_what_signals_read(shop):
    total = len(shop.export("calls"))
    with snapshot(shop.database_file) as db:
        unused = {
            symbol.qualified_name
            for symbol in symbols_by_key(db, [each.key for each in unreferenced_symbols(db)]).values()
        }
        assert unused == {"unused", "later", "hurry", "Cache", "Draft"}
        assert sum(call_counts(db)["python"].values()) == total
        assert list(caller_counts(db, [text_key("store.py::Disk.save")]).values()) == [2]


def test_a_depth_past_the_limit_is_refused(shop):
    with pytest.raises(DossierError, match="depth"):
        shop.ask("callers", symbol="flush", depth=99)


def test_a_note_does_not_break_a_mermaid_diagram(shop):
    assert shop.text("graph", symbol="cart.py", limit=1, format="mermaid").split("\n")[-1].startswith("  %% Left out")
