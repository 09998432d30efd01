"""C#'s types and type parameters."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op
from codedossier.languages.shared.namespaces import ROOT
from codedossier.languages.shared.reader import Reader, TypeParameter, child_of_type, children

# Methods are listed as `Name()`, apart from the types and properties that may share their names.
CALLED = "()"
CONSTRUCTOR = "<init>"
INDEXER = "this[]"
ARRAY = "Array_"

_CONSTRAINTS = "type_parameter_constraints_clause"


def type_key(name: str, arity: int) -> str:
    """`Task` and `Task<T>` are two types."""
    return f"{name}`{arity}" if arity else name


class TypeReader(Reader):
    tuple_types = frozenset({"tuple_type"})
    array_types: ClassVar = {"array_type": "type"}

    def simple_name(self, node: Node) -> tuple[Node, list[int]]:
        """An identifier, and the type arguments after it."""
        if node.type != "generic_name":
            return node, []
        return node.children[0], [self.read_type(each) for each in children(child_of_type(node, "type_argument_list"))]

    def type_name(self, node: Node) -> tuple[int, Node, list[int]]:
        """What it refers to, its last identifier, and its type arguments."""
        name, arguments = self.simple_name(node.child_by_field_name("name") or node)
        key = type_key(self.text(name), len(arguments))
        if qualifier := node.child_by_field_name("qualifier"):
            return self.member(self.read_type_name(qualifier), key), name, arguments
        if node.type == "alias_qualified_name":
            return self.member(self.term(Op.NAMESPACE, ROOT), key), name, arguments
        if node.type == "predefined_type":
            return self.term(Op.EXTERNAL, key), name, arguments
        local = self.local(key)
        if local is not None and self.terms[local].op == Op.TYPE_VARIABLE:
            return local, name, arguments
        return self.term(Op.SPECIAL, "type", (self.term(Op.NAME, key, (), self.scope.owner),)), name, arguments

    def read_type_name(self, node: Node) -> int:
        return self._used(*self.type_name(node)[:2])

    def _used(self, term: int, name: Node) -> int:
        return term if self.terms[term].op in (Op.TYPE_VARIABLE, Op.EXTERNAL) else self.site("read", term, name)

    def read_own_type(self, node: Node) -> int:
        match node.type:
            case "identifier" if self.text(node) in ("var", "dynamic"):
                return UNKNOWN
            case "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name":
                named, name, arguments = self.type_name(node)
                return self.instance(self._used(named, name), *arguments)
            case "predefined_type":
                return self.term(Op.EXTERNAL, self.text(node))
        # A nullable type, a `ref`, a tuple's element or a constraint.
        return self.read_type(node.child_by_field_name("type"))

    def array_of(self, element: int) -> int:
        return self.builtin(type_key(ARRAY, 1), element)

    def type_parameter_names(self, node: Node) -> list[str]:
        written = children(child_of_type(node, "type_parameter_list"))
        return [self.text(each.child_by_field_name("name")) for each in written]

    def type_parameters_in(self, declaration: Node) -> Iterator[TypeParameter]:
        names = self.type_parameter_names(declaration)
        clauses = [each for each in children(declaration) if each.type == _CONSTRAINTS] if names else []
        bounds = {self.text(clause.named_child(0)): children(clause)[1:] for clause in clauses}
        return ((name, bounds.get(name, ())) for name in names)
