import os
from contextlib import contextmanager

import pytest

from project import Project


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """No test sees the developer's indexes or git configuration. One that wants vectors asks for `embedding`."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DOSSIER_") and "_TEST_" not in name]:
            patch.delenv(name)
        patch.setenv("DOSSIER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("DOSSIER_EMBEDDING_PROVIDER", "none")
        patch.setenv("DOSSIER_RERANK_MODEL", "none")
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        yield


@pytest.fixture
def own_home(monkeypatch, tmp_path_factory):
    """For a test that must not meet the indexes of others, nor borrow their vectors."""
    monkeypatch.setenv("DOSSIER_HOME", str(home := tmp_path_factory.mktemp("home")))
    return home


@pytest.fixture
def embedding(monkeypatch):
    monkeypatch.setenv("DOSSIER_EMBEDDING_PROVIDER", "onnx")


@contextmanager
def _projects(tmp_path_factory):
    made = []

    def make(root=None, is_server=False):
        made.append(Project(root or tmp_path_factory.mktemp("project"), is_server))
        return made[-1]

    yield make
    for project in made:
        project.close()


@pytest.fixture
def new_project(tmp_path_factory):
    """Makes projects, in a new folder or in the one given."""
    with _projects(tmp_path_factory) as make:
        yield make


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """An empty project for a module whose tests only read. Opening an index costs about a second."""
    with _projects(tmp_path_factory) as make:
        yield make()


@pytest.fixture
def project(new_project):
    return new_project()
