"""Spring, with Thymeleaf, its data and JAX-RS."""

# ruff: noqa: E501

from calls import check_calls
from links import check_links, links_by_line


def test_mappings_views_and_clients(shared_project):
    check_links(
        shared_project,
        """
        #- src/main/java/shop/OrderApi.java
        package shop;
        import org.springframework.web.bind.annotation.*;
        @RequestMapping(OrderApi.ROOT)
        interface OrderApi {
          String ROOT = "/orders";
          @GetMapping("/{id:[0-9]+}") String show(int id);
        }
        #- src/main/java/shop/Orders.java
        package shop;
        import org.springframework.stereotype.Controller;
        import org.springframework.web.bind.annotation.*;
        import org.springframework.web.servlet.ModelAndView;
        @Controller
        class Orders implements OrderApi {
          @Override public String show(int id) {  // route: GET /orders/{id} > Orders.show
            return page();  // template:
          }
          String page() { return "orders/show"; }  // template: orders/show > src/main/resources/templates/orders/show.html
          String label() { return "orders/show"; }  // template:
          @RequestMapping(path = "new", method = {RequestMethod.POST, RequestMethod.PUT})  // route: POST /orders/new > Orders.add; PUT /orders/new > Orders.add
          String add() { return "redirect:/orders/" + hashCode(); }  // request: GET /orders/… > Orders.show
          @GetMapping @ResponseBody String raw() { return "orders/show"; }  // template:
          @GetMapping("/new") Object form() { return new ModelAndView("gone"); }  // template: gone > unresolved
        }
        #- src/main/resources/templates/orders/show.html
        <html th:replace="~{layout :: page(~{::body})}">  <!-- template: layout > src/main/resources/templates/layout.html -->
        <a th:href="@{/orders/{id}(id=${order.id})}">  <!-- request: GET /orders/{id} > Orders.show -->
        <a th:href="@{|/orders/${order.id}|}">  <!-- request: GET /orders/… > Orders.show -->
        <a th:href="@{__${order.id}__/orders}">  <!-- request: GET … > unresolved -->
        <form method="post"
          th:action="@{/orders/new}">  <!-- request: POST /orders/new > Orders.add -->
        <link th:href="@{/shop.css}"><![odd]>  <!-- request: -->
        #- src/main/resources/templates/layout.html
        <p th:fragment="page(body)" th:insert="${body}">  <!-- template: -->
        #- src/main/java/shop/Remote.java
        package shop;
        import org.springframework.cloud.openfeign.FeignClient;
        import org.springframework.web.bind.annotation.GetMapping;
        @FeignClient(name = "shop", path = "/orders")
        interface Remote {
          @GetMapping("/new") String form();  // request: GET /orders/new > Orders.form
        }
        #- src/test/java/shop/OrdersTest.java
        package shop;
        import static io.restassured.RestAssured.given;
        import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
        import org.springframework.http.HttpMethod;
        import org.springframework.web.client.RestTemplate;
        import org.springframework.web.reactive.function.client.WebClient;
        class OrdersTest {
          WebClient other = WebClient.builder().baseUrl("https://example.com").build();
          void run(RestTemplate rest, WebClient web, java.util.Map<String, String> map) {
            post("/orders/new");  // request: POST /orders/new > Orders.add
            rest.exchange("/orders/new", HttpMethod.PUT, null, null);  // request: PUT /orders/new > Orders.add
            web.get().uri("/orders/{id}", 1);  // request: GET /orders/{id} > Orders.show
            other.get().uri("/orders");  // request: GET https://example.com/orders > external
            given().when().get("/orders").jsonPath().get("id");  // request: GET /orders > Orders.raw
            map.get("/orders");  // request:
          }
        }
        """,
    )


def test_the_context_path_and_settings_are_part_of_a_url(shared_project):
    check_links(
        shared_project,
        """
        #- src/main/resources/application.yml
        server:
          servlet.contextPath: /shop
        api: {root: /v1}
        #- src/main/java/Carts.java
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping("${api.root}")
        class Carts {
          @GetMapping("${carts:/carts}") void list() {}  // route: GET /shop/v1/carts > Carts.list
          @GetMapping("${unset}") void other() {}  // route: GET /shop/v1/… > unresolved
        }
        #- src/test/java/CartsTest.java
        import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
        class CartsTest { void run() { get("/v1/carts"); } }  // request: GET /shop/v1/carts > Carts.list
        """,
    )
    shared_project.write({"src/main/resources/application.yml": "api.root: /v2"})
    assert links_by_line(shared_project)["src/main/java/Carts.java", 4, "route"] == ["GET /v2/carts > Carts.list"]


