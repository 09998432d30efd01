"""Which test files to run for some code, the likeliest first, each with its reasons."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from codedossier.ranking.testing.clues import sharing_words
from codedossier.ranking.testing.likelihood import Evidence, Subject, gather_evidence
from codedossier.ranking.testing.steps import How
from codedossier.ranking.testing.suite import Suite
from codedossier.ranking.testing.ways import Surroundings
from codedossier.store.symbols import names_by_key
from codedossier.wording import counted

DEFAULT_DEPTH = 20
# A task's tests are near its code, have its words, or are named after its file.
_DEPTH_FOR_TASK, _FOR_WORDS, _FOR_PAIRED = 2, 0.3, 0.3
# A file is chosen if it is likely, or else is possible and among a subject's first: a fifth of all, or five.
_LIKELY, _POSSIBLE = 0.5, 0.005
# Where some file has a credible way, one with no way at all needs this much, or to be named after the subject's file.
_GOOD_GUESS = 0.05
_SHARE_OF_SUITE, _LEAST_ROOM = 0.2, 5
# A way that is less likely than this is no reason, and does not make its symbol a tested one.
_CREDIBLE_WAY = 0.02
_LEAST_TOGETHER = 2
# In the order in which they say most about a way.
_DOUBTS: dict[How, str] = {
    "possible": "a call that may mean it",
    "string": "a name in a string",
    "holder": "the code around it",
    "override": "an override",
    "event": "an event",
    "hook": "a hook",
    "template": "a template",
    "request": "a request",
}


class ChosenFile(NamedTuple):
    id: int
    path: str
    likelihood: float
    reasons: list[str]
    # By key, its tests that have a way of their own, and not just their set-up, with the number of steps in it.
    tests: dict[int, int]
    # The fewest steps. None where no way is known.
    distance: int | None


class Selection(NamedTuple):
    files: list[ChosenFile]
    # The subjects to which no way from a test is known.
    unreached: list[Subject]
    # How many more test files have a way, and were not chosen.
    left_out: int
    # Whether every way was followed to its end.
    is_whole: bool


def _is_reached(evidence: Evidence) -> bool:
    return max(evidence.clues["way"].values(), default=0) >= _CREDIBLE_WAY


def _chosen(suite: Suite, evidence: Evidence, is_thorough: bool) -> dict[int, float]:
    likelihoods = evidence.likelihoods()
    # Names and history say nothing of what else a test, or a helper of tests, bears on.
    if evidence.subject.symbol.is_test:
        likelihoods = {file: likelihoods[file] for file in evidence.reaching}
    elif _is_reached(evidence):
        known = evidence.reaching.keys() | evidence.clues["paired"]
        likelihoods = {file: each for file, each in likelihoods.items() if file in known or each >= _GOOD_GUESS}
    room = max(int(_SHARE_OF_SUITE * len(suite.paths)), _LEAST_ROOM)
    ranked = sorted(likelihoods.items(), key=lambda item: (-item[1], suite.paths[item[0]]))
    return {
        file: likelihood
        for place, (file, likelihood) in enumerate(ranked)
        if likelihood >= (_POSSIBLE if place < room else _LIKELY) or (is_thorough and file in evidence.reaching)
    }


def _credible(evidence: Evidence, file: int) -> list[int]:
    return [row for row in evidence.reaching.get(file, ()) if evidence.ways.chances[row] >= _CREDIBLE_WAY]


def _own_tests(suite: Suite, evidence: Evidence, file: int) -> dict[int, int]:
    rows = (row for row in _credible(evidence, file) if suite.is_case[row])
    ways = {int(suite.symbol_table.keys[row]): list(evidence.ways.steps_from(row)) for row in rows}
    return {key: len(way) for key, way in ways.items() if not way or way[0].how != "set-up"}


def _way_in_words(suite: Suite, evidence: Evidence, row: int, tests: int) -> str:
    way, table = list(evidence.ways.steps_from(row)), suite.symbol_table
    name = evidence.subject.symbol.name
    if not way:
        return f"it has {name}" if table.keys[row] == evidence.subject.symbol.key else f"it uses {name}"
    who = f"{counted(tests, 'test')} {'reaches' if tests == 1 else 'reach'}" if tests else "its set-up reaches"
    entry = next((step.target for step in way[:-1] if not table.is_test[table.find([step.target])[0]]), None)
    through = f" through {names_by_key(suite.db, [entry])[entry][1]}" if entry else ""
    hows = {step.how for step in way}
    by = next((f", by {words}" for how, words in _DOUBTS.items() if how in hows), "")
    return f"{who} {name}{through}{by}"


def _reasons(suite: Suite, evidence: Evidence, file: int) -> Iterator[str]:
    clues, symbol = evidence.clues, evidence.subject.symbol
    if rows := _credible(evidence, file):
        yield _way_in_words(suite, evidence, rows[0], len(_own_tests(suite, evidence, file)))
    if file in clues["paired"]:
        yield f"it is named after {symbol.path.rpartition('/')[2]}"
    if (count := evidence.together.count(file)) >= _LEAST_TOGETHER:
        yield f"it changed with {symbol.name} in {count} of {counted(len(evidence.together.commits), 'commit')}"
    if not rows and file in clues["saysName"]:
        yield f"it mentions {symbol.name}"


def _weak_reason(evidence: Evidence, file: int) -> str:
    name = evidence.subject.symbol.name
    reasons = {
        "changedTogether": f"it once changed with {name}",
        "changedWithFile": f"it has changed with the file of {name}",
        "pairedOnTheWay": f"it is named after code that leads to {name}",
        "way": f"it has a remote way to {name}",
        "similarName": f"its name is like that of {name} or its file",
    }
    return next((words for clue, words in reasons.items() if file in evidence.clues[clue]), f"it has words of {name}")


def _describe(suite: Suite, file: int, found: list[tuple[float, Evidence]], has_changed: bool) -> ChosenFile:
    """From the subjects for which the file was chosen. The likeliest gives the reasons."""
    tests, distances = dict[int, int](), list[int]()
    for _, evidence in found:
        for key, distance in _own_tests(suite, evidence, file).items():
            tests[key] = min(distance, tests.get(key, distance))
        distances += (len(list(evidence.ways.steps_from(row))) for row in _credible(evidence, file)[:1])
    if has_changed:
        return ChosenFile(file, suite.paths[file], 1, ["it changed"], tests, 0)
    likelihood, best = max(found, key=lambda each: each[0])
    reasons = list(_reasons(suite, best, file)) or [_weak_reason(best, file)]
    fewest = min(tests.values() or distances, default=None)
    return ChosenFile(file, suite.paths[file], likelihood, reasons, tests, fewest)


def tests_for_task(
    suite: Suite,
    task: str,
    subjects: Sequence[tuple[Subject, float]],
    stop_if_cancelled: Callable[[], None],
    limit: int,
) -> list[ChosenFile]:
    """Those that a task is likeliest to edit. Each subject comes with the chance that the task is about it."""
    keys = {key for subject, _ in subjects for key in subject.keys}
    surroundings = Surroundings(suite, keys, _DEPTH_FOR_TASK, stop_if_cancelled)
    evidences = gather_evidence(suite, surroundings, [subject for subject, _ in subjects])
    worth = defaultdict(float, {file: _FOR_WORDS * score**2 for file, score in sharing_words(suite, task).items()})
    found = defaultdict[int, list[tuple[float, Evidence]]](list)
    for (_, share), evidence in zip(subjects, evidences, strict=True):
        likelihoods = evidence.likelihoods()
        total = sum(likelihoods.values())
        for file, likelihood in likelihoods.items():
            worth[file] += share * (likelihood / total + _FOR_PAIRED * (file in evidence.clues["paired"]))
            found[file].append((likelihood, evidence))
    best = sorted(found, key=lambda file: (-worth[file], suite.paths[file]))[:limit]
    return [_describe(suite, file, found[file], has_changed=False) for file in best]


def select_tests(
    suite: Suite,
    subjects: Sequence[Subject],
    stop_if_cancelled: Callable[[], None],
    *,
    depth: int = DEFAULT_DEPTH,
    is_thorough: bool = False,
    changed: Collection[int] = (),
) -> Selection:
    """Each subject has its own ranking, so that one with many tests does not crowd out another's.

    A thorough selection has every file with a way, however unlikely. Test files that have `changed` come first.
    """
    surroundings = Surroundings(suite, {key for each in subjects for key in each.keys}, depth, stop_if_cancelled)
    chosen: dict[int, list[tuple[float, Evidence]]] = {file: [] for file in changed}
    unreached, with_a_way = [], set[int]()
    for evidence in gather_evidence(suite, surroundings, subjects):
        stop_if_cancelled()
        with_a_way.update(evidence.reaching)
        if not _is_reached(evidence):
            unreached.append(evidence.subject)
        for file, likelihood in _chosen(suite, evidence, is_thorough).items():
            chosen.setdefault(file, []).append((likelihood, evidence))
    files = [_describe(suite, file, found, file in changed) for file, found in chosen.items()]
    files.sort(key=lambda file: (-file.likelihood, file.path))
    return Selection(files, unreached, len(with_a_way - chosen.keys()), surroundings.is_whole)
