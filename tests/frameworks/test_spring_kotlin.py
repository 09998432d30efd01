"""Spring's rules, as Kotlin writes them."""

# ruff: noqa: E501

from links import check_links


def test_mappings_views_and_requests(shared_project):
    check_links(
        shared_project,
        """
        #- src/main/resources/templates/orders/show.html
        <p th:text="${order.total}">  <!-- query: order.total > Order.total -->
        <p th:text="${first.total}">  <!-- query: first.total > Order.total -->
        #- src/main/kotlin/shop/Orders.kt
        package shop
        import org.springframework.stereotype.Controller
        import org.springframework.ui.Model
        import org.springframework.ui.set
        import org.springframework.web.bind.annotation.*
        import org.springframework.web.servlet.ModelAndView
        const val API = "/api"
        object Paths { const val ORDERS = "$API/orders" }
        class Order(val total: Int)
        @Controller
        @RequestMapping(Paths.ORDERS)
        class Orders {
          @GetMapping("/{id}")  // route: GET /api/orders/{id} > Orders.show
          fun show(@PathVariable id: Int, model: Model): String {
            model["order"] = Order(id)
            return VIEW  // template: orders/show > src/main/resources/templates/orders/show.html
          }
          @RequestMapping(path = ["new", "add"], method = [RequestMethod.POST])  // route: POST /api/orders/new > Orders.add; POST /api/orders/add > Orders.add
          suspend fun add(id: Int) = "redirect:$API/orders/$id"  // request: GET /api/orders/… > Orders.show
          @PutMapping(value = arrayOf(LAST))  // route: PUT /api/orders/last > Orders.form
          fun form() = ModelAndView("gone")  // template: gone > unresolved
          @GetMapping("/first") fun first(model: MutableMap<String, Any>): String {
            model["first"] = Order(1)
            return VIEW
          }
          @GetMapping @ResponseBody fun raw() = "orders/show"  // template:
          companion object {
            private const val VIEW = "orders/show"
            const val LAST = "/last"
          }
        }
        #- src/test/kotlin/shop/OrdersTest.kt
        package shop
        import org.springframework.beans.factory.annotation.Autowired
        import org.springframework.boot.test.web.client.TestRestTemplate
        import org.springframework.boot.test.web.client.getForEntity
        import org.springframework.http.HttpMethod
        import org.springframework.test.web.reactive.server.WebTestClient
        import org.springframework.test.web.servlet.*
        import org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post
        import org.springframework.web.client.RestTemplate
        class OrdersTest(@Autowired val rest: TestRestTemplate, val web: WebTestClient, val plain: RestTemplate) {
          @Autowired lateinit var mvc: MockMvc
          fun run(id: Int, names: Map<String, String>) {
            mvc.perform(post("/api/orders/new"))  // request: POST /api/orders/new > Orders.add
            mvc.get("/api/orders/$id").andExpect { status { isOk() } }  // request: GET /api/orders/… > Orders.show
            mvc.put("${Paths.ORDERS}/last") { content = "" }  // request: PUT /api/orders/last > Orders.form
            mvc.post(urlTemplate = "/api/orders/add")  // request: POST /api/orders/add > Orders.add
            mvc.multipart("/api/orders/add") { }  // request: POST /api/orders/add > Orders.add
            mvc.request(HttpMethod.PUT, "/api/orders/last")  // request: PUT /api/orders/last > Orders.form
            mvc.delete("/api/gone")  // request: DELETE /api/gone > unresolved
            rest.getForEntity<String>("/api/orders/1")  // request: GET /api/orders/1 > Orders.show
            plain.exchange<String>("/api/orders/last", HttpMethod.PUT, null)  // request: PUT /api/orders/last > Orders.form
            web.get().uri("/api/orders/{id}", 1)  // request: GET /api/orders/{id} > Orders.show
            names.get("/api/orders")  // request:
          }
        }
        """,
    )


def test_repositories_events_and_settings(shared_project):
    check_links(
        shared_project,
        """
        #- src/main/resources/application.properties
        shop.max-size=3
        shop.name=Shop
        #- src/main/kotlin/shop/Data.kt
        package shop
        import jakarta.persistence.*
        import org.springframework.data.jpa.repository.*
        import org.springframework.data.repository.kotlin.CoroutineCrudRepository
        @Entity @Table(name = "orders")
        class Order(@Id val id: Long, var total: Int)
        interface Orders : JpaRepository<Order, Long> {
          fun findByTotalGreaterThan(total: Int): List<Order>  // query: orders > Order; Order.total > Order.total
        }
        interface Later : CoroutineCrudRepository<Order, Long>
        #- src/main/kotlin/shop/Till.kt
        package shop
        import org.springframework.beans.factory.annotation.Value
        import org.springframework.boot.context.properties.ConfigurationProperties
        import org.springframework.context.ApplicationEventPublisher
        import org.springframework.context.event.EventListener
        import org.springframework.data.repository.findByIdOrNull
        data class Paid(val order: Order)
        @ConfigurationProperties("shop")
        data class Limits(
          val maxSize: String,  // config: shop.max-size > src/main/resources/application.properties
        )
        class Till(
          private val orders: Orders,
          private val later: Later,
          private val events: ApplicationEventPublisher,
          @Value("\\${shop.name}") val name: String,  // config: shop.name > src/main/resources/application.properties
          @Value("\\${shop.name}") title: String,  // config: shop.name > src/main/resources/application.properties
        ) {
          @Value($$"${shop.name}") lateinit var label: String  // config: shop.name > src/main/resources/application.properties
          suspend fun pay() {
            val order = orders.findByIdOrNull(1) ?: return  // query: orders > Order
            later.save(order)  // query: orders > Order
            events.publishEvent(Paid(order))  // event: Paid > Till.log, Till.thank
          }
          @EventListener fun thank(event: Paid) {}
          @EventListener(Paid::class) fun log() {}
        }
        """,
    )
