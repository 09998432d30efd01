"""The packaged extension in real VS Code. The tests share one window, and the last few load it again."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from editors.programs import CHECKOUT
from editors.vscode import running_vscode
from project import DOSSIER, eventually
from shop import HOSTILE_AUTHOR, HOSTILE_SUBJECT, HOSTILE_URL

pytestmark = pytest.mark.xdist_group("vscode")

# A tool that is not listed here is asked about `with_tax`, through each of its required parameters.
TOOL_CASES = {
    "search": ({"query": "retry with backoff"}, "shop/mail.py:1"),
    "context": ({"query": "retry with backoff"}, "shop/mail.py:1"),
    "why": ({"place": "shop/mail.py:1"}, "introduced it"),
    "trace_path": ({"source": "handle_order", "target": "rate"}, "Cart.total"),
    "cycles": ({}, "shop/web.py"),
    "routes": ({}, "GET    /api/orders/{number}"),
    "tests": ({"symbols": ["with_tax"]}, "with_tax"),
    "risk_overlay": ({"path": "shop/checkout.py"}, "Needed more fixes than most"),
    "risk_map": ({}, "shop/checkout.py:5"),
    "similar": ({"examples": ["shop/mail.py:1"]}, "shop/payments.py:1"),
    "duplicates": ({}, "shop/payments.py:1"),
    "status": ({}, "symbols  done"),
}
# Notes whether the status bar says that all is up to date, each time that changes.
WATCH_STATUS = """item => {
  const note = () => {
    const face = Boolean(item.querySelector(".codicon-check"));
    if (face !== faces.at(-1)) faces.push(face);
  };
  window.faces = [];
  note();
  new MutationObserver(note).observe(item, { subtree: true, childList: true, attributes: true });
}"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """All of VS Code's PATH: git, and no Python or dossier."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "git").symlink_to(shutil.which("git"))
    return folder


@pytest.fixture(scope="module")
def server_command(programs):
    """Leaves the server's process id in the file `pid`, and fails at once while there is a file `pid.broken`."""
    return ["/bin/sh", "-c", '[ -e "$0.broken" ] && exit 1; echo $$ > "$0"; exec "$@"', str(programs / "pid"), *DOSSIER]


@pytest.fixture(scope="module")
def shared_window(vsix, shop, programs, server_command, tmp_path_factory):
    """It has the shop open through a link, whose spelling every jump must keep."""
    settings = {"dossier.serverCommand": server_command}
    (link := tmp_path_factory.mktemp("links") / "shop").symlink_to(shop.root)
    with running_vscode(tmp_path_factory.mktemp("vscode"), vsix, settings, {"PATH": str(programs)}) as window:
        window.load(link)
        window.run("reindex")
        yield window


@pytest.fixture
def window(shared_window):
    yield shared_window
    shared_window.probe("finishCommand", "workbench.action.closeQuickOpen")
    shared_window.probe("finishCommand", "notifications.clearAll")
    shared_window.probe("closeEditors")


@pytest.fixture
def restored(window, shop):
    """For a test that saves."""
    yield
    window.probe("closeEditors")
    shop.git("checkout", "-qf", "main")
    shop.git("clean", "-qf")
    window.run("reindex")


def test_each_part_of_a_lens_opens_what_it_counts(window, shop):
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
    assert re.fullmatch(r"with_tax: Round prices · Grace · 2024-01-06 · \w{8}", window.probe("tabs")[-1])
    window.open("store/courier.py")
    window.run(
        "showRevision", {"symbol": "Courier.deliver", "root": str(shop.root), "sha": shop.git("rev-parse", ":/Give")}
    )
    moved = "Courier.deliver: Moved unchanged from store/audit.py · Give the courier a file · Ada · 2024-01-03 ·"
    assert window.probe("tabs")[-1].startswith(moved) and len(window.probe("visibleTexts")) == 1
    expect(window.page.locator(".notification-toast")).to_have_count(0)


