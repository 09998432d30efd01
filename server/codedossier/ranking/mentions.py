"""The symbols that a report names, and the code that runs below them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from codedossier.ranking.report import Report
from codedossier.ranking.view import Points, View, strongest, weighted_sum
from codedossier.store.arrays import Mask
from codedossier.store.graph import CALLING, edges_from, edges_to
from codedossier.store.names import name_parts
from codedossier.store.search import Declared, declared_as, members_of
from codedossier.syntax.words import compounds

_MAX_NAMES = 60
_MAX_NAMESAKES = 200
_METHODS_OF_A_SMALL_CLASS = 8
_STEPS = 4
_FOLLOWED_PER_STEP = 40
_PASSED_ON = 0.6
_NAME = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\.|::|#|/)[A-Za-z_$][\w$]*)*", re.ASCII)
_INLINE_CODE = re.compile(r"`[^`\n]+`")


class _Written(NamedTuple):
    parts: tuple[str, ...]
    # It follows a dot, as in `cart().total`.
    is_member: bool
    is_code: bool


class Mentions(NamedTuple):
    """A name is worth 1 where it fits one symbol, and less the more it fits."""

    # Written as code in the title.
    title: Points
    # A plain word of the title that is also a name.
    title_words: Points
    prose: Points
    code: Points

    def anywhere(self) -> Points:
        return weighted_sum((1, self.title), (0.6, self.title_words), (0.5, self.prose), (0.4, self.code))


def _written(text: str, is_code: bool = False) -> Iterator[_Written]:
    quoted = [found.span() for found in _INLINE_CODE.finditer(text)]
    for found in _NAME.finditer(text):
        (start, end), parts = found.span(), tuple(name_parts(found[0]))
        is_member = text[start - 1 : start] in (".", "#") and start > 0
        is_marked = is_code or is_member or text[end : end + 1] == "(" or len(parts) > 1 or bool(compounds(found[0]))
        is_marked = is_marked or any(first < start < last for first, last in quoted)
        if len(parts[-1]) > 1:
            yield _Written(parts, is_member, is_marked)


class _Resolver:
    def __init__(self, view: View, report: Report) -> None:
        self._files = view.symbol_table.files
        self._declared = cache(partial(declared_as, view.db, limit=_MAX_NAMESAKES))
        self._words = set(re.findall(r"\w+", f"{report.title} {report.prose} {report.code}".lower()))

    def _lies_in(self, symbol: Declared, qualifier: str) -> bool:
        place = f"{symbol.qualified_name.removesuffix(symbol.name)} {self._files[symbol.file].path}"
        return qualifier.lower() in re.findall(r"\w+", place.lower())

    def _fitting(self, name: str, qualifier: str, is_member: bool, is_code: bool) -> list[Declared]:
        fitting = [each for each in self._declared(name) if each.name == name or not is_code]
        for is_better in (
            lambda symbol: self._files[symbol.file].role == "source",
            lambda symbol: qualifier and self._lies_in(symbol, qualifier),
            lambda symbol: symbol.name == name,
            lambda symbol: symbol.kind != "field",
            lambda symbol: is_code and not is_member and symbol.kind != "method",
            # Of a method's namesakes, those whose class the report names too.
            lambda symbol: ["", *name_parts(symbol.qualified_name)][-2].lower() in self._words,
        ):
            fitting = list(filter(is_better, fitting)) or fitting
        # A class's name means the class, though its constructors may bear it too.
        classes = {symbol.key for symbol in fitting if symbol.kind == "class"}
        return [symbol for symbol in fitting if symbol.parent not in classes]

    def resolve(self, names: Iterator[_Written]) -> Points:
        points: Points = {}
        for parts, is_member, is_code in islice(dict.fromkeys(names), _MAX_NAMES):
            for position, name in list(enumerate(parts))[-2:]:
                qualifier = parts[position - 1] if position else ""
                fitting = self._fitting(name, qualifier, is_member or position > 0, is_code)
                # In `Cart.total`, the class only says where.
                share = 1 if position == len(parts) - 1 else 0.5
                for symbol in fitting:
                    points[symbol.key] = max(points.get(symbol.key, 0), share / math.sqrt(len(fitting)))
        return points


def find_mentions(view: View, report: Report) -> Mentions:
    resolve, title = _Resolver(view, report).resolve, list(_written(report.title))
    return Mentions(
        resolve(name for name in title if name.is_code),
        resolve(name for name in title if not name.is_code),
        resolve(name for name in _written(report.prose) if name.is_code),
        resolve(_written(report.code, is_code=True)),
    )


def surely_meant(view: View, named: Points, allowed: Mask) -> Points:
    """Those whose name fits no other symbol. Where the filters leave a small class out, its methods stand for it."""
    rows = view.symbol_table.find(key for key, share in named.items() if share == 1)
    keys, is_allowed = view.symbol_table.keys[rows], allowed[rows]
    pairs = members_of(view.db, keys[~is_allowed].tolist())
    sizes = Counter(holder for holder, _ in pairs)
    members = (member for holder, member in pairs if sizes[holder] <= _METHODS_OF_A_SMALL_CLASS)
    return dict.fromkeys([*keys[is_allowed].tolist(), *members], 1)


def called_by(view: View, callers: Points) -> Points:
    edges = edges_from(view.db, callers, CALLING)
    return weighted_sum(*((callers[edge.source], {edge.target: 1}) for edge in edges))


def _one_step_down(view: View, reached: Points) -> Points:
    """A class leads to its methods, a function to what it calls, and a method to its overrides."""
    below = defaultdict(list)
    for source, target in (
        *members_of(view.db, reached),
        *((edge.source, edge.target) for edge in edges_from(view.db, reached, CALLING)),
        *((edge.target, edge.source) for edge in edges_to(view.db, reached, ["overrides"])),
    ):
        below[source].append(target)
    passed: Points = defaultdict(float)
    for source, targets in below.items():
        for target in targets:
            passed[target] += _PASSED_ON * reached[source] / math.sqrt(len(targets))
    return passed


def spread_down(view: View, start: Points) -> Points:
    """A fault usually lies some calls below the function that the reporter called."""
    total, reached, followed = Counter[int](), start, set[int]()
    for _ in range(_STEPS):
        reached = strongest({key: points for key, points in reached.items() if key not in followed}, _FOLLOWED_PER_STEP)
        followed.update(reached)
        total.update(reached := _one_step_down(view, reached))
    return {key: math.sqrt(min(points, 1)) for key, points in total.items()}
