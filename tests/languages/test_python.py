from calls import check_calls


def test_imports(shared_project):
    check_calls(
        shared_project,
        """
        #- src/shop/__init__.py
        from .tax import rate as rate
        from .names import *
        #- src/shop/tax.py
        def rate(): ...
        #- src/shop/names.py
        def label(): ...
        #- src/shop/json.py
        def loads(): ...
        #- src/shop/parts/wheel.py
        def spin(): ...
        #- src/shop/cart.py
        import json
        from . import tax
        from .parts import wheel
        tax.rate()  # calls: tax.py::rate
        wheel.spin()  # calls: spin
        json.loads()  # external: loads
        #- tests/use.py
        import shop.tax
        from shop import rate as vat, label
        vat(label())  # calls: rate, label
        shop.tax.rate()  # calls: rate
        rate()  # unresolved: rate
        """,
    )


def test_scopes(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        def work(): ...
        class A:
            def work(self):
                work()  # calls: a.py::work
        def outer(work):
            work()  # calls:
            if work:
                from b import fast as work
            def early():
                late()  # calls: outer.late
            def late(): ...
        try:
            from b import fast
        except ImportError:
            def fast(): ...
        fast()  # calls: b.py::fast
        #- b.py
        def fast(): ...
        """,
    )


def test_super_follows_the_method_resolution_order(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        class Base:
            def run(self): ...
        class Left(Base): ...
        class Right(Base):
            def run(self): ...
        class Both(Left, Right):
            def __init__(self):
                super().__init__()  # external: super, __init__
                super().run()  # calls: Right.run
        Both()  # calls: Both.__init__
        Left()  # calls: Left
        """,
    )


def test_annotations(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        import typing as t
        T = t.TypeVar("T")
        class Item:
            def price(self): ...
        class Other:
            def price(self): ...
        class Box(t.Generic[T]):
            def take(self) -> T: ...
            def same(self) -> t.Self: ...
        class Crate(Box[Item]): ...
        def first(items: t.Sequence[T]) -> T: ...
        def each(visit: t.Callable[[Item], None]): ...
        def use(a: t.Optional[Item], b: "Item | None", c: dict[str, list[Item]], d: type[Item], e: tuple[Other, Item]):
            a.price()  # calls: Item.price
            b.price()  # calls: Item.price
            c["k"][0].price()  # calls: Item.price
            d().price()  # calls: Item, Item.price
            _, second = e
            second.price()  # calls: Item.price
            Crate().same().take().price()  # calls: Crate, Box.same, Box.take, Item.price
            first(c.get("k")).price()  # calls: first, Item.price
            each(lambda item: item.price())  # calls: each, Item.price
            for key, items in c.items():
                [item.price() for item in list(reversed(items))]  # calls: Item.price
        """,
    )


def test_each_accessor_of_a_property_has_its_own_callers(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        class Lamp:
            @property
            def hue(self): ...
            @hue.setter  # calls:
            def hue(self, value): ...
            @hue.deleter  # calls:
            def hue(self): ...
        def use(lamp: Lamp):
            print(lamp.hue)  # calls: Lamp.hue
            lamp.hue = 1  # calls: Lamp.hue~2
            del lamp.hue  # calls: Lamp.hue~3
        """,
    )


def test_attributes_properties_and_with(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        from contextlib import contextmanager
        class Pen:
            def draw(self): ...
            def __enter__(self):
                return self
        class Brush:
            def draw(self): ...
        @contextmanager
        def borrow():
            yield Brush()
        class Desk:
            def __init__(self):
                self.pen = Pen()  # writes: Desk.pen
            @property
            def brush(self):
                return Brush()
            def use(self):
                self.pen.draw()  # calls: Pen.draw
                self.brush.draw()  # calls: Desk.brush, Brush.draw
                with self.pen as pen, borrow() as brush:  # reads: Desk.pen
                    pen.draw()  # calls: Pen.draw
                    brush.draw()  # calls: Brush.draw
        """,
    )


def test_a_variable_holds_what_was_last_assigned_or_tested(shared_project):
    check_calls(
        shared_project,
        """
        #- a.py
        class A:
            def go(self): ...
        class B:
            def go(self): ...
        def use(flag, either: A | B):
            x = A()
            x = B()
            x.go()  # calls: B.go
            if flag:
                x = A()
                x.go()  # calls: A.go
            x.go()  # calls: A.go, B.go
            if isinstance(either, A):
                either.go()  # calls: A.go
            else:
                either.go()  # calls: B.go
        """,
    )


def test_a_name_alone_binds_only_if_nothing_else_could_have_it(shared_project):
    check_calls(
        shared_project,
        """
        #- journal.py
        def append(entry): ...
        class Journal:
            def append(self, entry): ...
            def rotate_pages(self): ...
            def seal(self): ...
        class Letter:
            def seal(self): ...
        class Diary(Journal):
            def rotate_pages(self): ...
        #- a.py
        import journal, library
        journal.append(1)  # calls: journal.py::append
        def use(rows, thing):
            rows.copy().append(1)  # calls:
            thing.rotate_pages()  # calls: Journal.rotate_pages
            thing.rotate_pages(1, 2)  # calls:
            thing.seal()  # ambiguous: seal
            thing.fake_it()  # unresolved: fake_it
            library.Client().rotate_pages()  # external: Client, rotate_pages
            library.wrap(thing).rotate_pages()  # ambiguous: rotate_pages
        #- test_a.py
        class Fake:
            def fake_it(self): ...
        """,
    )


def test_decorators_and_fixtures(shared_project):
    check_calls(
        shared_project,
        """
        #- conftest.py
        import pytest
        def traced(function): ...
        class Client:
            @traced  # calls: traced
            def get(self): ...
        @pytest.fixture
        def client():
            yield Client()
        #- tests/test_a.py
        def test_get(client):  # passes: client
            client.get()  # calls: Client.get
        """,
    )