def test_every_jump_follows_unsaved_text(window):
    window.show_only("Symbol")
    window.edit("shop/cart.py", "", "\n" * 12)
    window.open("shop/tax.py", 6)
    window.item("Symbol", "cart.py:8").click()
    window.wait_for_cursor("shop/cart.py", 21, 15)
    window.hover("shop/tax.py", 5, 6).get_by_text("Cart.total").click()
    window.wait_for_cursor("shop/cart.py", 20, 8)
    window.open("shop/tax.py")
    window.lens("3 callers").click()
    window.page.locator(".peekview-widget .reference-file", has_text="cart.py").click()
    call = window.page.locator(".peekview-widget .referenceMatch", has_text="sum(self.prices)")
    expect(call.locator(".highlight")).to_have_text("with_tax")
    call.dblclick()
    window.wait_for_cursor("shop/cart.py", 21, 15)
    window.run("showCallGraph", {"symbol": "with_tax", "root": str(window.root)})
    window.webview.locator(".box", has_text="totalCart").click()
    window.wait_for_cursor("shop/cart.py", 20, 8)
    window.palette("Dossier: Search")
    window.type_in_picker("Describe the code", "Cart.__init__")
    window.pick("Cart.__init__")
    window.wait_for_cursor("shop/cart.py", 17, 8)


def test_new_code_reads_as_new_and_a_comment_gets_no_lens(window):
    window.show_only("Symbol")
    window.open("shop/cart.py", 9)
    expect(window.item("Symbol", "Cart.total")).to_be_visible()
    expect(window.lens("1 caller")).to_be_visible()
    window.edit(
        "shop/cart.py", "    def total(", "    def fresh(self):\n        pass\n\n    # Was total(\n    def amount("
    )
    window.open("shop/cart.py", 9)
    expect(window.item("Symbol", "New code")).to_be_visible()
    expect(window.page.locator(".codelens-decoration:visible")).to_have_count(2)


def test_a_pin_follows_a_rename_and_what_is_left_behind_is_a_problem_until_it_is_mended(window, restored):
    def problems():
        return window.probe("diagnostics", str(window.root / "shop/checkout.py"))

    window.show_only("Symbol")
    window.open("shop/web.py", 9)
    expect(window.item("Symbol", "notify_customer")).to_be_visible()
    window.run("pinSymbol")
    window.edit("shop/web.py", "notify_customer", "tell_customer")
    window.save()
    expect(window.item("Symbol", "tell_customer")).to_be_visible()
    assert eventually(problems) == ["87: notify_customer was renamed to tell_customer, with 1 use left behind."]
    window.probe("replace", "def tell_customer(customer):\n    print(customer)\n", "")
    window.save()
    window.edit("shop/checkout.py", "    web.notify_customer(customer)\n", "")
    window.save()
    expect(window.item("Symbol", "tell_customer")).to_have_text("tell_customeris gone")
    eventually(problems, lambda found: not found)
    window.run("unpinSymbol")


def test_a_branch_switch_reads_as_updating_until_all_is_true_and_rows_still_open(window, shop, restored):
    window.show_only("Symbol")
    window.run("risk.focus")
    window.open("shop/checkout.py", 6)
    expect(window.item("Symbol", "checkout.py:5")).to_be_visible()
    window.wait_until_up_to_date()
    window.status.evaluate(WATCH_STATUS)
    shop.git("checkout", "-qb", "earlier", "HEAD~2")

    def click_and_look():
        window.item("Risk", "checkout.py:5").click()
        return window.page.evaluate("faces")

    assert eventually(click_and_look, lambda faces: len(faces) > 2) == [True, False, True]
    window.show_only("Symbol")
    expect(window.view("Symbol").locator(".pane-header")).not_to_contain_text("updating")
    # VS Code draws a view's title and its rows apart.
    expect(window.view("Symbol")).not_to_contain_text("coupon 40")
    expect(window.view("Symbol")).to_contain_text("Add coupon 38")
    assert window.page.evaluate("faces") == [True, False, True]
    expect(window.page.locator(".notification-toast")).to_have_count(0)


