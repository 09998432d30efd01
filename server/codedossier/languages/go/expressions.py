"""Go's types, expressions and statements."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from codedossier.ir.links import NO_SYMBOL, UNKNOWN, Declaration, Flag, Op, Parameter
from codedossier.languages.shared.reader import Reader, TypeParameter, child_of_type, children

# The namespace that lists the methods of all interfaces.
INTERFACES = "interfaces"
# Members of the prelude's collection: what indexing gives, and what it takes.
ELEMENT = "element_"
_KEY = "key_"
_TRACED = (Op.CALL, Op.TEXT, Op.CONCAT, Op.HOLDS)


class ExpressionReader(Reader):
    transparent = frozenset({"parenthesized_expression", "literal_element"})
    blocks = frozenset(
        {"block", "if_statement", "for_statement", "expression_switch_statement"}
        | {"expression_case", "communication_case", "default_case"}
    )
    type_wrappers = frozenset(
        {"pointer_type", "parenthesized_type", "type_elem", "type_constraint", "negated_type"}
        | {"unary_expression", "parenthesized_expression"}
    )
    array_types: ClassVar = dict.fromkeys(("slice_type", "array_type", "implicit_length_array_type"), "element")

    def flags_of(self, name: Node | None) -> int:
        raise NotImplementedError

    # Types

    def array_of(self, element: int) -> int:
        return self._collection(UNKNOWN, element)

    def type_parameters_in(self, declaration: Node) -> Iterator[TypeParameter]:
        for group in children(declaration.child_by_field_name("type_parameters")):
            for name in group.children_by_field_name("name"):
                yield self.text(name), [group.child_by_field_name("type")]

    def read_own_type(self, node: Node) -> int:
        match node.type:
            case "type_identifier" | "identifier" | "qualified_type" | "selector_expression":
                return self.instance(self._read_named(node))
            case "generic_type":
                arguments = map(self.read_type, children(node.child_by_field_name("type_arguments")))
                return self.instance(self._read_named(node.named_child(0)), *arguments)
            case "map_type":
                return self._collection(*(self.read_type(node.child_by_field_name(f)) for f in ("key", "value")))
            case "channel_type":
                element = self.read_type(node.child_by_field_name("value"))
                return self._collection(element, element)
            case "function_type":
                function = self.declare("function", "")
                self._read_signature(function, node)
                return self.declared(function)
            case "struct_type" | "interface_type":
                shape = self.declare("class", "")
                self.read_members(shape, node)
                return self.instance(self.declared(shape))
        return UNKNOWN

    def _collection(self, key: int, element: int) -> int:
        """Slices, maps and channels are all what `range` makes of them: keys and elements."""
        return self.builtin("collection", key, element)

    def read_members(self, owner: int, node: Node) -> None:
        if node.type == "interface_type":
            self.declarations[owner].flags |= Flag.ABSTRACT
        for member in children(child_of_type(node, "field_declaration_list") or node):
            names = member.children_by_field_name("name")
            if member.type == "method_elem":
                flags = self.flags_of(names[0]) | Flag.ABSTRACT
                method = self.add_member(owner, self.declare("function", self.text(names[0]), names[0], flags=flags))
                self.declarations[method].parent = owner
                self._read_signature(method, member)
                continue
            written = member.child_by_field_name("type") or member
            declared = self.read_type(written)
            for name in names:
                self.add_member(
                    owner,
                    self.declare("variable", self.text(name), name, value=declared, flags=self.flags_of(name)),
                )
            if not names and member.type == "field_declaration":
                embedded = self.text(written).partition("[")[0].rpartition(".")[2]
                self.add_member(owner, self.declare("variable", embedded, value=declared))
            if not names:
                self.add_base(owner, declared)
        if node.type == "interface_type" and (methods := self.declarations[owner].members):
            self.declarations.append(Declaration("module", "", members=methods, namespace=INTERFACES))

    def read_parameters(self, node: Node | None) -> list[Parameter]:
        parameters = []
        for group in children(node):
            declared = self.read_type(group.child_by_field_name("type"))
            is_variadic = group.type == "variadic_parameter_declaration"
            for name in [self.text(each) for each in group.children_by_field_name("name")] or [""]:
                parameters.append(Parameter(name, declared, is_variadic, "rest" if is_variadic else "one"))
        return parameters

    def _read_signature(self, function: int, node: Node) -> list[Parameter]:
        """Returns the parameters and the named results."""
        declaration, written = self.declarations[function], node.child_by_field_name("result")
        declaration.parameters = tuple(self.read_parameters(node.child_by_field_name("parameters")))
        results = self.read_parameters(written) if written and written.type == "parameter_list" else []
        types = tuple(each.type for each in results) or (self.read_type(written),)
        declaration.value = self.term(Op.TUPLE, "", types) if len(types) > 1 else types[0]
        return [*declaration.parameters, *results]

    def bind_parameters(self, parameters: list[Parameter]) -> None:
        for each in parameters:
            self.bind(each.name, self.array_of(each.type) if each.takes == "rest" else each.type)

    def read_function(self, node: Node) -> None:
        function = self.owner
        self.bind_parameters(self._read_signature(self.scope.owner, node))
        if function.symbol == NO_SYMBOL and len(function.parameters) == 1:
            # Its number tells the router that one closure is given from that of the next.
            given, owner = function.parameters[0], self.scope.owner
            given.term = self.term(Op.ARGUMENT, f"{given.name} {owner}", (given.type,), owner)
            self.bind(given.name, given.term)
        self.read_field(node, "body")
        function.value = self.holding(function.value, self.either(self.scope.returns)) if function.value else UNKNOWN

    def on_return_statement(self, node: Node) -> None:
        """Frameworks read which router or text a function gives."""
        values = self.read_all(child_of_type(node, "expression_list"))
        self.scope.returns += [each for each in values[:1] if self.terms[each].op in _TRACED]

    def on_func_literal(self, node: Node) -> int:
        function = self.declare("function", "", node)
        if (handler := self.declarations[function]).symbol != NO_SYMBOL:
            handler.name, handler.flags = self.symbols.local_ids[handler.symbol], Flag.ENTRY
        with self.inside(function):
            self.read_function(node)
        return self.declared(function)

    # Values

    def on_identifier(self, node: Node) -> int:
        return self.read_name(node)

    def on_interpreted_string_literal(self, node: Node) -> int:
        return self.read_string(node, self.term(Op.EXTERNAL))

    def on_raw_string_literal(self, node: Node) -> int:
        return self.read_string(node, UNKNOWN)

    def _name_of(self, node: Node) -> tuple[int, Node | None]:
        """Reads a name without recording a use of it. Gives the node of its last part too, if it is a name."""
        if node.type in ("identifier", "type_identifier", "package_identifier"):
            return self.name(self.text(node)), node
        if node.type in ("selector_expression", "qualified_type"):
            outer, *_, name = children(node)
            receiver = self.name(self.text(outer)) if outer.type == "package_identifier" else self.read(outer)
            return self.member(receiver, self.text(name)), name
        return self.read(node), None

    def _read_named(self, node: Node) -> int:
        if node.type in ("identifier", "type_identifier"):
            return self.read_name(node)
        term, name = self._name_of(node)
        return self.site("read", term, name) if name else term

    on_selector_expression = _read_named

    def on_call_expression(self, node: Node) -> int:
        function, nodes = node.child_by_field_name("function") or node, children(node.child_by_field_name("arguments"))
        type_nodes = children(node.child_by_field_name("type_arguments"))
        if function.type == "index_expression":
            return self._read_indexed_call(function.named_child(0), children(function)[1:], nodes)
        if function.type == "parenthesized_expression" and self.text(function).startswith("(*"):
            for argument in nodes:
                self.read(argument)
            return self.read_type(function)
        if nodes and self.text(function) in ("make", "new"):
            self.site("call", self.call(self.term(Op.EXTERNAL), *map(self.read, nodes[1:])), function)
            return self.read_type(nodes[0])
        callee, name = self._name_of(function)
        if type_nodes:
            callee = self.term(Op.APPLY, "", (callee, *map(self.read_type, type_nodes)))
        call = self.call(callee, *map(self.read, nodes))
        return self.site("call", call, name) if name else call

    def on_type_conversion_expression(self, node: Node) -> int:
        written, *operands = children(node)
        if written.type == "generic_type":
            return self._read_indexed_call(written.named_child(0), children(children(written)[-1]), operands)
        for operand in operands:
            self.read(operand)
        return self.read_type(written)

    def _read_indexed_call(self, function: Node, indexes: list[Node], arguments: list[Node]) -> int:
        """Only the declaration of `f` tells whether `f[x](y)` has a type argument or an index."""
        named, name = self._name_of(function)
        callee = self.term(
            Op.SPECIAL, "indexed", (named, self.term(Op.APPLY, "", (named, *map(self.read_type, indexes))))
        )
        for index in indexes:
            if index.type not in ("identifier", "selector_expression", "type_elem"):
                self.read(index)
        call = self.call(callee, *map(self.read, arguments))
        return self.site("call", call, name) if name else call

    def on_variadic_argument(self, node: Node) -> int:
        self.read_all(node)
        return self.term(Op.SPREAD)

    def on_type_assertion_expression(self, node: Node) -> int:
        self.read_field(node, "operand")
        return self.read_type(node.child_by_field_name("type"))

    def on_index_expression(self, node: Node) -> int:
        return self.member(self.read_all(node)[0], ELEMENT)

    def on_slice_expression(self, node: Node) -> int:
        return self.type_of(self.read_all(node)[0])

    def on_binary_expression(self, node: Node) -> int:
        operands = self.read_all(node)
        return self.added(operands[0], *operands) if child_of_type(node, "+") else self.type_of(operands[0])

    def on_unary_expression(self, node: Node) -> int:
        operand = self.read_field(node, "operand")
        return self.member(operand, ELEMENT) if child_of_type(node, "<-") else operand

    def on_composite_literal(self, node: Node) -> int:
        declared = self.read_type(node.child_by_field_name("type"))
        return self._read_literal(node.child_by_field_name("body"), declared)

    def _read_literal(self, body: Node | None, declared: int) -> int:
        written_keys, items = [], []
        for element in children(body):
            *keys, value = children(element) if element.type == "keyed_element" else [element]
            for key in keys:
                if self.text(key).isidentifier():
                    written_keys.append(self.word(key))
                    self.site(
                        "write",
                        self.term(
                            Op.SPECIAL, "key", (self.member(declared, self.text(key)), self.name(self.text(key)))
                        ),
                        key,
                    )
                else:
                    written_keys.append(self.read(key))
            if inner := child_of_type(value, "literal_value"):
                items.append(self._read_literal(inner, self.member(declared, ELEMENT)))
            else:
                items.append(self.read(value))
                if keys and self._makes_group(items[-1]):
                    self.note_assignment(self.member(declared, self.text(keys[0])), items[-1], element)
        is_keyed = len(written_keys) == len(items)
        return self.keyed(declared, zip(written_keys, items, strict=True)) if is_keyed else self.listed(declared, items)

    # Statements

    def read_values(self, node: Node | None, count: int) -> list[int]:
        """One for each of `count` variables."""
        nodes = children(node) if node and node.type == "expression_list" else [node] if node else []
        values = [self.read_assigned(each) for each in nodes]
        if count > 1 and len(nodes) == 1 and nodes[0].type in ("call_expression", "type_conversion_expression"):
            return [self.term(Op.ITEM, "", (values[0],), position) for position in range(count)]
        return (values + [self.term(Op.EXTERNAL) if values else UNKNOWN] * count)[:count]

    def on_short_var_declaration(self, node: Node) -> None:
        names = children(node.child_by_field_name("left"))
        for name, value in zip(names, self.read_values(node.child_by_field_name("right"), len(names)), strict=True):
            if (symbol := self.symbols.named_at(name.start_byte)) != NO_SYMBOL and self.terms[value].op == Op.DECLARED:
                closure = self.declarations[self.terms[value].at]
                closure.name, closure.symbol = self.text(name), symbol
            # `:=` only assigns to a variable that the same block already has.
            self.scope.names.setdefault(self.text(name), value)

    on_receive_statement = on_short_var_declaration

    def on_assignment_statement(self, node: Node) -> None:
        targets = node.child_by_field_name("left")
        values = self.read_values(node.child_by_field_name("right"), 1)
        self._read_written(targets)
        name = self.text(targets)
        if self.terms[values[0]].op == Op.CALL and child_of_type(node, "=") and (scope := self.scope_of(name)):
            scope.names[name] = self.term(Op.HOLDS, "", (self.type_of(scope.names[name]), values[0]))
        elif targets and self._makes_group(values[0]):
            self.note_assignment(self.sites[-1].term, values[0], targets)

    def _makes_group(self, value: int) -> bool:
        """Of routes."""
        call = self.terms[value]
        call = self.terms[call.parts[1]] if call.op == Op.HOLDS else call
        return call.op == Op.CALL and self.terms[call.parts[0]].name in ("Group", "Route", "With")

    def _read_written(self, targets: Node | None) -> None:
        for target in children(targets):
            term, name = self._name_of(target)
            self.forget_value(self.text(target))
            if name and (target.type != "identifier" or self.local(self.text(name)) is None):
                self.site("write", term, name)

    on_inc_statement = on_dec_statement = _read_written

    def on_range_clause(self, node: Node) -> None:
        collection = self.read_field(node, "right")
        for name, part in zip(children(node.child_by_field_name("left")), (_KEY, ELEMENT), strict=False):
            self.bind(self.text(name), self.member(collection, part))

    def on_type_switch_statement(self, node: Node) -> None:
        alias = self.text(node.child_by_field_name("alias"))
        with self.inside():
            self.read_field(node, "initializer")
            value = self.read_field(node, "value")
            for case in children(node):
                if case.type in ("type_case", "default_case"):
                    types = [self.read_type(each) for each in case.children_by_field_name("type") if each.is_named]
                    with self.inside():
                        self.bind(alias, types[0] if len(types) == 1 else value)
                        self.read(child_of_type(case, "statement_list"))
