"""Requests, settings and data in JavaScript and TypeScript."""

from links import check_links, links_by_line

SERVER = """
        #- server.js
        const app = require("express")();
        function show() {}
        function create() {}
        app.get("/api/orders/:id", show);
        app.post("/api/orders", create);
"""


def test_requests(shared_project):
    check_links(
        shared_project,
        SERVER
        + """
        #- api.ts
        import axios from "axios";
        export default axios.create({ baseURL: "/api" });
        #- client.ts
        import axios from "axios";
        import api from "./api";
        import { client, request as __request } from "./generated";
        function all(id, options) {
          api.get(`orders/${id}`);  // request: GET /api/orders/… > show
          api({ url: "/orders", method: "post" });  // request: POST /api/orders > create
          axios("/api/orders/1", { headers: {} });  // request: GET /api/orders/1 > show
          fetch("/api/orders", options);  // request: ANY /api/orders > create
          fetch("/api/orders");  // request: GET /api/orders > unresolved
          fetch("https://example.com/api/orders/1");  // request: GET https://example.com/api/orders/1 > external
          $.ajax({ url: "/api/orders", type: "POST" });  // request: POST /api/orders > create
          $.getJSON("/api/orders/" + id, () => {});  // request: GET /api/orders/… > show
          (options.client ?? client).get<Order>({ url: "/api/orders/{id}" });  // request: GET /api/orders/{id} > show
          __request(options, { method: "POST", url: "/api/orders" });  // request: POST /api/orders > create
          new Map().get("/api/orders/1");  // request:
          cy.intercept({ method: "POST", url: "/api/orders" });  // request:
        }
        #- orders.spec.ts
        import request from "supertest";
        import { test } from "@playwright/test";
        test("orders", async ({ page, request: api }) => {
          await request(app).post("/api/orders").expect(200);  // request: POST /api/orders > create
          cy.request("POST", "/api/orders");  // request: POST /api/orders > create
          cy.request("/api/orders/1");  // request: GET /api/orders/1 > show
          await page.goto("/api/orders/1");  // request: GET /api/orders/1 > show
          await api.post("/api/orders");  // request: POST /api/orders > create
        });
        """,
    )


def test_react_query_leads_on_and_what_a_library_calls_is_not_dead(shared_project):
    check_links(
        shared_project,
        """
        #- page.ts
        import { useMutation, useQuery } from "@tanstack/react-query";
        function useOrders() {
          useQuery({ queryKey: [], queryFn: () => 1 });  // event: queryFn > useOrders.queryFn
          return { save: useMutation({ mutationFn: () => 1 }) };
        }
        function remove() {}
        function unused() {}
        export function Page() {
          useOrders().save.mutate();  // event: mutationFn > useOrders.mutationFn
          const { mutate: drop } = useMutation({ mutationFn: remove });
          drop();  // event: remove > remove
          const socket = new WebSocket("/");
          socket.onmessage = () => {};
          return [{ useFactory: () => 1 }];
        }
        Page.getInitialProps = () => {};
        """,
    )
    found = shared_project.ask("search", query="is:deadCandidates")
    assert [each["name"] for each in found["results"]] == ["unused"]


def test_the_environment(shared_project):
    check_links(
        shared_project,
        """
        #- settings.ts
        const a = process.env.PORT, b = process.env["HOST"];  // config: PORT > unresolved; HOST > unresolved
        const { MODE } = import.meta.env;  // config: MODE > unresolved
        function read(job) { return job.env.PORT; }  // config:
        """,
    )


def test_prisma(shared_project):
    check_links(
        shared_project,
        """
        #- prisma/schema.prisma
        model User {
          id    Int    @id @default(autoincrement())
          email String @unique @db.VarChar(80)
          name  String?

          @@unique([email, name])
          @@map("users")
        }
        #- users.ts
        import { PrismaClient } from "@prisma/client";
        import Stripe from "stripe";
        class Database extends PrismaClient {}
        function all(db: Database, stripe: Stripe) {
          db.user.findMany({ where: { OR: [{ email: "" }] } });  // query: User > User; User.email > User.email
          db.user.create({ data: { nick: "" } });  // query: User > User; User.nick > unresolved
          db.user.findUnique({ where: { email_name: {} } });  // query: User > User; User.email_name > User
          db.$transaction((tx) => tx.user.deleteMany());  // query: User > User
          stripe.user.create({ data: {} });  // query:
        }
        """,
    )
    dead = shared_project.ask("search", query="is:deadCandidates")["results"]
    assert [each["name"] for each in dead] == ["all"]
    schema = "model User {\r\n  id Int @id\r\n  nick String\r\n}\r\n"
    found = links_by_line(shared_project.write({"prisma/schema.prisma": schema}))
    assert found["users.ts", 6, "query"] == ["User > User", "User.nick > User.nick"]


def test_typeorm(shared_project):
    check_links(
        shared_project,
        """
        #- users.ts
        import { BaseEntity, Column, DataSource, Entity, Repository } from "typeorm";
        @Entity()
        class User extends BaseEntity {
          @Column() email: string;
        }
        class Users {
          constructor(private users: Repository<User>, private source: DataSource) {}
          all(list: User[]) {
            this.users.findOne({ where: { email: "" } });  // query: User > User; User.email > User.email
            this.source.getRepository(User).delete(1);  // query: User > User
            this.source.manager.update(User, 1, { email: "" });  // query: User > User; User.email > User.email
            User.count();  // query: User > User
            list.find(Boolean);  // query:
          }
        }
        """,
    )
