"""Kotlin's control flow, and the smart casts that follow from it."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op
from codedossier.languages.java.expressions import RETURNED
from codedossier.languages.kotlin.expressions import ExpressionReader, cast_key
from codedossier.languages.kotlin.types import after, of_type
from codedossier.languages.shared.reader import child_of_type, children

VARIABLES = ("variable_declaration", "multi_variable_declaration")
# Functions that return only if their argument is true.
_ASSERTIONS = ("require", "check")

# The types that expressions are known to have, by their text.
Casts = dict[str, int]


class StatementReader(ExpressionReader):
    @cached_property
    def _branch_values(self) -> dict[Node, int]:
        return {}

    def on_statements(self, node: Node) -> int:
        last = UNKNOWN
        for child in node.named_children:
            term = self.read(child)
            last = last if child.is_extra else term
            if child.type == "call_expression" and self.text(child.named_child(0)) in _ASSERTIONS:
                arguments = child_of_type(child_of_type(child, "call_suffix"), "value_arguments")
                self._bind_casts(self._casts(child_of_type(arguments, "value_argument"), True))
        return last

    def on_control_structure_body(self, node: Node) -> int | None:
        with self.inside():
            value = self._branch_values[node] = self.read_last(node) or UNKNOWN
        return value

    def _casts(self, condition: Node | None, outcome: bool) -> Casts:
        """Those that hold where a condition has an outcome."""
        if condition is None or not (parts := children(condition)):
            return {}
        if condition.type == "check_expression" and child_of_type(condition, "is" if outcome else "!is"):
            with self.without_sites():
                return {self.text(parts[0]): self.read_type_of(condition)}
        if condition.type == "prefix_expression" and child_of_type(condition, "!"):
            return self._casts(parts[-1], not outcome)
        joining = "conjunction_expression" if outcome else "disjunction_expression"
        if condition.type in (joining, "parenthesized_expression", "value_argument"):
            return {written: cast for part in parts for written, cast in self._casts(part, outcome).items()}
        return {}

    def _bind_casts(self, casts: Casts) -> None:
        for written, cast in casts.items():
            self.bind(written if written == "this" else cast_key(written), cast)

    def _read_with(self, casts: Casts, node: Node | None) -> int:
        if not casts:
            return self.read(node)
        # Names without a receiver are looked up through declarations, so a cast of `this` needs one.
        holder = self.declare("function", "") if "this" in casts else None
        with self.inside(holder):
            self.set_receiver(self.scope.owner, casts.get("this", UNKNOWN))
            self._bind_casts(casts)
            return self.read(node)

    def _one_of(self, values: Iterable[int]) -> int:
        return self.either(each for each in values if each != self.primitive("null"))

    def on_conjunction_expression(self, node: Node) -> int:
        left, right = children(node)[0], children(node)[-1]
        self.read(left)
        self._read_with(self._casts(left, node.type == "conjunction_expression"), right)
        return self.primitive("boolean")

    on_disjunction_expression = on_conjunction_expression

    def on_if_expression(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        self.read(condition)
        bodies = {True: node.child_by_field_name("consequence"), False: node.child_by_field_name("alternative")}
        values = [self._read_with(self._casts(condition, outcome), body) for outcome, body in bodies.items() if body]
        for outcome, body in bodies.items():
            if body and _last_in(body).type == "jump_expression":
                self._bind_casts(self._casts(condition, not outcome))
        return self._one_of(values)

    def on_while_statement(self, node: Node) -> None:
        condition = node.named_child(0)
        self.read(condition)
        self._read_with(self._casts(condition, True), child_of_type(node, "control_structure_body"))

    def on_when_expression(self, node: Node) -> int:
        subject = children(child_of_type(node, "when_subject"))
        with self.inside():
            value = self.read(subject[-1]) if subject else UNKNOWN
            if variable := next((each for each in subject if each.type == "variable_declaration"), None):
                self.bind_variable(variable, value)
                subject = children(variable)[:1]
            written = self.text(subject[-1]) if subject else ""
            return self._one_of([self._read_when_entry(each, written) for each in of_type(node, "when_entry")])

    def _read_when_entry(self, node: Node, subject: str) -> int:
        casts: Casts = {}
        conditions = [part for each in of_type(node, "when_condition") for part in children(each)]
        for condition in conditions:
            if condition.type == "type_test":
                tested = self.read_type_of(condition)
                casts = {subject: tested} if child_of_type(condition, "is") else {}
            else:
                self.read(condition)
                casts = self._casts(condition, True)
        casts = casts if len(conditions) == 1 else {}
        self._read_with(casts, child_of_type(node, "guard_condition"))
        return self._read_with(casts, child_of_type(node, "control_structure_body"))

    def on_for_statement(self, node: Node) -> None:
        items = self.read(after(node, "in"))
        item = self.first(self.member(items, "$element"), self.call_on(self.operate(node, items, "iterator"), "next"))
        with self.inside():
            self.bind_variable(child_of_type(node, *VARIABLES), item)
            self.read(child_of_type(node, "control_structure_body"))

    def on_try_expression(self, node: Node) -> int:
        values = [self.on_catch_block(node), *map(self.read, of_type(node, "catch_block"))]
        self.read(child_of_type(node, "finally_block"))
        return self._one_of(values)

    def on_catch_block(self, node: Node) -> int:
        with self.inside():
            self.bind_variable(node, UNKNOWN)
            return self.read(child_of_type(node, "statements"))

    def on_jump_expression(self, node: Node) -> None:
        for child in children(node):
            if node.children[0].type == "return":
                self.read_result(child)
            else:
                self.read(child)

    def read_result(self, node: Node) -> int:
        """What a function returns. A framework may give a meaning to the strings that an annotated one does."""
        function, value = self.owner, self.read_as(node, self.owner.value)
        declared = self.terms[function.value]
        is_string = declared.op == Op.INSTANCE and self.terms[declared.parts[0]].name == "String"
        is_annotated = function.decorators or self.declarations[function.parent].decorators
        for written, outcome in self._outcomes(node, value) if is_annotated else ():
            if is_string or (not function.value and self._may_be_text(outcome)):
                self.site("read", self.term(Op.SPECIAL, RETURNED, (outcome,)), written, RETURNED)
        return value

    def _may_be_text(self, term: int) -> bool:
        """A string, or the name of a constant."""
        return self.type_of(term) == self.builtin("String") or self.terms[term].name.isupper()

    def _outcomes(self, node: Node, value: int) -> Iterator[tuple[Node, int]]:
        """The last expression of each branch, with its value."""
        if node.type in ("if_expression", "when_expression"):
            for holder in (node, *of_type(node, "when_entry")):
                for body in of_type(holder, "control_structure_body"):
                    yield from self._outcomes(_last_in(body), self._branch_values.get(body, UNKNOWN))
        elif node.type not in ("null_literal", "jump_expression"):
            yield node, value


def _last_in(body: Node) -> Node:
    while body.type in ("control_structure_body", "statements") and (inner := children(body)):
        body = inner[-1]
    return body
