import os
import re
import signal
import subprocess

import httpx
import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from project import DOSSIER

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture(scope="module")
def served(shared_project):
    shared_project.write({"tax.py": "def with_tax(): ...\n"})
    command = [*DOSSIER, "mcp", "--http", "0"]
    with subprocess.Popen(command, cwd=shared_project.root, stderr=subprocess.PIPE, text=True) as server:
        url, token = (server.stderr.readline().split()[-1] for _ in range(2))
        yield server, url, {"Authorization": f"Bearer {token}"}
        server.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=60)[1]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_client_with_the_token_is_answered(served, mode):
    _, url, headers = served
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        assert "symbol" in [tool.name for tool in (await client.list_tools()).tools]
        for _ in range(30):
            if not (result := await client.call_tool("symbol", {"symbol": "with_tax"})).is_error:
                break
        assert "tax.py:1" in result.content[0].text


def test_others_are_turned_away(served):
    server, url, headers = served
    listening = [each.laddr.ip for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}
    for sent, status in (
        ({}, 401),
        ({"Authorization": "Bearer another"}, 401),
        ({"Authorization": "Bearer é".encode("latin-1")}, 401),
        (headers | {"Origin": "https://example.com"}, 403),
        (headers | {"Origin": "http://localhost:3000"}, 403),
        (headers | {"Host": "example.com"}, 421),
    ):
        assert httpx.post(url, json=PING, headers=sent, trust_env=False).status_code == status


def test_a_taken_port_and_a_weak_token_are_named(served, shared_project):
    port = re.search(r":(\d+)/", served[1])[1]
    assert f"cannot listen on port {port}" in shared_project.run("mcp", "--http", port).stderr
    assert "16 characters" in shared_project.run("mcp", "--http", port, env={"DOSSIER_MCP_TOKEN": "secret"}).stderr
