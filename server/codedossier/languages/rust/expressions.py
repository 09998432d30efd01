"""Rust's expressions and patterns."""

from functools import cache

from tree_sitter import Node, Parser

from codedossier.ir.links import UNKNOWN, Op, Parameter, Use
from codedossier.languages.rust.types import CALLED, MACRO, TypeReader, value_key
from codedossier.languages.shared.reader import child_of_type, children

# Members of the prelude's types: what `?` gives, what `for` gives, and what `[]` gives.
SUCCESS = "success_"
ITEM = "item_"
ELEMENT = "element_"
# What the prelude's variants hold.
_PAYLOADS = {"Some.0": SUCCESS, "Ok.0": SUCCESS, "Err.0": "failure_"}

_PATHS = ("identifier", "scoped_identifier")


@cache
def _fragment_parser() -> Parser:
    # Imported here, since listing the languages loads no grammar.
    from tree_sitter_language_pack import get_parser

    return get_parser("rust")


class ExpressionReader(TypeReader):
    transparent = frozenset(
        {"parenthesized_expression", "reference_expression", "unary_expression", "await_expression"}
        | {"unsafe_block", "async_block", "const_block", "else_clause"}
    )

    # Names

    def _value_path(self, node: Node) -> tuple[int, Node]:
        if node.type == "identifier" and (local := self.local(self.text(node))) is not None:
            return local, node
        return self.named_by(node, value_key(self.last_name(node)))

    def on_identifier(self, node: Node, use: Use = "read") -> int:
        term, name = self._value_path(node)
        return term if self.scope_of(self.text(node)) else self.site(use, term, name)

    on_scoped_identifier = on_identifier

    def on_self(self, node: Node) -> int:
        return self.scope.receiver

    def on_field_expression(self, node: Node, use: Use = "read") -> int:
        receiver, name = self.read_field(node, "value"), node.child_by_field_name("field") or node
        field = self.member(receiver, self.text(name))
        if name.type != "integer_literal":
            return self.site(use, field, name)
        position = self.text(name)
        return self.first(self.term(Op.ITEM, "", (receiver,), int(position)), field) if position.isdigit() else UNKNOWN

    def on_assignment_expression(self, node: Node) -> None:
        left, value = node.child_by_field_name("left") or node, self.read_field(node, "right")
        if left.type == "field_expression":
            self.on_field_expression(left, "write")
        elif left.type != "identifier":
            self.read(left)
        elif scope := self.scope_of(name := self.text(left)):
            # A variable keeps its type, which `let cart;` or `None` may have left open.
            scope.names[name] = self.either((scope.names[name], value))
        else:
            self.on_identifier(left, "write")

    def on_compound_assignment_expr(self, node: Node) -> None:
        left = node.child_by_field_name("left")
        self.read_field(node, "right")
        if left and left.type == "field_expression":
            self.on_field_expression(left, "write")
        else:
            self.read(left)

    # Values

    def on_string_literal(self, node: Node) -> int:
        return self.term(Op.EXTERNAL, "str")

    on_raw_string_literal = on_string_literal

    def on_range_expression(self, node: Node) -> int:
        self.read_all(node)
        return self.term(Op.EXTERNAL)

    on_integer_literal = on_float_literal = on_boolean_literal = on_char_literal = on_range_expression

    def on_try_expression(self, node: Node) -> int:
        return self.member(self.read_last(node) or UNKNOWN, SUCCESS)

    def on_index_expression(self, node: Node) -> int:
        indexed = self.read_all(node)[0]
        return indexed if children(node)[-1].type == "range_expression" else self.member(indexed, ELEMENT)

    def on_tuple_expression(self, node: Node) -> int:
        return self.term(Op.TUPLE, "", tuple(self.read_all(node)))

    def on_array_expression(self, node: Node) -> int:
        return self.builtin("Vec", *self.read_all(node)[:1])

    def on_type_cast_expression(self, node: Node) -> int:
        self.read_field(node, "value")
        return self.read_type(node.child_by_field_name("type"))

    def on_struct_expression(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        built, prefix = self.instance(self.read_path(name)), self._field_prefix(name)
        for initializer in children(node.child_by_field_name("body")):
            is_shorthand = initializer.type == "shorthand_field_initializer"
            if field := initializer if is_shorthand else initializer.child_by_field_name("field"):
                self.site("write", self.member(built, prefix + self.text(field)), field)
            self.read(initializer.child_by_field_name("value") or initializer)
        return built

    def _field_prefix(self, path: Node) -> str:
        """An enum lists the fields of its variants as `Variant.field`."""
        outer = self.last_name(path.child_by_field_name("path"))
        name = self.last_name(path)
        return f"{name}." if outer[:1].isupper() or name in ("Some", "Ok", "Err") else ""

    # Calls

    def on_call_expression(self, node: Node) -> int:
        function = node.child_by_field_name("function") or node
        type_arguments = self.read_type_arguments(function)
        if function.type == "generic_function":
            function = function.child_by_field_name("function") or function
        name: Node | None = None
        if function.type == "field_expression":
            name = function.child_by_field_name("field")
            callee = self.member(self.read_field(function, "value"), self.text(name) + CALLED)
        elif function.type in _PATHS:
            callee, name = self._value_path(function)
        else:
            callee = self.read(function)
        if self.text(name) == "Self":
            callee = self.term(Op.CLASS_OF, "", (callee,))
        elif type_arguments:
            callee = self.term(Op.APPLY, "", (callee, *type_arguments))
        call = self.pass_lambdas(self.call(callee, *self.read_all(node.child_by_field_name("arguments"))))
        return self.site("call", call, name) if name else call

    def on_macro_invocation(self, node: Node) -> int:
        written = node.child_by_field_name("macro") or node
        macro, name = self.named_by(written, self.last_name(written) + MACRO)
        self.site("call", self.call(macro, self.term(Op.SPREAD)), name)
        arguments = self.read_tokens(child_of_type(node, "token_tree"))
        if self.text(name) == "vec":
            return arguments if self.terms[arguments].op == Op.INSTANCE else self.builtin("Vec")
        return self.term(Op.EXTERNAL, "String") if self.text(name) == "format" else UNKNOWN

    def read_tokens(self, tokens: Node | None) -> int:
        """The grammar leaves a macro's arguments as tokens. Parsed on their own, most are a tuple, array or block."""
        if not tokens or not tokens.named_child_count:
            return UNKNOWN
        parser = _fragment_parser()
        parser.included_ranges = [tokens.range]
        root = parser.parse(self._source).root_node
        first = root.named_child(0) if root.named_child_count == 1 else root
        with self.inside():
            return (
                self.read_last(first) or UNKNOWN
                if first.type in ("ERROR", "expression_statement")
                else self.read(first)
            )

    def on_closure_expression(self, node: Node) -> int:
        written = children(node.child_by_field_name("parameters"))
        # A later `let` may shadow what it captures.
        with self.inside():
            self.scope.names = self._visible_locals()
            return self.declare_lambda([Parameter("")] * len(written), lambda: self._read_closure(node, written))

    def _visible_locals(self) -> dict[str, int]:
        names: dict[str, int] = {}
        scope = self.scope.outer
        while scope:
            names, scope = scope.names | names, scope.outer
        return names

    def _read_closure(self, node: Node, parameters: list[Node]) -> None:
        for position, parameter in enumerate(parameters):
            is_typed = parameter.type == "parameter"
            declared = self.read_type(parameter.child_by_field_name("type")) if is_typed else UNKNOWN
            pattern = parameter.child_by_field_name("pattern") if is_typed else parameter
            self.destructure(pattern, declared or self.parameter_from_context(position))
        value = self.read_field(node, "body")
        self.owner.value = self.read_type(node.child_by_field_name("return_type")) or value

    # Control flow

    def on_block(self, node: Node) -> int | None:
        with self.inside():
            return self.read_last(node)

    on_while_expression = on_block

    def on_expression_statement(self, node: Node) -> int | None:
        value = self.read_last(node)
        return None if node.children[-1].type == ";" else value

    def on_if_expression(self, node: Node) -> int:
        with self.inside():
            self.read_field(node, "condition")
            value = self.read_field(node, "consequence")
        return self.first(value, self.read_field(node, "alternative"))

    def on_match_expression(self, node: Node) -> int:
        subject, values = self.read_field(node, "value"), []
        for arm in children(node.child_by_field_name("body")):
            with self.inside():
                if pattern := arm.child_by_field_name("pattern"):
                    self.destructure(pattern.children[0] if pattern.child_count else None, subject)
                    self.read_field(pattern, "condition")
                values.append(self.read_field(arm, "value"))
        return self.first(*values)

    def on_for_expression(self, node: Node) -> None:
        item = self.member(self.read_field(node, "value"), ITEM)
        with self.inside():
            self.destructure(node.child_by_field_name("pattern"), item)
            self.read_field(node, "body")

    def on_let_declaration(self, node: Node) -> None:
        value, declared = self.read_field(node, "value"), self.read_type(node.child_by_field_name("type"))
        self.read_field(node, "alternative")
        self.destructure(node.child_by_field_name("pattern"), declared or value)

    on_let_condition = on_let_declaration

    def on_label(self, node: Node) -> None:
        """It holds an identifier that names nothing."""

    on_lifetime = on_attribute_item = on_inner_attribute_item = on_token_tree = on_label

    # Patterns

    def destructure(self, pattern: Node | None, value: int) -> None:
        if pattern is None:
            return
        match pattern.type:
            case "identifier" | "shorthand_field_identifier" if not self.text(pattern)[:1].isupper():
                self.bind(self.text(pattern), value)
            case "identifier" | "scoped_identifier":
                self.read(pattern)
            case "tuple_pattern":
                for position, part in self._positions_in(pattern.children):
                    self.destructure(part, self.term(Op.ITEM, "", (value,), position) if position >= 0 else UNKNOWN)
            case "tuple_struct_pattern" | "struct_pattern":
                self._destructure_fields(pattern, value)
            case "slice_pattern":
                for part in children(pattern):
                    self.destructure(part, value if part.type == "captured_pattern" else self.member(value, ELEMENT))
            case _:
                for part in children(pattern):
                    self.destructure(part, value)

    def _positions_in(self, parts: list[Node]) -> list[tuple[int, Node]]:
        """After a `..` the position is not known, and is -1."""
        patterns = [part for part in parts if not part.is_extra and (part.is_named or part.type == "_")]
        known = next((n for n, part in enumerate(patterns) if part.type == "remaining_field_pattern"), len(patterns))
        return [(position if position < known else -1, part) for position, part in enumerate(patterns)]

    def _destructure_fields(self, pattern: Node, value: int) -> None:
        path = pattern.child_by_field_name("type") or pattern
        named, prefix = self.read_path(path), self._field_prefix(path)
        outer = path.child_by_field_name("path")
        # The value knows its type arguments, and the path serves where the value is unknown.
        holder = self.first(value, self.instance(self.named_by(outer)[0]) if prefix and outer else self.instance(named))
        # A lone name is a struct, or a variant that was imported.
        prefixes = [prefix] if prefix else ["", f"{self.last_name(path)}."]
        for position, part in self._positions_in(pattern.children[1:]):
            if name := part.child_by_field_name("name") if part.type == "field_pattern" else None:
                fields = [self.site("read", self.member(holder, each + self.text(name)), name) for each in prefixes]
                self.destructure(part.child_by_field_name("pattern") or name, self.first(*fields))
            else:
                keys = [f"{each}{position}" for each in prefixes]
                self.destructure(part, self.first(*(self.member(holder, _PAYLOADS.get(key, key)) for key in keys)))
