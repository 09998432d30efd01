"""C#'s expressions, patterns and statements."""

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op, Use
from codedossier.languages.csharp.types import CALLED, INDEXER, TypeReader, type_key
from codedossier.languages.shared.reader import child_of_type, children
from codedossier.languages.shared.writer import SymbolMap

# Members of the prelude's types: what `foreach` gives, and what `await` gives.
ITEM = "item_"
AWAITED = "Result"

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_NUMBER_SUFFIXES = {"l": "long", "u": "uint", "f": "float", "m": "decimal", "d": "double"}
_LITERALS = {
    **dict.fromkeys(("is_expression", "boolean_literal"), "bool"),
    "raw_string_literal": "string",
    "character_literal": "char",
    "null_literal": "null",
}


def _is_typed_by_parameter(argument: Node) -> bool:
    """`new()`, `[a, b]` or `out var a`, if it is not named."""
    if not argument.child_count or argument.child_by_field_name("name"):
        return False
    value = argument.children[-1]
    is_declared = value.type == "declaration_expression" and value.children[0].type == "implicit_type"
    return is_declared or value.type in ("implicit_object_creation_expression", "collection_expression")


class ExpressionReader(TypeReader):
    transparent = frozenset({"parenthesized_expression", "postfix_unary_expression", "checked_expression"})

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        # What stands before the `?` of the `a?.b` being read.
        self._conditional = UNKNOWN

    def read_as(self, node: Node | None, expected: int) -> int:
        """`new()` and a lambda take their types from where they stand."""
        if node and node.type == "implicit_object_creation_expression":
            return self._read_creation(self.term(Op.CLASS_OF, "", (expected,)), node, node.children[0])
        if node and node.type in ("arrow_expression_clause", "collection_element", "expression_element"):
            return self.read_as(node.children[-1], expected)
        if node and node.type == "collection_expression":
            for element in children(node):
                self.read_as(element, self.member(expected, ITEM))
            return UNKNOWN
        return super().read_as(node, expected)

    def read_after_equals(self, node: Node, expected: int) -> int:
        return self.read_as(node.children[-1], expected) if child_of_type(node, "=") else UNKNOWN

    # Names

    def on_this(self, node: Node) -> int:
        return self.scope.receiver

    def on_base(self, node: Node) -> int:
        return self.super_of_self()

    def on_predefined_type(self, node: Node) -> int:
        return self.read_type(node)

    on_nullable_type = on_array_type = on_qualified_name = on_predefined_type

    def on_alias_qualified_name(self, node: Node) -> int:
        return self.read_type_name(node)

    def _named(self, node: Node, suffix: str = "") -> tuple[int, Node, list[int]]:
        """What a name or a member access refers to, its last identifier, and its type arguments."""
        name, arguments = self.simple_name(node.child_by_field_name("name") or node)
        key = self.text(name) + suffix if suffix else type_key(self.text(name), len(arguments))
        if node.type == "member_access_expression":
            return self.member(self.read_field(node, "expression"), key), name, arguments
        if node.type == "member_binding_expression":
            return self.member(self._conditional, key), name, arguments
        local = self.local(self.text(name))
        return self.name(key) if local is None else local, name, arguments

    def on_identifier(self, node: Node, use: Use = "read") -> int:
        term, name, arguments = self._named(node)
        if node.type == "identifier" and self.scope_of(self.text(node)):
            return term
        self.site(use, term, name)
        return self.instance(term, *arguments) if arguments else term

    on_generic_name = on_member_access_expression = on_member_binding_expression = on_identifier

    def on_conditional_access_expression(self, node: Node) -> int:
        outer, self._conditional = self._conditional, self.read_field(node, "condition")
        term = self.read(node.children[-1])
        self._conditional = outer
        return term

    def on_element_access_expression(self, node: Node) -> int:
        is_bound = node.type == "element_binding_expression"
        indexed = self._conditional if is_bound else self.read_field(node, "expression")
        self.read_all(node if is_bound else node.child_by_field_name("subscript"))
        return self.site("read", self.member(indexed, INDEXER), node.children[-1], "this")

    on_element_binding_expression = on_element_access_expression

    def on_assignment_expression(self, node: Node) -> int:
        left, right = node.child_by_field_name("left") or node.children[0], node.child_by_field_name("right")
        if left.type in ("declaration_expression", "tuple_expression"):
            self._destructure(left, self.read(right))
            return UNKNOWN
        is_name = left.type in ("identifier", "member_access_expression")
        target = self.on_identifier(left, "write") if is_name else self.read(left)
        self.read_as(right, target)
        if left.type == "identifier" and self.type_of(target) == self.string:
            self.forget_value(self.text(left))
        return target

    # Values

    def on_boolean_literal(self, node: Node) -> int:
        self.read_all(node)
        return self.term(Op.EXTERNAL, _LITERALS[node.type])

    on_character_literal = on_null_literal = on_is_expression = on_raw_string_literal = on_boolean_literal

    def on_typeof_expression(self, node: Node) -> int:
        named = self.read_type_in(node, "type")
        return self.term(Op.HOLDS, "", (self.term(Op.EXTERNAL, "Type"), named))

    def on_string_literal(self, node: Node) -> int:
        pieces: list[str | int] = []
        for child in children(node):
            if child.type in ("string_literal_content", "string_content"):
                pieces.append(self.visible(child.start_byte, child.end_byte))
            elif child.type == "escape_sequence":
                pieces.append(self.unescaped(child))
            elif child.type == "interpolation":
                pieces.append(self.first(UNKNOWN, *self.read_all(child)))
        return self.joined(self.string, pieces)

    on_interpolated_string_expression = on_string_literal

    def on_verbatim_string_literal(self, node: Node) -> int:
        return self.joined(self.string, [self.visible(node.start_byte + 2, node.end_byte - 1)])

    @property
    def string(self) -> int:
        return self.term(Op.EXTERNAL, "string")

    def on_integer_literal(self, node: Node) -> int:
        written = self.text(node).lower()
        plain = "int" if node.type == "integer_literal" else "double"
        return self.term(Op.EXTERNAL, plain if written.startswith("0x") else _NUMBER_SUFFIXES.get(written[-1:], plain))

    on_real_literal = on_integer_literal

    def on_binary_expression(self, node: Node) -> int:
        left, right = self.read_field(node, "left"), self.read_field(node, "right")
        operator = self.text(node.child_by_field_name("operator"))
        if operator in _COMPARISONS:
            return self.term(Op.EXTERNAL, "bool")
        if operator == "??":
            return self.first(left, right)
        is_text = self.string in (self.type_of(left), self.type_of(right))
        return self.added(self.string, left, right) if is_text else UNKNOWN

    def on_conditional_expression(self, node: Node) -> int:
        _, *values = (self.read_field(node, name) for name in ("condition", "consequence", "alternative"))
        known = [each for each in values if each != self.term(Op.EXTERNAL, "null")]
        return self.either(known) if set(map(self.type_of, known)) == {self.string} else self.first(*known)

    def on_cast_expression(self, node: Node) -> int:
        declared = self.read_type(node.child_by_field_name("type") or node.child_by_field_name("right"))
        self.read_as(node.child_by_field_name("value") or node.child_by_field_name("left"), declared)
        return declared

    on_as_expression = on_default_expression = on_cast_expression

    def on_await_expression(self, node: Node) -> int:
        return self.member(self.read_last(node) or UNKNOWN, AWAITED)

    def on_tuple_expression(self, node: Node) -> int:
        return self.term(Op.TUPLE, "", tuple(self.read_all(node)))

    def on_array_creation_expression(self, node: Node) -> int:
        elements = self.read_all(child_of_type(node, "initializer_expression"))
        written = node.child_by_field_name("type")
        self.read(written and written.child_by_field_name("rank"))
        return self.read_type(written) or self.array_of(self.first(*elements[:1]))

    on_implicit_array_creation_expression = on_array_creation_expression

    def on_with_expression(self, node: Node) -> int:
        copied = self.read(node.children[0])
        for initializer in children(node):
            if initializer.type == "with_initializer":
                self._initialize(copied, initializer.children[0], initializer.children[-1])
        return copied

    def on_anonymous_object_creation_expression(self, node: Node) -> None:
        for child in children(node):
            if not (child.next_sibling and child.next_sibling.type == "="):
                self.read(child)

    # Calls

    def on_argument(self, node: Node) -> int:
        value, name = self.read(node.children[-1] if node.child_count else None), node.child_by_field_name("name")
        return self.term(Op.KEYWORD, self.text(name), (value,)) if name else value

    def read_call(self, callee: int, arguments: Node | None, name: Node) -> int:
        written = children(arguments)
        waiting = [position for position, each in enumerate(written) if _is_typed_by_parameter(each)]
        terms = [UNKNOWN if position in waiting else self.read(each) for position, each in enumerate(written)]
        call = self.site("call", self.pass_lambdas(self.call(callee, *terms)), name)
        for position in waiting:
            expected, value = self.term(Op.EXPECTED, "", (call,), position), written[position].children[-1]
            if value.type == "declaration_expression":
                self._destructure(value, expected)
            else:
                self.read_as(value, expected)
        return call

    def on_invocation_expression(self, node: Node) -> int:
        function, arguments = node.child_by_field_name("function") or node, node.child_by_field_name("arguments")
        if self.text(function) == "nameof":
            self.read_all(arguments)
            return self.joined(self.string, [self.text(arguments).strip("( )").rpartition(".")[2]])
        if function.type not in ("identifier", "generic_name", "member_access_expression", "member_binding_expression"):
            return self.call(UNKNOWN if function is node else self.read(function), *self.read_all(arguments))
        callee, name, type_arguments = self._named(function, CALLED)
        return self.read_call(self._applied(callee, type_arguments), arguments, name)

    def _applied(self, term: int, type_arguments: list[int]) -> int:
        return self.term(Op.APPLY, "", (term, *type_arguments)) if type_arguments else term

    def on_object_creation_expression(self, node: Node) -> int:
        written = node.child_by_field_name("type") or node.children[0]
        if written.type == "array_type":
            return self.on_array_creation_expression(node)
        named, name, type_arguments = self.type_name(written)
        if self.terms[named].op == Op.TYPE_VARIABLE:
            return named
        return self._read_creation(self._applied(named, type_arguments), node, name)

    def on_implicit_object_creation_expression(self, node: Node) -> int:
        return self.read_as(node, UNKNOWN)

    def _read_creation(self, constructed: int, node: Node, name: Node) -> int:
        created = self.read_call(constructed, child_of_type(node, "argument_list"), name)
        for entry in children(child_of_type(node, "initializer_expression")):
            left = entry.child_by_field_name("left") if entry.type == "assignment_expression" else None
            if left and left.type == "identifier":
                self._initialize(created, left, entry.child_by_field_name("right"))
            else:
                self.read_as(entry, self.member(created, ITEM))
        return created

    def _initialize(self, created: int, name: Node, value: Node | None) -> None:
        self.read_as(value, self.site("write", self.member(created, self.text(name)), name))

    def on_lambda_expression(self, node: Node) -> int:
        written, body = node.child_by_field_name("parameters"), node.children[-1]
        parameters = [written] if written and written.type == "implicit_parameter" else children(written)
        function = self.read_lambda(parameters, lambda: self.first(self.read(body), *self.scope.returns))
        self.declarations[self.terms[function].at].symbol = self.symbols.named_at(node.start_byte)
        return function

    on_anonymous_method_expression = on_lambda_expression

    # Variables

    def on_block(self, node: Node) -> None:
        with self.inside():
            self.read_all(node)

    on_for_statement = on_using_statement = on_catch_clause = on_switch_section = on_query_expression = on_block

    def on_switch_expression_arm(self, node: Node) -> int | None:
        with self.inside():
            return self.read_last(node)

    def on_switch_expression(self, node: Node) -> int:
        values = set(map(self.type_of, self.read_all(node)[1:])) - {UNKNOWN}
        return values.pop() if len(values) == 1 else UNKNOWN

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.read_type(node.child_by_field_name("type"))
        for declarator in children(node):
            if declarator.type == "variable_declarator":
                value = self.read_after_equals(declarator, declared)
                self._destructure(declarator.children[0], self.holding(declared, value))

    def on_declaration_expression(self, node: Node) -> int:
        declared = self.read_type(node.child_by_field_name("type"))
        for child in children(node):
            if child.type.endswith("_clause"):
                self._read_subpatterns(child, declared)
        if name := node.child_by_field_name("name"):
            self.bind(self.text(name), declared)
        return declared

    on_declaration_pattern = on_recursive_pattern = on_catch_declaration = on_var_pattern = on_declaration_expression

    def _read_subpatterns(self, clause: Node, subject: int) -> None:
        for subpattern in children(clause):
            *names, pattern = children(subpattern) or [subpattern]
            if names and names[0].type == "identifier":
                self.site("read", self.member(subject, self.text(names[0])), names[0])
            self.read(pattern)

    def on_from_clause(self, node: Node) -> None:
        self.bind(self.text(node.child_by_field_name("name")), self.member(self.read(node.children[-1]), ITEM))

    def on_foreach_statement(self, node: Node) -> None:
        item = self.member(self.read_field(node, "right"), ITEM)
        with self.inside():
            if left := node.child_by_field_name("left"):
                self._destructure(left, self.read_type(node.child_by_field_name("type")) or item)
            self.read_field(node, "body")

    def _destructure(self, node: Node, value: int) -> None:
        if node.type == "identifier":
            self.bind(self.text(node), value)
        elif node.type == "declaration_expression":
            self._destructure(node.children[-1], self.read_type(node.child_by_field_name("type")) or value)
        elif node.type == "argument" and node.child_count and node.children[-1].type == "declaration_expression":
            self._destructure(node.children[-1], value)
        elif node.type == "argument":
            self.read(node)
        else:
            for position, part in enumerate(children(node)):
                self._destructure(part, self.term(Op.ITEM, "", (value,), position))

    def on_return_statement(self, node: Node) -> None:
        if node.child_count > 2:
            self.scope.returns.append(self.read_as(node.children[-2], self.owner.value))

    def on_preproc_if(self, node: Node) -> None:
        """Its condition names nothing in the program."""

    on_preproc_elif = on_preproc_if
