"""Requests through an application's own clients, and URLs that its functions build."""

from links import check_links, links_by_line

SERVER = """
    #- server.js
    const app = require("express")();
    function show() {}
    function create() {}
    function page() {}
    function user() {}
    app.get("/api/orders/:id", show);
    app.post("/api/orders", create);
    app.get("/orders/:id", page);
    app.get("/user", user);
"""

WRAPPERS = """
    #- http.js
    function request(method, path) { return fetch("/api" + path, { method }); }
    export function read(path) { return request("GET", path); }
    export function send(path) { return request("POST", path); }
    export const urls = { order: (id) => `/api/orders/${id}`, under(path) { return "/api/" + path; } };
    export function again(path) { return again(path + "/a"); }
    #- page.js
    import { again, read, send, urls } from "./http";
    function all(id) {
      read(`/orders/${id}`);  // request: GET /api/orders/… > show
      send("/orders");  // request: POST /api/orders > create
      fetch(urls.order(id));  // request: GET /api/orders/… > show
      fetch(urls.under("orders/7"));  // request: GET /api/orders/7 > show
      fetch(again("/api"));  // request: GET … > unresolved
    }
"""


def test_a_wrapper_of_a_wrapper_and_a_function_that_builds_the_url(shared_project):
    check_links(shared_project, SERVER + WRAPPERS)
    edited = (shared_project.root / "http.js").read_text().replace('"/api" + path', "path")
    assert links_by_line(shared_project.write({"http.js": edited}))["page.js", 3, "request"] == ["GET /orders/… > page"]


def test_a_client_of_no_known_kind_counts_where_a_route_fits_beyond_doubt(shared_project):
    check_links(
        shared_project,
        SERVER
        + """
    #- orders.ts
    import { inject } from "@angular/core";
    import nock from "nock";
    interface Requests { get(url: string): void }
    class Cache { get(key: string) {} }
    function all(requests: Requests, github, cache: Cache, id) {
      requests.get(`/api/orders/${id}`);  // request: GET /api/orders/… > show
      inject(HttpClient).post("api/orders");  // request: POST /api/orders > create
      requests.get("/orders/1");  // request:
      requests.get("/api/carts/1");  // request:
      github.get("/user");  // request:
      cache.get("/api/orders/1");  // request:
      nock("http://localhost").get("/api/orders/1");  // request:
    }
    #- test_orders.py
    def test_orders(browser):
        browser.get("/user")  # request: GET /user > user
        browser.get("/orders/1")  # request: GET /orders/1 > page
        {"/user": 1}.get("/user")  # request:
    """,
    )


def test_the_default_base_of_axios_holds_for_its_project(shared_project):
    check_links(
        shared_project,
        SERVER
        + """
    #- main.js
    import axios from "axios";
    axios.defaults.baseURL = "/api";
    #- page.js
    import axios from "axios";
    axios.get("/orders/1");  // request: GET /api/orders/1 > show
    #- other/package.json
    {}
    #- other/page.js
    import axios from "axios";
    axios.get("/orders/1");  // request: GET /orders/1 > page
    """,
    )


def test_an_unknown_host_fits_no_route_that_takes_anything_and_a_wrapped_guard_has_its_name(shared_project):
    check_links(
        shared_project,
        """
    #- server.js
    const app = require("express")();
    const caught = (handler) => handler;
    const signedIn = caught(async (req, res, next) => {});
    function page() {}
    app.get("*", signedIn, page);  // hook: signedIn > signedIn
    fetch(process.env.BANK + "/v2/payments");  // request: GET …/v2/payments > unresolved
    """,
    )


def test_ky_got_bull_and_the_routes_of_openapi(shared_project):
    check_links(
        shared_project,
        """
    #- server.ts
    import { OpenAPIHono, createRoute } from "@hono/zod-openapi";
    import Queue from "bull";
    import got from "got";
    import ky from "ky";
    const app = new OpenAPIHono(), mails = new Queue("mails");
    function show() {}
    function deliver() {}
    app.openapi(createRoute({ method: "get", path: "/api/orders/{id}" }), show);  // route: GET /api/orders/{id} > show
    mails.process(deliver);
    function all() {
      ky.create({ prefixUrl: "/api" }).get("orders/1");  // request: GET /api/orders/1 > show
      got("http://localhost/api/orders/1");  // request: GET http://localhost/api/orders/1 > show
      mails.add({});  // event: mails > deliver
    }
    """,
    )