def test_hooks_events_and_settings(shared_project):
    check_links(
        shared_project,
        """
        #- Shop.java
        import org.springframework.beans.factory.annotation.Value;
        import org.springframework.context.ApplicationEventPublisher;
        import org.springframework.context.event.EventListener;
        import org.springframework.security.access.prepost.PreAuthorize;
        import org.springframework.web.bind.WebDataBinder;
        import org.springframework.web.bind.annotation.*;
        import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
        interface Change {}
        class Sale implements Change {}
        class Placed extends Sale {}
        class Check { void validate() {} }
        class Audit { void preHandle() {} }
        class Rights { boolean owns() {} }
        @RestController class Admin {
          @Value("${shop.size:1}") int size;  // config: shop.size > unresolved
          Admin(int size) {}
          @InitBinder void bind(WebDataBinder binder) {  // hook: bind > Admin.bind
            binder.addValidators(new Check());  // hook: Check > Check, Check.validate
          }
          @PreAuthorize("@rights.owns()")  // hook: rights.owns > Rights.owns
          @PostMapping("/admin/orders") void place(ApplicationEventPublisher events) {
            events.publishEvent(new Placed());  // event: Placed > Mail.placed; Change > Mail.changed
            System.getenv("HOME");  // config: HOME > unresolved
          }
          @GetMapping("/open") void open() {}
        }
        class Mail {
          @EventListener void placed(Placed event) {}
          @EventListener(Change.class) void changed() {}
          void unannotated(Placed event) {}
          void add(InterceptorRegistry registry, Audit audit) {
            registry.addInterceptor(audit).addPathPatterns("/admin/**");  // hook: Audit > Audit, Audit.preHandle
          }
        }
        """,
    )
    callers = shared_project.ask("callers", symbol="Audit.preHandle")["callers"]
    assert {each["name"].rpartition(".")[2] for each in callers} == {"add", "place"}


def test_a_template_reads_the_members_of_its_model(shared_project):
    check_links(
        shared_project,
        """
        #- Orders.java
        import org.springframework.stereotype.Controller;
        import org.springframework.ui.Model;
        import org.springframework.web.bind.annotation.GetMapping;
        class Line { public int price; }
        class Order { java.util.List<Line> lines; java.util.List<Line> getLines() {} boolean isPaid() {} }
        @Controller class Orders {
          @GetMapping String show(Model model) { model.addAttribute("sale", new Order()); return "show"; }
        }
        #- templates/show.html
        <form th:object="${sale}"><input th:field="*{paid}"></form>  <!-- query: paid > Order.isPaid -->
        <input th:field="*{paid}">  <!-- query: -->
        <p th:each="line : ${sale.lines}">  <!-- query: sale.lines > Order.getLines, Order.lines -->
          [[${line.price + 'sale.paid'}]]</p>  <!-- query: line.price > Line.price -->
        <p th:text="${line.price}">  <!-- query: -->
        #- templates/other.html
        <p th:text="${sale.paid}">  <!-- query: -->
        """,
    )
    shared_project.write({"templates/show.html": '<p th:text="${sale.lines.empty} + ${sale.paid}">'})
    assert "sale.paid > Order.isPaid" in links_by_line(shared_project)["templates/show.html", 1, "query"]


def test_what_a_container_or_lombok_uses_is_not_dead(shared_project):
    check_links(
        shared_project,
        """
        #- Till.java
        import lombok.Getter;
        import org.springframework.stereotype.Service;
        @interface Audited { String reason(); }
        @Service @Audited class Till {  // hook:
          @Getter private int total;
          private int unused;
          Till(int total) {}
        }
        """,
    )
    hits = shared_project.ask("search", query="is:deadCandidates")["results"]
    assert [each["name"] for each in hits] == ["unused"]


def test_jax_rs(shared_project):
    check_links(
        shared_project,
        """
        #- Shop.java
        import jakarta.ws.rs.*;
        @ApplicationPath("api") class Shop {}
        class Lines { @DELETE void clear() {} }
        @Path("orders") class Orders {  // route: DELETE /api/orders/{id}/lines > Lines.clear
          @GET @Path("{id}") void show() {}  // route: GET /api/orders/{id} > Orders.show
          @Path("{id}/lines") Lines lines() {}
        }
        """,
    )


