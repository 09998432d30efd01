"""Flask."""

from links import check_links


def test_views_settings_and_signals(shared_project):
    check_links(
        shared_project,
        """
    #- config.py
    class Config:
        PAGE_SIZE = 10
    #- shop.py
    from blinker import Namespace
    from flask import Blueprint, Flask, current_app, url_for
    from flask.views import MethodView
    from config import Config
    paid = Namespace().signal("paid")
    orders = Blueprint("orders", __name__, url_prefix="/orders")
    def signed_in(view): ...
    @paid.connect
    def thank(sender): ...
    class Order(MethodView):
        def post(self):
            paid.send(self)  # event: paid > thank
            url_for(".index")  # request: orders.index > index
    @orders.route("/")
    @signed_in  # hook: signed_in > signed_in
    def index():
        current_app.config["PAGE_SIZE"]  # config: config.PAGE_SIZE > Config.PAGE_SIZE
        current_app.config.get("DEBUG")  # config: config.DEBUG > create_app
    def old(): ...
    orders.add_url_rule("/<int:id>", view_func=Order.as_view("one"))  # route: POST /orders/{id} > Order, Order.post
    orders.add_url_rule("/old", "old", old, methods=["PUT"])  # route: PUT /orders/old > old
    def create_app(config=Config):
        app = Flask(__name__)
        app.config.from_object(config)
        app.config["DEBUG"] = True
        app.register_blueprint(orders)
        return app
    #- test_shop.py
    import pytest
    from flask import url_for
    from shop import create_app
    @pytest.fixture
    def client():
        return create_app().test_client()
    def test_order(client):
        client.post("/orders/1")  # request: POST /orders/1 > Order, Order.post
        url_for("orders.one")  # request: orders.one > Order, Order.post
    """,
    )


def test_resources(shared_project):
    check_links(
        shared_project,
        """
    #- api.py
    from flask import Blueprint, Flask
    from flask_restx import Api, Namespace, Resource
    import flask_restful
    app, blueprint, tags = Flask(__name__), Blueprint("api", __name__, url_prefix="/api"), Namespace("tags")
    def admins_only(view): ...
    @tags.route("/<id>")  # route: GET /api/labels/{id} > Tag, Tag.get; DELETE /api/labels/{id} > Tag, Tag.delete
    class Tag(Resource):
        def get(self, id): ...
        @admins_only  # hook: admins_only > admins_only
        def delete(self, id): ...
    class Ping(flask_restful.Resource):
        def get(self): ...
    Api(blueprint).add_namespace(tags, "/labels")
    app.register_blueprint(blueprint)
    old = flask_restful.Api(app, prefix="/v0")
    old.add_resource(Ping, "/ping")  # route: GET /v0/ping > Ping, Ping.get
    def set_up(app):
        @app.before_request  # hook: check > set_up.check
        def check(): ...
    set_up(app)
    """,
    )
