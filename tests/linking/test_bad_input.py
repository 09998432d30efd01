import random
from pathlib import Path

import pytest

from calls import check_calls
from codedossier.languages import all_languages
from codedossier.syntax.extract import extract
from project import split_files


def test_cyclic_imports_inheritance_and_types(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        from b import *
        from b import B, lost
        class A(B):
            def own(self):
                return self.own()
        A().own().other()  # calls: A, A.own, B.other
        lost()  # unresolved: lost
        #- b.py
        from a import *
        from a import A, lost
        class B(A):
            def other(self): ...
        #- a.ts
        type Json = Json[] | Pen
        class Pen extends Pen { draw() {} }
        const use = (json: Json) => json.draw()  // calls: Pen.draw
        """,
    )


def test_half_typed_code_keeps_what_is_whole(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        def whole(): ...
        def use():
            whole()  # calls: whole
        def half(a,
        #- a.ts
        function whole() {}
        whole()  // calls: whole
        class Half { method(
        """,
    )


def test_very_deep_nesting_and_long_chains(shared_project):
    # Without these, the file would be skipped as minified.
    blank_lines = "\n" * 30
    hops = "\n".join(f"def hop{n}(): return hop{n + 1}()" for n in range(600))
    doubling = "\n".join("    a = (a, a, [a])" for _ in range(200))
    check_calls(
        shared_project,
        f"""#- deep.js
function inner() {{}}
{"[" * 3000}inner(){"]" * 3000}  // calls: inner
let x: {"Array<" * 1500}T{">" * 1500}{blank_lines}
#- chain.py
class A:
    def on(self): return self
A(){".on()" * 2000}  # calls: A, A.on
{hops}
def double(a: A):
{doubling}
    a.missing()
hop0().on
hop1()  # calls: hop1
""",
    )


def sample_files():
    """The fixtures of the tests for each language."""
    for test in sorted((Path(__file__).parent.parent / "languages").glob("test_*.py")):
        for fixture in test.read_text("utf-8").split('"""'):
            yield from split_files(fixture).items()


@pytest.mark.parametrize("seed", range(2))
def test_damaged_source_is_read_and_linked_without_an_error(shared_project, seed):
    chance = random.Random(seed)
    files = {}
    for path, text in sample_files():
        for attempt in range(12):
            start = chance.randrange(len(text) or 1)
            damaged = (
                text[:start] + chance.choice(["", "(", "{", ".", ",", '"', "="]) + text[start + chance.randrange(12) :]
            )
            files[f"{attempt % 2}/{path}"] = damaged
            assert extract(path, damaged).definitions or not damaged.strip()
    assert shared_project.write(files).export("calls")


def test_an_empty_file_of_every_language():
    assert not any(extract(f"a{language.files[0]}", "").definitions for language in all_languages())
