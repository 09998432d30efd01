"""Measures `context` beside `search`, on the case files of `fit_search.py`.

    .venv/bin/python bench/task_context.py --clones ~/src --work ~/fit cases/*.issues.json cases/*.tickets.json

Code: the share of cases for which the answer shows code of every edited function, and for which search has all in its
first ten. Tests: of the commits that edited a test file which existed, the share for which the answer names one.
"""

import argparse
import statistics
import threading
import time
from pathlib import Path

import numpy as np

from codedossier.git.commands import open_git
from codedossier.model import text_key
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.likely_tests import suite_of
from codedossier.operations.answers.text import DEFAULT_TOKEN_BUDGET, tokens_in
from codedossier.operations.context.operation import context
from codedossier.operations.find.search import search
from relevance import Case, Suite, open_suite

AS_GRADED = {"preset": "bugHunt", "kinds": ["function", "method"], "tests": "exclude", "detail": "locations"}


def has_all(suite: Suite, case: Case, ids: list[str]) -> bool:
    rows = suite.index.symbol_table.find(map(text_key, ids))
    return all(np.isin(rows, answer).any() for answer in case.answers)


def measure(suite: Suite, clone: Path, refine: bool) -> str:
    test_paths = set(suite_of(Context(suite.index, threading.Event())).paths.values())
    shown, found, named, seconds = [], [], [], []
    for case in suite.cases:
        asked, reading = {"query": case.query, "refine": refine}, Context(suite.index, threading.Event())
        hits = search.run(reading, search.parse(asked | AS_GRADED)).results
        started = time.process_time()
        brief = context.run(Context(suite.index, threading.Event()), context.parse(asked))
        seconds.append(time.process_time() - started)
        assert tokens_in(context.text(brief.model_dump())) <= DEFAULT_TOKEN_BUDGET
        found.append(has_all(suite, case, [each.id for each in hits]))
        shown.append(has_all(suite, case, [each.id for each in brief.code]))
        if suite.kind != "issues":
            edited = open_git(clone).diff_tree("-r", "--name-only", "--no-commit-id", case.name).split("\n")
            if edited_tests := test_paths.intersection(edited):
                named.append(any(each.path in edited_tests for each in brief.tests))
    tests = f"{statistics.mean(named):.2f} of {len(named)}" if named else ""
    times = ", ".join(f"{1000 * each:.0f}" for each in np.quantile(seconds, [0.5, 0.95]))
    return f"| {suite.name} | {statistics.mean(shown):.2f} | {statistics.mean(found):.2f} | {tests} | {times} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="case files")
    parser.add_argument("--clones", type=Path, required=True, help="a folder with each repository, by its name")
    parser.add_argument("--work", type=Path, required=True, help="where checkouts are kept")
    parser.add_argument("--no-refine", action="store_true", help="do without the second look")
    options = parser.parse_args()
    print("| Cases | Code, context | Code, search | Tests | CPU ms: median, p95 |")
    for file in options.files:
        with open_suite(file, options.clones.resolve(), options.work.resolve()) as suite:
            print(measure(suite, options.clones / suite.repository, not options.no_refine), flush=True)


if __name__ == "__main__":
    main()
