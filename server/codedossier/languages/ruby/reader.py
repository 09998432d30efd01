"""Ruby's declarations and expressions."""

from typing import ClassVar

from tree_sitter import Node

from codedossier.languages.links import MODULE, SELF, UNKNOWN, Op, Parameter, Trait
from codedossier.languages.reader import Reader, SymbolMap, children

# The namespace of what is defined outside any class.
TOP = "Object"
# A class lists its own methods, as opposed to its instances', under this prefix.
CLASS_SIDE = "self."
# The member that lists the modules which a class extends.
EXTENDS = "<extends>"

_PARAMETERS: dict[str, Parameter] = {
    "optional_parameter": Parameter("", optional=True),
    "splat_parameter": Parameter("", optional=True, takes="rest"),
    "forward_parameter": Parameter("", optional=True, takes="rest"),
    "hash_splat_parameter": Parameter("", optional=True, takes="keywords"),
}


class RubyReader(Reader):
    branches = frozenset({"then", "else", "do", "if_modifier", "unless_modifier"})
    transparent = frozenset({"parenthesized_statements", "body_statement", "block_body", "begin"})
    literals: ClassVar = {"string": "String", "array": "Array", "hash": "Hash", "integer": "Integer"}

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        self.declarations[MODULE].namespace = TOP if path else ""
        # What the methods being defined get: CLASS_SIDE inside `class << self`, and PRIVATE after `private`.
        self._side = ""
        self._visibility = 0

    # Constants and classes

    def on_constant(self, node: Node) -> int:
        return self.read_name(node)

    def on_scope_resolution(self, node: Node) -> int:
        outer, name = node.child_by_field_name("scope"), node.child_by_field_name("name") or node
        holder = self.read(outer) if outer else self.term(Op.NAMESPACE, TOP)
        return self.site("read", self.member(holder, self.text(name)), name)

    def on_class(self, node: Node) -> None:
        written = node.child_by_field_name("name") or node
        *outer, name = self.text(written).split("::")
        holder = MODULE if outer[:1] == [""] else self.scope.receiver_class
        for part in filter(None, outer):
            holder = self._open(holder, part, None, Trait.FALLBACK)
        traits = Trait.ABSTRACT if node.type == "module" else 0
        owner = self._open(holder, name, written.child_by_field_name("name") or written, traits)
        for superclass in self.read_all(node.child_by_field_name("superclass")):
            self.add_base(owner, self.instance(superclass))
        before, self._side, self._visibility = (self._side, self._visibility), "", 0
        with self.inside(owner) as scope:
            scope.outer, scope.receiver, scope.receiver_class = None, self._class_itself(owner), owner
            self.read_field(node, "body")
        self._side, self._visibility = before

    on_module = on_class

    def _open(self, holder: int, name: str, node: Node | None, traits: int) -> int:
        owner = self.add_member(holder, self.declare("class", name, node, traits=traits))
        self.declarations[owner].namespace = (
            name if holder == MODULE else f"{self.declarations[holder].namespace}::{name}"
        )
        return owner

    def _class_itself(self, owner: int) -> int:
        return self.term(Op.PLACEHOLDER, SELF, (self.declared(owner),))

    def on_singleton_class(self, node: Node) -> None:
        before, self._side, self._visibility = (self._side, self._visibility), CLASS_SIDE, 0
        self.read_field(node, "body")
        self._side, self._visibility = before

    # Methods

    def on_method(self, node: Node) -> None:
        name, owner = node.child_by_field_name("name"), self.scope.receiver_class
        side = CLASS_SIDE if node.type == "singleton_method" else self._side
        method = self.declare(
            "function", self.text(name), name, traits=self._visibility | (Trait.STATIC if side else 0)
        )
        self.add_member(owner, method, side + self.text(name))
        with self.inside(method) as scope:
            scope.outer = None
            if owner != MODULE:
                scope.receiver = self._class_itself(owner) if side else self.self_of(owner)
            self.owner.parameters = self._read_parameters(node.child_by_field_name("parameters"))
            self.owner.value = self.either([self.read_field(node, "body"), *scope.returns])

    on_singleton_method = on_method

    def _read_parameters(self, node: Node | None) -> tuple[Parameter, ...]:
        parameters = []
        for written in children(node):
            name, default = (
                self.text(written.child_by_field_name("name") or written),
                written.child_by_field_name("value"),
            )
            self.bind(name, self.read(default))
            if written.type == "destructured_parameter":
                self._read_parameters(written)
            if written.type == "keyword_parameter":
                parameters.append(Parameter(name, optional=bool(default), takes="keyword"))
            elif written.type != "block_parameter":
                parameters.append(_PARAMETERS.get(written.type) or Parameter(name))
        return tuple(parameters)

    def on_alias(self, node: Node) -> None:
        name, original = (self.text(part).lstrip(":") for part in children(node)[:2])
        owner = self.scope.receiver_class
        for method in (self.declarations[owner].members or {}).get(self._side + original, []).copy():
            self.add_member(owner, method, self._side + name)

    def on_block(self, node: Node) -> None:
        with self.inside(), self.branch():
            self._read_parameters(node.child_by_field_name("parameters"))
            self.read_field(node, "body")

    on_do_block = on_lambda = on_block

    def on_return(self, node: Node) -> None:
        self.scope.returns += (term for values in children(node) for term in self.read_all(values))

    # Calls

    def on_self(self, node: Node) -> int:
        return self.scope.receiver

    def _implicit_receiver(self) -> int:
        return self.scope.receiver or self.term(Op.NAMESPACE, TOP)

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        if (variable := self.local(name)) is not None:
            return variable
        if name in ("private", "protected", "public") and self.owner.form == "class":
            self._visibility = Trait.PRIVATE if name == "private" else 0
        return self.site("call", self.call(self.member(self._implicit_receiver(), name)), node)

    def on_super(self, node: Node) -> int:
        return self.site(
            "call", self.call(self.member(self.super_of_self(), self.owner.name), self.term(Op.SPREAD)), node
        )

    def on_call(self, node: Node) -> int:
        written, name = node.child_by_field_name("receiver"), node.child_by_field_name("method")
        receiver = self.read(written) if written else self._implicit_receiver()
        nodes = children(node.child_by_field_name("arguments"))
        arguments = self._read_arguments(nodes)
        self.read_field(node, "block")
        if name is None:
            return UNKNOWN
        if name.type == "super":
            return self.on_super(name)
        if not written and self.owner.form == "class":
            self._read_macro(self.text(name), nodes, arguments)
        return self.site("call", self.call(self.member(receiver, self.text(name)), *arguments), name)

    def _read_arguments(self, nodes: list[Node]) -> list[int]:
        terms = [(node.type, self.read(node)) for node in nodes]
        # Pairs may be keywords or one hash.
        is_open = any(
            kind in ("pair", "splat_argument", "hash_splat_argument", "forward_argument") for kind, _ in terms
        )
        return [term for kind, term in terms if kind != "block_argument"] + [self.term(Op.SPREAD)] * is_open

    def _read_macro(self, macro: str, nodes: list[Node], arguments: list[int]) -> None:
        owner = self.scope.owner
        for node, argument in zip(nodes, arguments, strict=False):
            name = self.text(node).lstrip(":")
            if macro in ("include", "prepend"):
                self.owner.bases = (self.instance(argument), *self.owner.bases)
            elif macro == "extend":
                self.add_member(owner, self.declare("alias", EXTENDS, value=argument))
            if macro in ("attr_reader", "attr_accessor"):
                value = self.member(self.self_of(owner), f"@{name}")
                self.add_member(owner, self.declare("function", name, node, value=value), self._side + name)
            if macro in ("attr_writer", "attr_accessor"):
                writer = self.add_member(owner, self.declare("function", f"{name}=", node), f"{self._side}{name}=")
                self.declarations[writer].parameters = (Parameter("value"),)

    # Variables

    def on_instance_variable(self, node: Node) -> int:
        return self.member(self.scope.receiver, self.text(node))

    def on_assignment(self, node: Node) -> int:
        left, value = node.child_by_field_name("left"), self.read_field(node, "right")
        if left and node.type == "operator_assignment":
            value = self.either((UNKNOWN if left.type == "call" else self.read(left), value))
        self._store(left, value)
        return value

    on_operator_assignment = on_assignment

    def _store(self, target: Node | None, value: int) -> None:
        name = self.text(target)
        match target and target.type:
            case "identifier":
                self.assign(name, value)
            case "constant":
                self.add_member(self.scope.receiver_class, self.declare("variable", name, target, value=value))
            case "instance_variable":
                if value and self.scope.receiver_class != MODULE:
                    self.add_member(self.scope.receiver_class, self.declare("variable", name, value=value))
            case "call" if target and (method := target.child_by_field_name("method")):
                setter = self.member(self.read_field(target, "receiver"), f"{self.text(method)}=")
                self.site("call", self.call(setter, value), method)
            case "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" | "exception_variable":
                for part in children(target):
                    self._store(part, UNKNOWN)
            case _:
                self.read(target)

    def on_exception_variable(self, node: Node) -> None:
        self._store(node, UNKNOWN)

    def on_for(self, node: Node) -> None:
        self.read_field(node, "value")
        self._store(node.child_by_field_name("pattern"), UNKNOWN)
        self.read_field(node, "body")

    def on_if(self, node: Node) -> int:
        return self.either(self.read_all(node)[1:])

    on_unless = on_elsif = on_conditional = on_if

    def on_binary(self, node: Node) -> int:
        operands = self.read_all(node)
        return self.either(operands) if self.text(node.child_by_field_name("operator")) in ("||", "or") else UNKNOWN
