"""The plugin in real Neovim."""

import os
import signal
from contextlib import suppress

import psutil
import pynvim
import pytest

from codedossier.operations.catalog import PUBLIC_NAMES
from editors.programs import CHECKOUT, neovim_program
from project import DOSSIER, eventually
from shop import HOSTILE_SUBJECT

pytestmark = pytest.mark.xdist_group("neovim")

SET_UP = """
vim.opt.runtimepath:append(...)
require("dossier").setup({ cmd = select(2, ...) })
_G.notices = {}
vim.notify = function(message) table.insert(notices, message) end
-- Picks the first item that has the next of the texts in `picks`.
vim.ui.select = function(items, options, choose)
  local wanted = table.remove(picks, 1)
  choose(vim.iter(items):find(function(item) return options.format_item(item):find(wanted, 1, true) end))
end
"""
# Neovim 0.11 draws lenses after the line and 0.12 above it, so this reads the marks.
LENS_TEXT = """
local texts = {}
for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, { ... - 1, 0 }, { ... - 1, -1 }, { details = true })) do
  for _, chunk in ipairs(mark[4].virt_text or (mark[4].virt_lines or {})[1] or {}) do
    table.insert(texts, chunk[1])
  end
end
return vim.trim(table.concat(texts))
"""
# In one request, since a window may close between two.
WINDOW_TEXTS = """
return vim.tbl_map(function(window)
  return { window, table.concat(vim.api.nvim_buf_get_lines(vim.fn.winbufnr(window), 0, -1, false), "\\n") }
end, vim.api.nvim_tabpage_list_wins(0))
"""
# One that offers lenses, and notes what it is asked.
OTHER_SERVER = """
_G.asked = {}
local function start(dispatchers)
  return {
    request = function(method, _, reply)
      table.insert(asked, method)
      reply(nil, method == "initialize" and { capabilities = { codeLensProvider = {} } } or {})
      return true, #asked
    end,
    notify = function() return true end,
    is_closing = function() return false end,
    terminate = function() dispatchers.on_exit(0, 0) end,
  }
end
return vim.lsp.start({ name = "other", cmd = start })
"""
# Holds the answer to the next refined search back, and then gives its rows in reverse.
HOLD_AND_REVERSE = """
local server = require("dossier.server")
local ask = server.ask
function server.ask(client, name, parameters)
  local answer = ask(client, name, parameters)
  if name == "rows" and parameters.arguments.refine ~= false then
    server.ask, _G.held = ask, coroutine.running()
    coroutine.yield()
    answer.rows = vim.iter(answer.rows):rev():totable()
  end
  return answer
end
"""


@pytest.fixture(scope="module")
def shared_nvim(shop, tmp_path_factory):
    shop.ask("index")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        (python := tmp_path_factory.mktemp("bin") / "python").write_text('#!/bin/sh\necho ran "$@"\n')
        python.chmod(0o755)
        patch.setenv("PATH", str(python.parent), prepend=os.pathsep)
        nvim = pynvim.attach("child", argv=[neovim_program(), "--clean", "-n", "--embed", "--headless"])
    nvim.chdir(str(shop.root))
    nvim.exec_lua(SET_UP, str(CHECKOUT / "extension/nvim"), DOSSIER)
    yield nvim
    with suppress(EOFError):
        nvim.quit()
    nvim.close()


@pytest.fixture
def nvim(shared_nvim):
    yield shared_nvim
    notices = shared_nvim.exec_lua("local seen = notices; notices = {}; return seen")
    shared_nvim.command("tabnew | tabonly! | call setqflist([], 'f')")
    assert (notices, shared_nvim.vvars["errmsg"]) == ([], "")


def edit(nvim, path, line=1):
    nvim.command(f"edit! +{line} {path}")
    eventually(lambda: nvim.exec_lua("return #vim.lsp.get_clients({ bufnr = 0 })"))


def quickfix(nvim):
    entries = eventually(nvim.funcs.getqflist)
    return [(nvim.funcs.bufname(each["bufnr"]).rpartition("/")[2], each["lnum"]) for each in entries if each["valid"]]


