"""Which commits a definition's history lists."""

import pytest

from codedossier.syntax.source import MAX_FILE_BYTES

TOTAL = """\
def total(items, discount):
    subtotal = sum(item.price * item.quantity for item in items)
    rebate = subtotal * discount.rate_for(items)
    return round(subtotal - rebate, 2)
"""
EDITED_TOTAL = TOTAL.replace("rebate, 2", "rebate, 3")
WEIGHT = """\
def weight(parcel):
    return parcel.tare + sum(piece.grams for piece in parcel.pieces)
"""
JAVA = """\
class Cart {
    int total(int tax) {
        return subtotal() + tax;
    }
%s}
"""


def module(*definitions):
    return "\n\n".join(definitions)


# Each case is the files that commits 1, 2, … write, and then the stories that some symbols must have.
CASES = {
    "a neighbour's edit is not its own": (
        [{"a.py": module(TOTAL, WEIGHT)}, {"a.py": module(EDITED_TOTAL, WEIGHT)}],
        {"a.py::total": ["added: 1", "edited: 2"], "a.py::weight": ["added: 1"], "a.py": ["added: 1", "edited: 2"]},
    ),
    "it inherits nothing from what stood on its lines": (
        [{"a.py": TOTAL}, {"a.py": EDITED_TOTAL}, {"a.py": WEIGHT}],
        {"a.py::weight": ["added: 3"]},
    ),
    "a leading comment is not part of it": (
        [{"a.py": f"# Sums.\n{TOTAL}"}, {"a.py": f"# Adds up.\n{TOTAL}"}],
        {"a.py::total": ["added: 1"]},
    ),
    "a decorator is, even one that was removed": (
        [{"a.py": TOTAL}, {"a.py": f"@cache\n{TOTAL}"}, {"a.py": TOTAL}],
        {"a.py::total": ["added: 1", "edited: 2", "edited: 3"]},
    ),
    "lines removed from its very end": (
        [{"a.py": module(f"{TOTAL}\n    log(items)\n", WEIGHT)}, {"a.py": module(TOTAL, WEIGHT)}],
        {"a.py::total": ["added: 1", "edited: 2"], "a.py::weight": ["added: 1"]},
    ),
    "a changed signature": (
        [{"a.py": TOTAL}, {"a.py": TOTAL.replace("discount):", "discount=None):")}],
        {"a.py::total": ["added: 1", "edited: 2"]},
    ),
    "a rename": (
        [{"a.py": TOTAL}, {"a.py": EDITED_TOTAL}, {"a.py": EDITED_TOTAL.replace("def total", "def amount_due")}],
        {"a.py::amount_due": ["added: 1", "edited: 2", "renamed: 3"]},
    ),
    "changing places in a file is no change": (
        [{"a.py": module(TOTAL, WEIGHT)}, {"a.py": module(WEIGHT, TOTAL)}],
        {"a.py::total": ["added: 1"], "a.py::weight": ["added: 1"]},
    ),
    "a renamed file": (
        [{"a.py": TOTAL}, {"a.py": None, "shop/b.py": TOTAL}],
        {"shop/b.py::total": ["added: 1", "moved: 2 [move]"], "shop/b.py": ["added: 1", "moved: 2 [move]"]},
    ),
    "a move with an edit counts": (
        [{"a.py": module(TOTAL, WEIGHT), "b.py": "x = 1\n"}, {"a.py": WEIGHT, "b.py": module("x = 1\n", EDITED_TOTAL)}],
        {"b.py::total": ["added: 1", "moved: 2"], "a.py::weight": ["added: 1"]},
    ),
    "a copy takes nothing from the original": (
        [{"a.py": TOTAL}, {"a.py": EDITED_TOTAL}, {"vendor/a.py": EDITED_TOTAL}],
        {"a.py::total": ["added: 1", "edited: 2"], "vendor/a.py::total": ["added: 3"]},
    ),
    "line endings": (
        [{"a.py": TOTAL}, {"a.py": TOTAL.replace("\n", "\r\n")}],
        {"a.py::total": ["added: 1"], "a.py": ["added: 1", "reformatted: 2 [whitespace]"]},
    ),
    "wrapping a line": (
        [{"a.py": TOTAL}, {"a.py": TOTAL.replace("round(", "round(\n        ")}],
        {"a.py::total": ["added: 1", "reformatted: 2 [whitespace]"]},
    ),
    "a revert": (
        [{"a.py": TOTAL}, {"a.py": EDITED_TOTAL}, {"a.py": TOTAL}],
        {"a.py::total": ["added: 1", "edited: 2", "edited: 3"]},
    ),
    "deleted, and later written again": (
        [{"a.py": module(TOTAL, WEIGHT)}, {"a.py": WEIGHT}, {"a.py": module(TOTAL, WEIGHT)}],
        {"a.py::total": ["added: 3"]},
    ),
    "a version with a syntax error": (
        [{"a.py": TOTAL}, {"a.py": "oops = (((\n" + EDITED_TOTAL}, {"a.py": EDITED_TOTAL}],
        {"a.py::total": ["added: 1", "edited: 2"]},
    ),
    "a new overload": (
        [{"Cart.java": JAVA % ""}, {"Cart.java": JAVA % "\n    int total() {\n        return subtotal();\n    }\n"}],
        {
            "Cart.java::Cart.total(int)": ["added: 1"],
            "Cart.java::Cart.total()": ["added: 2"],
            "Cart.java::Cart": ["added: 1", "edited: 2"],
        },
    ),
    "a namesake in a new class above": (
        [
            {"a.rb": "class B\n  def initialize\n    @b = 1\n  end\nend\n"},
            {
                "a.rb": "class A\n  def initialize\n    @a = 2\n  end\nend\n"
                "class B\n  def initialize\n    @b = 1\n  end\nend\n"
            },
        ],
        {"a.rb::B.initialize": ["added: 1"], "a.rb::A.initialize": ["added: 2"]},
    ),
    "from one language to its kin": (
        [
            {"a.js": "export function total(a, b) {\n  const sum = a + b\n  log(sum)\n  return sum\n}\n"},
            {
                "a.js": None,
                "a.ts": "export function total(a: N, b: N) {\n  const sum = a + b\n  log(sum)\n  return sum\n}\n",
            },
        ],
        {"a.ts::total": ["added: 1", "moved: 2 [cosmetic]"]},
    ),
    "a method's receiver": (
        [
            {"a.go": "package a\n\nfunc (c Cart) Total() int {\n\treturn c.sum\n}\n"},
            {"a.go": "package a\n\nfunc (c *Cart) Total() int {\n\treturn c.sum\n}\n"},
        ],
        {"a.go::Cart.Total": ["added: 1", "edited: 2"]},
    ),
    "sections": (
        [{"a.md": "# A\nOne.\n\n# B\nTwo.\n"}, {"a.md": "# A\nOne.\nMore.\n\n# B\nTwo.\n"}, {"a.md": "# A\nOne.\n"}],
        {"a.md::A": ["added: 1", "edited: 2", "edited: 3"]},
    ),
    "a file in no known language": (
        [{"a.yml": "a: 1\n"}, {"a.yml": "a: 2\n"}],
        {"a.yml": ["added: 1", "edited: 2"]},
    ),
    "UTF-16, and a name that git would quote": (
        [{'é "上".py': f"# 上\n{TOTAL}".encode("utf-16")}, {'é "上".py': f"# 上\n{EDITED_TOTAL}".encode("utf-16")}],
        {'é "上".py::total': ["added: 1", "edited: 2"]},
    ),
}


