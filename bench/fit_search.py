"""Fits the weights of search, and measures them with each repository left out of the fit in turn.

    .venv/bin/python bench/fit_search.py --clones ~/src --work ~/fit cases/*.json --history httpx:400 --write

`relevance.py` says what a case file holds. `--history` makes one from the last commits of a clone. Indexes, findings
and the second model's vectors are kept, so a second run takes seconds. `--write` saves the weights, and in
`search_hits.tsv` the first hits for each case that is a commit, so that a change to the ranking shows as a diff.
"""

import argparse
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np
import tomlkit
from msgspec import structs, to_builtins

from codedossier.ranking.confidence import measure_lead
from codedossier.ranking.evidence import Mode
from codedossier.ranking.findings import Findings
from codedossier.ranking.order import best_first
from codedossier.ranking.relevance import STAND_INS, Scored, length_shares
from codedossier.ranking.rerank import second_look
from codedossier.ranking.search import first_scores, rank_findings
from codedossier.ranking.view import Rows
from codedossier.ranking.weights import SCORE_UNIT, WEIGHTS_FILE, ByLength, Weights, fitted_weights
from codedossier.store.symbols import symbols_by_key
from relevance import Case, Figures, Suite, cases_from_history, grade, mean, open_suite
from search_models import Array, Example, Judged, calibrate, fit_softmax

HITS_FILE = Path(__file__).with_name("search_hits.tsv")
HITS_PINNED = 3
FOREIGN_QUERIES = 24
# Few cases quote a message that their own repository writes. A word itself is to count no less than a synonym.
LEAST_WEIGHTS = {"quote": 1.5, "words.all": 0.7}
BY_WORDS = ["knownInTitle", "knownInCode", "coverage", "phrases", "named", "size"]
ALWAYS = ["isSentence", "isReport", "words", "lead"]
MEASURES = {
    "hybrid": [*ALWAYS, *BY_WORDS, "cosine", "best"],
    "keyword": [*ALWAYS, *BY_WORDS],
    "semantic": [*ALWAYS, "cosine"],
}


class Bench:
    def __init__(self, suites: list[Suite], mode: Mode, left_out: Sequence[str]) -> None:
        self.suites, self.mode = suites, mode
        self._own = {suite.name: suite.findings([case.query for case in suite.cases], mode) for suite in suites}
        self._foreign = cache(self._find_foreign)
        names = {name for found in self._own.values() for each in found for name in each.features}
        names = {each for name in names for each in STAND_INS.get(name, [name])}
        self.features = sorted(names)
        self._left_out = tuple(left_out)
        self._start: Array | None = None

    def own(self, suite: Suite) -> Iterator[tuple[Case, Findings]]:
        return zip(suite.cases, self._own[suite.name], strict=True)

    def foreign(self, suite: Suite) -> list[Findings]:
        return self._foreign(self.suites.index(suite))

    def _find_foreign(self, position: int) -> list[Findings]:
        """As many of each kind."""
        suite, queries = self.suites[position], defaultdict(list)
        for other in self.suites:
            if other.repository != suite.repository:
                queries[other.kind] += (case.query for case in other.cases)
        chance, count = random.Random(suite.name), FOREIGN_QUERIES // max(len(queries), 1)
        return suite.findings(
            [query for kind in sorted(queries) for query in chance.choices(queries[kind], k=count)], self.mode
        )

    def _example(self, suite: Suite, case: Case, found: Findings, rows: Rows, features: Array) -> Example:
        # A large suite counts for more, but not in proportion. Issues are the hardest to come by.
        weight = (2 if suite.kind == "issues" else 1) / len(suite.cases) ** 0.5
        return Example(features, np.isin(rows, np.concatenate(case.answers)), length_shares(found.report), weight)

    def _matrix(self, found: Findings) -> Array:
        matrix = np.zeros((len(found.rows), len(self.features)), np.float32)
        for name, values in found.features.items():
            for each in () if name.startswith(self._left_out) else STAND_INS.get(name, [name]):
                matrix[:, self.features.index(each)] += values
        return matrix

    def _fit_features(self, suites: list[Suite]) -> dict[str, ByLength]:
        examples = [
            self._example(suite, case, found, found.rows, self._matrix(found))
            for suite in suites
            for case, found in self.own(suite)
        ]
        least = [0 if name.startswith(self._left_out) else LEAST_WEIGHTS.get(name, 0) for name in self.features]
        self._start = fit_softmax(examples, least, self._start)
        return dict(zip(self.features, map(tuple, self._start.T.round(2).tolist()), strict=True))

    def fit_rerank(self, suites: list[Suite], weights: Weights) -> Callable[[list[Suite]], ByLength]:
        """Reads the leading hits once, and returns what fits the second look's weight on some of the suites."""
        examples = defaultdict(list)
        for suite in suites:
            for case, found in self.own(suite) if (reranking := suite.reranking()) else ():
                if len((scored := first_scores(suite.view, found, weights)).rows):
                    at, nearness = second_look(suite.view, scored, found.report, reranking)
                    features = np.column_stack([scored.total[at] / SCORE_UNIT / 3, nearness])
                    examples[suite.name].append(self._example(suite, case, found, scored.rows[at], features))

        def fit(chosen: list[Suite]) -> ByLength:
            if not (read := [example for suite in chosen for example in examples[suite.name]]):
                return weights.rerank
            first, second = fit_softmax(read, [0.1, 0]).T
            return tuple((3 * second / first).round(2).tolist())

        return fit

    def _judged(self, suite: Suite, weights: Weights) -> Iterator[Judged]:
        for case, found in [*self.own(suite), *((None, found) for found in self.foreign(suite))]:
            if len((scored := first_scores(suite.view, found, weights)).rows):
                is_right = case and bool(grade(case, suite.first_ten(scored)).hit5)
                yield Judged(found.measures | measure_lead(scored.total), is_right)

    def fit_all(self, fitted_on: list[Suite]) -> dict[str | None, Weights]:
        """By the repository that is left out, and under None the weights from all."""
        weights = structs.replace(fitted_weights(), features=self._fit_features(fitted_on))
        repositories = sorted({suite.repository for suite in fitted_on})
        folds = {
            left_out: rest
            for left_out in [None, *repositories]
            if (rest := [suite for suite in fitted_on if suite.repository != left_out])
        }
        features = {name: self._fit_features(rest) if name else weights.features for name, rest in folds.items()}
        fit_rerank = self.fit_rerank(fitted_on, weights)
        judged = {suite.name: list(self._judged(suite, weights)) for suite in fitted_on}

        def fit_confidence(suites: list[Suite], modes: Sequence[str]) -> dict:
            rows = [each for suite in suites for each in judged[suite.name]]
            usable = {mode: [row for row in rows if row.measures.keys() >= {*MEASURES[mode]}] for mode in modes}
            return weights.confidence | {
                mode: calibrate(rows, MEASURES[mode])
                for mode, rows in usable.items()
                if len({row.is_right is None for row in rows}) == 2
            }

        return {
            name: Weights(features[name], fit_rerank(rest), fit_confidence(rest, [self.mode] if name else [*MEASURES]))
            for name, rest in folds.items()
        }


