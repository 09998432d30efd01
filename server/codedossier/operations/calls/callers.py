"""Who calls a symbol, and what it calls."""

from collections.abc import Sequence
from functools import partial

from pydantic import Field

from codedossier.graph.possible import candidates, files_naming, loose_sites, may_reach, written_name
from codedossier.graph.walk import Direction, Reach, Step, with_members
from codedossier.model import Kind, NotFound
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.parts import Symbol, SymbolReference
from codedossier.operations.answers.sites import Site, SiteReader, site_row
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.store.graph import (
    CALLING,
    LINKING,
    USING,
    ImplicitUse,
    LinkedSite,
    edges_to,
    files_with_loose_name,
    implicit_use_of,
)
from codedossier.store.links import ambiguous_links_to, links_named
from codedossier.store.names import name_parts, symbols_fitting
from codedossier.store.symbols import StoredSymbol, first_symbols, symbols_by_key
from codedossier.wording import counted, first_few

MAX_DEPTH = 10
# A further level is not searched from more symbols than this.
MAX_REACHED = 5_000
MAX_FILES_FOR_POSSIBLE = 100
_SITES_SHOWN = 3
_POSSIBLE_SHOWN = 10
_LINES_SHOWN = 10
_NAMES_SHOWN = 12

_IMPLICIT_USES: dict[ImplicitUse, str] = {
    "entry point": "It is an entry point: a framework or the runtime calls it.",
    "export": "It is exported, so code outside the workspace may use it.",
    "override": "It overrides or implements another method, and may be called through that.",
    "possible override": "Its class extends a library's, which may call it.",
    "kept": "It may be needed all the same: it is a variant for other conditions, or is reached without its name.",
}


class CallParameters(Parameters):
    symbol: SymbolReference
    depth: int = Field(1, ge=1, le=MAX_DEPTH, description="How many calls away to go.")
    limit: int = Field(50, ge=1, le=10_000, description="How many symbols to list, the nearest first.")


class Neighbour(Symbol):
    is_test: bool
    depth: int = 1
    # Beyond depth 1, the id of the listed symbol that it is next to.
    via: str | None = None
    sites: list[Site]


class Neighbours(Answer):
    symbol: Symbol
    total: int
    # Tied to it only by ambiguous calls.
    possible: list[Neighbour]
    possible_total: int


class Callers(Neighbours):
    callers: list[Neighbour]

    def is_empty(self) -> bool:
        return not self.callers


class Callees(Neighbours):
    callees: list[Neighbour]


def _render_tree(found: Sequence[Neighbour]) -> Text:
    below: dict[str | None, list[Neighbour]] = {}
    for each in found:
        below.setdefault(each.via, []).append(each)
    waiting = below.get(None, [])[::-1]
    while waiting:
        each = waiting.pop()
        indent = "  " * each.depth
        yield row(indent, *each.title())
        yield from (site_row(site, indent, each.path) for site in each.sites[:_SITES_SHOWN])
        if rest := each.sites[_SITES_SHOWN:]:
            lines = first_few([str(site.line) for site in rest], _LINES_SHOWN)
            yield row(faint(f"{indent}      and {len(rest):,} more: {lines}"))
        waiting += below.pop(each.id, [])[::-1]


def _render(answer: Neighbours, found: Sequence[Neighbour], noun: str) -> Text:
    yield row(*answer.symbol.title(), "  ", Span(counted(answer.total, noun), "heading"))
    yield from _render_tree(found)
    if answer.possible:
        yield row()
        yield heading(f"{counted(answer.possible_total, f'possible {noun}')}, by ambiguous names")
        yield from _render_tree(answer.possible[:_POSSIBLE_SHOWN])
        if answer.possible_total > _POSSIBLE_SHOWN:
            yield row(faint(f"  and {answer.possible_total - _POSSIBLE_SHOWN:,} more"))


def _render_callers(answer: Callers) -> Text:
    return _render(answer, answer.callers, "user" if answer.symbol.kind in ("class", "field") else "caller")


def _render_callees(answer: Callees) -> Text:
    return _render(answer, answer.callees, "callee")


def _test_doubles(context: Context, steps: list[Step]) -> set[int]:
    """The overrides in tests that only production code leads to."""
    tests = context.index.symbol_table.tests_among(key for step in steps for key in (step.source, step.target))
    called = {step.target for step in steps if step.source in tests or not step.is_through_override}
    return {step.target for step in steps if step.target in tests} - called


