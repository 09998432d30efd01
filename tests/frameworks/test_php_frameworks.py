"""Laravel and Blade, Symfony and Twig."""

# ruff: noqa: E501

from calls import check_calls
from links import check_links


def test_laravel_routes(shared_project):
    check_links(
        shared_project,
        r"""
        #- bootstrap/app.php
        <?php
        use Illuminate\Foundation\Configuration\Middleware;
        Application::configure()->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php')
            ->withMiddleware(function (Middleware $middleware) { $middleware->alias(['admin' => App\Admin::class]); });
        #- app/Http/Controllers/Orders.php
        <?php
        namespace App;
        class Orders { function index() {} function show() {} function update() {} function __invoke() {} }
        class Admin { function handle() {} }
        #- routes/api.php
        <?php
        Route::apiResource('shops.orders', App\Orders::class)->only('show');  // route: GET /api/shops/{shop}/orders/{order} > Orders.show
        #- routes/unloaded.php
        <?php
        Route::get('lost', App\Orders::class);  // route: GET …/lost > unresolved
        #- app/RouteServiceProvider.php
        <?php
        function load($kind) { Route::prefix('v2')->group(base_path("routes/$kind.v2.php")); }
        #- routes/api.v2.php
        <?php
        Route::get('all', App\Orders::class);  // route: GET /v2/all > Orders.__invoke
        #- routes/more.php
        <?php
        Route::match(['put', 'post'], 'old', 'Orders@update');  // route: PUT /admin/old > Orders.update; POST /admin/old > Orders.update
        #- routes/web.php
        <?php
        use App\Orders;
        use Illuminate\Support\Facades\Route;
        Route::get('/', function () { return 1; });  // route: GET / > GET /
        Route::prefix('admin')->name('admin.')->middleware(['auth', 'admin:all'])->group(function () {  // hook: auth > external; admin:all > Admin.handle
            Route::get('/', Orders::class);  // route: GET /admin > Orders.__invoke
            Route::group(['prefix' => 'orders', 'controller' => Orders::class], function () {
                Route::get('{page?}', 'index')->name('orders');  // route: GET /admin/orders/{page} > Orders.index
            });
            require __DIR__.'/more.php';
        });
        Route::post('/orders/{id}', [Orders::class, 'update']);  // route: POST /orders/{id} > Orders.update
        #- tests/OrdersTest.php
        <?php
        class OrdersTest extends Illuminate\Foundation\Testing\TestCase {
            function testIt($id) {
                $this->actingAs($id)->postJson("/orders/{$id}");  // request: POST /orders/… > Orders.update
                $this->get('admin/orders');  // request: GET /admin/orders > Orders.index
                $this->get(route('admin.orders'));  // request: admin.orders > Orders.index
            }
        }
        """,
    )


def test_laravel_models_events_settings_and_views(shared_project):
    check_links(
        shared_project,
        r"""
        #- .env
        SHOP=1
        #- config/shop.php
        <?php
        return ['tax' => ['rate' => env('SHOP')]];  // config: SHOP > .env
        #- app/Listeners/Thank.php
        <?php
        class Thank { function handle(Paid $event) {} }
        #- app/Shop.php
        <?php
        use Illuminate\Database\Eloquent\Model;
        class Paid {}
        class Ship { use Illuminate\Foundation\Bus\Dispatchable; function handle() {} }
        class Line extends Model {}
        class Order extends Model { function lines() { return $this->hasMany(Line::class); } function scopeOpen($q) { return $q; } }
        function pay() {
            $order = Order::where('a', 1)->open()->firstOrFail();  // query: Order > Order
            $order->lines()->create([]);  // query: Line > Line
            foreach (app(Order::class)->lines as $line) { $line->save(); }  // query: Line > Line
            event(new Paid);  // event: Paid > Thank.handle
            Ship::dispatch();  // event: Ship > Ship.handle
            config('shop.tax.rate');  // config: shop.tax.rate > (top level)
            return view('orders.show');  // template: orders.show > resources/views/orders/show.blade.php
        }
        #- resources/views/orders/show.blade.php
        @extends('layout')  <!-- template: layout > resources/views/layout.blade.php -->
        {{-- @include('layout') --}}  <!-- template: -->
        @foreach (Order::all() as $order)  <!-- query: Order > Order -->
          <x-forms.row :a="1"/>  <!-- template: components.forms.row > resources/views/components/forms/row.blade.php -->
          {{ $order->delete() }}  <!-- query: Order > Order -->
        @endforeach
        #- resources/views/layout.blade.php
        <p>
        #- resources/views/components/forms/row.blade.php
        <p>
        """,
    )


