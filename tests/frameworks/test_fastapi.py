"""FastAPI, and the clients `requests` and httpx."""

from links import check_links


def test_dependencies_settings_and_clients(shared_project):
    check_links(
        shared_project,
        """
    #- deps.py
    from typing import Annotated
    from fastapi import Depends
    from pydantic_settings import BaseSettings, SettingsConfigDict
    class Settings(BaseSettings):
        model_config = SettingsConfigDict(env_prefix="shop_")
        api: str = "/api"  # config: SHOP_API > unresolved
    settings = Settings()
    def user(): ...
    class Paging: ...
    User = Annotated[str, Depends(user)]  # hook: user > user
    #- main.py
    from fastapi import BackgroundTasks, Depends, FastAPI
    from fastapi.templating import Jinja2Templates
    from deps import Paging, User, settings
    app = FastAPI()
    pages = Jinja2Templates("templates")
    def mail(): ...
    @app.middleware("http")  # hook: timed > timed
    def timed(request, call_next): ...
    @app.get(f"{settings.api}/orders")  # route: GET /api/orders > orders
    def orders(
        request,
        tasks: BackgroundTasks,
        who: User,  # hook: user > user
        paging: Paging = Depends(),  # hook: Paging > Paging
    ):
        tasks.add_task(mail)  # event: mail > mail
        pages.TemplateResponse("a.html", {"request": request})  # template: a.html > templates/a.html
        return pages.TemplateResponse(request, "a.html")  # template: a.html > templates/a.html
    #- templates/a.html
    <a href="{{ url_for('orders') }}">  <!-- request: orders > orders -->
    #- mail/new.html
    <p>{{ name }}
    #- mails.py
    from pathlib import Path
    def load(*, name: str):
        text = (Path(__file__).parent / "mail" / name).read_text()
    def welcome():
        load(name="new.html")  # template: mail/new.html > mail/new.html
        open("mail/new.html", "w")  # template:
    #- client.py
    import httpx, requests
    def fetch():
        with httpx.Client(base_url="http://localhost/api") as client:
            client.get("/orders")  # request: GET http://localhost/api/orders > orders
        requests.get("https://example.com/api/orders")  # request: GET https://example.com/api/orders > external
    #- conftest.py
    import pytest
    from fastapi.testclient import TestClient
    @pytest.fixture
    def client():
        with TestClient(None) as made:
            yield made
    #- test_orders.py
    def test_orders(client):
        client.get("/api/orders")  # request: GET /api/orders > orders
    """,
    )
