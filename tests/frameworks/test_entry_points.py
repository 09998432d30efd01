from codedossier.store.database import snapshot
from codedossier.store.symbols import symbols_by_key


def test_entry_points_go_by_resolved_name(project):
    project.write("""
        #- app.py
        from unittest import mock
        from celery import shared_task as job
        from flask import Flask
        from sanic import Sanic
        import click, requests
        class App(Flask): ...
        app, other = App(), Sanic()
        @app.route("/")
        def yes_inherited(): ...
        @job
        def yes_renamed(): ...
        @other.get("/")
        def yes_library_without_a_table(): ...
        @click.group()
        def yes_group(): ...
        @yes_group.command()
        def yes_command(): ...
        def set_up(passed):
            @passed.post("/")
            def yes_unknown_receiver(): ...
        @mock.patch("a")
        def patched(): ...
        @requests.get
        def fetched(): ...
        #- Job.java
        package shop;
        import org.springframework.stereotype.Service;
        @Service @interface YesJob {}
        #- Shop.java
        package shop;
        import org.springframework.web.bind.annotation.*;
        import lombok.experimental.Path;
        class Shop {
          @GetMapping void yesWildcard() {}
          @Path void anotherLibrarys() {}
        }
        @YesJob class YesThroughOwnAnnotation {}
        #- List.vue
        <template><yes-row @click="yesClick" /></template>
        <script>
        function yesClick() {}
        function YesRow() {}
        function unmentioned() {}
        export default { mounted() {}, watch: { yesWatched() {} } }
        </script>
        #- main.rs
        use serde::Serialize;
        #[derive(Debug, Serialize)] struct Row { yes_field: u8 }
        #[derive(Debug)] struct Plain { field: u8 }
        #[actix_web::get("/")] fn yes_page() {}
        #[inline] fn plain() {}
        #- Shop.cs
        class Shop { [HttpGet("a")] void YesAction() {} [Obsolete] void Old() {} }
    """).export("calls")
    with snapshot(project.database_file) as db:
        keys = [key for (key,) in db.execute("SELECT symbol FROM implicit_uses WHERE reason = 'entry point'")]
        found = {symbol.name for symbol in symbols_by_key(db, keys).values()}
    named = {symbol["name"] for symbol in project.export("symbols") if symbol["name"].lower().startswith("yes")}
    assert len(named) == 15 and found == {*named, "mounted"}
