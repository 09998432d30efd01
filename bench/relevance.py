"""Cases for search, the indexes that they are asked of, and the figures. `fit_search.py` is the command.

A case file is named `REPOSITORY.KIND.json`. It has `repo`, the `commit` to index, and `cases`. Each case has `answers`,
as `[path, first line, last line]`, and one of: a `query`; a `commit`, whose subject is the query; or an `issue` and the
`blob` that holds its text, in the repository that the file names as `texts`.
"""

import json
import pickle
import statistics
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from codedossier import ranking
from codedossier.git.commands import open_git
from codedossier.host.location import index_folder
from codedossier.indexing.builds import Builds
from codedossier.indexing.fingerprint import essence, fingerprint_of_all
from codedossier.indexing.snapshot import IndexSnapshot, take_snapshot
from codedossier.operations.risk.backtest import later_commits
from codedossier.ranking.evidence import Mode, Sources
from codedossier.ranking.filters import select, with_defaults
from codedossier.ranking.findings import Findings, find
from codedossier.ranking.order import best_first
from codedossier.ranking.presets import check_names, find_preset
from codedossier.ranking.relevance import Scored
from codedossier.ranking.rerank import Reranking
from codedossier.ranking.risk import source_functions
from codedossier.ranking.view import Rows, View
from codedossier.settings import Filter, Preset
from codedossier.store.arrays import Mask
from codedossier.store.symbols import symbols_by_key

MOST_FUNCTIONS_EDITED = 3
MOST_CASES = 100
FUNCTIONS = Filter(kinds=("function", "method"), tests="exclude")
# Their modules come after the findings, which are kept until any other changes.
AFTER_FINDINGS = {"order", "rerank", "search", "weights"}


class Case(NamedTuple):
    # A commit's id or an issue's, or else the query.
    name: str
    query: str
    # For each function that is an answer, the rows that lie in it.
    answers: list[Rows]


class Figures(NamedTuple):
    # A right function is in the first five; all are in the first ten; one over the rank of the first.
    hit5: float
    all10: float
    mrr10: float


@dataclass(frozen=True)
class Suite:
    """A case file, with its index open."""

    repository: str
    kind: str
    cases: list[Case]
    index: IndexSnapshot
    view: View
    cache_folder: Path

    @property
    def name(self) -> str:
        return f"{self.repository}.{self.kind}"

    def preset(self, is_plain: bool = False) -> Preset:
        return find_preset(self.index.settings, "relevance" if is_plain or self.kind == "questions" else "bugHunt")

    def reranking(self) -> Reranking | None:
        vectors = self.index.vectors
        return Reranking(vectors.reranker) if vectors and vectors.reranker else None

    def findings(self, queries: list[str], mode: Mode = "hybrid", is_plain: bool = False) -> list[Findings]:
        model = self.index.vectors and self.index.vectors.store.model
        key = blake2b(repr((_rules(), model, queries, mode, is_plain)).encode(), digest_size=8).hexdigest()
        if not (file := self.cache_folder / f"{self.name}.{key}.pickle").exists():
            sources, allowed = (
                Sources(self.index.keywords, self.index.messages, self.index.vectors),
                self._allowed(is_plain),
            )
            file.write_bytes(pickle.dumps([find(self.view, sources, query, allowed, mode) for query in queries]))
        return pickle.loads(file.read_bytes())

    def _allowed(self, is_plain: bool) -> Mask:
        filters = [] if is_plain else with_defaults(self.index.settings, FUNCTIONS, self.preset().filter)
        return select(self.view, filters, int)

    def first_ten(self, scored: Scored) -> Rows:
        return scored.rows[best_first(self.view, scored, 10)]


@cache
def _rules() -> list[str]:
    modules = sorted(Path(ranking.__file__).parent.glob("*.py"))
    return [fingerprint_of_all(), *(essence(file) for file in modules if file.stem not in AFTER_FINDINGS)]


def grade(case: Case, hits: Rows) -> Figures:
    is_right = np.array([np.isin(hits, answer) for answer in case.answers])
    rank = min(np.flatnonzero(is_right.any(axis=0)) + 1, default=np.inf)
    return Figures(float(rank <= 5), float(is_right.any(axis=1).all()), float(1 / rank))


