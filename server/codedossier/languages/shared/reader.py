"""Walks a syntax tree and writes down its links. A language adds an `on_<node type>` method for each construct."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Links, Op, Parameter
from codedossier.languages.shared.literals import LiteralWriter
from codedossier.languages.shared.writer import Scope, SymbolMap

# Nodes inside a string, in any grammar.
_CONTENTS = frozenset({
    "string_content", "string_fragment", "multiline_string_fragment", "interpreted_string_literal_content",
    "raw_string_literal_content",
})  # fmt: skip
_ESCAPES = ("escape_sequence", "escape_interpolation")
_INTERPOLATIONS = ("interpolation", "template_substitution")
_QUOTES = ("string_start", "string_end")

# What lies deeper is read later, from an empty stack.
_MAX_DEPTH = 120

# For each match of a query, the number of its pattern and the nodes that it captured.
Matches = list[tuple[int, dict[str, list[Node]]]]

# A type variable's name, and the nodes of the types that bound it.
TypeParameter = tuple[str, Sequence[Node | None]]


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def children(node: Node | None) -> list[Node]:
    """The named ones, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def child_of_type(node: Node | None, *types: str) -> Node | None:
    for child in node.children if node else ():
        if child.type in types:
            return child
    return None


class Reader(LiteralWriter):
    """A handler returns the term for its node's value, if any. Other nodes go to `on_any`, or are read through."""

    # Types of node that may not run, so that a variable assigned in one may still hold its earlier value after it.
    branches: ClassVar[frozenset[str]] = frozenset()
    # Types of node that have the value of their last child.
    transparent: ClassVar[frozenset[str]] = frozenset()
    # Types of node whose variables end with them.
    blocks: ClassVar[frozenset[str]] = frozenset()
    # The prelude's class for each type of literal.
    literals: ClassVar[dict[str, str]] = {}
    # Types of node that stand for any of the types in them, and those that are a tuple of them.
    type_wrappers: ClassVar[frozenset[str]] = frozenset()
    tuple_types: ClassVar[frozenset[str]] = frozenset()
    # Types of node for an array, with the field that has its element's type. Empty for the first child.
    array_types: ClassVar[dict[str, str]] = {}
    # How several bounds of a type variable combine.
    bounds_op: ClassVar[int] = Op.EITHER
    # Query files whose matches `take_matches` wants, beside those that find the definitions.
    queries: ClassVar[tuple[str, ...]] = ()

    _handlers: ClassVar[dict[str, Callable[[Any, Node], int | None]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {
            **dict.fromkeys(cls.branches, cls.read_branch),
            **dict.fromkeys(cls.transparent, cls.read_last),
            **dict.fromkeys(cls.blocks, cls.read_in_scope),
            **dict.fromkeys(cls.literals, cls.read_literal),
            **{name.removeprefix("on_"): getattr(cls, name) for name in dir(cls) if name.startswith("on_")},
        }

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        self._handle_any = self._handlers.get("any")
        self._depth = 0
        self._later: deque[tuple[Scope, Callable[[], object]]] = deque()

    def take_matches(self, matches: Matches) -> None:
        """Runs before `links`."""

    def links(self, root: Node) -> Links:
        self.later(lambda: self.read_file(root))
        while self._later:
            self.scope, job = self._later.popleft()
            self._depth = 0
            # Types and patterns are read by recursion of their own, and may nest without end too.
            with suppress(RecursionError):
                job()
        self.note_forwarded()
        return Links.of(self.symbols.local_ids, self.terms, self.declarations, self.sites)

    def later(self, job: Callable[[], object]) -> None:
        """Runs in the present scope once the code around has been read, so a closure sees names defined below it."""
        self._later.append((self.scope, job))

    # Walking

    def read_file(self, root: Node) -> None:
        """Override this for what is done once in a file, since a damaged file's root is an ERROR node."""
        self.read(root)

    def read(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        if self._depth > _MAX_DEPTH:
            self.later(lambda: self.read(node))
            return UNKNOWN
        self._depth += 1
        term = None
        if handler := self._handlers.get(node.type, self._handle_any):
            term = handler(self, node)
        else:
            for child in node.named_children:
                self.read(child)
        self._depth -= 1
        return term or UNKNOWN

    def read_field(self, node: Node, name: str) -> int:
        return self.read(node.child_by_field_name(name))

    def read_all(self, node: Node | None) -> list[int]:
        return [self.read(child) for child in node.named_children if not child.is_extra] if node else []

    def read_last(self, node: Node) -> int | None:
        terms = self.read_all(node)
        return terms[-1] if terms else None

    def read_branch(self, node: Node) -> int | None:
        with self.branch():
            return self.read_last(node)

    def read_in_scope(self, node: Node) -> None:
        """Unlike `read_all`, it also reads what the grammar gave up on, which counts as a comment."""
        with self.inside():
            for child in node.named_children:
                self.read(child)

    def read_as(self, node: Node | None, expected: int) -> int:
        """A lambda takes its parameters' types from the type that it is expected to have."""
        term = self.read(node)
        if self.terms[term].op == Op.DECLARED:
            self.contexts[self.terms[term].at] = expected
        return term

    def read_assigned(self, node: Node | None) -> int:
        """A variable's value. `a = Router()` and `b = Router()` are two routers, so they get two terms."""
        count = len(self.sites)
        return self.made_anew(self.read(node), count)

    def read_string(self, node: Node, type_: int) -> int:
        return self.joined(type_, self._read_pieces(node))

    def _read_pieces(self, string: Node) -> list[str | int]:
        pieces: list[str | int] = []
        for child in string.named_children:
            kind = child.type
            if kind in _CONTENTS:
                start = child.start_byte
                for escape in child.named_children:
                    pieces += self.visible(start, escape.start_byte), self.unescaped(escape)
                    start = escape.end_byte
                pieces.append(self.visible(start, child.end_byte))
            elif kind in _ESCAPES:
                pieces.append(self.unescaped(child))
            elif kind in _INTERPOLATIONS:
                terms = self.read_all(child)
                pieces.append(terms[0] if len(terms) == 1 else UNKNOWN)
            elif kind not in _QUOTES and not child.is_extra:
                pieces.append(self.read(child))
        return pieces

    def declare_lambda(self, parameters: Iterable[Parameter], read_body: Callable[[], object]) -> int:
        """Its body is read later, once it is known what the lambda is passed as."""
        function = self.function_type(parameters)
        with self.inside(self.terms[function].at):
            self.later(read_body)
        return function

    def read_lambda(self, written: list[Node], read_body: Callable[[], int]) -> int:
        """For parameters that are a bare name, or have the fields `name` and `type`. `read_body` gives the result."""
        parameters = [
            Parameter(self.text(each.child_by_field_name("name") or each), self.read_type_in(each, "type"))
            for each in written
        ]

        def finish() -> None:
            for position, parameter in enumerate(parameters):
                self.bind(parameter.name, parameter.type or self.parameter_from_context(position))
            self.owner.value = read_body()

        return self.declare_lambda(parameters, finish)

    def read_literal(self, node: Node) -> int | None:
        if node.named_child_count:
            self.read_all(node)
        return self.builtin(self.literals[node.type])

    # Types

    def read_type(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind in self.type_wrappers:
            return self.either([self.read_type(child) for child in children(node)])
        if kind in self.tuple_types:
            return self.term(Op.TUPLE, "", tuple(map(self.read_type, children(node))))
        if (element := self.array_types.get(kind)) is not None:
            return self.array_of(self.read_type(node.child_by_field_name(element) if element else node.named_child(0)))
        return self.read_own_type(node)

    def read_type_in(self, node: Node, field: str) -> int:
        return self.read_type(node.child_by_field_name(field))

    def read_own_type(self, node: Node) -> int:
        """The types that no table lists."""
        return UNKNOWN

    def array_of(self, element: int) -> int:
        return self.builtin("Array", element)

    def type_parameters_in(self, declaration: Node) -> Iterable[TypeParameter]:
        return ()

    def read_type_parameters(self, declaration: Node) -> tuple[int, ...]:
        """Binds them in the present scope. All are named first, since a bound may mention any of them."""
        written = dict(self.type_parameters_in(declaration))
        for name in written:
            self.bind(name, self.term(Op.TYPE_VARIABLE, name))
        for name, bounds in written.items():
            self.constrain(name, map(self.read_type, bounds))
        return tuple(map(self.name, written))

    def constrain(self, name: str, bounds: Iterable[int]) -> None:
        bound = self.either(bounds, self.bounds_op)
        self.bind(name, self.term(Op.TYPE_VARIABLE, name, (bound,) if bound else ()))
