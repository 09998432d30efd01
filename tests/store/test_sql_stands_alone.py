import ast
import re
from pathlib import Path

import pytest

import codedossier

PACKAGE = Path(codedossier.__file__).parent
SQL = re.compile(
    r"\b(SELECT|WHERE|JOIN|PRAGMA|VACUUM|(DELETE )?FROM [a-z_]+|INSERT (OR|INTO)|UPDATE \w+ SET|(ORDER|GROUP) BY)\b"
)
# What runs a query, or makes a part of one.
QUERYING = {"execute", "executemany", "executescript", "read_integers", "LISTED", "has_relation"}


def lines_with_sql(code):
    return [
        node.lineno
        for node in ast.walk(ast.parse(code))
        if (isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value))
        or (isinstance(node, ast.Attribute) and node.attr in QUERYING)
        or (isinstance(node, ast.alias) and node.name in QUERYING)
    ]


@pytest.mark.parametrize(
    "code",
    [
        "db.execute(query)",
        'source = f"symbols WHERE key {among}"',
        "from codedossier.store.arrays import read_integers",
    ],
)
def test_sql_is_noticed(code):
    assert lines_with_sql(code) == [1]


def test_sql_stands_in_the_store_alone():
    modules = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "store")]
    assert modules
    assert [f"{path}:{line}" for path in modules for line in lines_with_sql(path.read_text("utf-8"))] == []
