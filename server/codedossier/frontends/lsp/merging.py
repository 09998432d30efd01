"""One ranking from those of several workspace folders."""

import asyncio
from functools import partial
from heapq import merge
from itertools import islice
from pathlib import Path
from typing import Any

from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.folders import Json, Replies, ask_each, ask_folder, joint_error, symbols_in
from codedossier.host.workspace import Workspace
from codedossier.operations.catalog import find_operation

# A folder is judged by this many of its best hits, whichever page is asked for.
_HITS_JUDGED = 3


async def _leading_hits(server: DossierServer, arguments: Json, count: int, workspace: Workspace) -> Json:
    """A folder's answer with its first `count` hits, and the summary of the very best."""
    from codedossier.operations.find.search import MAX_RESULTS  # A server starts sooner without the ranking code.

    pages: list[Json] = [
        {"offset": start, "limit": min(count - start, MAX_RESULTS)} for start in range(0, count, MAX_RESULTS)
    ]
    best: Json = {"offset": 0, "limit": _HITS_JUDGED, "detail": "locations"}
    judged, first, *rest = await asyncio.gather(
        *(ask_folder(server, workspace, "search", arguments | page) for page in (best, *pages))
    )
    hits = [hit for page in (first, *rest) for hit in page["results"]]
    return first | {"results": hits, "wordsMatched": len((judged["summary"] or {}).get("matchedWords", ()))}


def _discount_by_folder(answers: list[Json]) -> None:
    """An index scores words against its own best hit, so a folder that has little of the query scores too well."""
    most = max(answer["wordsMatched"] for answer in answers)
    for answer in answers:
        loss = 1 - (1 + answer["wordsMatched"]) / (1 + most)
        for hit in answer["results"] if loss else ():
            hit["why"]["folder"] = round(-loss * max(hit["score"], 0), 4)
            hit["score"] = round(sum(hit["why"].values()), 4)


def _whole_path(symbol: Json) -> str:
    return Path(symbol["root"], symbol["path"]).as_posix()


def _summary(hits: list[Json], answers: dict[str, Json]) -> Json | None:
    from codedossier.operations.find.search import main_files

    if not hits:
        return None
    summaries = [answers[root]["summary"] for root in dict.fromkeys(hit["root"] for hit in hits)]
    matched = dict.fromkeys(word for summary in summaries for word in summary["matchedWords"])
    return {
        "entryPoint": hits[0]["id"],
        "files": main_files(map(_whole_path, hits)),
        "matchedWords": list(matched),
        "unmatchedWords": [word for word in summaries[0]["unmatchedWords"] if word not in matched],
    }


def _joined(replies: Replies) -> Json:
    """The first folder's answer with the notes of them all, for the caller to put the merged list into."""
    if not replies.answers:
        raise joint_error(replies.errors)
    return next(iter(replies.answers.values())) | {"notes": replies.notes(), "pending": replies.pending()}


async def search_everywhere(server: DossierServer, arguments: Json) -> Json:
    asked: Any = find_operation("search").parse(arguments)
    end = asked.offset + asked.limit
    replies = await ask_each(server, partial(_leading_hits, server, arguments, end))
    found, answers = _joined(replies), list(replies.answers.values())
    _discount_by_folder(answers)
    ranked = merge(*(answer["results"] for answer in answers), key=lambda hit: -hit["score"])
    hits = list(islice(ranked, asked.offset, end))
    del found["wordsMatched"]
    if not found["query"]:
        found["notes"].append("Each hit's signals are weighed against its own folder's.")
    total = sum(answer["total"] for answer in answers)
    confidences = {answer["confidence"] for answer in answers}
    found["confidence"] = next((each for each in ("strong", "weak", "none") if each in confidences), None)
    found["refined"] = all(answer["refined"] for answer in answers if answer["results"]) and bool(hits)
    return found | {"results": hits, "offset": asked.offset, "total": total, "summary": _summary(hits, replies.answers)}


async def symbols_everywhere(server: DossierServer, arguments: Json) -> Json:
    asked: Any = find_operation("symbols_like").parse(arguments)
    replies = await ask_each(server, lambda workspace: ask_folder(server, workspace, "symbols_like", arguments))
    found, name = _joined(replies), asked.name.lower()

    def distance(symbol: Json) -> tuple[bool, bool, int]:
        return symbol["name"].lower() != name, name not in symbol["qualifiedName"].lower(), len(symbol["name"])

    ranked = merge(*(answer["symbols"] for answer in replies.answers.values()), key=distance)
    return found | {"symbols": list(islice(ranked, asked.limit))}


def with_whole_paths(result: Json) -> Json:
    """For the text of a merged result, in which a path must say its folder. Any request accepts such a path."""
    for symbol in symbols_in(result):
        symbol["path"] = _whole_path(symbol)
    return result
