"""Measures `architecture` on clones, which are only read.

`layers` takes a project's own import-linter contracts as the answer, and counts the pairs of modules that are put in
their order. Two in one layer count as wrong.

`coupling` finds silent pairs halfway through a history, and counts in git's own log how often they change together
afterwards, against untied pairs of files that were as busy.
"""

import argparse
import configparser
import posixpath
import random
import threading
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from pathlib import Path
from statistics import mean
from typing import Any

import networkx

from clients import git
from codedossier.host.workspace import Workspace
from codedossier.indexing.past import past_build
from codedossier.indexing.snapshot import take_snapshot
from codedossier.operations.answers.declaration import Context
from codedossier.operations.architecture.operation import architecture
from codedossier.operations.architecture.report import Architecture, Module
from codedossier.store.arrays import as_keys
from codedossier.store.file_ties import read_ties

Pair = tuple[str, str]

SILENT_PAIRS = 30
CONTROLS_PER_PAIR = 50
# A control's file is drawn from this many whose number of commits is nearest.
AS_BUSY = 20
# Any two files change together in a sweep.
MAX_FILES_IN_COMMIT = 30


def contracts(clone: Path) -> Iterator[dict[str, Any]]:
    if (clone / ".importlinter").exists():
        (parser := configparser.ConfigParser()).read(clone / ".importlinter")
        yield from ({key: value.strip().splitlines() for key, value in each.items()} for each in parser.values())
    else:
        for each in tomllib.loads((clone / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]:
            yield {key: [value] if isinstance(value, str) else value for key, value in each.items()}


def stated_pairs(clone: Path, paths: list[str]) -> Iterator[Pair]:
    """The upper and the lower module of each, as paths."""

    def path_of(name: str) -> str:
        stem = "/" + name.replace(".", "/")
        files = (path for path in paths if f"{stem}/" in f"/{path}" or f"/{path}".endswith(f"{stem}.py"))
        path = min(files, key=lambda path: f"/{path}".index(stem))
        return path[: f"/{path}/".index("/", f"/{path}".index(stem) + len(stem)) - 1]

    for contract in (each for each in contracts(clone) if each.get("type") == ["layers"]):
        for container in [f"{each}." for each in contract.get("containers", [])] or [""]:
            layers = [[path_of(container + name.strip()) for name in line.split("|")] for line in contract["layers"]]
            for upper, lower in combinations(layers, 2):
                yield from product(upper, lower)


def modules_of(path: str, answer: Architecture) -> list[Module]:
    """Those that it was divided into, or the one that holds it."""
    inside = [each for each in answer.modules if f"{each.path}/".startswith(f"{path}/")]
    around = [each for each in answer.modules if path.startswith(f"{each.path}/")]
    return inside or [max(around, key=lambda each: len(each.path))]


def are_joined(some: list[Module], others: list[Module], answer: Architecture) -> bool:
    graph = networkx.DiGraph((each.source, each.target) for each in answer.dependencies)
    pairs = [(a.path, b.path) for a, b in product(some, others) if a.path in graph and b.path in graph]
    return any(networkx.has_path(graph, a, b) or networkx.has_path(graph, b, a) for a, b in pairs)


def measure_layers(clone: Path, is_verbose: bool) -> None:
    with Workspace(clone, lambda event: None, is_server=False) as workspace:
        answer_for = cache(lambda scope: Architecture(**workspace.ask("architecture", {"scope": scope})))

        counts, paths = Counter[str](), git(clone, "ls-files", "*.py").splitlines()
        for upper, lower in stated_pairs(clone, paths):
            answer = answer_for(posixpath.commonpath([upper, lower]))
            uppers, lowers = modules_of(upper, answer), modules_of(lower, answer)
            gap = mean(each.layer for each in uppers) - mean(each.layer for each in lowers)
            verdict = "right" if gap > 0 else "reversed" if gap else "level"
            if gap <= 0 and are_joined(uppers, lowers, answer):
                verdict += ", though a chain joins them"
            counts[verdict] += 1
            if is_verbose and gap <= 0:
                print(f"  {verdict}: {upper} over {lower}")
    print(f"{clone.name}: {counts['right'] / counts.total():.2f} of {counts.total()} pairs; {dict(counts)}")


def commits_by_file(clone: Path, middle: str, is_later: bool) -> dict[str, set[str]]:
    """Those before or after the middle, by the path that each file had there."""
    span = ["--reverse", f"{middle}..HEAD"] if is_later else [middle]
    log = git(
        clone, "-c", "core.quotePath=false", "log", "--no-merges", "-M", "--name-status", "--format=%x00%H", *span
    )
    commits, at_middle = defaultdict[str, set[str]](set), dict[str, str]()
    for sha, *rows in (entry.split("\n") for entry in log.split("\0")[1:]):
        changes = [row.split("\t") for row in rows if row]
        for status, *paths in changes:
            near, far = (paths[0], paths[-1]) if is_later else (paths[-1], paths[0])
            at_middle[far] = at_middle.get(near, near)
            if status not in ("D", "R100") and len(changes) <= MAX_FILES_IN_COMMIT:
                commits[at_middle[far]].add(sha)
    return commits


def controls(pairs: list[Pair], busy: dict[str, int], tied: set[frozenset[str]], is_near: bool) -> Iterator[list[Pair]]:
    """For each pair, untied ones whose files are as busy. With `is_near`, from the same two folders."""
    chance = random.Random(0)
    shuffled = chance.sample(sorted(busy), len(busy))
    for pair in pairs:
        peers = []
        for file in pair:
            among = (path for path in shuffled if not is_near or posixpath.dirname(path) == posixpath.dirname(file))
            peers.append(sorted(among, key=lambda path: abs(busy[path] - busy[file]))[: 5 if is_near else AS_BUSY])
        free = [(a, b) for a, b in product(*peers) if a != b and frozenset((a, b)) not in tied]
        yield chance.sample(free, min(len(free), CONTROLS_PER_PAIR))


def measure_coupling(clone: Path, is_verbose: bool) -> None:
    line = git(clone, "rev-list", "--first-parent", "HEAD").split()
    with past_build(clone, middle := line[len(line) // 2]) as build, take_snapshot(build) as index:
        context, table = Context(index, threading.Event()), index.symbol_table
        files = {file.id: file.path for file in table.files.values() if file.role in ("source", "configuration")}
        ties = read_ties(context.db, table, list(files), as_keys(()))
        answer = architecture.run(context, architecture.parse({"limit": SILENT_PAIRS}))
    pairs = [(each["paths"][0], each["paths"][1]) for each in answer.model_dump()["silent_coupling"]]
    tied = {frozenset((files[a], files[b])) for a, b in zip(ties.sources, ties.targets, strict=True) if b in files}
    tied.update(map(frozenset, pairs))
    earlier, later = (commits_by_file(clone, middle, is_later) for is_later in (False, True))

    def together(pair: Pair) -> int:
        return len(later[pair[0]] & later[pair[1]])

    print(f"{clone.name}: {len(pairs)} pairs, of which {sum(together(pair) > 0 for pair in pairs)} met again")
    for pair in pairs if is_verbose else ():
        print(f"  {together(pair):>3}  {pair[0]}  {pair[1]}")
    kinds = {"before": (earlier, False), "afterwards": (later, False), "afterwards, same folders": (later, True)}
    for kind, (commits, is_near) in kinds.items():
        drawn = controls(pairs, {path: len(commits[path]) for path in files.values()}, tied, is_near)
        matched = [(together(pair), mean(map(together, each))) for pair, each in zip(pairs, drawn, strict=True) if each]
        if matched:
            ours, theirs = map(mean, zip(*matched, strict=True))
            print(f"  {ours:.2f} commits against {theirs:.2f} for those as busy {kind}: {ours / (theirs or 1e-9):.1f}x")


def main() -> None:
    measures = {"layers": measure_layers, "coupling": measure_coupling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the pairs")
    options = parser.parse_args()
    for clone in options.clones:
        measures[options.measure](clone.resolve(), options.verbose)


if __name__ == "__main__":
    main()
