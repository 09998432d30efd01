"""The symbols of Rust, C# and the languages that are read by their queries, and which of them look dead."""

import pytest

from codedossier.indexing.stages.extraction import extract_file
from codedossier.store.database import snapshot
from codedossier.store.symbols import symbols_by_key
from codedossier.store.unused import unreferenced_symbols
from codedossier.syntax.definitions import MAX_DEFINITION_DEPTH
from codedossier.syntax.extract import extract
from codedossier.syntax.roles import role_of
from project import split_files

FILES = split_files("""
    #- src/main.rs
    struct Cart<T> { size: T, spare: u8 }
    impl<T> Cart<T> {
        /// Adds.
        #[inline]
        fn add(&self) { if self.size && b { for _ in c {} } else if d {} }
        fn unused(&self) {}
    }
    impl fmt::Display for Cart<u8> { fn fmt(&self) {} }
    #[no_mangle]
    fn hook() {}
    fn main(cart: Cart<u8>) { cart.add() }
    #[cfg(test)]
    mod tests {
        #[test]
        #[should_panic]
        fn adds() {}
    }
    #- Cart.cs
    class Cart : IComparable {
        int size, spare;
        /// Adds.
        [HttpPost]
        void Add(List<int> all) { if (size && b) { foreach (var a in c) {} } else if (d) {} }
        void Add(params int[] all) {}
        int Total => 1;
        public int CompareTo(object other) => Total;
        public static Cart operator +(Cart a, Cart b) => a;
    }
    #- Shop.Tests/Cart.cs
    class Checks { [Fact] public void Adds() {} }
    #- cart.c
    #define LIMIT 3
    typedef struct { int size, spare; } cart;
    /* Adds. */
    static cart **
    add(cart *c) {
    #ifdef FAST
      if (c->size && LIMIT) {
    #else
      if (b) {
    #endif
        list_foreach(c, each) { while (c) {} }
      } else if (d) {}
    }
    static void unused(void) {}
    int main(void) { add(0); }
    #- cart.cc
    template <class T> struct Box { ~Box(); void Add(); void Unused(); virtual void Open() = 0; };
    // Adds.
    template <class T>
    void Box<T>::Add() { if (a && b) { for (auto e : c) {} } else if (d) { Open(); } }
    template <class T> Box<T>::~Box() { Add(); }
    template <class T> void Box<T>::Unused() {}
    int main() { Box<int> box; }
    #- include/shop.h
    /// Adds.
    inline void Add() { if (a && b) { while (c) {} } else if (d) {} }
    struct Lock { Lock(const Lock&) = delete; };
    #- box_test.cc
    TEST(Box, Adds) {}
    #- Cart.php
    <?php
    class Cart {
        function __construct(private int $size) {}
        /** Adds. */
        function add() { if ($this->size && $b) { foreach ($c as $e) {} } elseif ($d) {} }
        private function unused() {}
    }
    #- CartTest.php
    <?php
    class CartTest { function testAdds() {} }
    #- Cart.kt
    class Cart(private val size: Int, spare: Int) {
      /** Adds. */
      fun add() { if (size && b) { for (e in c) {} } else if (d) {} }
      private fun unused() {}
    }
    fun Cart.clear() {}
    #- src/jvmTest/Checks.kt
    class Checks {
      @Test fun `adds one`() {}
    }
    #- Cart.swift
    public struct Cart { let size = 1 }
    extension Cart {
        /// Adds.
        public func add(to list: Int) { if size && b { for e in c {} } else if d {} }
        public func add(_ item: Int) {}
        var unused: Int { 1 }
    }
    #- ShopTests/Checks.swift
    class Checks { func testAdds() {} }
    #- cart.sh
    # Adds.
    add() { if a && b; then for e in c; do :; done; elif d; then :; fi; }
    unused() { :; }
    add
""")

SYMBOLS = {
    "src/main.rs": "class Cart, field Cart.size, field Cart.spare, method Cart.add, method Cart.unused, "
    "method Cart.fmt, function hook, function main, test adds",
    "Cart.cs": "class Cart, field Cart.size, field Cart.spare, method Cart.Add(List<int>), method Cart.Add(int[]), "
    "method Cart.Total, method Cart.CompareTo, method Cart.+",
    "Shop.Tests/Cart.cs": "class Checks, test Checks.Adds",
    "cart.c": "field LIMIT, class cart, field cart.size, field cart.spare, function add, function unused, "
    "function main",
    "cart.cc": "class Box, method Box.Open, method Box.Add, method Box.~Box, method Box.Unused, function main",
    "include/shop.h": "function Add, class Lock",
    "box_test.cc": "test Box.Adds",
    "Cart.php": "class Cart, method Cart.__construct, field Cart.size, method Cart.add, method Cart.unused",
    "CartTest.php": "class CartTest, test CartTest.testAdds",
    "Cart.kt": "class Cart, field Cart.size, method Cart.add, method Cart.unused, method Cart.clear",
    "src/jvmTest/Checks.kt": "class Checks, test Checks.adds one",
    "Cart.swift": "class Cart, field Cart.size, method Cart.add(to:), method Cart.add(_:), method Cart.unused",
    "ShopTests/Checks.swift": "class Checks, test Checks.testAdds",
    "cart.sh": "function add, function unused",
}
COMMENTED = [path for path, text in FILES.items() if "Adds." in text]


@pytest.mark.parametrize("path", FILES)
def test_symbols(path):
    definitions = extract(path, FILES[path]).definitions
    assert ", ".join(f"{d.kind} {d.local_id}" for d in definitions if d.kind != "block") == SYMBOLS[path]
    assert role_of(path, "") == ("source" if path in COMMENTED else "test")


@pytest.mark.parametrize("path", COMMENTED)
def test_leading_comment_and_complexity(path):
    add = next(d for d in extract(path, FILES[path]).definitions if d.name.lower() == "add")
    assert "Adds." in FILES[path].split("\n")[add.comment_line - 1]
    assert (add.complexity, add.nesting) == (5, 2)


def test_what_is_compiled_only_for_tests_is_test_code():
    text = """
        struct Cart;
        impl Cart { #[cfg(test)] #[inline] fn empty() {} fn add() {} }
        #[cfg(test)]
        mod tests { struct Fake; impl Fake { fn new() {} } #[test] fn adds() {} }
        #[cfg(not(test))]
        fn real() {}
    """
    symbols = extract_file("src/lib.rs", text.encode(), "utf-8").symbols
    assert [each.local_id for each in symbols if each.is_test] == ["Cart.empty", "Fake", "Fake.new", "adds"]


def test_definitions_nest_only_so_deep():
    definitions = extract("a.js", "function f() {\n" * 500 + "}\n" * 500 + "function g() {}").definitions
    assert [each.name for each in definitions] == ["f"] * MAX_DEFINITION_DEPTH + ["g"]


def test_entry_points_and_overrides_are_not_dead(project):
    project.write(FILES).ask("prepare_export", what="calls")
    with snapshot(project.database_file) as db:
        dead = {symbol.id for symbol in symbols_by_key(db, [each.key for each in unreferenced_symbols(db)]).values()}
    assert dead == {
        *("src/main.rs::Cart.spare", "src/main.rs::Cart.unused", "Cart.cs::Cart.spare", "Cart.cs::Cart.Add(int[])"),
        *("cart.c::cart.spare", "cart.c::unused", "cart.cc::Box.Unused", "Cart.php::Cart.unused"),
        *("Cart.kt::Cart.unused", "Cart.swift::Cart.unused", "cart.sh::unused"),
    }