def window_showing(nvim, text):
    def look():
        return dict(nvim.exec_lua(WINDOW_TEXTS))

    shown = eventually(look, lambda shown: text in "\n".join(shown.values()))
    return next(window for window in nvim.current.tabpage.windows if text in shown.get(window.handle, ""))


def press_on(nvim, text, key):
    window = nvim.current.window = window_showing(nvim, text)
    window.cursor = (next(number for number, line in enumerate(window.buffer, 1) if text in line), 0)
    nvim.feedkeys(nvim.replace_termcodes(key), "x")


def wait_for_cursor(nvim, name, line):
    eventually(lambda: (nvim.funcs.expand("%:t"), nvim.funcs.line(".")), lambda place: place == (name, line))


def take_notice(nvim):
    return eventually(lambda: nvim.exec_lua("return table.remove(notices)"))


def test_a_lens_shows_and_each_part_opens_what_it_counts(nvim):
    edit(nvim, "shop/tax.py", 5)
    parts = ["3 commits", "33% fixes", "3 callers"]
    eventually(lambda: nvim.command("redraw") or nvim.exec_lua(LENS_TEXT, 5), lambda text: text == " | ".join(parts))
    nvim.exec_lua("picks = { 'callers' }; vim.lsp.codelens.run()")
    assert quickfix(nvim) == [("cart.py", 9), ("invoice.py", 6), ("test_tax.py", 5)]
    nvim.command("cclose")
    nvim.exec_lua("picks = { 'commits', 'Round prices' }; vim.lsp.codelens.run()")
    assert window_showing(nvim, "return amount * (1").options["diff"]
    assert window_showing(nvim, "return round(amount").buffer[0] == "def with_tax(amount, country):"
    assert "Round prices · Grace · 2024-01-06" in nvim.current.window.options["winbar"]
    nvim.command("tabclose")
    edit(nvim, "store/courier.py", 9)
    nvim.exec_lua("picks = { '2024-01-03  Give the courier' }; vim.cmd('Dossier commits')")
    eventually(lambda: nvim.current.window.options["winbar"].startswith("Moved unchanged from store/audit.py"))
    assert len(nvim.current.tabpage.windows) == 1


def test_every_jump_follows_unsaved_text_and_new_code_reads_as_new(nvim):
    edit(nvim, "shop/cart.py")
    cart = nvim.current.buffer
    cart[0:0] = [""] * 12
    nvim.command("hide edit +6 shop/tax.py | Dossier sidebar")
    press_on(nvim, "cart.py:8", "<CR>")
    wait_for_cursor(nvim, "cart.py", 21)
    assert nvim.funcs.expand("<cword>") == "with_tax"
    nvim.command("Dossier callers with_tax")
    assert ("cart.py", 20) in quickfix(nvim)
    nvim.command("cclose")
    nvim.exec_lua("picks = { '__init__' }; vim.cmd('1wincmd w | Dossier! search Cart.__init__')")
    wait_for_cursor(nvim, "cart.py", 17)
    cart[19:20] = ["    def fresh(self):", "        pass", "    # Was total(", "    def amount(self, country):"]
    nvim.feedkeys("21G")
    window_showing(nvim, "New code")
    nvim.command("Dossier callers")
    assert "this code is new" in take_notice(nvim)
    eventually(lambda: nvim.command("redraw") or nvim.exec_lua(LENS_TEXT, 17))
    eventually(lambda: nvim.command("redraw") or not any(nvim.exec_lua(LENS_TEXT, line) for line in range(20, 24)))
    nvim.command("edit!")


