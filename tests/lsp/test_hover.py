import re

from markdown_it import MarkdownIt

from shop import HOSTILE_AUTHOR, HOSTILE_SUBJECT


async def hover_text(editor, path, line, character):
    editor.open(path)
    return (await editor.hover(path, line, character)).contents.value


async def test_a_definitions_hover_is_its_dossier(start, shop):
    text = await hover_text(await start(shop), "shop/checkout.py", 5, 6)
    for expected in ("high risk", "Keeps needing fixes: 5 of 11 commits.", "Add coupon 40", "Ada", "handle_order"):
        assert expected in text


async def test_a_resolved_call_has_its_targets_hover_and_an_ambiguous_one_has_none(start, shop):
    editor = await start(shop)
    assert "Round prices" in await hover_text(editor, "shop/cart.py", 9, 17)
    assert await editor.hover("shop/invoice.py", 10, 32) is None
    assert await editor.hover("shop/cart.py", 900, 0) is None


async def test_a_repositorys_words_stay_text(start, shop):
    renderer = MarkdownIt()
    renderer.validateLink = lambda link: True
    page = renderer.render(await hover_text(await start(shop), "shop/tax.py", 5, 6))
    assert f"<code>{HOSTILE_SUBJECT.replace('<', '&lt;').replace('>', '&gt;')}</code>" in page
    assert f"<code>{HOSTILE_AUTHOR}</code>" in page
    assert {link.partition(":")[0] for link in re.findall(r'href="(.*?)"', page)} == {"file"}
