"""The packaged extension in real VS Code. The tests share one window, and the last few load it again."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from editors.programs import CHECKOUT
from editors.vscode import running_vscode
from project import DOSSIER, eventually
from shop import HOSTILE_AUTHOR, HOSTILE_SUBJECT

pytestmark = pytest.mark.xdist_group("vscode")

# A tool that is not listed here is asked about `with_tax`, through each of its required parameters.
TOOL_CASES = {
    "search": ({"query": "retry with backoff"}, "shop/mail.py:1"),
    "context": ({"query": "retry with backoff"}, "shop/mail.py:1"),
    "why": ({"place": "shop/mail.py:1"}, "introduced it"),
    "trace_path": ({"source": "handle_order", "target": "rate"}, "Cart.total"),
    "cycles": ({}, "shop/web.py"),
    "routes": ({}, "0 routes"),
    "tests": ({"symbols": ["with_tax"]}, "with_tax"),
    "risk_overlay": ({"path": "shop/checkout.py"}, "Needed more fixes than most"),
    "risk_map": ({}, "shop/checkout.py:5"),
    "similar": ({"examples": ["shop/mail.py:1"]}, "shop/payments.py:1"),
    "duplicates": ({}, "shop/payments.py:1"),
    "status": ({}, "symbols  done"),
}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """All of VS Code's PATH: git, and no Python or dossier."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "git").symlink_to(shutil.which("git"))
    return folder


@pytest.fixture(scope="module")
def server_command(programs):
    """Leaves the server's process id in the file `pid`."""
    return ["/bin/sh", "-c", 'echo $$ > "$0"; exec "$@"', str(programs / "pid"), *DOSSIER]


@pytest.fixture(scope="module")
def shared_window(vsix, shop, programs, server_command, tmp_path_factory):
    settings = {"dossier.serverCommand": server_command}
    with running_vscode(tmp_path_factory.mktemp("vscode"), vsix, settings, {"PATH": str(programs)}) as window:
        window.load(shop.root)
        window.run("reindex")
        yield window


@pytest.fixture
def window(shared_window):
    yield shared_window
    shared_window.probe("finishCommand", "workbench.action.closeQuickOpen")
    shared_window.probe("finishCommand", "notifications.clearAll")
    shared_window.probe("closeEditors")


def test_each_part_of_a_lens_opens_what_it_counts(window):
    window.open("shop/tax.py")
    window.lens("33% fixes").click()
    expect(window.page.locator(".quick-input-title")).to_have_text("with_tax: 1 fix")
    window.page.keyboard.press("Escape")
    window.lens("3 callers").click()
    expect(window.page.locator(".peekview-widget .ref-tree")).to_contain_text("invoice.py")
    window.page.keyboard.press("Escape")
    window.lens("3 commits").click()
    window.pick("Round prices")
    before = "def with_tax(amount, country):\n    return amount * (1 + rate(country))\n"
    after = "def with_tax(amount, country):\n    return round(amount * (1 + rate(country)))\n"
    eventually(lambda: window.probe("visibleTexts"), lambda texts: {before, after} == set(texts))
    expect(window.page.locator(".notification-toast")).to_have_count(0)


def test_settings_apply_without_a_restart(window):
    window.open("shop/checkout.py")
    assert window.probe("symbols", "with_tax") == []
    wanted = {"lenses": ["owner"], "riskDiagnostics": True, "workspaceSymbols": True}
    for name, value in wanted.items():
        window.probe("setting", f"dossier.{name}", value)
    expect(window.lens("Ada 100%")).to_be_visible()
    assert eventually(lambda: window.probe("symbols", "with_tax"))[0] == "with_tax"
    assert "High risk" in eventually(lambda: window.probe("diagnostics", str(window.root / "shop/checkout.py")))[0]
    for name in wanted:
        window.probe("setting", f"dossier.{name}", None)
    expect(window.lens("11 commits")).to_be_visible()


