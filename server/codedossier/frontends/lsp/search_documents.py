"""Runs the header of a `.dossier-search` file, which has a query, a folder, and any filter as a line of its own."""

import re
from typing import Any

from rapidfuzz.distance import OSA

from codedossier.frontends.lsp.connection import DossierServer, local_path
from codedossier.frontends.lsp.requests import Question, answer_for_reading, parse_parameters
from codedossier.model import UsageError
from codedossier.operations.catalog import find_operation
from codedossier.ranking.inline import INLINE_KEYS, combined, split_query
from codedossier.settings import Table
from codedossier.wording import unknown_name

_HITS = 30
_FIELD = re.compile(r"# +(-?[A-Za-z]+): *(.*?)\s*")
_KEYS = {key.lower(): key for key in ("query", "folder", "-path", *INLINE_KEYS)}


class _Document(Table):
    header: list[str]
    budget: int
    # The folder that the file lies in.
    root: str | None = None


def _folder(server: DossierServer, name: str) -> str:
    folders = {folder.name: folder.uri for folder in server.workspace.folders.values()}
    if name not in folders:
        raise UsageError(unknown_name("folder", name, folders))
    return str(local_path(folders[name]))


def _filter(key: str, value: str) -> dict[str, Any]:
    rest, parameters = split_query(f"{key}:{value}" if key in ("min", "max") else f'{key}:"{value.strip(chr(34))}"')
    if rest:
        raise UsageError(f"{value!r} is no value for {key}")
    return parameters


def _read_header(server: DossierServer, header: list[str], notes: list[str]) -> dict[str, Any]:
    """A key that is like none of ours is a remark, such as `# TODO: read these`."""
    arguments: dict[str, Any] = {}
    titles = [key[0].upper() + key[1:] for key in _KEYS.values()]
    for written, value in (found.groups() for line in header if (found := _FIELD.fullmatch(line))):
        key = _KEYS.get(written.lower())
        if key == "query":
            arguments["query"] = f"{arguments.get('query', '')} {value}".strip()
        elif key == "folder":
            arguments["root"] = _folder(server, value)
        elif key:
            arguments = combined(arguments, _filter(key, value))
        elif near := [each for each in titles if OSA.distance(written.lower(), each.lower()) <= len(written) // 3]:
            raise UsageError(f"unknown key {written!r} in the header; did you mean {near[0]}?")
        else:
            notes.append(f"{written} is no key of the header, so its line was read as a remark.")
    if "query" not in arguments:
        raise UsageError("A search document starts with a line such as “# Query: retry backoff”.")
    return arguments


async def search_document(server: DossierServer, parameters: object) -> dict[str, Any]:
    document, notes = parse_parameters(_Document, parameters), list[str]()
    arguments = {"root": document.root, "limit": _HITS} | _read_header(server, document.header, notes)
    result = await answer_for_reading(server, Question(operation="search", arguments=arguments))
    result["notes"] += notes
    return {"text": find_operation("search").text_within(result, document.budget, whole_paths=True)}
