import json

import pytest
from playwright.sync_api import expect

from editors.programs import CHECKOUT
from editors.vscode import running_vscode
from project import DOSSIER

pytestmark = pytest.mark.xdist_group("vscode")

# A tool that is not listed here is asked about `with_tax`, through each of its required parameters.
TOOL_CASES = {
    "search": ({"query": "retry with backoff"}, "shop/mail.py:1"),
    "trace_path": ({"source": "handle_order", "target": "rate"}, "Cart.total"),
    "cycles": ({}, "shop/web.py"),
    "risk_overlay": ({"path": "shop/checkout.py"}, "Keeps needing fixes"),
    "risk_map": ({}, "shop/checkout.py:5"),
    "status": ({}, "symbols  done"),
}


@pytest.fixture(scope="module")
def shared_window(vsix, shop, tmp_path_factory):
    with running_vscode(tmp_path_factory.mktemp("vscode"), vsix, {"dossier.serverCommand": DOSSIER}) as window:
        window.load(shop.root)
        window.open("shop/checkout.py")
        window.lens("11 commits").wait_for()
        yield window


@pytest.fixture
def window(shared_window):
    yield shared_window
    for command in ("closeQuickOpen", "closeAllEditors"):
        shared_window.probe("finishCommand", f"workbench.action.{command}")


def test_a_lens_opens_the_callers(window):
    window.open("shop/tax.py")
    window.lens("3 callers").click()
    expect(window.page.locator(".peekview-widget .ref-tree")).to_contain_text("invoice.py")


def test_search_from_the_palette_opens_the_hit(window):
    window.palette("Dossier: Search")
    window.type_in_picker("Describe the code", "notify the customer")
    window.pick("notify_customer")
    window.wait_for_cursor("shop/web.py", 8)


def test_every_chat_tool_answers(window):
    tools = json.loads((CHECKOUT / "package.json").read_text("utf-8"))["contributes"]["languageModelTools"]
    assert {f"dossier_{name}" for name in TOOL_CASES} <= set(window.probe("tools"))
    for tool in tools:
        required = dict.fromkeys(tool["inputSchema"].get("required", ()), "with_tax")
        usual = (required, "shop/tax.py" if required else "")
        arguments, expected = TOOL_CASES.get(tool["name"].removeprefix("dossier_"), usual)
        answer = window.probe("invoke", tool["name"], arguments)
        assert answer and expected in answer, tool["name"]


def test_a_chat_tool_says_what_is_wrong_with_its_input(window):
    with pytest.raises(RuntimeError, match="depth: should be a valid integer"):
        window.probe("invoke", "dossier_callers", {"symbol": "with_tax", "depth": "deep"})
