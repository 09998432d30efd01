"""Express, Fastify and Hono."""

from codedossier.syntax.extract import extract
from links import check_links

SHOP = """
    #- routes/orders.js
    const router = require("express").Router();
    const orders = require("../controllers/orders");
    const { signedIn, wrap } = require("../guards");
    router.get("/open", orders.list);  // route: GET /api/orders/open > list
    router.use(signedIn);  // hook: signedIn > signedIn
    router.get("/:id", async (req, res) => {  // route: GET /api/orders/{id} > GET /:id
      res.render("orders/show");  // template: orders/show > views/orders/show.ejs
    });
    router.route("/")
      .get(orders.list)  // route: GET /api/orders/ > list
      .post(signedIn, orders.create);  // route: POST /api/orders/ > create
    router.put("/:id", wrap(async (req, res) => {}));  // route: PUT /api/orders/{id} > PUT /:id
    router.delete("/:id", wrap(orders.list));  // route: DELETE /api/orders/{id} > list
    module.exports = router;
    #- controllers/orders.js
    const { wrap } = require("../guards");
    const mustache = require("mustache");
    exports.list = function (req, res) {
      res.status(200).render("orders/show");  // template: orders/show > views/orders/show.ejs
      mustache.render("orders/show");  // template:
    };
    exports.create = wrap(async (req, res) => {});
    #- guards.js
    exports.signedIn = (req, res, next) => next();
    exports.wrap = (fn) => (req, res, next) => fn(req, res).catch(next);
    #- legacy.js
    module.exports = function (app) {
      app.get("/old", function (req, res) {});  // route: GET /old > exports.GET /old
    };
    function install(Vue, cache, data) {
      Vue.use(install);  // hook:
      cache.get("key", install);  // route:
      cache.post("/orders", data);  // route:
    }
    #- app.ts
    import express, { Router } from "express";
    import cors from "cors";
    const app = express();
    const api = Router().use("/orders", require("./routes/orders"))
      .get("/ping", (req, res) => {});  // route: GET /api/ping > api.GET /ping
    app.use(cors());  // hook: cors > external
    app.use("/api", api);
    require("./legacy")(app);
    app.get("env");  // route:
    app.use((req, res, next) => next());  // hook: use > use
    const hidden = Router();
    hidden.get("/x", (req, res) => {});  // route: GET /…/x > unresolved
    app.use(process.env.PREFIX, hidden);  // hook:
    #- views/orders/show.ejs
    <p>Order</p>
"""


def test_express(shared_project):
    check_links(shared_project, SHOP)
    covered = {each["name"] for each in shared_project.ask("callers", symbol="signedIn")["callers"]}
    assert {"GET /:id", "PUT /:id", "create"} <= covered
    assert "GET /ping" not in covered


def test_a_table_of_routers_is_mounted_row_by_row(shared_project):
    check_links(
        shared_project,
        """
        #- app.js
        const express = require("express");
        const app = express(), users = express.Router(), carts = express.Router();
        function list() {}
        users.get("/", list);  // route: GET /users/ > list
        carts.get("/", list);  // route: GET /carts/ > list; GET /old/ > list
        const rows = [{ path: "/users", router: users }, { path: "/carts", router: carts }];
        rows.forEach((row) => app.use(row.path, row.router));  // hook:
        for (const { path, router } of [{ path: "/old", router: carts }]) app.use(path, router);
        """,
    )


def test_an_inline_handler_is_a_function_that_holds_its_registration_and_renames_nothing():
    source = """router.get(
      "/orders/:id",
      signedIn,
      async (req, res) => {
        const order = find();
        function format() {}
      },
    );
    $.get("/orders", function (rows) {});
    cache.get("orders", (error, rows) => {});
    """
    found = {each.local_id: (each.start_line, each.end_line) for each in extract("a.js", source).definitions}
    assert found == {"GET /orders/:id": (1, 8), "format": (6, 6), "(top level)": (9, 10)}


def test_fastify(shared_project):
    check_links(
        shared_project,
        """
        #- users.js
        function guard() {}
        function show() {}
        export default async function users(fastify) {
          fastify.get("/:id", { preHandler: [guard] }, show);  // route: GET /v1/users/{id} > show
          fastify.post("/", { onRequest: guard, handler: show });  // hook: guard > guard
          const me = { method: ["PUT", "PATCH"], url: "/me", handler: show };
          fastify.route(me);  // route: PUT /v1/users/me > show; PATCH /v1/users/me > show
        }
        #- app.js
        import Fastify from "fastify";
        import users from "./users.js";
        const app = Fastify();
        app.register(async (api) => {
          api.addHook("onRequest", async (request) => {});  // hook: onRequest > onRequest
          api.register(users, { prefix: "/users" });
        }, { prefix: "/v1" });
        app.register(async (api) => {
          api.get("/ping", async () => "pong");  // route: GET /v2/ping > GET /ping
        }, { prefix: "/v2" });
        app.inject({ method: "PUT", url: "/v1/users/me" });  // request: PUT /v1/users/me > show
        """,
    )


def test_fastify_loads_folders(shared_project):
    check_links(
        shared_project,
        """
        #- src/app.js
        const path = require("node:path");
        module.exports = async function (fastify) {
          fastify.register(require("@fastify/autoload"), { dir: path.join(__dirname, "routes") });
        };
        #- src/routes/api/tasks/index.js
        export default async function tasks(fastify) {
          fastify.get("/:id", async () => 1);  // route: GET /api/tasks/{id} > tasks.GET /:id
        }
        #- src/unloaded/index.js
        export default async function others(fastify) {
          fastify.get("/:id", async () => 1);  // route: GET …/{id} > unresolved
        }
        """,
    )


def test_hono(shared_project):
    check_links(
        shared_project,
        """
        #- books.ts
        import { Hono } from "hono";
        export const books = new Hono()
          .get("/:id", (c) => c.json({}))  // route: GET /api/books/{id} > books.GET /:id
          .delete((c) => c.json({}))  // route: DELETE /api/books/{id} > books.DELETE /:id
          .post("/", (c) => c.get("user"));  // route: POST /api/books/ > books.POST /
        #- app.ts
        import { Hono } from "hono";
        import { books } from "./books";
        function timed() {}
        const app = new Hono().basePath("/api");
        app.use("/books/*", timed);  // hook: timed > timed
        app.route("/books", books);
        app.on("PUT", "/x", timed);  // route: PUT /api/x > timed
        app.request("/api/books", { method: "POST" });  // request: POST /api/books > books.POST /
        """,
    )
