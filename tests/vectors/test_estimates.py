"""A large run estimates its vectors, and an idle server has the model replace those of source."""

import shutil
import sysconfig
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import load_embedder
from codedossier.host import idle
from codedossier.store.best_vectors import BestVectors
from codedossier.store.database import snapshot
from codedossier.store.files import read_embedding_texts
from codedossier.store.symbol_table import SymbolTable
from codedossier.store.vectors import open_vector_database
from project import Project, eventually
from stores import embedded

LIBRARY = Path(sysconfig.get_path("stdlib"))
REWRITTEN = """
    #- billing.py
    def total_owed(invoices, customer):
        owed = 0
        for invoice in invoices.for_customer(customer):
            if invoice.is_overdue() and not invoice.is_disputed():
                owed += invoice.amount_due() + invoice.late_fee()
        return round(owed, 2)
    #- dunning.py
    def sum_owed(invoices, customer):
        owed = 0
        for invoice in invoices.for_customer(customer):
            if not invoice.is_overdue():
                continue
            if invoice.is_disputed():
                continue
            fee, due = invoice.late_fee(), invoice.amount_due()
            owed = owed + (due + fee if fee else due)
        return round(owed, 2)
"""


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Real code, with more texts than the model is given at once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOSSIER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("DOSSIER_EMBEDDING_PROVIDER", "onnx")
        project = Project(tmp_path_factory.mktemp("library")).write(REWRITTEN)
        for package, folder in (("email", "email"), ("http", "http"), ("logging", "tests/logging")):
            shutil.copytree(LIBRARY / package, project.root / folder, ignore=shutil.ignore_patterns("__pycache__"))
        project.ask("index")
        yield project
        project.close()


@contextmanager
def stored(project):
    """Its vectors, its passages and their texts. Only the owner may have the vectors open, so it is closed."""
    folder = project.workspace.folder
    with snapshot(project.database_file) as db:
        passages = SymbolTable().at(db).passages
        texts = read_embedding_texts(db, passages[["file", "key", "vector_key"]].tolist())
    project.close()
    database = open_vector_database(folder)
    yield BestVectors(database, EmbedderChoice().name), passages, texts
    database.close()


def copy_of(project, new_project, is_server=False):
    copy = new_project(is_server=is_server)
    shutil.copytree(project.root, copy.root, dirs_exist_ok=True)
    return copy


def test_most_texts_get_an_estimate_which_lies_near_the_models_vector(indexed):
    with stored(indexed) as (store, passages, texts):
        keys = passages["vector_key"]
        estimated = keys[store.has_only_estimate(keys)]
        assert store.has(keys).all() and len(estimated) > 0.7 * len(keys)
        exact = load_embedder(EmbedderChoice(), False).embed_passages([texts[key] for key in estimated[:200].tolist()])
        cosines = store.unit_vectors(estimated[:200]) @ exact.T
    # The words alone, without the fit, have about 0.6.
    assert cosines.diagonal().mean() > 0.8
    assert np.mean(cosines.argmax(axis=0) == np.arange(200)) > 0.85


def test_estimates_answer_by_meaning_and_status_has_the_models_vectors_pending(indexed):
    status = indexed.ask("index")
    assert status["stages"]["vectors"]["state"] == "done" and status["pendingVectors"] > 500
    assert f"model    pending  {status['pendingVectors']:,} texts of source" in indexed.text("status")
    found = indexed.ask("search", query="has this cookie run out of time", mode="semantic", limit=5)
    assert found["pending"] == []
    assert "is_expired" in [hit["name"] for hit in found["results"]]


def test_rewritten_code_is_found_among_estimates(indexed):
    groups = indexed.ask("duplicates", limit=500)["groups"]
    names = {frozenset(member["name"] for member in group["members"]): group["kinship"] for group in groups}
    assert names[frozenset({"total_owed", "sum_owed"})] == "rewritten"


def test_another_checkout_borrows_the_estimates_and_an_edit_gets_the_models_vector(indexed, new_project):
    copy = copy_of(indexed, new_project)
    pending = copy.ask("index")["pendingVectors"]
    assert pending == indexed.ask("status")["pendingVectors"] and embedded(copy) == 0

    copy.write({"kitchen.py": "def boil_kettle(): ...\n"})
    assert copy.ask("index")["pendingVectors"] == pending
    assert copy.found("boiling a pot of water", mode="semantic")[0] == "boil_kettle"


def test_an_idle_server_replaces_the_estimates_of_source_but_not_on_battery(indexed, new_project, monkeypatch):
    looks = []
    monkeypatch.setattr(idle, "_QUIET_SECONDS", 0.01)
    monkeypatch.setattr(idle, "_MOST_BUSY_PERCENT", 100)
    monkeypatch.setattr(idle, "_TEXTS_PER_ROUND", 400)
    monkeypatch.setattr(idle, "is_on_battery", lambda: looks.append("battery") or True)
    server = copy_of(indexed, new_project, is_server=True)
    pending = server.ask("index")["pendingVectors"]
    looks.clear()
    eventually(lambda: len(looks) > 20)
    assert server.ask("status")["pendingVectors"] == pending > 0

    monkeypatch.setattr(idle, "is_on_battery", lambda: False)
    # A request would make it stop.
    eventually(lambda: not server.workspace._host._builds.embeddings.chosen.pending())
    assert server.ask("status")["pendingVectors"] == 0
    assert "is_expired" in server.found("has this cookie run out of time", mode="semantic", limit=5)
    with stored(server) as (store, passages, _):
        source, tests = (passages["vector_key"][passages["is_test"] == wanted] for wanted in (False, True))
        assert store.exact.has(source).all() and not store.estimated.has(source).any()
        assert store.has(tests).all() and store.has_only_estimate(tests).any()