def test_a_route_leads_to_its_clients_and_its_flow_keeps_a_trail(nvim):
    edit(nvim, "front/client.js", 3)
    nvim.command("normal! fo")
    eventually(lambda: nvim.exec_lua("return #vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/definition' })"))
    nvim.exec_lua("vim.lsp.buf.definition()")
    wait_for_cursor(nvim, "views.py", 11)
    lens = "GET /api/orders/{number} | 1 client | 1 commit | 1 caller"
    eventually(lambda: nvim.command("redraw") or nvim.exec_lua(LENS_TEXT, 11), lambda text: text == lens)
    nvim.exec_lua("picks = { '1 client' }; vim.lsp.codelens.run()")
    assert quickfix(nvim) == [("client.js", 3)]
    nvim.command("cclose")
    nvim.exec_lua("picks = { 'GET' }; vim.lsp.codelens.run()")
    press_on(nvim, "calls find_order", "o")
    eventually(lambda: nvim.current.buffer[0].startswith("store/orders.py:14"))
    press_on(nvim, "reads Order", "<BS>")
    press_on(nvim, "renders order.html", "<CR>")
    wait_for_cursor(nvim, "views.py", 13)
    nvim.exec_lua("picks = { 'DELETE' }; vim.cmd('Dossier! routes https://shop.example/api/orders/42?full=1')")
    wait_for_cursor(nvim, "views.py", 22)


def test_the_architecture_opens_a_module_and_why_opens_a_ticket(nvim):
    edit(nvim, "front/views.py", 12)
    nvim.exec_lua("vim.ui.open = vim.notify; vim.cmd('Dossier why')")
    press_on(nvim, "#7  https", "<CR>")
    assert take_notice(nvim) == "https://github.com/example/shop/issues/7"
    press_on(nvim, "a.example", "<CR>")
    nvim.command("close | Dossier architecture")
    press_on(nvim, "0  store/  ", "o")
    press_on(nvim, "courier.py, audit.py", "<BS>")
    press_on(nvim, "0  store/  ", "<CR>")
    wait_for_cursor(nvim, "orders.py", 1)


def test_tests_run_in_a_terminal_once_the_workspace_is_trusted(nvim):
    edit(nvim, "shop/tax.py", 6)
    nvim.exec_lua("picks = { 'Cancel' }; vim.cmd('Dossier run-tests')")
    eventually(lambda: nvim.exec_lua("return #picks == 0"))
    assert len(nvim.current.tabpage.windows) == 1
    nvim.exec_lua("picks = { 'Run' }; vim.cmd('Dossier run-tests')")
    window_showing(nvim, "ran -m pytest tests/test_tax.py")
    nvim.command("Dossier test-change :/Deliver")
    window_showing(nvim, "ran -m pytest tests/test_courier.py")


def test_the_sidebar_follows_a_rename_and_a_branch_and_what_is_left_behind_is_a_diagnostic(nvim, shop):
    def left_behind():
        return nvim.exec_lua("return vim.tbl_map(function(each) return each.lnum + 1 end, vim.diagnostic.get())")

    edit(nvim, "store/courier.py", 9)
    nvim.command("Dossier sidebar")
    assert "▾ Callees  1" in window_showing(nvim, "Courier.pack").buffer
    edit(nvim, "shop/web.py", 9)
    press_on(nvim, "notify_customer  web.py", "p")
    try:
        nvim.command("wincmd p | %s/notify_customer/tell_customer/ | 1 | write")
        sidebar = window_showing(nvim, "tell_customer  web.py")
        assert eventually(left_behind) == [87]
        shop.git("checkout", "-qfb", "earlier", "HEAD~1")
        eventually(lambda: "updating" in sidebar.options["winbar"])
        eventually(lambda: "updating" not in sidebar.options["winbar"])
        assert sidebar.buffer[0].strip().startswith("notify_customer")
        eventually(left_behind, lambda lines: not lines)
        assert nvim.funcs.getcompletion("Dossier review base=ma", "cmdline") == ["base=main"]
    finally:
        shop.git("checkout", "-qf", "main")
        nvim.command("edit!")
        shop.ask("index")


def test_the_lenses_of_another_server_stay_off(nvim):
    nvim.command("edit shop/mail.py")
    other = nvim.exec_lua(OTHER_SERVER)
    eventually(lambda: nvim.command("redraw") or nvim.exec_lua(LENS_TEXT, 1), lambda text: "commit" in text)
    assert nvim.exec_lua("return vim.lsp.get_client_by_id(...).attached_buffers[vim.fn.bufnr()] ~= nil", other)
    asked = nvim.exec_lua("vim.lsp.get_client_by_id(...):stop(true); return asked", other)
    assert "initialize" in asked and "textDocument/codeLens" not in asked


