"""PHP's expressions."""

import re

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Op, Use
from codedossier.languages.language import words
from codedossier.languages.php.container import through_container
from codedossier.languages.php.names import CALLED, NAMES
from codedossier.languages.php.phpdoc import DocReader
from codedossier.languages.shared.reader import child_of_type, children

# SPECIAL terms: what a loop takes from a value, and what a subscript does. `at` is the position, if that is written.
ELEMENT = "element"
ITEM = "item"
ANY_ITEM = -1

# A longer list is taken to hold things of one kind, which its first items show.
_MAX_TUPLE = 8
_OWN_FOLDER = re.compile(r"__DIR__|dirname\(\s*__FILE__\s*\)", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?!\d)\w+")


class ExpressionReader(DocReader):
    transparent = words(
        "parenthesized_expression clone_expression error_suppression_expression match_expression by_ref"
    )

    # Names and members

    def on_variable_name(self, node: Node) -> int:
        name = node.children[-1]
        if self.text(name) == "this":
            return self.scope.receiver
        return self.read_name(name) if self.scope_of(self.text(name)) else UNKNOWN

    def on_name(self, node: Node) -> int:
        """A constant. The other kinds of name are read by what they are written in."""
        if _OWN_FOLDER.fullmatch(written := self.text(node)):
            return self.joined(self.scalar, ["."])
        return self.site("read", self.constant_named(written), node, self.last_name(node))

    on_qualified_name = on_relative_name = on_name

    def read_owner(self, node: Node | None) -> int:
        """What stands before `::`."""
        match self.text(node).lower() if node and node.type in ("name", "relative_scope") else "":
            case "parent":
                return self.super_of_self()
            case "self" | "static":
                return self.scope.receiver
        return self.read_class(node) if node and node.type in NAMES else self.read(node)

    def _read_member(self, node: Node, suffix: str = "") -> tuple[int, Node | None]:
        """With its name, unless that is computed."""
        scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
        receiver = self.read_owner(scope) if scope else self.read_field(node, "object")
        if name and node.type == "scoped_property_access_expression":
            name = name.children[-1] if name.child_count else name
        if not name or name.type != "name":
            self.read(name)
            return UNKNOWN, None
        return self.member(receiver, self.text(name) + suffix), name

    def on_member_access_expression(self, node: Node, use: Use = "read") -> int:
        term, name = self._read_member(node)
        return self.site(use, term, name) if name else UNKNOWN

    on_nullsafe_member_access_expression = on_scoped_property_access_expression = on_member_access_expression

    def on_class_constant_access_expression(self, node: Node) -> int:
        """`Order::class` stands for the class itself."""
        owner, name = self.read_owner(node.children[0]), node.children[-1]
        return owner if self.text(name) == "class" else self.site("read", self.member(owner, self.text(name)), name)

    def item(self, container: int, position: int = ANY_ITEM) -> int:
        return container and self.term(Op.SPECIAL, ITEM, (container,), position)

    def on_subscript_expression(self, node: Node) -> int:
        container, index = self.read_all(node)[0], self.text(children(node)[-1])
        return self.item(container, int(index) if re.fullmatch("[0-9]", index) else ANY_ITEM)

    # Values

    def on_integer(self, node: Node) -> int:
        self.read_all(node)
        return self.scalar

    on_float = on_unary_op_expression = on_nowdoc = on_integer

    def on_cast_expression(self, node: Node) -> int:
        value = self.read_field(node, "value")
        return value if self.text(node.child_by_field_name("type")) in ("array", "object") else self.scalar

    def on_string(self, node: Node) -> int:
        return self.read_string(node, self.scalar)

    on_encapsed_string = on_string

    def on_heredoc(self, node: Node) -> int:
        body = node.child_by_field_name("value")
        if not body:
            return self.scalar
        pieces: list[str | int] = []
        done = body.start_byte
        # The grammar leaves the line feeds out of the contents.
        for child in children(body):
            if child.type not in ("string_content", "escape_sequence"):
                pieces += self.visible(done, child.start_byte), self.read(child)
                done = child.end_byte
        return self.joined(self.scalar, [*pieces, self.visible(done, body.end_byte)])

    def on_variadic_unpacking(self, node: Node) -> int:
        return self.term(Op.SPREAD, "", (self.read_last(node) or UNKNOWN,))

    def on_array_creation_expression(self, node: Node) -> int:
        entries = [terms for each in children(node) if (terms := self.read_all(each))]
        values = [each[-1] for each in entries]
        types = [self._type_in_array(each) for each in values[:_MAX_TUPLE]]
        if any(len(each) > 1 for each in entries):
            pairs = ((each[0] if len(each) > 1 else UNKNOWN, each[-1]) for each in entries)
            return self.keyed(self.array_of(self.either(types)), pairs)
        if len(values) == 2:
            method = self._read_callable(values[0], values[1], children(node)[1])
            if method and values[0] == self.scope.receiver:
                return method
        is_tuple = 1 < len(values) <= _MAX_TUPLE and all(self.terms[each].op != Op.SPREAD for each in values)
        typed_as = self.term(Op.TUPLE, "", tuple(types)) if is_tuple else self.array_of(self.either(types))
        return self.listed(typed_as, values)

    def _type_in_array(self, value: int) -> int:
        term = self.terms[value]
        return self.item(term.parts[0]) if term.op == Op.SPREAD else self.type_of(value)

    def _read_callable(self, receiver: int, name: int, node: Node) -> int:
        """`[$this, 'save']` and `[Order::class, 'save']` are how a method is passed."""
        method = self.terms[name]
        is_owner = receiver and (receiver == self.scope.receiver or self.terms[receiver].op in (Op.NAME, Op.MEMBER))
        if is_owner and method.op == Op.TEXT and _IDENTIFIER.fullmatch(method.name):
            return self.site("read", self.member(receiver, method.name + CALLED), node, method.name)
        return UNKNOWN

    def on_match_block(self, node: Node) -> int:
        return self.either(self.read_all(node))

    def on_include_expression(self, node: Node) -> None:
        """Of a path that starts with something computed, the end is still known."""
        path = self.terms[self.read_last(node) or UNKNOWN]
        pieces = [self.terms[each] for each in path.parts[1:]] if path.op in (Op.CONCAT, Op.CALL) else [path]
        known = pieces if all(each.op == Op.TEXT for each in pieces) else pieces[-1:]
        if known and known[0].op == Op.TEXT:
            file = self.term(Op.IMPORT, "".join(each.name for each in known), (), self._closure)
            self.site("import", file, node, "require")

    on_include_once_expression = on_require_expression = on_require_once_expression = on_include_expression

    # Calls

    def on_argument(self, node: Node) -> int:
        value, name = self.read(node.children[-1] if node.child_count else None), node.child_by_field_name("name")
        return self.term(Op.KEYWORD, self.text(name), (value,)) if name else value

    @property
    def _closure(self) -> int:
        """The `at` of a call or an include, since a group of routes is all that is written in a closure."""
        return self.scope.owner if self.owner.form == "function" and not self.owner.name else MODULE

    def read_call(self, callee: int, arguments: Node | None, name: Node | None) -> int:
        if child_of_type(arguments, "variadic_placeholder"):
            return self.site("read", callee, name, self.last_name(name)) if name else callee
        call = self.pass_lambdas(self.term(Op.CALL, "", (callee, *self.read_all(arguments)), self._closure))
        return self.site("call", call, name, self.last_name(name)) if name else call

    def on_function_call_expression(self, node: Node) -> int:
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if not function or function.type not in NAMES:
            name = function.children[-1] if function and function.type == "variable_name" else None
            return self.read_call(self.read(function), arguments, name)
        if function.text == b"dirname" and _OWN_FOLDER.fullmatch(self.text(node)):
            return self.on_name(node)
        call = self.read_call(self.function_named(self.text(function)), arguments, function)
        return through_container(self, call, "", self.last_name(function))

    def on_member_call_expression(self, node: Node) -> int:
        callee, name = self._read_member(node, CALLED)
        call = self.read_call(callee, node.child_by_field_name("arguments"), name)
        receiver = node.children[0]
        # The text of a long chain would be copied for each of its calls.
        is_short = receiver.end_byte - receiver.start_byte < 40
        return through_container(self, call, self.text(receiver), self.text(name)) if is_short else call

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression

    def on_object_creation_expression(self, node: Node) -> int:
        written, arguments = (children(node) or [node.children[0]])[0], child_of_type(node, "arguments")
        if written.type == "anonymous_class":
            return self.read_call(self.read(written), child_of_type(written, "arguments"), node.children[0])
        if written.type not in NAMES:
            return self.read_call(self.term(Op.CLASS_OF, "", (self.read(written),)), arguments, None)
        created = self.read_call(self.class_named(self.text(written)), arguments, written)
        return self.scope.receiver if self.text(written) == "static" else created