DATA = """
    #- shop/Order.java
    package shop;
    import jakarta.persistence.*;
    import lombok.*;
    @Entity @Table(name = "Orders") @Data @Builder
    class Order { Buyer buyer; boolean paid; }
    class Buyer { @Getter String lastName; }
    #- shop/Orders.java
    package shop;
    import org.springframework.data.jpa.repository.JpaRepository;
    interface Orders extends JpaRepository<Order, Long> {
      Order findByBuyerLastNameLikeOrderByPaidDesc(String name);  // query: orders > Order; Order.buyer > Order.buyer; Buyer.lastName > Buyer.lastName; Order.paid > Order.paid
    }
    #- shop/Reports.java
    package shop;
    interface Reports {
      Order largest();  // query: Reports.largest > mappers/Reports.xml
      Order renamed();  // query: Reports.renamed > unresolved
    }
    #- mappers/Reports.xml
    <mapper namespace="shop.Reports">
      <select id="largest">select 1</select>
      <!-- <select id="renamed"/> -->
    </mapper>
    #- shop/Till.java
    package shop;
    class Till {
      void pay(Orders orders) {
        orders.save(null);  // query: orders > Order
        orders.hashCode();  // query:
        orders.findById(1L).get().getBuyer().getLastName();  // reads: Order.buyer, Buyer.lastName
        orders.findAll().forEach(each -> each.setPaid(true));  // writes: Order.paid
        Order.builder().buyer(null).build().isPaid();  // reads: Order.paid
      }
    }
"""


def test_repositories_and_mappers_lead_to_their_data(shared_project):
    check_links(shared_project, DATA)


def test_a_repository_gives_its_entity_and_lombok_its_fields(shared_project):
    check_calls(shared_project, DATA)


def test_a_context_path_an_interceptors_patterns_and_the_order_of_advice(shared_project):
    check_links(
        shared_project,
        """
        #- src/main/resources/application.properties
        server.servlet.context-path=/shop
        #- src/main/resources/templates/home.html
        <a th:href="@{/admin/users}">Users</a>  <!-- request: GET /admin/users > Admin.users -->
        <a th:href="@{~/admin/users}">Elsewhere</a>  <!-- request: GET /admin/users > unresolved -->
        #- src/main/java/Admin.java
        import org.springframework.web.bind.annotation.*;
        import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
        @RestController
        class Admin {
          @GetMapping("/admin/users") void users() {}
          @GetMapping("/admin/login") void login() {}
          @GetMapping("/about") void about() {}
          @ExceptionHandler void failed() {}
        }
        class Guard { void preHandle() {} }
        class Config {
          void add(InterceptorRegistry registry) {
            registry.addInterceptor(new Guard()).addPathPatterns("/admin/**").excludePathPatterns("/*/login");
          }
        }
        """,
    )
    steps = {name: shared_project.ask("flow", symbol=name)["steps"] for name in ("users", "login", "about")}
    assert {name: [step["name"] for step in each] for name, each in steps.items()} == {
        "users": ["Guard.preHandle", "Admin.users", "Admin.failed"],
        "login": ["Admin.login", "Admin.failed"],
        "about": ["Admin.about", "Admin.failed"],
    }


def test_statements_lead_to_their_fields_and_tables(shared_project):
    check_links(
        shared_project,
        """
        #- Owners.java
        import java.util.List;
        import org.apache.ibatis.annotations.Select;
        import org.springframework.data.jpa.repository.Query;
        class Pet { String name; }
        class Owner { String city; String name; List<Pet> pets; }
        interface Owners {
          @Query("FROM Owner o JOIN o.pets p WHERE p.name='o.city'") // query: Owner.pets > Owner.pets; Pet.name > Pet.name
          void withPets();
          @Query(value = "select * from visits", nativeQuery = true)  // query: visits > schema.sql
          void visits();
          @Select("select * from visits where id = #{id}")  // query: visits > schema.sql
          void visit();
        }
        #- schema.sql
        create table visits (id int);
        #- Visits.xml
        <mapper namespace="Visits">
          <sql id="all">select id from visits <include refid="all"/></sql>
          <sql id="some">select id from visits</sql>
          <select id="list">  <!-- query: visits > schema.sql -->
            <include refid="some"/> <where><if test="id">and id = #{id}</if></where> order by ${column}
          </select>
          <update id="change">  <!-- query: visits > schema.sql -->
            update visits <set><if test="a">a = #{a},</if></set> where id in <foreach open="(" close=")">#{id}</foreach>
          </update>
        </mapper>
        """,
    )


def test_a_servlet_and_a_filter(shared_project):
    check_links(
        shared_project,
        """
        #- Old.java
        import javax.servlet.annotation.WebServlet;
        import javax.servlet.http.*;
        import org.springframework.stereotype.Component;
        import org.springframework.web.filter.OncePerRequestFilter;
        @WebServlet("/orders/*")  // route: GET /orders/{rest} > Orders.doGet
        class Orders extends HttpServlet {
          void doGet(HttpServletRequest request) {
            request.getRequestDispatcher("/WEB-INF/orders.jsp");  // template: /WEB-INF/orders.jsp > WEB-INF/orders.jsp
          }
        }
        @Component  // hook: Audit > Audit, Audit.doFilterInternal
        class Audit extends OncePerRequestFilter { void doFilterInternal() {} }
        #- WEB-INF/orders.jsp
        <p>Orders</p>
        """,
    )