def test_a_hover_keeps_a_commits_subject_as_text_and_links_onward(window):
    window.open("shop/tax.py", 5, 6)
    window.probe("finishCommand", "editor.action.showHover")
    hover = window.page.locator(".monaco-hover:visible", has_text="Dossier")
    expect(hover).to_contain_text(HOSTILE_SUBJECT)
    expect(hover.locator("img, .codicon-zap, a:text-is('click')")).to_have_count(0)
    hover.get_by_text("Impact").click()
    window.wait_for_text("Tests to run")
    assert "shop/cart.py#L8" in window.probe("links")


def test_the_symbol_view_follows_the_cursor_and_expands_in_place(window):
    window.show_only("Symbol")
    window.open("shop/tax.py", 6)
    expect(window.item("Symbol", HOSTILE_SUBJECT)).to_be_visible()
    window.expand("Symbol", "Owners")
    expect(window.item("Symbol", re.compile(f"^{re.escape(HOSTILE_AUTHOR)}"))).to_be_visible()
    window.expand("Symbol", "Cart.total")
    window.expand("Symbol", "Possible callers")
    expect(window.item("Symbol", "describe")).to_be_visible()
    window.item("Symbol", "checkout.py:5").click()
    window.wait_for_cursor("shop/checkout.py", 6)
    window.item("Symbol", "Round prices").click()
    window.wait_for_text("return round(amount * (1 + rate(country)))\n")
    window.open("shop/checkout.py", 20)
    expect(window.item("Symbol", "Needed more fixes than most")).to_be_visible()


def test_search_previews_as_one_types_and_keeps_the_hits_in_the_sidebar(window):
    window.show_only("Search")
    expect(window.view("Search")).to_contain_text("Find code by what it does")
    window.palette("Dossier: Search")
    window.type_in_picker("Describe the code", "preset:nonsense")
    expect(window.choice("unknown preset")).to_be_visible()
    window.type_in_picker("Describe the code", "notify the customer")
    window.wait_for_cursor("shop/web.py", 8)
    window.pick("notify_customer")
    expect(window.item("Search", "notify_customer")).to_contain_text("1 commit · 1 caller")
    window.press("Search", "Rank by Preset")
    window.pick("bugHunt")
    expect(window.item("Search", "notify the customer preset:bugHunt")).to_be_visible()
    window.press("Search", "Filter")
    window.type_in_picker("Pick filters", "kind:function")
    window.pick("kind:function")
    window.page.locator(".quick-input-widget").get_by_role("button", name="OK").click()
    expect(window.item("Search", "notify the customer preset:bugHunt kind:function")).to_be_visible()
    window.expand("Search", "Recent queries")
    expect(window.item("Search", re.compile("^notify the customer$"))).to_be_visible()


def test_the_context_menu_finds_code_like_the_selection(window):
    window.open("shop/mail.py", 2)
    window.probe("finishCommand", "cursorBottomSelect")
    window.page.locator(".view-line").get_by_text("ConnectionError").click(button="right")
    window.page.locator(".monaco-menu").get_by_text("Dossier", exact=True).hover()
    window.page.locator(".monaco-menu").get_by_text("Find Similar Code").hover()
    window.page.keyboard.press("Enter")
    expect(window.item("Search", "Like the selection")).to_be_visible()
    expect(window.item("Search", "payments.py:1")).to_be_visible()


def test_a_search_document_runs_again_and_links_to_the_code(window):
    (window.root / "tax.dossier-search").write_text("# Query: british prices tests:only\n\nstale\n")
    window.open("tax.dossier-search", 1, 26)
    window.lens("Run search").click()
    text = window.wait_for_text("tests/test_tax.py:4")
    assert text.startswith("# Query: british prices tests:only\n\n") and "stale" not in text
    assert "tests/test_tax.py#L4" in window.probe("links")
    window.probe("command", "editor.action.inspectTMScopes")
    expect(window.page.locator(".token-inspect-widget")).to_contain_text("keyword.control.filter.dossier-search")
    window.open("tax.dossier-search", text.partition("5 │")[0].count("\n") + 1)
    window.probe("finishCommand", "editor.action.revealDefinition")
    window.wait_for_cursor("tests/test_tax.py", 5)
    window.probe("closeEditors")
    (window.root / "tax.dossier-search").unlink()


