import pytest

from lsp.editor import eventually

TAX = [(1, "1 commit · 1 caller"), (5, "3 commits · 33% fixes · 3 callers")]


async def test_each_function_has_a_lens_that_opens_its_callers(start, shop):
    editor = await start(shop)
    assert await editor.titles("shop/tax.py") == TAX
    command = (await editor.lenses("shop/tax.py"))[1].command
    assert command.command == "dossier.showCallers"
    assert (await editor.request("callers", *command.arguments))["total"] == 3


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
    refreshes = editor.lens_refreshes
    editor.save("a.py", text + "def second():\n    first()\n")
    assert (await editor.request("callers", {"symbol": "first"}))["callers"][0]["name"] == "second"
    await eventually(lambda: editor.lens_refreshes > refreshes)
    await eventually(lambda: editor.titles("a.py"), lambda titles: titles[0] == (1, "1 commit · 1 caller"))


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
