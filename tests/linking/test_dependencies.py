"""The smallest changes that another file can depend on, and the cache that records what was read."""

import pytest

from calls import sites_by_line
from codedossier.linking.changes import MAX_FILES_BY_NAME
from codedossier.linking.memo import Memo

PEN = "class Pen { public void Draw(int a, int b%s) {} public void Draw(int a, Ink b%s) {} }"
OTHERS = {f"part{n}.py": f"class Part{n}:\n    def girth(self, a, b): ..." for n in range(MAX_FILES_BY_NAME - 1)}


@pytest.mark.parametrize(
    ("files", "edit", "before", "after"),
    [
        (
            {"user.cs": "class User { void Run(Pen pen) { pen.Draw(1); } }", "Pen.cs": PEN % ("", " = null")},
            {"Pen.cs": PEN % (" = 0", "")},
            {"Pen.cs::Pen.Draw(int,Ink)"},
            {"Pen.cs::Pen.Draw(int,int)"},
        ),
        (
            {"user.ts": "import { Ink } from './ink'; new Ink().wet", "ink.ts": "export class Ink { wet() {} }"},
            {"ink.ts": "export class Ink { get wet() {} }"},
            {"ink.ts::Ink"},
            {"ink.ts::Ink", "ink.ts::Ink.wet"},
        ),
        (
            {"user.py": "def f(x): x.girth()", "box.py": "class Box:\n    def girth(self): ...", **OTHERS},
            {"more.py": "class More:\n    def girth(self, a, b): ..."},
            {"box.py::Box.girth"},
            set(),
        ),
    ],
    ids=["a default moves", "a method becomes a getter", "a name becomes common"],
)
def test_a_small_change_reaches_the_file_that_depends_on_it(shared_project, files, edit, before, after):
    user = next(iter(files))
    assert sites_by_line(shared_project.write(files))[user, 1, "calls"] == before
    assert sites_by_line(shared_project.write(edit))[user, 1, "calls"] == after


def test_a_cycle_gives_the_same_results_in_any_order_of_asking():
    leads_to = {"a": "bc", "b": "ca", "c": "ab"}

    def answers(order):
        memo = Memo()

        def paths(key):
            return memo.remember(key, lambda: (key, *(key + rest for near in leads_to[key] for rest in paths(near))))

        return {key: paths(key) for key in order}

    assert answers("abc") == answers("cba") == answers("a") | answers("b") | answers("c")
