import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import load_embedder
from codedossier.embedding.model_files import find_model
from codedossier.embedding.recipes import POOLING_FILE, PROMPTS_FILE
from codedossier.embedding.remote import RemoteEmbedder
from codedossier.embedding.services import SERVICES
from codedossier.model import DossierError, UsageError

KEY = "k3y-that-must-stay-secret"
FILLER = {f"{letter}.py": f"def step_{letter}x(): ...\n" for letter in "abcdefghijklmnopqrstuvwx"}
CODE = {"money.py": "def charge_customer():\n    send_bill()\n", **FILLER}


class Service(BaseHTTPRequestHandler):
    """The real model, in the services' formats."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        state = self.server
        state.requests.append({"path": self.path, "key": self.headers["Authorization"], **request})
        status = state.statuses.pop(0) if state.statuses else state.lasting_status
        vectors = load_embedder(EmbedderChoice(), True).embed_passages(request["input"])[:, : state.width].tolist()
        if status != 200:
            body = {"error": {"message": f"Refused for {self.headers['Authorization']}"}}
        elif self.path.endswith("/api/embed"):
            body = {"embeddings": vectors}
        else:
            body = {"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)][::-1]}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.requests, server.statuses, server.lasting_status, server.width = [], [], 200, 384
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setenv("DOSSIER_EMBEDDING_PROVIDER", "qwen")
        monkeypatch.setenv("DOSSIER_EMBEDDING_BASE_URL", server.url)
        monkeypatch.setenv("DOSSIER_EMBEDDING_API_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("provider", SERVICES)
def test_each_service_is_spoken_to_in_its_own_format(service, provider):
    embedder = RemoteEmbedder(EmbedderChoice(provider, SERVICES[provider].model, service.url))
    similarities = embedder.embed_passages(["parse a date", "send the bill"]) @ embedder.embed_query("invoice " * 5000)
    assert similarities.argmax() == 1
    documents, query = service.requests
    assert documents["path"] == ("/v1/api/embed" if provider == "ollama" else "/v1/embeddings")
    assert (documents["key"], documents["model"]) == (f"Bearer {KEY}", SERVICES[provider].model)
    assert query.get("input_type") == ("query" if provider == "voyage" else None)
    assert len(query["input"][0]) == SERVICES[provider].characters_per_text


def test_a_rate_limit_is_waited_out_and_a_refusal_loses_nothing(project, service):
    service.statuses, service.lasting_status = [429, 503, 200], 401
    vectors = project.write(CODE).ask("index")["stages"]["vectors"]
    assert vectors["state"] == "failed"
    assert "401 Unauthorized" in vectors["note"]
    found = project.ask("search", query="customer")
    assert found["results"][0]["name"] == "charge_customer"
    # Reading a database's file would drop the locks that this process holds on it.
    folder = project.workspace.folder
    project.close()
    written = [json.dumps(found).encode(), *(file.read_bytes() for file in folder.glob("*.*"))]
    assert not any(KEY.encode() in text for text in written)

    service.requests.clear()
    service.lasting_status = 200
    assert project.ask("index")["stages"]["vectors"]["state"] == "done"
    assert [len(request["input"]) for request in service.requests] == [10, 5]
    assert project.ask("search", query="invoice a client")["results"][0]["name"] == "charge_customer"


def test_an_index_remembers_its_embedder_and_keeps_each_models_vectors(project, service, monkeypatch):
    project.write(CODE).ask("index")
    project.close()
    with monkeypatch.context() as patch:
        patch.delenv("DOSSIER_EMBEDDING_PROVIDER")
        patch.delenv("DOSSIER_EMBEDDING_BASE_URL")
        assert project.run_json("status")["embedder"] == "qwen:text-embedding-v4"
    assert project.run_json("index", env={"DOSSIER_EMBEDDING_PROVIDER": "none"})["embedder"] == "none"
    service.requests.clear()
    assert project.ask("index")["stages"]["vectors"]["state"] == "done"
    assert service.requests == []

    service.width = 100
    found = project.ask("search", query="customer")
    assert found["results"][0]["name"] == "charge_customer"
    assert "100 dimensions" in found["notes"][0]


def test_a_service_that_is_down_is_named(service):
    embedder = RemoteEmbedder(EmbedderChoice("ollama", "any", service.url))
    service.shutdown()
    service.server_close()
    with pytest.raises(DossierError, match=r"ollama at 127\.0\.0\.1:\d+ could not be reached"):
        embedder.embed_passages(["text"])


def test_a_missing_key_and_a_wrong_provider_are_named(project, monkeypatch):
    with pytest.raises(DossierError, match="DOSSIER_EMBEDDING_API_KEY"):
        RemoteEmbedder(EmbedderChoice("voyage", "any"))
    monkeypatch.setenv("DOSSIER_EMBEDDING_PROVIDER", "olama")
    with pytest.raises(UsageError, match="did you mean ollama"):
        project.ask("status")


def test_a_model_in_a_folder_has_its_own_pooling_and_prefixes(tmp_path):
    def variant(name, files):
        folder = shutil.copytree(find_model(EmbedderChoice().model, True)[0], tmp_path / name)
        for path, content in files.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(json.dumps(content))
        return load_embedder(EmbedderChoice("onnx", str(folder)), False)

    plain = variant("plain", {})
    prompted = variant("prompted", {PROMPTS_FILE: {"prompts": {"query": "find: "}}})
    assert np.array_equal(prompted.embed_query("a bill"), plain.embed_query("find: a bill"))
    assert np.array_equal(variant("e5-small", {}).embed_passages(["a bill"]), plain.embed_passages(["passage: a bill"]))
    for mode in ("pooling_mode_cls_token", "pooling_mode_lasttoken"):
        pooled = variant(mode, {POOLING_FILE: {mode: True}})
        assert pooled.embed_query("a bill") @ plain.embed_query("a bill") < 0.95
        assert (
            pooled.embed_passages(["a bill", "a much longer text than that"])[0] @ pooled.embed_query("a bill") > 0.97
        )
    with pytest.raises(DossierError, match="is not a model"):
        load_embedder(EmbedderChoice("onnx", str(tmp_path)), True)
