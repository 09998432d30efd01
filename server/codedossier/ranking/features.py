"""The evidence for each candidate as numbers from 0 to about 1, which `relevance` weighs.

A feature's name starts with that of the part of the score that it goes into.
"""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from codedossier.model import CALLABLE_KINDS
from codedossier.ranking.evidence import Evidence
from codedossier.ranking.lexical import counted_terms, terms_of
from codedossier.ranking.view import Points, View
from codedossier.signals.signal_table import Numbers
from codedossier.store.search import Declared, declared_by_key

Features = dict[str, Numbers]

# The BM25 score of one rare word. A best score below it is not scaled up to 1.
_FULL_SCORE = 6
_MATCH = ("words.all", "words.forMeaning", "synonyms", "meaning.all")
_FULL_SIZES = {"lines": 80, "complexity": 20}
# A name that has this many callers is in many a report, and says less.
_MANY_CALLERS = 10
_LEAST_DEVIATION = 0.03
_TEST_NAME = re.compile(r"[Tt]est[_A-Z]")
_HELPER_NAME = re.compile(r"_[^_]")
_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f]+")
_OTHER_SCRIPT = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_\u0000-\u024f]+")


def latin_share(text: str) -> float:
    latin, other = len(_LATIN.findall(text)), len(_OTHER_SCRIPT.findall(text))
    return latin / (latin + other) if other else 1


def _of_best(values: Numbers, least_best: float = 1e-9) -> Numbers:
    return values / np.float32(values.max(initial=least_best))


def _lookup(points: Points, keys: Sequence[int]) -> Numbers:
    return np.array([points.get(key, 0) for key in keys], np.float32)


def _best_in_file(view: View, points: Points, files: Sequence[int]) -> Numbers:
    table = view.symbol_table
    best = np.zeros(len(table.path_ranks), np.float32)
    known = table.find(points)
    np.maximum.at(best, table.file_ids[known], _lookup(points, table.keys[known].tolist()))
    return best[files]


def _by_text(evidence: Evidence, trust_in_meaning: float) -> Features:
    """Where meaning cannot be had or trusted, words take its place."""
    found = {name: _of_best(scores, _FULL_SCORE) for name, scores in evidence.scores.items()}
    if found:
        with_synonyms, plain = evidence.scores["synonyms"], evidence.scores["words.all"]
        best = with_synonyms.max(initial=_FULL_SCORE)
        found |= {"words.all": plain / best, "synonyms": (with_synonyms - plain).clip(min=0) / best}
    for name, cosines in evidence.cosines.items():
        # Each model has a scale of its own.
        deviations = (cosines - cosines.mean()) / max(cosines.std(), _LEAST_DEVIATION)
        found[name] = (deviations + 1).clip(0, 5) / 4 * np.float32(trust_in_meaning)
    if "words.all" in found:
        found["words.forMeaning"] = found["words.all"] * np.float32(1 - trust_in_meaning if evidence.cosines else 1)
    return found


def _by_single_words(evidence: Evidence, files: Sequence[int]) -> Features:
    """A word that is rare in the workspace may be all over the candidates, or all over one file."""
    _, file_numbers = np.unique(files, return_inverse=True)
    among_candidates, in_file = np.zeros((2, len(files)), np.float32)
    for scores in evidence.by_term.values():
        has_it = scores > 0
        among_candidates += has_it * scores.max() / np.sqrt(max(has_it.sum(), 1))
        in_file += scores / np.sqrt(np.bincount(file_numbers, has_it).clip(min=1))[file_numbers]
    return {"words.amongCandidates": _of_best(among_candidates, 1), "words.inFile": _of_best(in_file, _FULL_SCORE)}