def test_the_risk_and_index_views(window):
    window.show_only("Risk")
    expect(window.item("Risk", "checkout.py:5")).to_be_visible()
    for section, entry in (("Cycles", "web.py"), ("Duplicates", "retry_with_backoff")):
        window.expand("Risk", section)
        expect(window.item("Risk", entry)).to_be_visible()
    window.status.click()
    window.show_only("Index")
    expect(window.item("Index", "History")).to_contain_text("done")
    for section in ("Call resolution", "Skipped files", "Binary"):
        window.expand("Index", section)
    expect(window.item("Index", "% resolved")).to_contain_text("python")
    expect(window.item("Index", "logo.png")).to_be_visible()


def test_the_changes_view_reviews_what_differs_from_a_base(window):
    window.show_only("Changes")
    expect(window.view("Changes")).to_contain_text("Nothing has changed")
    window.press("Changes", "Review Changes Since")
    window.type_in_picker("origin/main", "HEAD~2")
    window.page.keyboard.press("Enter")
    window.item("Changes", "edited · +4 −0").click()
    window.wait_for_cursor("shop/checkout.py", 5)


def test_the_overlay_is_toggled_from_the_title_bar(window):
    window.open("shop/checkout.py")
    gutter = window.page.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]")
    window.page.get_by_role("button", name="Show Risk Overlay").click()
    expect(gutter).to_have_count(1)
    words = window.page.locator(".view-line", has_text="def checkout").locator("[class*=TextEditorDecorationType]").last
    assert "high risk" in words.evaluate("node => getComputedStyle(node, '::after').content")
    words.hover()
    expect(window.page.locator(".monaco-hover:visible")).to_contain_text("Split it into smaller functions")
    window.page.get_by_role("button", name="Hide Risk Overlay").click()
    expect(gutter).to_have_count(0)


def test_the_treemap_recolours_zooms_and_opens_code(window):
    window.run("showTreemap")
    page = window.webview
    expect(page.locator(".function", has_text="▲ checkout")).to_have_attribute("data-heat", "4")
    page.get_by_label("Colour by").select_option("fanIn")
    page.locator(".file", has_text="tax.py").locator("span").click()
    expect(page.locator(".function")).to_have_text(["rate", "with_tax"])
    expect(page.locator("footer")).to_contain_text("Distinct callers")
    page.locator(".function", has_text="with_tax").click()
    window.wait_for_cursor("shop/tax.py", 5)


def test_a_traced_path_is_drawn_with_its_dangerous_step_marked(window):
    window.open("shop/web.py", 5)
    window.probe("command", "dossier.tracePath")
    window.type_in_picker("Trace the calls from handle_order", "rate")
    window.pick("tax.py:1")
    page = window.webview
    expect(page.locator(".box")).to_have_count(5)
    expect(page.locator(".box.high .name")).to_have_text("▲ checkout")
    page.locator(".box", has_text="with_tax").click(modifiers=["Shift"])
    expect(page.locator("h1")).to_have_text("Calls around with_tax")
    page.locator(".box", has_text="Invoice.total").click()
    window.wait_for_cursor("shop/invoice.py", 5)


def test_the_palette_runs_any_operation_and_has_a_tour(window):
    window.open("shop/checkout.py")
    window.palette("Dossier: Run Any Operation")
    window.type_in_picker("Pick an operation", "Risk overlay")
    window.pick("Risk overlay")
    window.wait_for_text("Needed more fixes than most")
    # With no welcome page at the start, VS Code reads the extensions' tours only once it has been asked for one.
    step = window.page.locator(".getting-started-step", has_text="Search by meaning")
    eventually(lambda: step.is_visible() or window.run("getStarted"))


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


