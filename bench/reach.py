"""Measures the ranking of tests against traces of real suites, and fits its weights.

    .venv/bin/python bench/reach.py ~/src/healthchecks=healthchecks.json ~/src/werkzeug=werkzeug.json --fit

A trace is `{"cases": [{"path", "line", "tests"}]}`: functions of the repository's HEAD, each with the test files that
ran it. The weights that `--fit` prints are the mean of each repository's own, so that no one of them sets them.
"""

import argparse
import json
import statistics
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from codedossier.git.objects import Objects
from codedossier.indexing.past import past_build
from codedossier.indexing.snapshot import take_snapshot
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.likely_tests import subject_of, suite_of
from codedossier.operations.answers.lookup import find_symbol
from codedossier.ranking.testing.likelihood import WEIGHTS, gather_evidence
from codedossier.ranking.testing.selection import DEFAULT_DEPTH, select_tests
from codedossier.ranking.testing.ways import Surroundings

PENALTY = 0.3


class Case(NamedTuple):
    truth: set[str]
    listed: list[str]
    # A row for each test file: its clues and then 1, and whether it ran the function.
    clues: np.ndarray
    ran: np.ndarray


def cases_of(clone: Path, trace: Path) -> Iterator[Case]:
    head = Objects(clone).output("rev_parse", "HEAD")[0].decode().strip()
    with past_build(clone, head) as build, take_snapshot(build) as index:
        context = Context(index, threading.Event())
        suite, stop = suite_of(context), context.stop_if_cancelled
        for case in json.loads(trace.read_text())["cases"]:
            subject = subject_of(context, find_symbol(context, f"{case['path']}:{case['line']}"))
            (evidence,) = gather_evidence(suite, Surroundings(suite, subject.keys, DEFAULT_DEPTH, stop), [subject])
            clues = [[*(evidence.clues[name].get(file, 0) for name in WEIGHTS), 1] for file in suite.paths]
            listed = [file.path for file in select_tests(suite, [subject], stop).files]
            ran = [path in case["tests"] for path in suite.paths.values()]
            yield Case(set(case["tests"]), listed, np.array(clues, float), np.array(ran, float))


def fit(cases: list[Case]) -> np.ndarray:
    """Logistic regression with no negative weight. A function that many files run counts for less with each."""
    clues, ran = np.vstack([case.clues for case in cases]), np.concatenate([case.ran for case in cases])
    counts = np.concatenate(
        [np.full(len(case.ran), 100 / len(cases) / max(case.ran.sum(), 1) ** 0.5) for case in cases]
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, penalised = clues @ weights, np.append(weights[:-1], 0)
        value = counts @ (np.logaddexp(0, odds) - ran * odds) + PENALTY * penalised @ penalised
        return value, clues.T @ (counts * (expit(odds) - ran)) + 2 * PENALTY * penalised

    bounds = [(0, None)] * len(WEIGHTS) + [(None, None)]
    return minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("traces", nargs="+", metavar="CLONE=TRACE")
    parser.add_argument("--fit", action="store_true")
    options, fits = parser.parse_args(), []
    for clone, _, trace in (each.partition("=") for each in options.traces):
        cases = list(cases_of(Path(clone).expanduser().resolve(), Path(trace)))
        hit3 = statistics.mean(not case.truth.isdisjoint(case.listed[:3]) for case in cases)
        recall = statistics.mean(len(case.truth.intersection(case.listed)) / len(case.truth) for case in cases)
        listed = statistics.mean(len(case.listed) for case in cases)
        print(f"{clone}: hit3 {hit3:.2f}, recall {recall:.2f}, listed {listed:.1f} of {len(cases[0].ran)}")
        fits += [fit(cases)] if options.fit else []
    if fits:
        print(dict(zip([*WEIGHTS, "bias"], np.mean(fits, axis=0).round(1).tolist(), strict=True)))


if __name__ == "__main__":
    main()
