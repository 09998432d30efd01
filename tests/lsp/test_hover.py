import json
import re
from html import escape
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from codedossier.frontends.lsp.hover import sparkline
from codedossier.frontends.markdown import command_link, prose
from codedossier.operations.editor.cursor import Activity
from shop import HOSTILE_AUTHOR, HOSTILE_SUBJECT


async def hover_text(editor, path, line, character):
    editor.open(path)
    return (await editor.hover(path, line, character)).contents.value


def render(markdown):
    renderer = MarkdownIt()
    renderer.validateLink = lambda link: True
    return renderer.render(markdown)


async def test_a_definitions_hover_is_its_dossier(start, shop):
    text = await hover_text(await start(shop), "shop/checkout.py", 5, 6)
    for expected in (
        "▲ high risk",
        "Needed more fixes than most: 5 of 11 commits.",
        "11 commits *(extreme)* · 5 fixes *(extreme)*",
        "**Owners** Ada 100%",
        f"[`handle_order`]({(shop.root / 'shop/web.py').as_uri()}#L4)",
        "**Tests** none",
        "Add coupon 40 · Ada",
    ):
        assert expected in text
    assert re.search("`[▂-█][▁-█]{15}` over", text)


async def test_a_resolved_call_has_its_targets_hover_and_an_ambiguous_one_has_none(start, shop):
    editor = await start(shop)
    assert "**Tests** [`test_british_prices_gain_a_fifth`]" in await hover_text(editor, "shop/cart.py", 9, 17)
    assert "too few commits to judge" in await hover_text(editor, "shop/tax.py", 1, 5)
    assert await editor.hover("shop/invoice.py", 10, 32) is None
    assert await editor.hover("shop/cart.py", 900, 0) is None


async def test_a_repositorys_words_stay_text_among_the_hovers_own_links(start, shop):
    page = render(await hover_text(await start(shop, options={"plugin": "vscode"}), "shop/tax.py", 5, 6))
    assert f"<code>{escape(HOSTILE_SUBJECT)}</code>" in page
    assert f"<code>{HOSTILE_AUTHOR}</code>" in page
    onward = {"showRevision", "showHistory", "showCallers", "showCallGraph", "showImpact", "findSimilar"}
    assert set(re.findall(r'href="command:([^?"]*)', page)) == {f"dossier.{name}" for name in onward}


@pytest.mark.parametrize(
    "text",
    [
        "a `` b ` c",
        "`",
        "<b>x</b>",
        "![](x)",
        "_a_",
        "*a*",
        "&lt;",
        "$(zap)",
        "\\",
        "http://a.example",
        "www.a.example",
    ],
)
def test_markup_becomes_a_code_span(text):
    assert render(f"by {prose(text)}") == f"<p>by <code>{escape(text)}</code></p>\n"


def test_ordinary_words_are_left_alone():
    subject = "Don't call with_tax twice (#12): 5% faster, says José"
    assert prose(subject) == subject


def test_a_command_link_survives_being_decoded_twice():
    argument = {"symbol": "a%20b.py::f(int) #1"}
    query = re.fullmatch(r"\[x\]\(command:dossier\.y\?([^()\s#]*)\)", command_link("x", "y", argument))[1]
    assert json.loads(unquote(unquote(query))) == [argument]


def test_a_sparkline_tells_one_commit_from_none():
    assert sparkline(Activity(days=9, commits=[0, 1, 50, 100])) == "▁▂▅█"
