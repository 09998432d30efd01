"""The expressions and statements of TypeScript and JavaScript."""

import re
from typing import ClassVar

from tree_sitter import Node

from codedossier.ir.links import NO_SYMBOL, UNKNOWN, Flag, Op
from codedossier.languages.shared.reader import child_of_type, children
from codedossier.languages.typescript.handlers import is_plugin
from codedossier.languages.typescript.libraries import LibraryReader
from codedossier.languages.typescript.types import ELEMENT

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_WRAPPERS = ("parenthesized_expression", "non_null_expression")
_CALLS = ("call_expression", "new_expression")
_MAKES_OBJECT = re.compile(rb"(?:new )?(?:\w+\.)?[A-Z]\w*(?:<[^()]*>)?\(\)")
# Of Jest, Vitest, Jasmine and Sinon. They take an object and the name of its member.
_SPYING = ("spyOn", "spyOnProperty", "replaceProperty", "stub", "spy")


class ExpressionReader(LibraryReader):
    branches = frozenset({"else_clause", "while_statement", "do_statement", "switch_case", "switch_default"})
    transparent = frozenset({*_WRAPPERS, "sequence_expression", "jsx_expression"})
    blocks = frozenset({"statement_block"})
    literals: ClassVar = {"number": "Number"}

    def on_identifier(self, node: Node) -> int:
        return UNKNOWN if self.text(node) == "undefined" else self.read_name(node)

    def on_string(self, node: Node) -> int:
        return self.read_string(node, self.builtin("String"))

    on_template_string = on_string

    def on_decorator(self, node: Node) -> int:
        return self.as_decorator(self.read_last(node) or UNKNOWN)

    def read_decorators(self, node: Node) -> tuple[int, ...]:
        return tuple(map(self.read, node.children_by_field_name("decorator")))

    def on_regex(self, node: Node) -> int:
        return self.term(Op.EXTERNAL, "RegExp")

    def on_this(self, node: Node) -> int:
        return self.scope.receiver

    def on_super(self, node: Node) -> int:
        return self.super_of_self()

    def name_of(self, node: Node) -> tuple[int, Node | None]:
        """Reads a name without recording a use of it. Gives the node of its last part too, if it is a name."""
        while node.type in _WRAPPERS and node.named_child_count:
            node = node.named_child(0)
        if node.type == "identifier":
            return self.name(self.text(node)), node
        if node.type == "member_expression":
            name = node.child_by_field_name("property")
            return self.member(self._read_object(node.child_by_field_name("object")), self.text(name)), name
        return self.read(node), None

    def _read_object(self, node: Node | None) -> int:
        """`Router().get(…)` makes a router of its own, though no variable holds it."""
        is_new = node and node.type in _CALLS and _MAKES_OBJECT.fullmatch(self._source, node.start_byte, node.end_byte)
        return self.read_assigned(node) if is_new else self.read(node)

    def on_member_expression(self, node: Node) -> int:
        term, name = self.name_of(node)
        return self.site("read", term, name) if name else term

    def on_subscript_expression(self, node: Node) -> int:
        container, index = self.read_all(node)[0], children(node)[-1]
        if index.type == "string" and self.terms[container].name == "env":
            self.site("read", self.member(container, self.key(index)), index, self.key(index))
        return self.indexed(container, index)

    def on_meta_property(self, node: Node) -> int:
        return self.term(Op.EXTERNAL, self.text(node))

    def on_call_expression(self, node: Node) -> int:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        if function is None:
            return UNKNOWN
        # With type arguments, the grammar reads `await f<T>()` as `(await f)<T>()`.
        is_awaited = function.type == "await_expression"
        function = children(function)[-1] if is_awaited else function
        written = node.child_by_field_name("arguments")
        nodes = children(written) if written and written.type == "arguments" else [written] if written else []
        if len(nodes) == 1 and nodes[0].type == "string" and self.text(function) in ("require", "import"):
            return self._read_dynamic_import(function, nodes[0])
        callee, name = self.name_of(function)
        if function.type == "super":
            callee, name = self.member(callee, "constructor"), function
        if type_arguments := self.read_type_arguments(node):
            callee = self.term(Op.APPLY, "", (callee, *type_arguments))
        arguments = [self.read(each) for each in nodes]
        call = self.call(callee, *arguments)
        if self.text(name) in _SPYING and len(nodes) > 1 and nodes[1].type == "string":
            self.site("mock", self.member(arguments[0], self.key(nodes[1])), nodes[1], self.key(nodes[1]))
        for position, argument in enumerate(arguments):
            if self._takes_context(argument):
                self.expect(argument, self.term(Op.EXPECTED, "", (call,), position))
        if name:
            call = self._record_call(call, name)
        elif self.terms[callee].op == Op.SPECIAL and self.terms[callee].name == "require":
            self.site("call", call, function, "require")
        if node.type == "new_expression":
            return self.term(Op.SPECIAL, "new", (callee, call))
        return self._awaited(call) if is_awaited else self.library_result(call, nodes)

    on_new_expression = on_call_expression

    def _record_call(self, call: int, name: Node) -> int:
        self.site("call", call, name)
        callee = self.terms[self.terms[call].parts[0]]
        if callee.op == Op.MEMBER and callee.name in ("bind", "call", "apply"):
            function = callee.parts[0]
            result = self.first(function if callee.name == "bind" else self.call(function, self.term(Op.SPREAD)), call)
            # A library may have a method of that name, whose arguments matter.
            return self.term(Op.HOLDS, "", (result, call)) if callee.name == "apply" else result
        return call

    def _read_dynamic_import(self, function: Node, specifier: Node) -> int:
        module = self.term(Op.IMPORT, self.key(specifier))
        if function.type == "import":
            return self.builtin("Promise", self.site("deferred import", module, function))
        self.site("deferred import" if self.scope.owner else "import", module, function)
        return self.term(Op.SPECIAL, "require", (module,))

    def on_jsx_opening_element(self, node: Node) -> None:
        tag = node.child_by_field_name("name")
        for attribute in node.children_by_field_name("attribute"):
            self.read(attribute)
        if tag and (tag.type == "member_expression" or self.text(tag)[:1].isupper()):
            callee, name = self.name_of(tag)
            self.site("call", self.call(callee, self.term(Op.SPREAD)), name or tag)

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> None:
        """Its name was counted when the element was opened."""

    def on_spread_element(self, node: Node) -> int:
        return self.term(Op.SPREAD, "", tuple(self.read_all(node)))

    def on_await_expression(self, node: Node) -> int:
        return self._awaited(self.read_last(node) or UNKNOWN)

    def _awaited(self, term: int) -> int:
        return term and self.term(Op.SPECIAL, "await", (term,))

    def on_as_expression(self, node: Node) -> int:
        operand, *written = children(node)
        value = self.read(operand)
        if not written:
            return value
        declared = self.read_type(written[0])
        self.expect(value, declared)
        return value if node.type == "satisfies_expression" else self.first(declared, value)

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node) -> int:
        written, *_, operand = children(node)
        return self.first(self.either(map(self.read_type, children(written))), self.read(operand))

    def on_array(self, node: Node) -> int:
        written = self.read_all(node)
        items = [self.type_of(item) for item in written[:8]]
        spreads = [self.terms[item] for item in items if self.terms[item].op == Op.SPREAD]
        elements = [self.member(spread.parts[0], ELEMENT) for spread in spreads if spread.parts]
        elements += [item for item in items if self.terms[item].op != Op.SPREAD]
        return self.listed(self.builtin("Array", self.either(elements)), written)

    def on_binary_expression(self, node: Node) -> int:
        left, operator = node.child_by_field_name("left"), self.text(node.child_by_field_name("operator"))
        first = self.read(left)
        if operator == "&&":
            with self.narrowed(self._tested_types(left)):
                return self.read_field(node, "right")
        second = self.read_field(node, "right")
        if operator == "+":
            return self.added(self.term(Op.EXTERNAL), first, second)
        return self.either((first, second)) if operator in ("||", "??") else self.term(Op.EXTERNAL)

    def on_if_statement(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        self.read(condition)
        with self.narrowed(self._tested_types(condition)):
            consequence = self.read_field(node, "consequence")
        return self.either((consequence, self.read_field(node, "alternative")))

    on_ternary_expression = on_if_statement

    def _tested_types(self, condition: Node | None) -> dict[str, int]:
        """What holds of local variables where the condition is true."""
        while condition and condition.type == "parenthesized_expression":
            condition = condition.named_child(0)
        if not condition or condition.type != "binary_expression":
            return {}
        left, *_, right = children(condition)
        operator = self.text(condition.child_by_field_name("operator"))
        if operator == "&&":
            return self._tested_types(left) | self._tested_types(right)
        if operator != "instanceof" or left.type != "identifier":
            return {}
        with self.without_sites():
            return {self.text(left): self.instance(self.read(right))}

    def on_return_statement(self, node: Node) -> None:
        self.scope.returns += self.read_all(node)

    def on_object(self, node: Node) -> int:
        shape = self.declare("class", "")
        instance = self.instance(self.declared(shape))
        entries = []
        for member in children(node):
            key = member.child_by_field_name("key") or member.child_by_field_name("name") or member
            value = member.child_by_field_name("value")
            if member.type == "spread_element":
                self.add_base(shape, self.read_last(member) or UNKNOWN)
            elif member.type == "method_definition" or (value and value.type in FUNCTIONS):
                method = self.declare("function", self.key(key), key, flags=self.flags(member))
                self.add_member(shape, self.read_function(method, value or member, instance))
                entries.append(
                    (self.word(key) if key.type == "property_identifier" else UNKNOWN, self.declared(method))
                )
            else:
                written_key = self._read_key(key)
                term = self.read_name(member) if member.type == "shorthand_property_identifier" else self.read(value)
                entries.append((written_key, term))
                if self.key(key) == "url" and self.terms[term].op == Op.TEXT:
                    # Only sites have lines, and a request is shown where its URL is.
                    self.site("read", term, key)
                if self.path.endswith(".vue") and self.key(key) == "watch":
                    self.expect(term, self.term(Op.EXTERNAL))
                if not self._is_literal(self.type_of(term)):
                    self.add_member(shape, self.declare("variable", self.key(key), value=term))
        declaration = self.declarations[shape]
        if not declaration.members and not declaration.bases and shape == len(self.declarations) - 1:
            self.declarations.pop()
            instance = self.builtin("Record")
        return self.keyed(instance, entries)

    def _read_key(self, key: Node) -> int:
        if key.type == "computed_property_name":
            return self.read_last(key) or UNKNOWN
        return self.read(key) if key.type == "string" else self.word(key)

    def _is_literal(self, term: int) -> bool:
        parts = self.terms[term].parts
        return not term or (len(parts) == 1 and self.terms[parts[0]].op == Op.BUILTIN)

    # Functions

    def on_arrow_function(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        if (symbol := self.symbols.named_at(node.start_byte)) != NO_SYMBOL:
            handler = self.declare("function", self.symbols.local_ids[symbol], node, flags=Flag.ENTRY)
            return self.declared(self.read_function(handler, node))
        function = self.declare("function", self.text(name), name, flags=Flag.KEPT)
        if name:
            self.site_around("read", self.declared(function), node, self.text(name))
        return self.declared(self.read_function(function, node))

    on_function_expression = on_generator_function = on_arrow_function

    def read_function(self, function: int, node: Node, receiver: int = UNKNOWN) -> int:
        with self.inside(function) as scope:
            if node.type != "arrow_function":
                scope.receiver = receiver
            if node.type in FUNCTIONS and (name := node.child_by_field_name("name")):
                self.bind(self.text(name), self.declared(function))
            parameters = self.read_header(function, node)
            self.later(lambda: self._read_body(node, parameters))
        return function

    def _read_body(self, node: Node, parameters: list[Node]) -> None:
        function, context = self.owner, self.contexts.get(self.scope.owner, UNKNOWN)
        for position, (written, parameter) in enumerate(zip(parameters, function.parameters, strict=True)):
            given = parameter.type or self.parameter_from_context(position)
            given = self.builtin("Array", given) if parameter.takes == "rest" else given
            parameter.decorators, parameter.default = self.read_decorators(written), self.read_field(written, "value")
            value = self.first(given, parameter.default)
            if not position and function.symbol == NO_SYMBOL and is_plugin(node):
                value = parameter.term = self.term(
                    Op.ARGUMENT, f"{parameter.name} {self.scope.owner}", (value,), self.scope.owner
                )
            self.destructure(written.child_by_field_name("pattern") or written, value, is_typed=bool(parameter.type))
        body = node.child_by_field_name("body")
        returns = self.scope.returns
        if body and body.type == "statement_block":
            self.read_all(body)
        else:
            returns.append(self.read(body))
        for returned in returns:
            if self._takes_context(returned):
                self.expect(returned, function.value or (context and self.call(context, self.term(Op.SPREAD))))
        if not function.value:
            result = self.either(returns)
            function.value = self.builtin("Promise", self._awaited(result)) if child_of_type(node, "async") else result

    def _takes_context(self, position: int) -> bool:
        term = self.terms[self.type_of(position)]
        if term.op == Op.INSTANCE:
            term = self.terms[term.parts[0]]
        return term.op == Op.DECLARED

    def expect(self, position: int, expected: int) -> None:
        """Tells a function, or the methods of an object literal, what type it is being used as."""
        if not expected or not self._takes_context(position):
            return
        term = self.terms[self.type_of(position)]
        if term.op == Op.DECLARED:
            self.contexts.setdefault(term.at, expected)
            return
        shape = self.declarations[self.terms[term.parts[0]].at]
        for name, members in (shape.members or {}).items() if not shape.name else ():
            for member in members:
                if self.declarations[member].form == "function":
                    self.contexts.setdefault(member, self.member(expected, name))
                    # Whoever receives the object calls them.
                    self.declarations[member].flags |= Flag.ENTRY

    def destructure(self, pattern: Node, value: int, *, is_typed: bool = False) -> None:
        parts = children(pattern)
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            self.start_variable(pattern, value, is_typed)
        elif pattern.type == "object_pattern":
            for part in parts:
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                item = (
                    value if part.type == "rest_pattern" else self.site("read", self.member(value, self.key(key)), key)
                )
                self.destructure(part.child_by_field_name("value") or part, item)
        elif pattern.type == "array_pattern":
            position = 0
            for part in pattern.children:
                if part.is_named:
                    item = self.first(self.term(Op.ITEM, "", (value,), position), self.member(value, ELEMENT))
                    self.destructure(part, value if part.type == "rest_pattern" else value and item)
                position += part.type == ","
        elif parts and pattern.type in ("assignment_pattern", "object_assignment_pattern", "rest_pattern"):
            self.destructure(parts[0], self.first(value, *map(self.read, parts[1:])))

    def start_variable(self, name: Node, value: int, is_typed: bool) -> None:
        self.bind(self.text(name), value, typed=is_typed)

    def on_for_statement(self, node: Node) -> None:
        with self.inside(), self.branch():
            self.read_all(node)

    def on_for_in_statement(self, node: Node) -> None:
        iterable, left = self.read_field(node, "right"), node.child_by_field_name("left")
        with self.inside(), self.branch():
            if left:
                self.destructure(
                    left, self.member(iterable, ELEMENT) if child_of_type(node, "of") else self.builtin("String")
                )
            self.read_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.inside(), self.branch():
            if parameter := node.child_by_field_name("parameter"):
                self.destructure(parameter, UNKNOWN)
            self.read_field(node, "body")
