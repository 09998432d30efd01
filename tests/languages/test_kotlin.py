from calls import check_calls
from codedossier.languages.java.runners import RUNNERS
from codedossier.languages.runner import Folder
from codedossier.languages.runner import TestFile as File


def test_imports_and_overloads(shared_project):
    check_calls(
        shared_project,
        """
        #- tax/Band.kt
        package shop.tax
        open class Band(val rate: Int) {
          constructor() : this(0)  // calls: Band
          open fun apply(amount: Int) {}
          fun apply(name: String) {}
          companion object {
            fun lowest(): Band = Band()  // calls: Band.constructor
          }
        }
        fun Band.twice(then: () -> Unit) = apply(2)  // calls: Band.apply(Int)
        fun round(vararg amounts: Int, up: Boolean = true) {}
        private fun secret() {}
        #- Cart.kt
        package shop
        import shop.tax.Band as Level
        import shop.tax.*
        class Cart(private val band: Level?) : Level(1) {
          override fun apply(amount: Int) {
            super.apply(amount)  // calls: Band.apply(Int)
            apply(1)  // calls: Cart.apply
            band?.apply("low")  // calls: Band.apply(String)
            val lowest = Level.lowest()  // calls: Band.lowest
            lowest.twice { }  // calls: Band.twice
            round(1, 2, up = false)  // calls: round
            secret()  // external: secret
            listOf(lowest).forEach { it.twice { } }  // calls: Band.twice
          }
        }
        """,
    )


def test_a_call_binds_to_the_expected_declaration(shared_project):
    check_calls(
        shared_project,
        """
        #- common/Clock.kt
        expect class Clock {
          fun now(): Long
        }
        fun time(clock: Clock) = clock.now()  // calls: common/Clock.kt::Clock.now
        #- jvm/Clock.kt
        actual class Clock {
          actual fun now(): Long = 0
        }
        #- test/ClockTest.kt
        fun check(clock: Clock) = clock.now()  // calls: common/Clock.kt::Clock.now
        """,
    )


def test_lambdas_and_their_receivers(shared_project):
    check_calls(
        shared_project,
        """
        #- Cart.kt
        class Item(val price: Int) {
          fun weigh() {}
          fun add() {}
        }
        class Cart {
          val items = mutableListOf<Item>()
          val first by lazy { items.first() }
          fun add(item: Item) {}
          fun each(block: Item.() -> Unit) {}
        }
        fun cart(build: Cart.() -> Unit) = Cart().apply(build)
        class Till {
          fun weigh() {}
          fun run(byName: Map<String, Item>, pairs: List<Pair<Int, Item>>) {
            val made = cart { add(Item(1)) }  // calls: cart, Cart.add, Item
            made.each { weigh() }  // calls: Cart.each, Item.weigh
            made.each { this@Till.weigh() }  // calls: Cart.each, Till.weigh
            with(made) { each { add(first) } }  // calls: Cart.each, Cart.add
            made.first.let { it.apply { it.weigh() } }  // calls: Item.weigh
            made.items.map { Cart() }.first().also { it.each { } }  // calls: Cart, Cart.each
            for ((_, item) in byName) item.weigh()  // calls: Item.weigh
            pairs.forEach { (_, item) -> item.add() }  // calls: Item.add
            made.items.forEach(Item::weigh)  // passes: Item.weigh
          }
        }
        """,
    )


def test_extensions_are_found_by_scope_and_by_type(shared_project):
    check_calls(
        shared_project,
        """
        #- text/Show.kt
        package text
        open class Shape {
          fun area() = 0
        }
        class Disc : Shape()
        fun Shape.show() {}
        fun Disc.show() {}
        fun Shape.area(scale: Int) = area()  // calls: Shape.area()
        fun String.show() {}
        val Shape.twin: Disc get() = Disc()
        #- other/Show.kt
        package other
        fun String.show() {}
        #- Main.kt
        import text.Shape
        import text.show
        import text.area
        import text.twin
        fun draw(shape: Shape) {
          shape.show()  // calls: Shape.show
          shape.twin.show()  // calls: Disc.show
          shape.area(2)  // calls: Shape.area(Int)
          "a".show()  // calls: text/Show.kt::String.show
        }
        """,
    )


def test_operators_data_classes_and_smart_casts(shared_project):
    check_calls(
        shared_project,
        """
        #- Money.kt
        sealed interface Value
        data class Money(val cents: Int, val rate: Rate) : Value {
          operator fun plus(other: Money) = this
          operator fun get(digit: Int) = rate
          operator fun compareTo(other: Money) = 0
          fun round() {}
        }
        class Rate : Value {
          operator fun invoke(cents: Int) = cents
          fun round() {}
        }
        object Bank {
          fun keep(money: Money) {}
          fun keep(bank: Bank) {}
        }
        class Till(private val rate: Rate, val value: Value) {
          fun count(a: Money, b: Value, c: Value) {
            (a + a).round()  // calls: Money.plus, Money.round
            a[0].round()  // calls: Money.get, Rate.round
            if (a < a && 1 + 1 < 3) rate(1)  // calls: Money.compareTo, Rate.invoke
            val (_, second) = a.copy(cents = 1)
            second.round()  // calls: Rate.round
            when (b) {
              is Money -> b.round()  // calls: Money.round
              is Rate -> b.round()  // calls: Rate.round
            }
            if (value is Rate) value.round()  // calls: Rate.round
            if (c !is Money) return
            Bank.keep(c)  // calls: Bank.keep(Money)
            Bank.keep(Bank)  // calls: Bank.keep(Bank)
          }
        }
        fun Value.settle() {
          if (this is Rate) round()  // calls: Rate.round
        }
        """,
    )