def _neighbours(
    context: Context, keys: list[int], direction: Direction, asked: CallParameters, notes: list[str]
) -> tuple[list[Neighbour], set[int]]:
    """Those within the limit, and the keys of all."""
    reach, reader = Reach.starting_at(context.db, keys, direction), SiteReader(context)
    listed: dict[int, Neighbour] = {}
    reached, doubles = set[int](), set[int]()
    while reach.frontier and reach.depth < asked.depth:
        if len(reached) > MAX_REACHED:
            notes.append(f"The search stopped at depth {reach.depth}, past its limit of {MAX_REACHED:,} symbols.")
            break
        level: dict[int, list[Step]] = {}
        found = reach.advance(USING if direction == "callers" else CALLING)
        if direction == "callees":
            doubles |= _test_doubles(context, found)
            found, reach.frontier = [step for step in found if step.target not in doubles], reach.frontier - doubles
        for step in found:
            if reach.far_end(step) not in reached:
                level.setdefault(reach.far_end(step), []).append(step)
        reached.update(level)
        shown = []
        for symbol in first_symbols(context.db, level, asked.limit - len(listed)):
            steps, via = level[symbol.key], None
            if reach.depth > 1:
                via = min(listed.keys() & map(reach.near_end, steps), key=lambda key: listed[key].id, default=None)
                steps = [step for step in steps if reach.near_end(step) == via]
            more = {"depth": reach.depth, "via": via and listed[via].id, "sites": reader.of_steps(steps)}
            shown.append((symbol.key, Neighbour.of(symbol, is_test=symbol.is_test, **more)))
        # Callees read best in the order in which they are called.
        listed.update(sorted(shown, key=lambda pair: _first_line(pair[1])) if direction == "callees" else shown)
    if doubles:
        notes.append(f"Left out: {counted(len(doubles), 'override')} in tests.")
    if len(reached) > len(listed):
        notes.append(f"Listed {len(listed):,} of {len(reached):,}. Raise `limit` for the rest.")
    return list(listed.values()), reached


def _first_line(neighbour: Neighbour) -> int:
    return neighbour.sites[0].line if neighbour.sites else 0


@operation(needs=["graph"], render=_render_callers)
def callers(context: Context, asked: CallParameters) -> Callers:
    """List what calls a function, or uses a class or field, with the line of each call.

    Use it before changing a signature. Calls through an interface are included. An empty answer proves nothing: read
    the possible callers and the notes. For everything affected, use impact.
    """
    if readers := _readers_of_setting(context, asked):
        return readers
    try:
        symbol = find_symbol(context, asked.symbol)
    except NotFound:
        if stranded := _callers_of_lost_name(context, asked):
            return stranded
        raise
    notes: list[str] = []
    found, reached = _neighbours(context, [symbol.key], "callers", asked, notes)
    possible, possible_total = _possible_callers(context, symbol, reached, asked.limit, notes)
    implicit_use = implicit_use_of(context.db, symbol.key)
    if implicit_use == "entry point" or (implicit_use and not found):
        notes.append(_IMPLICIT_USES[implicit_use])
    return Callers(
        symbol=Symbol.of(symbol),
        callers=found,
        total=len(reached),
        possible=possible,
        possible_total=possible_total,
        notes=notes,
    )


def _readers_of_setting(context: Context, asked: CallParameters) -> Callers | None:
    """A key is no symbol: the text that defines it defines others too, and the environment may be all that does."""
    db, key = context.db, asked.symbol.strip()
    # One that is defined in code has edges like any variable.
    is_used_symbol = edges_to(db, [each.key for each in symbols_fitting(db, key)], USING)
    if is_used_symbol or not (links := links_named(db, "config", key)):
        return None
    defining = first_symbols(db, {target for link in links for target in link.targets}, _NAMES_SHOWN)
    places = ", ".join(dict.fromkeys(each.path for each in defining)) or "no file of the workspace"
    answer = _callers_of_name(context, key, "field", [link.as_site() for link in links], asked.limit, defining)
    answer.notes.append(f"It is a setting, defined in {places}.")
    return answer


def _callers_of_lost_name(context: Context, asked: CallParameters) -> Callers | None:
    """Halfway through a rename, calls still have a name that no symbol has."""
    db, name = context.db, "".join(name_parts(asked.symbol.strip())[-1:])
    loose = loose_sites(db, files_with_loose_name(db, [name])[:MAX_FILES_FOR_POSSIBLE])
    if not (sites := [site for _, site in loose if (site.name, site.status) == (name, "unresolved")]):
        return None
    answer = _callers_of_name(context, name, "function", sites, asked.limit, [])
    answer.notes.append(
        "No symbol has this name, and these calls are bound to nothing. For every line, use references."
    )
    return answer


