"""What operations make of links."""

from contextlib import closing

import pytest

from codedossier.model import DossierError, NotFound
from links import check_links
from project import Project, split_files

SHOP = """
    #- shop/store.py
    def save(cursor, order):
        cursor.execute("INSERT INTO orders (id) VALUES (%s)", [order])
    def is_known(cursor):
        return cursor.execute("SELECT 1 FROM users")
    def rounded(total): ...
    def total():
        return rounded(1)
    class Row:
        def delete(self): ...
    class Order(Row): ...
    #- shop/app.py
    from flask import Flask, render_template, url_for
    from shop.store import is_known, save, total
    app = Flask(__name__)
    @app.before_request
    def sign_in():
        is_known(None)
    @app.post("/orders/<int:id>")
    def place(id):
        total()
        save(None, id)
        return render_template("done.html")
    @app.get("/orders/<int:id>")
    def show(id): ...
    @app.get("/orders/new")
    def blank():
        return url_for("show")
    #- shop/templates/done.html
    <p>{{ thanks }}</p>
    #- schema.sql
    CREATE TABLE orders (id int);
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with closing(Project(tmp_path_factory.mktemp("shop"))) as project:
        yield project.write(split_files(SHOP))


@pytest.mark.parametrize(
    ("query", "handlers"),
    [
        (None, ["blank", "show", "place"]),
        ("shop", ["blank", "show", "place"]),
        ("post", ["place"]),
        ("/orders/7", ["show", "place"]),
        ("/orders/seven", []),
    ],
)
def test_routes_by_pattern_or_scope(shop, query, handlers):
    assert [route["handler"]["name"] for route in shop.ask("routes", query=query)["routes"]] == handlers


def test_a_route_has_its_hooks_and_clients(shop):
    assert shop.text("routes", query="GET /orders/7").splitlines() == [
        "1 route",
        "  GET    /orders/{id}  shop/app.py:13  show  1 client, through sign_in",
        "    client shop/app.py:15  blank  GET /orders/new",
    ]


def test_flow_goes_from_the_hooks_to_what_is_written_and_rendered(shop):
    assert shop.text("flow", symbol="POST /orders/7").splitlines() == [
        "shop/app.py:8  place  POST /orders/{id}",
        "  hook sign_in  shop/app.py:5",
        "    calls is_known  shop/store.py:3",
        "      reads users  unresolved  shop/store.py:4",
        "  handler place  shop/app.py:8",
        "    calls total  shop/store.py:6",
        "    calls save  shop/store.py:1",
        "      writes orders  shop/store.py:2",
        "    renders done.html  shop/app.py:11",
    ]


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ("POST /orders/{id}", "place"),
        ("post /orders/:number", "place"),
        ("GET https://shop.example.com/orders/7?full=1", "show"),
        ("/orders/new", "blank"),
        ("Order#delete", "delete"),
    ],
)
def test_a_symbol_by_its_url_or_through_an_heir(shop, reference, name):
    assert shop.ask("callers", symbol=reference)["symbol"]["name"] == name


def test_a_template_by_its_name(shop):
    assert [each["name"] for each in shop.ask("callers", symbol="done.html")["callers"]] == ["place"]


def test_a_url_that_fits_two_handlers_or_none(shop):
    with pytest.raises(DossierError, match="fits 2 symbols"):
        shop.ask("flow", symbol="/orders/7")
    with pytest.raises(NotFound, match="no route fits"):
        shop.ask("flow", symbol="PUT /orders/7")


def test_search_overview_and_status_know_the_routes(shop):
    shop.ask("index")
    line = '10.0.0.1 - - [01/Mar/2024:10:00:00 +0000] "POST /orders/7?new=1 HTTP/1.1" 500 12'
    assert shop.found(line)[0] == "place"
    overview = shop.ask("overview")
    assert (overview["routes"], overview["entryPoints"][0]["route"]) == (3, "POST /orders/{id}")
    assert shop.ask("status")["links"]["sql"] == {"resolved": 1, "ambiguous": 0, "external": 0, "unresolved": 1}


def test_a_query_is_one_step_with_its_columns(shared_project):
    check_links(
        shared_project,
        """
        #- schema.prisma
        model Order {
          id   Int @id
          paid Boolean
        }
        #- pay.ts
        import { PrismaClient } from "@prisma/client";
        const db = new PrismaClient();
        export function pay(id: number) {
          db.order.update({ where: { id }, data: { paid: process.env.IS_FREE } });  // config: IS_FREE > unresolved
        }
        interface Environment { IS_FREE: string }
        """,
    )
    _, query = shared_project.ask("flow", symbol="pay")["steps"]
    assert (query["action"], query["name"], sorted(query["columns"])) == ("writes", "Order", ["id", "paid"])
    assert [each["name"] for each in shared_project.ask("callers", symbol="IS_FREE")["callers"]] == ["pay"]


def test_a_graph_names_each_channel(shop):
    edges = shop.ask("graph", symbol="place", direction="out")["edges"]
    assert [(each["relation"], each["target"].partition("::")[2]) for each in edges] == [
        ("calls", "save"),
        ("calls", "total"),
        ("template", "done.html"),
        ("hook", "sign_in"),
    ]


def test_each_route_of_one_handler_has_its_own_clients(shared_project):
    check_links(
        shared_project,
        """
        #- app.py
        import requests
        from fastapi import FastAPI
        from sqlmodel import Session, SQLModel
        class Ping(SQLModel, table=True): ...
        app = FastAPI()
        @app.get("/ping")
        @app.get("/ping/fail")
        def ping(session: Session, body):
            session.add(Ping.model_validate(body))  # query: Ping > Ping
        def give_up():
            requests.get("http://localhost/ping/fail")
        """,
    )
    routes = shared_project.ask("routes")["routes"]
    assert [(each["url"], each["clientsTotal"]) for each in routes] == [("/ping", 0), ("/ping/fail", 1)]
