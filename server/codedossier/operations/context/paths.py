"""The calls that join some symbols, and the routes that lead to them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from sqlite3 import Connection

from codedossier.graph.walk import Reach, steps_from, steps_to
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.context.brief import Path
from codedossier.store.graph import CALLING
from codedossier.store.links import routes_of
from codedossier.store.symbol_table import SymbolTable
from codedossier.store.symbols import symbols_by_key

# A page that only links to a route does not run it, and a table or a setting runs nothing.
_RUNNING = [relation for relation in CALLING if relation not in ("request", "route", "query", "config")]
_ROUTED_SYMBOLS = 3
_MAX_DEPTH, _MAX_REACHED = 5, 400

Chain = list[int]


def _from_a_route(db: Connection, table: SymbolTable, key: int) -> tuple[str, Chain] | None:
    """The nearest route, with the way from its handler."""
    reach, following = Reach.starting_at(db, [key], "callers"), dict[int, int]()
    while reach.frontier and reach.depth <= _MAX_DEPTH and len(reach.distances) <= _MAX_REACHED:
        if route := next((each for each in routes_of(db, reach.frontier) if not each.is_test), None):
            chain = [route.handler]
            while chain[-1] != key:
                chain.append(following[chain[-1]])
            return route.title, chain
        for step in sorted(reach.advance(_RUNNING)):
            following.setdefault(step.source, step.target)
        reach.frontier -= table.tests_among(reach.frontier)
    return None


def _ties(db: Connection, table: SymbolTable, keys: Sequence[int]) -> list[Chain]:
    """From one of them to another, directly or through one function. Those of the first come first."""
    ranks, calls = {key: rank for rank, key in enumerate(keys)}, sorted(steps_from(db, keys, _RUNNING))
    ties = {(step.source, step.target): [step.source, step.target] for step in calls if step.target in ranks}
    between = {step.target for step in calls} - ranks.keys()
    between -= table.tests_among(between)
    for last in sorted(step for step in steps_to(db, keys, _RUNNING) if step.source in between):
        for first in (step for step in calls if step.target == last.source):
            ties.setdefault((first.source, last.target), [first.source, first.target, last.target])
    distinct = (chain for chain in ties.values() if chain[0] != chain[-1])
    return sorted(distinct, key=lambda chain: (len(chain), ranks[chain[0]] + ranks[chain[-1]], chain))


def _extended(chains: list[Chain], tie: Chain, may_prepend: int) -> bool:
    for position, chain in enumerate(chains):
        if chain[-1] == tie[0] and set(tie[1:]).isdisjoint(chain):
            chain.extend(tie[1:])
            return True
        if position >= may_prepend and chain[0] == tie[-1] and set(tie[:-1]).isdisjoint(chain):
            chain[:0] = tie[:-1]
            return True
    return False


def _chains(db: Connection, table: SymbolTable, keys: Sequence[int], limit: int) -> Iterator[tuple[str | None, Chain]]:
    routes, chains = list[str | None](), list[Chain]()
    for key in keys[:_ROUTED_SYMBOLS]:
        if found := _from_a_route(db, table, key):
            route, chain = found
            # It starts where it leaves those before it.
            known = max((at for at, step in enumerate(chain) if any(step in other for other in chains)), default=None)
            # A handler's route stands beside its name.
            if len(chain := chain[known:]) > 1 and (known is None or not _extended(chains, chain, len(routes))):
                routes.append(route if known is None else None)
                chains.append(chain)
    for tie in _ties(db, table, keys):
        is_known = any({tie[0], tie[-1]} <= set(chain) or {*pairwise(tie)} & {*pairwise(chain)} for chain in chains)
        if not is_known and not _extended(chains, tie, len(routes)) and len(chains) < limit:
            chains.append(tie)
    return ((routes[at] if at < len(routes) else None, chain) for at, chain in enumerate(chains[:limit]))


def paths_among(context: Context, keys: Sequence[int], limit: int) -> list[Path]:
    chains = list(_chains(context.db, context.index.symbol_table, keys, limit))
    symbols = symbols_by_key(context.db, {key for _, chain in chains for key in chain})
    return [Path(route=route, steps=[Symbol.of(symbols[key]) for key in chain]) for route, chain in chains]
