"""The neighbourhood of a symbol or file, in both directions."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import Literal, get_args

from pydantic import Field

from codedossier.model import Channel
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.lookup import find_symbol_or_file
from codedossier.operations.answers.parts import SymbolOrPath
from codedossier.operations.answers.text import Span, Text, faint, place, row
from codedossier.store.files import File, file_at
from codedossier.store.graph import (
    CALLING,
    LINKING,
    WHOLE_FILE,
    Relation,
    imported_paths,
    importing_paths,
    library_names,
)
from codedossier.store.graph_arrays import sources_of, targets_of
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_in_file

Tie = Literal["extends", "implements", "overrides", "imports", "contains", "calls", Channel]
Way = Literal["out", "in"]

MAX_NODES = 500

_STORED: dict[Tie, tuple[Relation, ...]] = {
    "extends": ("extends",),
    "implements": ("implements",),
    "overrides": ("overrides",),
    "calls": tuple(each for each in CALLING if each not in LINKING),
    **{channel: (channel,) for channel in get_args(Channel)},
}
_PASSIVE: dict[Tie, str] = {
    "extends": "extended by",
    "implements": "implemented by",
    "overrides": "overridden by",
    "imports": "imported by",
    "contains": "contained in",
    "calls": "called by",
    **{channel: f"{channel} from" for channel in get_args(Channel)},
}


class GraphParameters(Parameters):
    symbol: SymbolOrPath
    relations: list[Tie] = Field([], description="Which to follow. All of them by default.")
    direction: Literal["out", "in", "both"] = Field("both", description="What it leads to, or what leads to it.")
    depth: int = Field(1, ge=1, le=10, description="How far to follow each relation.")
    limit: int = Field(20, ge=1, le=MAX_NODES, description="The most neighbours of one node by one relation.")
    format: Literal["tree", "mermaid"] = Field("tree", description="How the text is drawn.")


class Node(Part):
    # A symbol's id, or a file's path. One of the kind `library` is outside the workspace, and has no path or line.
    id: str
    name: str
    kind: str
    path: str
    line: int


class Edge(Part):
    source: str
    relation: Tie
    target: str
    # Whether it was followed from its source or from its target.
    direction: Way


class Graph(Answer):
    start: str
    nodes: list[Node]
    edges: list[Edge]
    format: Literal["tree", "mermaid"]

    def is_mermaid(self) -> bool:
        return self.format == "mermaid"

    def is_empty(self) -> bool:
        return not self.edges


def _title(node: Node) -> tuple[Span, ...]:
    if node.kind == "library":
        return Span(node.name, "name"), faint("  outside the workspace")
    if node.kind == "file":
        return (Span(node.path, "place"),)
    return place(node.path, node.line), Span("  "), Span(node.name, "name")


def _render_tree(graph: Graph) -> Text:
    nodes = {node.id: node for node in graph.nodes}
    branches: dict[tuple[Tie, Way], dict[str, list[str]]] = {}
    for edge in graph.edges:
        near, far = (edge.source, edge.target) if edge.direction == "out" else (edge.target, edge.source)
        branches.setdefault((edge.relation, edge.direction), {}).setdefault(near, []).append(far)
    yield row(*_title(nodes[graph.start]))
    for (relation, way), below in branches.items():
        yield row("  ", Span(relation if way == "out" else _PASSIVE[relation], "heading"))
        waiting = [(each, 2) for each in reversed(below.pop(next(iter(below))))]
        while waiting:
            each, level = waiting.pop()
            yield row("  " * level, *_title(nodes[each]))
            waiting += ((further, level + 1) for further in reversed(below.pop(each, [])))
    if not branches:
        yield row(faint("  nothing is tied to it"))


def _render_mermaid(graph: Graph) -> Text:
    numbers = {node.id: number for number, node in enumerate(graph.nodes)}
    yield row("flowchart LR")
    for node in graph.nodes:
        label = "".join(f"#{ord(letter)};" if letter in '"#<>&`' else letter for letter in node.name)
        yield row(f'  n{numbers[node.id]}["{label}"]')
    for source, relation, target in dict.fromkeys((edge.source, edge.relation, edge.target) for edge in graph.edges):
        yield row(f"  n{numbers[source]} -->|{relation}| n{numbers[target]}")


def _render(graph: Graph) -> Text:
    return _render_mermaid(graph) if graph.format == "mermaid" else _render_tree(graph)


# A text is the name of something outside the workspace.
Subject = StoredSymbol | File | str


def _node(subject: Subject) -> Node:
    if isinstance(subject, str):
        return Node(id=f"library {subject}", name=subject, kind="library", path="", line=0)
    if isinstance(subject, File):
        return Node(id=subject.path, name=subject.path, kind="file", path=subject.path, line=1)
    return Node(id=subject.id, name=subject.qualified_name, kind=subject.kind, path=subject.path, line=subject.line)


def _files(db: Connection, paths: list[str]) -> list[Subject]:
    return [file for path in paths if (file := file_at(db, path))]


def _neighbours(db: Connection, subject: Subject, relation: Tie, way: Way) -> list[Subject]:
    if isinstance(subject, str):
        return []
    file, source = (subject.id, WHOLE_FILE) if isinstance(subject, File) else (subject.file, subject.key)
    outside = library_names(db, file, source, relation) if way == "out" else []
    return [*_own_neighbours(db, subject, relation, way), *outside]


def _own_neighbours(db: Connection, subject: StoredSymbol | File, relation: Tie, way: Way) -> list[Subject]:
    if relation == "contains" and way == "out":
        file, parent = (subject.id, None) if isinstance(subject, File) else (subject.file, subject.key)
        return [each for each in symbols_in_file(db, file) if each.parent == parent and each.kind != "block"]
    if isinstance(subject, File):
        if relation != "imports":
            return []
        return _files(db, imported_paths(db, subject.id) if way == "out" else importing_paths(db, subject.path))
    if relation == "contains":
        return [*symbols_by_key(db, [subject.parent]).values()] if subject.parent else _files(db, [subject.path])
    keys = (targets_of if way == "out" else sources_of)(db, [subject.key], _STORED.get(relation, ()))
    ordered = sorted(symbols_by_key(db, keys).values(), key=lambda each: each.is_test)
    return [*ordered]


def _branches(asked: GraphParameters) -> Iterator[tuple[Tie, Way]]:
    for relation in dict.fromkeys(asked.relations or get_args(Tie)):
        yield from ((relation, way) for way in get_args(Way) if asked.direction in (way, "both"))


def _follow(
    db: Connection, start: Subject, relation: Tie, way: Way, asked: GraphParameters, nodes: dict[Subject, Node]
) -> tuple[list[Edge], int]:
    """The edges of one relation in one direction, and how many were left out. It adds their ends to `nodes`."""
    edges, cut, frontier, seen = [], 0, [start], {start}
    for _ in range(asked.depth):
        level, frontier = frontier, []
        for near in level:
            found = _neighbours(db, near, relation, way)
            kept = found[: max(min(asked.limit, MAX_NODES - len(nodes)), 0)]
            cut += len(found) - len(kept)
            for far in kept:
                nodes.setdefault(far, _node(far))
                source, target = (near, far) if way == "out" else (far, near)
                edges.append(Edge(source=nodes[source].id, relation=relation, target=nodes[target].id, direction=way))
            frontier += (far for far in kept if far not in seen)
            seen.update(kept)
    return edges, cut


@operation(needs=["graph"], render=_render)
def graph(context: Context, asked: GraphParameters) -> Graph:
    """Show what a symbol or file extends, implements, imports, contains and calls, and the reverse of each.

    Use it for a class hierarchy, the implementations of an interface, a file's imports, or a Mermaid diagram.
    For the lines of calls, use callers.
    """
    symbol, file = find_symbol_or_file(context, asked.symbol)
    root: Subject = symbol or file
    nodes, edges, cut = {root: _node(root)}, list[Edge](), 0
    for relation, way in _branches(asked):
        # Only files import, so a symbol that is asked about imports by name answers for its file.
        start = file if relation == "imports" and asked.relations else root
        nodes.setdefault(start, _node(start))
        followed, left_out = _follow(context.db, start, relation, way, asked, nodes)
        edges, cut = edges + followed, cut + left_out
    notes = [f"Left out {cut:,} more. Raise `limit`; a graph holds {MAX_NODES} nodes at most."] if cut else []
    return Graph(start=nodes[root].id, nodes=list(nodes.values()), edges=edges, format=asked.format, notes=notes)