def test_the_float_has_the_dossier_of_the_function_around_the_cursor(nvim):
    edit(nvim, "shop/checkout.py", 30)
    nvim.command("Dossier")
    assert nvim.api.win_get_config(window_showing(nvim, "Needed more fixes than most"))["relative"]


def test_risk_signs_follow_unsaved_text_and_can_be_turned_off(nvim):
    def signs():
        marks = nvim.api.buf_get_extmarks(0, -1, 0, -1, {"type": "sign", "details": True})
        return [(row + 1, details["sign_text"].strip()) for _, row, _, details in marks]

    edit(nvim, "shop/checkout.py")
    assert eventually(signs) == [(5, "▲")]
    nvim.command("Dossier signs")
    assert signs() == []
    nvim.current.buffer[0:0] = ["", ""]
    nvim.command("Dossier signs")
    assert eventually(signs) == [(7, "▲")]
    nvim.command("edit!")


def test_the_sidebar_follows_the_cursor_expands_and_jumps(nvim):
    edit(nvim, "shop/tax.py", 6)
    nvim.command("Dossier sidebar")
    window_showing(nvim, HOSTILE_SUBJECT)
    press_on(nvim, "Cart.total", "<Tab>")
    window_showing(nvim, "Possible callers")
    nvim.exec_lua("require('dossier.sidebar').reload()")
    press_on(nvim, "checkout.py:5", "<CR>")
    wait_for_cursor(nvim, "checkout.py", 6)
    press_on(nvim, "Add coupon 40", "<CR>")
    eventually(lambda: nvim.current.window.options["diff"])
    before, after = ("\n".join(window.buffer) for window in nvim.current.tabpage.windows)
    assert "SAVE39" in after and "SAVE39" not in before


@pytest.mark.parametrize(
    ("command", "places"),
    [
        ("search notify the customer limit=1", [("web.py", 8)]),
        ("search preset:hotspots limit=1", [("checkout.py", 5)]),
        ("search preset:hotspots labels=commitCount=high|extreme limit=1", [("checkout.py", 5)]),
        ("callees", [("cart.py", 8), ("tax.py", 5)]),
        ("callers rate depth=2 limit=2", [("tax.py", 1), ("tax.py", 5), ("cart.py", 8)]),
        ("trace-path rate", [("cart.py", 8), ("tax.py", 5), ("tax.py", 1)]),
        ("risk-overlay", [("cart.py", 5), ("cart.py", 8)]),
        ("review base=HEAD~1", [("checkout.py", 5), ("checkout.py", 5)]),
        ("similar shop/mail.py:1 limit=1", [("payments.py", 1)]),
    ],
)
def test_an_operation_fills_the_quickfix_list(nvim, command, places):
    edit(nvim, "shop/cart.py", 9)
    nvim.command(f"Dossier {command}")
    assert quickfix(nvim) == places


def test_a_reviews_findings_lead_the_quickfix_list(nvim, shop):
    tax = (shop.root / "shop/tax.py").read_text()
    edit(nvim, "shop/cart.py")
    try:
        shop.write({"shop/tax.py": tax.replace("rate(country):", "rate(country, day):")}).ask("index")
        nvim.command("Dossier review")
        assert quickfix(nvim)[0] == ("tax.py", 6)
        assert "error rate has a new signature" in " ".join(" ".join(e["text"] for e in nvim.funcs.getqflist()).split())
    finally:
        shop.write({"shop/tax.py": tax}).ask("index")


def test_a_search_opens_hits_from_an_added_folder(nvim, new_project):
    other = new_project().write({"shop/tax.py": "def levy():\n    pass\n"})
    other.ask("index")
    edit(nvim, "shop/tax.py")
    nvim.exec_lua("vim.lsp.buf.add_workspace_folder(...)", str(other.root))
    try:
        nvim.command("Dossier search levy")
        assert quickfix(nvim) == [("tax.py", 1)]
        entry = next(each for each in nvim.funcs.getqflist() if each["valid"])
        assert nvim.api.buf_get_name(entry["bufnr"]) == str(other.root / "shop/tax.py")
    finally:
        nvim.command("cclose")
        # Neovim says that the folder was not there, even as it removes it.
        nvim.exec_lua("vim.lsp.buf.remove_workspace_folder(...); notices = {}", str(other.root))


