from textwrap import dedent

import pytest

from codedossier.ir.links import decode_links
from codedossier.syntax.extract import extract, outline
from codedossier.syntax.roles import role_of


def check(path, source, expected):
    """`expected` has a line per definition: kind, id, then comment line, first line, name line and last line."""
    text = dedent(source).lstrip("\n")
    definitions = extract(path, text).definitions
    assert [f"{d.kind} {d.local_id} {d.comment_line},{d.start_line},{d.line},{d.end_line}" for d in definitions] == [
        line.strip() for line in expected.strip().splitlines()
    ]
    assert [(d.local_id, d.start_line, d.end_line) for d in outline(path, text)] == [
        (d.local_id, d.start_line, d.end_line) for d in definitions if d.kind != "field" and d.name[0] != "("
    ]


def test_python():
    check(
        "cart.py",
        """
        import os
        LIMIT = 3

        # Holds items.
        @final
        class Cart:
            def __init__(self):
                self.items = []
                self.items = local = []
            @overload
            def add(self, a: int): ...
            def add(self, a):
                def inner(): ...
        print(LIMIT)
        """,
        """
        block (top level) 1,1,1,1
        field LIMIT 2,2,2,2
        class Cart 4,5,6,13
        method Cart.__init__ 7,7,7,9
        field Cart.items 8,8,8,8
        method Cart.add 10,10,12,13
        function Cart.add.inner 13,13,13,13
        block (top level)~2 14,14,14,14
        """,
    )


def test_typescript():
    check(
        "cart.test.ts",
        """
        /**
           Adds. */
        export function add(a: string): void
        export function add(a) {}
        export const api = { get: (id) => id, put() {} }
        interface Shape { area(): number; draw: () => void; size: number }
        Cart.prototype.total = function total() {}
        describe('cart', () => {
          it('adds', () => { const local = 1 })
        })
        """,
        """
        function add 1,3,4,4
        field api 5,5,5,5
        method api.get 5,5,5,5
        method api.put 5,5,5,5
        class Shape 6,6,6,6
        method Shape.area 6,6,6,6
        method Shape.draw 6,6,6,6
        field Shape.size 6,6,6,6
        method Cart.total 7,7,7,7
        block cart 8,8,8,10
        test cart > adds 9,9,9,9
        """,
    )


def test_generic_call_signatures_without_semicolons():
    signature = "  <\n    P extends string\n  >(path: P): App<\n    P\n  >\n\n"
    text = f"export interface Get {{\n{signature * 3}}}\nexport interface Use {{}}\n"
    assert [(each.name, each.line, each.end_line) for each in outline("a.ts", text)] == [
        ("Get", 1, 20),
        ("Use", 21, 21),
    ]


def test_the_script_of_a_vue_file():
    check(
        "App.vue",
        """
        <template><p>é</p></template>
        <script setup lang="ts">
        function save() {}
        </script>
        """,
        """
        template App.vue 1,1,1,1
        block (top level) 2,2,2,2
        function save 3,3,3,3
        block (top level)~2 4,4,4,4
        """,
    )


def test_java_overloads_differ_by_their_erased_types():
    check(
        "src/test/CartTest.java",
        """
        class Cart {
          private int size;
          void add(List<String> items) {}
          void add(final int first, String... rest) {}
          @Test
          void adds() {}
        }
        """,
        """
        class Cart 1,1,1,7
        field Cart.size 2,2,2,2
        method Cart.add(List) 3,3,3,3
        method Cart.add(int,String...) 4,4,4,4
        test Cart.adds 5,5,6,6
        """,
    )


def test_go():
    check(
        "cart.go",
        """
        // Cart holds items.
        type Cart[T any] struct { a, b int }
        func (c *Cart[T]) Add() { var local int }
        func TestLike() {}
        """,
        """
        class Cart 1,2,2,2
        field Cart.a 2,2,2,2
        field Cart.b 2,2,2,2
        method Cart.Add 3,3,3,3
        function TestLike 4,4,4,4
        """,
    )


