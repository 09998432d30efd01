"""What a request or a function does, in the order in which it is written."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from codedossier.frameworks.asking import routes_for
from codedossier.graph.walk import steps_from
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.parts import Symbol, SymbolReference
from codedossier.operations.answers.sites import SiteReader
from codedossier.operations.answers.text import Span, Text, faint, place, row
from codedossier.store.graph import LinkedSite, Status
from codedossier.store.links import routes_of
from codedossier.store.symbols import StoredSymbol, symbols_by_key

Action = Literal["hook", "handler", "calls", "reads", "writes", "queries", "renders", "enqueues", "requests"]

MAX_FUNCTIONS = 400
_ACTIONS: dict[str, Action] = {
    "calls": "calls",
    "calls exactly": "calls",
    "passes": "calls",
    "hook": "hook",
    "query": "queries",
    "template": "renders",
    "event": "enqueues",
    "request": "requests",
}
_QUERIES = ("reads", "writes", "queries")
_ACCESSES: dict[str, Action] = {"reads": "reads", "writes": "writes"}


class FlowParameters(Parameters):
    symbol: SymbolReference
    depth: int = Field(5, ge=1, le=20, description="How many calls deep to go.")
    limit: int = Field(80, ge=1, le=10_000, description="How many steps to list.")


class Step(Part):
    action: Action
    # Of the function, table, template, event or URL.
    name: str
    # It is a part of the nearest step before it that is less deep.
    depth: int
    # Where it is written.
    path: str
    line: int
    status: Status = "resolved"
    targets: list[Symbol]
    # Those that a query names.
    columns: list[str] = []


class Flow(Answer):
    symbol: Symbol
    steps: list[Step]


def _render(flow: Flow) -> Text:
    yield row(*flow.symbol.title())
    for step in flow.steps:
        is_function = step.action in ("hook", "handler", "calls") and step.targets
        where = step.targets[0] if is_function else step
        leads_to = [each.qualified_name for each in step.targets if step.action in ("requests", "enqueues")]
        remark = f" → {', '.join(leads_to)}" if leads_to else f"  {step.status}" if step.status != "resolved" else ""
        remark += f" ({', '.join(step.columns)})" if step.columns else ""
        action = Span(f"{step.action} ", "faint" if step.action == "calls" else "heading")
        yield row(
            "  " * (step.depth + 1),
            action,
            Span(step.name, "name"),
            faint(f"{remark}  "),
            place(where.path, where.line),
        )


class _Walk:
    """Goes into each function once. A call is kept if it leads to a link, or is made by the handler itself."""

    def __init__(self, context: Context, max_depth: int) -> None:
        self._context = context
        self._reader = SiteReader(context)
        self._max_depth = max_depth
        self.entered: set[int] = set()
        self.was_cut = False

    def hooks(self, keys: Sequence[int]) -> list[Step]:
        """A class stands for its methods."""
        known = symbols_by_key(self._context.db, keys)
        parents = {hook.parent for hook in known.values()}
        return [step for key in keys if key in known and key not in parents for step in self.start("hook", known[key])]

    def start(self, action: Action, symbol: StoredSymbol) -> list[Step]:
        if symbol.key in self.entered:
            return []
        here = Step(
            action=action,
            name=symbol.qualified_name,
            depth=0,
            path=symbol.path,
            line=symbol.line,
            targets=[Symbol.of(symbol)],
        )
        return [here, *self._inside(symbol, 1, keeps_calls=action == "handler")]

    def _inside(self, symbol: StoredSymbol, depth: int, keeps_calls: bool = False) -> list[Step]:
        if symbol.key in self.entered:
            return []
        if depth > self._max_depth or len(self.entered) >= MAX_FUNCTIONS:
            self.was_cut = True
            return []
        self._context.stop_if_cancelled()
        self.entered.add(symbol.key)
        sites = [site for site in self._reader.written_in(symbol.file, symbol.key) if _is_step(symbol, site)]
        ordered = sorted(sites, key=lambda site: (site.relation != "hook", site.line))
        first_ones: dict[object, LinkedSite] = {}
        for site in ordered:
            # Each query is a step. Anything else is one where it is first written.
            first_ones.setdefault(
                (site.relation, site.name, site.targets, site.relation == "query" and site.line), site
            )
        return _folded(
            [step for site in first_ones.values() for step in self._steps(symbol, site, depth, keeps_calls)], depth
        )

    def _steps(self, symbol: StoredSymbol, site: LinkedSite, depth: int, keeps_calls: bool) -> Iterator[Step]:
        action = _ACCESSES.get(site.basis, "queries") if site.relation == "query" else _ACTIONS[site.relation]
        targets = self._targets(symbol, site)

        def step(name: str, shown: list[StoredSymbol]) -> Step:
            at = {"depth": depth, "path": symbol.path, "line": site.line, "status": site.status}
            return Step.model_validate({"action": action, "name": name, "targets": list(map(Symbol.of, shown)), **at})

        if action not in ("calls", "hook"):
            yield step(site.name, targets)
            yield from (each for target in targets if action == "renders" for each in self._inside(target, depth + 1))
            return
        for target in (each for each in targets if each.key not in self.entered and each.kind != "class"):
            if (inner := self._inside(target, depth + 1)) or action == "hook" or (keeps_calls and site.is_call):
                yield from (step(target.qualified_name, [target]), *inner)

    def _targets(self, symbol: StoredSymbol, site: LinkedSite) -> list[StoredSymbol]:
        db, keys = self._context.db, set(site.targets if site.status == "resolved" else ())
        if site.relation == "calls":
            keys |= {step.target for step in steps_from(db, [symbol.key], ["calls"]) if step.named in site.targets}
        return [each for each in symbols_by_key(db, keys).values() if symbol.is_test or not each.is_test]


def _folded(steps: list[Step], depth: int) -> list[Step]:
    """A column joins the query on its line. A query that the function called there has just shown is left out."""
    queries = [step for step in steps if step.depth == depth and step.action in _QUERIES]
    tables = {step.line: step for step in reversed(queries) if not _is_column(step)}
    kept: list[Step] = []
    for step in steps:
        is_own_query = step.depth == depth and step.action in _QUERIES
        if is_own_query and _is_column(step) and step.line in tables:
            tables[step.line].columns.append(step.targets[0].name)
        elif not (is_own_query and kept and _repeats(step, kept[-2:])):
            kept.append(step)
    return kept


def _is_column(step: Step) -> bool:
    return bool(step.targets) and step.targets[0].kind == "field"


def _repeats(query: Step, before: list[Step]) -> bool:
    call, inner = before[0], before[-1]
    is_same = (inner.action, inner.name, inner.depth) == (query.action, query.name, query.depth + 1)
    return is_same and (call.action, call.line) == ("calls", query.line)


def _is_step(symbol: StoredSymbol, site: LinkedSite) -> bool:
    # A page's links are followed later, if at all, and a route's name only makes a URL.
    if (symbol.kind == "template" and site.relation in ("request", "query")) or (
        site.relation == "request" and " " not in site.name
    ):
        return False
    is_function = site.is_call or site.relation in ("passes", "hook")
    return site.relation in _ACTIONS and (site.status == "resolved" or not is_function)


@operation(needs=["graph"], render=_render)
def flow(context: Context, asked: FlowParameters) -> Flow:
    """Follow a request or function in order: its guards, its calls, and what it reads, writes, renders and enqueues.

    Use it to learn what an endpoint does. Give a URL such as POST /orders/42, or a name. For every call, use callees.
    """
    db, symbol = context.db, find_symbol(context, asked.symbol)
    named = [route for route in routes_for(db, asked.symbol.strip()) if route.handler == symbol.key]
    route, walk = next(iter(named or routes_of(db, [symbol.key])), None), _Walk(context, asked.depth)
    steps = walk.hooks(route.hooks if route else ())
    # The handler has links to all of its hooks, and these are not to be reached by way of them.
    later = set(route.later_hooks if route else ()) - walk.entered
    walk.entered = (walk.entered | later) - {symbol.key}
    steps += walk.start("handler", symbol)
    walk.entered -= later
    steps += walk.hooks(route.later_hooks if route else ())
    notes = [f"Calls were followed {asked.depth} deep, into {MAX_FUNCTIONS} functions at most."] if walk.was_cut else []
    if len(steps) > asked.limit:
        notes.append(f"Listed {asked.limit:,} of {len(steps):,} steps. Raise `limit` for the rest.")
    return Flow(symbol=Symbol.of(symbol), steps=steps[: asked.limit], notes=notes)
