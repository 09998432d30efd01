"""Python's type annotations, as terms."""

import ast
from collections.abc import Iterator

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op, Parameter
from codedossier.languages.shared.reader import Reader, TypeParameter, child_of_type, children

_UNTYPED = ("Any", "object", "None", "NoReturn", "Never", "TypeAlias", "Final")
_WRAPPERS = ("Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "Mapped", "InitVar", "Awaitable")
_MAX_QUOTED_LENGTH = 200


class AnnotationReader(Reader):
    type_wrappers = frozenset({"type", "parenthesized_expression", "binary_operator", "union_type", "tuple"})

    def read_own_type(self, node: Node) -> int:
        match node.type:
            case "identifier" | "attribute":
                return self._typed(self.text(node), self.read(node), [])
            case "subscript" | "generic_type":
                name, *written = children(node)
                if self.text(name).endswith("Literal"):
                    self.read(name)
                    return self.term(Op.EXTERNAL)
                written = children(written[0]) if node.type == "generic_type" else written
                if self.text(name).endswith("Annotated") and written:
                    self.read(name)
                    return self._read_annotated(*written)
                return self._typed(self.text(name), self.read(name), [self._read_argument(each) for each in written])
            case "string":
                return self._read_quoted(node)
        self.read(node)
        return UNKNOWN

    def _read_annotated(self, inner: Node, *metadata: Node) -> int:
        declared = self._read_argument(inner)
        calls = [term for term in map(self._read_metadata, metadata) if self.terms[term].op == Op.CALL]
        return self.term(Op.ANNOTATED, "", (self.type_of(declared), *calls)) if calls else declared

    def _read_metadata(self, node: Node) -> int:
        inner = node.named_child(0) if node.type == "type" and node.named_child_count else node
        return self.read(inner) if inner.type == "call" else self._read_argument(node)

    def _read_argument(self, node: Node) -> int:
        inner = node.named_child(0) if node.type == "type" and node.named_child_count else node
        if inner.type == "list":
            return self.term(Op.TUPLE, "", tuple(map(self.read_type, children(inner))))
        return self.term(Op.SPREAD) if inner.type == "ellipsis" else self.read_type(inner)

    def _read_quoted(self, node: Node) -> int:
        """The grammar does not look inside a forward reference."""
        written = self.text(node).strip("'\" ")
        try:
            return self._quoted(ast.parse(written[:_MAX_QUOTED_LENGTH], mode="eval").body, node)
        except (SyntaxError, ValueError):
            return UNKNOWN

    def _quoted(self, written: ast.expr, node: Node) -> int:
        match written:
            case ast.BinOp(left, _, right):
                return self.either((self._quoted(left, node), self._quoted(right, node)))
            case ast.Name() | ast.Attribute():
                name, arguments = ast.unparse(written), []
            case ast.Subscript(generic, ast.Tuple(items)):
                name, arguments = ast.unparse(generic), [self._quoted(item, node) for item in items]
            case ast.Subscript(generic, item):
                name, arguments = ast.unparse(generic), [self._quoted(item, node)]
            case _:
                return UNKNOWN
        first, *rest = name.split(".")
        named = self.name(first)
        for part in rest:
            named = self.member(named, part)
        return self._typed(name, self.site("read", named, node, name.rpartition(".")[2]), arguments)

    def _typed(self, name: str, named: int, arguments: list[int]) -> int:
        """The special forms of `typing` are known by name, however they were imported."""
        match name.rpartition(".")[2], arguments:
            case "Self", []:
                return self.scope.receiver
            case plain, [] if plain in _UNTYPED:
                return UNKNOWN
            case "Optional" | "Union", _:
                return self.either(arguments)
            case plain, [inner, *_] if plain in _WRAPPERS:
                return inner
            case "Coroutine", [*_, result]:
                return result
            case "type" | "Type", [inner]:
                return self.term(Op.CLASS_OF, "", (inner,))
            case "tuple" | "Tuple", [*items, last]:
                is_open = self.terms[last].op == Op.SPREAD
                return self.builtin("Sequence", *items) if is_open else self.term(Op.TUPLE, "", tuple(arguments))
            case "Callable", [taken, result]:
                types = self.terms[taken].parts if self.terms[taken].op == Op.TUPLE else ()
                return self.function_type((Parameter("", each) for each in types), result)
        return self.instance(named, *arguments)

    def type_parameters_in(self, declaration: Node) -> Iterator[TypeParameter]:
        for parameter in children(child_of_type(declaration, "type_parameter")):
            inner = parameter.named_child(0) if parameter.named_child_count else parameter
            name, *bounds = children(inner) if inner.type == "constrained_type" else [inner]
            yield self.text(name), bounds
