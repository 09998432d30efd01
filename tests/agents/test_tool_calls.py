import pytest

from codedossier.frontends.tool_calls import meant_arguments, meant_budget
from codedossier.model import UsageError
from codedossier.operations.catalog import find_operation


def parsed(name, arguments):
    operation = find_operation(name)
    return operation.parse(meant_arguments(operation, arguments))


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("search", {"limit": "5", "offset": 2.0}, {"limit": 5, "offset": 2}),
        ("search", {"paths": "src/{a,b}/**"}, {"paths": ["src/{a,b}/**"]}),
        ("search", {"paths": '["a", "b"]', "filters": [""]}, {"paths": ["a", "b"]}),
        ("search", {"kinds": "function, method", "roles": "null"}, {"kinds": ["function", "method"]}),
        ("search", {"weights": '{"fanIn": "0.5"}', "min": {"lines": None}, "max": "{}"}, {"weights": {"fanIn": 0.5}}),
        ("search", {"labels": {"fanIn": "hub"}}, {"labels": {"fanIn": ["hub"]}}),
        ("search", {"taskId": 12, "commit": "1234567"}, {"taskId": "12", "commit": "1234567"}),
        ("search", {"query": "null", "mode": "null", "modified_after": " ", "author": []}, {"query": "null"}),
        ("search", '{"query": "tax"}', {"query": "tax"}),
        ("similar", {"examples": "[1, 2]"}, {"examples": ["[1, 2]"]}),
        ("index", {"force": "true"}, {"force": True}),
        ("index", {"force": "False"}, {}),
    ],
)
def test_what_a_model_writes_means_its_value(name, written, meant):
    assert parsed(name, written) == find_operation(name).parse(meant)


@pytest.mark.parametrize(
    "written", [{"limit": "many"}, {"limit": 0}, {"weights": "fanIn"}, {"kinds": "thing"}, {"paths": {"a": 1}}, "tax"]
)
def test_what_means_nothing_is_refused(written):
    with pytest.raises(UsageError, match=next(iter(written)) if isinstance(written, dict) else "must be an object"):
        parsed("search", written)


def test_budgets():
    assert list(map(meant_budget, ("800", 800.0, "", None, "null"))) == [800, 800, 4000, 4000, 4000]
    for wrong in ("lots", 99, 800.5, True):
        with pytest.raises(UsageError, match="budget"):
            meant_budget(wrong)