def test_markdown():
    check(
        "README.md",
        """
        Intro
        # Use
        ```
        # no heading
        ```
        ## Install ##

        Limits
        ------
        """,
        """
        block (text) 1,1,1,1
        section Use 2,2,2,5
        section Use > Install 6,6,6,6
        section Use > Limits 8,8,8,9
        """,
    )


def test_other_text_breaks_at_a_blank_line():
    check("notes.txt", "a\n" * 30 + "\n" + "b\n" * 30, "block (text) 1,1,1,30\nblock (text)~2 32,32,32,61")


def test_a_syntax_error_leaves_what_parses():
    names = [d.name for d in extract("a.py", "def first(): ...\nx = = 1\ndef last(): ...\n").definitions]
    assert {"first", "last"} <= set(names)


def test_branches_count_for_the_innermost_function():
    source = "function f() { if (a && b) { for (;;) {} } else if (c) {} function g() { if (d) {} } }"
    assert [(d.complexity, d.nesting) for d in extract("a.js", source).definitions] == [(5, 2), (2, 1)]


def test_a_column_counts_characters():
    assert extract("a.js", "/* 😀 */ function f() {}").definitions[0].column == 17


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("test/spec_cart.rb", "test"),
        ("cart_test.go", "test"),
        ("src/__tests__/cart.js", "test"),
        ("src/test/java/Cart.java", "test"),
        ("src/main/java/org/test/Cart.java", "source"),
        ("src/contest.py", "source"),
        ("src/build/cart.py", "source"),
        ("db/migrate/001_setup.rb", "migration"),
        ("vendor/lib/a.go", "vendored"),
        ("web/static/ajax/libs/flot/pie.js", "vendored"),
        ("web/static/lib/dates.js", "source"),
        ("gradlew", "vendored"),
        ("package-lock.json", "generated"),
        ("Cargo.lock", "generated"),
        ("dist/app.min.js", "generated"),
        ("dist/app.js.map", "generated"),
        ("src/file-lock.ts", "source"),
        ("src/mutex.lock.py", "source"),
        ("src/math.min.ts", "source"),
        ("src/locale/cy.js", "source"),
        ("app/models/lab_test.rb", "source"),
        ("app/controllers/vendor/orders_controller.rb", "source"),
        ("src/main/java/shop/vendor/Order.java", "source"),
        ("docs/use.rst", "documentation"),
        ("config/app.yml", "configuration"),
    ],
)
def test_role(path, role):
    assert role_of(path, "") == role


def test_a_generator_is_not_generated():
    notice = "// Code generated by stringer. DO NOT EDIT."
    assert (role_of("a.go", notice), role_of("a.go", f'header :=\n\t"{notice}"')) == ("generated", "source")


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        ("A.java", 'class A { @Note("§") /* § */ void f() {} }', "a public static @Override @Bean one"),
        ("A.cs", 'class A { [Note("§")] void f() {} }', "the Route to it"),
        ("a.rs", '#[doc = "§"] fn f() {}', "macro_export the main handler on cfg(windows)"),
    ],
)
def test_words_in_an_annotation_are_no_modifiers(path, code, words):
    plain, wordy = (decode_links(extract(path, code.replace("§", each)).links) for each in ("", words))
    assert [each.flags for each in wordy.declarations] == [each.flags for each in plain.declarations]


def test_a_notice_marks_generated_code():
    assert role_of("a.go", "// Code generated by stringer. DO NOT EDIT.\npackage a") == "generated"


def test_a_comment_after_one_constant_does_not_hide_the_next():
    facts = extract("a.go", "package a\nconst (\n\tA = 1 // one\n\tB = 2\n\t// three\n\tC = 3\n)\n")
    assert [(each.name, each.end_line) for each in facts.definitions if each.kind == "field"] == [
        ("A", 3),
        ("B", 4),
        ("C", 6),
    ]