def test_routes_are_listed_found_by_url_and_joined_to_their_clients(window):
    window.show_only("Routes")
    expect(window.item("Routes", f"GET {HOSTILE_URL}")).to_be_visible()
    window.expand("Routes", "/api/orders")
    window.item("Routes", "DELETE /{number}").click()
    window.wait_for_cursor("front/views.py", 22)
    window.press("Routes", "Go to Route")
    expect(window.choice("odd").locator(".codicon-zap")).to_have_count(0)
    window.type_in_picker("Paste a URL", "GET https://shop.example/api/orders/42?full=1")
    window.page.keyboard.press("Enter")
    window.wait_for_cursor("front/views.py", 11, 4)
    expect(window.page.locator(".quick-input-widget")).to_be_hidden()
    window.lens("1 client").click()
    expect(window.page.locator(".peekview-widget .referenceMatch .highlight")).to_have_text("/api/orders/${number}")
    expect(window.hover("front/client.js", 3, 12)).to_contain_text("Handled by show_order")
    window.probe("finishCommand", "editor.action.revealDefinition")
    window.wait_for_cursor("front/views.py", 11)
    window.lens("GET /api/orders/{number}").click()
    expect(window.webview.locator(".arrow.reads")).to_have_count(1)
    window.webview.locator(".box.template").click()
    window.wait_for_cursor("front/templates/order.html", 1)


def test_why_shows_the_commit_of_a_line_with_its_ticket(window):
    window.edit("front/views.py", "", "\n" * 3)
    window.open("front/views.py", 15)
    window.run("why")
    expect(window.webview.locator("h1")).to_contain_text("front/views.py:12")
    expect(window.webview.locator(".body")).to_contain_text("See <a href='https://a.example'>this</a>.")
    expect(window.webview.locator("a")).to_have_attribute("href", "https://github.com/example/shop/issues/7")


def test_the_tests_of_a_function_and_of_a_change_run_as_tasks(window, programs, restored):
    (programs / "python").write_text('#!/bin/sh\ntest -e "$3"\n')
    (programs / "python").chmod(0o755)
    window.open("shop/tax.py", 6)
    window.run("runTests")
    assert eventually(lambda: window.probe("endedTasks")) == [["python -m pytest tests/test_tax.py", 0]]
    window.edit("store/courier.py", "a box", "a bag")
    window.run("runTestsForChange")
    assert eventually(lambda: window.probe("endedTasks")) == [["python -m pytest tests/test_courier.py", 0]]
    (window.root / "tests/test_${env:HOME}.py").write_text("def test_odd():\n    pass\n")
    window.run("reindex")
    window.run("runTests", {"symbol": "test_odd", "root": str(window.root)})
    assert "were not run" in window.notification("for a variable")
    window.probe("finishCommand", "workbench.action.closePanel")
    (programs / "python").unlink()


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


def test_a_hover_fits_keeps_a_commits_subject_as_text_and_links_onward(window):
    longest = window.hover("shop/checkout.py", 5, 6).locator(".monaco-hover-content")
    expect(longest).to_contain_text("Fix coupon 39")
    assert longest.evaluate("content => content.scrollHeight <= content.clientHeight")
    hover = window.hover("shop/tax.py", 5, 6)
    expect(hover).to_contain_text(HOSTILE_SUBJECT)
    expect(hover.locator("img, .codicon-zap, a:text-is('click')")).to_have_count(0)
    hover.get_by_text("Impact").click()
    window.wait_for_text("Tests to run")
    assert "shop/cart.py:8" in window.probe("links")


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
    window.type_in_picker("Describe the code", "Invoice.total")
    window.page.keyboard.press("Enter")
    expect(window.item("Search", "invoice.py:5")).to_be_visible()
    window.wait_for_cursor("shop/invoice.py", 5)
    window.palette("Dossier: Search")
    expect(window.choice("Invoice.total")).to_be_visible()
    window.type_in_picker("Describe the code", "notify the customer")
    window.page.keyboard.press("Enter")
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


