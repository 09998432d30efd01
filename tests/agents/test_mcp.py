import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters, types
from mcp.shared.exceptions import MCPError

from codedossier.frontends import guidance
from codedossier.ranking.presets import all_filters, all_presets
from codedossier.settings import Settings
from project import DOSSIER
from shop import HOSTILE_SUBJECT, open_shop

TOOLS = """search symbol similar duplicates callers callees trace_path cycles graph impact history risk_overlay risk_map
    routes flow architecture references tests review overview status context why""".split()  # noqa: SIM905

pytestmark = pytest.mark.filterwarnings("ignore:The roots capability is deprecated")


@asynccontextmanager
async def connect(folder, *words, env=None, **options):
    server = StdioServerParameters(
        command=DOSSIER[0], args=[*DOSSIER[1:], "mcp", *words], cwd=folder, env=os.environ | (env or {})
    )
    async with Client(server, **options) as client:
        yield client


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    assert bool(result.is_error) == fails, content.text
    return content.text


@pytest.fixture(scope="module")
def shop(shared_project):
    shared_project.write({".dossier.toml": '[presets.ours]\nquestion = "What is ours?"\nweights = { lines = 1 }\n'})
    open_shop(shared_project).ask("index")
    return shared_project


async def test_what_the_server_offers(shop):
    async with connect(shop.root) as client:
        listing = await client.list_tools()
        assert sorted(tool.name for tool in listing.tools) == sorted(TOOLS)
        assert all(tool.annotations.read_only_hint for tool in listing.tools)
        assert len(listing.model_dump_json(by_alias=True, exclude_none=True).encode()) < 16_000
        always_loaded = {tool.name for tool in listing.tools if tool.meta == {"anthropic/alwaysLoad": True}}
        assert always_loaded == {"context", "search", "symbol", "callers", "impact", "review"}
        assert (await client.list_resource_templates()).resource_templates == []
        assert "a literal string" in client.instructions

        prompts = {prompt.name for prompt in (await client.list_prompts()).prompts}
        assert len(prompts) == 14 and {"explore", "bug-hunt", "risk-assessment", "write-code"} < prompts
        text = (await client.get_prompt("bug-hunt", {"task": "It {breaks}"})).messages[0].content.text
        assert text.startswith("# Bug hunt") and text.endswith("It {breaks}")
        with pytest.raises(MCPError, match="did you mean bug-hunt"):
            await client.get_prompt("bughunt")

        resources = (await client.list_resources()).resources
        texts = {each.name: (await client.read_resource(each.uri)).contents[0].text for each in resources}
        assert "- ours: What is ours?" in texts["presets"] and "- bugHunt: " in texts["presets"]
        assert "- fanIn (symbol, file)" in texts["signals"] and "- panicZone: " in texts["filters"]


async def test_every_call_that_a_skill_shows_is_answered(shop):
    async with connect(shop.root) as client:
        for skill in guidance.skills():
            assert skill.name == skill.file.parent.name
            calls = re.findall(r"(?m)^ +(\w+) (\{.*\})$", skill.body)
            assert len(calls) == len(re.findall(r"(?m)^.*\w \{", skill.body)) > 0
            for tool, arguments in calls:
                assert await call(client, tool, **json.loads(arguments))


def test_the_presets_that_the_skill_names_exist():
    (skill,) = (each for each in guidance.skills() if each.name == "dossier-presets-and-filters")
    named = set(re.findall(r"`(\w+)`", skill.body))
    assert named and named <= {*all_presets(Settings()), *all_filters(Settings())}


async def test_answers_and_errors_lead_to_the_next_call(shop):
    async with connect(shop.root / "shop") as client:
        place = re.search(r"shop/cart\.py:\d+", await call(client, "callers", symbol="with_tax", depth=None))[0]
        assert "Cart.total" in await call(client, "symbol", symbol=place)
        assert f"│ {HOSTILE_SUBJECT}" in await call(client, "history", symbol="with_tax")

        assert "shop/cart.py::Cart.total" in await call(client, "symbol", symbol="total", fails=True)
        assert "use search" in await call(client, "symbol", symbol="how_prices_are_rounded", fails=True)
        assert "did you mean callers" in await call(client, "caller", fails=True)
        assert "outside the workspace" in await call(client, "risk_overlay", path="../other/a.py", fails=True)
        assert "not a commit" in await call(client, "review", base="--output=written", fails=True)
        assert "budget" in await call(client, "status", budget="lots", fails=True)
        assert "unknown tool" in await call(client, "index", force=True, fails=True)


