"""Kotlin's types, names and annotations."""

from collections.abc import Iterator

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op, Parameter
from codedossier.languages.kotlin.mending import unmasked
from codedossier.languages.shared.reader import Reader, TypeParameter, child_of_type, children, text_of

# Names the member that holds the receiver of an extension, of a lambda or of a function's type.
THIS = "<this>"
# Names a class's companion, whatever that is called.
COMPANION = "<companion>"
# Functions are listed with this suffix, as Java's are.
CALLED = "()"

# By Java's names, so that the types of the two languages are the same.
PRIMITIVES = {each: each.lower() for each in ("Boolean", "Byte", "Char", "Double", "Float", "Int", "Long", "Short")}
TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")


def name_at(node: Node | None) -> str:
    return unmasked(text_of(node).strip("`"))


def of_type(node: Node | None, *types: str) -> list[Node]:
    return [child for child in children(node) if child.type in types]


def after(node: Node | None, sign: str) -> Node | None:
    """The child that follows a sign, such as the value after `=`."""
    found = child_of_type(node, sign)
    return next((each for each in children(node) if each.start_byte >= found.end_byte), None) if found else None


class TypeReader(Reader):
    type_wrappers = frozenset({"nullable_type", "parenthesized_type", "type_projection", "receiver_type"})

    def text(self, node: Node | None) -> str:
        return name_at(node) if node and node.type == "simple_identifier" else unmasked(super().text(node))

    def read_own_type(self, node: Node) -> int:
        if node.type == "function_type":
            written = children(child_of_type(node, "function_type_parameters"))
            types = [self.read_type_of(each) if each.type == "parameter" else self.read_type(each) for each in written]
            function = self.function_type((Parameter("", each) for each in types), self.read_type_of(node))
            self.set_receiver(self.terms[function].at, self.read_type_in(node, "receiver"))
            return function
        if node.type != "user_type":
            return self.read_type_of(node) if node.type == "not_nullable_type" else UNKNOWN
        if primitive := PRIMITIVES.get(self.text(node)):
            return self.primitive(primitive)
        return self.instance(self.read_type_name(node), *self.read_type_arguments(node))

    def read_type_of(self, node: Node | None) -> int:
        """The one that is written after a declaration's colon."""
        return self.read_type(child_of_type(node, *TYPES))

    def read_type_arguments(self, node: Node | None) -> list[int]:
        return [self.read_type(each) for each in children(child_of_type(node, "type_arguments"))]

    def type_name(self, node: Node) -> tuple[int, Node]:
        """With the node of its last name."""
        written, *inner = of_type(node, "type_identifier") or [node]
        term = self.name(name_at(written))
        for name in inner:
            term, written = self.member(self.site("read", term, written), name_at(name)), name
        return term, written

    def read_type_name(self, node: Node) -> int:
        term, name = self.type_name(node)
        return term if self.terms[term].op == Op.TYPE_VARIABLE else self.site("read", term, name)

    def primitive(self, name: str) -> int:
        return self.term(Op.EXTERNAL, name)

    def set_receiver(self, function: int, receiver: int) -> None:
        if receiver:
            with self.inside(function):
                self.add_member(function, self.declare("variable", THIS, value=receiver))

    def type_parameters_in(self, declaration: Node) -> Iterator[TypeParameter]:
        written = children(child_of_type(declaration, "type_parameters"))
        written += children(child_of_type(declaration, "type_constraints"))
        for each in written:
            yield self.text(child_of_type(each, "type_identifier")), of_type(each, *TYPES)

    def read_annotations(self, modifiers: Node | None) -> tuple[int, ...]:
        return tuple(filter(None, map(self.read, of_type(modifiers, "annotation"))))

    def on_annotation(self, node: Node) -> int:
        written = child_of_type(node, "constructor_invocation") or node
        name = child_of_type(written, "user_type")
        named = self.read_type_name(name) if name else UNKNOWN
        return self.call(named, *self.read_all(child_of_type(written, "value_arguments")))
