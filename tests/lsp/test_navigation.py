"""The standard requests through which an editor with no plugin reaches the graph."""

from lsprotocol import types

from lsp.editor import eventually

OFF = {"dossier": {"callHierarchy": False, "workspaceSymbols": False, "definitions": False}}


def span(place):
    return place.start.line + 1, place.start.character, place.end.character


async def test_the_call_hierarchy_goes_both_ways_with_exact_ranges(start, shop):
    editor = await start(shop, profile="neovim")
    client = editor.client
    text = editor.open("shop/cart.py")
    at_a_call = types.CallHierarchyPrepareParams(**editor.at("shop/cart.py", 9, 17))
    (item,) = await client.text_document_prepare_call_hierarchy_async(at_a_call)
    assert (item.name, item.uri, span(item.selection_range)) == (
        "with_tax",
        editor.document("shop/tax.py").uri,
        (5, 4, 12),
    )
    incoming = await client.call_hierarchy_incoming_calls_async(types.CallHierarchyIncomingCallsParams(item=item))
    assert {call.from_.name: span(*call.from_ranges) for call in incoming} == {
        "Cart.total": (9, 15, 23),
        "Invoice.total": (6, 15, 23),
        "test_british_prices_gain_a_fifth": (5, 11, 19),
    }
    (outgoing,) = await client.call_hierarchy_outgoing_calls_async(types.CallHierarchyOutgoingCallsParams(item=item))
    assert (outgoing.to.name, span(*outgoing.from_ranges)) == ("rate", (6, 31, 35))
    editor.edit("shop/cart.py", "\n" * 12 + text)
    incoming = await client.call_hierarchy_incoming_calls_async(types.CallHierarchyIncomingCallsParams(item=item))
    assert (span(incoming[0].from_.selection_range), span(*incoming[0].from_ranges)) == ((20, 8, 13), (21, 15, 23))


async def test_workspace_symbols_match_scattered_letters_and_put_the_closest_first(start, shop):
    editor = await start(shop, profile="neovim")

    async def names(query):
        return [each.name for each in await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams(query))]

    assert (await names("rate"))[0] == "rate"
    assert await names("inv#tot") == ["Invoice.total"]
    assert await names("%") == []
    editor.configure(workspaceSymbols=False)
    assert await names("rate") == []


async def test_a_client_that_registers_nothing_later_is_told_at_the_start(start, shop):
    on, off = await start(shop, profile="neovim"), await start(shop, profile="neovim", options=OFF)
    assert on.capabilities.call_hierarchy_provider and on.capabilities.workspace_symbol_provider
    assert not off.capabilities.call_hierarchy_provider and not off.capabilities.workspace_symbol_provider
    assert not on.capabilities.references_provider


async def test_features_are_claimed_and_given_up_as_the_settings_change(start, shop):
    editor = await start(shop, options=OFF)
    assert not editor.capabilities.call_hierarchy_provider
    editor.configure(callHierarchy=True, workspaceSymbols=False, definitions=False)
    await eventually(lambda: list(editor.registered.values()) == [types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY])
    editor.configure(callHierarchy=False, workspaceSymbols=True)
    await eventually(
        lambda: set(editor.registered.values()) == {types.WORKSPACE_SYMBOL, types.TEXT_DOCUMENT_DEFINITION}
    )
