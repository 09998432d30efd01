"""Measures search on any repository, from its own history.

The repository is indexed as it stood some commits ago. The subject of each later commit that edited a few source
functions is a query, and those functions are its answers. Each ingredient of the ranking is then left out in turn.

    .venv/bin/python bench/relevance.py ~/src/flask ~/src/redmine --commits 600
"""

import argparse
import math
import random
import statistics
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

from codedossier.git.commands import open_git
from codedossier.indexing.past import past_build
from codedossier.indexing.snapshot import IndexSnapshot, take_snapshot
from codedossier.model import text_key
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.hits import Hit
from codedossier.operations.answers.measures import view_of
from codedossier.operations.find.search import search
from codedossier.operations.risk.backtest import later_commits
from codedossier.ranking import relevance
from codedossier.ranking.risk import source_functions
from codedossier.store.symbols import symbols_by_key
from codedossier.vectors.embeddings import Embeddings

MOST_FUNCTIONS_EDITED = 3
MOST_QUERIES = 100
NAMES_TRIED = 100
NARROWED = {"preset": "bugHunt", "kinds": ["function", "method"], "tests": "exclude"}


class Case(NamedTuple):
    query: str
    answers: Collection[int]


def hits(context: Context, query: str, **arguments: Any) -> list[Hit]:
    found: Any = search.run(context, search.parse({"query": query, "detail": "locations", **arguments}))
    return list(found.results)


def grade(context: Context, cases: list[Case], **arguments: Any) -> tuple[float, float]:
    """The share of queries with an answer in the first five, and the mean reciprocal rank in the first ten."""
    ranks = []
    for query, answers in cases:
        right = [text_key(hit.id) in answers for hit in hits(context, query, **arguments)]
        ranks.append(right.index(True) + 1 if any(right) else math.inf)
    return statistics.mean(rank <= 5 for rank in ranks), statistics.mean(1 / rank for rank in ranks)


@contextmanager
def without(ingredient: str) -> Iterator[None]:
    if ingredient == "size":
        with patch.dict(relevance.SIZE_WEIGHTS, dict.fromkeys(relevance.SIZE_WEIGHTS, 0)):
            yield
    else:
        with patch.dict(relevance.WEIGHTS, {ingredient: (0, 0)}):
            yield


def measure(index: IndexSnapshot, head: str) -> dict[str, tuple[float, float]]:
    context = Context(index, threading.Event())
    view = view_of(context)
    functions = set(view.symbol_table.keys[source_functions(view)].tolist())
    edits = [
        Case(each.subject, functions.intersection(each.symbols))
        for each in later_commits(index, head)
        if not each.discounted
    ]
    cases = [case for case in edits if 0 < len(case.answers) <= MOST_FUNCTIONS_EDITED][:MOST_QUERIES]
    if not cases:
        raise SystemExit(f"No later commit in {index.root} edits a few functions. Try more --commits.")
    figures = {
        "bugHunt, functions only": grade(context, cases, **NARROWED),
        "relevance, functions only": grade(context, cases, **NARROWED | {"preset": "relevance"}),
        "no preset or filter": grade(context, cases),
        "mode keyword": grade(context, cases, **NARROWED, mode="keyword"),
        "mode semantic": grade(context, cases, **NARROWED, mode="semantic"),
    }
    for ingredient in (*relevance.WEIGHTS, "size"):
        with without(ingredient):
            figures[f"without {ingredient}"] = grade(context, cases, **NARROWED)
    sample = symbols_by_key(index.db, random.Random(0).sample(sorted(functions), min(NAMES_TRIED, len(functions))))
    firsts = [[hit.name for hit in hits(context, each.name, limit=1)] == [each.name] for each in sample.values()]
    print(f"{index.root.name}: {len(cases)} queries; an exact name is first {sum(firsts)} times in {len(firsts)}")
    return figures


@contextmanager
def past_index(root: Path, sha: str) -> Iterator[IndexSnapshot]:
    """With vectors, which are kept in a folder of their own and borrowed from no other index."""
    with TemporaryDirectory() as home:
        (folder := Path(home, "index")).mkdir()
        embeddings = Embeddings(folder)
        try:
            if not embeddings.chosen:
                raise SystemExit("The ranking needs vectors, and the embedding provider is set to none.")
            with (
                past_build(root, sha, embeddings=embeddings) as build,
                take_snapshot(build, embeddings.answering) as index,
            ):
                yield index
        finally:
            embeddings.stop()
            embeddings.database.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=400, help="how far back to index, along first parents")
    options = parser.parse_args()
    results = []
    for root in map(Path.resolve, options.repositories):
        past, head = open_git(root).rev_parse(f"HEAD~{options.commits}", "HEAD").split()
        with past_index(root, past) as index:
            results.append(measure(index, head))
    print("\n| | hit5 | mrr10 |\n|---|---|---|")
    for row in results[0]:
        hit5, mrr10 = (statistics.mean(figures[row][column] for figures in results) for column in (0, 1))
        print(f"| {row} | {hit5:.3f} | {mrr10:.3f} |")


if __name__ == "__main__":
    main()
