"""An application's own wrappers, and routers that are passed to its functions."""

from links import check_links, links_by_line
from project import split_files

WRAPPED = """
    #- helpers.py
    from fastapi import APIRouter
    from fastapi.testclient import TestClient
    from flask import render_template
    def page(title, name):
        return render_template(f"pages/{name}.html")  # template: pages/….html > unresolved
    def changed(name):
        name = name.lower()
        return render_template(name)
    def call(client: TestClient, path):
        return client.get("/api" + path)
    def order(client: TestClient, id):
        return client.get(f"/api/orders/{id}")  # request: GET /api/orders/… > add_routes.show
    def add_routes(router: APIRouter):
        @router.get("/{id}")  # route: GET /api/orders/{id} > add_routes.show
        def show(id): ...
    def add_all(router: APIRouter):
        add_routes(router)
    #- main.py
    from fastapi import APIRouter, FastAPI
    from helpers import add_all, call, changed, order, page
    app, orders = FastAPI(), APIRouter()
    app.include_router(orders, prefix="/api/orders")
    add_all(orders)
    def use(client, name):
        page("Home", "home")  # template: pages/home.html > templates/pages/home.html
        page(name="home", title="Home")  # template: pages/home.html > templates/pages/home.html
        page("Home", name)  # template:
        changed("pages/home.html")  # template:
        call(client, f"/orders/{name}")  # request: GET /api/orders/… > add_routes.show
        order(client, "7")  # request:
    #- templates/pages/home.html
    <p>Home</p>
"""


def test_what_is_passed_on_counts_where_it_is_written(shared_project):
    check_links(shared_project, WRAPPED)


def test_an_edit_to_a_wrapper_reaches_its_callers(shared_project):
    check_links(shared_project, WRAPPED)
    helpers = (
        split_files(WRAPPED)["helpers.py"].replace('f"pages/', 'f"parts/').replace("add_routes(router)\n", "pass\n")
    )
    found = links_by_line(shared_project.write({"helpers.py": helpers}))
    assert found["main.py", 7, "template"] == ["parts/home.html > unresolved"]
    assert found["helpers.py", 14, "route"] == ["GET …/{id} > unresolved"]


def test_a_parameter_without_a_type_is_a_router_only_if_one_is_passed(shared_project):
    check_links(
        shared_project,
        """
        #- views.py
        def register(app):
            @app.route("/about")  # route: GET /site/about > register.about
            def about(): ...
            @app.get("/news")  # route: GET /site/news > register.news
            def news(): ...
        def remember(cache):
            @cache.get("/news")  # route:
            def news(): ...
        #- main.py
        from flask import Blueprint, Flask
        from views import register, remember
        app, site = Flask(__name__), Blueprint("site", __name__, url_prefix="/site")
        register(site)
        remember({})
        app.register_blueprint(site)
        """,
    )


def test_routers_in_a_loop_of_a_subclass_and_made_with_new(shared_project):
    check_links(
        shared_project,
        """
        #- main.py
        from fastapi import APIRouter, FastAPI
        class Signed(APIRouter): ...
        app, orders, users = FastAPI(), Signed(prefix="/orders"), APIRouter(prefix="/users")
        for router in (orders, users):
            app.include_router(router, prefix="/api")
        @orders.get("/")  # route: GET /api/orders/ > index
        def index(): ...
        #- server.js
        import express from "express";
        import { Hono } from "hono";
        function show() {}
        new Hono().get("/books", show);  // route: GET /books > show
        export function register(signedIn) {
          express().route("/carts").put(signedIn, show);  // route: PUT /carts > show
        }
        """,
    )
