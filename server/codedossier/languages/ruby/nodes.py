"""The shapes in Ruby's syntax tree that macros are made of."""

from dataclasses import dataclass, replace

from tree_sitter import Node

from codedossier.languages.shared.reader import children, text_of

_LISTS = ("array", "symbol_array", "string_array")
_QUOTED = ("string", "delimited_symbol", "bare_symbol", "bare_string")


@dataclass(slots=True)
class Call:
    name: str
    # Where the name is written.
    at: Node
    receiver: Node | None
    arguments: list[Node]
    block: Node | None

    @property
    def positional(self) -> list[Node]:
        return [node for node in self.arguments if node.type not in ("pair", "block_argument")]

    @property
    def first(self) -> str:
        """The first argument, if that is a literal."""
        return literal(self.arguments[0]) if self.arguments else ""

    @property
    def pairs(self) -> list[tuple[Node, Node | None]]:
        return pairs_in(self.arguments)

    def option(self, name: str) -> Node | None:
        return next((value for key, value in self.pairs if literal(key) == name), None)

    def sent(self) -> "Call":
        """The call that `send(:name, ...)` makes."""
        return replace(self, name=self.first, at=self.arguments[0], arguments=self.arguments[1:])


def call_at(node: Node) -> Call:
    """`node` is a call, or an identifier that is no variable."""
    if node.type != "call":
        return Call(text_of(node), node, None, [], None)
    field = node.child_by_field_name
    name = field("method")
    return Call(
        text_of(name) if name else "call", name or node, field("receiver"), children(field("arguments")), field("block")
    )


def pairs_in(nodes: list[Node]) -> list[tuple[Node, Node | None]]:
    pairs = (node for node in nodes if node.type == "pair")
    return [(pair.children[0], pair.child_by_field_name("value")) for pair in pairs]


def literal(node: Node | None) -> str:
    """What a symbol or a string says. Empty for anything else, and where that is computed."""
    if node is None:
        return ""
    if node.type in ("simple_symbol", "hash_key_symbol"):
        return text_of(node).removeprefix(":")
    parts = node.named_children if node.type in _QUOTED else []
    return text_of(parts[0]) if len(parts) == 1 and parts[0].type == "string_content" else ""


def literals(*nodes: Node | None) -> list[tuple[str, Node]]:
    """Those among the nodes, and in the lists among them."""
    items = (item for node in nodes if node for item in (node.named_children if node.type in _LISTS else [node]))
    return [(text, item) for item in items if (text := literal(item))]


def statements(node: Node | None) -> list[Node]:
    """Those directly in a block or a class."""
    return children(node.child_by_field_name("body")) if node else []


def is_constant(node: Node | None) -> bool:
    return node is not None and node.type in ("constant", "scope_resolution")
