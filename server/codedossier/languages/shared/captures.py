"""What a language's queries say of each node. CONTRIBUTING.md explains each capture."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from tree_sitter import Node

from codedossier.languages.shared.reader import Matches

# Captures of a name, which is not also read as a reference.
_NAMES = ("name", "owner", "declared", "callee", "member", "label", "path", "alias")
# One statement may declare several names, each in a match of its own.
_REPEATED = ("name", "declared")


@dataclass(slots=True)
class Construct:
    """A node, with all that was captured beside it."""

    node: Node
    role: str
    parts: dict[str, list[Node]]

    def __contains__(self, capture: str) -> bool:
        return capture in self.parts

    def one(self, capture: str) -> Node | None:
        return self.parts[capture][0] if capture in self.parts else None

    def all(self, capture: str) -> list[Node]:
        return self.parts.get(capture, [])


class Captures:
    """Of several patterns for one node, the first gives its role, and the first to capture a part gives that part."""

    def __init__(self, matches: Matches, roles: Mapping[str, str]) -> None:
        """`roles` has the role for each capture that says what a node is."""
        # All of these are by node id.
        self.constructs: dict[int, Construct] = {}
        self.names: set[int] = set()
        # The name that a value is given, where the two have no node of their own.
        self.bound: dict[int, Node] = {}
        self._marked: defaultdict[str, set[int]] = defaultdict(set)
        for _, captures in sorted(matches, key=lambda match: match[0]):
            for capture, nodes in captures.items():
                self._marked[capture].update(node.id for node in nodes)
            if "bound" in captures:
                self.bound[captures["bound"][0].id] = captures["declared"][0]
                self.names.add(captures["declared"][0].id)
            elif subject := next((capture for capture in captures if capture.partition(".")[0] in roles), None):
                self._add(captures[subject][0], roles[subject.partition(".")[0]], captures)

    def _add(self, node: Node, role: str, captures: dict[str, list[Node]]) -> None:
        construct = self.constructs.setdefault(node.id, Construct(node, role, {}))
        if construct.role != role:
            return
        for capture, nodes in captures.items():
            known = construct.parts.setdefault(capture, [])
            if not known or capture in _REPEATED:
                known += [each for each in nodes if each not in known]
            if capture in _NAMES:
                self.names.update(each.id for each in nodes if each != node)

    def marks(self, node: Node, capture: str) -> bool:
        """Whether any pattern captured it so."""
        return node.id in self._marked[capture]
