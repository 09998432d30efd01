"""Code keeps its past beside a copy, out from under a wrapper, and through reverts and picks."""

import pytest

from false_births import births

BODY = """\
    subtotal = sum(item.price * item.quantity for item in items)
    rebate = subtotal * discount.rate_for(items)
    return round(subtotal - rebate, 2)
"""
EDITED_BODY = BODY.replace("rebate, 2", "rebate, 3")
HEADING = "def total(items, discount):\n"
TOTAL, EDITED = HEADING + BODY, HEADING + EDITED_BODY
WEIGHT = "\n\ndef weight(parcel):\n    return parcel.tare + sum(piece.grams for piece in parcel.pieces)\n"
PAST = ["added: Write", "edited: Edit"]


def write_and_edit(repo, path="a.py", rest=WEIGHT):
    repo.commit("Write", {path: TOTAL + rest})
    repo.commit("Edit", {path: EDITED + rest})


@pytest.mark.parametrize("copy", ["built", "vendor"])
@pytest.mark.parametrize(
    "moves",
    [
        {"src/a.py": WEIGHT, "src/b.py": EDITED, "COPY/a.py": WEIGHT, "COPY/b.py": EDITED},
        {"src/a.py": None, "src/b.py": EDITED + WEIGHT, "COPY/a.py": None},
        {"src/a.py": None, "src/b.py": EDITED + WEIGHT, "COPY/b.py": EDITED + WEIGHT},
        {"src/a.py": "x = 1\n", "src/b.py": EDITED + WEIGHT, "COPY/a.py": None},
    ],
    ids=["both split", "copy deleted", "copied again", "source stays"],
)
def test_a_move_beside_a_copy_keeps_its_own_past(repo, copy, moves):
    write_and_edit(repo, "src/a.py")
    repo.commit("Copy", {f"{copy}/a.py": EDITED + WEIGHT}, author="Bob")
    repo.commit("Move", {path.replace("COPY", copy): text for path, text in moves.items()}, author="Bob")
    assert repo.story("src/b.py::total") == [*PAST, "moved: Move [move]"]
    assert repo.owners("src/b.py::total") == {"Ada": 1}


WRAPPER = f"{HEADING}    return amount(items, discount)\n"
AMOUNT = f"def amount(items, discount):\n{EDITED_BODY}"


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"a.py": f"{WRAPPER}\n\n{AMOUNT}{WEIGHT}"}, "a.py::amount"),
        ({"a.py": f"{AMOUNT}\n\n{WRAPPER}{WEIGHT}"}, "a.py::amount"),
        ({"a.py": WRAPPER + WEIGHT, "b.py": AMOUNT}, "b.py::amount"),
        ({"a.py": f"from b import total as amount\n{WRAPPER}{WEIGHT}", "b.py": EDITED}, "b.py::total"),
    ],
    ids=["below", "above", "elsewhere", "under an alias"],
)
def test_a_body_that_leaves_a_wrapper_takes_its_past_along(repo, files, name):
    write_and_edit(repo)
    repo.commit("Wrap", files)
    assert [change.commit.subject for change in repo.history(name).changes] == ["Wrap", "Edit", "Write"]
    assert (repo.history(name).changes[0].kind, repo.history(name).changes[0].source) == ("moved", "a.py::total")
    assert repo.story("a.py::total") == [*PAST, "edited: Wrap"]


def test_an_overload_that_takes_the_body_is_new_and_names_its_source(repo):
    body = "        int sum = add(items, prices);\n        return round(sum, digits);\n    }\n}\n"
    heading = "class Cart {\n    int total(List items) {\n"
    repo.commit("Write", {"Cart.java": heading + body})
    overload = "        return total(items, 2);\n    }\n\n    int total(List items, int digits) {\n"
    repo.commit("Overload", {"Cart.java": heading + overload + body})
    (change,) = repo.history("Cart.java::Cart.total(List,int)").changes
    assert (change.kind, change.source) == ("added", "Cart.java::Cart.total")


def test_a_smaller_extraction_names_its_source(repo):
    write_and_edit(repo)
    first, *rest = EDITED_BODY.splitlines(keepends=True)
    caller = f"{HEADING}    subtotal = gross(items)\n{''.join(rest)}"
    new = f"def gross(items):\n{first}    return subtotal\n\n\ndef fresh(order):\n    return order.ship()\n"
    repo.commit("Extract", {"a.py": caller + WEIGHT, "b.py": new})
    assert [(each.kind, each.source) for each in repo.history("b.py::gross").changes] == [("added", "a.py::total")]
    assert [(each.kind, each.source) for each in repo.history("b.py::fresh").changes] == [("added", None)]


