"""Any operation's text as styled rows, each with what it leads to, for an editor that draws text."""

import re
from pathlib import Path
from typing import Any

from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.folders import Json
from codedossier.frontends.lsp.requests import Question, answer_for_reading, parse_parameters
from codedossier.operations.answers.text import Code, Row, Span, plain_lines
from codedossier.operations.catalog import find_operation

_PLACE = re.compile(r"(.+):(\d+)(?:-\d+)?")
# They answer the same, with dates in the authors' time zones.
_DATED = {"history": "dated_history", "why": "dated_why"}


def _as_rows(server: DossierServer, block: Row | Code) -> list[Json]:
    if isinstance(block, Code):
        return [{"spans": [Span(line)]} for line in plain_lines([block])]
    places = (_PLACE.fullmatch(span.text) for span in block.spans if span.style == "place")
    if not (place := next(filter(None, places), None)):
        return [{"spans": block.spans}]
    if not (found := Path(place[1]).is_absolute() and server.locate(Path(place[1]))):
        name = next((span.text for span in block.spans if span.style == "name"), None)
        return [{"spans": block.spans, "path": place[1], "line": int(place[2]), "name": name}]
    root, path = found[0].root, found[1]
    shortened = Span(f"{root.name}/{path}:{place[2]}", "place")
    spans = [shortened if span.text == place[0] else span for span in block.spans]
    return [{"spans": spans, "root": str(root), "path": path, "line": int(place[2])}]


def _tickets(why: Json) -> dict[str, Json]:
    """Only these are links. A URL in a commit's message is text."""
    tickets = (ticket for commit in why["commits"] for ticket in commit["tickets"] if ticket["url"])
    return {f"  {ticket['id']}  {ticket['url']}": {"url": ticket["url"]} for ticket in tickets}


def _modules(result: Json) -> dict[str, Json]:
    from codedossier.operations.architecture.report import Architecture  # A server starts sooner without them.
    from codedossier.operations.architecture.text import Names

    found = Architecture.model_validate(result)
    names, leads = Names(found.modules), dict[str, Json]()
    for module in found.modules:
        opened = [module.path] if module.kind == "file" else module.most_used
        leads[names[module.path].text] = {"scope": module.path} if module.kind == "folder" else {}
        leads[names[module.path].text] |= {"path": opened[0], "line": 1} if opened else {}
    return {path: {"path": path, "line": 1} for pair in found.silent_coupling for path in pair.paths} | leads


# What the spans with certain texts lead to, where that is no `path:line`.
_LEADS = {"why": _tickets, "architecture": _modules}


async def rows(server: DossierServer, parameters: Any) -> Json:
    """Each row has `[text, style]` spans.

    One that names a place has its `path` and `line`, and its own `root` where several folders were asked. One that
    names a ticket has its `url`, and one that names a module its `scope`.
    """
    asked = parse_parameters(Question, parameters)
    result = await answer_for_reading(server, asked, _DATED.get(asked.operation))
    text = find_operation(asked.operation).text(result, whole_paths=True)
    found = [row for block in text for row in _as_rows(server, block)]
    leads = _LEADS[asked.operation](result) if asked.operation in _LEADS else {}
    for row in found if leads else ():
        texts = (span.text for span in row["spans"] if span.style in ("place", "faint"))
        row |= next((leads[text] for text in texts if text in leads), {})
    return {"root": result["root"], "rows": found}
