"""Django's ORM, SQLAlchemy and SQLModel."""

from calls import check_calls
from links import check_links

MODELS = """
    #- shop/__init__.py
    #- shop/models.py
    from django.db import models
    class Shop(models.Model):
        name = models.CharField()
        def close(self): ...
    class Open(models.QuerySet):
        def late(self): ...
    class Order(models.Model):
        shop = models.ForeignKey("shop.Shop")
        total = models.IntegerField()
        objects = Open.as_manager()
        def close(self): ...
"""


def test_managers_and_relations_carry_their_model(shared_project):
    check_calls(
        shared_project,
        MODELS
        + """
    #- shop/views.py
    from django.shortcuts import get_object_or_404
    from shop.models import Order, Shop
    def close():
        shop = get_object_or_404(Shop)
        shop.close()  # calls: Shop.close
        orders = Order.objects.filter(total=1)
        orders.late()  # calls: Open.late
        order = orders.first()
        order.shop.close()  # calls: Shop.close
        for each in shop.order_set.all():
            each.close()  # calls: Order.close
    """,
    )


def test_django_reads_and_writes(shared_project):
    check_links(
        shared_project,
        MODELS
        + """
    #- shop/views.py
    from shop.models import Order, Shop
    def close(order: Order, other):
        Order.objects.filter(shop__name__in=[])  # query: Order > Order; Order.shop > Order.shop; Shop.name > Shop.name
        Shop.objects.order_by("-name")  # query: Shop > Shop; Shop.name > Shop.name
        Order(total=1)  # query: Order.total > Order.total
        order.save(update_fields=["total"])  # query: Order > Order; Order.total > Order.total
        other.filter(total=1)  # query:
        Shop.objects.filter(Q(id=1) | Q(name=""))  # query: Shop > Shop; Shop.name > Shop.name
        Order.objects.aggregate(Sum("total"))  # query: Order > Order; Order.total > Order.total
    from django.db.models import Q, Sum
    from django.views.generic import ListView
    class Form:
        class Meta:
            model = Shop
            fields = [
                "name",  # query: Shop.name > Shop.name
            ]
    class Orders(ListView):  # template: shop/order_list.html > shop/templates/shop/order_list.html
        model = Order
        ordering = "-total"  # query: Order.total > Order.total
    #- shop/templates/shop/order_list.html
    <p>Orders</p>
    """,
    )


def test_a_template_reads_the_members_of_its_context(shared_project):
    check_links(
        shared_project,
        MODELS
        + """
    #- shop/views.py
    from django.shortcuts import render
    from shop.models import Shop
    def show(request):
        return render(request, "shop.html", {"shop": Shop.objects.get()})
    #- templates/shop.html
    {% for order in shop.order_set.all %}
    {{ order.total }}  <!-- query: order.total > Order.total -->
    {% endfor %}
    {{ order.total }}  <!-- query: -->
    {% include "title.html" %}
    {% with shop=other %}{{ shop.name }}{% endwith %}  <!-- query: -->
    #- templates/title.html
    {% if shop.name %}  <!-- query: shop.name > Shop.name -->
    """,
    )


def test_sqlalchemy_reads_and_writes(shared_project):
    check_links(
        shared_project,
        """
    #- shop.py
    from flask_sqlalchemy import SQLAlchemy
    from sqlmodel import Session, SQLModel, select
    db = SQLAlchemy()
    class Draft(SQLModel):
        name: str
    class User(Draft, table=True):
        secret: str
    class Post(db.Model):
        title = db.Column()
    def rename(session: Session, seen: set):
        Draft(name="a")  # query:
        User.model_validate(None, update={"secret": 1})  # query: User.secret > User.secret
        user = session.exec(select(User)).first()  # query: User > User
        changes = {}
        if seen:
            changes["secret"] = 1
        user.sqlmodel_update(None, update=changes)  # query: User.secret > User.secret
        session.add(user)  # query: User > User
        seen.add(user)  # query:
        posts = Post.query.filter_by(title="a")  # query: Post > Post; Post.title > Post.title
        db.session.delete(posts[0])  # query: Post > Post
    """,
    )