def test_a_search_document_obeys_its_header_keeps_notes_and_links_to_the_code(window, restored):
    start = "# Query: british prices tests:only\n# Pth: tests\n# Folder: shap\n\nMy notes.\n"
    (window.root / "tax.dossier-search").write_text(start)
    window.open("tax.dossier-search")
    for wrong, right, advice in (("Pth", "Path", "did you mean Path?"), ("shap", "shop", "did you mean shop?")):
        window.lens("Run search").click()
        expect(window.toast(wrong)).to_contain_text(advice)
        window.probe("replace", wrong, right)
        start = start.replace(wrong, right)
    window.run("runSearchDocument")
    window.probe("replace", "--- End of results ---\n", "--- End of results ---\nMore notes.\n")
    window.probe("replace", " tests:only\n# Path: tests", " tests:include\n# Preset: bugHunt")
    window.save()
    window.run("runSearchDocument")
    text = window.probe("editor")["text"]
    assert "\nMy notes.\n\n--- Results" in text and text.endswith("---\nMore notes.\n")
    assert text.count("tests/test_tax.py:4") == 1 and "bugFixRate" in text
    assert "dossier-search" not in text
    window.open("tax.dossier-search", 1, 26)
    window.probe("command", "editor.action.inspectTMScopes")
    expect(window.page.locator(".token-inspect-widget")).to_contain_text("keyword.control.filter.dossier-search")
    window.edit("tests/test_tax.py", "", "\n")
    window.open("tax.dossier-search", text.partition("5 │     assert")[0].count("\n") + 1)
    window.probe("finishCommand", "editor.action.revealDefinition")
    window.wait_for_cursor("tests/test_tax.py", 6)
    window.open("tax.dossier-search", text.partition("tests/test_tax.py:4")[0].count("\n") + 1, 8)
    eventually(lambda: window.probe("finishCommand", "editor.action.openLink") or window.probe("editor")["line"] == 5)


def test_the_risk_and_index_views(window):
    window.show_only("Risk")
    expect(window.item("Risk", "High risk")).to_have_text("High risk1")
    expect(window.item("Risk", "checkout.py:5")).to_be_visible()
    for section, entry in (("Cycles", "web.py"), ("Duplicates", "retry_with_backoff")):
        window.expand("Risk", section)
        expect(window.item("Risk", entry)).to_be_visible()
    window.status.click()
    window.show_only("Index")
    expect(window.item("Index", "History")).to_contain_text("done")
    for section in ("Call resolution", "Skipped files", "Binary"):
        window.expand("Index", section)
    expect(window.item("Index", "python")).to_contain_text("% resolved")
    expect(window.item("Index", "logo.png")).to_be_visible()


def test_the_changes_view_reviews_what_differs_from_a_base(window):
    window.show_only("Changes")
    expect(window.view("Changes")).to_contain_text("Nothing has changed")
    window.press("Changes", "Review Changes Since")
    window.type_in_picker("Pick a branch", "HEAD~2")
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


def test_a_traced_path_is_drawn_with_its_dangerous_step_marked_and_leaves_a_trail(window):
    window.open("shop/web.py", 5)
    window.probe("command", "dossier.tracePath")
    window.type_in_picker("Trace the calls from handle_order", "rate")
    window.pick("tax.py:1")
    page = window.webview
    expect(page.locator(".box")).to_have_count(5)
    expect(page.locator(".box.high .name")).to_have_text("▲ checkout")
    page.locator(".box", has_text="with_tax").click(modifiers=["Shift"])
    expect(page.locator("h1")).to_have_text("Calls around with_tax")
    page.locator(".box", has_text="totalInvoice").click(modifiers=["Shift"])
    expect(page.locator("nav")).to_have_text("handle_order → ratewith_taxCalls around Invoice.total")
    page.get_by_role("button", name="Back").click()
    expect(page.locator("h1")).to_have_text("Calls around with_tax")
    window.run("showCallGraph", {"symbol": "Courier.deliver", "root": str(window.root)})
    expect(page.locator(".box .name")).to_have_text(["pack", "deliver", "test_a_parcel_leaves"])
    expect(page.locator(".frame")).to_have_text("Tests")
    expect(page.locator("footer li")).to_have_text(["what you asked about", "test code"])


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


