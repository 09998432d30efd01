import pytest
from lsprotocol import types

from lsp.editor import eventually

TAX = [(1, "1 commit · 1 caller"), (5, "3 commits · 33% fixes · 3 callers")]


async def test_each_function_has_a_lens_that_opens_its_callers(start, shop):
    editor = await start(shop)
    assert await editor.titles("shop/tax.py") == TAX
    command = (await editor.lenses("shop/tax.py"))[1].command
    assert command.command == "dossier.showCallers"
    assert (await editor.request("callers", *command.arguments))["total"] == 3


async def test_a_plugin_gets_a_lens_for_each_part_that_the_settings_choose(start, shop):
    parts = ["risk", "owner", "commits", "fixes", "callers", "tests"]
    editor = await start(shop, options={"plugin": "neovim", "dossier": {"lenses": parts}})
    assert [(lens.command.title, lens.command.command) for lens in await editor.lenses("shop/checkout.py")] == [
        ("▲ high risk", "dossier.showSymbol"),
        ("Ada 100%", "dossier.showSymbol"),
        ("11 commits", "dossier.showHistory"),
        ("45% fixes", "dossier.showFixes"),
        ("1 caller", "dossier.showCallers"),
        ("0 tests", "dossier.showTests"),
    ]


async def test_settings_apply_at_once_and_wrong_ones_are_named(start, shop):
    editor = await start(shop)
    editor.configure(lenses=["fixes"], hover=False)
    assert await editor.titles("shop/tax.py") == [(1, "too few commits to judge"), (5, "33% fixes")]
    assert await editor.hover("shop/tax.py", 5, 6) is None
    await eventually(lambda: editor.lens_refreshes)
    editor.configure(lenses=["bugs"])
    editor.configure(lens=[])
    assert (await editor.titles("shop/tax.py"))[1] == (5, "33% fixes")
    wrong_value, wrong_name = (each.message for each in editor.client.messages)
    assert "lenses should be 'route', 'clients'" in wrong_value
    assert "did you mean lenses" in wrong_name
    editor.configure(lenses=[])
    assert await editor.titles("shop/tax.py") == []


async def test_a_class_has_a_lens_and_a_test_is_not_said_to_lack_callers(start, shop):
    editor = await start(shop)
    assert (await editor.titles("shop/invoice.py"))[0] == (4, "1 commit · 0 users")
    assert await editor.titles("tests/test_tax.py") == [(4, "1 commit")]


async def test_risk_hints_follow_the_text_and_the_setting(start, shop):
    editor = await start(shop)
    text, uri = editor.open("shop/checkout.py"), editor.document("shop/checkout.py").uri
    (hint,) = await eventually(lambda: editor.client.diagnostics.get(uri))
    assert (hint.range.start.line, hint.severity) == (4, types.DiagnosticSeverity.Hint)
    assert hint.message.startswith("High risk. Longer than most")
    editor.edit("shop/checkout.py", "\n\n" + text)
    await eventually(lambda: editor.client.diagnostics[uri][0].range.start.line == 6)
    editor.configure(riskDiagnostics=False)
    await eventually(lambda: not editor.client.diagnostics[uri])


async def test_lenses_follow_unsaved_text_which_stays_out_of_the_index(start, shop):
    editor = await start(shop)
    text = editor.open("shop/tax.py")
    editor.edit("shop/tax.py", "def half_typed(\n\f\n" + text.replace("(amount,", "(amount, extra,"))
    assert await editor.titles("shop/tax.py") == [(line + 2, title) for line, title in TAX]
    editor.edit("shop/tax.py", text.partition("\n\n\n")[2].replace("\n", "\r\n"))
    assert await editor.titles("shop/tax.py") == [(1, TAX[1][1])]
    assert [each["name"] for each in (await editor.request("symbol", {"symbol": "shop/tax.py"}))["outline"]] == [
        "rate",
        "with_tax",
    ]


async def test_a_save_updates_the_index_and_has_lenses_refreshed(start, project):
    project.commit("Start", {"a.py": "def first():\n    pass\n"})
    editor = await start(project)
    text = editor.open("a.py")
    await eventually(lambda: editor.titles("a.py"), lambda titles: titles == [(1, "1 commit · 0 callers")])
    refreshes, after = editor.lens_refreshes, [(1, "1 commit · 1 caller"), (3, "no commits yet · 0 callers")]
    editor.save("a.py", text + "def second():\n    first()\n")
    assert (await editor.request("callers", {"symbol": "first"}))["callers"][0]["name"] == "second"
    await eventually(lambda: editor.lens_refreshes > refreshes)
    await eventually(lambda: editor.titles("a.py"), lambda titles: titles == after)


@pytest.mark.parametrize(("encoding", "start_column"), [("utf-8", 20), ("utf-16", 18), ("utf-32", 17)])
async def test_ranges_count_in_the_clients_encoding(start, project, encoding, start_column):
    project.write({"a.js": "/* 🎉 */ function go() {}\n"}).ask("index")
    editor = await start(project, encoding=encoding)
    editor.open("a.js")
    (lens,) = await editor.lenses("a.js")
    assert (lens.range.start.character, lens.range.end.character) == (start_column, start_column + 2)
    assert (await editor.hover("a.js", 1, start_column)).range == lens.range
    assert await editor.hover("a.js", 1, start_column - 1) is None


async def test_buffers_that_are_not_in_the_index_get_nothing_and_no_error(start, shop, tmp_path):
    editor = await start(shop)
    for path in ("untitled:Untitled-1", f"git:{shop.root}/shop/tax.py?ref=HEAD", tmp_path / "a.py", "shop/new.py"):
        editor.open(path, "def rate(country):\n    pass\n")
        assert await editor.titles(path) == []
        assert await editor.hover(path, 1, 5) is None
    assert editor.client.messages == []
