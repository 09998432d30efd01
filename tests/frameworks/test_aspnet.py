"""ASP.NET's routes, and Razor."""

# ruff: noqa: E501

from calls import check_calls
from codedossier.languages.csharp.markup import razor_code
from links import check_links


def test_controllers_and_minimal_apis(shared_project):
    check_links(
        shared_project,
        """
        #- Program.cs
        app.UseMiddleware<Timing>();  // hook: Timing > Timing.InvokeAsync
        app.MapControllerRoute(name: "default", pattern: "shop/{controller=Home}/{action=Index}/{id?}");
        var api = app.MapGroup("/v1").RequireAuthorization();  // hook: RequireAuthorization > external
        api.MapGet("/ping/{id:int}", (int id) => id);  // route: GET /v1/ping/{id} > GET /ping/{id:int}
        api.MapGroup("todos").MapTodos();
        class Timing { public void InvokeAsync() {} }
        static class Todos {
            public static void MapTodos(this RouteGroupBuilder group) {
                group.MapPost("/", Add);  // route: POST /v1/todos > Todos.Add
            }
            static void Add(HttpClient client, int id) {
                client.GetAsync($"api/orders/{id}");  // request: GET /api/orders/… > OrdersController.Show
            }
        }
        #- Controllers.cs
        class Audit : IActionFilter { public void OnActionExecuting() {} }
        [Route(Prefix + "/[controller]")]
        public abstract class BaseController : ControllerBase { const string Prefix = "api"; }
        public class OrdersController : BaseController {
            [HttpGet("{id:int}", Name = "one")]  // route: GET /api/Orders/{id} > OrdersController.Show
            [ServiceFilter(typeof(Audit))]  // hook: Audit > Audit.OnActionExecuting
            public void Show(int id) {}
            [HttpPost]  // route: POST /api/Orders > OrdersController.Add
            public void Add() {}
            [HttpPut]  // route:
            [Route("~/all/[action]")]  // route: PUT /all/Save > OrdersController.SaveAsync
            public void SaveAsync() {}
        }
        public class CartController : Controller {
            public IActionResult Edit(int id) =>  // route: ANY /shop/Cart/Edit/{id} > CartController.Edit
                View(new Audit());  // template: Edit > Views/Cart/Edit.cshtml
            protected IActionResult Back() => RedirectToAction(nameof(Edit));  // request: Cart.Edit > CartController.Edit
        }
        #- Views/Cart/Edit.cshtml
        <partial name="_Row" />  <!-- template: _Row > Views/Shared/_Row.cshtml -->
        <form asp-action="Edit"></form>  <!-- request: Cart.Edit > CartController.Edit -->
        #- Views/Shared/_Row.cshtml
        <p>
        #- Pages/Basket/Show.cshtml
        @page "{id?}"  <!-- route: GET /Basket/Show/{id} > Show.cshtml; POST /Basket/Show/{id} > ShowModel.OnPost -->
        #- Pages/Basket/Show.cshtml.cs
        public class ShowModel { public void OnPost() {} }
        """,
    )


def test_the_code_in_razor_files(shared_project):
    check_calls(
        shared_project,
        """
        #- Shop.cs
        namespace Shop;
        public class Order { public List<Line> Lines; public int Total() => 1; }
        public class Line { public int Total() => 1; }
        #- _ViewImports.cshtml
        @using Shop
        #- Views/Show.cshtml
        @model Order
        @{ var first = Model.Lines[0]; }
        <p>mail@first.Total() It's @Model.Total().</p>  // calls: Order.Total
        @* @first.Total() *@  // calls:
        @foreach (var line in Model.Lines) {
            <li class="@(line.Total())"><br>Don't {</li>  // calls: Line.Total
            first.Total();  // calls: Line.Total
        }
        #- List.razor
        @inject Shop.Order Basket
        <button @onclick="Save">@Load()</button>  // passes: Save
        @code {
            private int Size { get; set; }
            void Save() {
                Basket.Total();  // calls: Order.Total
                Load();  // calls: List.Load
            }
        }
        #- List.razor.cs
        namespace Shop;
        public partial class List { int Load() => 1; }
        """,
    )


def test_broken_razor_keeps_its_lines():
    for source in (
        b"@",
        b"@(",
        b"@if (a",
        b"@{ <p>\n@x",
        b"@code{\n}",
        b"@* a\n",
        b"@if (a) {<b>\n" * 2000,
        b"@a[\n@model",
    ):
        assert razor_code(source).count(b"\n") == source.count(b"\n")
