"""SQL in strings, the definitions of settings, and a team's own rules."""

import pytest

from codedossier.frameworks.sql import tables_in
from codedossier.frameworks.texts import definitions
from codedossier.ir.wiring import HOLE
from links import check_links, links_by_line

OWN_RULES = """\
[frameworks.shop]
family = "python"

[[frameworks.shop.route]]
decorator = ["shop/web.py::expose"]
router = "@application"
verb = "{method|'GET'}"
url = "/shop{0}"

[[frameworks.shop.use]]
call = ["shop/web.py::setting"]
channel = "config"
key = "{0}"
"""
SHOP = """
    #- shop/web.py
    def expose(url, method="GET"): ...
    def setting(key): ...
    #- shop/views.py
    from .web import expose, setting
    @expose("/cart", method="post")  # route: POST /shop/cart > add
    def add():
        setting("TAX")  # config: TAX > .env.example
        setting("RATE")  # config: RATE > unresolved
    def other():
        setting("SHIPPING")
    #- .env.example
    SHIPPING=1
    TAX=2
"""


def test_sql_leads_to_its_tables(shared_project):
    check_links(
        shared_project,
        """
        #- db/schema.sql
        CREATE TABLE IF NOT EXISTS public."Orders" (id int);
        #- store.py
        FIND = "SELECT * FROM orders WHERE id = %s"
        def find(cursor, table, log):
            cursor.execute(FIND, [1])  # query: orders > db/schema.sql
            cursor.execute(f"DELETE FROM {table}")  # query: … > unresolved
            log.info("select one from orders")  # query:
        def migrate(cursor):
            cursor.execute("CREATE TABLE notes (id int)")
        def note(cursor):
            cursor.execute("insert into notes values (1)")  # query: notes > migrate
        #- Store.java
        class Store {
          void save(java.sql.Connection db) {
            db.prepareStatement("UPDATE orders " + "SET paid = ? WHERE id = ?");  // query: orders > db/schema.sql
          }
        }
        """,
    )


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        ("insert into `log` (a) select a from orders o join items i on o.id = i.id", "items:r log:w orders:r"),
        (
            "WITH late AS (SELECT 1 FROM orders) UPDATE users SET a = :a WHERE id IN (SELECT * FROM late)",
            "orders:r users:w",
        ),
        (f"SELECT id FROM orders WHERE id = $1 {HOLE} {HOLE}", "orders:r"),
        ("Select a file", ""),
    ],
)
def test_what_a_statement_reads_and_writes(text, tables):
    assert " ".join(f"{table}:{access[0]}" for table, access in tables_in(text)) == tables


@pytest.mark.parametrize(
    ("path", "text", "keys"),
    [
        (".env", "# A=1\nexport B=2\n C = 3\n", "B:2 C:3"),
        ("application.properties", "#a=1\nserver.port=80\nb.c: 1\n", "b.c:3 server.port:2"),
        ("application-dev.yml", "db:\n  password: ******\n  pool:\n    size: 2\n", "db.password:2 db.pool.size:4"),
        ("compose.yml", "web:\n  environment:\n    - A=1\ndb: &db\n  environment:\n    B: 2\n  self: *db\n", "A:3 B:6"),
        ("pod.yaml", "containers:\n- env:\n  - name: A\n    value: b\n", "A:3"),
        ("broken.yml", "env:\n  A: [\n", ""),
        ("Dockerfile", "ARG A\nENV B=1 \\\n  C=2\nRUN D=3 make\n", "A:1 B:2 C:3"),
    ],
)
def test_where_settings_are_defined(path, text, keys):
    assert definitions.reads(path)
    assert " ".join(sorted(f"{each.key}:{each.line}" for each in definitions.facts(path, text, int))) == keys


def test_a_team_adds_rules_for_its_own_wrappers(project):
    check_links(project, SHOP + "    #- .dossier.toml\n" + "".join(f"    {line}\n" for line in OWN_RULES.split("\n")))
    assert [each["name"] for each in project.ask("callers", symbol="TAX")["callers"]] == ["add"]
    assert [each["name"] for each in project.ask("callers", symbol="RATE")["callers"]] == ["add"]
    assert [each["targets"][0]["line"] for each in project.export("links") if each["name"] == "TAX"] == [2]
    project.write({".dossier.toml": OWN_RULES.replace("/shop{0}", "{0}")})
    assert links_by_line(project)["shop/views.py", 2, "route"] == ["POST /cart > add"]
    for old, new, problem in [
        ('"python"', '"pyton"', "line 2: frameworks.shop.family: unknown family"),
        ("verb =", "verbs =", "line 7: frameworks.shop.route.verbs: no such setting"),
        ('"@application"', '"@app"', "line 6: frameworks.shop.route.router: unknown selector"),
        ("::setting", "::{setting", "line 11: frameworks.shop.use.call: the braces"),
        (
            '"{0}"\n',
            '"{0}"\n[[frameworks.shop.use]]\nchannel = "config"\n',
            "line 14: frameworks.shop.use: key is required",
        ),
    ]:
        assert problem in project.write({".dossier.toml": OWN_RULES.replace(old, new)}).text("routes")
