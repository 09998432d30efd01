"""Uses that a change broke: of what is gone, and of a function whose parameters no longer fit them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from codedossier.graph.possible import written_name
from codedossier.graph.walk import steps_to
from codedossier.ir.links import Op
from codedossier.ir.rules import accepts
from codedossier.ir.values import Unit
from codedossier.languages import language_named
from codedossier.operations.answers.extents import whole_words
from codedossier.operations.answers.sites import MAX_SITE_TEXT
from codedossier.operations.review.changes import Body, Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Finding, Location, Severity
from codedossier.operations.review.versions import Version, indexed_version
from codedossier.store.files import File, all_files, files_by_id
from codedossier.store.graph import LinkedSite, edges_to, imported_paths, sites_in_file
from codedossier.store.symbols import symbols_by_key
from codedossier.syntax.roles import is_test_path
from codedossier.wording import counted

# Each has to be linked again, as it was in the base.
MAX_SUSPECT_FILES = 200


class _Use(NamedTuple):
    change: Change
    location: Location
    is_certain: bool = True


def _location(comparison: Comparison, file: File, line: int) -> Location:
    text = "".join(comparison.context.lines(file.id)[line - 1 : line])
    return Location(path=file.path, line=line, text=text.strip()[:MAX_SITE_TEXT])


def _bound_to(sites: list[LinkedSite], changes: Mapping[int, Change]) -> list[tuple[LinkedSite, Change]]:
    resolved = (site for site in sites if site.status == "resolved")
    return [(site, changes[key]) for site in resolved for key in site.targets if key in changes]


def _suspects(comparison: Comparison, gone: Collection[Body]) -> Iterator[File]:
    """Files that have one of the names on a line where it is bound to nothing. Such a use may leave no site."""
    context, names = comparison.context, {written_name(body.symbol) for body in gone}
    families = {found.rules for body in gone if (found := language_named(body.symbol.language))}
    pattern = whole_words(*names)
    for file in sorted(all_files(context.db), key=lambda file: file.role == "test"):
        context.stop_if_cancelled()
        if not (language := language_named(file.language)) or language.rules not in families:
            continue
        text = "\n".join(lines := context.lines(file.id))
        if any(name in text for name in names):
            named = {(number, name) for number, line in enumerate(lines, 1) for name in pattern.findall(line)}
            named -= {
                (site.line, site.name) for site in sites_in_file(context.db, file.id) if site.status == "resolved"
            }
            if named:
                yield file


def _surviving_lines(comparison: Comparison, file: File) -> Mapping[int, int]:
    """From a line of the base to the same line now."""
    pair = comparison.files.get(file.path)
    return pair.surviving_lines() if pair and pair.old else {number: number for number in range(1, file.lines + 1)}


def breaking_changes(comparison: Comparison) -> dict[int, Change]:
    """The changes that can unbind a use, by the symbol's key in the base."""
    # Once a class is gone, what held one holds something else, which may well have members of the same names.
    removed = {change.body.symbol.key for change in comparison.changes if change.kind == "removed"}
    return {
        change.old.symbol.key: change
        for change in comparison.changes
        if change.old and change.old.symbol.kind != "test" and change.old.symbol.parent not in removed
        if change.kind != "edited" or change.has_new_parameters
    }


def _lost_in_file(
    comparison: Comparison, file: File, sites_before: list[LinkedSite], gone: Mapping[int, Change]
) -> Iterator[_Use]:
    # A call of a variable leaves two sites: a read of it, and a call of whatever it holds.
    present = sorted(sites_in_file(comparison.context.db, file.id), key=lambda site: site.status == "resolved")
    now = {(site.line, site.name): site for site in present}
    lines, used = _surviving_lines(comparison, file), set()
    for site, change in _bound_to(sites_before, gone):
        if not (line := lines.get(site.line)) or not _is_lost(site, after := now.get((line, site.name)), change):
            continue
        used.add(change)
        if not (after and after.status == "external" and _is_replaced(comparison, file, change, lines)):
            yield _Use(change, _location(comparison, file, line), _is_surely_lost(site, after, change))
    yield from _lost_imports(comparison, file, [change for change in gone.values() if change not in used])


