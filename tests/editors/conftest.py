import pytest

from editors.programs import CHECKOUT, code_server_command
from editors.vscode import package_extension
from shop import open_shop, open_site


@pytest.fixture(scope="session")
def vsix():
    code_server_command()
    return package_extension()


@pytest.fixture(scope="module")
def shop(shared_project):
    return open_shop(open_site(shared_project))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """An extension's exception shows as a toast while the test merely times out, so keep a picture of it."""
    try:
        return (yield)
    except Exception:
        if window := item.funcargs.get("window"):
            window.page.screenshot(path=CHECKOUT / "test-results" / f"{item.name}.png")
        raise
