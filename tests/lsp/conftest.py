import pytest

from lsp.editor import Editor
from shop import open_shop


@pytest.fixture(scope="module")
def shop(shared_project):
    """Indexed, and held open by the test's process, so that each server starts quickly. Tests leave it as it is."""
    open_shop(shared_project).ask("index")
    return shared_project


@pytest.fixture
async def start():
    """Starts a server for some projects. The options are those of `Editor.start`."""
    editors = []

    async def start(*projects, **options):
        editors.append(Editor())
        await editors[-1].start([project.root for project in projects], **options)
        return editors[-1]

    yield start
    for editor in editors:
        await editor.close()
