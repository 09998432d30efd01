"""Cycles of imports and of calls that a change closes."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise

import networkx

from codedossier.languages import language_named
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.dependants import reached
from codedossier.operations.review.report import Finding, Location, Severity
from codedossier.store.files import File, all_files
from codedossier.store.graph import sites_in_file
from codedossier.store.graph_arrays import imports_at_load
from codedossier.store.symbols import symbols_by_key
from codedossier.wording import counted

Pair = tuple[int, int]
# Where nearly everything reaches everything, one more member of the tangle is no news.
_LONGEST_CYCLE = 6
_LARGEST_AVOIDED_TANGLE = 20


def _steps(pairs: Iterable[Pair]) -> dict[int, set[int]]:
    steps = defaultdict(set)
    for source, target in pairs:
        steps[source].add(target)
    return steps


def _groups(steps: Mapping[int, set[int]], starts: Collection[int]) -> list["networkx.DiGraph[int]"]:
    """Those of two or more that hold one of the starts. To load scipy for this would take a sixth of a review."""
    graph = networkx.DiGraph((node, each) for node in sorted(reached(steps, starts)) for each in steps.get(node, ()))
    groups = networkx.strongly_connected_components(graph)
    return [graph.subgraph(group) for group in groups if len(group) > 1 and not group.isdisjoint(starts)]


def _new_cycles(
    steps: Mapping[int, set[int]], changed: set[int], earlier_pairs: Callable[[set[int]], Iterable[Pair]]
) -> Iterator[list[int]]:
    """For each group, the shortest cycle through a new edge whose ends were not in one group before.

    `earlier_pairs` gives the edges that left some of the changed nodes in the base.
    """
    groups = _groups(steps, changed)
    if not (suspects := {node for group in groups for node in changed if node in group}):
        return
    earlier = _steps(earlier_pairs(suspects))
    before = {**steps, **{node: earlier.get(node, set()) for node in suspects}}
    group_before = {node: number for number, group in enumerate(_groups(before, suspects)) for node in group}
    for group in groups:
        new = [(a, b) for a, b in group.out_edges(sorted(suspects)) if a != b and b not in before[a]]
        closing = [(a, b) for a, b in new if group_before.get(a, -1) != group_before.get(b, -2)]
        cycles = [[a, *networkx.shortest_path(group, b, a)[:-1]] for a, b in closing]
        if cycles and len(shortest := min(cycles, key=len)) <= _LONGEST_CYCLE:
            yield shortest


def _line_using(comparison: Comparison, file: File, other: File) -> int | None:
    """Imports are stored without their lines, so this is the first use of something from the other file."""
    sites = [site for site in sites_in_file(comparison.context.db, file.id) if site.status == "resolved"]
    targets = symbols_by_key(comparison.context.db, {key for site in sites for key in site.targets})
    theirs = {key for key, symbol in targets.items() if symbol.file == other.id}
    return min((site.line for site in sites if theirs.intersection(site.targets)), default=None)


def _needs_no_imports(file: File) -> bool:
    language = language_named(file.language)
    return bool(language and language.rules and language.rules.implicit_imports)


def _is_meant(cycle: list[File], lines: list[int | None]) -> bool:
    """Where files need no imports, those of one folder may use each other, and an unused import serves a comment."""
    is_one_package = len({posixpath.dirname(file.path) for file in cycle}) == 1
    return _needs_no_imports(cycle[0]) and (is_one_package or None in lines)


def _finding(severity: Severity, message: str, steps: list[Location]) -> Finding:
    first = steps[0]
    return Finding(rule="cycle", severity=severity, message=message, path=first.path, line=first.line, related=steps)


def _ids_by_path(comparison: Comparison, files: Iterable[File]) -> dict[str, int]:
    """A file that is gone stands for the one that its symbols moved to."""
    ids = {file.path: file.id for file in files}
    moves = (change for change in comparison.changes if change.kind == "moved")
    new_paths = {move.old.symbol.path: move.body.symbol.path for move in moves if move.old}
    return ids | {old: ids[new] for old, new in new_paths.items() if old not in ids and new in ids}


def _earlier_imports(comparison: Comparison, ids: Mapping[str, int], sources: set[int]) -> Iterator[Pair]:
    for path, linked in comparison.linked_before(path for path in ids if ids[path] in sources).items():
        imports = (target for target, is_deferred in linked.imports.items() if not is_deferred)
        yield from ((ids[path], ids[target]) for target in imports if target in ids)


def _import_finding(comparison: Comparison, cycle: list[File]) -> Finding | None:
    imports = list(pairwise([*cycle, cycle[0]]))
    lines = [_line_using(comparison, file, following) for file, following in imports]
    if _is_meant(cycle, lines):
        return None
    steps = [
        Location(path=file.path, line=line or 1, text=f"imports {following.path}")
        for (file, following), line in zip(imports, lines, strict=True)
    ]
    return _finding("warning", f"Importing {cycle[1].path} closes a cycle of {counted(len(cycle), 'file')}.", steps)


def _import_cycles(comparison: Comparison) -> Iterator[Finding]:
    db = comparison.context.db
    files = {file.id: file for file in all_files(db) if file.role == "source"}
    ids = _ids_by_path(comparison, files.values())
    pairs = ((file, target) for file, target in imports_at_load(db).tolist() if file in files and target in files)
    imports, changed = _steps(pairs), {ids[path] for path in comparison.files if path in ids}
    # Where no order of loading is at stake, a project that lives with a large tangle does not mind one more strand.
    tangles = (group for group in _groups(imports, changed) if len(group) > _LARGEST_AVOIDED_TANGLE)
    changed -= {file for group in tangles for file in group if _needs_no_imports(files[file])}
    for cycle in _new_cycles(imports, changed, partial(_earlier_imports, comparison, ids)):
        if finding := _import_finding(comparison, [files[each] for each in cycle]):
            yield finding


def _call_cycles(comparison: Comparison) -> Iterator[Finding]:
    db, changes = comparison.context.db, [change for change in comparison.changes if change.new]
    present_key = {change.old.symbol.key: change.body.symbol.key for change in changes if change.old}
    earlier_path = {change.body.symbol.key: change.old.symbol.path for change in changes if change.old}

    def earlier_pairs(sources: set[int]) -> Iterator[Pair]:
        for linked in comparison.linked_before(earlier_path[key] for key in sources & earlier_path.keys()).values():
            calls = (site for site in linked.sites if site.is_call and site.status == "resolved")
            pairs = ((site.source, target) for site in calls for target in site.targets)
            yield from ((present_key.get(a, a), present_key.get(b, b)) for a, b in pairs)

    changed = {body.symbol.key for body in comparison.written}
    for cycle in _new_cycles(comparison.dependants.calls, changed, earlier_pairs):
        symbols = symbols_by_key(db, cycle)
        # Within one file, mutual recursion is nearly always meant.
        if len(symbols) == len(cycle) and len({each.file for each in symbols.values()}) > 1:
            steps = [
                Location(path=each.path, line=each.line, text=each.qualified_name)
                for each in map(symbols.__getitem__, cycle)
            ]
            yield _finding("note", f"{steps[0].text} now calls {steps[1].text}, which leads back to it.", steps)


def find_cycles(comparison: Comparison) -> list[Finding]:
    return [*_import_cycles(comparison), *_call_cycles(comparison)]
