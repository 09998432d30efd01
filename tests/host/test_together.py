"""Several clients on one checkout, and clients that go away."""

import json
import re
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from clients import Agent, Editor, family
from project import PATIENCE_SECONDS, eventually


def test_every_survivor_finds_what_was_added_before_and_after_the_owner_left(project, embedding):
    project.commit("Start", {"a.py": "def parse_date():\n    pass\n"})
    first = Editor(project.root)
    first.initialize()
    first.ask("index")
    survivors = [Editor(project.root), Agent(project.root)]
    try:
        for client in survivors:
            client.initialize()
            client.text("status")
        project.write({"b.py": "def send_invoice():\n    pass\n"})
        first.close()
        project.write({"c.py": "def tune_violin():\n    pass\n"})
        for name, meaning in (("send_invoice", "mail a bill"), ("tune_violin", "cello")):
            for client in survivors:
                eventually(lambda c=client, n=name: f"def {n}" in c.text("search", query=n))
                eventually(lambda c=client, n=name, m=meaning: n in c.text("search", query=m, mode="semantic", limit=1))
            assert f"def {name}" in project.run("symbol", name).stdout
            assert project.run_json("search", meaning, "--mode", "semantic")["results"][0]["name"] == name
    finally:
        for client in (first, *survivors):
            client.close()


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class StalledEmbedder(BaseHTTPRequestHandler):
    """Embeds a query, and answers no batch of code while the test lasts."""

    def do_POST(self):
        if len(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]) > 1:
            self.server.has_stalled.set()
            self.server.is_over.wait()
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"embedding": [1.0] * 8}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stalled_embedder(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StalledEmbedder) as server:
        server.has_stalled, server.is_over = threading.Event(), threading.Event()
        monkeypatch.setenv("DOSSIER_EMBEDDING_PROVIDER", "qwen")
        monkeypatch.setenv("DOSSIER_EMBEDDING_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("DOSSIER_EMBEDDING_API_KEY", "any")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.is_over.set()
        server.shutdown()


@pytest.mark.parametrize("start", [Editor, Agent])
def test_a_first_search_says_what_is_pending_and_all_ends_when_the_client_goes(project, start, stalled_embedder):
    project.commit("Start", {f"{name}.py": f"def {name}_step():\n    pass\n" for name in ("first", "next", "last")})
    with closing(start(project.root)) as client:
        client.initialize()
        assert re.search("Still being indexed: .*vectors", client.text("search", query="step"))
        assert stalled_embedder.has_stalled.wait(PATIENCE_SECONDS)
        assert "def first_step" in client.text("search", query="step")
        processes = list(family(client.process.pid))
    assert len(processes) > 1
    eventually(lambda: not any(map(_is_alive, processes)))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
def test_a_short_round_of_faults(embedding):
    script = Path(__file__).parents[2] / "bench/faults.py"
    command = [sys.executable, script, "--kills", "12", "--full-disks", "1", "--damages", "2", "--seed", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "right answers" in done.stdout and "kills of" in done.stdout