def test_a_search_lists_at_once_and_is_refined_around_what_is_selected(nvim):
    edit(nvim, "shop/tax.py")
    nvim.exec_lua(HOLD_AND_REVERSE)
    nvim.command("Dossier search tax")
    first = quickfix(nvim)
    eventually(lambda: nvim.exec_lua("return held ~= nil"))
    nvim.command("cfirst | cnext | cnext")
    selected = nvim.funcs.getqflist({"idx": 0})["idx"]
    entry = nvim.funcs.getqflist()[selected - 1]
    nvim.exec_lua("coroutine.resume(held)")
    assert len(first) > 5
    eventually(lambda: quickfix(nvim), lambda places: places == first[::-1])
    now = nvim.funcs.getqflist({"idx": 0, "winid": 0, "nr": "$"})
    assert (nvim.funcs.getqflist()[now["idx"] - 1], now["nr"]) == (entry, 1)
    assert nvim.funcs.line(".", now["winid"]) == now["idx"] != selected
    nvim.command("cclose")


def test_with_a_bang_the_places_go_to_a_picker_and_a_range_is_an_example(nvim):
    edit(nvim, "shop/mail.py")
    nvim.exec_lua("picks = { 'payments' }")
    nvim.command("2,12Dossier! similar")
    wait_for_cursor(nvim, "payments.py", 1)


def test_commands_work_from_an_empty_buffer_and_say_what_is_wrong(nvim):
    nvim.command("Dossier status")
    window_showing(nvim, "symbols  done")
    nvim.command("close")
    for command, complaint in (
        ("callers", "the cursor is not in an indexed symbol"),
        ("callers with_taxx", "shop/tax.py::with_tax"),
        ("callers rate dept=2", "did you mean depth"),
        ("calers", 'unknown command "calers"; choose from'),
    ):
        nvim.command(f"Dossier {command}")
        assert complaint in take_notice(nvim)


def test_completion_has_every_operation_its_options_presets_and_symbols(nvim):
    def complete(line):
        return nvim.funcs.getcompletion(f"Dossier {line}", "cmdline")

    edit(nvim, "shop/tax.py")
    assert {name.replace("_", "-") for name in PUBLIC_NAMES} | {"sidebar"} <= set(complete(""))
    assert complete("search retry preset:bug") == ["preset:bugHunt"]
    assert complete("callers with_") == ["with_tax"]
    assert complete("cycles level=f") == ["level=file", "level=function"]


def test_checkhealth_reports_the_command_and_the_index(nvim):
    edit(nvim, "shop/tax.py")
    nvim.command("checkhealth dossier")
    report = "\n".join(window_showing(nvim, "history: done").buffer)
    assert "OK dossier 0." in report and "ERROR" not in report


def test_a_server_that_dies_says_how_to_restart_it(nvim):
    edit(nvim, "shop/tax.py")
    own, processes = nvim.funcs.getpid(), psutil.process_iter(["ppid", "cmdline"])
    (server,) = (each for each in processes if each.info["ppid"] == own and "lsp" in (each.info["cmdline"] or ()))
    server.send_signal(signal.SIGKILL)
    eventually(lambda: take_notice(nvim), lambda notice: ":Dossier restart" in notice)
    nvim.command("Dossier restart")
    eventually(lambda: nvim.command("redraw") or nvim.exec_lua(LENS_TEXT, 5), lambda text: "3 callers" in text)
    nvim.exec_lua("notices = {}")


def test_the_help_tags_are_current(nvim, tmp_path):
    doc = CHECKOUT / "extension/nvim/doc"
    (tmp_path / "dossier.txt").write_bytes((doc / "dossier.txt").read_bytes())
    nvim.command(f"helptags {tmp_path}")
    assert (doc / "tags").read_text() == (tmp_path / "tags").read_text()
    nvim.command("help :Dossier")
    assert nvim.funcs.expand("%:t") == "dossier.txt"
