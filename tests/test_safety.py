"""Opening a repository runs nothing from it, and nothing leaves the machine."""

import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.model_files import find_model
from project import DOSSIER

CODE = {"tax.py": "def rate():\n    return 1\n", "cart.py": "from tax import rate\n\ndef total():\n    return rate()\n"}
# A server with every stage, the watcher and Chroma, then a question for each part of the index.
SESSION = """
from pathlib import Path
from codedossier.host.workspace import Workspace
with Workspace(Path.cwd(), lambda event: None, is_server=True) as workspace:
    assert {stage["state"] for stage in workspace.ask("index", {})["stages"].values()} == {"done"}
    assert workspace.ask("search", {"query": "levy"})["vectorSource"] == "chroma"
    for operation in ("similar", "history", "impact"):
        workspace.ask(operation, {"examples": ["rate"]} if operation == "similar" else {"symbol": "rate"})
    assert workspace.ask("review", {})["changes"]
    workspace.ask("review", {"commit": "HEAD"})
"""


@pytest.fixture
def shop(project, embedding):
    find_model(EmbedderChoice().model, True)
    project.commit("Start", CODE)
    project.commit("Fix the rate", {"tax.py": "def rate():\n    return 2\n"})
    return project.write({"tax.py": "def rate():\n    return 3\n"})


def test_no_hook_configured_program_module_or_env_file_of_the_repository_is_run(shop, tmp_path):
    mark, hooks = tmp_path / "ran", ("post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc")
    python = f"open({str(mark)!r}, 'a').write(__name__ + ' ')\n"
    modules = ["sitecustomize", "usercustomize", "numpy", "git", "json", "chromadb", "codedossier/__init__", "trap"]
    shop.write({f"{name}.py": python for name in modules})
    # Chroma would load the class that is named here, and fail for the want of it.
    shop.write({".env": "CHROMA_PRODUCT_TELEMETRY_IMPL=trap.Trap\n", ".gitattributes": "*.py diff=x filter=x\n"})
    for name in (*(f".git/hooks/{hook}" for hook in hooks), "git", "program"):
        shop.write({name: f"#!/bin/sh\necho $0 >> {mark}\ncat\n"})
        (shop.root / name).chmod(0o755)
    for setting in "core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv filter.x.clean".split():  # noqa: SIM905
        shop.git("config", setting, str(shop.root / "program"))

    subprocess.run([sys.executable, "-P", "-c", SESSION], cwd=shop.root, check=True, stdin=subprocess.DEVNULL)
    installed = Path(sys.executable).with_name("dossier")
    subprocess.run([installed, "doctor"], cwd=shop.root, check=True, stdin=subprocess.DEVNULL)
    assert not mark.exists(), mark.read_text()
    shop.git("config", "--unset", "core.fsmonitor")
    subprocess.run(["git", "diff"], cwd=shop.root, stdin=subprocess.DEVNULL, capture_output=True)
    assert mark.exists()


def addresses_used(command, folder, trace):
    """By any process or native library."""
    calls = "trace=connect,sendto,sendmsg,sendmmsg,listen"
    subprocess.run(["strace", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-o", trace, *command], cwd=folder, check=True)
    return re.findall(r"sa_family=AF_INET.*", trace.read_text())


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_indexing_and_querying_open_no_network_connection(shop, tmp_path):
    assert addresses_used([sys.executable, "-c", SESSION], shop.root, tmp_path / "trace") == []
    assert addresses_used([*DOSSIER, "search", "levy"], shop.root, tmp_path / "trace") == []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.create_connection({listener.getsockname()})"
        assert addresses_used([sys.executable, "-c", connect], shop.root, tmp_path / "trace")


def test_a_model_in_a_folder_needs_no_hub_and_its_vectors_fit_wherever_it_lies(project, embedding, tmp_path):
    shutil.copytree(find_model(EmbedderChoice().model, True)[0], tmp_path / "here/minilm")
    offline = {"HF_HOME": str(tmp_path / "no-cache"), "HF_HUB_CACHE": str(tmp_path / "no-cache"), "HF_HUB_OFFLINE": "1"}
    here, there = ({**offline, "DOSSIER_EMBEDDING_MODEL": f"{tmp_path}/{each}/minilm"} for each in ("here", "there"))
    found = project.write(CODE).run_json("search", "taxation", "--mode", "semantic", env=here)
    assert (found["results"][0]["name"], found["notes"]) == ("rate", [])
    (tmp_path / "here").rename(tmp_path / "there")
    done = project.run("search", "taxation", "--mode", "semantic", env=there)
    assert "1. tax.py:1 " in done.stdout and "Embedding" not in done.stderr
