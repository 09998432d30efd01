import json
import math
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import load_embedder
from codedossier.embedding.remote import RemoteEmbedder
from codedossier.embedding.services import SERVICES
from codedossier.host import wait_policy
from codedossier.model import DossierError, UsageError
from codedossier.network import is_this_machine
from project import eventually, word

KEY = "k3y-that-must-stay-secret"
FILLER = {f"{letter}.py": f"def step_{letter}x(): ...\n" for letter in "abcdefghijklmnopqrstuvwx"}
CODE = {"money.py": "def charge_customer():\n    send_bill()\n", **FILLER}


class Service(BaseHTTPRequestHandler):
    """The real model, in the services' formats."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        state = self.server
        state.requests.append({"path": self.path, "key": self.headers["Authorization"], **request})
        if not state.is_loaded and not self.load():
            return
        status = state.statuses.pop(0) if state.statuses else state.lasting_status
        status = state.too_many_status if len(request["input"]) > state.most_texts else status
        vectors = load_embedder(EmbedderChoice(), True).embed_passages(request["input"])[:, : state.width].tolist()
        if status != 200:
            body = {"error": {"message": f"Refused for {self.headers['Authorization']}"}}
        elif self.path.endswith("/api/embed"):
            body = {"embeddings": vectors}
        elif not state.gives_index:
            body = {"data": [{"embedding": vector} for vector in vectors]}
        else:
            body = {"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)][::-1]}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def load(self):
        """As in Ollama, loading ends when the client leaves. It takes longer than the first client waits."""
        if len(self.server.requests) == 1:
            self.rfile.read(1)
        else:
            self.server.is_loaded = True
        return self.server.is_loaded

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.requests, server.statuses, server.lasting_status, server.width = [], [], 200, 384
        server.is_loaded, server.gives_index, server.most_texts, server.too_many_status = True, True, 256, 413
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


def test_a_server_tries_a_failed_service_again_after_a_while_and_no_sooner(new_project, service, monkeypatch):
    monkeypatch.setenv("DOSSIER_POLL_SECONDS", "3600")
    monkeypatch.setattr(wait_policy, "_SECONDS_BETWEEN_WHOLE_SCANS", math.inf)
    monkeypatch.setattr(wait_policy, "_SECONDS_BEFORE_RETRYING", math.inf)
    server, service.lasting_status = new_project(is_server=True).write(CODE), 401
    server.ask("index")
    service.lasting_status = 200
    assert [server.ask("status")["stages"]["vectors"]["state"] for _ in range(2)] == ["failed", "failed"]
    monkeypatch.setattr(wait_policy, "_SECONDS_BEFORE_RETRYING", 0)
    server.ask("status")
    monkeypatch.setattr(wait_policy, "_SECONDS_BEFORE_RETRYING", math.inf)
    eventually(lambda: server.ask("status")["stages"]["vectors"]["state"] == "done")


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


@pytest.mark.parametrize("status", [400, 413, 422])
def test_a_batch_that_is_too_large_is_halved_until_it_is_taken(service, status):
    embedder, texts = RemoteEmbedder(EmbedderChoice("openai", "any", service.url)), list(map(word, range(20)))
    whole = embedder.embed_passages(texts)
    service.requests, service.most_texts, service.too_many_status, service.gives_index = [], 6, status, False
    assert (embedder.embed_passages(texts) @ whole.T).argmax(axis=1).tolist() == list(range(20))
    embedder.embed_passages(texts[:7])
    assert [len(request["input"]) for request in service.requests] == [20, 10, 5, 5, 5, 5, 5, 2]

    service.lasting_status = status
    with pytest.raises(DossierError, match=f"answered {status}"):
        embedder.embed_passages(texts)
    assert embedder.batch_size == 5


def test_a_model_that_loads_slowly_is_ready_for_the_next_command(project, service):
    project.write(CODE).ask("index")
    project.close()
    service.requests, service.is_loaded = [], False
    found = project.run_json("search", "customer")
    assert found["results"][0]["name"] == "charge_customer" and "left to load" in found["notes"][0]
    eventually(lambda: service.is_loaded)
    found = project.run_json("search", "invoice a client", "--mode", "semantic")
    assert found["results"][0]["name"] == "charge_customer" and not found["notes"]


@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("all_proxy", "socks5")])
def test_a_service_on_this_machine_is_not_reached_through_a_proxy(service, monkeypatch, variable, scheme):
    load_embedder(EmbedderChoice(), True)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.setblocking(False)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{proxy.getsockname()[1]}")
        for url in (service.url, service.url.replace("127.0.0.1", "localhost")):
            assert len(RemoteEmbedder(EmbedderChoice("ollama", "any", url)).embed_query("payroll")) == 384
        # A hosted service can be set up with either kind of proxy. Nothing is sent to it.
        RemoteEmbedder(EmbedderChoice("openai", "any"))
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_which_hosts_are_this_machine():
    ours = ["localhost", "LOCALHOST.", "models.localhost", "127.0.0.2", "127.1", "::1", "::ffff:127.0.0.1", "0.0.0.0"]
    others = ["localhost.example.com", "127.0.0.1.example.com", "notlocalhost", "192.0.2.1", "2001:db8::1", ""]
    assert list(filter(is_this_machine, ours + others)) == ours


def test_a_broken_library_leaves_keywords_and_a_note(project, embedding, own_home, tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    project.write(CODE).ask("index")
    project.close()
    found = project.run_json("search", "customer", env=(env := {"PYTHONPATH": str(tmp_path)}))
    assert found["results"][0]["name"] == "charge_customer" and "DLL load failed" in found["notes"][0]
    checks = {each["subject"]: each for each in json.loads(project.run("doctor", "--json", env=env).stdout)["checks"]}
    assert checks["model"]["verdict"] == "failed" and "DLL load failed" in checks["model"]["detail"]
