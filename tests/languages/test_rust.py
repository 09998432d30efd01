from calls import check_calls


def test_modules_imports_and_crates(shared_project):
    check_calls(
        shared_project,
        """
        #- tax/Cargo.toml
        [package]
        name = "sales-tax"
        #- tax/src/lib.rs
        mod rate;
        pub use rate::{rate, Band as Level};
        pub fn round() {}
        #- tax/src/rate.rs
        pub struct Band(u8);
        pub fn rate() { super::round(); }  // calls: lib.rs::round
        #- shop/Cargo.toml
        [package]
        name = "shop"
        [dependencies]
        vat = { package = "sales-tax", path = "../tax" }
        #- shop/src/main.rs
        mod cart;
        #[path = "odd/place.rs"]
        mod placed;
        fn log() {}
        fn main() {
            vat::rate();  // calls: rate.rs::rate
            sales_tax::Level(1);  // calls: Band
            cart::line::add();  // calls: line.rs::add
            placed::find();  // calls: place.rs::find
            add();  // external: add
            std::mem::drop(1);  // external: drop
        }
        #- shop/src/odd/place.rs
        pub fn find() {}
        #- shop/src/cart/mod.rs
        pub mod line;
        fn log() {}
        #- shop/src/cart/line.rs
        use super::*;
        pub fn add() {
            log();  // calls: mod.rs::log
            crate::log();  // calls: main.rs::log
            let log = || 1;
            log();  // calls:
        }
        mod tests {
            use super::add as plus;
            fn adds() { plus(); }  // calls: add
        }
        """,
    )


def test_a_file_in_tests_may_be_a_module_of_another(shared_project):
    check_calls(
        shared_project,
        """
        #- Cargo.toml
        [package]
        name = "shop"
        [[test]]
        path = "tests/all.rs"
        #- tests/all.rs
        mod cart;
        fn open() {}
        #- tests/cart.rs
        fn adds() { crate::open(); }  // calls: all.rs::open
        """,
    )


def test_impls_and_traits(shared_project):
    check_calls(
        shared_project,
        """
        #- src/lib.rs
        mod more;
        pub trait Priced {
            fn price(&self) -> u8;
            fn double(&self) -> u8 { self.price() }  // calls: Priced.price
        }
        pub struct Cart;
        pub struct Book;
        pub struct Held(Cart);
        impl Cart {
            fn new() -> Self { Cart }
            fn make() { Self::new().price(); }  // calls: Cart.new, more.rs::Cart.price
        }
        impl From<Book> for Cart { fn from(book: Book) -> Cart { Cart } }
        impl From<Held> for Cart { fn from(held: Held) -> Cart { held.0 } }
        impl Deref for Held { type Target = Cart; }
        impl Priced for str { fn price(&self) -> u8 { 0 } }
        fn buy<T>(cart: Cart, any: &dyn Priced, some: T, held: Held, book: Book) where T: Priced {
            cart.double();  // calls: Priced.double
            any.price();  // calls: Priced.price
            some.price();  // calls: Priced.price
            held.price();  // calls: Cart.price
            "free".price();  // calls: str.price
            book.price();  // calls:
            Cart::from(held);  // calls: Cart.from~2
            Cart::from(load(cart));  // ambiguous: from
            cart.clone().price();  // external: clone
        }
        #- src/more.rs
        use crate::{Cart, Priced};
        impl Priced for Cart { fn price(&self) -> u8 { 1 } }
        mod other {
            struct Cart;
            impl Cart { fn price(&self) {} }
        }
        """,
    )


