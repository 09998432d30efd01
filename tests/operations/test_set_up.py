import threading
from types import SimpleNamespace

import pytest

from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.set_up import set_up_of
from codedossier.store.database import snapshot

FILES = """
    #- conftest.py
    @pytest.fixture(autouse=True)
    def quiet(): ...
    @pytest.fixture
    def database(): ...
    @pytest.fixture
    def unasked(): ...
    #- other/conftest.py
    @pytest.fixture(autouse=True)
    def elsewhere(): ...
    #- tests/base.py
    class Base:
        def setUp(self): ...
        def helper(self): ...
    #- tests/test_cart.py
    from base import Base
    @pytest.fixture
    def cart(database): ...
    class TestCart(Base):
        def setup_method(self): ...
        def test_total(self, cart):
            self.helper()
    #- cart.test.ts
    beforeAll(() => {})
    describe('cart', () => {
      beforeEach(() => {})
      afterEach(() => {})
      describe('full', () => { beforeEach(() => {}) })
      it('adds', () => {})
    })
    #- src/test/CartTest.java
    class Base {
      @BeforeEach
      void connect() {}
    }
    class CartTest extends Base {
      @AfterEach
      void close() {}
      @Test
      void sums() {}
    }
    #- cart/main_test.go
    package cart
    func TestMain(m *testing.M) {}
    #- cart/inner/main_test.go
    package inner
    func TestMain(m *testing.M) {}
    #- cart/cart_test.go
    package cart
    func TestSum(t *testing.T) {}
"""


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (
            "test_total",
            [
                "conftest.py::quiet",
                "tests/base.py::Base.setUp",
                "tests/test_cart.py::TestCart.setup_method",
                "tests/test_cart.py::cart",
                "conftest.py::database",
            ],
        ),
        ("adds", ["cart.test.ts::beforeAll", "cart.test.ts::cart > beforeEach"]),
        ("sums", ["src/test/CartTest.java::Base.connect"]),
        ("TestSum", ["cart/main_test.go::TestMain"]),
    ],
)
def test_set_up(shared_project, test, expected):
    shared_project.write(FILES).export("calls")
    with snapshot(shared_project.database_file) as db:
        context = Context(SimpleNamespace(db=db), threading.Event())
        assert [symbol.id for symbol in set_up_of(context, find_symbol(context, test))] == expected