@pytest.mark.parametrize(("commits", "stories"), CASES.values(), ids=CASES)
def test_lineage(repo, commits, stories):
    for number, files in enumerate(commits, 1):
        repo.commit(str(number), files)
    assert {name: repo.story(name) for name in stories} == stories


def test_the_first_author_keeps_what_others_move_and_indent(repo):
    repo.commit("Write", {"a.py": module(TOTAL, WEIGHT)})
    repo.commit("Edit", {"a.py": module(EDITED_TOTAL, WEIGHT)})
    repo.commit("Edit again", {"a.py": module(last := EDITED_TOTAL.replace("rate_for", "rate_of"), WEIGHT)})
    repo.commit("Move", {"a.py": WEIGHT, "b.py": last}, author="Bob")
    repo.commit("Indent", {"b.py": last.replace("    ", "\t")}, author="Cy")
    assert repo.story("b.py::total") == [
        "added: Write",
        "edited: Edit",
        "edited: Edit again",
        "moved: Move [move]",
        "reformatted: Indent [whitespace]",
    ]
    assert [change.path for change in repo.history("b.py::total").changes] == ["b.py"] * 2 + ["a.py"] * 3
    assert repo.owners("b.py::total") == {"Ada": 1}


def test_owners_share_the_surviving_lines(repo):
    repo.commit("Write", {"a.py": TOTAL})
    repo.commit("Edit", {"a.py": TOTAL.replace("rebate, 2", "rebate, 4")}, author="Bob")
    repo.commit("Edit over it", {"a.py": EDITED_TOTAL}, author="Cy")
    assert repo.owners("a.py::total") == repo.owners("a.py") == {"Ada": 0.75, "Cy": 0.25}


