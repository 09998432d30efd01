"""What PHP's variables hold: assignments, loops, conditions that narrow a type, and `@var`."""

from collections import defaultdict

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op
from codedossier.languages.language import words
from codedossier.languages.php.expressions import ANY_ITEM, ELEMENT, ExpressionReader
from codedossier.languages.php.names import NAMES
from codedossier.languages.shared.reader import child_of_type, children
from codedossier.languages.shared.writer import SymbolMap

_PROPERTIES = ("member_access_expression", "scoped_property_access_expression")
_EXITS = words("return_statement continue_statement break_statement exit_statement throw_expression")
# Whether the left side holds when the right one runs.
_SHORT_CIRCUITS = {"&&": True, "and": True, "||": False, "or": False}


def _exits(statement: Node | None) -> bool:
    while statement and statement.type in ("compound_statement", "colon_block", "expression_statement"):
        statement = next(reversed(children(statement)), None)
    return bool(statement and statement.type in _EXITS)


class StatementReader(ExpressionReader):
    branches = words("""
        while_statement for_statement case_statement default_statement else_clause match_conditional_expression
        match_default_expression
    """)

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        # What is assigned to each property through `$this`, by its class and name.
        self.assigned: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
        # What an `@var` says of a variable, by the row after the comment.
        self._stated: dict[tuple[int, str], int] = {}

    # Assignments

    def on_comment(self, node: Node) -> None:
        for name, stated in self.stated_variables(node, "var").items():
            if stated:
                self._stated[node.end_point[0] + 1, name] = self._stated[node.end_point[0], name] = stated
                self.assign(name, stated, self.scope)

    def _stated_at(self, node: Node, *names: str) -> int:
        return next(filter(None, (self._stated.get((node.start_point[0], name)) for name in names)), UNKNOWN)

    def on_assignment_expression(self, node: Node) -> int:
        value = self.read_field(node, "right")
        self.store(node.children[0], self.holding(self._stated_at(node, ""), value))
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> int:
        before, right = self.read_field(node, "left"), self.read_field(node, "right")
        operator = self.text(node.child_by_field_name("operator"))
        value = self.added(self.scalar, before, right) if operator == ".=" else self.either((before, right))
        left = node.children[0]
        if left.type in _PROPERTIES:
            self.store(left, right if operator == "??=" else UNKNOWN)
        else:
            with self.without_sites():
                self.store(left, value)
        return value

    def store(self, target: Node, value: int, *, adds: bool = False) -> None:
        """With `adds`, it keeps what it held too."""
        if target.type == "variable_name":
            name = self.text(target)[1:]
            value = self.either((self.name(name) if self.scope_of(name) else UNKNOWN, value)) if adds else value
            self.assign(name, self.holding(self._stated_at(target, name), value), self.scope)
        elif target.type in _PROPERTIES:
            member = self.terms[self.on_member_access_expression(target, "write")]
            if value and self.scope.receiver and member.parts == (self.scope.receiver,):
                self.assigned[self.scope.receiver_class, member.name].append(value)
        elif target.type == "subscript_expression":
            container, *index = children(target)
            for each in index:
                self.read(each)
            self.store(container, self.array_of(self.type_of(value)), adds=True)
        elif target.type == "by_ref":
            self.store(target.children[-1], value)
        elif target.type == "list_literal":
            self._destructure(target, value)
        else:
            self.read(target)

    def _destructure(self, pattern: Node, value: int) -> None:
        position, has_keys = 0, child_of_type(pattern, "=>")
        for part in pattern.children:
            position += part.type == ","
            if part.is_named and not part.is_extra:
                self.store(part, self.item(value, ANY_ITEM if has_keys else position))

    def on_static_variable_declaration(self, node: Node) -> None:
        self.store(node.children[0], self.read_field(node, "value"))

    def on_foreach_statement(self, node: Node) -> None:
        if len(parts := children(node)) < 2:
            return
        iterable, variables, *body = parts
        element = self.term(Op.SPECIAL, ELEMENT, (self.read(iterable),))
        *key, variable = children(variables) if variables.type == "pair" else [variables]
        for each in key:
            self.store(each, UNKNOWN)
        self.store(variable, element)
        with self.branch():
            for each in body:
                self.read(each)

    def on_catch_clause(self, node: Node) -> None:
        caught = self.read_type_in(node, "type")
        if name := node.child_by_field_name("name"):
            self.store(name, caught)
        with self.branch():
            self.read_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        self.scope.returns.append(self.holding(self._stated_at(node, ""), self.read_last(node) or UNKNOWN))

    def on_yield_expression(self, node: Node) -> None:
        entry = child_of_type(node, "array_element_initializer")
        value = self.read_last(entry or node) or UNKNOWN
        self.scope.returns.append(self.array_of(value) if entry else value)

    # Conditions

    def _narrowing(self, condition: Node | None, holds: bool) -> dict[str, int]:
        """The types that variables have where a condition holds, or where it does not."""
        while condition and condition.type in ("parenthesized_expression", "argument"):
            condition = next(iter(children(condition)), None)
        if not condition or not (operator := condition.child_by_field_name("operator")):
            return {}
        if operator.type == "!":
            return self._narrowing(condition.child_by_field_name("argument"), not holds)
        left, right = condition.child_by_field_name("left"), condition.child_by_field_name("right")
        if operator.type in _SHORT_CIRCUITS:
            first, second = self._narrowing(left, holds), self._narrowing(right, holds)
            if _SHORT_CIRCUITS[operator.type] == holds:
                return first | second
            return {name: self.either((first[name], second[name])) for name in first if name in second}
        is_test = operator.type == "instanceof" and left and left.type == "variable_name" and right
        if holds and is_test and right and right.type in NAMES:
            return {self.text(left)[1:]: self.instance(self.class_named(self.text(right)))}
        return {}

    def _read_where(self, condition: Node | None, holds: bool, node: Node | None) -> int:
        types = self._narrowing(condition, holds)
        for name in types:
            if not self.scope_of(name):
                self.bind(name, UNKNOWN)
        with self.narrowed(types):
            return self.read(node)

    def _assume(self, condition: Node | None, holds: bool) -> None:
        for name, narrowed in self._narrowing(condition, holds).items():
            self.assign(name, narrowed, self.scope)

    def on_if_statement(self, node: Node) -> None:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        self.read(condition)
        self._read_where(condition, True, body)
        for alternative in node.children_by_field_name("alternative"):
            self._read_where(condition, False, alternative)
        if node.type == "if_statement" and _exits(body):
            self._assume(condition, False)

    on_else_if_clause = on_if_statement

    def on_conditional_expression(self, node: Node) -> int:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        tested = self.read(condition)
        first = self._read_where(condition, True, body) if body else tested
        return self.either((first, self._read_where(condition, False, node.child_by_field_name("alternative"))))

    def on_binary_expression(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        operator, first = self.text(node.child_by_field_name("operator")).lower(), self.read(left)
        if operator in _SHORT_CIRCUITS:
            self._read_where(left, _SHORT_CIRCUITS[operator], right)
            return self.scalar
        second = self.read_owner(right) if operator == "instanceof" else self.read(right)
        if operator == ".":
            return self.added(self.scalar, first, second)
        return self.either((first, second)) if operator in ("??", "+") else self.scalar

    def on_expression_statement(self, node: Node) -> None:
        """An assertion narrows a type for what follows it."""
        self.read_all(node)
        call = node.children[0]
        name = self.last_name(
            call.child_by_field_name("function") or call.child_by_field_name("name") or node.children[-1]
        )
        arguments = children(call.child_by_field_name("arguments"))
        if name == "assert" and arguments:
            self._assume(arguments[0], True)
        elif name == "assertInstanceOf" and len(arguments) > 1 and self.text(arguments[0]).endswith("::class"):
            asserted = self.class_named(self.text(arguments[0]).removesuffix("::class"))
            if variable := child_of_type(arguments[1], "variable_name"):
                self.store(variable, self.instance(asserted))
