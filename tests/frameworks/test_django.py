"""Django, REST framework and their templates."""

import pytest

from codedossier.frameworks.grammars.python.django_urls import url_of_regex
from codedossier.syntax.extract import extract
from links import check_links

SITE = """
    #- manage.py
    #- site_/settings.py
    import os
    import environ
    env = environ.Env()
    DEBUG = env.bool("DEBUG") or env("LOCAL")  # config: DEBUG > unresolved; LOCAL > unresolved
    ROOT_URLCONF = "site_.urls"
    PAGE_SIZE = os.environ["SIZE"]  # config: SIZE > unresolved
    MIDDLEWARE = [
        "django.middleware.csrf.CsrfViewMiddleware",  # hook: CsrfViewMiddleware > external
        "shop.views.Audit",  # hook: Audit > Audit, Audit.__call__
    ]
    #- site_/urls.py
    from django.urls import include, path
    import os
    urlpatterns = [path(os.getenv("SHOP", "shop/"), include("shop.urls"))]
    if root := os.getenv("ROOT"):
        urlpatterns = [path(root, include(urlpatterns))]
    #- shop/__init__.py
"""


def test_patterns_views_and_requests(shared_project):
    check_links(
        shared_project,
        SITE
        + r"""
    #- shop/urls.py
    from django.contrib.auth.decorators import login_required
    from django.urls import include, path, re_path
    from . import views
    app_name = "shop"
    inner = [path("pay/", views.pay, name="pay")]  # route: POST /shop/{id}/pay/ > pay
    extra = [path("x/", views.show)]  # route: ANY /shop/x/ > show
    unused = [path("y/", views.show)]  # route: ANY …/y/ > unresolved
    urlpatterns = [
        path("<int:id>/", include(inner)),
        re_path(r"^old/(?P<id>\d+)\.html$", login_required(views.show)),  # route: ANY /shop/old/{id}.html > show
        path("cart/", views.Cart.as_view(), name="cart"),  # route: GET /shop/cart/ > Cart, Cart.get
        *extra,
    ]
    urlpatterns += [path("all/", views.All.as_view())]  # route: ANY /shop/all/ > All, All.get_queryset
    urlpatterns.append(path("z/", views.show))  # route: ANY /shop/z/ > show
    #- shop/views.py
    from django.conf import settings
    from django.contrib.auth.decorators import login_required
    from django.shortcuts import redirect, render
    from django.views import View, generic
    from django.views.decorators.http import require_POST
    class Audit:
        def __call__(self, request): ...
    def paid_up(view): ...
    @login_required  # hook: login_required > external
    @paid_up  # hook: paid_up > paid_up
    def show(request):
        size = settings.PAGE_SIZE  # config: settings.PAGE_SIZE > PAGE_SIZE
        return render(request, "shop/page.html")  # template: shop/page.html > shop/templates/shop/page.html
    @require_POST
    def pay(request):
        return redirect("shop:cart")  # request: shop:cart > Cart, Cart.get
    class Cart(View):
        def get(self, request): ...
    class All(generic.ListView):
        template_name = "base.html"  # template: base.html > templates/base.html
        def get_queryset(self): ...
    #- shop/templatetags/money.py
    from django import template
    register = template.Library()
    @register.filter
    def euros(value): ...
    @register.simple_tag(name="total")
    def sum_up(): ...
    #- templates/base.html
    <p>Shop
    #- shop/templates/shop/page.html
    {% extends "base.html" %}  <!-- template: base.html > templates/base.html -->
    {% comment %}{% include "base.html" %}{% endcomment %}  <!-- template: -->
    {% include chosen %}  <!-- template: … > unresolved -->
    <form method="post" action="{% url 'shop:pay' 1 %}">  <!-- request: shop:pay > pay -->
    <a href="/shop/old/{{ order.id }}.html">  <!-- request: GET /shop/old/….html > show -->
    {{ price|euros|default:"a|b" }} {% total %}  <!-- hook: filter euros > euros; tag total > sum_up -->
    #- shop/tests.py
    from django.test import TestCase
    class PayTest(TestCase):
        def setUp(self):
            self.url = "/shop/%d/pay/" % self.id
        def test_pay(self, other):
            self.client.post(self.url)  # request: POST /shop/…/pay/ > pay
            self.client.get(self.url)  # request: GET /shop/…/pay/ > unresolved
            other.post(self.url)  # request:
    def test_with_pytest(client):
        from django.urls import reverse
        url = reverse("shop:pay") + "?now"
        client.post(url)  # request: shop:pay > pay
        client.get("/shop/x/")  # request: GET /shop/x/ > show
    """,
    )