def test_types_flow_through_wrappers_patterns_and_closures(shared_project):
    check_calls(
        shared_project,
        """
        #- src/lib.rs
        use std::{collections::HashMap, sync::{Arc, Mutex}};
        use Slot::*;
        struct Item;
        impl Item { fn weigh(&self) {} fn len(&self) {} }
        struct Shelf<T> { top: Option<Box<T>>, all: Vec<T> }
        impl<T> Shelf<T> { fn first(&self) -> &T { &self.all[0] } }
        enum Slot { Full(u8, Item), Named { item: Item } }
        type Loaded<T> = Result<T, String>;
        fn load() -> Loaded<Item> { Ok(Item) }
        fn tidy(shelf: &Shelf<Item>, slot: Slot, shared: Arc<Mutex<Item>>, named: HashMap<String, Item>) {
            load()?.weigh();  // calls: load, Item.weigh
            shelf.first().weigh();  // calls: Shelf.first, Item.weigh
            shelf.top.as_ref().unwrap().weigh();  // calls: Item.weigh
            shared.lock().unwrap().weigh();  // calls: Item.weigh
            shelf.all.len();  // external: len
            shelf.all.iter().map(|item| item.weigh());  // calls: Item.weigh
            for (_, item) in &named { item.weigh() }  // calls: Item.weigh
            if let Some(item) = &shelf.top { item.weigh() }  // calls: Item.weigh
            match slot {
                Full(_, item) => item.weigh(),  // calls: Item.weigh
                Slot::Named { item } => item.weigh(),  // calls: Item.weigh
            }
            let item = Item;
            let later = || item.weigh();  // calls: Item.weigh
            let item = other::convert(item);
            item.weigh();  // ambiguous: weigh
        }
        """,
    )


def test_macros(shared_project):
    check_calls(
        shared_project,
        """
        #- src/lib.rs
        #[macro_use]
        mod macros;
        pub fn log() {}
        fn total() -> u8 { 1 }
        fn show() {
            println!("{}", total());  // calls: total
            assert_eq!(vec![total()], [1]);  // calls: total
            warn!(total());  // calls: macros.rs::warn, total
            write!(out, "");  // external: write
        }
        #- src/macros.rs
        macro_rules! warn { ($what:expr) => { $crate::log() } }  // calls: log
        macro_rules! write { () => {} }
        """,
    )


def test_items_inside_cfg_macros(shared_project):
    check_calls(
        shared_project,
        """
        #- Cargo.toml
        [package]
        name = "io"
        #- src/unix.rs
        pub fn open() {}
        pub fn sync() {}
        #- src/win.rs
        pub fn open() {}
        pub fn sync() {}
        #- src/main.rs
        cfg_if::cfg_if! {
            if #[cfg(windows)] {
                mod win;
                use win::open;
                fn close() { win::open(); }  // calls: src/win.rs::open
            } else if #[cfg(unix)] {
                // The usual one. }
                mod unix;
                use unix::open;
            } else {
                fn open() {}
            }
        }
        cfg_if!(
            if #[cfg(any(target_os = "macos", all(windows, feature = "net")))] { use win::*; }
            else if #[cfg(not(target_os = "linux"))] { use win::*; }
            else if #[cfg(not(any(windows, feature = "bare")))] { use unix::*; }
        );
        cfg_net! {
            pub fn listen() {}
        }
        fn main() {
            open();  // calls: src/unix.rs::open
            sync();  // calls: src/unix.rs::sync
            cfg_if! {
                if #[cfg(unix)] { listen() } else { close() }  // calls: listen, close
            }
        }
        """,
    )


def test_types_flow_through_the_standard_library(shared_project):
    check_calls(
        shared_project,
        """
        #- Cargo.toml
        [package]
        name = "shop"
        #- src/lib.rs
        use core::{borrow::Borrow, mem};
        struct Item; impl Item { fn weigh(&self) {} }
        struct Cart; impl Cart { fn weigh(&self) {} }
        fn pack<C: Borrow<Cart>>(items: &mut Vec<Item>, cart: C) {
            items.retain_mut(|item| item.weigh());  // calls: Item.weigh
            for item in mem::take(items) { item.weigh(); }  // calls: Item.weigh
            cart.borrow().weigh();  // calls: Cart.weigh
        }
        """,
    )
