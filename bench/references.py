"""Compares `references` with the lines that a language server's rename changes, and with what grep prints.

    .venv/bin/python bench/references.py ~/src/healthchecks .py "basedpyright-langserver --stdio"
    .venv/bin/python bench/references.py ~/src/hono .ts "tsc --lsp --stdio"
    .venv/bin/python bench/references.py ~/src/gin .go gopls

The names are drawn from the functions, methods, classes and fields outside tests that the server can rename, and that
it finds on a second line at least. With `--work`, the server's answers are kept.
"""

import argparse
import json
import random
import shlex
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from clients import Editor, Refused
from codedossier.host.workspace import Workspace
from codedossier.languages import language_of
from codedossier.operations.admin.export import export_rows
from codedossier.syntax.roles import is_test_path
from codedossier.syntax.source import whole_words
from review_replay import add_work_option, git, scratch_clone

Place = tuple[str, int]


def renamed_lines(server: Editor, symbol: dict[str, Any]) -> set[Place]:
    path, name, line = symbol["path"], symbol["name"], symbol["line"] - 1
    text, language = (server.root / path).read_text(), language_of(path)
    document = server.document(path)
    opened = {"languageId": language and language.name, "version": 1, "text": text, **document["textDocument"]}
    server.notify("textDocument/didOpen", {"textDocument": opened})
    found = whole_words(name).search(text.split("\n")[line])
    position = {"line": line, "character": found.start() if found else 0}
    edit = server.request("textDocument/rename", {**document, "position": position, "newName": f"{name}2"}) or {}
    server.notify("textDocument/didClose", document)
    by_uri = {each["textDocument"]["uri"]: each["edits"] for each in edit.get("documentChanges", ()) if "edits" in each}
    files = {Path(unquote(urlparse(uri).path)): edits for uri, edits in (by_uri | edit.get("changes", {})).items()}
    return {
        (file.relative_to(server.root).as_posix(), each["range"]["start"]["line"] + 1)
        for file, edits in files.items()
        for each in edits
        if file.is_relative_to(server.root)
    } - {(path, line + 1)}


def cases(workspace: Workspace, options: argparse.Namespace) -> Iterator[tuple[dict[str, Any], list[Place]]]:
    database = Path(workspace.ask("prepare_export", {"what": "symbols"})["database"])
    symbols = [
        each
        for each in export_rows(database, "symbols")
        if each["kind"] in ("function", "method", "class", "field") and each["name"].isidentifier()
        if each["path"].endswith(options.ending) and not is_test_path(each["path"]) and "migrat" not in each["path"]
        if not each["name"].startswith("__") and each["name"] != "constructor"
    ]
    random.Random(options.seed).shuffle(symbols)
    with closing(Editor(workspace.root, program=shlex.split(options.server))) as server:
        server.initialize()
        for symbol in symbols:
            with suppress(Refused):
                if lines := renamed_lines(server, symbol):
                    yield symbol, sorted(lines)


def measure(workspace: Workspace, options: argparse.Namespace) -> None:
    root = workspace.root
    kept = root.with_name(f"{root.name}{options.ending}.{options.seed}.{options.names}.json")
    if not kept.exists():
        kept.write_text(json.dumps(list(islice(cases(workspace, options), options.names))))
    wanted = found = listed = grepped = 0
    for symbol, lines in (chosen := json.loads(kept.read_text())):
        answer = workspace.ask("references", {"symbol": symbol["id"], "limit": 100_000})
        places = {(each["path"], each["line"]) for each in answer["references"]}
        missed = set(map(tuple, lines)) - places
        wanted, found, listed = wanted + len(lines), found + len(lines) - len(missed), listed + len(places) + 1
        grepped += git(root, "grep", "-Iw", "-e", symbol["name"]).count("\n")
        for path, line in sorted(missed)[:3]:
            text = (root / path).read_text().split("\n")[line - 1].strip()[:100]
            print(f"  {symbol['qualifiedName']} ({len(missed)} of {len(lines)}) lacks {path}:{line} {text}")
    print(f"{root.name}: {len(chosen)} names, {found} of {wanted} lines ({found / wanted:.1%}).", end=" ")
    print(f"It lists {listed} lines, and grep {grepped}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("ending", help="Of the files whose names are drawn.")
    parser.add_argument("server", help="The command that starts the language server.")
    parser.add_argument("--names", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    add_work_option(parser)
    options = parser.parse_args()
    with (
        scratch_clone(options.repository, options.work) as root,
        Workspace(root, lambda event: None, False) as workspace,
    ):
        measure(workspace, options)


if __name__ == "__main__":
    main()
