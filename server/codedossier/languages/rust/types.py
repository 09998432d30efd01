"""Rust's paths and types. References and smart pointers are written as what they point to."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op, Parameter
from codedossier.languages.shared.reader import Reader, TypeParameter, child_of_type, children

# Types, functions and macros may share a name, so the last two are listed as `name()` and `name!`.
CALLED = "()"
MACRO = "!"

POINTERS = frozenset(
    {"Box", "Rc", "Arc", "Pin", "Cow", "Ref", "RefMut", "MutexGuard", "RwLockReadGuard", "RwLockWriteGuard"}
    | {"Lazy", "LazyLock", "LazyCell", "ManuallyDrop"}
)


def value_key(name: str) -> str:
    """Capitals mark what is listed under its plain name: a struct, a variant or a constant."""
    return name if name.lstrip("_")[:1].isupper() else name + CALLED


class TypeReader(Reader):
    type_wrappers = frozenset({"bounded_type", "trait_bounds"})
    tuple_types = frozenset({"tuple_type"})
    array_types: ClassVar = {"array_type": "element"}

    def named_by(self, node: Node, key: str = "") -> tuple[int, Node]:
        """Its term, and its last name. `key` is what that name is listed under."""
        match node.type:
            case "scoped_identifier" | "scoped_type_identifier":
                name, outer = node.child_by_field_name("name") or node, node.child_by_field_name("path")
                if not outer:
                    return self.term(Op.IMPORT, f"crate {self.text(name)}"), name
                return self.member(self.read_path(outer), key or self.text(name)), name
            case "generic_type" | "generic_type_with_turbofish":
                named, name = self.named_by(node.child_by_field_name("type") or node.children[0], key)
                return self.instance(named, *self.read_type_arguments(node)), name
            case "bracketed_type":
                return self.read_type(node.named_child(0)), node
            case "crate" | "super" | "self":
                return self.term(Op.NAME, node.type, (), self.scope.owner), node
            case "metavariable":
                return self.name("crate") if self.text(node) == "$crate" else UNKNOWN, node
        name_text = self.text(node)
        # A variable hides no module, but a type variable hides a type.
        local = self.local(name_text) if name_text[:1].isupper() else None
        return self.term(Op.NAME, key or name_text, (), self.scope.owner) if local is None else local, node

    def read_path(self, node: Node) -> int:
        term, name = self.named_by(node)
        written = self.text(name)
        if not written[:1].isupper() or self.local(written) is not None:
            return term
        self.site("read", self.terms[term].parts[0] if self.terms[term].op == Op.INSTANCE else term, name)
        return term

    def last_name(self, node: Node | None) -> str:
        while node and (inner := node.child_by_field_name("name") or node.child_by_field_name("type")):
            node = inner
        return self.text(node and (node.child_by_field_name("trait") or node))

    def array_of(self, element: int) -> int:
        return self.builtin("Vec", element)

    def read_own_type(self, node: Node) -> int:
        match node.type:
            case "generic_type" if self.last_name(node) in POINTERS and (arguments := self.read_type_arguments(node)):
                return arguments[0]
            case "generic_type":
                return self.read_path(node)
            case "type_identifier" | "scoped_type_identifier":
                named = UNKNOWN if self.text(node) == "_" else self.read_path(node)
                return named if self.terms[named].op in (Op.UNKNOWN, Op.TYPE_VARIABLE) else self.instance(named)
            case "reference_type" | "pointer_type" | "parameter" | "type_binding" | "higher_ranked_trait_bound":
                return self.read_type(node.child_by_field_name("type"))
            case "dynamic_type" | "abstract_type":
                return self.read_type(node.child_by_field_name("trait"))
            case "qualified_type":
                written, alias = (self.read_type(node.child_by_field_name(name)) for name in ("type", "alias"))
                return self.first(written, alias)
            case "function_type":
                return self._read_function_type(node)
            case "primitive_type":
                return self.term(Op.EXTERNAL, self.text(node))
        return UNKNOWN

    def _read_function_type(self, node: Node) -> int:
        written = children(node.child_by_field_name("parameters"))
        types = [
            self.read_type(each.child_by_field_name("type") if each.type == "parameter" else each) for each in written
        ]
        return self.function_type([Parameter("", each) for each in types], self.read_type_in(node, "return_type"))

    def read_type_arguments(self, node: Node) -> list[int]:
        """`Iterator<Item = T>` is read as `Iterator<T>`."""
        written = children(node.child_by_field_name("type_arguments"))
        return [self.read_type(each) for each in written if each.type != "lifetime"]

    def type_parameters_in(self, declaration: Node) -> Iterator[TypeParameter]:
        for each in children(declaration.child_by_field_name("type_parameters")):
            if each.type in ("type_parameter", "const_parameter"):
                yield self.text(each.child_by_field_name("name")), [each.child_by_field_name("bounds")]

    def read_type_parameters(self, declaration: Node) -> tuple[int, ...]:
        """A `where` clause may also constrain the type variables of the `impl` around."""
        own = [self.terms[each].name for each in super().read_type_parameters(declaration)]
        for predicate in children(child_of_type(declaration, "where_clause")):
            name, added = self.text(predicate.child_by_field_name("left")), self.read_type_in(predicate, "bounds")
            variable = self.terms[self.local(name) or UNKNOWN]
            if variable.op == Op.TYPE_VARIABLE and variable.name == name:
                self.constrain(name, [*variable.parts, added])
        return tuple(map(self.name, own))
