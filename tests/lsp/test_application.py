"""A web application in an editor that has no plugin: routes, links and the review."""

import pytest
from lsprotocol import types

from lsp.editor import eventually
from shop import HOSTILE_URL, SITE


@pytest.fixture(scope="module")
def site(shared_project):
    shared_project.commit("Start", SITE)
    shared_project.ask("index")
    return shared_project


def spot(editor, location):
    uri, start = location.target_uri, location.target_range.start
    return uri.removeprefix(f"{editor.root.as_uri()}/"), start.line + 1, start.character


async def test_a_link_names_its_other_end_and_leads_there_through_unsaved_text(start, site):
    editor = await start(site)
    views = editor.open("front/views.py")
    editor.edit("front/views.py", "\n" * 12 + views)
    editor.open("front/client.js")

    async def follow(*position):
        found = await editor.client.text_document_definition_async(types.DefinitionParams(**editor.at(*position)))
        hover = await editor.hover(*position)
        return [spot(editor, each) for each in found or ()], hover and hover.contents.value

    ends, hover = await follow("front/client.js", 3, 12)
    assert ends == [("front/views.py", 23, 4)]
    assert "request `GET /api/orders/{number}`" in hover and "views.py#L23)" in hover
    ends, hover = await follow("front/views.py", 25, 30)
    assert ends == [("front/templates/order.html", 1, 0)] and "**Renders**" in hover
    ends, hover = await follow("front/views.py", 24, 30)
    assert ends == [(".env.example", 2, 0)] and "`.env.example:2`" in hover
    assert await follow("front/views.py", 25, 6) == ([], None)
    assert f"route `GET {HOSTILE_URL}`" in (await follow("front/views.py", 38, 12))[1]
    titles = await editor.titles("front/views.py")
    assert titles[0] == (23, "GET /api/orders/{number} · 1 client · 1 commit · 1 caller")
    assert titles[-1][1].startswith("GET /x/$\u200b(zap)")


async def test_findings_follow_saves_unsaved_text_and_the_setting(start, site):
    editor = await start(site)
    orders, views = editor.open("store/orders.py"), editor.open("front/views.py")

    def lines():
        return [
            each.range.start.line + 1
            for each in editor.client.diagnostics.get(editor.document("front/views.py").uri, ())
        ]

    try:
        editor.save("store/orders.py", orders.replace("find_order(number)", "find_order(number, shop)"))
        await eventually(lines, lambda found: found == [13, 23])
        first = editor.client.diagnostics[editor.document("front/views.py").uri][0]
        assert (first.severity, first.code) == (types.DiagnosticSeverity.Error, "leftBehind")
        assert first.related_information[0].location.uri == editor.document("store/orders.py").uri
        editor.edit("front/views.py", "\n" + views)
        await eventually(lines, lambda found: found == [14, 24])
        editor.save("front/views.py", views.replace("return find_order(number)", "return find_order(number, 1)"))
        await eventually(lines, lambda found: found == [13])
        editor.configure(reviewDiagnostics=False)
        await eventually(lines, lambda found: not found)
    finally:
        site.write({"store/orders.py": orders, "front/views.py": views})


def arrows_of(picture):
    labels = {box["id"]: box["label"] for box in picture["boxes"]}
    return {(labels[each["source"]], each["mark"], labels[each["target"]]) for each in picture["arrows"]}


def test_a_flow_is_drawn_from_its_clients_to_its_tables(site):
    assert arrows_of(site.ask("flow_picture", symbol="GET /api/orders/7")) == {
        ("loadOrder", "plain", "GET /api/orders/{number}"),
        ("show_order", "plain", "find_order"),
        ("show_order", "plain", "order.html"),
        ("find_order", "reads", "Order"),
    }
    picture = site.ask("flow_picture", symbol="add_order")
    assert ("place_order", "writes", "Order") in arrows_of(picture)
    assert set(picture["legend"]) == {"subject", "table", "writes"}


def test_the_architecture_is_drawn_in_layers_with_what_runs_against_them(site):
    picture = site.ask("architecture_picture")
    assert arrows_of(picture) == {("front/", "plain", "store/"), ("store/", "violation", "front/")}
    assert [(box["frame"], box["onward"]) for box in picture["boxes"]] == [
        ("Layer 1", {"scope": "front"}),
        ("Layer 0", {"scope": "store"}),
    ]
