"""Modules are found as the project's own tools find them."""

import pytest

from calls import check_calls, sites_by_line

TAX = "export function tax() {}"


def test_a_tsconfig_in_all_its_forms(shared_project):
    check_calls(
        shared_project,
        f"""
        #- tsconfig.json
        {{"files": [], "references": [{{"path": "./tsconfig.main.json"}}, {{"path": "./web"}}], /* none */ }}
        #- tsconfig.main.json
        {{"include": ["main/**/*"], "compilerOptions": {{"baseUrl": "main", "paths": {{"@/*": ["lib/*"]}}}}}}
        #- presets/package.json
        {{"name": "@shop/presets"}}
        #- presets/base.json
        {{"extends": "./base.json", "compilerOptions": {{"paths": {{"@/*": ["${{configDir}}/parts/*"]}}}}}}
        #- web/tsconfig.json
        {{"extends": ["@tsconfig/strictest", "@shop/presets/base"]}}
        #- main/lib/tax.ts
        {TAX}
        #- web/parts/tax.ts
        {TAX}
        #- main/use.ts
        import {{ tax }} from "@/tax";
        tax();  // calls: main/lib/tax.ts::tax
        #- web/use.ts
        import {{ tax }} from "@/tax";
        tax();  // calls: web/parts/tax.ts::tax
        """,
    )


CONFIGURATIONS = {
    "vite.config.ts": """import { defineConfig } from "vite";
        export default defineConfig(() => ({
          resolve: { alias: [{ find: "money", replacement: fileURLToPath(new URL("./lib", import.meta.url)) }] },
        }));""",
    "vite.config.js": 'export default { resolve: { alias: { money: "/lib" } } };',
    "build/webpack.base.conf.js": """const folder = path.resolve(__dirname, "..", "lib");
        module.exports = { resolve: { alias: { money: folder, other$: "x" } } };""",
    "webpack.config.js": "module.exports = [{ resolve: { alias: { money: `${__dirname}/lib` } } }];",
    ".babelrc": '{"plugins": [["module-resolver", {"alias": {"^money/(.+)": "./lib/\\\\1"}}]]}',
    "package.json": '{"jest": {"moduleNameMapper": {"^(a+)+$": "x", "^money/(.*)$": "<rootDir>/lib/$1"}}}',
}


def test_the_aliases_of_bundlers_and_an_edit_to_one(shared_project):
    files = ""
    for number, (name, text) in enumerate(CONFIGURATIONS.items()):
        files += f"""
        #- app{number}/{name}
        {text}
        #- app{number}/lib/tax.js
        {TAX}
        #- app{number}/use.js
        import {{ tax }} from "money/tax";
        tax();  // calls: app{number}/lib/tax.js::tax"""
    check_calls(shared_project, files)
    found = sites_by_line(
        shared_project.write({"app1/vite.config.js": CONFIGURATIONS["vite.config.js"].replace("/lib", "/old")})
    )
    assert found["app1/use.js", 2, "unresolved"] == {"tax"}


def test_the_roots_that_python_projects_declare(shared_project):
    manifests = {
        "pyproject.toml": '[tool.setuptools]\n        package-dir = {"ledger0" = "code"}',
        "setup.py": 'setup(package_dir={"ledger1": "code"})',
        "setup.cfg": "[options]\n        package_dir =\n          ledger2 = code",
    }
    files = "".join(
        f"""
        #- p{number}/{name}
        {text}
        #- p{number}/code/money.py
        def cents(): ...
        #- p{number}/app.py
        from ledger{number}.money import cents
        cents()  # calls: p{number}/code/money.py::cents"""
        for number, (name, text) in enumerate(manifests.items())
    )
    check_calls(
        shared_project,
        files
        + """
        #- tested/pytest.ini
        [pytest]
        pythonpath = support
        #- tested/support/builders.py
        def order(): ...
        #- tested/tests/test_order.py
        from builders import order
        order()  # calls: order
        """,
    )
    found = sites_by_line(shared_project.write({"p1/setup.py": "setup()"}))
    assert not found["p1/app.py", 2, "calls"]


@pytest.mark.parametrize(("name", "text"), [("web/tsconfig.app.json", '{"a": '), ("pyproject.toml", "[tool")])
def test_status_names_a_configuration_that_is_wrong(shared_project, name, text):
    shared_project.write({name: text, "a.py": "def f(): ..."}).ask("symbol", symbol="a.py::f")
    assert any(note.startswith(f"{name} cannot be understood") for note in shared_project.ask("status")["notes"])


def test_a_call_is_external_only_where_that_is_proved(shared_project):
    check_calls(
        shared_project,
        """
        #- package.json
        {"dependencies": {"lodash": "4"}}
        #- own.js
        export function debounce() {}
        export class Pages { register() {} }
        #- use.js
        import lodash from "lodash";
        import { debounce, throttle } from "~unknown/own";
        lodash.debounce();  // external: debounce
        debounce();  // unresolved: debounce
        throttle();  // external: throttle
        Utils.register();  // unresolved: register
        #- table.py
        from django.template import Context
        from django.http import HttpResponse
        class Table(HttpResponse):
            def add_row(self): ...
        def row(context: Context):
            context["table"].add_row()  # unresolved: add_row
        """,
    )
    names = [
        node["name"]
        for each in ("Table", "table.py")
        for node in shared_project.ask("graph", symbol=each)["nodes"]
        if node["kind"] == "library"
    ]
    assert names == ["django.http.HttpResponse", "django.http", "django.template"]
