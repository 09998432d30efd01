"""Times a cold index, a rerun, and requests to a warm language server, on any repository.

    .venv/bin/python bench/speed.py ~/src/flask ~/src/redmine

It works on a clone in a temporary folder, with an index of its own. Run it on an idle machine, on Linux or macOS.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.protocol import JsonRPCResponseMessage, default_converter

DOSSIER = [sys.executable, "-P", "-m", "codedossier"]
SAMPLES = 100


def output(root: Path, *command: str) -> str:
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def time_command(label: str, root: Path, *words: str) -> None:
    before = os.times()
    output(root, *DOSSIER, *words)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"  {label}: {after.elapsed - before.elapsed:.2f} s, {cpu:.1f} CPU s", flush=True)


def plain_converter() -> Any:
    """pygls would make a class for every object in a result, which takes longer than the request."""
    converter = default_converter()
    converter.register_structure_hook(JsonRPCResponseMessage, lambda fields, kind: kind(**fields))
    return converter


async def time_requests(label: str, requests: Iterable[Awaitable[Any]]) -> None:
    """`requests` must be lazy, so that each is sent when the one before has been answered."""
    times, started = [], time.perf_counter()
    for request in requests:
        await request
        times.append(1000 * (time.perf_counter() - started))
        started = time.perf_counter()
    print(f"  {label}: median {statistics.median(times):.0f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.0f} ms")


async def time_server(root: Path, functions: list[dict[str, Any]], subjects: list[str]) -> None:
    client = LanguageClient("speed", "1", converter_factory=plain_converter)
    await client.start_io(*DOSSIER, "lsp")
    await client.initialize_async(
        types.InitializeParams(capabilities=types.ClientCapabilities(), root_uri=root.as_uri())
    )
    client.initialized(types.InitializedParams())

    def ask(operation: str, **arguments: object) -> Awaitable[Any]:
        return client.protocol.send_request_async(f"dossier/{operation}", arguments)

    def document(symbol: dict[str, Any]) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(uri=(root / symbol["path"]).as_uri())

    await ask("index")
    await asyncio.sleep(2)
    await time_requests("search", (ask("search", query=subject) for subject in subjects))
    await time_requests("callers", (ask("callers", symbol=each["id"]) for each in functions))
    lenses = (types.CodeLensParams(text_document=document(each)) for each in functions)
    await time_requests("lenses", map(client.text_document_code_lens_async, lenses))
    await time_requests("hotspots, with no query", (ask("search", preset="hotspots") for _ in range(20)))

    with (root / functions[0]["path"]).open("a") as file:
        file.write("\n")
    started = time.perf_counter()
    client.text_document_did_save(types.DidSaveTextDocumentParams(text_document=document(functions[0])))
    await ask("callers", symbol=functions[0]["id"])
    print(f"  a first save, until the graph has it: {time.perf_counter() - started:.2f} s")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


def measure(repository: Path, scratch: Path) -> None:
    root = scratch / repository.name
    output(scratch, "git", "clone", "--quiet", "--shared", str(repository))
    os.environ["DOSSIER_HOME"] = str(scratch / "home")
    print(repository.name)
    time_command("cold index", root, "index")
    time_command("rerun", root, "index")
    ranked = output(
        root, *DOSSIER, "search", "--filters", "coreLogic", "--weights", "lines=1", "--limit", "500", "--json"
    )
    functions = json.loads(ranked)["results"]
    subjects = output(root, "git", "log", "--no-merges", f"-{SAMPLES}", "--format=%s").splitlines()
    time_command("one search, no server", root, "search", "--", subjects[0])
    time_command("one callers, no server", root, "callers", functions[0]["id"])
    time_command("review of the last five commits", root, "review", "--base", "HEAD~5")
    asyncio.run(time_server(root, random.Random(0).choices(functions, k=SAMPLES), subjects))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    for repository in parser.parse_args().repositories:
        with TemporaryDirectory() as scratch:
            measure(repository.resolve(), Path(scratch).resolve())


if __name__ == "__main__":
    main()