def mean(figures: Iterable[Figures]) -> Figures:
    return Figures(*map(statistics.mean, zip(*figures, strict=True)))


@contextmanager
def open_index(clone: Path, commit: str, work: Path) -> Iterator[IndexSnapshot]:
    """The checkout borrows the clone's objects but none of its refs, so that later commits stay out of sight."""
    if not (root := work / f"{clone.name}-{commit[:10]}").exists():
        root.mkdir(parents=True)
        open_git(root).init()
        objects = open_git(clone).rev_parse("--path-format=absolute", "--git-path", "objects")
        (root / ".git/objects/info/alternates").write_text(f"{objects}\n")
        open_git(root).checkout("--detach", commit)
    (folder := index_folder(root)).mkdir(parents=True, exist_ok=True)
    with closing(Builds(root, folder, check_names, lambda *_: None, lambda: True, lambda _: None)) as builds:
        build, _ = builds.finish(threading.Event())
        with take_snapshot(build, builds.embeddings.answering) as index:
            yield index


def view_of(index: IndexSnapshot) -> View:
    return View(index.db, index.symbol_table, index.signal_table)


def cases_from_history(clone: Path, commits_back: int, work: Path) -> Path:
    """Writes a case file: each later commit that edited a few source functions of an earlier one is a case."""
    past, head = open_git(clone).rev_parse(f"HEAD~{commits_back}", "HEAD").split()
    with open_index(clone, past, work) as index:
        keys = index.symbol_table.keys[source_functions(view_of(index))].tolist()
        functions, cases = symbols_by_key(index.db, keys), []
        for commit in later_commits(index, head):
            edited = [functions[key] for key in commit.symbols if key in functions]
            if not commit.discounted and 0 < len(edited) <= MOST_FUNCTIONS_EDITED:
                cases.append(
                    {"commit": commit.sha, "answers": [[each.path, each.line, each.end_line] for each in edited]}
                )
    if not cases:
        raise SystemExit(f"No later commit in {clone} edits a few functions. Go further back.")
    file = work / f"{clone.name}.commits.json"
    file.write_text(json.dumps({"repo": clone.name, "commit": past, "cases": cases[:MOST_CASES]}))
    return file


@cache
def _issue_texts(source: Path, blob: str) -> str | dict[str, str]:
    """A blob is the text itself, or one or more tasks in SWE-bench's form."""
    if '"problem_statement"' not in (text := open_git(source).cat_file("blob", blob)):
        return text
    tasks = content if isinstance(content := json.loads(text), list) else [content]
    return {task["instance_id"]: task["problem_statement"] for task in tasks}


def _query(case: dict[str, Any], clone: Path, texts: Path) -> str:
    if "issue" in case:
        found = _issue_texts(texts, case["blob"])
        return found if isinstance(found, str) else found[case["issue"]]
    return case.get("query") or open_git(clone).log("-1", "--format=%s", case["commit"])


@contextmanager
def open_suite(file: Path, clones: Path, work: Path) -> Iterator[Suite]:
    content = json.loads(file.read_text("utf-8"))
    clone, texts = (clones / content.get(key, "").rpartition("/")[2] for key in ("repo", "texts"))
    with open_index(clone, content["commit"], work) as index:
        table = index.symbol_table
        file_ids = {each.path: each.id for each in table.files.values()}

        def rows_in(path: str, first: int, last: int) -> Rows:
            lines = table.rows["line"]
            return np.flatnonzero((table.file_ids == file_ids.get(path)) & (first <= lines) & (lines <= last))

        cases = [
            Case(
                case.get("issue") or case.get("commit") or case["query"],
                _query(case, clone, texts).strip(),
                [rows_in(*answer) for answer in case["answers"]],
            )
            for case in content["cases"]
        ]
        (cache_folder := work / "findings").mkdir(exist_ok=True)
        yield Suite(clone.name, file.name.split(".")[-2], cases, index, view_of(index), cache_folder)