def test_extracted_lines_keep_their_author(repo):
    repo.commit("Write", {"a.py": TOTAL})
    _, first, second, last = TOTAL.splitlines(keepends=True)
    helper = f"def parts(items, discount):\n{first}{second}    return subtotal, rebate\n"
    rest = f"def total(items, discount):\n    subtotal, rebate = parts(items, discount)\n{last}"
    repo.commit("Extract", {"a.py": rest, "b.py": helper}, author="Bob")
    assert repo.story("b.py::parts") == ["added: Extract"]
    assert repo.owners("b.py::parts") == {"Ada": 0.5, "Bob": 0.5}


def test_a_field_has_the_commits_that_wrote_its_lines(repo):
    repo.commit("Write", {"a.py": "LIMIT = 1\nRATE = 2\n"})
    repo.commit("Raise", {"a.py": "LIMIT = 5\nRATE = 2\n"})
    assert (repo.history("a.py::LIMIT").extent, repo.story("a.py::LIMIT")) == ("lines", ["edited: Raise"])


def test_both_sides_of_a_merge_are_followed_and_the_merge_is_not_listed(repo):
    repo.commit("Write", {"a.py": module(TOTAL, WEIGHT)})
    repo.git("switch", "-qc", "side")
    repo.commit("Side", {"a.py": module(EDITED_TOTAL, WEIGHT)}, author="Bob")
    repo.git("switch", "-q", "main")
    repo.commit("Main", {"a.py": module(TOTAL.replace("item.price", "item.cost"), WEIGHT)}, author="Cy")
    repo.merge("side")
    assert repo.story("a.py::total") == repo.story("a.py") == ["added: Write", "edited: Side", "edited: Main"]
    assert repo.story("a.py::weight") == ["added: Write"]
    assert repo.owners("a.py::total") == {"Ada": 0.5, "Bob": 0.25, "Cy": 0.25}


def test_an_edit_that_a_merge_threw_away_is_not_listed(repo):
    repo.commit("Write", {"a.py": TOTAL})
    repo.git("switch", "-qc", "side")
    repo.commit("Side", {"a.py": TOTAL.replace("rebate, 2", "rebate, 9")})
    repo.git("switch", "-q", "main")
    repo.commit("Main", {"a.py": EDITED_TOTAL})
    repo.merge("side", files={"a.py": EDITED_TOTAL})
    assert repo.story("a.py::total") == ["added: Write", "edited: Main"]


def test_a_file_renamed_on_one_side_and_edited_on_the_other(repo):
    repo.commit("Write", {"a.py": module(TOTAL, WEIGHT)})
    repo.git("switch", "-qc", "side")
    repo.commit("Edit", {"a.py": module(EDITED_TOTAL, WEIGHT)})
    repo.git("switch", "-q", "main")
    repo.commit("Rename", {"a.py": None, "b.py": module(TOTAL, WEIGHT)})
    repo.merge("side")
    assert repo.story("b.py::total") == ["added: Write", "edited: Edit"]
    assert repo.story("b.py") == ["added: Write", "edited: Edit", "moved: Rename [move]"]


