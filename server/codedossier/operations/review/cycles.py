"""Cycles of imports and of calls that a change closes."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator

import networkx

from codedossier.graph.cycles import cyclic_groups
from codedossier.languages import language_named
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Finding, Location
from codedossier.store.files import File, all_files
from codedossier.store.graph import call_pairs_outside_tests, import_pairs, sites_in_file
from codedossier.store.symbols import symbols_by_key
from codedossier.wording import counted

Pair = tuple[int, int]
# Where nearly everything reaches everything, one more member of the tangle is no news.
_LONGEST_CYCLE = 6


def _new_cycles(
    pairs: list[Pair], changed: Collection[int], earlier_pairs: Callable[[set[int]], Iterable[Pair]]
) -> Iterator[list[int]]:
    """For each group, the shortest cycle through a new edge whose ends were not in one group before.

    `earlier_pairs` gives the edges that left some of the changed nodes in the base.
    """
    groups = cyclic_groups(pairs)
    if not (suspects := {source for edges in groups for source, _ in edges if source in changed}):
        return
    before = {pair for pair in pairs if pair[0] not in suspects}.union(earlier_pairs(suspects))
    group_before = {source: number for number, edges in enumerate(cyclic_groups(before)) for source, _ in edges}
    for edges in groups:
        closing = [
            (a, b) for a, b in edges if (a, b) not in before and group_before.get(a, -1) != group_before.get(b, -2)
        ]
        graph = networkx.DiGraph(edges if closing else [])
        cycles = [[a, *networkx.shortest_path(graph, b, a)[:-1]] for a, b in closing]
        if cycles and len(shortest := min(cycles, key=len)) <= _LONGEST_CYCLE:
            yield shortest


def _line_using(comparison: Comparison, file: File, other: File) -> int:
    """Imports are stored without their lines, so this is the first use of something from the other file."""
    sites = [site for site in sites_in_file(comparison.context.db, file.id) if site.status == "resolved"]
    targets = symbols_by_key(comparison.context.db, {key for site in sites for key in site.targets})
    theirs = {key for key, symbol in targets.items() if symbol.file == other.id}
    return min((site.line for site in sites if theirs.intersection(site.targets)), default=1)


def _are_one_package(left: File, right: File) -> bool:
    """Where files need no import to use each other, those of one folder are meant to."""
    language = language_named(left.language)
    is_implicit = language and language.rules and language.rules.implicit_imports
    return bool(is_implicit) and posixpath.dirname(left.path) == posixpath.dirname(right.path)


def _import_cycles(comparison: Comparison) -> Iterator[Finding]:
    db = comparison.context.db
    files = {file.id: file for file in all_files(db) if file.role == "source"}
    ids = {file.path: file.id for file in files.values()}
    moves = (change for change in comparison.changes if change.kind == "moved")
    moved = {c.old.symbol.path: c.body.symbol.path for c in moves if c.old and c.old.symbol.path not in ids}
    ids |= {old: ids[new] for old, new in moved.items() if new in ids}

    def earlier_pairs(sources: set[int]) -> Iterator[Pair]:
        for path, linked in comparison.linked_before(p for p, id in ids.items() if id in sources).items():
            imports = (target for target, is_deferred in linked.imports.items() if not is_deferred)
            yield from ((ids[path], ids[target]) for target in imports if target in ids)

    pairs = [
        (source, target)
        for source, target in import_pairs(db, include_deferred=False)
        if source in files and target in files and not _are_one_package(files[source], files[target])
    ]
    for cycle in _new_cycles(pairs, {ids[path] for path in comparison.files if path in ids}, earlier_pairs):
        members = [files[each] for each in cycle]
        steps = [
            Location(path=file.path, line=_line_using(comparison, file, following), text=f"imports {following.path}")
            for file, following in zip(members, [*members[1:], members[0]], strict=True)
        ]
        message = f"Importing {members[1].path} closes a cycle of {counted(len(cycle), 'file')}."
        yield Finding(
            rule="cycle", severity="warning", message=message, path=steps[0].path, line=steps[0].line, related=steps
        )


def _call_cycles(comparison: Comparison) -> Iterator[Finding]:
    db, changes = comparison.context.db, [change for change in comparison.changes if change.new]
    present_key = {change.old.symbol.key: change.body.symbol.key for change in changes if change.old}
    earlier_path = {change.body.symbol.key: change.old.symbol.path for change in changes if change.old}

    def earlier_pairs(sources: set[int]) -> Iterator[Pair]:
        for linked in comparison.linked_before(earlier_path[key] for key in sources & earlier_path.keys()).values():
            calls = (site for site in linked.sites if site.is_call and site.status == "resolved")
            pairs = ((site.source, target) for site in calls for target in site.targets)
            yield from ((present_key.get(a, a), present_key.get(b, b)) for a, b in pairs)

    changed = {change.body.symbol.key for change in changes}
    for cycle in _new_cycles(list(call_pairs_outside_tests(db)), changed, earlier_pairs):
        symbols = symbols_by_key(db, cycle)
        # Within one file, mutual recursion is nearly always meant.
        if len(symbols) == len(cycle) and len({each.file for each in symbols.values()}) > 1:
            steps = [
                Location(path=each.path, line=each.line, text=each.qualified_name)
                for each in map(symbols.__getitem__, cycle)
            ]
            message = f"{steps[0].text} now calls {steps[1].text}, which leads back to it."
            yield Finding(
                rule="cycle", severity="note", message=message, path=steps[0].path, line=steps[0].line, related=steps
            )


def find_cycles(comparison: Comparison) -> list[Finding]:
    return [*_import_cycles(comparison), *_call_cycles(comparison)]
