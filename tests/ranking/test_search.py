import math
import random
from contextlib import closing

import pytest

from codedossier.model import UsageError
from codedossier.operations.answers.excerpts import abridged, whole
from codedossier.ranking import evidence
from codedossier.ranking.inline import split_query
from project import Project, word

pytestmark = pytest.mark.usefixtures("embedding")

FILES = '''
    #- billing/bills.py
    # Mails what the customer owes.
    def send_bill(customer):
        return deliver(customer.address, amount_due(customer))


    def amount_due(customer):
        return sum(order.price for order in customer.orders)


    def deliver(address, amount):
        raise ConnectionError(address)
    #- calendar/dates.py
    RETRY_CEILING = 5


    def parseHTTPDate(header):
        return strptime(header)


    def leap(year):
        return year % 4 == 0
    #- agent/agent.py
    class Agent:
        def run(self):
            """运行循环"""

        def shrink(self):
            """压缩上下文，保留最近的消息"""
    #- agent/runner.py
    def run_agent(agent):
        agent.run(); agent.run(); agent.run()
    #- tests/conftest.py
    import pytest

    @pytest.fixture
    def debtor():
        return object()
    #- tests/test_bills.py
    def test_send_bill(debtor):
        send_bill(debtor)
    #- docs/guide.md
    # Guide

    ## Deployment

    ### Rollback

    Point the symlink at the previous release.
    #- config/app.yml
    smtp:
      greylisting: true
    #- db/report.sql
    SELECT region, avg(turnover) FROM sales GROUP BY region;
'''
STEPS = "".join(f"    step_{number} = work({number})\n" for number in range(400))
LONG = f"def nightly():\n{STEPS}    launch_rocket(astronauts, orbit, fuel)\n"
CROWD = "".join(f"def refund_{name}(refund):\n    return refund\n\n\n" for name in "abcdefghijkl")


@pytest.fixture(scope="module")
def shop(shared_project):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOSSIER_EMBEDDING_PROVIDER", "onnx")
        project = shared_project.write(
            {"jobs.py": LONG, "crowd.py": CROWD, "other.py": "def refund_one(x):\n    pass\n"}
        )
        project.commit("Start", FILES)
        dates = (project.root / "calendar/dates.py").read_text()
        project.fix = project.commit(
            "Fix February of 1900", {"calendar/dates.py": dates.replace("== 0", "== 0 < year")}
        )
        project.ask("index")
    return project


def found(project, query, **arguments):
    return [hit["qualifiedName"] for hit in project.ask("search", query=query, **arguments)["results"]]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("email an invoice to a client", "send_bill"),
        ("parsing http dates", "parseHTTPDate"),
        ("wrong in February", "leap"),
        ("launching the rocket", "nightly"),
        ("retry ceiling", "RETRY_CEILING"),
        ("rollback of a deployment", "Guide > Deployment > Rollback"),
        ("怎么压缩上下文", "Agent.shrink"),
        ("Agent 的 run 方法", "Agent.run"),
        ("run", "Agent.run"),
        ("Agent#run", "Agent.run"),
        ("amount_deu", "amount_due"),
        ("parseHttpDat", "parseHTTPDate"),
    ],
)
def test_what_comes_first(shop, query, first):
    assert found(shop, query)[0] == first


@pytest.mark.parametrize(
    ("query", "path"), [("greylisting", "config/app.yml"), ("turnover by region", "db/report.sql")]
)
def test_configuration_and_sql_are_searchable(shop, query, path):
    assert shop.ask("search", query=query)["results"][0]["path"] == path


def test_the_modes(shop):
    assert found(shop, "invoice", mode="keyword") == []
    assert found(shop, "mail an invoice", mode="semantic")[0] == "send_bill"
    assert found(shop, "a spacecraft and its crew", mode="semantic")[:1] == ["nightly"]
    assert found(shop, "astronauts step").count("nightly") == 1
    assert shop.ask("search", query="invoice")["results"][0]["why"]["synonyms"] > 0


def test_among_thousands_a_server_finds_through_chroma_what_the_exact_scan_does(new_project):
    verbs = "parse send cancel draw encrypt sort cache print merge upload count repair hide rename buy weigh lock fold"
    kinds = "old secret broken remote empty daily foreign shared urgent large hidden paid local new slow red signed"
    things = "invoice image password song ticket parcel recipe map engine letter garden table clock film coin ship dog"
    files = {
        f"{verb}.py": "".join(
            f"def {verb}_{kind}_{thing}(): ...\n" for kind in kinds.split() for thing in things.split()
        )
        for verb in verbs.split()
    }
    project = new_project().write(files | {"tests/test_mail.py": "def test_email_a_bill(): ...\n"})
    project.ask("index")
    project.close()
    queries = ["email a bill", "shuffle music", "paint a picture", "mend a motor", "purchase a puppy", "a big boat"]
    asked = [{"query": query, "mode": "semantic", "tests": "include", "limit": 50} for query in queries]
    scanned = [project.ask("search", **each) for each in asked]
    project.close()
    server = new_project(project.root, is_server=True)
    server.ask("index")
    from_chroma = [server.ask("search", **each) for each in asked]
    assert {each["vectorSource"] for each in scanned} == {"scan"}
    assert {each["vectorSource"] for each in from_chroma} == {"chroma"}
    exact, found = (
        {(answer["query"], hit["name"]) for answer in answers for hit in answer["results"]}
        for answers in (scanned, from_chroma)
    )
    assert len(exact) > 40 * len(queries) and len(found & exact) >= 0.95 * len(exact)
    # Chroma holds no tests, so this one comes from the scan beside it.
    assert ("email a bill", "test_email_a_bill") in found


