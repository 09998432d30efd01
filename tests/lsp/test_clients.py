"""Editors differ in which folders they offer, how they spell them, and what they can show."""

from types import SimpleNamespace

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp.editor import eventually


def folder(path):
    return SimpleNamespace(root=path)


async def test_a_folder_may_have_characters_that_a_uri_escapes(start, new_project, tmp_path):
    (tmp_path / "C").mkdir()
    projects = [new_project(tmp_path / name).write({"a.py": "def total(): ...\n"}) for name in ("C#/shop", "100%25?")]
    editor = await start(*projects)
    await eventually(lambda: editor.request("search", {"query": "total"}), lambda found: found["total"] == 2)
    assert [lens.range.start.line for lens in await eventually(lambda: editor.lenses("a.py"))] == [0]


@pytest.mark.parametrize("linked", [".", "shop"])
async def test_places_are_spelt_as_the_open_folder_is(start, shop, tmp_path, linked):
    (link := tmp_path / "link").symlink_to(shop.root / linked)
    package = link / "shop" if linked == "." else link
    editor = await start(folder(link), profile="neovim")
    (found, *_) = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("with_tax"))
    assert found.location.uri == (package / "tax.py").as_uri()
    hover = await editor.hover(found.location.uri, 5, 6)
    assert f"({(package / 'cart.py').as_uri()}#L8)" in hover.contents.value


async def test_a_home_folder_and_those_above_it_are_declined(start, new_project, own_home, tmp_path, monkeypatch):
    home = new_project(tmp_path / "user").write({"taxes/own.py": "def private_sum(): ...\n"})
    # Some keep their dotfiles in a repository there.
    home.git("init", "-q")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home.root))

    def by_root_uri(parameters):
        parameters.workspace_folders, parameters.root_uri = None, home.root.as_uri()

    editor = await start(adjust=by_root_uri)
    with pytest.raises(JsonRpcException, match="your home folder"):
        await editor.request("search", {"query": "private_sum"})
    assert str(home.root) in editor.client.messages[0].message

    code = new_project(home.root / "code").write({"a.py": "def public_sum(): ...\n"})
    added = [types.WorkspaceFolder(uri=each.as_uri(), name=each.name) for each in (tmp_path, code.root)]
    change = types.WorkspaceFoldersChangeEvent(added=added, removed=[])
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event=change))
    await eventually(lambda: len(editor.client.messages) == 2)
    assert (await editor.request("index"))["root"] == str(code.root)
    assert [index.name.partition("-")[0] for index in own_home.iterdir() if index.is_dir()] == ["code"]


async def test_an_editor_with_no_plugin_can_run_a_lens(start, shop):
    async def run_lens(editor):
        lens = (await editor.lenses("shop/tax.py"))[1].command
        assert lens.command in editor.capabilities.execute_command_provider.commands
        await editor.client.workspace_execute_command_async(types.ExecuteCommandParams(lens.command, lens.arguments))

    editor = await start(shop)

    @editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
    def pick(question):
        return next(action for action in question.actions if "Cart.total" in action.title)

    await run_lens(editor)
    (shown,) = editor.client.shown_documents
    assert (shown.uri, shown.selection.start.line + 1) == (editor.document("shop/cart.py").uri, 9)

    plain = await start(shop, adjust=lambda parameters: setattr(parameters.capabilities, "window", None))
    await run_lens(plain)
    assert plain.client.messages[0].message.startswith("with_tax has 3 callers.\n")
    assert "Cart.total at shop/cart.py:9" in plain.client.messages[0].message

    with_plugin = await start(shop, options={"plugin": "vscode"})
    assert not with_plugin.capabilities.execute_command_provider.commands


async def test_an_editor_that_reads_no_markdown_gets_none(start, shop):
    def only_plain_text(parameters):
        parameters.capabilities.text_document.hover.content_format = [types.MarkupKind.PlainText]

    contents = (await (await start(shop, adjust=only_plain_text)).hover("shop/checkout.py", 5, 6)).contents
    assert contents.kind == types.MarkupKind.PlainText
    assert "\nOwners Ada 100%\nCallers handle_order\n" in contents.value
    assert not set("*`[") & set(contents.value)


async def test_a_chat_tools_arguments_are_taken_as_meant(start, shop):
    editor = await start(shop)

    async def text(budget, **arguments):
        question = {"operation": "search", "arguments": {"query": "total", **arguments}, "budget": budget}
        return (await editor.request("text", question))["text"]

    wanted = await text(800, paths=["shop/cart.py"])
    assert "shop/cart.py" in wanted and "shop/invoice.py" not in wanted
    assert await text("800", paths="shop/cart.py", root="", mode="", limit=None) == wanted
    assert await text(None, paths='["shop/cart.py"]', commit="") == wanted
