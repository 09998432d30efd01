"""Compares `dossier export calls`, on standard input, with what a compiler says."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

# A path, a line and the name that is called there.
Site = tuple[str, int, str]
Target = TypeVar("Target")


@cache
def lines_of(path: str | Path) -> list[str]:
    return Path(path).read_text().split("\n") if Path(path).is_file() else []


def report(truths: Mapping[Site, set[Target]], describe: Callable[[dict[str, Any]], Target | None]) -> None:
    """A site without targets calls a library. A target that is described as None claims nothing.

    Misses go to standard error.
    """
    answers: dict[Site, set[Target]] = defaultdict(set)
    for call in map(json.loads, sys.stdin):
        if call["status"] == "resolved":
            answers[call["path"], call["line"], call["name"]].update(filter(None, map(describe, call["targets"])))
    for site, truth in sorted(truths.items()):
        if answers[site] - truth or (truth and not answers[site]):
            print(*site, "expected", *truth, "got", *answers[site], file=sys.stderr)
    right = sum(len(truth & answers[site]) for site, truth in truths.items())
    claimed = sum(len(answers[site]) for site in truths)
    internal = [bool(truth & answers[site]) for site, truth in truths.items() if truth]
    print(f"{len(truths)} sites, {len(internal)} into the workspace")
    print(f"precision {right / claimed:.3f}, recall {sum(internal) / len(internal):.3f}")
