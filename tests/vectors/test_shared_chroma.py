"""A real `chroma run` on loopback. It has no access control of its own, so a proxy stands before it."""

import socket
import ssl
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.model_files import find_model
from codedossier.store.chroma import UNPREFIXED_SETTINGS
from codedossier.store.database import snapshot
from codedossier.store.vectors import VECTORS_FILE
from project import eventually, word
from stores import embedded

TOKEN = "t0ken-that-must-stay-secret"
CODE = {
    "billing.py": "def send_invoice():\n    pass\n",
    "tests/test_billing.py": "def test_invoice():\n    pass\n",
    **{f"m{number}.py": f"def step_{word(number)}():\n    pass\n" for number in range(20)},
}


class Chroma:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder = folder
        self.start()

    def start(self):
        program = Path(sys.executable).with_name("chroma")
        command = [program, "run", "--path", self.folder, "--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(self._listens)

    def _listens(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def stop(self):
        self.process.kill()
        self.process.wait()


class Gate(BaseHTTPRequestHandler):
    def forward(self):
        body, state = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.server
        state.on_request(self.path)
        state.bodies.append(body)
        status, content = 401, f"{self.headers['Authorization']} is not allowed".encode()
        if self.headers["Authorization"] == f"Bearer {TOKEN}":
            try:
                url, headers = f"http://127.0.0.1:{state.chroma.port}{self.path}", {"Content-Type": "application/json"}
                response = state.client.request(self.command, url, content=body, headers=headers)
            except httpx.HTTPError:
                return
            status, content = response.status_code, response.content
        self.send_response(status)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = forward  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Gate) as server, httpx.Client(trust_env=False) as server.client:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.chroma, server.certificate = Chroma(folder), certificate
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
        server.chroma.stop()


@pytest.fixture
def teammate(gate, new_project, embedding, monkeypatch, tmp_path_factory, request):
    """Makes a project on a machine of its own, which knows of the server."""
    # The hub's certificate is about to become unknown.
    find_model(EmbedderChoice().model, True)
    gate.bodies, gate.on_request = [], lambda path: None
    monkeypatch.setenv("DOSSIER_CHROMA_URL", f"https://127.0.0.1:{gate.server_port}")
    monkeypatch.setenv("DOSSIER_CHROMA_TOKEN", TOKEN)
    monkeypatch.setenv("DOSSIER_CHROMA_COLLECTION", request.node.name[:40])
    monkeypatch.setenv("SSL_CERT_FILE", str(gate.certificate))

    def make(files):
        monkeypatch.setenv("DOSSIER_HOME", str(tmp_path_factory.mktemp("machine")))
        return new_project().write(files)

    return make


def vectors_note(project):
    stage = project.ask("index")["stages"]["vectors"]
    assert stage["state"] == "done"
    return stage["note"]


def shared_gists_embedded(project):
    """The workspace's single words are not shared."""
    with snapshot(project.workspace.folder / VECTORS_FILE) as db:
        (words,) = db.execute("SELECT value FROM meta WHERE key LIKE 'words %'").fetchone()
    return embedded(project) - len(words.split())


def test_proxies_and_the_users_own_chroma_settings_do_not_steer_it(teammate, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        elsewhere.setblocking(False)
        port = str(elsewhere.getsockname()[1])
        settings = {
            "no_proxy": "",
            "ALL_PROXY": f"http://127.0.0.1:{port}",
            "CHROMA_API_IMPL": "chromadb.api.fastapi.FastAPI",
            "CHROMA_SERVER_HOST": "localhost",
            "chroma_server_http_port": port,
            "ALLOW_RESET": "perhaps",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        assert vectors_note(teammate(CODE)) is None
        monkeypatch.delenv("DOSSIER_CHROMA_URL")
        assert vectors_note(alone := teammate(CODE)) is None
        assert alone.ask("search", query="mail a bill")["vectorSource"] == "chroma"
        with pytest.raises(BlockingIOError):
            elsewhere.accept()


def test_every_setting_that_chroma_reads_from_the_environment_is_known():
    from chromadb.config import Settings

    assert {name for name in Settings.model_fields if not name.startswith("chroma_")} <= UNPREFIXED_SETTINGS


def test_teammates_reuse_vectors_and_get_only_their_own_hits(gate, teammate):
    first = teammate(CODE | {"topic.py": "def mail_bill():\n    pass\n"})
    assert vectors_note(first) is None
    assert shared_gists_embedded(first) == 23
    assert not (first.workspace.folder / "chroma").exists()
    first.close()

    second = teammate(CODE | {"other.py": "def tune_violin():\n    pass\n"})
    assert vectors_note(second) is None
    assert shared_gists_embedded(second) == 1
    found = second.ask("search", query="mail a bill", mode="semantic")
    assert found["vectorSource"] == "chroma"
    assert found["results"][0]["name"] == "send_invoice" and "mail_bill" not in [
        each["name"] for each in found["results"]
    ]
    gate.chroma.stop()
    assert second.ask("search", query="mail a bill", mode="semantic")["vectorSource"] == "scan"
    assert "is not being used" in second.ask("status")["notes"][0]
    gate.chroma.start()
    assert gate.bodies and not any(word in body for body in gate.bodies for word in (b"invoice", b"bill", b".py"))


def test_a_stop_halfway_through_an_index_loses_nothing(gate, teammate):
    def stop_at_the_tests(path):
        adds.extend([path] * path.endswith("/add"))
        if len(adds) == 2:
            gate.chroma.stop()

    project, adds, gate.on_request = teammate(CODE), [], stop_at_the_tests
    assert vectors_note(project).startswith(f"The Chroma server at 127.0.0.1:{gate.server_port} is not being used: ")
    assert project.found("invoice", mode="keyword")[0] == project.found("bill", mode="semantic")[0] == "send_invoice"

    gate.on_request = lambda path: None
    gate.chroma.start()
    project.events.clear()
    assert vectors_note(project) is None and embedded(project) == 0
    project.close()
    assert vectors_note(later := teammate(CODE)) is None
    assert shared_gists_embedded(later) == 0


@pytest.mark.parametrize("wrong", ["DOSSIER_CHROMA_TOKEN", "SSL_CERT_FILE"])
def test_a_refused_token_and_an_unknown_certificate_are_named(teammate, monkeypatch, wrong):
    monkeypatch.setenv(wrong, "wr0ng-but-secret") if wrong.startswith("DOSSIER") else monkeypatch.delenv(wrong)
    project = teammate(CODE)
    project.ask("index")
    note = project.ask("status")["stages"]["vectors"]["note"]
    assert ("Bearer *** is not allowed" if wrong.startswith("DOSSIER") else "CERTIFICATE_VERIFY_FAILED") in note
    assert project.found("invoice", mode="keyword")[0] == "send_invoice"
