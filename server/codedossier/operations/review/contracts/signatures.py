"""Uses that are still bound to a function, and no longer fit its parameters or its visibility."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from codedossier.graph.walk import steps_to
from codedossier.ir.rules import accepts, rules_of
from codedossier.ir.values import Unit
from codedossier.languages import stub_paths
from codedossier.linking.mentions import GUESSES
from codedossier.operations.review.changes import Body, Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.leftovers import Breach, Leftover
from codedossier.operations.review.versions import Version, indexed_version
from codedossier.store.files import File, file_at, files_by_id
from codedossier.store.graph import USING, LinkedSite, edges_to, sites_in_file
from codedossier.store.links import links_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key


def misfits(comparison: Comparison) -> Iterator[Leftover]:
    changed = {change.body.symbol.key: change for change in comparison.changes if change.has_new_parameters}
    yield from _misfit_calls(comparison, changed)
    yield from _uses_as_values(comparison, changed)
    yield from _stale_overrides(comparison, changed)
    yield from _stale_stubs(comparison)
    yield from _hidden_uses(comparison)


def _bound_to(comparison: Comparison, file: File, keys: Mapping[int, Change]) -> list[tuple[LinkedSite, Change]]:
    resolved = (site for site in sites_in_file(comparison.context.db, file.id) if site.status == "resolved")
    return [(site, keys[key]) for site in resolved for key in site.targets if key in keys]


def _fitted_only_before(unit: Unit, arguments: tuple[int, ...], change: Change) -> bool:
    def fits(body: Body | None) -> bool:
        signatures = body.version.signatures(body.symbol) if body else []
        return any(accepts(unit, signature.declaration.parameters, arguments) for signature in signatures)

    return fits(change.old) and not fits(change.new)


def _misfit_calls(comparison: Comparison, changed: dict[int, Change]) -> Iterator[Leftover]:
    """Calls whose arguments fit the old parameters but not the new ones."""
    context = comparison.context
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
        for site, change in _bound_to(comparison, file, by_target):
            is_direct = change.body.symbol.key in site.targets
            is_misfit = any(_fitted_only_before(unit, arguments, change) for arguments in calls[site.line, site.name])
            if site.is_call and is_misfit and (is_direct or site.relation == "calls"):
                is_certain = is_direct and site.basis not in GUESSES
                location = comparison.location(file.path, site.line)
                yield Leftover(Breach.of(change), location, "error" if is_certain else "warning")


def _requires_more(change: Change) -> bool:
    def required(body: Body | None) -> int:
        return min(sum(not is_optional for _, is_optional, _ in each) for each in body.parameters) if body else 0

    return required(change.new) > required(change.old)


def _uses_as_values(comparison: Comparison, changed: dict[int, Change]) -> Iterator[Leftover]:
    """Nothing shows what such a function is called with. A framework that is given one fits itself to it."""
    db, stricter = comparison.context.db, {key: change for key, change in changed.items() if _requires_more(change)}
    for file in files_by_id(db, {edge.file for edge in edges_to(db, stricter, ["passes"])}).values():
        linked = {key for link in links_in_file(db, file.id) for key in link.targets}
        written = pair.written_lines if (pair := comparison.files.get(file.path)) else {}
        for site, change in _bound_to(comparison, file, stricter):
            if site.relation == "passes" and site.line not in written and linked.isdisjoint(site.targets):
                breach = Breach.of(change, "requires more arguments and is passed as a value")
                yield Leftover(breach, comparison.location(file.path, site.line), "note")


def _stale_overrides(comparison: Comparison, changed: dict[int, Change]) -> Iterator[Leftover]:
    """Overrides that took as many arguments as the method did, and now take fewer."""
    context = comparison.context
    edges = [edge for edge in edges_to(context.db, changed, ["overrides"]) if edge.source not in changed]
    symbols = symbols_by_key(context.db, (edge.source for edge in edges))
    files = files_by_id(context.db, (edge.file for edge in edges))
    for edge in (edge for edge in edges if edge.source in symbols):
        change, symbol = changed[edge.target], symbols[edge.source]
        own = Body(symbol, indexed_version(context, files[edge.file]), []).parameters
        if change.old and len(own) == 1 and all(takes in ("one", "keyword") for _, _, takes in own[0]):
            old, new = (max(map(len, body.parameters), default=0) for body in (change.old, change.body))
            if old == len(own[0]) < new:
                yield Leftover(Breach.of(change), comparison.location(symbol.path, symbol.line), "warning")


def _stale_stubs(comparison: Comparison) -> Iterator[Leftover]:
    """Declarations of types for what is gone, or whose parameters differ in a way in which they did not."""
    context = comparison.context
    for change in comparison.breaking.values():
        assert change.old
        old = change.old.symbol
        for file in filter(None, (file_at(context.db, path) for path in stub_paths(old.path))):
            version = indexed_version(context, file)
            for stub in (each for each in version.symbols if each.qualified_name == old.qualified_name):
                declared = _parameter_names(Body(stub, version, []))
                before, after = (_parameter_names(body) ^ declared for body in (change.old, change.body))
                if change.kind in ("renamed", "removed") or after - before:
                    yield Leftover(Breach.of(change), comparison.location(stub.path, stub.line))


def _parameter_names(body: Body) -> set[str]:
    return {name for signature in body.parameters for name, _, _ in signature}


def _can_use(user: Unit, site: LinkedSite, version: Version, symbol: StoredSymbol) -> bool:
    """A use with no receiver before it, or `self`, is one that its own class may make."""
    members = [each for each in version.entities(symbol) if each.declaration.name.removesuffix("=") == site.name]
    is_on_self = site.basis in ("self", "scope")
    return not members or any(rules_of(user).is_visible(each, user, is_on_self) for each in members)


def _flags(body: Body) -> list[int]:
    return [each.declaration.flags for each in body.version.entities(body.symbol)]


def _hidden_uses(comparison: Comparison) -> Iterator[Leftover]:
    """Uses of what has become private. A line above a method can make it so, which leaves the method unchanged."""
    context, changed = comparison.context, dict[int, Change]()
    for old, new in comparison.files.values():
        before = {symbol.key: Body(symbol, old, []) for symbol in old.symbols} if old else {}
        for body in (Body(symbol, new, []) for symbol in new.symbols) if new else ():
            if (was := before.get(body.symbol.key)) and _flags(was) != _flags(body):
                changed[body.symbol.key] = Change(was, body)
    for file in files_by_id(context.db, {edge.file for edge in edges_to(context.db, changed, USING)}).values():
        if not (unit := indexed_version(context, file).unit):
            continue
        for site, change in _bound_to(comparison, file, changed):
            could, can = (_can_use(unit, site, x.version, x.symbol) for x in (change.old or change.body, change.body))
            location = comparison.location(file.path, site.line)
            # Reflection quotes the name, and passes over visibility.
            if could and not can and not re.search(rf"""(?<!:)[:"']{re.escape(site.name)}""", location.text):
                breach = Breach.of(change, "is no longer visible from outside")
                yield Leftover(breach, location, "warning" if site.basis in GUESSES else "error")
