"""Kotlin's values, calls, operators and lambdas."""

import re
from collections.abc import Callable

from tree_sitter import Node

from codedossier.ir.links import TRAILING, UNKNOWN, Op, Parameter
from codedossier.languages.kotlin.types import CALLED, THIS, TypeReader, after, name_at, of_type
from codedossier.languages.shared.reader import child_of_type, children

_OPERATORS = {
    "+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem", "++": "inc", "--": "dec",
}  # fmt: skip
_PREFIXES = _OPERATORS | {"+": "unaryPlus", "-": "unaryMinus", "!": "not"}
_LITERALS = {
    "integer_literal": "int", "hex_literal": "int", "bin_literal": "int", "long_literal": "long",
    "boolean_literal": "boolean", "character_literal": "char", "null_literal": "null",
}  # fmt: skip
_ESCAPE = re.compile(r"""\\([\\"'$])""")


def cast_key(written: str) -> str:
    """The name in a scope for the type that an expression has been tested for."""
    return f"{written} is"


class ExpressionReader(TypeReader):
    transparent = frozenset({"parenthesized_expression", "spread_expression", "interpolated_expression"})
    # The declaration that stands for the top of the file as a scope.
    package: int

    def select(self, receiver: int, name: str) -> int:
        """A member, or an extension that is in scope."""
        return self.term(Op.MEMBER, name, (receiver,), self.scope.owner or self.package)

    def call_on(self, receiver: int, name: str, *arguments: int) -> int:
        return self.call(self.select(receiver, name + CALLED), *arguments)

    # Values

    def on_any(self, node: Node) -> int:
        if node.type in _LITERALS:
            return self.primitive(_LITERALS[node.type])
        for child in node.named_children:
            self.read(child)
        return UNKNOWN

    def on_real_literal(self, node: Node) -> int:
        return self.primitive("float" if self.text(node)[-1:] in "fF" else "double")

    def on_string_literal(self, node: Node) -> int:
        pieces: list[str | int] = []
        for child in children(node):
            piece = self.visible(*child.byte_range) if child.type == "string_content" else self.read(child)
            pieces.append(_ESCAPE.sub(r"\1", piece) if isinstance(piece, str) else piece)
        return self.joined(self.builtin("String"), pieces)

    def on_collection_literal(self, node: Node) -> int:
        return self.listed(UNKNOWN, self.read_all(node))

    def on_simple_identifier(self, node: Node) -> int:
        return self._as_value(self._read_path(node))

    on_interpolated_identifier = on_navigation_expression = on_simple_identifier

    def _read_path(self, node: Node) -> int:
        """What may be a class or a package, since a member of it is taken."""
        if node.type == "navigation_expression":
            term = self._read_navigation(node)
        elif not node.type.endswith("_identifier"):
            return self.read(node)
        else:
            term = self.read_name(node)
        cast = self.local(cast_key(self.text(node))) if node.end_byte - node.start_byte < 100 else None
        return self.term(Op.SPECIAL, "cast", (cast, term)) if cast else term

    def _as_value(self, term: int) -> int:
        """The name of an `object` stands for its instance."""
        written = self.terms[term]
        is_class = written.op in (Op.NAME, Op.MEMBER) and written.name[:1].isupper() and not written.name.isupper()
        return self.instance(term) if is_class else term

    def _read_navigation(self, node: Node) -> int:
        first, suffix = children(node)[0], children(node)[-1]
        receiver, name = self._read_path(first), child_of_type(suffix, "simple_identifier")
        if child_of_type(suffix, "::"):
            return self._read_reference(receiver, name)
        if name is None:
            return receiver
        if name_at(name) == "java" and self.text(first).endswith("::class"):
            return self.builtin("Class", *self.terms[receiver].parts[1:])
        return self.site("read", self.select(receiver, name_at(name)), name)

    def on_callable_reference(self, node: Node) -> int:
        owner = child_of_type(node, "type_identifier")
        if owner and self.text(owner) == "this":
            return self._read_reference(self.scope.receiver, child_of_type(node, "simple_identifier"))
        return self._read_reference(self.read_name(owner) if owner else None, child_of_type(node, "simple_identifier"))

    def _read_reference(self, owner: int | None, name: Node | None) -> int:
        """`owner::name`, or without a name `owner::class`."""
        if name is None:
            return self.builtin("KClass", self.instance(owner or UNKNOWN))
        function, held = (
            self.name(key) if owner is None else self.select(self.instance(owner), key)
            for key in (name_at(name) + CALLED, name_at(name))
        )
        result = self.call(self.site("read", function, name), self.term(Op.SPREAD))
        return self.function_type([Parameter("", UNKNOWN, True, "rest")], self.first(result, held))

    def on_this_expression(self, node: Node) -> int:
        return self.local(self.text(node)) or self.scope.receiver

    def on_super_expression(self, node: Node) -> int:
        owner = self.scope.receiver_class
        return self.term(Op.SUPER, "", (self.self_of(owner),), owner) if owner else UNKNOWN

    def on_as_expression(self, node: Node) -> int:
        declared = self.read_type_of(node)
        self.read_as(node.named_child(0), declared)
        if child_of_type(node, "as"):
            self.bind(cast_key(self.text(node.named_child(0))), declared)
        return declared

    def on_elvis_expression(self, node: Node) -> int:
        return self.first(*self.read_all(node))

    # Operators

    def operate(self, node: Node, receiver: int, name: str, *arguments: int) -> int:
        """Gives the result."""
        return self.site("operator", self.call_on(receiver, name, *arguments), node, name)

    def on_additive_expression(self, node: Node) -> int:
        left, *right = operands = self.read_all(node)
        sign = next((each.type for each in node.children if each.type in _OPERATORS), "+")
        result = self.type_of(left)
        if result != self.builtin("String"):
            result = self.first(self.operate(node, left, _OPERATORS[sign], *right), result)
        return self.added(result, *operands) if sign == "+" else result

    on_multiplicative_expression = on_additive_expression

    def on_range_expression(self, node: Node) -> int:
        first, *last = self.read_all(node)
        return self.first(self.operate(node, first, "rangeTo", *last), self.builtin("Iterable", first))

    def on_comparison_expression(self, node: Node) -> int:
        left, *right = self.read_all(node)
        self.operate(node, left, "compareTo", *right)
        return self.primitive("boolean")

    def on_equality_expression(self, node: Node) -> int:
        self.read_all(node)
        return self.primitive("boolean")

    def on_check_expression(self, node: Node) -> int:
        if child_of_type(node, "is", "!is"):
            self.read(node.named_child(0))
            self.read_type_of(node)
        else:
            *item, container = self.read_all(node)
            self.operate(node, container, "contains", *item)
        return self.primitive("boolean")

    def on_prefix_expression(self, node: Node) -> int:
        operand, name = self.read_all(node)[-1], _PREFIXES.get(node.children[0].type)
        return self.first(self.operate(node, operand, name), operand) if name else operand

    def on_postfix_expression(self, node: Node) -> int:
        operand = self.read(node.named_child(0))
        if name := _OPERATORS.get(node.children[-1].type):
            self.operate(node, operand, name)
        return operand

    def on_indexing_expression(self, node: Node) -> int:
        receiver, suffix = self._read_path(children(node)[0]), children(node)[-1]
        return self.operate(suffix, receiver, "get", *self.read_all(suffix))

    def on_assignment(self, node: Node) -> None:
        target, value = children(node)[0], children(node)[-1]
        *path, last = children(target) or [target]
        receiver = self._read_suffixes(path)
        compound = next((_OPERATORS[each.type[0]] for each in node.children if each.type[1:] == "="), "")
        if last.type == "indexing_suffix":
            self.operate(last, receiver, "set", *self.read_all(last), self.read(value))
            return
        name = child_of_type(last, "simple_identifier") or last
        held = self.select(receiver, name_at(name)) if path else self.name(name_at(name))
        if path or self.local(name_at(name)) is None:
            self.site("write", held, name)
        else:
            self.forget_value(name_at(name))
        given = self.read_as(value, held)
        for operator in (compound, f"{compound}Assign") if compound else ():
            self.operate(name, held, operator, given)

    def _read_suffixes(self, path: list[Node]) -> int:
        """The left of an assignment is a flat list."""
        term = self._read_path(path[0]) if path else UNKNOWN
        for suffix in path[1:]:
            if suffix.type == "indexing_suffix":
                term = self.operate(suffix, term, "get", *self.read_all(suffix))
            elif suffix.type == "call_suffix":
                term = self.call(term, *self._read_arguments(suffix))
            elif name := child_of_type(suffix, "simple_identifier"):
                following = suffix.next_named_sibling
                is_called = following and following.type == "call_suffix"
                term = self.site("read", self.select(term, name_at(name) + (CALLED if is_called else "")), name)
        return term

    # Calls

    def on_value_argument(self, node: Node) -> int:
        value = self.read(children(node)[-1])
        return self.term(Op.KEYWORD, name_at(node.named_child(0)), (value,)) if child_of_type(node, "=") else value

    def _read_arguments(self, suffix: Node) -> list[int]:
        arguments = self.read_all(child_of_type(suffix, "value_arguments"))
        if trailing := child_of_type(child_of_type(suffix, "annotated_lambda"), "lambda_literal"):
            arguments.append(self.term(Op.KEYWORD, TRAILING, (self.read(trailing),)))
        return arguments

    def read_call(self, callee: int, name: Node, *suffixes: Node) -> int:
        arguments = [argument for suffix in suffixes for argument in self._read_arguments(suffix)]
        return self.site("call", self.pass_lambdas(self.call(callee, *arguments)), name, name_at(name))

    def on_call_expression(self, node: Node) -> int:
        called, suffixes = children(node)[0], children(node)[-1:]
        if called.type == "call_expression" and not child_of_type(suffixes[0], "value_arguments"):
            # The grammar takes `f(a) { b }` for two calls.
            called, suffixes = children(called)[0], [children(called)[-1], *suffixes]
        name = child_of_type(child_of_type(called, "navigation_suffix"), "simple_identifier")
        if called.type == "simple_identifier":
            name, callee = called, self.name(name_at(called) + CALLED)
            if (local := self.local(name_at(called))) is not None:
                callee = self.term(Op.SPECIAL, "local or function", (local, callee))
        elif name and called.type == "navigation_expression":
            callee = self.select(self._read_path(children(called)[0]), name_at(name) + CALLED)
        else:
            call = self.call(self.read(called), *(each for suffix in suffixes for each in self._read_arguments(suffix)))
            return self.site("operator", self.pass_lambdas(call), suffixes[0], "invoke")
        if type_arguments := self.read_type_arguments(suffixes[0]):
            callee = self.term(Op.APPLY, "", (callee, *type_arguments))
        call = self.read_call(callee, name, *suffixes)
        return self.listed(call, self.terms[call].parts[1:]) if name_at(name) in ("arrayOf", "listOf") else call

    def on_infix_expression(self, node: Node) -> int:
        if len(parts := children(node)) != 3:
            return self.on_any(node)
        call = self.call_on(self.read(parts[0]), name_at(parts[1]), self.read(parts[2]))
        return self.site("call", self.pass_lambdas(call), parts[1], name_at(parts[1]))

    # Lambdas

    def bind_variable(self, written: Node | None, value: int) -> None:
        """A name, or several that take a value apart."""
        if written and written.type == "multi_variable_declaration":
            for position, each in enumerate(children(written), 1):
                self.bind_variable(each, self.call_on(value, f"component{position}"))
        elif name := name_at(child_of_type(written, "simple_identifier")):
            self.bind(name, self.holding(self.read_type_of(written), value))
            if self.local(cast_key(name)):
                self.bind(cast_key(name), UNKNOWN)

    def on_lambda_literal(self, node: Node) -> int:
        written = children(child_of_type(node, "lambda_parameters"))

        def read_body() -> int:
            if context := self.contexts.get(self.scope.owner):
                self.set_receiver(self.scope.owner, self.term(Op.SPECIAL, "receiver", (context,)))
                self.scope.receiver = self.name(THIS)
            if not written:
                self.bind("it", self.term(Op.SPECIAL, "it", (context or UNKNOWN, self.local("it") or UNKNOWN)))
                self.bind(cast_key("it"), UNKNOWN)
            return self.read(child_of_type(node, "statements"))

        return self._declare_lambda(written, read_body, takes_it=not written)

    def on_anonymous_function(self, node: Node) -> int:
        written = of_type(child_of_type(node, "function_value_parameters"), "parameter")
        body = child_of_type(node, "function_body")
        return self._declare_lambda(written, lambda: self.read(after(body, "=") or body))

    def _declare_lambda(self, written: list[Node], read_body: Callable[[], int], takes_it: bool = False) -> int:
        def finish() -> None:
            for position, each in enumerate(written):
                self.bind_variable(each, self.parameter_from_context(position))
            self.owner.value = read_body()

        parameters = [Parameter("it", UNKNOWN, True, "rest")] if takes_it else [Parameter("") for _ in written]
        return self.declare_lambda(parameters, finish)