def _lost_uses(comparison: Comparison, unseen: list[str]) -> Iterator[_Use]:
    """Lines that were bound to a symbol, are still there, and are now bound to nothing."""
    if not (gone := breaking_changes(comparison)):
        return
    olds = [change.old for change in gone.values() if change.old]
    suspects = list(islice(_suspects(comparison, olds), MAX_SUSPECT_FILES))
    if len(suspects) == MAX_SUSPECT_FILES:
        unseen.append(f"Uses of what was removed were looked for in the first {MAX_SUSPECT_FILES} files that name it.")
    before = comparison.linked_before(file.path for file in suspects)
    for file in suspects:
        yield from _lost_in_file(comparison, file, before[file.path].sites if file.path in before else [], gone)


def _lost_imports(comparison: Comparison, file: File, gone: list[Change]) -> Iterator[_Use]:
    """Names that a file imports from one that no longer has them. A type or a re-export leaves no other trace."""
    version, imported = indexed_version(comparison.context, file), imported_paths(comparison.context.db, file.id)
    terms = version.unit.links.terms if version.unit else []
    taken = [(terms[term.parts[0]], term.name) for term in terms if term.op is Op.MEMBER]
    modules = {name: re.split(r"[./]", module.name) for module, name in taken if module.op is Op.IMPORT}
    for change in gone:
        assert change.old
        old = change.old.symbol
        if old.parent or old.path not in imported or PurePosixPath(old.path).stem not in modules.get(old.name, ()):
            continue
        source = comparison.files[old.path].new
        if source and not _lines_naming(source, old.name) and (lines := _lines_naming(version, old.name)):
            yield _Use(change, _location(comparison, file, lines[0]))


def _is_replaced(comparison: Comparison, file: File, change: Change, surviving: Mapping[int, int]) -> bool:
    """Whether the change brings in a library's namesake: it wrote a line that has the name and is no use of it."""
    assert change.old
    old, version = change.old.symbol, comparison.files[file.path].new if file.path in comparison.files else None
    uses = {site.line for site in sites_in_file(comparison.context.db, file.id) if site.name == old.name}
    if not version or not (numbers := set(_lines_naming(version, old.name)) - uses - set(surviving.values())):
        return False
    # An import from a module of ours that does not exist looks like one from a library.
    words = {word for number in numbers for word in re.findall(r"\w+", version.lines[number - 1])}
    return old.kind == "method" or words.isdisjoint(PurePosixPath(old.path).parent.parts)


def _lines_naming(version: Version, name: str) -> list[int]:
    word = whole_words(name)
    return [number for number, line in enumerate(version.lines, 1) if word.search(line)]


def _is_guess(site: LinkedSite) -> bool:
    return site.basis in ("name", "arity")


def _is_lost(before: LinkedSite, after: LinkedSite | None, change: Change) -> bool:
    if after and (after.status == "resolved" or (change.new and change.new.symbol.key in after.targets)):
        return False
    # A call that was bound by its name alone may have meant another method of that name all along.
    return not _is_guess(before) or bool(after and after.status == "unresolved")


def _is_surely_lost(before: LinkedSite, after: LinkedSite | None, change: Change) -> bool:
    """Once a method is gone, its calls may reach one that the class inherits from a library."""
    status = after.status if after else "unresolved"
    may_be_inherited = status == "external" and change.body.symbol.kind == "method" and change.kind != "edited"
    return not (_is_guess(before) or status == "ambiguous" or may_be_inherited)


def _with_new_parameters(comparison: Comparison) -> dict[int, Change]:
    return {change.body.symbol.key: change for change in comparison.changes if change.has_new_parameters}