def test_rest_framework(shared_project):
    check_links(
        shared_project,
        SITE
        + """
    #- shop/urls.py
    from rest_framework.routers import SimpleRouter
    from shop.views import Orders
    router = SimpleRouter(trailing_slash=False)
    router.register("o", Orders, "order")  # route: GET /shop/o > Orders; POST /shop/o/{pk}/pay > Orders, Orders.pay
    urlpatterns = router.urls
    #- shop/views.py
    from django.urls import reverse
    from rest_framework import decorators, mixins, viewsets
    class Audit:
        def __call__(self, request): ...
    class IsOwner:
        def has_permission(self): ...
    class Orders(mixins.ListModelMixin, viewsets.GenericViewSet):
        permission_classes = [IsOwner]  # hook: IsOwner > IsOwner, IsOwner.has_permission
        @decorators.action(detail=True, methods=["post"])
        def pay(self, request):
            reverse("order-pay")  # request: order-pay > Orders, Orders.pay
    """,
    )


def test_signals_and_jobs(shared_project):
    check_links(
        shared_project,
        """
    #- shop.py
    from celery import Celery, shared_task
    from django.dispatch import Signal, receiver
    paid = Signal()
    app = Celery()
    @receiver(paid)
    def thank(): ...
    def ship(): ...
    paid.connect(ship)
    @shared_task
    def mail(): ...
    @app.task(name="shop.bill")
    def bill(): ...
    def pay(socket):
        paid.send(None)  # event: paid > ship, thank
        socket.send(None)  # event:
        mail.delay()  # event: mail > mail
        bill.apply_async()  # event: bill > bill
        app.send_task("shop.bill")  # event: shop.bill > bill
    """,
    )


@pytest.mark.parametrize(
    ("regex", "url"),
    [
        (r"^a/(?P<id>[0-9]+)/?$", "a/{id:int}/"),
        (r"^(?P<slug>(\w|-)+)/(?:page-(\d+)/)?$", "{slug}/"),
        (r"^files/.*", "files/{rest:path}"),
        (r"^a|b$", "a\0b"),
    ],
)
def test_a_regular_expression_becomes_a_url(regex, url):
    assert url_of_regex(regex) == url


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("templates/a.html", "<p>", "template"),
        ("pages/a.html", '<p th:text="${a}">', "template"),
        ("a.ejs", "<p>", "template"),
        ("templates/mail.txt", "Dear {{ name }}", "template"),
        ("static/a.html", "<p>", "block"),
        (".github/ci.yml", "a: ${{ b }}", "block"),
    ],
)
def test_a_template_is_one_symbol(path, text, kind):
    assert [each.kind for each in extract(path, text).definitions] == [kind]


def test_a_models_signals_and_a_template_in_one_long_line(shared_project):
    check_links(
        shared_project,
        """
        #- shop/models.py
        from django.db import models
        from django.db.models.signals import post_delete, post_save
        from django.dispatch import receiver
        from django.template.loader import render_to_string
        class Order(models.Model): ...
        class Note(models.Model): ...
        @receiver(post_save, sender=Order)
        def confirm():
            render_to_string("mail.html")  # template: mail.html > shop/templates/mail.html
        def audit(): ...
        post_delete.connect(audit)
        def place(order: Order, note: Note):
            order.save()  # event: post_save of Order > confirm
            note.save()  # event:
            note.delete()  # event: post_delete of any model > audit
        #- shop/templates/mail.html
        """
        + "<td>{{ name }}</td>" * 500,
    )


def test_signals_of_one_name_are_apart_and_routers_nest(shared_project):
    check_links(
        shared_project,
        """
    #- orders.py
    from django.dispatch import Signal
    changed = Signal()
    def pay():
        changed.send(None)  # event: changed > ship
    #- users.py
    from django.dispatch import Signal, receiver
    import orders
    changed = Signal()
    @receiver(changed)
    def greet(): ...
    @receiver(orders.changed)
    def ship(): ...
    #- settings.py
    ROOT_URLCONF = "urls"
    #- urls.py
    from rest_framework_nested import routers
    class Lines:
        def list(self): ...
    router = routers.SimpleRouter()
    nested = routers.NestedSimpleRouter(router, "orders", lookup="order")
    nested.register("lines", Lines)  # route: GET /orders/{order_pk}/lines/ > Lines, Lines.list
    urlpatterns = nested.urls
    """,
    )