@pytest.mark.parametrize("left", [WEIGHT, None], ids=["function", "file"])
@pytest.mark.parametrize("message", [None, 'Revert "Drop (#4)" (#5)'], ids=["by git", "squashed"])
def test_a_revert_gives_code_its_past_back(repo, trace, left, message):
    write_and_edit(repo)
    dropped = repo.commit("Drop (#4)", {"a.py": left}, author="Bob")
    repo.commit("Meanwhile", {"b.py": "x = 1\n"})
    repo.update()
    repo.git("revert", "--no-commit", dropped)
    repo.commit(message or f"Bring it back\n\nThis reverts commit {dropped}.", author="Cy")
    *past, last = repo.story("a.py::total")
    assert (past, last.partition(":")[0]) == (PAST, "restored")
    assert repo.story("a.py")[:2] == PAST
    assert repo.owners("a.py::total") == {"Ada": 1}
    assert repo.everything() == trace(repo.root).everything()


def test_a_reverted_edit_gives_lines_back(repo):
    repo.commit("Write", {"a.py": TOTAL})
    repo.commit("Edit", {"a.py": EDITED}, author="Bob")
    repo.commit("Move", {"a.py": None, "src/a.py": EDITED}, author="Bob")
    repo.git("revert", "--no-edit", "HEAD~", author="Cy")
    assert repo.story("src/a.py::total") == [*PAST, "moved: Move [move]", 'edited: Revert "Edit"']
    assert repo.owners("src/a.py::total") == {"Ada": 1}


@pytest.mark.parametrize(
    ("pick", "amend"),
    [
        ([], []),
        (["-x"], ["--reset-author", "--no-edit"]),
        ([], ["-m", "[1.x] Round to mills (#9)"]),
    ],
    ids=["plain", "named", "retitled"],
)
def test_a_picked_commit_counts_once(repo, pick, amend):
    def version(first, middle, last):
        return {"a.py": f"def total(a={first}):\n    b = 1\n    c = {middle}\n    d = 3\n    return {last}\n"}

    repo.commit("Write", version(0, 0, 0))
    repo.git("switch", "-qc", "release")
    original = repo.commit("Round to mills", version(0, 1, 0), author="Bob")
    repo.commit("Tune", version(0, 1, 1), author="Bob")
    repo.git("switch", "-q", "main")
    repo.commit("Tune", version(1, 0, 0), author="Bob")
    repo.git("cherry-pick", *pick, original)
    if amend:
        repo.git("commit", "--amend", *amend)
    copy = repo.git("rev-parse", "HEAD")
    repo.merge("release")
    for name in ("a.py::total", "a.py"):
        changes = repo.history(name).changes
        assert len(changes) == 5
        assert {each.commit.sha: each.discounted for each in changes if each.discounted} == {copy: "picked"}


def test_the_check_for_false_births_finds_a_function_born_in_a_namesakes_place(repo):
    repo.commit("Write", {"a.py": "class A:\n    def run(self):\n        return first(one, two, three)\n"})
    sha = repo.commit("Replace", {"a.py": f"class B:\n    def run(job):\n        job.queue.start().wait()\n{WEIGHT}"})
    repo.update()
    with repo.database.read() as db:
        assert sorted(births(db, repo.root)) == [
            ("a.py::B.run", sha, "a.py", 1, 1),
            ("a.py::weight", sha, "a.py", 0, 1),
        ]


def test_a_namesake_that_takes_one_branch_is_no_heir(repo):
    branches = [f"return {kind}_rate(order.{kind}_weight, order.{kind}_zone)\n" for kind in ("air", "sea", "road")]
    cases = "".join(f"    if order.is_{number}:\n        {branch}" for number, branch in enumerate(branches))
    repo.commit("Write", {"a.py": f"def fare(order):\n{cases}"})
    wrapper = "def fare(order):\n    return order.carrier.fare()\n"
    repo.commit("Split", {"a.py": wrapper, "air.py": f"def fare(order):\n    {branches[0]}"})
    assert repo.story("air.py::fare") == ["added: Split"]