def test_a_crashed_server_comes_back_and_one_that_keeps_crashing_can_be_restarted(window, programs):
    crashed = (programs / "pid").read_text()
    os.kill(int(crashed), signal.SIGKILL)
    eventually(lambda: (programs / "pid").read_text() != crashed)
    window.open("shop/tax.py")
    expect(window.lens("3 callers")).to_be_visible()
    window.show_only("Risk")
    (programs / "pid.broken").touch()
    os.kill(int((programs / "pid").read_text()), signal.SIGKILL)
    expect(window.view("Risk")).to_contain_text("The server has stopped.Restart ServerShow Log")
    (programs / "pid.broken").unlink()
    expect(window.page.locator(".notification-toast")).to_have_count(1)
    window.toast("keeps crashing").get_by_role("button", name="Restart").click()
    window.wait_until_up_to_date()


def test_the_first_run_takes_only_a_fitting_dossier_and_installs_its_own_wheel(window, programs, server_command):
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
    (programs / "dossier").unlink()
    (programs / "python3").symlink_to(sys.executable)
    (programs / "uv").symlink_to(Path(sys.executable).with_name("uv"))
    window.run("installServer")
    assert "with_tax" in window.probe("invoke", "dossier_callers", {"symbol": "rate"})
    commands = (" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"]))
    assert any(re.search(rf"{programs.parent}/.*/globalStorage/.*/bin/dossier lsp", command) for command in commands)
    window.probe("setting", "dossier.serverCommand", [str(programs / "absent")])
    expect(window.status).to_have_text("Dossier: stopped")
    window.probe("setting", "dossier.serverCommand", server_command)


def test_the_pictures_return_after_a_reload(window):
    window.run("showTreemap")
    window.run("showArchitecture")
    page = window.webview
    expect(page.locator(".arrow.violation")).to_have_count(1)
    page.locator(".box", has_text="shop/").click(modifiers=["Shift"])
    expect(page.locator("h1")).to_have_text("Modules of shop")
    window.reload()
    expect(page.locator("h1")).to_have_text("Modules of shop")
    page.get_by_role("button", name="Back").click()
    expect(page.locator(".box", has_text="store/")).to_be_visible()
    page.locator(".arrow.violation").press("Enter")
    window.wait_for_cursor("store/audit.py", 1)
    window.page.locator(".tab", has_text="Treemap").click()
    expect(page.locator(".function", has_text="▲ checkout")).to_be_visible()
    assert "Cart.total" in window.probe("invoke", "dossier_callers", {"symbol": "with_tax", "root": ""})


def test_the_folders_of_a_workspace_are_searched_together_and_reviewed_apart(window, shop, new_project, tmp_path):
    other = new_project()
    other.commit("Start", {"shop/tax.py": "def levy():\n    pass\n"})
    other.git("branch", "trunk")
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
    window.show_only("Changes")
    window.press("Changes", "Review Changes Since")
    window.pick("trunk")
    expect(window.view("Changes").locator(".pane-header")).to_contain_text(f"{other.root.name} · since trunk")
    window.open(shop.root / "shop/tax.py")
    expect(window.view("Changes").locator(".pane-header")).to_contain_text(f"{shop.root.name} · uncommitted")
    expect(window.view("Changes")).to_contain_text("Nothing has changed")


def test_an_untrusted_workspace_runs_nothing(window, shop, programs):
    window.probe("setting", "security.workspace.trust.startupPrompt", "never")
    window.probe("setting", "security.workspace.trust.enabled", True)
    (programs / "pid").unlink()
    window.load(shop.root)
    expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    assert window.probe("extensionsNamed", "dossier") == []
    assert not (programs / "pid").exists()