async def test_arguments_are_taken_as_a_model_means_them(shop):
    async with connect(shop.root) as client:
        wanted = await call(client, "search", query="total", paths=["shop/cart.py"], limit=2, budget=1000)
        assert "shop/cart.py" in wanted and "shop/invoice.py" not in wanted
        for paths, budget in (("shop/cart.py", "1000"), ('["shop/cart.py"]', 1000.0)):
            assert await call(client, "search", query="total", paths=paths, limit="2", budget=budget) == wanted
        for tool in (await client.list_tools()).tools:
            required = dict.fromkeys(tool.input_schema.get("required", ()), "shop/tax.py:5")
            required |= {"risk_overlay": {"path": "shop/tax.py"}, "search": {"query": "tax"}}.get(tool.name, {})
            plain = await call(client, tool.name, **required)
            for blank in ("", None):
                filled = dict.fromkeys(tool.input_schema["properties"], blank) | required
                assert await call(client, tool.name, **filled) == plain or tool.name == "status"
        assert "symbol is required" in await call(client, "callers", symbol=" ", fails=True)


def test_the_tool_list_waits_for_no_operation_to_be_imported():
    listing = "from codedossier.frontends.mcp import server; import sys; server.tools(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", listing], text=True).split()
    assert "mcp" in loaded and not {"numpy", "scipy", "networkx", "git"} & set(loaded)


async def test_a_file_just_written_is_in_the_next_answer_which_fits_its_budget(project):
    project.write({"a.py": "def helper(): ...\n"}).ask("index")
    project.close()
    callers = "".join(f"def caller_{number}():\n    helper()\n" for number in range(3000))
    giant = "def giant():\n" + "    print('一二三四五六七八九十')\n" * 5000
    async with connect(project.root) as client:
        assert "b.py" not in await call(client, "callers", symbol="helper")
        project.write({"b.py": f"from a import helper\n{callers}", "c.py": giant})
        text = await call(client, "callers", symbol="helper", limit=2000)
        assert len(text.encode()) <= 14_000 and "3,000" in text and "more lines cut" in text
        # The note after the cut says how to get the callers that `limit` left out.
        assert "limit" in text.partition("more lines cut")[2]

        text = await call(client, "symbol", symbol="giant", budget=500)
        assert len(text.encode()) <= 1750
        needed = int(re.search(r"set `budget` to (\d+)", text)[1])
        assert "5001 │" in await call(client, "symbol", symbol="giant", budget=needed + 100)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_clients_root_is_the_workspace(shop, tmp_path, mode):
    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=shop.root.as_uri())])

    async with connect(tmp_path, mode=mode, list_roots_callback=list_roots) as client:
        assert "shop/tax.py" in await call(client, "symbol", symbol="with_tax")


def test_a_root_may_be_a_bare_path(shop, tmp_path):
    """The library's client cannot send one."""
    with subprocess.Popen([*DOSSIER, "mcp"], cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        client = {"capabilities": {"roots": {}}, "clientInfo": {"name": "editor", "version": "1"}}
        send(id=1, method="initialize", params={"protocolVersion": "2025-06-18", **client})
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "symbol", "arguments": {"symbol": "with_tax"}})
        roots = [{"uri": "untitled:notes"}, {"uri": str(shop.root)}]
        send(id=json.loads(server.stdout.readline())["id"], result={"roots": roots})
        assert "shop/tax.py" in json.loads(server.stdout.readline())["result"]["content"][0]["text"]


async def test_a_home_folder_is_indexed_only_by_name(project, tmp_path):
    project.write({"secret.py": "def hidden(): ...\n"})
    env = {"HOME": str(project.root), "USERPROFILE": str(project.root), "DOSSIER_HOME": str(tmp_path / "indexes")}
    async with connect(project.root, env=env) as client:
        assert len((await client.list_tools()).tools) == len(TOOLS)
        assert "--root" in await call(client, "overview", fails=True)
    assert not (tmp_path / "indexes").exists()
    async with connect(tmp_path, "--root", str(project.root), env=env) as client:
        assert str(project.root) in await call(client, "status")


def test_overview(shop):
    found = shop.ask("overview")
    assert [(each["name"], each["files"]) for each in found["languages"]] == [("python", 7)]
    assert [each["name"] for each in found["modules"]] == ["shop/"]
    assert found["head"] == shop.git("rev-parse", "HEAD")
    assert found["modules"][0]["largest"][0] == "checkout.py"
    assert [each["name"] for each in found["testFolders"]] == ["tests/"]
    assert (found["hubs"][0]["name"], found["hubs"][0]["callers"]) == ("with_tax", 2)
    assert [(each["name"], each["callers"]) for each in found["mostTested"]] == [("with_tax", 1)]
    # `Invoice.total` is called by nothing either, but leads to nothing more.
    assert [(each["name"], each["reaches"]) for each in found["entryPoints"]] == [("handle_order", 5)]
    assert (found["hotspots"][0]["name"], found["hotspots"][0]["commitCount"]) == ("checkout", 11)
    large = shop.ask("search", labels={"lines": ["large", "decomposition-candidate"]}, filters=["coreLogic"])
    by_threshold = shop.ask("search", min={"lines": found["thresholds"]["lines"]["large"]}, filters=["coreLogic"])
    assert [each["id"] for each in large["results"]] == [each["id"] for each in by_threshold["results"]] != []


def test_overview_of_an_empty_folder(project):
    assert "files: none" in project.text("overview")
