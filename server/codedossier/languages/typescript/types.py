"""TypeScript's types and signatures, as terms."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Flag, Op, Parameter
from codedossier.languages.shared.reader import Reader, TypeParameter, child_of_type, children

# The member that holds what indexing or iterating gives.
ELEMENT = "$element"

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Number"}


class TypeReader(Reader):
    type_wrappers = frozenset({
        "type_annotation", "parenthesized_type", "readonly_type", "union_type", "intersection_type",
        "constraint", "default_type", "optional_type", "opting_type_annotation", "omitting_type_annotation",
        "adding_type_annotation",
    })  # fmt: skip
    tuple_types = frozenset({"tuple_type"})
    array_types: ClassVar = {"array_type": ""}
    bounds_op = Op.FIRST

    def read_own_type(self, node: Node) -> int:
        kind = node.type
        match kind:
            case "predefined_type":
                return self.builtin(name) if (name := _PRIMITIVES.get(self.text(node))) else UNKNOWN
            case "type_identifier" | "nested_type_identifier":
                return self.instance(self._read_type_name(node))
            case "generic_type":
                name_node = node.named_child(0)
                arguments = self.read_type_arguments(node)
                if self.text(name_node) in ("ReturnType", "InstanceType") and arguments:
                    return self.call(arguments[0], self.term(Op.SPREAD))
                return self.instance(self._read_type_name(name_node), *arguments)
            case "required_parameter" | "optional_parameter":
                return self.read_type(node.child_by_field_name("type"))
            case "function_type" | "constructor_type":
                return self.declared(self.read_signature(self.declare("function", ""), node))
            case "object_type":
                return self._read_object_type(node)
            case "this_type":
                return self.scope.receiver
            case "type_query":
                return self.read_last(node) or UNKNOWN
            case "lookup_type":
                return self.indexed(self.read_type(node.named_child(0)), children(node)[-1])
        parts = [self.read_type(child) for child in children(node)]
        return self.either(parts[2:]) if kind == "conditional_type" else UNKNOWN

    def read_type_arguments(self, node: Node) -> list[int]:
        return [self.read_type(each) for each in children(node.child_by_field_name("type_arguments"))]

    def _read_type_name(self, node: Node) -> int:
        if node.type not in ("nested_type_identifier", "nested_identifier", "member_expression"):
            return self.read_name(node)
        outer, *_, name = children(node)
        return self.site("read", self.member(self._read_type_name(outer), self.text(name)), name)

    def indexed(self, container: int, index: Node) -> int:
        written = self.text(index)
        if not container:
            return UNKNOWN
        if written.startswith(("'", '"')):
            return self.first(self.member(container, written[1:-1]), self.member(container, ELEMENT))
        if written in tuple("0123456789"):
            return self.first(self.term(Op.ITEM, "", (container,), int(written)), self.member(container, ELEMENT))
        return self.member(container, ELEMENT)

    def type_parameters_in(self, declaration: Node) -> Iterator[TypeParameter]:
        for each in children(declaration.child_by_field_name("type_parameters")):
            name, *bounds = map(each.child_by_field_name, ("name", "constraint", "value"))
            yield self.text(name), bounds

    def read_signature(self, function: int, node: Node) -> int:
        """For a function without a body."""
        with self.inside():
            self.read_header(function, node)
        return function

    def read_header(self, function: int, node: Node) -> list[Node]:
        """Fills in the function's types, and returns the nodes of its parameters."""
        declaration = self.declarations[function]
        declaration.type_parameters = self.read_type_parameters(node)
        single = node.child_by_field_name("parameter")
        nodes = [single] if single else children(node.child_by_field_name("parameters"))
        if nodes and self.text(nodes[0].child_by_field_name("pattern")) == "this":
            self.scope.receiver = self.read_type(nodes.pop(0).child_by_field_name("type"))
        declaration.parameters = tuple(map(self._read_parameter, nodes))
        declaration.value = self.read_type(node.child_by_field_name("return_type") or node.child_by_field_name("type"))
        return nodes

    def _read_parameter(self, node: Node) -> Parameter:
        pattern = node.child_by_field_name("pattern") or node
        declared = self.read_type(node.child_by_field_name("type"))
        if pattern.type == "rest_pattern":
            return Parameter("", declared and self.member(declared, ELEMENT), True, "rest")
        name = self.text(pattern) if pattern.type == "identifier" else ""
        return Parameter(name, declared, node.type == "optional_parameter" or bool(node.child_by_field_name("value")))

    def _read_object_type(self, node: Node) -> int:
        shape = self.declare("class", "", flags=Flag.ABSTRACT)
        # The type variables around it are passed in, so that they are replaced when the outer type's are.
        variables = self.declarations[shape].type_parameters = self.owner.type_parameters
        self.read_type_members(shape, node)
        return self.instance(self.declared(shape), *variables)

    def read_type_members(self, owner: int, body: Node | None) -> None:
        for member in children(body):
            self.read_type_member(owner, member)

    def read_type_member(self, owner: int, node: Node) -> None:
        name = node.child_by_field_name("name")
        if node.type in ("call_signature", "construct_signature"):
            declaration = self.read_signature(self.declare("function", "()"), node)
        elif node.type == "index_signature":
            declaration = self.declare("variable", ELEMENT, value=self.read_type(node.child_by_field_name("type")))
        elif node.type == "property_signature":
            declared = self.read_type(node.child_by_field_name("type"))
            # It describes data, which is often made and read outside the workspace.
            declaration = self.declare("variable", self.key(name), name, value=declared, flags=Flag.KEPT)
        else:
            declaration = self.read_signature(
                self.declare("function", self.key(name), name, flags=self.flags(node)), node
            )
        self.declarations[declaration].parent = owner
        self.add_member(owner, declaration)

    def key(self, node: Node | None) -> str:
        return self.text(node).strip("'\"")

    def flags(self, member: Node) -> int:
        flags = 0
        for child in member.children:
            if not child.is_named:
                flags |= {"static": Flag.STATIC, "get": Flag.GETTER, "set": Flag.SETTER}.get(child.type, 0)
        is_private = self.text(child_of_type(member, "accessibility_modifier")) == "private"
        return flags | (Flag.PRIVATE if is_private or child_of_type(member, "private_property_identifier") else 0)