def test_a_setting_offers_the_mcp_server(window):
    window.probe("setting", "dossier.mcp", True)
    window.probe("command", "workbench.mcp.listServer")
    expect(window.choice(f"Dossier ({window.root.name})")).to_be_visible()
    window.probe("setting", "dossier.mcp", None)


def test_a_crashed_server_comes_back(window, programs):
    crashed = (programs / "pid").read_text()
    os.kill(int(crashed), signal.SIGKILL)
    eventually(lambda: (programs / "pid").read_text() != crashed)
    window.open("shop/tax.py")
    expect(window.lens("3 callers")).to_be_visible()
    expect(window.status.locator(".codicon-check")).to_be_visible()


def test_the_first_run_offers_an_install_and_takes_only_a_fitting_dossier(window, programs, server_command):
    (programs / "dossier").write_text("#!/bin/sh\necho dossier 99.0.0\n")
    (programs / "dossier").chmod(0o755)
    window.probe("setting", "dossier.serverCommand", [])
    window.toast("Dossier needs its server").get_by_role("button", name="Install").click()
    assert "Python 3.11 to 3.14, or uv" in window.notification("could not install")
    on_old_linux = "import platform; platform.libc_ver = lambda: ('glibc', '2.17'); exec(open('$1').read())"
    (programs / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{on_old_linux}"\n')
    (programs / "python3").chmod(0o755)
    window.probe("finishCommand", "notifications.clearAll")
    window.probe("command", "dossier.installServer")
    assert "linux with glibc 2.17" in window.notification("no wheels")
    window.probe("finishCommand", "notifications.clearAll")
    (programs / "python3").unlink()
    (programs / "dossier").unlink()
    (programs / "dossier").symlink_to(Path(sys.executable).with_name("dossier"))
    window.run("restartServer")
    assert "with_tax" in window.probe("invoke", "dossier_callers", {"symbol": "rate"})
    window.probe("setting", "dossier.serverCommand", [str(programs / "absent")])
    expect(window.status).to_have_text("Dossier: stopped")
    window.probe("setting", "dossier.serverCommand", server_command)


def test_a_folder_that_is_opened_through_a_link_keeps_its_spelling(window, shop, tmp_path):
    (link := tmp_path / "link").symlink_to(shop.root)
    window.load(link)
    window.palette("Dossier: Search")
    window.type_in_picker("Describe the code", "with_tax")
    window.pick("shop/tax.py:5")
    window.wait_for_cursor("shop/tax.py", 5)
    assert "Cart.total" in window.probe("invoke", "dossier_callers", {"symbol": "with_tax", "root": ""})


def test_the_folders_of_a_workspace_are_searched_together(window, shop, new_project, tmp_path):
    other = new_project()
    other.commit("Start", {"shop/tax.py": "def levy():\n    pass\n"})
    workspace = tmp_path / "both.code-workspace"
    workspace.write_text(json.dumps({"folders": [{"path": str(each.root)} for each in (shop, other)]}))
    window.load(workspace)
    window.open(other.root / "shop/tax.py")
    expect(window.lens("0 callers")).to_be_visible()
    assert f"This is from {other.root}" in window.probe("invoke", "dossier_overview", {})
    assert "with_tax" in window.probe("invoke", "dossier_callers", {"symbol": "rate"})
    assert "with_tax" in window.probe("invoke", "dossier_symbol", {"symbol": "shop/tax.py", "root": str(shop.root)})
    window.open(shop.root / "shop/tax.py")
    window.palette("Dossier: Search")
    window.type_in_picker("Describe the code", "levy")
    expect(window.choice("levy")).to_contain_text(f"{other.root.name} · shop/tax.py:1")
    window.pick("levy")
    window.wait_for_cursor(other.root / "shop/tax.py", 1)


def test_an_untrusted_workspace_runs_nothing(window, shop, programs):
    window.probe("setting", "security.workspace.trust.startupPrompt", "never")
    window.probe("setting", "security.workspace.trust.enabled", True)
    (programs / "pid").unlink()
    window.load(shop.root)
    expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    assert window.probe("extensionsNamed", "dossier") == []
    assert not (programs / "pid").exists()
