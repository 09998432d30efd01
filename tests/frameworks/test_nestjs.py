"""NestJS, Next.js and Node's events."""

from links import check_links


def test_nestjs(shared_project):
    check_links(
        shared_project,
        """
        #- main.ts
        import { NestFactory } from "@nestjs/core";
        async function start() {
          const app = await NestFactory.create(Object);
          app.setGlobalPrefix("api");
        }
        #- app.module.ts
        import { MiddlewareConsumer, Module } from "@nestjs/common";
        import { registerAs } from "@nestjs/config";
        import { APP_GUARD, RouterModule } from "@nestjs/core";
        import { Carts, Orders } from "./orders";
        const shop = registerAs("shop", () => ({ mail: { host: "" } }));
        @Module({ controllers: [Carts] })
        class Baskets {}
        RouterModule.register([{ path: "shop", children: [{ path: "mine", module: Baskets }] }]);
        class Limit { canActivate() {} }
        class Log { use() {} }
        @Module({
          providers: [{ provide: APP_GUARD, useClass: Limit }],  // hook: Limit > Limit, Limit.canActivate
        })
        export class App {
          configure(consumer: MiddlewareConsumer) {
            consumer.apply(Log).forRoutes(Orders);  // hook: Log > Log, Log.use
          }
        }
        #- orders.ts
        import { Controller, Get, Post, UseGuards } from "@nestjs/common";
        import { InjectQueue, Process, Processor } from "@nestjs/bull";
        import { ConfigService } from "@nestjs/config";
        import { EventEmitter2, OnEvent } from "@nestjs/event-emitter";
        import { Queue } from "bull";
        class Owner { canActivate() {} }
        @Controller("orders")
        export class Orders {
          constructor(
            private events: EventEmitter2, private config: ConfigService, @InjectQueue("mail") private mail: Queue,
          ) {}
          @Get(":id")  // route: GET /api/orders/{id} > Orders.show
          @UseGuards(Owner)  // hook: Owner > Owner, Owner.canActivate
          show() {
            this.config.get("shop.mail.host");  // config: shop.mail.host > shop
          }
          @Post()  // route: POST /api/orders > Orders.create
          create() {
            this.events.emit("order.placed");  // event: order.placed > Mail.placed
            this.mail.add("receipt", {});  // event: mail receipt > Mail.receipt
          }
        }
        @Controller({ path: "carts", version: "2" })
        export class Carts {
          @Get()  // route: GET /api/v2/shop/mine/carts > Carts.list
          list() {}
        }
        @Processor("mail")
        class Mail {
          @OnEvent("order.placed")
          placed() {}
          @Process("receipt")
          receipt() {}
          @Process("reminder")
          reminder() {}
        }
        """,
    )

    def covered(guard):
        return {each["name"] for each in shared_project.ask("callers", symbol=guard)["callers"]}

    assert covered("Owner.canActivate") == {"show"}
    assert covered("Log.use") == {"configure", "show", "create"}
    assert covered("Limit.canActivate") == {"App", "show", "create", "list"}


def test_nextjs(shared_project):
    check_links(
        shared_project,
        """
        #- web/package.json
        {"dependencies": {"next": "15"}}
        #- web/src/pages/api/orders/[id].ts
        export default function order(req, res) { res.end(); }  // route: ANY /api/orders/{id} > order
        #- web/src/pages/index.tsx
        export default function Home() { return fetch("/api/orders/1"); }  // route: GET / > Home
        #- web/src/pages/_app.tsx
        export default () => fetch("/files/a/b", { method: "POST" });  // request: POST /files/a/b > POST
        #- web/src/app/(shop)/files/[...path]/route.ts
        export async function POST(request) { request.json(); }  // route: POST /files/{path} > POST
        #- web/src/middleware.ts
        export function middleware(request) { request.json(); }  // hook: middleware > middleware
        export const config = { matcher: ["/files/:path*"] };
        #- other/package.json
        {}
        #- other/src/pages/index.tsx
        export default function Home() { return other(); }  // route:
        """,
    )
    assert [each["name"] for each in shared_project.ask("callers", symbol="middleware")["callers"]] == ["POST"]


def test_an_event_reaches_the_listeners_of_its_own_emitter(shared_project):
    check_links(
        shared_project,
        """
        #- events.ts
        import { EventEmitter } from "node:events";
        import { Queue, Worker } from "bullmq";
        class Settings extends EventEmitter {
          save() { this.emit("update"); }  // event: update > watch
        }
        const bus = new EventEmitter(), other = new EventEmitter();
        function watch(settings: Settings) { settings.on("update", () => {}); }
        function log() {}
        bus.once("update", log);
        bus.emit("update");  // event: update > log
        other.emit("update");  // event: update > unresolved
        new Worker("mail", log);
        new Queue("mail").add("receipt", {});  // event: mail > log
        """,
    )


def test_routes_without_the_global_prefix_and_a_guard_that_extends_another(shared_project):
    check_links(
        shared_project,
        """
        #- main.ts
        import { Controller, Get, Post, RequestMethod, UseGuards } from "@nestjs/common";
        import { NestFactory } from "@nestjs/core";
        async function start() {
          const app = await NestFactory.create(Object);
          app.setGlobalPrefix("api", { exclude: ["files/(.*)", { path: "health", method: RequestMethod.GET }] });
        }
        class SignedIn { canActivate() {} }
        class Owner extends SignedIn { canActivate() {} }
        @Controller()
        class Site {
          @Get("health")  // route: GET /health > Site.health
          health() {}
          @Post("health")  // route: POST /api/health > Site.reset
          @UseGuards(SignedIn)
          reset() {}
          @Get("files/:name")  // route: GET /files/{name} > Site.file
          @UseGuards(Owner)
          file() {}
        }
        """,
    )
    assert [each["name"] for each in shared_project.ask("impact", symbol="Owner.canActivate")["dependants"]] == ["file"]


def test_a_global_prefix_is_its_settings_default(shared_project):
    check_links(
        shared_project,
        """
        #- main.ts
        import { Controller, Get } from "@nestjs/common";
        import { ConfigModule, ConfigService, registerAs } from "@nestjs/config";
        import { NestFactory } from "@nestjs/core";
        registerAs("app", () => ({ prefix: process.env.PREFIX || "api" }));
        function database() { return { database: { host: "" } }; }
        ConfigModule.forRoot({ load: [database] });
        async function start(config: ConfigService) {
          const app = await NestFactory.create(Object);
          app.setGlobalPrefix(config.getOrThrow("app.prefix"));
          config.get("database.host");  // config: database.host > database
        }
        @Controller("orders")
        class Orders {
          @Get() list() {}  // route: GET /api/orders > Orders.list
        }
        """,
    )
