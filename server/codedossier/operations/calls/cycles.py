"""Files that import each other, and functions that call each other."""

from typing import Literal

from pydantic import Field

from codedossier.graph.cycles import cyclic_groups, shortest_cycle
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import in_scope, scope_prefix
from codedossier.operations.answers.parts import ShortText, Symbol
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.store.files import files_by_id
from codedossier.store.graph_arrays import calls_outside_tests, imports_at_load
from codedossier.store.symbols import symbols_by_key
from codedossier.wording import counted

MAX_MEMBERS_LISTED = 100


class CycleParameters(Parameters):
    scope: ShortText | None = Field(None, description="A folder or file. Lists the groups that have a member in it.")
    level: Literal["file", "function", "both"] = Field("both", description="Imports, calls, or both.")
    limit: int = Field(20, ge=1, le=1000, description="How many groups of each level to list, the largest first.")


class FileCycle(Part):
    size: int
    members: list[str]
    # Each imports the next, and the last imports the first.
    shortest: list[str]


class FunctionCycle(Part):
    size: int
    members: list[Symbol]
    shortest: list[Symbol]


class Cycles(Answer):
    files: list[FileCycle] = []
    functions: list[FunctionCycle] = []
    # The number of groups at each level that was asked for.
    totals: dict[Literal["file", "function"], int] = {}

    def is_empty(self) -> bool:
        return not any(self.totals.values())


def _render(cycles: Cycles) -> Text:
    if "file" in cycles.totals:
        yield heading(f"{counted(cycles.totals['file'], 'group')} of files that import each other")
    for group in cycles.files:
        yield row(f"  {counted(group.size, 'file')}", faint(", with this shortest cycle:"))
        yield from (row(faint("    → "), Span(path, "place")) for path in group.shortest)
    if len(cycles.totals) > 1:
        yield row()
    if "function" in cycles.totals:
        yield heading(f"{counted(cycles.totals['function'], 'group')} of functions that call each other")
    for functions in cycles.functions:
        yield row(f"  {counted(functions.size, 'function')}", faint(", with this shortest cycle:"))
        yield from (row(faint("    → "), *symbol.title()) for symbol in functions.shortest)


@operation(needs=["graph"], render=_render)
def cycles(context: Context, asked: CycleParameters) -> Cycles:
    """Find groups of files that import each other and of functions that call each other, with a shortest cycle of each.

    Use it before splitting or layering modules. Type-only and lazy imports, tests and plain recursion do not count.
    For the cycles that your change adds, use review.
    """
    prefix, answer = scope_prefix(context, asked.scope), Cycles()
    if asked.level != "function":
        answer.files, answer.totals["file"] = _file_cycles(context, prefix, asked.limit)
    if asked.level != "file":
        answer.functions, answer.totals["function"] = _function_cycles(context, prefix, asked.limit)
    if max(answer.totals.values()) > asked.limit:
        answer.notes.append(f"Listed the {asked.limit:,} largest groups. Raise `limit` for the rest.")
    return answer


Group = tuple[list[int], list[tuple[int, int]]]


def _in_scope(groups: list[list[tuple[int, int]]], places: dict[int, tuple[str, int]], prefix: str) -> list[Group]:
    """The members and edges of each, the largest first. A group's members in the scope come first."""
    found = []
    for edges in groups:
        nodes = {source for source, _ in edges}
        if nodes <= places.keys() and any(in_scope(places[node][0], prefix) for node in nodes):
            found.append((sorted(nodes, key=lambda node: (not in_scope(places[node][0], prefix), places[node])), edges))
    return sorted(found, key=lambda group: (-len(group[0]), places[group[0][0]]))


def _file_cycles(context: Context, prefix: str, limit: int) -> tuple[list[FileCycle], int]:
    found = cyclic_groups(imports_at_load(context.db))
    files = files_by_id(context.db, {source for edges in found for source, _ in edges})
    places = {file.id: (file.path, 0) for file in files.values()}
    groups = _in_scope(found, places, prefix)
    return [
        FileCycle(
            size=len(members),
            members=[places[each][0] for each in members[:MAX_MEMBERS_LISTED]],
            shortest=[places[each][0] for each in shortest_cycle(edges, members)],
        )
        for members, edges in groups[:limit]
    ], len(groups)


def _function_cycles(context: Context, prefix: str, limit: int) -> tuple[list[FunctionCycle], int]:
    found = cyclic_groups(calls_outside_tests(context.db))
    symbols = symbols_by_key(context.db, {source for edges in found for source, _ in edges})
    groups = _in_scope(found, {key: (each.path, each.line) for key, each in symbols.items()}, prefix)
    return [
        FunctionCycle(
            size=len(members),
            members=[Symbol.of(symbols[each]) for each in members[:MAX_MEMBERS_LISTED]],
            shortest=[Symbol.of(symbols[each]) for each in shortest_cycle(edges, members)],
        )
        for members, edges in groups[:limit]
    ], len(groups)