def _callers_of_name(
    context: Context, name: str, kind: Kind, sites: list[LinkedSite], limit: int, defining: list[StoredSymbol]
) -> Callers:
    """For what is no symbol. It stands where it is first defined, or else where it is first used."""
    reader, sources = SiteReader(context), {site.source for site in sites}
    found = [
        Neighbour.of(
            each,
            is_test=each.is_test,
            sites=[reader.show(each.path, each.file, site) for site in sites if site.source == each.key],
        )
        for each in first_symbols(context.db, sources, limit)
    ]
    place = (Symbol.of(defining[0]) if defining else found[0]).model_dump(include=set(Symbol.model_fields) - {"route"})
    symbol = Symbol(**place | {"name": name, "qualified_name": name, "kind": kind})
    return Callers(symbol=symbol, callers=found, total=len(sources), possible=[], possible_total=0)


def _possible_callers(
    context: Context, symbol: StoredSymbol, certain: set[int], limit: int, notes: list[str]
) -> tuple[list[Neighbour], int]:
    files = files_naming(context.db, [symbol])
    by_source: dict[int, list[LinkedSite]] = {}
    unresolved = 0
    for _, site in loose_sites(context.db, files[:MAX_FILES_FOR_POSSIBLE]):
        unresolved += site.status == "unresolved" and site.name == written_name(symbol)
        if may_reach(site, symbol) and site.source not in certain:
            by_source.setdefault(site.source, []).append(site)
    for _, link in ambiguous_links_to(context.db, symbol.key):
        if link.source not in certain:
            by_source.setdefault(link.source, []).append(link.as_site())
    if unresolved:
        notes.append(f"{counted(unresolved, 'unresolved call carries', 'unresolved calls carry')} this name.")
    if len(files) > MAX_FILES_FOR_POSSIBLE:
        notes.append(f"Possible callers come from {MAX_FILES_FOR_POSSIBLE} of the {len(files):,} files with this name.")
    reader = SiteReader(context)
    sources = sorted(symbols_by_key(context.db, by_source).values(), key=lambda source: source.is_test)
    return [
        Neighbour.of(
            each, is_test=each.is_test, sites=[reader.show(each.path, each.file, s) for s in by_source[each.key]]
        )
        for each in sources[:limit]
    ], len(sources)


@operation(needs=["graph"], render=_render_callees)
def callees(context: Context, asked: CallParameters) -> Callees:
    """List the functions of the workspace that a function or class calls, in the order of its calls.

    Use it to follow what something does without reading each file. Not for calls into libraries, which it only names.
    """
    symbol = find_symbol(context, asked.symbol)
    keys, reader = with_members(context.db, symbol), SiteReader(context)
    notes: list[str] = []
    found, reached = _neighbours(context, keys, "callees", asked, notes)
    sites = [
        site for key in keys for site in reader.written_in(symbol.file, key) if site.is_call or site.relation in LINKING
    ]
    options, show = _possible_callees(context, symbol, sites, reached), partial(reader.show, symbol.path, symbol.file)
    listed = list(options.items())[: asked.limit]
    for status, words in (("unresolved", "Unresolved"), ("external", "Outside the workspace")):
        if names := list(dict.fromkeys(site.name for site in sites if site.status == status)):
            notes.append(f"{words}: {first_few(names, _NAMES_SHOWN)}.")
    return Callees(
        symbol=Symbol.of(symbol),
        callees=found,
        total=len(reached),
        possible=[Neighbour.of(each, is_test=each.is_test, sites=list(map(show, own))) for each, own in listed],
        possible_total=len(options),
        notes=notes,
    )


def _possible_callees(
    context: Context, symbol: StoredSymbol, sites: list[LinkedSite], certain: set[int]
) -> dict[StoredSymbol, list[LinkedSite]]:
    """Each with the ambiguous calls that may run it."""
    by_target: dict[StoredSymbol, list[LinkedSite]] = {}
    for site in (site for site in sites if site.status == "ambiguous"):
        for candidate in candidates(context.db, site, symbol.language):
            if candidate.key not in certain and (symbol.is_test or not candidate.is_test):
                by_target.setdefault(candidate, []).append(site)
    return by_target
