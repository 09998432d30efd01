"""What holds for the links of every framework."""

import pytest

from codedossier.frameworks.joining.urls import canonical
from links import check_links, links_by_line
from project import split_files

SHOP = """
    #- shop/orders.py
    from fastapi import APIRouter, Depends
    def signed_in(): ...
    def audit(): ...
    router = APIRouter(prefix="/orders", dependencies=[Depends(signed_in)])  # hook: signed_in > signed_in
    @router.get("/{id}")  # route: GET /api/orders/{id} > show; GET /v2/orders/{id} > show
    def show(id): ...
    @router.get("/latest")
    def latest(): ...
    @router.delete("/{id}", dependencies=[Depends(audit)])  # hook: audit > audit
    def remove(id): ...
    #- shop/main.py
    from fastapi import FastAPI
    from shop import orders
    PREFIX = "/api"
    app = FastAPI()
    app.include_router(orders.router, prefix=PREFIX)
    app.include_router(orders.router, prefix="/v2")
    #- tests/test_orders.py
    from fastapi.testclient import TestClient
    def test_show(client: TestClient, id, url):
        client.get(f"/api/orders/{id}?full=1")  # request: GET /api/orders/…?full=1 > show
        client.get("http://web:80/api/orders/latest")  # request: GET http://web:80/api/orders/latest > latest
        client.post("/api/orders/1")  # request: POST /api/orders/1 > unresolved
        client.get("https://example.com/api/orders/1")  # request: GET https://example.com/api/orders/1 > external
        client.get(url)  # request: GET … > unresolved
        client.get(f"/{url}/{url}/{id}")  # request: GET /…/…/… > unresolved
        {}.get("/api/orders/1")  # request:
    def test_remove(client: TestClient):
        client.delete("/v2/orders/1/")  # request: DELETE /v2/orders/1/ > remove
"""


def test_a_request_reaches_the_route_that_fits_it_best(shared_project):
    check_links(shared_project, SHOP)


def test_links_are_edges_and_a_hook_leads_to_the_routes_that_it_covers(shared_project):
    check_links(shared_project, SHOP)
    (caller,) = shared_project.ask("callers", symbol="remove")["callers"]
    assert (caller["name"], caller["sites"][0]["relation"]) == ("test_remove", "request")
    covered = {each["name"] for each in shared_project.ask("callers", symbol="signed_in")["callers"]}
    assert covered == {"router", "show", "latest", "remove"}
    assert {each["name"] for each in shared_project.ask("callers", symbol="audit")["callers"]} == {"remove"}


def test_rivals_are_ambiguous_and_an_unknown_prefix_is_not_guessed(shared_project):
    check_links(
        shared_project,
        """
        #- app.py
        from fastapi import APIRouter, FastAPI
        from fastapi.testclient import TestClient
        one, two = FastAPI(title="one"), FastAPI(title="two")
        @one.get("/ping")
        def first(): ...
        @two.get("/ping")
        def second(): ...
        loose = APIRouter()
        @loose.get("/lost")  # route: GET …/lost > unresolved
        def lost(): ...
        left = APIRouter()
        right = APIRouter()
        left.include_router(right)
        right.include_router(left)
        @left.get("/round")  # route: GET …/round > unresolved
        def round(): ...
        def probe(client: TestClient):
            client.get("/ping")  # request: GET /ping > ambiguous
            client.get("/lost")  # request: GET /lost > unresolved
        """,
    )
    assert [each["name"] for each in shared_project.ask("callers", symbol="first")["possible"]] == ["probe"]


def test_a_template_is_found_under_its_root_in_the_askers_project(shared_project):
    check_links(
        shared_project,
        """
        #- shop/pyproject.toml
        #- shop/views.py
        from flask import render_template as render
        def page():
            render("list.html")  # template: list.html > shop/templates/list.html
            render("row.html")  # template: row.html > unresolved
        #- shop/templates/list.html
        <ul></ul>
        #- shop/templates/parts/row.html
        <li></li>
        #- blog/pyproject.toml
        #- blog/templates/list.html
        <ol></ol>
        """,
    )


def test_any_run_of_edits_equals_a_fresh_index(new_project):
    files = split_files(SHOP)
    project = new_project().write(files)
    for path, old, new in [
        ("shop/main.py", '"/api"', '"/shop"'),
        ("shop/orders.py", "def audit", "# Moved.\nother = APIRouter()\ndef audit"),
        ("shop/orders.py", '"/orders"', '"/sales"'),
        ("tests/test_orders.py", "/api/orders", "/shop/sales"),
        ("shop/orders.py", "def show", "def view"),
        ("shop/main.py", "app.include_router(orders.router, prefix=PREFIX)", ""),
    ]:
        before = links_by_line(project)
        files[path] = files[path].replace(old, new)
        assert links_by_line(project.write(files)) != before
        if new.startswith(("def", "/shop")):
            assert links_by_line(project) == links_by_line(new_project().write(files))
    assert links_by_line(project.write({"shop/orders.py": None}))["tests/test_orders.py", 11, "request"] == [
        "DELETE /v2/orders/1/ > unresolved"
    ]


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("/a/<int:id>/<name>/<path:rest>", "/a/{id:int}/{name}/{rest:path}"),
        ("/a/{id:[0-9]+}/{code:\\w{3}}/{*rest}", "/a/{id:int}/{code}/{rest:path}"),
        ("/a/:id(\\d+)/:page?/*", "/a/{id:int}/{page:optional}/{rest:path}"),
        ("/files/{name...}", "/files/{name:path}"),
    ],
)
def test_parameters_have_one_spelling(written, url):
    assert canonical(written) == url == canonical(url)
