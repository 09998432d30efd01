"""A file that does not parse keeps what was not being typed."""
# ruff: noqa: E501

import pytest

from codedossier.ir.links import decode_links
from codedossier.languages import language_of
from codedossier.syntax.extract import extract, outline
from codedossier.syntax.parsing import parse_source

# `§` is where a statement is typed, and `¶` where a function is.
FILES = {
    "a.py": 'class Job:\n    def start(self, n):\n        §\n        first()\n\n    ¶\n    def stop(self):\n        """Ends."""\n        second("x")\n',
    "a.rb": 'class Job\n  def start(n)\n    §\n    first()\n  end\n\n  ¶\n  def stop\n    second("x")\n  end\nend\n',
    "a.ts": "class Job {\n  start(n: number) {\n    §\n    first()\n  }\n\n  ¶\n  /** Ends. */\n  stop() {\n    second(`x`)\n  }\n}\n",
    "a.js": "const start = (n) => {\n  §\n  first()\n}\n\n¶\nconst stop = () => {\n  second(`x`, /[(]/)\n}\n",
    "A.java": "class Job {\n  void start(int n) {\n    §\n    first();\n  }\n\n  ¶\n  /** Ends. */\n  private void stop() {\n    second('{');\n  }\n}\n",
    "A.cs": 'class Job\n{\n    void Start(int n)\n    {\n        §\n        First();\n    }\n\n    ¶\n    void Stop()\n    {\n        Second(@"\\");\n    }\n}\n',
    "a.go": "package a\n\nfunc start(n int) {\n\t§\n\tfirst()\n}\n\n¶\nfunc stop() {\n\tswitch {\n\tcase true:\n\t\tsecond(`x`)\n\t}\n}\n",
    "a.rs": "impl Job {\n    fn start(n: u8) {\n        §\n        first();\n    }\n\n    ¶\n    fn stop<'a>(s: &'a str) {\n        second(\"x\");\n    }\n}\n",
}  # fmt: skip
# More statements to type, and functions.
TYPED = {
    "a.py": (["if ready", '"""Half', "x = {'a': ["], ["def hal", "def half(self, "]),
    "a.rb": (["if ready", "all.each do |one|"], ["def ", "def hal", "def half(a, "]),
    "a.ts": (["if (ready) {", "const s = `half", "/* half", "all.map((one) => {"], ["half(a, ", "half() {"]),
    "a.js": (["if (rea", "}"], ["function hal", "const half = () => {"]),
    "A.java": (["if (ready) {", "/* half", "}"], ["public void hal", "void half(int a, "]),
    "A.cs": (["if (ready) {", "/* half"], ["void Half(int a, ", "void Half() {"]),
    "a.go": (["if ready {", "s := `half"], ["func hal", "func half(a int, "]),
    "a.rs": (["if ready {", "match rea"], ["pub fn hal", "fn half() {"]),
}


def typed(path, statement="", function=""):
    return FILES[path].replace("§", statement).replace("¶", function)


def facts_of(path, text):
    """Each definition with its line, and each call with its line and its caller."""
    facts = extract(path, text)
    links = decode_links(facts.links)
    calls = {(site.name, site.line, links.symbols[site.source]) for site in links.sites() if site.use == "call"}
    return calls | {(each.local_id, each.line) for each in facts.definitions if each.kind != "block"}


@pytest.mark.parametrize("path", FILES)
def test_what_is_being_typed_costs_nothing_else(path):
    statements, functions = TYPED[path]
    whole = facts_of(path, typed(path))
    assert len(whole) >= 4
    texts = [typed(path, statement=each) for each in ("x = foo(1,", 'foo("half', "x = [foo(1)", *statements)]
    for text in texts + [typed(path, function=each) for each in functions]:
        assert whole <= facts_of(path, text), text
        assert {each.local_id for each in outline(path, typed(path))} <= {each.local_id for each in outline(path, text)}


@pytest.mark.parametrize("path", FILES)
def test_a_lost_end_or_a_header_that_is_cut_short(path):
    lines = typed(path).split("\n")
    for row, line in enumerate(lines):
        if line.strip() in ("}", "end") or "start" in line.lower():
            text = "\n".join([*lines[:row], line.rpartition(")")[0], *lines[row + 1 :]])
            assert facts_of(path, typed(path)) <= facts_of(path, text), text


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize("base", ["", "||||||| base\nolder();\n"])
def test_a_conflict_keeps_the_calls_of_both_sides(path, base):
    margin = FILES[path].partition("§")[0].rpartition("\n")[2]
    text = typed(path, f"\n<<<<<<< HEAD\n{margin}ours();\n{base}=======\n{margin}theirs();\n>>>>>>> side")
    callers = {fact[0].lower(): fact[2] for fact in facts_of(path, text) if len(fact) == 3}
    assert callers["ours"] == callers["theirs"] == callers["first"] != callers["second"] and "older" not in callers


def test_a_function_on_both_sides_of_a_conflict_is_defined_once():
    text = "<<<<<<< HEAD\ndef pay():\n    a()\n=======\ndef pay(n):\n    b()\n>>>>>>> side\n"
    assert facts_of("a.py", text) == {("pay", 2), ("a", 3, "pay")}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'EXAMPLE = """\n<<<<<<< HEAD\n(\n=======\n>>>>>>> side\n"""\n'),
        ("a.go", "package a\n\nfunc a() {\n\tb(new(c() + 1))\n}\n"),
    ],
)
def test_valid_code_is_left_as_it_is_even_where_the_grammar_stumbles(path, text):
    assert parse_source(language_of(path), text).source == text.encode()
