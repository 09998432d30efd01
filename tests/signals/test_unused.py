"""What `is:deadCandidates` lists, and how sure it is."""


def unused(project):
    found = project.ask("search", query="is:deadCandidates", limit=50)["results"]
    sureness = [each["signals"]["unusedConfidence"]["value"] for each in found]
    assert sureness == sorted(sureness, reverse=True)
    return {each["name"]: each["signals"]["unusedConfidence"]["label"] for each in found}


def test_only_what_nothing_can_reach_is_unreferenced(project):
    project.write("""
        #- shop/__init__.py
        from .cart import Cart
        #- shop/cart.py
        import threading
        class Base:
            label = ""
            def inherited(self): ...
        class Cart(Base):
            label = "cart"
            def public(self): ...
            def _dead_method(self): ...
        class Worker(threading.Thread):
            def run(self): ...
        @app.route("/")
        def index():
            Worker()
            Cart().public()
        def dead_function():
            dead_function()
        #- database/versions/a1_start.py
        down_revision = None
        def upgrade(): ...
        #- shop/migrations/0001_initial.py
        def forwards(): ...
        #- web.js
        const tax = require('./tax')
        app.get('/', function handler() {})
        function deadScript() {}
        #- Main.java
        class Main {
          private Main() {}
          enum Size { SMALL }
          public static void main(String[] arguments) { Size.values(); }
          @GetMapping("/") void page() {}
          @Override public String toString() {}
          void deadJava() {}
        }
        #- main.go
        package main
        type disk struct{}
        func (d disk) flush() {}
        func (d disk) deadGo() {}
        func main() { any(disk{}).(interface{ flush() }).flush() }
    """)
    assert unused(project) == {
        "_dead_method": "sure",
        "dead_function": "sure",
        "deadScript": "sure",
        "deadJava": "likely",
        "deadGo": "likely",
    }


def test_strings_settings_and_libraries_use_code_and_routes_and_templates_die_too(project):
    project.write("""
        #- jobs.yaml
        nightly: shop.send_digest
        #- README.md
        `forgotten` is described here.
        #- shop.py
        import flask, library
        app = flask.Flask(__name__)
        LIMIT = 3
        def send_digest(): ...
        def forgotten(): ...
        def on_paid(): ...
        class Converter:
            def to_url(self): ...
        library.register(Converter)
        @app.get("/orders")
        def orders(event):
            globals()[f"on_{event}"]()
            flask.render_template(f"mails/{event}.html")
            flask.render_template("mails/footer.html")
            return flask.render_template("orders.html")
        @app.get("/cart")
        def cart(): ...
        @app.get("/legacy")
        def legacy(): ...
        @app.get("/help")
        def help_page(): ...
        @app.get("/robots.txt")
        def robots(): ...
        @library.user_loader
        def load_user(): ...
        class Config:
            POOL_SIZE = 5
        app.config.from_object(Config())
        #- static/dialog.js
        class Dialog { constructor() {} }
        library.wrap(Dialog);
        new Dialog.Part();
        #- static/locale.js
        $.fn.table.locales["de"] = { formatSearch: function () {} };
        #- static/ajax/libs/chart/pie.js
        function alertObject() {}
        #- templates/orders.html
        <a href="/orders">{% block title %}{% endblock %}</a> <a href="/cart">Cart</a> <a href="/help">Help</a>
        #- templates/old.html
        <p>Old</p>
        #- templates/404.html
        <p>Gone</p>
        #- templates/mails/footer.html
        <p>Bye</p>
        #- templates/mails/welcome.html
        <p>Hello</p>
    """)
    assert unused(project) == {"forgotten": "sure", "old.html": "likely", "LIMIT": "possible", "legacy": "possible"}
    assert "send_digest" in unused(project.write({"jobs.yaml": None}))