def _by_clues(view: View, evidence: Evidence) -> Features:
    table, rows, clues = view.symbol_table, evidence.rows, evidence.clues
    keys, files = table.keys[rows].tolist(), table.file_ids[rows].tolist()
    callers, commits = (np.nan_to_num(view.column("symbol", name, rows)) for name in ("fanIn", "commitCount"))

    def clue(name: str) -> Numbers:
        return _lookup(clues.get(name, {}), keys)

    def from_history(name: str) -> Numbers:
        """What changes all the time is in any commit."""
        return np.sqrt(_of_best(clue(name) / np.sqrt(commits.clip(min=1)), 0.5))

    return {
        "mention.any": clue("named").clip(max=2) / np.sqrt(1 + callers / _MANY_CALLERS),
        "mention.prose": clue("namedInProse"),
        "quote": clue("quote"),
        "frame": (clue("frame") > 0).astype(np.float32),
        "callers.named": clue("below"),
        "callers.leaders": np.sqrt(_of_best(clue("called"), 1)),
        "tests": from_history("tests"),
        "commits.symbol": from_history("commits"),
        "commits.file": np.sqrt(_of_best(_lookup(evidence.changed_files, files), 1)),
        "file.namedInTitle": _best_in_file(view, clues.get("namedInTitle", {}), files),
        "file.namedInProse": _best_in_file(view, clues.get("namedInProse", {}), files),
        "file.frame": _best_in_file(view, clues["frame"], files),
    }


@lru_cache(maxsize=20_000)
def _terms(name: str) -> frozenset[str]:
    return frozenset(terms_of(name))


def _by_names(view: View, evidence: Evidence, symbols: Sequence[Declared]) -> Features:
    """How much of a symbol's name, its class's and its path the report has."""
    report, rarity, files = evidence.report, evidence.code.rarity, view.symbol_table.files
    title, body = frozenset(counted_terms(report.title)), counted_terms(f"{report.prose}\n{report.code}")
    names = [_terms(symbol.name) for symbol in symbols]
    scopes = [_terms(symbol.qualified_name.removesuffix(symbol.name)) for symbol in symbols]
    paths = [_terms(posixpath.splitext(files[symbol.file].path)[0]) for symbol in symbols]
    wholes = list(map(frozenset.union, names, scopes, paths))

    def shares_in_title(sets: list[frozenset[str]]) -> Numbers:
        shares = (sum(map(rarity, shared)) / sum(map(rarity, own)) if (shared := own & title) else 0 for own in sets)
        return np.fromiter(shares, np.float32)

    in_body = (sum(rarity(term) * body[term] for term in own if term in body) for own in wholes)
    return {
        "nameWords.name": shares_in_title(names),
        "nameWords.withPath": shares_in_title(wholes),
        "nameWords.inBody": _of_best(np.fromiter(in_body, np.float32), _FULL_SCORE),
        "scope": shares_in_title(scopes),
    }


def _by_shape(view: View, evidence: Evidence, symbols: Sequence[Declared], match: Numbers) -> Features:
    """What people look for is more often in a function that does something than in an accessor."""
    rows = view.symbol_table.rows[evidence.rows]
    is_function = np.array([symbol.kind in CALLABLE_KINDS for symbol in symbols])
    shapes = {
        f"size.{name}": is_function * np.log1p(rows[name].clip(0, full)) / np.log1p(full)
        for name, full in _FULL_SIZES.items()
    }
    shapes["size.helper"] = is_function * np.array([bool(_HELPER_NAME.match(symbol.name)) for symbol in symbols])
    # A test in a file that nothing else marks as one.
    is_test = np.array([bool(_TEST_NAME.match(symbol.qualified_name)) for symbol in symbols]) & ~rows["is_test"]
    shapes["role.testName"] = -1.0 * is_test
    # They count in step with the match, so that they lift nothing irrelevant.
    return {name: (shape * np.sqrt(match)).astype(np.float32) for name, shape in shapes.items()}


def features(view: View, evidence: Evidence, trust_in_meaning: float) -> Features:
    if not len(evidence.rows):
        return {}
    keys, files = view.symbol_table.keys[evidence.rows].tolist(), view.symbol_table.file_ids[evidence.rows].tolist()
    symbols = list(map(declared_by_key(view.db, keys).__getitem__, keys))
    found = _by_text(evidence, trust_in_meaning)
    match = _of_best(np.sum([found[name] for name in _MATCH if name in found], axis=0))
    found["file.best"] = _best_in_file(view, dict(zip(keys, match.tolist(), strict=True)), files) ** 2
    found |= _by_clues(view, evidence)
    found["callers.lift"] = (found["callers.leaders"] - match).clip(min=0)
    found |= _by_shape(view, evidence, symbols, match + found["callers.lift"] * np.float32(0.5))
    if evidence.scores:
        found |= _by_names(view, evidence, symbols) | _by_single_words(evidence, files)
    return found