def test_of_very_many_tests_only_those_near_a_match_by_words_are_compared_by_meaning(shop, monkeypatch):
    asked = {"query": "bankruptcy", "paths": ["tests/**", "jobs.py"]}
    monkeypatch.setattr(evidence, "_SYNONYM_COSINES", (2, 3))
    assert "debtor" in found(shop, **asked)
    monkeypatch.setattr(evidence, "_MAX_TESTS_SCANNED", 0)
    assert "debtor" not in found(shop, **asked)
    assert "debtor" in found(shop, **asked, tests="only")


def test_a_stack_trace_ranks_its_frames_innermost_first(shop):
    trace = """Traceback (most recent call last):
      File "/srv/app/billing/bills.py", line 3, in send_bill
      File "/srv/app/billing/bills.py", line 7, in deliver
      File "/usr/lib/python3/socket.py", line 1, in connect
    ConnectionError: [Errno 111] kind: 'refused'"""
    assert found(shop, trace)[:2] == ["deliver", "send_bill"]


def test_a_commit_hash_ranks_what_it_changed(shop):
    assert found(shop, f"broken since {shop.fix[:12]}")[0] == "leap"


def test_one_file_cannot_fill_the_page(shop):
    assert "refund_one" in found(shop, "refund", limit=9, mode="keyword")


@pytest.mark.parametrize("query", ["leap", 'File "calendar/dates.py", line 9, in leap'])
def test_what_a_query_points_at_must_pass_the_filters_too(shop, query):
    assert found(shop, query)[0] == "leap"
    assert "leap" not in found(shop, query, paths=["billing/**"])


def test_with_nothing_relevant_it_says_so(shop):
    assert shop.text("search", query="photosynthesis of tropical orchids") == "Nothing relevant was found."


def test_an_answer_has_its_summary_code_and_neighbours(shop):
    answer = shop.ask("search", query="mails the customer a zeppelin")
    hit = answer["results"][0]
    assert answer["summary"]["entryPoint"] == hit["id"] == "billing/bills.py::send_bill"
    assert (answer["summary"]["matchedWords"], answer["summary"]["unmatchedWords"]) == (
        ["mails", "customer"],
        ["zeppelin"],
    )
    assert hit["code"].startswith("# Mails what the customer owes.\ndef send_bill")
    assert hit["neighbours"] == [{"name": "amount_due", "line": 6}]


def test_detail_runs_from_locations_to_whole_code(shop):
    def lines(detail):
        return shop.text("search", query="launch rocket", limit=1, detail=detail).count("\n")

    assert lines("locations") < lines("signatures") < lines("excerpts") < 20 < 400 < lines("code")
    assert "launch_rocket(" in shop.text("search", query="launch rocket", limit=1)


def test_an_excerpt_spends_one_line_on_prose():
    lines = ["def pay():", *["    Prose."] * 20, *(f"    step({number})" for number in range(20))]
    shown = abridged("\n".join(lines), [(1, 41)], "python", [1, 9, 10, 40], [(2, 21)])
    assert shown == whole(
        "\n".join([lines[0], lines[8], *lines[21:29], *lines[39:]]), [(1, 1), (9, 9), (22, 29), (40, 41)], "python"
    )


def test_a_class_comes_as_its_skeleton_and_a_test_with_its_set_up(shop):
    assert (
        shop.ask("search", query="Agent")["results"][0]["code"]
        == "class Agent:\n    def run(self):\n    def shrink(self):"
    )
    (test,) = shop.ask("search", query="send bill", kinds=["test"])["results"]
    assert [step["name"] for step in test["setUp"]] == ["debtor"]


@pytest.fixture(scope="module")
def invoices(tmp_path_factory):
    """More matches than a ranking has room for, many of them tied."""

    def function(number):
        body = f"    total += {word(number % 8)}(invoice)\n" * (1 + number % 7)
        return f"def invoice_{word(number)}(total):\n{body}"

    with closing(Project(tmp_path_factory.mktemp("invoices"))) as project:
        yield project.write({f"m{n}.py": "".join(map(function, range(n, 600, 100))) for n in range(100)})


