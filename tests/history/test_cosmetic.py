"""Commits that cannot have changed what the code does are listed, and not counted."""

import pytest

PYTHON = '''\
def total(items, rate=1):
    """Adds up.

    >>> total([1])
    """
    found = look_up(items)
    if found:
        log("# found")
        count(found)
    return found * rate
'''
TYPESCRIPT = """\
export class Cart {
  total(items, rate) {
    const found = items.map(item => item.price)
    return send(found.length * rate, { mode: fast })
  }
}
"""
BRACES = "{\n  int sum = 1;\n  return sum;\n}\n"
OVERLOADS = "  total(items: A[]): %s\n  total<T>(\n    items: T[],\n    rate: number\n  ): T\n  total(items, rate) {"

# The file, its text, and what a commit replaces in that.
COSMETIC = [
    ("a.py", PYTHON, "(items, rate=1)", "(items: list[int], rate: float = 1) -> float"),
    ("a.py", PYTHON, "(items, rate=1)", '(\n    items: Mapping[\n        str, "Item"\n    ],\n    rate=1,\n)'),
    ("a.py", PYTHON, "found = look_up(items)", "found: int = t.cast(int, look_up(items))  # type: ignore"),
    ("a.py", PYTHON, "    found = ", "    found: int\n    found = "),
    ("a.py", "def total():\n    return 1\n", "    return", '    r"""One.\n    f(x)\n    """\n    return'),
    ("a.py", PYTHON, "total([1])", "x = total([1, 2])"),
    (
        "a.py",
        PYTHON,
        "def total",
        "@overload\ndef total(a: A): ...\n@overload\ndef total():\n    ...\ndef total",
    ),
    ("a.ts", TYPESCRIPT, "total(items, rate)", "public total<T extends Item>(items: T[], rate?: number): Sum"),
    ("a.ts", TYPESCRIPT, "item => item.price", "(item: Item): number => (item as Priced).price!"),
    ("a.ts", TYPESCRIPT, "const found =", "type Prices = number[]\n    const found: Prices ="),
    ("a.ts", TYPESCRIPT, "  total(items, rate) {", OVERLOADS % "Sum"),
    ("a.tsx", TYPESCRIPT, "send(", "send<Sum>("),
    ("a.js", TYPESCRIPT, "    return", "    /*\n    send(0)\n    */\n    return"),
    ("a.vue", f"<script>\n{TYPESCRIPT}</script>\n", "rate) {", "rate) { // Sums."),
    ("A.java", f"class A {{\nint total() {BRACES}}}\n", "= 1;", "= /* one */ 1; // Start."),
    ("a.cs", f"class A {{\nint total() {BRACES}}}\n", "= 1;", "= 1; // Start."),
    ("a.c", f"int total() {BRACES}", "= 1;", "= 1; /* Start. */"),
    ("a.go", "package a\n\nfunc total() int {\n\treturn 1\n}\n", "\treturn", "\t// One.\n\treturn"),
    ("a.rs", "fn total() -> u8 {\n    1\n}\n", "    1", "    // One.\n    1"),
    ("a.rb", "def total\n  1\nend\n", "  1", "=begin\nold()\n=end\n  1 # One."),
    ("a.php", "<?php\nfunction total() {\n  return 1;\n}\n", "1;", "1; # One."),
    ("a.kt", "fun total(): Int {\n  return 1\n}\n", "1", "1 // One."),
    ("a.sh", "total() {\n  echo 1\n}\n", "1", "1 # One."),
]
COUNTED = [
    ("a.py", PYTHON, "rate=1", "rate: int = 2"),
    ("a.py", PYTHON, "def total(items,", "@cache\ndef total(items: int,"),
    ("a.py", PYTHON, "# found", "# seen"),
    ("a.py", PYTHON, "look_up(items)", "sql.cast(Text, look_up(items))"),
    ("a.py", PYTHON, "        count(found)", "    count(found)"),
    ("a.py", PYTHON, "        count(found)", "    # Always.\n    count(found)"),
    ("a.py", PYTHON, "    return", "    # return"),
    ("a.py", f'@app.get("/")\n{PYTHON}', "(items,", "(items: int,"),
    ("a.py", "@dataclass\nclass total:\n    size: int\n", "int", "str"),
    ("a.ts", TYPESCRIPT, "mode: fast", "mode: slow"),
    ("a.ts", "export interface total {\n  size: number\n}\n", "number", "string"),
    ("a.ts", "function total() {\n  return `\n  // one\n  `\n}\n", "one", "two"),
    ("A.java", f"class A {{\nint total() {BRACES}}}\n", "int sum", "byte sum"),
    ("a.php", "<?php\nfunction total($a) {\n  return 1;\n}\n", "$a", "int $a"),
    ("a.rs", "fn total(a: u8) {\n    f(a)\n}\n", "u8", "u16"),
]


@pytest.fixture
def reasons(repo):
    def after(cases, subject="Change"):
        """Why the commit does not count, for each file and for the `total` in it."""
        paths = [f"{number}/{name}" for number, (name, *_) in enumerate(cases)]
        repo.commit("Write", {path: text for path, (_, text, _, _) in zip(paths, cases, strict=True)})
        repo.commit(subject, {path: text.replace(a, b) for path, (_, text, a, b) in zip(paths, cases, strict=True)})
        found = {name: changes for name, (_, _, changes) in repo.everything().items()}
        names = [name for name in found if name in paths or name.endswith("total")]
        assert len(names) == 2 * len(cases)
        assert all([change[4] for change in found[name]] == ["edited", "added"] for name in names)
        return {name: found[name][0][-1] for name in names}

    return after


def test_comments_docstrings_annotations_and_casts_do_not_count(reasons):
    assert [name for name, reason in reasons(COSMETIC).items() if reason != "cosmetic"] == []


def test_what_only_looks_like_them_counts(reasons):
    assert [name for name, reason in reasons(COUNTED).items() if reason] == []


def test_a_commit_for_a_type_checker_may_change_names_but_no_logic(reasons):
    cases = [("a.py", PYTHON, "look_up(", "tables.look_up("), ("a.py", PYTHON, "found * rate", "found + rate")]
    found = reasons(cases, "Address mypy findings")
    assert (found["0/a.py::total"], found["1/a.py::total"]) == ("cosmetic", None)


def test_an_edit_to_overloads_is_no_birth(repo):
    for number, result in enumerate(["Sum", "Sum | null", "Total"], 1):
        repo.commit(str(number), {"a.ts": TYPESCRIPT.replace("  total(items, rate) {", OVERLOADS % result)})
    assert repo.story("a.ts::Cart.total") == ["added: 1", "edited: 2 [cosmetic]", "edited: 3 [cosmetic]"]