def test_a_cherry_pick_is_credited_once_to_the_original(repo):
    repo.commit("Write", {"a.py": TOTAL})
    repo.git("branch", "side")
    repo.commit("Original", {"a.py": EDITED_TOTAL})
    repo.git("switch", "-q", "side")
    repo.commit("Other", {"b.py": WEIGHT})
    repo.commit("Pick", {"a.py": EDITED_TOTAL})
    repo.git("switch", "-q", "main")
    repo.merge("side")
    assert repo.story("a.py::total") == ["added: Write", "edited: Original"]


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"a.py": module("import os\n", WEIGHT, TOTAL.replace("round", "floor"))}, "a.py::total"),
        ({"a.py": module(EDITED_TOTAL.replace("def total", "def due"), WEIGHT)}, "a.py::due"),
        ({"a.py": None, "shop/b.py": module(EDITED_TOTAL, WEIGHT, "x = 1\n")}, "shop/b.py::total"),
        ({"a.py": WEIGHT, "b.py": EDITED_TOTAL}, "b.py::total"),
        ({"a.py": module(EDITED_TOTAL, WEIGHT).replace("\n", "\r\n")}, "a.py::total"),
    ],
    ids=["edit", "rename", "renamed file", "move", "autocrlf"],
)
def test_uncommitted_changes_lose_nothing(repo, files, name):
    repo.commit("Write", {"a.py": module(TOTAL, WEIGHT)})
    repo.commit("Edit", {"a.py": module(EDITED_TOTAL, WEIGHT)})
    repo.update()
    assert repo.write(files).story(name) == ["added: Write", "edited: Edit"]
    assert repo.owners(name) == {"Ada": 1}


def test_an_uncommitted_copy_takes_nothing_from_an_original_that_is_left_out_of_the_index(repo, trace):
    repo.commit("Write", {"a.py": TOTAL})
    repo.write({"a.py": TOTAL + "#" * MAX_FILE_BYTES})
    assert repo.write({"b.py": TOTAL}).story("b.py::total") == []
    assert trace(repo.write({"a.py": None}).root).story("b.py::total") == ["added: Write"]


def test_two_alike_that_are_renamed_at_once_each_keep_their_own_past(repo):
    other = TOTAL.replace("def total", "def other").replace("price", "cost").replace("round", "floor")
    repo.commit("Write one", {"a.py": TOTAL})
    repo.commit("Write another", {"a.py": module(TOTAL, other)})
    renamed = other.replace("def other", "def outlay"), TOTAL.replace("def total", "def due")
    repo.commit("Rename", {"a.py": module(*renamed)})
    assert repo.story("a.py::due") == ["added: Write one", "renamed: Rename"]
    assert repo.story("a.py::outlay") == ["added: Write another", "renamed: Rename"]


def test_what_was_never_committed_is_known_to_have_no_commits(repo):
    repo.commit("Write", {"a.py": TOTAL})
    repo.write({"a.py": module(TOTAL, WEIGHT), "b.py": "def new(): pass\n"})
    assert repo.story("a.py::weight") == repo.story("b.py::new") == repo.story("b.py") == []


def test_of_minified_functions_only_the_line_is_followed(repo):
    def bundle(version):
        minified = "".join(f"function f{number}(t){{return t+{version}}}" for number in range(100))
        return f"{minified}\n\nfunction start() {{\n  return {version};\n}}\n"

    repo.commit("1", {"bundle-1.js": bundle(1)})
    repo.commit("2", {"bundle-1.js": None, "bundle-2.js": bundle(2)})
    assert repo.history("bundle-2.js::f7").extent == "lines"
    assert repo.history("bundle-2.js::start").extent == "whole"


def test_among_hundreds_that_a_file_lost_each_is_found_by_its_name_alone(repo):
    steps = [f"def step{number}(order):\n    return order.advance_to({number})\n" for number in range(400)]
    others = [f"def other{number}():\n    pass\n" for number in range(2000)]
    repo.commit("1", {"a.py": module(*steps, TOTAL, *others)})
    repo.commit("2", {"a.py": module(*others), "b.py": module(*steps, TOTAL.replace("def total", "def price"))})
    assert repo.story("b.py::step399") == ["added: 1", "moved: 2 [move]"]
    assert repo.story("b.py::price") == ["added: 2"]