def rank(suite: Suite, found: Findings, weights: Weights, refine: bool, is_plain: bool = False) -> Scored:
    return rank_findings(suite.view, found, weights, suite.preset(is_plain), suite.reranking() if refine else None)


def shown(figures: Sequence[Figures]) -> str:
    return " | ".join(", ".join(f"{value:.3f}" for value in each) for each in figures)


def report(bench: Bench, weights: dict[str | None, Weights], held_out: Sequence[str], with_plain: bool) -> None:
    print(f"| Cases (hit5, all10, mrr10) | First list | Refined |{' No preset or filter |' * with_plain}")
    groups, verdicts, foreign = defaultdict(list), defaultdict(list), []
    for suite in bench.suites:
        own = weights.get(suite.repository, weights[None])
        ways = [[rank(suite, found, own, refine) for _, found in bench.own(suite)] for refine in (False, True)]
        if with_plain:
            plain = suite.findings([case.query for case in suite.cases], bench.mode, is_plain=True)
            ways.append([rank(suite, found, own, refine=True, is_plain=True) for found in plain])
        graded = [list(map(grade, suite.cases, map(suite.first_ten, way))) for way in ways]
        for scored, figures in zip(ways[1], graded[1], strict=True):
            verdicts[scored.confidence].append(figures.hit5)
        foreign += (rank(suite, found, own, refine=False).confidence for found in bench.foreign(suite))
        groups[suite.kind + ", held out" * (suite.repository in held_out)].append(row := list(map(mean, graded)))
        print(f"| {suite.name}, {len(suite.cases)} | {shown(row)} |", flush=True)
    for kind, rows in groups.items():
        print(f"| Mean of {kind} | {shown(list(map(mean, zip(*rows, strict=True))))} |")
    for confidence in ("strong", "weak", "none"):
        hits = verdicts[confidence]
        print(
            f"{confidence}: {len(hits)} own queries, with hit5 {statistics.mean(hits or [0]):.3f};"
            f" {foreign.count(confidence)} of {len(foreign)} foreign ones"
        )


def write(bench: Bench, weights: Weights) -> None:
    header = "# Written by bench/fit_search.py. Three weights are for a few words, for a sentence and for a report.\n"
    WEIGHTS_FILE.write_text(header + tomlkit.dumps(to_builtins(weights)), "utf-8")
    lines = []
    for suite in bench.suites:
        for case, found in bench.own(suite) if suite.kind in ("tickets", "commits") else ():
            scored = rank(suite, found, weights, refine=False)
            keys = suite.view.symbol_table.keys[scored.rows[best_first(suite.view, scored, HITS_PINNED)]].tolist()
            symbols = symbols_by_key(suite.view.db, keys)
            lines.append("\t".join([suite.repository, case.name[:12], *(symbols[key].qualified_name for key in keys)]))
    HITS_FILE.write_text("\n".join(lines) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="case files")
    parser.add_argument("--clones", type=Path, required=True, help="a folder with each repository, by its name")
    parser.add_argument("--work", type=Path, required=True, help="where checkouts and findings are kept")
    parser.add_argument("--history", action="append", default=[], metavar="NAME:COMMITS")
    parser.add_argument(
        "--hold-out", action="append", default=[], metavar="NAME", help="measure it, and fit nothing on it"
    )
    parser.add_argument("--without", action="append", default=[], metavar="PART", help="leave a part of the score out")
    parser.add_argument("--no-vectors", action="store_true", help="find the first list without any embedding")
    parser.add_argument("--plain", action="store_true", help="measure with no preset or filter too")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    clones, work = options.clones.resolve(), options.work.resolve()
    histories = (each.rpartition(":") for each in options.history)
    files = [*options.files, *(cases_from_history(clones / name, int(count), work) for name, _, count in histories)]
    with ExitStack() as stack:
        suites = [stack.enter_context(open_suite(file, clones, work)) for file in files]
        bench = Bench(suites, "keyword" if options.no_vectors else "hybrid", options.without)
        fitted_on = [suite for suite in suites if suite.repository not in options.hold_out]
        weights = bench.fit_all(fitted_on) if fitted_on else {None: fitted_weights()}
        report(bench, weights, options.hold_out, options.plain)
        if options.write:
            write(bench, weights[None])


if __name__ == "__main__":
    main()