def test_kotlin_and_java_call_each_other(shared_project):
    check_calls(
        shared_project,
        """
        #- shop/Order.java
        package shop;
        public class Order {
          private Cart cart;
          public Cart getCart() { return cart; }
          public void setCart(Cart cart) {}
          public void each(java.util.function.Consumer<Cart> action) {}
          void pay() {
            cart.getOwner().pay();  // reads: Order.cart, Cart.owner
            cart.setOwner(this);  // writes: Cart.owner
            Cart.empty().clear();  // calls: Cart.empty, Cart.clear
            Cart.Companion.empty();  // calls: Cart.empty
            CartKt.weigh(cart, 2);  // calls: Cart.weigh
            Stock.INSTANCE.count();  // calls: Stock.count
          }
        }
        #- shop/Cart.kt
        package shop
        class Cart(var owner: Order) {
          fun clear() {
            owner.cart.clear()  // calls: Order.getCart, Cart.clear
            owner.cart = this  // calls: Order.setCart
            owner.each { it.clear() }  // calls: Order.each, Cart.clear
          }
          companion object {
            @JvmStatic fun empty() = Cart(Order())  // calls: Cart, Order
          }
        }
        object Stock {
          fun count() {}
        }
        fun Cart.weigh(scale: Int) {}
        """,
    )


def test_all_that_can_be_invoked(shared_project):
    check_calls(
        shared_project,
        """
        #- Cases.kt
        import kotlinx.coroutines.flow.Flow
        class Cart { fun show() {} }
        open class Case<R> { suspend operator fun invoke(id: Int): R = TODO() }
        class Load : Case<Cart>()
        class Plain
        operator fun Plain.invoke(id: Int) = Cart()
        object Reset { operator fun invoke() {} }
        class Id private constructor(val n: Int) { companion object { operator fun invoke(text: String) = Id(1) } }
        class Screen(private val load: Load, val plain: Plain) {
          val injected by inject<Load>()
          suspend fun open(given: Plain, carts: Flow<Cart>) {
            withContext(IO) { load(1) }.show()  // calls: Case.invoke, Cart.show
            injected(1)  // calls: Case.invoke
            plain(1).show()  // calls: Plain.invoke, Cart.show
            given(1)  // calls: Plain.invoke
            Reset()  // calls: Reset.invoke
            Id("a")  // calls: Id.invoke
            carts.collect { it.show() }  // calls: Cart.show
          }
        }
        """,
    )


def test_overloads_of_builders_and_of_classes(shared_project):
    check_calls(
        shared_project,
        """
        #- Spec.kt
        import kotlin.reflect.KClass
        open class Name : Comparable<Name>
        class ClassName : Name()
        interface Tagged {
          interface Builder {
            fun tag(type: Class<*>) {}
            fun tag(type: KClass<*>) {}
          }
        }
        class Spec {
          class Builder : Tagged.Builder {
            override fun tag(type: KClass<*>) {}
            fun named(name: Name) {}
            fun named(type: java.lang.reflect.Type) {}
            fun all(names: List<Name>): Spec = Spec()
            @JvmName("allTexts") fun all(texts: List<String>): Name = Name()
            fun build() {
              tag(Spec::class)  // calls: Spec.Builder.tag
              tag(Spec::class.java)  // calls: Tagged.Builder.tag(Class)
              named(ClassName())  // calls: ClassName, Spec.Builder.named(Name)
              all(listOf(Name())).show()  // calls: Name, Spec.Builder.all(List), Spec.show
            }
          }
          fun show() {}
        }
        """,
    )


def test_code_that_the_grammar_misreads(shared_project):
    check_calls(
        shared_project,
        """
        #- Cart.kt
        actual class Cart
          /** By its size. */
          internal constructor(
          actual val size: Int,
        ) {
          fun show(): Cart = this
          fun <T> same(open: Cart): T
            where T : Cart =
            open.show()  // calls: Cart.show
              as T
          fun count(other: Any?, isEmpty: Boolean) {
            for (at in 0..<size) show()  // calls: Cart.show
            (other as? Cart)?.show()  // calls: Cart.show
            when {
              size == 1 -> Unit
              !isEmpty -> show()  // calls: Cart.show
            }
          }
        }
        """,
    )


def test_commands_name_the_classes_in_a_file():
    files = [
        File("src/test/kotlin/orders/Tests.kt", ["CartTest.adds", "CartTest.Empty.is free", "TillTest.pays"]),
        File("core/src/commonTest/kotlin/tax/TaxSpec.kt", []),
    ]
    for manifest, commands in (
        ("pom.xml", ["mvn test -Dtest=CartTest,TillTest,TaxSpec"]),
        (
            "build.gradle.kts",
            ["gradle :test --tests CartTest --tests TillTest", "gradle -p core jvmTest --tests TaxSpec"],
        ),
    ):
        folder = Folder("", {manifest: ""}.get)
        runner = next(each for each in RUNNERS if each.recognises(folder))
        assert [" ".join(each) for each in runner.some(folder, files)] == commands
