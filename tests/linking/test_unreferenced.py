from codedossier.store.database import snapshot
from codedossier.store.graph import unreferenced_symbols
from codedossier.store.symbols import symbols_by_key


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
    """).export("calls")
    with snapshot(project.database_file) as db:
        names = {symbol.name for symbol in symbols_by_key(db, unreferenced_symbols(db)).values()}
    assert names == {"_dead_method", "dead_function", "deadScript", "deadJava", "deadGo"}