@pytest.mark.parametrize("mode", ["hybrid", "semantic", "keyword"])
def test_all_pages_come_from_one_ranking_which_says_where_it_ends(invoices, mode):
    invoices.ask("index")
    asked = {"query": "invoice total", "mode": mode, "detail": "locations"}
    pages = [invoices.ask("search", **asked, limit=60, offset=offset) for offset in range(0, 600, 60)]
    hits = [hit for page in pages for hit in page["results"]]
    assert hits[:500] == invoices.ask("search", **asked, limit=500)["results"]
    assert {page["total"] for page in pages} == {len({hit["id"] for hit in hits})} and len(hits) >= 500
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert pages[0]["notes"] == [] and "The ranking ends here" in pages[-1]["notes"][0]


def test_crowding_costs_a_files_weakest_hits_and_spares_its_best(invoices):
    hits = invoices.ask("search", query="invoice total", paths=["m0.py"], mode="keyword")["results"]
    spared = [hit["score"] for hit in hits if "crowding" not in hit["why"]]
    crowded = [hit["score"] - hit["why"]["crowding"] for hit in hits if "crowding" in hit["why"]]
    assert (len(spared), len(crowded)) == (4, 2) and min(spared) > max(crowded)


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_hits_for_a_query_of_another_field_are_called_weak(shop, mode):
    answer = shop.ask("search", query="kubernetes pod autoscaling and its rollback", mode=mode)
    assert answer["results"] and "weak" in answer["notes"][0]
    assert shop.ask("search", query="what the customer owes", mode=mode)["notes"] == []


@pytest.mark.parametrize(
    "written",
    ["mode:w", "path:C", "level:debug", "tests:3", "lang:en", "is:open", "preset:fast", "after:login", "owner:root",
     "kind:Pod", "commit:abc123", "calls:12", "min:width=5", "task:cleanup"],
)  # fmt: skip
def test_what_fits_no_filter_is_text(shop, written):
    answer = shop.ask("search", query=f"amount due {written} path:billing")
    assert (answer["query"], answer["results"][0]["name"]) == (f"amount due {written}", "amount_due")
    assert answer["notes"][0].startswith(f"{written} was searched for as text")


def test_a_filter_by_itself_is_checked_and_one_that_nothing_passes_says_so(shop):
    with pytest.raises(UsageError, match="did you mean hubs"):
        shop.ask("search", query="is:hubz")
    answer = shop.ask("search", query="amount due path:nowhere/**")
    assert (answer["results"], answer["notes"]) == ([], ["Nothing passes the filters, whatever the query."])


def test_any_text_is_a_query(shop):
    chance = random.Random(5)
    pieces = [
        '"',
        "'",
        "(",
        "]",
        "AND",
        "*",
        "~2",
        "^",
        "\\",
        "\0",
        "🎉",
        "é",
        "%s",
        "a:b",
        "::",
        "\n",
        " ",
        "bill",
        "--",
        "x.py:1",
    ]
    for query in [
        *("".join(chance.choices(pieces, k=chance.randint(1, 12))) for _ in range(60)),
        "bill " * 4000,
        "b" * 50_000,
    ]:
        scores = [hit["score"] for hit in shop.ask("search", query=query)["results"]]
        assert scores == sorted(scores, reverse=True) and all(0 <= score < math.inf for score in scores), query
    with pytest.raises(UsageError, match="50000 characters"):
        shop.ask("search", query="x" * 50_001)


@pytest.mark.parametrize(
    "text",
    [
        "see http://x/path:a",
        "path: app/models",
        "error (kind:fatal) at a.rb:12:in `x'",
        "is:\n",
        "one\nlang:ruby\nthree",
    ],
)
def test_colons_in_pasted_text_are_no_filters(text):
    assert split_query(text) == (text.strip(), {})


def test_inline_filters():
    assert split_query("retry preset:proven path:app/** backoff -path:vendor lang:ruby,go is:hubs") == (
        "retry   backoff",
        {"preset": "proven", "paths": ["app/**", "!vendor"], "languages": ["ruby", "go"], "filters": ["hubs"]},
    )


def test_symbol_gives_a_definition_an_outline_or_a_section(shop):
    dossier = shop.ask("symbol", symbol="bills.amount_due")
    assert dossier["code"].startswith("def amount_due")
    assert ([each["name"] for each in dossier["callers"]], dossier["commits"][0]["subject"]) == (["send_bill"], "Start")
    assert "run():2  shrink():5" in shop.text("symbol", symbol="Agent")
    contents = shop.ask("symbol", symbol="docs/guide.md")["outline"]
    assert [(entry["name"], entry["depth"]) for entry in contents] == [("Guide", 0), ("Deployment", 1), ("Rollback", 2)]
    assert "symlink" in shop.ask("symbol", symbol="Deployment > Rollback")["code"]
    assert "symlink" in shop.ask("symbol", symbol="Deployment", detail="code")["code"]
    assert shop.ask("symbol", symbol="billing/bills.py:7")["symbol"]["name"] == "amount_due"