def _fitted_only_before(unit: Unit, arguments: tuple[int, ...], change: Change) -> bool:
    def fits(body: Body | None) -> bool:
        signatures = body.version.signatures(body.symbol) if body else []
        return any(accepts(unit, signature, arguments) for signature in signatures)

    return fits(change.old) and not fits(change.new)


def _misfit_calls(comparison: Comparison) -> Iterator[_Use]:
    """Calls that are bound to a function, and whose arguments fit its old parameters but not its new ones."""
    context, changed = comparison.context, _with_new_parameters(comparison)
    steps = steps_to(context.db, changed, ["calls", "calls exactly"])
    # A call of a method may run its override, which must take the same arguments.
    by_target = {step.named: changed[step.target] for step in steps} | changed
    for file in files_by_id(context.db, {step.file for step in steps}).values():
        if not (unit := indexed_version(context, file).unit):
            continue
        calls = defaultdict(list)
        for written in unit.links.sites():
            if written.use == "call":
                calls[written.line, written.name].append(unit.links.terms[written.term].parts[1:])
        sites = [site for site in sites_in_file(context.db, file.id) if site.is_call]
        for site, change in _bound_to(sites, by_target):
            is_direct = change.body.symbol.key in site.targets
            is_misfit = any(_fitted_only_before(unit, arguments, change) for arguments in calls[site.line, site.name])
            if is_misfit and (is_direct or site.relation == "calls"):
                yield _Use(change, _location(comparison, file, site.line), is_direct and not _is_guess(site))


def _stale_overrides(comparison: Comparison) -> Iterator[_Use]:
    """Overrides that took as many arguments as the method did, and now take fewer."""
    context, changed = comparison.context, _with_new_parameters(comparison)
    edges = [edge for edge in edges_to(context.db, changed, ["overrides"]) if edge.source not in changed]
    symbols = symbols_by_key(context.db, (edge.source for edge in edges))
    files = files_by_id(context.db, (edge.file for edge in edges))
    for edge in (edge for edge in edges if edge.source in symbols):
        change, symbol = changed[edge.target], symbols[edge.source]
        own = Body(symbol, indexed_version(context, files[edge.file]), []).parameters
        if change.old and len(own) == 1 and all(takes in ("one", "keyword") for _, _, takes in own[0]):
            old, new = (max(map(len, body.parameters), default=0) for body in (change.old, change.body))
            if old == len(own[0]) < new:
                yield _Use(change, _location(comparison, files[edge.file], symbol.line), is_certain=False)


def _finding(comparison: Comparison, change: Change, uses: list[_Use]) -> Finding:
    assert change.old
    new = change.body.symbol
    fate = {
        "removed": "was removed",
        "renamed": f"was renamed to {new.name}",
        "moved": f"moved to {new.id}",
        "edited": "has a new signature",
    }[change.kind]
    by_place = {(use.location.path, use.location.line): use.location for use in uses}
    places = [by_place[place] for place in sorted(by_place, key=lambda place: (is_test_path(place[0]), place))]
    severity: Severity = "error" if any(use.is_certain for use in uses) else "warning"
    verdict = "left behind" if severity == "error" else "that may be left behind"
    message = f"{change.old.symbol.qualified_name} {fate}, with {counted(len(places), 'use')} {verdict}."
    return Finding(
        rule="leftBehind",
        severity=severity,
        message=message,
        path=places[0].path,
        line=places[0].line,
        related=places,
        cause=comparison.changed_line(new.path, new.line, is_in_base=not change.new),
    )


def find_left_behind(comparison: Comparison, unseen: list[str]) -> list[Finding]:
    by_change = defaultdict(list)
    for use in (*_lost_uses(comparison, unseen), *_misfit_calls(comparison), *_stale_overrides(comparison)):
        by_change[use.change].append(use)
    # Fixing the uses of a class that has moved fixes those of its members.
    lost = {change.old.symbol.key for change in by_change if change.old and change.kind != "edited"}
    return [_finding(comparison, c, uses) for c, uses in by_change.items() if c.old and c.old.symbol.parent not in lost]