def test_middleware_that_a_route_does_without(shared_project):
    check_links(
        shared_project,
        r"""
        #- app/Http/Kernel.php
        <?php
        class Audit { function handle() {} }
        class Admin { function handle() {} }
        class Login { function handle() {} }
        class AppKernel extends Kernel {
            protected $middleware = [Audit::class];
            protected $middlewareAliases = ['admin' => Admin::class, 'auth' => Login::class];
            protected $middlewareGroups = ['staff' => [Login::class, Admin::class]];
        }
        #- app/RouteServiceProvider.php
        <?php
        function load() { Route::group([], base_path('routes/web.php')); }
        #- routes/web.php
        <?php
        Route::middleware(['auth', 'admin'])->group(function () {
            Route::get('all', fn() => 1);  // route: GET /all > GET all
            Route::get('open', fn() => 1)->withoutMiddleware(['auth', Audit::class]);
            Route::withoutMiddleware([Admin::class])->group(function () {
                Route::get('member', fn() => 1);
            });
        });
        Route::get('part', fn() => 1)->middleware('staff')->withoutMiddleware('auth');
        """,
    )
    routes = shared_project.ask("routes")["routes"]
    assert {each["url"]: [hook["qualifiedName"] for hook in each["hooks"]] for each in routes} == {
        "/all": ["Audit.handle", "Login.handle", "Admin.handle"],
        "/open": ["Audit.handle", "Admin.handle"],
        "/part": ["Audit.handle", "Admin.handle"],
        "/member": ["Audit.handle", "Login.handle"],
    }


def test_the_string_keys_of_the_container(shared_project):
    check_calls(
        shared_project,
        r"""
        #- app/Shop.php
        <?php
        class Cart { function total() {} }
        class Till { function total() {} }
        class Basket extends Illuminate\Support\Facades\Facade {
            protected static function getFacadeAccessor(): string { return 'cart'; }
        }
        #- app/ShopProvider.php
        <?php
        class ShopProvider {
            function register($query) {
                $this->app->singleton('cart', function ($app) { return new Cart(); });
                $this->app->bind('shop.till', Till::class);
                $query->bind('other', Till::class);
            }
        }
        #- app/pay.php
        <?php
        app('cart')->total();  // calls: Cart.total
        App::make('shop.till')->total();  // calls: Till.total
        Basket::total();  // calls: Cart.total
        app('other')->total();  // calls:
        """,
    )


def test_symfony(shared_project):
    check_links(
        shared_project,
        r"""
        #- config/routes.yaml
        about:  # route: GET /about > Blog.about
            path: /about
            controller: App\Controller\Blog::about
            methods: GET
        controllers:
            resource: { path: ../src/Controller/, namespace: App\Controller }
            prefix: /site
        #- src/Controller/Blog.php
        <?php
        namespace App\Controller;
        use Symfony\Component\Routing\Attribute\Route;
        #[Route('/blog', name: 'blog_')]
        class Blog extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
            #[Route('/{page<\d+>?1}', name: 'index', methods: ['GET'])]  // route: GET /site/blog/{page} > Blog.index
            function index() { $this->render('blog/index.html.twig'); }  // template: blog/index.html.twig > templates/blog/index.html.twig
            /**
             * @Route("/new", methods={"POST"})  // route: POST /site/blog/new > Blog.add
             */
            function add() { $this->redirectToRoute('about'); }  // request: about > Blog.about
            function about() { new \Twig\TwigFilter('shout', [$this, 'add']); }
        }
        #- templates/blog/index.html.twig
        {% extends 'base.html.twig' %}  <!-- template: base.html.twig > templates/base.html.twig -->
        <a href="{{ path('blog_index', {page: 2}) }}">  <!-- request: blog_index > Blog.index -->
        {{ title|upper|shout }}  <!-- hook: shout > Blog.add -->
        #- templates/base.html.twig
        <p>
        """,
    )
